/** A button that has just appeared or moved ignores clicks for this long, which outlasts a double click. */
export const ARMING_MS = 600;
