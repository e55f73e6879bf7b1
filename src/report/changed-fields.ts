/** What differs between two specs, in a form that is safe to put in an Event or a log. */
import isEmpty from 'lodash/isEmpty.js';
import { HIDDEN, visibleAt } from '../change/free-text.js';
import { declaredType } from '../engine/resources.js';
import type { Resource } from '../language/program.js';
import { printable, showValue } from '../values/display.js';
import { equal, keysOf } from '../values/edits.js';
import { formatPath, getKey, isObject, type Json, type Path } from '../values/json.js';

export interface ChangedField {
  path: string;
  from: string;
  to: string;
}

/** Free text can hold a password or a token in any form, so only values of a narrower type are shown. */
function show(resource: Resource, path: Path, value: Json | undefined): string {
  const type = declaredType(resource, path);
  const isFree = !type || type.kind === 'string' || type.kind === 'any' || (type.kind === 'enum' && type.open);
  const isHidden = typeof value === 'object' ? !isEmpty(value) : isFree && value !== undefined;
  return isHidden || !equal(visibleAt(resource, path, value), value) ? HIDDEN : showValue(value);
}

export function changedFields(resource: Resource, before?: Json, after?: Json, path: Path = []): ChangedField[] {
  if (equal(before, after)) return [];
  const below = (key: string | number, from?: Json, to?: Json) => changedFields(resource, from, to, [...path, key]);
  // Of a document inside a string, only the declared paths are compared.
  const [old, now] = [before, after].map((side) => (typeof side === 'string' ? visibleAt(resource, path, side) : side));
  const sides = [old, now].filter((side) => side !== undefined && side !== null);
  let fields: ChangedField[] = [];
  if (sides.every(isObject)) {
    const keys = keysOf(sides[0]!, sides.at(-1)!);
    fields = keys.flatMap((key) => (key === HIDDEN ? [] : below(key, getKey(old, key), getKey(now, key))));
  } else if (sides.every((side) => Array.isArray(side))) {
    const [from, to] = withoutCommonEnd((before ?? []) as Json[], (after ?? []) as Json[]);
    fields = (from.length > to.length ? from : to).flatMap((_, at) => below(at, from[at], to[at]));
  }
  if (fields.length > 0) return fields;
  const [from, to] = [before, after].map((value) => show(resource, path, value));
  return [{ path: formatPath(['spec', ...path]), from: from!, to: to! }];
}

/** So that an item that is added or removed does not make all that follow it look changed. */
function withoutCommonEnd(from: Json[], to: Json[]): [Json[], Json[]] {
  let same = 0;
  while (same < Math.min(from.length, to.length) && equal(from.at(-1 - same), to.at(-1 - same))) same++;
  return [from.slice(0, from.length - same), to.slice(0, to.length - same)];
}

export const describeChangedField = ({ path, from, to }: ChangedField): string =>
  printable(from === to ? `${path} changed` : `${path}: ${from} -> ${to}`);
