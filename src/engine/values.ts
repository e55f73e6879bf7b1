/** Values while rules run: JSON, plus integers too large for a number. Absent is `undefined`. */
import { LIMITS } from '../language/limits.js';
import type { Arithmetic } from '../language/program.js';
import { fieldOf, type Type } from '../language/types.js';
import { getKey, setKey, type Json, type JsonObject } from '../values/json.js';

export type Value = Json | bigint | undefined;
export type Integer = number | bigint;
export type Collection = Json[] | JsonObject;

/** A rule could not be evaluated. It always rejects. */
export class Fault extends Error {}

export interface Meter {
  work: number;
}

export const newMeter = (): Meter => ({ work: LIMITS.work });

export function spend(meter: Meter, steps: number): void {
  if ((meter.work -= steps) < 0) throw new Fault(`it needs more than ${LIMITS.work} steps`);
}

/** An empty list is absent, as it is in a config. */
export const isPresent = (value: Value): boolean =>
  value !== undefined && value !== null && !(Array.isArray(value) && value.length === 0);

/** A list's items, or the value itself. */
export const itemsOf = (value: Value): Json[] =>
  (Array.isArray(value) ? value : [value]).filter((item) => item !== undefined && item !== null) as Json[];

/** For a term that runs where the checker has not shown its inputs to be present. It is absent if it cannot be evaluated. */
export function attempt<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof Fault || error instanceof TypeError) return undefined;
    throw error;
  }
}

const LARGEST = 1n << BigInt(LIMITS.integerBits);

/** An integer is a number whenever it fits one, so `===` compares integers of any size. */
export function integer(value: bigint): Integer {
  if (value >= LARGEST || value <= -LARGEST) throw new Fault(`a number grew past ${LIMITS.integerBits} bits`);
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

const exact =
  (fast: (a: number, b: number) => number, large: (a: bigint, b: bigint) => bigint) => (a: Integer, b: Integer) => {
    const result = typeof a === 'number' && typeof b === 'number' ? fast(a, b) + 0 : NaN;
    return Number.isSafeInteger(result) ? result : integer(large(BigInt(a), BigInt(b)));
  };

function divisor(value: bigint): bigint {
  if (value === 0n) throw new Fault('it divides by zero');
  return value;
}

export const ARITHMETIC: Record<Arithmetic, (a: Integer, b: Integer) => Integer> = {
  '+': exact(
    (a, b) => a + b,
    (a, b) => a + b,
  ),
  '-': exact(
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  '*': exact(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  '/': exact(
    (a, b) => (a - (a % b)) / b,
    (a, b) => a / divisor(b),
  ),
  '%': exact(
    (a, b) => a % b,
    (a, b) => a % divisor(b),
  ),
};

/** Equality by meaning. Scalars are canonical already; `type` tells which lists are keyed, and so have no order. */
export function same(a: Value, b: Value, type: Type | undefined, meter: Meter): boolean {
  if (typeof a === 'string') spend(meter, a.length >> 4);
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return !isPresent(a) && !isPresent(b);
  const inner = type && 'of' in type ? type.of : undefined;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    spend(meter, a.length);
    const key = type?.kind === 'list' && a.length > 1 ? type.key : undefined;
    const byKey = key === undefined ? undefined : new Map(b.map((item) => [getKey(item, key), item]));
    for (let at = 0; at < a.length; at++)
      if (!same(a[at], byKey ? byKey.get(getKey(a[at], key!)) : b[at], inner, meter)) return false;
    return true;
  }
  const keys = Object.keys(a);
  for (const key of Object.keys(b)) if (!Object.hasOwn(a, key)) keys.push(key);
  spend(meter, keys.length);
  for (const key of keys) {
    const [left, right] = [getKey(a, key), getKey(b, key)];
    if (left !== right && !same(left, right, inner ?? (type && fieldOf(type, key)?.type), meter)) return false;
  }
  return true;
}

/** A copy that is plain JSON. An integer too large for JSON's readers becomes its digits. */
export function plain(value: Value, meter: Meter): Json | undefined {
  if (typeof value === 'bigint') return String(value);
  spend(meter, typeof value === 'string' ? 1 + (value.length >> 4) : 1);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => plain(item, meter) ?? null);
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) setKey(copy, key, plain(value[key], meter));
  return copy;
}

/** A value as it reads inside a string: a list with commas between its items, an object as JSON. */
export function asText(value: Value, meter: Meter): string {
  if (value === undefined) throw new Fault('a value in a string is absent');
  if (typeof value !== 'object') return String(value);
  const json = plain(value, meter);
  return Array.isArray(json)
    ? json.map((item) => (typeof item === 'string' ? item : JSON.stringify(item))).join(', ')
    : JSON.stringify(json);
}
