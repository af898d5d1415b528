// The shapes of protocol/src/fleet.rs, as the extension's pages receive them.

/**
 * @typedef {object} Driver
 * @property {'free' | 'agent' | 'owner'} kind
 * @property {string} [name]
 * @property {number} [until_ms]
 * @property {'taken' | 'handoff' | 'stop'} [why]
 * @property {string} [agent]
 * @property {string} [reason]
 */

/**
 * @typedef {object} Tab
 * @property {string} name
 * @property {string} url
 * @property {string} title
 * @property {'starting' | 'live' | 'resting' | 'saved' | 'crashed'} state
 * @property {Driver} driver
 * @property {string[]} queue
 * @property {string[]} reclaims
 * @property {string | null} opened_by
 * @property {string | null} private_to
 * @property {number} opened_ms
 * @property {{ verb: string, target: string | null, at_ms: number } | null} last_action
 */

/**
 * @typedef {object} Question
 * @property {number} id
 * @property {string} site
 * @property {Record<string, string>} askers
 * @property {{ tab: string, upload: boolean, name: string } | null} control
 */

/**
 * @typedef {object} Profile
 * @property {string} name
 * @property {boolean} [here]
 * @property {boolean} managed
 * @property {boolean} is_default
 * @property {'stopped' | 'starting' | 'running'} state
 * @property {string | null} problem
 * @property {Tab[]} tabs
 * @property {Question[]} questions
 * @property {{ all: boolean, resumed: string[], agents: Record<string, string | null> }} stops
 * @property {Record<string, string>} settings
 * @property {{ client: string, site: string }[]} grants
 */

/**
 * @typedef {object} Fleet
 * @property {{ version: string | null, error: string | null }} hub
 * @property {Profile[]} profiles this one first
 */

/**
 * @typedef {{ kind: 'picture', jpeg: string, width: number, height: number }
 *   | { kind: 'address', url: string }
 *   | { kind: 'cursor', x: number, y: number, click: boolean }
 *   | { kind: 'dialog', message: string | null, prompt: boolean }} Sight
 */

/** @typedef {{ Ok?: any, Err?: { code: string, message: string } }} Result */

export {};
