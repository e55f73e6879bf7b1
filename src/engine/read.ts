/** Reads input by its declared type: a canonical copy, without what is absent, unknown or invalid. */
import type { Site } from '../language/source.js';
import { nounOf, type Field, type ObjectType, type Type } from '../language/types.js';
import { getKey, isObject, setKey, type Json, type JsonObject, type Path } from '../values/json.js';
import { isTextKind, TEXT_TYPES } from '../values/scalars.js';
import { nearest } from '../values/spelling.js';

export interface Problem {
  kind: 'type' | 'required' | 'spelling' | 'unknownField' | 'alias' | 'uniqueKey';
  path: Path;
  message: string;
  help?: string;
  /** The declaration that it breaks. */
  site?: Site;
  /** The field whose value cannot be known because of it. */
  spoils?: Path;
}

export interface Reading {
  path: (string | number)[];
  problems: Problem[];
}

export type Reader = (value: unknown, reading: Reading) => Json | undefined;

const MAX_DEPTH = 64;
const PLACEHOLDER = /^\s*(\$\{?[A-Za-z_(]|\{\{|<[\w -]+>|%[\w]+%)/;

export const newReading = (): Reading => ({ path: [], problems: [] });

const nameOf = (path: Path) => {
  const at = path.findLastIndex((key) => typeof key === 'string');
  return `${path[at] ?? 'spec'}${path
    .slice(at + 1)
    .map((index) => `[${index}]`)
    .join('')}`;
};

function show(value: unknown): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'an object';
  const text = typeof value === 'string' ? JSON.stringify(value) : `${value as number}`;
  return text.length > 60 ? `${text.slice(0, 58)}…"` : text;
}

/** The likely cause of a value of the wrong type. */
function causeOf(value: unknown, type: Type): string | undefined {
  const braces = isObject(value) && Object.keys(value).some((key) => key.startsWith('{'));
  if (braces || (typeof value === 'string' && PLACEHOLDER.test(value)))
    return 'this looks like a placeholder that was never filled in';
  if (type.kind === 'int' && typeof value === 'string' && /^-?\d+$/.test(value))
    return 'remove the quotes, which make it text';
  if (type.kind === 'bool' && typeof value === 'string') return 'write true or false, without quotes';
  if (isTextKind(type.kind)) return `write it like ${TEXT_TYPES[type.kind].example}`;
  if (type.kind === 'list') return 'put each item on a line of its own, after a dash';
  if (type.kind === 'string' && typeof value !== 'object') return 'put it in quotes';
  const near = type.kind === 'enum' && typeof value === 'string' && nearest(value, type.values);
  return near ? `did you mean ${near}?` : undefined;
}

export function readerOf(type: Type, site?: Site): Reader {
  const refuse = (value: unknown, { path, problems }: Reading, wanted = nounOf(type)) => {
    const message = `${nameOf(path)} must be ${wanted}, not ${show(value)}`;
    problems.push({ kind: 'type', path: [...path], spoils: [...path], message, help: causeOf(value, type), site });
    return undefined;
  };
  switch (type.kind) {
    case 'bool':
      return (value, reading) => (typeof value === 'boolean' ? value : refuse(value, reading));
    case 'int':
      return (value, reading) => (Number.isSafeInteger(value) ? (value as number) : refuse(value, reading));
    case 'string':
      return (value, reading) => (typeof value === 'string' ? value : refuse(value, reading));
    case 'ip':
    case 'cidr':
    case 'mac':
    case 'duration': {
      const { canonical } = TEXT_TYPES[type.kind];
      return (value, reading) => (typeof value === 'string' ? canonical(value) : undefined) ?? refuse(value, reading);
    }
    case 'enum':
      return (value, reading) => {
        if (typeof value !== 'string')
          return refuse(value, reading, type.open ? 'a string' : `one of ${type.values.join(', ')}`);
        if (type.values.includes(value)) return value;
        const folded = type.ignoreCase
          ? type.values.find((each) => each.toLowerCase() === value.toLowerCase())
          : undefined;
        return folded ?? (type.open ? value : refuse(value, reading, `one of ${type.values.join(', ')}`));
      };
    case 'list': {
      const read = listReader(type, site);
      return (value, reading) => (Array.isArray(value) ? read(value, reading) : refuse(value, reading));
    }
    case 'map':
    case 'object': {
      const read = type.kind === 'map' ? mapReader(readerOf(type.of, site)) : objectReader(type, site);
      return (value, reading) => (isObject(value) ? read(value, reading) : refuse(value, reading));
    }
    default: {
      const asObject = mapReader((value, reading) => read(value, reading));
      const read: Reader = (value, reading) => {
        if (typeof value !== 'object' || value === null) return value as Json;
        if (reading.path.length > MAX_DEPTH) return refuse(value, reading, `nested at most ${MAX_DEPTH} deep`);
        return Array.isArray(value)
          ? value.map((item, at) => under(at, read, item, reading) ?? null)
          : asObject(value as JsonObject, reading);
      };
      return read;
    }
  }
}

function under(key: string | number, read: Reader, value: unknown, reading: Reading): Json | undefined {
  reading.path.push(key);
  const result = read(value, reading);
  reading.path.pop();
  return result;
}

function listReader({ of, key }: Type & { kind: 'list' }, site?: Site) {
  const read = readerOf(of, site);
  return (list: unknown[], reading: Reading): Json[] => {
    // An invalid item keeps its place, so that the others keep their indexes.
    const items = list.map((item, at) => under(at, read, item ?? (of.kind === 'any' ? null : ''), reading) ?? null);
    if (key === undefined || items.length < 2) return items;
    const seen = new Set<Json | undefined>();
    for (const [at, item] of items.entries()) {
      const value = getKey(item, key);
      if (value !== undefined && seen.has(value)) {
        const message = `${nameOf(reading.path)} has two items whose ${key} is ${show(value)}`;
        const path = [...reading.path, at, key];
        reading.problems.push({
          kind: 'uniqueKey',
          path,
          spoils: path,
          message,
          help: `give each its own ${key}`,
          site,
        });
      }
      seen.add(value);
    }
    return items;
  };
}

/** In a map an empty string is a value, as in a node selector. */
function mapReader(read: Reader) {
  return (map: JsonObject, reading: Reading): JsonObject => {
    const copy: JsonObject = {};
    for (const key of Object.keys(map)) {
      const value = isBlank(map[key]) && map[key] !== '' ? undefined : under(key, read, map[key], reading);
      if (value !== undefined) setKey(copy, key, value);
    }
    return copy;
  };
}

/** Go writes an omitted field as null, "" or [], so all three mean absent. */
const isBlank = (value: unknown) =>
  value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);

function objectReader({ fields, open }: ObjectType, parentSite?: Site) {
  const byName = new Map<string, { field: Field; read: Reader }>();
  for (const field of fields) {
    const entry = { field, read: readerOf(field.type, field.site ?? parentSite) };
    byName.set(field.name, entry);
    if (field.alias !== undefined) byName.set(field.alias, entry);
  }
  const required = fields.filter(({ optional }) => !optional);

  function unknown(key: string, object: JsonObject, { path, problems }: Reading): void {
    // A field that is also given under its right name was not misspelt.
    const near = nearest(
      key,
      [...byName.keys()].filter((name) => name.toLowerCase() === key.toLowerCase() || !Object.hasOwn(object, name)),
    );
    const { field } = byName.get(near ?? '') ?? {};
    const at = [...path, key];
    if (field) {
      const message = `unknown field ${show(key)}; did you mean ${field.name}?`;
      problems.push({
        kind: 'spelling',
        path: at,
        spoils: [...path, field.name],
        message,
        help: `rename it to ${field.name}`,
        site: field.site ?? parentSite,
      });
    } else if (!open)
      problems.push({
        kind: 'unknownField',
        path: at,
        message: `unknown field ${show(key)} has no effect`,
        site: parentSite,
      });
  }

  function aliased(key: string, { name, site }: Field, object: JsonObject, { path, problems }: Reading): boolean {
    const both = !isBlank(getKey(object, name));
    const message = both
      ? `${key} and ${name} are the same field, and both are given`
      : `${key} is an older name for ${name}`;
    problems.push({
      kind: both ? 'spelling' : 'alias',
      path: [...path, key],
      message,
      help: `write ${name} only`,
      site,
    });
    return !both;
  }

  return (object: JsonObject, reading: Reading): JsonObject => {
    const copy: JsonObject = {};
    const problemsBefore = reading.problems.length;
    for (const key of Object.keys(object)) {
      const given = object[key];
      if (isBlank(given)) continue;
      const entry = byName.get(key);
      if (!entry) unknown(key, object, reading);
      else if (key === entry.field.name || aliased(key, entry.field, object, reading)) {
        const value = under(entry.field.name, entry.read, given, reading);
        if (value !== undefined) setKey(copy, entry.field.name, value);
      }
    }
    for (const { name, site, doc } of required) {
      if (Object.hasOwn(copy, name)) continue;
      const path = [...reading.path, name];
      const explained = reading.problems
        .slice(problemsBefore)
        .some(({ spoils }) => spoils?.length === path.length && spoils.at(-1) === name);
      if (!explained)
        reading.problems.push({
          kind: 'required',
          path,
          spoils: path,
          message: `${name} is required`,
          help: doc,
          site,
        });
    }
    return copy;
  };
}
