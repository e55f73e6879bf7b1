/** What the interpreter and generated code share, beside the built-in functions. */
import type { Ordering } from '../language/program.js';
import { getKey, setKey, type Json, type JsonObject } from '../values/json.js';
import { weight } from './cost.js';
import type { Frame, Need } from './frame.js';
import { ARITHMETIC, Fault, isPresent, spend, type Integer, type Meter, type Value } from './values.js';

export type Collection = Json[] | JsonObject;

/** Undefined for a list. */
export const keysInOrder = (items: Collection): string[] | undefined =>
  Array.isArray(items) ? undefined : Object.keys(items).sort();

const ORDERINGS: Record<Ordering, (a: Integer, b: Integer) => boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

export const OPERATORS = { ...ORDERINGS, ...ARITHMETIC };

export function absentBeside(operator: string): never {
  throw new Fault(`a value beside \`${operator}\` is absent`);
}

export function textOf(meter: Meter, text: string): string {
  spend(meter, weight(text));
  return text;
}

export function objectOf(entries: readonly [key: string, unknown][], values: Value[]): JsonObject {
  const object: Record<string, Value> = {};
  for (const [at, [key]] of entries.entries()) if (isPresent(values[at])) setKey(object, key, values[at]);
  return object as JsonObject;
}

/** Reads a fact whose fallback is a guess, and notes in the frame when the guess is used. */
export function assumable(frame: Frame, need: Need): Json | undefined {
  const value = getKey(frame.facts, need.fact);
  if (value === undefined || (need.fresh && frame.stale.includes(need.fact))) frame.assumed.push(need);
  return value;
}
