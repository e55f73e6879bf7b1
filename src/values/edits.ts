/** Differences between specs, and JSON merge patches (RFC 7386), in which null removes and a list is one value. */
import { clone, getKey, isObject, setKey, setPath, type Json, type JsonObject, type Path } from './json.js';

/** Without a value, it removes the field. */
export interface Edit {
  path: Path;
  value?: Json;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return (a ?? null) === (b ?? null);
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => equal(item, b[at]));
  return isObject(a) && isObject(b) && keysOf(a, b).every((key) => equal(getKey(a, key), getKey(b, key)));
}

export const keysOf = (a: JsonObject, b: JsonObject): string[] => [...new Set([...Object.keys(a), ...Object.keys(b)])];

/** The smallest edits that turn `from` into `to`. */
export function editsBetween(from: Json | undefined, to: Json | undefined, path: Path = []): Edit[] {
  if (equal(from, to)) return [];
  if (!isObject(to)) return [{ path, value: to ?? undefined }];
  const before = isObject(from) ? from : {};
  const edits = keysOf(before, to).flatMap((key) => editsBetween(getKey(before, key), getKey(to, key), [...path, key]));
  return edits.length > 0 ? edits : [{ path, value: {} }];
}

/** If one edit's path lies below another's, the outer edit must come first. */
export function toPatch(edits: readonly Edit[]): JsonObject {
  const patch: JsonObject = {};
  for (const { path, value } of edits) setPath(patch, path, clone(value) ?? null);
  return patch;
}

export function applyPatch(target: Json | undefined, patch: JsonObject): JsonObject {
  const result = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null || value === undefined) delete result[key];
    else setKey(result, key, isObject(value) ? applyPatch(getKey(result, key), value) : value);
  }
  return result;
}
