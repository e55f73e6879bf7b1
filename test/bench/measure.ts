/** What the benchmarks share: timing, and the table that they print. */

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median of each column. */
export const medians = (rows) => rows[0].map((_, column) => median(rows.map((row) => row[column])));

export async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

export async function repeat(times, measure) {
  const values = [];
  for (let round = 0; round < times; round++) values.push(await measure(round));
  return values;
}

const round = (value) => (value >= 100 ? value.toFixed(0) : Number(value.toPrecision(3)));

/** `most` is the target, in the same unit; `baseline` is measured in this same run. */
export function report(what, value, unit, { baseline, most, note } = {}) {
  const columns = [
    what.padEnd(46),
    `${round(value)} ${unit}`.padEnd(12),
    (baseline
      ? `${(value / baseline.value).toFixed(2)} × ${baseline.name} (${round(baseline.value)} ${unit})`
      : (note ?? '')
    ).padEnd(44),
    most === undefined ? '' : `target ${round(most)} ${unit}: ${value <= most ? 'met' : 'MISSED'}`,
  ];
  console.log(columns.join('').trimEnd());
}

/** One figure at one and at ten times the work. */
export function reportScale(what, unit, [small, large]) {
  report(what, large, unit, { baseline: { name: 'a tenth of the work', value: small } });
}
