/** Reads input by its declared type: a canonical copy, without what is absent, unknown or invalid. */
import type { Site } from '../language/source.js';
import { nounOf, writtenPath, type Type } from '../language/types.js';
import { getKey, isObject, setKey, type Json, type JsonObject, type Path } from '../values/json.js';
import { isTextKind, TEXT_TYPES } from '../values/scalars.js';
import { nearest } from '../values/spelling.js';
import { ObjectReader } from './read-object.js';
import { isBlank, show, under, type Reader, type Reading } from './reading.js';

const MAX_DEPTH = 64;
const PLACEHOLDER = /^\s*(\$\{?[A-Za-z_(]|\{\{|<[\w -]+>|%[\w]+%)/;

const nameOf = (path: Path) => {
  const at = path.findLastIndex((key) => typeof key === 'string');
  return `${writtenPath(path)[at] ?? 'spec'}${path
    .slice(at + 1)
    .map((index) => `[${index}]`)
    .join('')}`;
};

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
    const isTemplate = typeof value === 'string' && /\{\{|\$\{/.test(value);
    problems.push({
      kind: 'type',
      path: [...path],
      invalidates: [...path],
      message,
      help: causeOf(value, type),
      site,
      isTemplate,
    });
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
    case 'iprange':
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
    case 'map': {
      const read = mapReader(readerOf(type.of, site));
      return (value, reading) => (isObject(value) ? read(value, reading) : refuse(value, reading));
    }
    case 'object': {
      let reader: ObjectReader | undefined;
      return (value, reading) =>
        isObject(value)
          ? (reader ??= new ObjectReader(type, site, readerOf)).read(value, reading)
          : refuse(value, reading);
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

function listReader({ of, key }: Type & { kind: 'list' }, site?: Site) {
  const read = readerOf(of, site);
  const blank = of.kind === 'any' ? null : '';
  return (list: unknown[], reading: Reading): Json[] => {
    // An invalid item keeps its place, so that the others keep their indexes.
    const items: Json[] = [];
    for (let at = 0; at < list.length; at++) items.push(under(at, read, list[at] ?? blank, reading) ?? null);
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
          invalidates: path,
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
