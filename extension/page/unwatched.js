// Counts the readings that depend on something whose change no observer would report: a field's value, a scroll
// position, a label elsewhere. Lines that took such a reading are never kept for the next walk.

let unwatchedReadings = 0;

export function noteUnwatchedReading() {
  unwatchedReadings++;
}

export function countUnwatchedReadings() {
  return unwatchedReadings;
}
