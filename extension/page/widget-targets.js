// What a plain name may stand for besides the controls of a snapshot: the group of a date or a code, a dropdown without a role, a drop zone.

import { isMatch } from './dom.js';
import { dropdownNear } from './dropdowns.js';
import { firstCodeBoxIn } from './key-guard.js';
import { nameOf } from './names.js';
import { innermostWithText } from './shown-text.js';
import { segmentsOf } from './steppers.js';

/** @import { Usage } from '../shared/core-types.js' */

const MOST_CAPTIONS = 20;

/**
 * @param {Usage} usage
 * @param {Element[]} elements
 * @param {number} length of the name
 * @param {(text: string) => boolean} fits
 * @returns {Element[]}
 */
export function widgetsNamed(usage, elements, length, fits) {
  const labelled = elements.filter((at) => isMatch(at, '[aria-label], [aria-labelledby]') && fits(nameOf(at, '')));
  if (usage === 'type') return labelled.filter((group) => segmentsOf(group).length > 0 || firstCodeBoxIn(group));
  if (usage === 'check') return [];
  const texts = innermostWithText(elements, length, fits).map(({ element }) => element);
  if (usage === 'upload') return labelled.length > 0 ? labelled : texts;
  return [...labelled, ...texts].slice(0, MOST_CAPTIONS).flatMap((text) => dropdownNear(text) ?? []);
}
