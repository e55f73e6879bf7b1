/** Durations in Go's syntax (`1h30m`, `1.5s`), as exact nanoseconds. */
import { remembering } from './remembering.js';

const UNITS = new Map([
  ['h', 3_600_000_000_000n],
  ['m', 60_000_000_000n],
  ['s', 1_000_000_000n],
  ['ms', 1_000_000n],
  ['us', 1_000n],
  ['ns', 1n],
]);

export const parseDuration = remembering<bigint>((text) => {
  const body = text.replace(/^[+-]/, '').replace(/[µμ]/g, 'u');
  if (body === '0') return 0n;
  let total = 0n;
  let length = 0;
  for (const [part, whole = '', fraction = '', unit = ''] of body.matchAll(/(\d*)(?:\.(\d*))?(ns|us|ms|s|m|h)/gy)) {
    if (!whole && !fraction) return undefined;
    total += (BigInt(whole + fraction) * UNITS.get(unit)!) / 10n ** BigInt(fraction.length);
    length += part.length;
  }
  if (length === 0 || length < body.length || total >= 2n ** 63n) return undefined;
  return text.startsWith('-') ? -total : total;
});

/** The canonical spelling: largest units first, and none that is zero. */
export function formatDuration(nanoseconds: bigint): string {
  let rest = nanoseconds < 0n ? -nanoseconds : nanoseconds;
  let text = '';
  for (const [unit, size] of UNITS) {
    if (rest >= size) text += `${rest / size}${unit}`;
    rest %= size;
  }
  return `${nanoseconds < 0n ? '-' : ''}${text || '0s'}`;
}
