/** Reads the fields of objects that no schema has checked. A field of the wrong type counts as absent. */
import { createHash } from 'node:crypto';
import { getPath, isObject, type Json, type JsonObject, type Path } from '../values/json.js';

/** YAML reads a version such as 1.2 as a number, so numbers count as text. */
export function textAt(value: unknown, ...path: Path): string | undefined {
  const found = getPath(value, path);
  return found === undefined || found === '' || typeof found === 'object' ? undefined : String(found);
}

export function listAt(value: unknown, ...path: Path): Json[] {
  const found = getPath(value, path);
  return Array.isArray(found) ? found : [];
}

export const textsAt = (value: unknown, ...path: Path): string[] =>
  listAt(value, ...path).flatMap((item) => textAt(item) ?? []);

export function objectAt(value: unknown, ...path: Path): JsonObject {
  const found = getPath(value, path);
  return isObject(found) ? found : {};
}

export const nameIn = (object: unknown): string => textAt(object, 'metadata', 'name') ?? '';
export const namespaceIn = (object: unknown): string | undefined => textAt(object, 'metadata', 'namespace');

export const hashOf = (content: unknown): string =>
  createHash('sha256')
    .update(content instanceof Uint8Array ? content : JSON.stringify(content))
    .digest('hex');
