/** Reads an object's declared fields, and finds those that are unknown, misspelt, renamed or missing. */
import type { Site } from '../language/source.js';
import type { Field, ObjectType, Type } from '../language/types.js';
import { getKey, setKey, type JsonObject } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { decoding, viewing } from './decode.js';
import { isBlank, show, under, type Reader, type Reading } from './reading.js';

export class ObjectReader {
  /** By name, and by alias. */
  private readonly entries = new Map<string, { field: Field; read: Reader }>();
  private readonly views: { field: Field; read: Reader }[];

  constructor(
    private readonly type: ObjectType,
    private readonly site: Site | undefined,
    readerOf: (type: Type, site?: Site) => Reader,
  ) {
    for (const field of type.fields) {
      const read = readerOf(field.type, field.site ?? site);
      const entry = { field, read: field.encoding ? decoding(field, field.encoding, read, field.site) : read };
      this.entries.set(this.folded(field.name), entry);
      if (field.alias !== undefined) this.entries.set(this.folded(field.alias), entry);
    }
    this.views = (type.views ?? []).map((field) => ({ field, read: viewing(readerOf(field.type, site)) }));
  }

  private folded(key: string): string {
    return this.type.ignoreCase ? key.toLowerCase() : key;
  }

  read(object: JsonObject, reading: Reading): JsonObject {
    const copy: JsonObject = {};
    const problemsBefore = reading.problems.length;
    for (const key of Object.keys(object)) if (!isBlank(object[key])) this.readKey(key, object, copy, reading);
    this.noteMissing(copy, reading, problemsBefore);
    for (const { field, read } of this.views) {
      const view = under(field.name, read, getKey(copy, field.source!), reading);
      if (view !== undefined) copy[field.name] = view;
    }
    return copy;
  }

  private readKey(key: string, object: JsonObject, copy: JsonObject, reading: Reading): void {
    const entry = this.entries.get(this.folded(key));
    if (!entry) return this.type.foreign ? undefined : this.noteUnknown(key, object, reading);
    const { field, read } = entry;
    if (this.folded(key) !== this.folded(field.name) && !this.noteAlias(key, field, object, reading)) return;
    const value = under(field.name, read, object[key], reading);
    if (value !== undefined) setKey(copy, field.name, value);
  }

  private noteMissing(copy: JsonObject, { path: above, problems }: Reading, problemsBefore: number): void {
    for (const { name, optional, site, doc } of this.type.fields) {
      if (optional || Object.hasOwn(copy, name)) continue;
      const path = [...above, name];
      const explained = problems
        .slice(problemsBefore)
        .some(({ invalidates }) => invalidates?.length === path.length && invalidates.at(-1) === name);
      if (!explained)
        problems.push({ kind: 'required', path, invalidates: path, message: `${name} is required`, help: doc, site });
    }
  }

  private noteUnknown(key: string, object: JsonObject, { path: above, problems }: Reading): void {
    // A field that is also given under its right name was not misspelt.
    const isCandidate = (name: string) => name.toLowerCase() === key.toLowerCase() || !Object.hasOwn(object, name);
    const { field } = this.entries.get(nearest(key, [...this.entries.keys()].filter(isCandidate)) ?? '') ?? {};
    const path = [...above, key];
    if (field) {
      const { name, site = this.site } = field;
      const message = `unknown field ${show(key)}; did you mean ${name}?`;
      problems.push({
        kind: 'spelling',
        path,
        invalidates: [...above, name],
        message,
        help: `rename it to ${name}`,
        site,
      });
    } else if (!this.type.open)
      problems.push({
        kind: 'unknownField',
        path,
        message: `unknown field ${show(key)} has no effect`,
        site: this.site,
      });
  }

  /** Says whether the alias counts, which it does unless the field is given under its name too. */
  private noteAlias(key: string, { name, site }: Field, object: JsonObject, { path, problems }: Reading): boolean {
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
}
