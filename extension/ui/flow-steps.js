// Puts a flow's steps into sentences.

import { say } from './dom.js';

/** @import { StepView } from '../shared/core-types.js' */

const LONGEST_VALUE = 200;

/** @param {string} text */
export function clipped(text) {
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** @param {StepView} step */
export function describeFlowStep({ kind, subject, row, value, submits, goes_by_place }) {
  if (kind === 'line') return subject;
  const words = say(`taught_${kind}`, clipped(subject) || say('unnamed'), clipped(value ?? ''));
  const inRow = row.length > 0 ? say('taughtInRow', words, row.join(', ')) : words;
  const whole = submits ? say('taughtAndEnter', inRow) : inRow;
  return goes_by_place ? say('taughtByPlace', whole) : whole;
}
