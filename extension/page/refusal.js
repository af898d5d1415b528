/** @import { RefusalReason } from '../shared/core-types.js' */

/** An expected failure. The core puts its reason into words, and knows whether waiting may help. */
export class Refusal extends Error {
  /** @param {RefusalReason} reason */
  constructor(reason) {
    super(reason.kind);
    this.reason = reason;
  }
}
