/** The state of reading one input: where the reader is, and what it has found wrong. */
import type { Site } from '../language/source.js';
import type { Json, Path } from '../values/json.js';

export interface Problem {
  kind: 'type' | 'required' | 'spelling' | 'unknownField' | 'alias' | 'uniqueKey';
  path: Path;
  message: string;
  help?: string;
  /** The declaration that it breaks. */
  site?: Site;
  /** The field whose value cannot be known because of it. */
  invalidates?: Path;
  inView?: boolean;
  /** Whether the value is a text with `{{ … }}` or `${…}` in it. */
  isTemplate?: boolean;
}

export interface Reading {
  path: (string | number)[];
  problems: Problem[];
}

/** Gives undefined for a value that it refuses. */
export type Reader = (value: unknown, reading: Reading) => Json | undefined;

export const newReading = (): Reading => ({ path: [], problems: [] });

export function under(key: string | number, read: Reader, value: unknown, reading: Reading): Json | undefined {
  reading.path.push(key);
  const result = read(value, reading);
  reading.path.pop();
  return result;
}

/** Go writes an omitted field as null, "" or [], so all three mean absent. */
export const isBlank = (value: unknown): boolean =>
  value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);

/** A value as a message quotes it. */
export function show(value: unknown): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'an object';
  const text = typeof value === 'string' ? JSON.stringify(value) : `${value as number}`;
  return text.length > 60 ? `${text.slice(0, 58)}…"` : text;
}
