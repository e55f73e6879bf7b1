/** How many steps a term is charged against the limit on work. */
import { termsIn, type Term, type TermOf } from '../language/program.js';
import type { Value } from './values.js';

const MAY_BE_LONG = new Set<Term['type']>(['list', 'any', 'never', 'string', 'enum']);
/** These take as long for a large argument as for a small one. */
const INSTANT = new Set(['count', 'first', 'last', 'list', 'length']);

const sizes = new WeakMap<Term, number>();

/** The steps for one run of a body, so that a huge one cannot hide behind a few loop turns. */
export function costOf(body: Term): number {
  if (!sizes.has(body)) sizes.set(body, termsIn(body).length);
  return 1 + (sizes.get(body)! >> 4);
}

/** The steps that it takes to look at all of a value. */
export const weight = (value: Value): number =>
  typeof value === 'string' ? value.length >> 4 : Array.isArray(value) ? value.length : 0;

/** Whether a call is charged the weight of that argument. */
export const isLookedAt = ({ name, args }: TermOf<'call'>, at: number): boolean =>
  at < 2 && !INSTANT.has(name) && MAY_BE_LONG.has(args[at]!.type);
