/**
 * What the checker knows to be true at a point in a rule, which is how it tells that a value is present.
 *
 * Every expression has a key: its text with all paths made absolute. A claim is a key (that expression is true),
 * `!` and a key (it is false), or `has ` and a key. Keys of fields start from their world: `@now`, `@previous` or `@given`.
 */
import { ITEM, type Pattern } from '../types.js';

export type ConfigVersion = 'now' | 'previous' | 'given';
export type Claims = readonly string[];

export const present = (key: string): string => `has ${key}`;

/** The key of an expression whose fault has been reported. No other key holds this character. */
export const FAULTY = '\0';

/** A faulty condition might have proved any value present, so no absence is reported under it. */
export const isFaulty = (claim: string): boolean => claim.includes(FAULTY);

/** Claims that there is an applied record. */
export const APPLIED = present('@applied');

export const keyOfPattern = (pattern: Pattern, world: ConfigVersion = 'now'): string =>
  [`@${world}`, ...pattern].join('.');

/** Rewrites a key about the new config for the previous or the given config. Those have no earlier version. */
export function inWorld(key: string, world: ConfigVersion): string {
  return world === 'now'
    ? key
    : key.replace(/@(now|previous|given|applied)/g, (_, from) => (from === 'now' ? `@${world}` : '@none'));
}

/** Whether both sets of claims can never hold at once. */
export function exclusive(a: Claims, b: Claims): boolean {
  const equality = /^\((.*) == ("[^"]*"|\d+|true|false)\)$/;
  return a.some((left) =>
    b.some((right) => {
      if (isFaulty(left + right) || left === `!${right}` || right === `!${left}`) return true;
      const [one, other] = [equality.exec(left), equality.exec(right)];
      return one !== null && other !== null && one[1] === other[1] && one[2] !== other[2];
    }),
  );
}

/** Restates a fill's conditions, which speak of the item of its `each`, for the value with this key. */
export function conditionsFor(conditions: Claims, pattern: Pattern, key: string, world: ConfigVersion): Claims {
  const cut = pattern.lastIndexOf(ITEM) + 1;
  const moved = conditions.map((claim) => inWorld(claim, world));
  if (cut === 0) return moved;
  const item = key.slice(0, key.length - ['', ...pattern.slice(cut)].join('.').length);
  return moved.map((claim) => claim.split(keyOfPattern(pattern.slice(0, cut), world)).join(item));
}
