// The types that only JavaScript has. Those that cross to the core are in core-types.d.ts, which is generated.

/** @import { Choice, CommandOutput, Failure, HubStatus, LessonView, ProfileView, StripButton } from './core-types.js' */

/**
 * A function for each method of a table. `Extra` is what each gets besides its own parameters.
 * @template {Record<string, { params: unknown, result: unknown }>} Methods
 * @template [Extra=unknown]
 * @typedef {{
 *   [Name in keyof Methods]:
 *     (params: Methods[Name]['params'] & Extra) => Methods[Name]['result'] | Promise<Methods[Name]['result']>
 * }} Implementation
 */

/**
 * @typedef {object} StripContent
 * @property {string} text
 * @property {boolean} held the owner has the tab
 * @property {{ label: string, button: StripButton, disabled?: boolean }[]} buttons
 * @property {boolean} [isMovable] a press on its words moves it to the other edge
 * @property {{ pointed: boolean }} [picking] a click marks an element, and doesn't reach the page
 */

/**
 * What the worker asks of a reader itself, since it needs no debugger for that.
 * @typedef {{
 *   ping: { params: null, result: void },
 *   removeForeignFrames: { params: null, result: boolean },
 *   showStrip: { params: { content: StripContent | null }, result: void },
 *   point: { params: { x: number, y: number, scroll: [number, number] | null }, result: void },
 *   relayPickers: { params: { on: boolean }, result: void },
 *   answerPicker: { params: { id: string, choice: Choice }, result: void },
 *   recordDeeds: { params: { on: boolean }, result: void },
 * }} WorkersReaderMethods
 */

/** @typedef {ProfileView & { here?: boolean }} Profile `here` marks this browser's own */

/**
 * @typedef {object} Fleet
 * @property {HubStatus} hub
 * @property {Profile[]} profiles this one first
 * @property {LessonView | null} lesson the task that the owner is teaching in this browser
 */

/** @typedef {{ Ok?: CommandOutput, Err?: Failure }} CommandResult */

export {};
