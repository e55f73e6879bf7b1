/** Reads an object's declared fields, and finds those that are unknown, misspelt, renamed or missing. */
import type { Site } from '../language/source.js';
import type { Field, ObjectType, Type } from '../language/types.js';
import { getKey, setKey, type JsonObject } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { js, lines, literal, MOST_NAMED, Routine, type Code } from './code.js';
import { isBlank, show, under, type Reader, type Reading } from './reading.js';

type ReadObject = (object: JsonObject, reading: Reading) => JsonObject;

/** A value that passes its type's test here is its own copy. */
const AS_IT_IS: Partial<Record<Type['kind'], Code>> = {
  bool: js`typeof value === 'boolean'`,
  int: js`Number.isSafeInteger(value)`,
  string: js`typeof value === 'string'`,
};

export class ObjectReader {
  /** By name, and by alias. */
  private readonly entries = new Map<string, { field: Field; read: Reader }>();

  constructor(
    private readonly type: ObjectType,
    private readonly site: Site | undefined,
    readerOf: (type: Type, site?: Site) => Reader,
  ) {
    for (const field of type.fields) {
      const entry = { field, read: readerOf(field.type, field.site ?? site) };
      this.entries.set(field.name, entry);
      if (field.alias !== undefined) this.entries.set(field.alias, entry);
    }
  }

  /** Code that names each field is far quicker than a loop over names. It leaves every unusual key to `readKey`. */
  compile(): ReadObject {
    const code = new Routine();
    const self = code.use(this);
    const isOrdinary = ({ name }: Field) => this.type.fields.length <= MOST_NAMED && !(name in Object.prototype);
    const ordinary = this.type.fields.filter(isOrdinary);
    const cases = ordinary.map(
      ({ name, type }, number) => js`case ${number}:
        if (!(${AS_IT_IS[type.kind] ?? js`false`})) {
          reading.path.push(${literal(name)});
          value = ${code.use(this.entries.get(name)!.read)}(value, reading);
          reading.path.pop();
        }
        if (value !== undefined) copy[${literal(name)}] = value;
        break;`,
    );
    const mayLack = this.type.fields
      .filter(({ optional }) => !optional)
      .reduce(
        (any, field) => js`${any} || ${isOrdinary(field) ? js`copy[${literal(field.name)}] === undefined` : js`true`}`,
        js`false`,
      );
    const numbers = new Map(ordinary.map(({ name }, number) => [name, number]));
    return code.finish(
      [js`object`, js`reading`],
      js`const copy = {}, problemsBefore = reading.problems.length;
        for (const key in object) {
          let value = object[key];
          if (!Object.prototype.hasOwnProperty.call(object, key) || ${code.use(isBlank)}(value)) continue;
          switch (${code.use(numbers)}.get(key)) {
            ${lines(cases)}
            default: ${self}.readKey(key, object, copy, reading);
          }
        }
        if (${mayLack}) ${self}.noteMissing(copy, reading, problemsBefore);
        return copy;`,
    );
  }

  readKey(key: string, object: JsonObject, copy: JsonObject, reading: Reading): void {
    const entry = this.entries.get(key);
    if (!entry) return this.noteUnknown(key, object, reading);
    const { field, read } = entry;
    if (key !== field.name && !this.noteAlias(key, field, object, reading)) return;
    const value = under(field.name, read, object[key], reading);
    if (value !== undefined) setKey(copy, field.name, value);
  }

  noteMissing(copy: JsonObject, { path: above, problems }: Reading, problemsBefore: number): void {
    for (const { name, optional, site, doc } of this.type.fields) {
      if (optional || Object.hasOwn(copy, name)) continue;
      const path = [...above, name];
      const explained = problems
        .slice(problemsBefore)
        .some(({ spoils }) => spoils?.length === path.length && spoils.at(-1) === name);
      if (!explained)
        problems.push({ kind: 'required', path, spoils: path, message: `${name} is required`, help: doc, site });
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
      problems.push({ kind: 'spelling', path, spoils: [...above, name], message, help: `rename it to ${name}`, site });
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
