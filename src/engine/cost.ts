/** How many steps an operation is charged against the limit on work. */
import type { TermOf } from '../language/program.js';
import type { Value } from './values.js';

/** Every term that runs is charged this, so that a huge body cannot hide behind a few loop turns. */
export const TERM_COST = 1 / 16;

/** Writing a finding, or a value as YAML, takes far longer than reading a value. */
export const SLOW_COST = 20;

/** These take as long for a large list or text as for a small one. */
const INSTANT = new Set(['count', 'first', 'last', 'list', 'length']);

export const textWeight = (value: Value): number => (typeof value === 'string' ? value.length >> 4 : 0);

/** The steps that it takes to look at a value and its items. What looks deeper charges for that itself. */
export function weight(value: Value): number {
  if (Array.isArray(value)) return value.reduce<number>((steps, item) => steps + 1 + textWeight(item), 0);
  return typeof value === 'object' && value !== null ? Object.keys(value).length : textWeight(value);
}

/** The steps for a call to look at a value. */
export function weightIn({ name }: TermOf<'call'>, value: Value): number {
  if (!INSTANT.has(name)) return weight(value);
  return name === 'count' && !Array.isArray(value) ? weight(value) : 0;
}
