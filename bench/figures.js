// @ts-check
/** @param {number[]} samples @param {number} fraction */
export function quantile(samples, fraction) {
  return samples.toSorted((one, other) => one - other)[Math.ceil(fraction * samples.length) - 1];
}

/** @param {number[]} samples in milliseconds */
export function summary(samples) {
  return `median ${Math.round(quantile(samples, 0.5))} ms, 95th percentile ${Math.round(quantile(samples, 0.95))} ms`;
}

/** @param {() => Promise<unknown>} work */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
