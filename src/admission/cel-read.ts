/**
 * The engine's reader, mirrored: the policy sees the raw object, and rules see canonical values.
 * `read` may take its input to be well formed, since the engine refuses any that is not.
 */
import { readerOf } from '../engine/read.js';
import { newReading } from '../engine/reading.js';
import { formatPattern, isStructured, ITEM, nounOf } from '../language/types.js';
import type { Resource } from '../language/program.js';
import type { Encoding, Field, ObjectType, Pattern, Type } from '../language/types.js';
import { isTextKind } from '../values/scalars.js';
import {
  ABSENT,
  cel,
  deferred,
  EMPTY,
  FALSE,
  known,
  listOf,
  longestFor,
  loop,
  marked,
  TRUE,
  unknown,
  type Expression,
} from './cel.js';
import { isJson, parsed } from './cel-documents.js';
import { isJsonObject, toBool, toInt } from './cel-functions.js';
import { and, either, equal, not, or } from './logic.js';
import { lower, TEXT_CODE } from './cel-scalars.js';
import {
  choose,
  collect,
  every,
  get,
  isPresent,
  itemsOf,
  keysOf,
  objectOf,
  visitingMap,
  where,
  whole,
  type Items,
  type Shape,
} from './shapes.js';

const BLANK = marked(deferred(known([null, '', []])), { name: 'blank' });
const PRESENT = { nullable: false, solid: true };

/** Go writes an omitted field as null, "" or []. */
function isBlank(raw: Shape): Expression {
  if (raw.is === 'code') return cel`${raw} in ${BLANK}`;
  return raw.is === 'known' && raw.value === '' ? TRUE : not(isPresent(raw));
}

function writtenField(object: Shape, { name, alias }: Field): Shape {
  const raw = get(object, known(name));
  return alias === undefined ? raw : choose(isBlank(raw), get(object, known(alias)), raw);
}

/** Out of its string, if it is in one. */
function rawField(object: Shape, field: Field): Shape {
  const { encoding, source, type } = field;
  if (source !== undefined) {
    const text = whole(get(object, known(source)));
    return either(isJsonObject(text), parsed(text, 'json', type), ABSENT);
  }
  const raw = writtenField(object, field);
  return encoding && raw.is !== 'unknown' ? either(isBlank(raw), ABSENT, decoded(whole(raw), encoding, type)) : raw;
}

function decoded(text: Expression, encoding: Encoding, type: Type): Expression {
  if (encoding.format === 'text') return whole((type.kind === 'bool' ? toBool : toInt)([text], []));
  if (encoding.format === 'yaml') return parsed(text, 'yaml', type);
  if (encoding.format !== 'separated') return either(isJson(text), parsed(text, 'json', type), ABSENT);
  if (encoding.separator === ' ') return cel`${text}.findAll(${known('\\S+')})`;
  const items = loop('map', cel`${text}.split(${known(encoding.separator)})`, (item) => cel`${item}.trim()`);
  return loop('filter', items, (item) => cel`${item} != ""`);
}

/** Whether a text does not hold what its encoding says. What is wrong with a YAML text is left to the engine. */
function isUndecodable(text: Shape, { encoding, type }: Field): Expression {
  if (encoding?.format !== 'json' && encoding?.format !== 'text') return FALSE;
  const fails =
    encoding.format === 'json' ? not(isJson(whole(text))) : equal(decoded(whole(text), encoding, type), ABSENT);
  return and(not(isBlank(text)), fails);
}

const rawItems = (raw: Shape): Items =>
  itemsOf(raw.is === 'code' ? marked(either(isBlank(raw), EMPTY, raw), { nullable: false, unbounded: true }) : raw);

export function read(raw: Shape, type: Type, present: Expression = TRUE): Shape {
  if (raw.is === 'unknown') return raw;
  if (raw.is === 'known') return choose(present, known(readerOf(type)(raw.value, newReading())), ABSENT);
  if (type.kind === 'list') return readList(rawItems(raw), type.of);
  if (type.kind === 'object') return readObject(raw, type, present);
  if (type.kind !== 'map') return either(present, marked(readScalar(whole(raw), type), PRESENT), ABSENT);
  // In a map an empty string is a value.
  const keys = () => where(keysOf(choose(present, raw, known({}))), (key) => isPresent(get(raw, whole(key))));
  const entry = (value: Shape) => read(value, type.of, isPresent(value));
  return { is: 'entries', present: () => present, keys, get: (key) => entry(get(raw, key)) };
}

/** A view that cannot be read here counts as absent, so that it silences only its own rules. */
const readableIn = (raw: Shape, { fields, views = [] }: ObjectType) => [
  ...fields,
  ...(raw.is === 'code' && raw.free.size === 0 ? views : []),
];

function readObject(raw: Shape, type: ObjectType, present: Expression): Shape {
  const fields = readableIn(raw, type);
  return objectOf(
    fields.map(({ name }) => name),
    () => present,
    (name) => {
      const field = fields.find((each) => each.name === name)!;
      const given = rawField(raw, field);
      const value = read(given, field.type, not(isBlank(given)));
      return value.is === 'code' ? marked(value, { name }) : value;
    },
  );
}

function readList({ source, item }: Items, of: Type): Shape {
  const readItem = (raw: Shape) =>
    of.kind === 'string'
      ? read(choose(isPresent(raw), raw, known('')), of)
      : read(raw, of, of.kind === 'any' ? isPresent(raw) : TRUE);
  const items: Items = { is: 'items', source, item: (raw, at) => readItem(item(raw, at)) };
  if (!isStructured(of)) return itemsOf(whole(items));
  if (of.kind !== 'object' || of.fields.some(({ type }) => isStructured(type))) return items;
  // Flat items are read once for all rules, which keeps each rule's loop short.
  const names = of.fields.map(({ name }) => name);
  const view = (flat: Expression) =>
    objectOf(
      names,
      () => TRUE,
      (name) => {
        const nullable = of.fields.some((field) => field.name === name && field.optional);
        return marked(whole(get(flat, known(name))), { nullable, solid: true });
      },
    );
  return { is: 'items', source: whole(items), item: view };
}

function readScalar(raw: Expression, type: Type): Expression {
  if (isTextKind(type.kind)) return TEXT_CODE[type.kind].canonical(raw);
  if (type.kind === 'any') {
    const isNested = cel`type(${raw}) in [dyn(list), dyn(map)]`;
    return either(isNested, unknown('it looks into a value of no declared type'), raw);
  }
  if (type.kind !== 'enum' || !type.ignoreCase) return raw;
  const spellings = known(Object.fromEntries(type.values.toReversed().map((value) => [value.toLowerCase(), value])));
  return cel`${raw} in ${known(type.values)} ? ${raw} : ${spellings}[?${lower(raw)}].orValue(${raw})`;
}

const NO_PROBLEM = known('');

function allOf(problems: Expression): Expression {
  if (problems.is === 'known') return known((problems.value as string[]).filter(Boolean).join('; '));
  return cel`${loop('filter', problems, (problem) => cel`${problem} != ""`)}.join("; ")`;
}

const merged = (problems: Expression[]) =>
  problems.length > 1 ? allOf(listOf(problems)) : (problems[0] ?? NO_PROBLEM);

/**
 * What the reader would refuse, in words, or an empty text. `isFilled` excuses a required field.
 * Whether a value is a string, a number or a list at all is for the CRD to check.
 */
export function malformations(
  spec: Shape,
  { schema, root }: Resource,
  isFilled: (pattern: Pattern) => boolean,
): Expression {
  const complaint = (condition: Expression, words: Expression) =>
    condition.is === 'unknown' ? [] : [either(condition, words, NO_PROBLEM)].filter((each) => each !== NO_PROBLEM);

  function problems(raw: Shape, type: Type, at: Pattern, present: Expression): Expression[] {
    if (raw.is === 'known' || raw.is === 'unknown') return [];
    if (type.kind === 'object') return readableIn(raw, type).flatMap((field) => ofField(raw, field, at, present));
    if (type.kind === 'list' || type.kind === 'map') return ofItems(raw, type, at, present);
    const wanted = type.kind === 'enum' ? `one of ${type.values.join(', ')}` : nounOf(type);
    const words = known(`schema.type: ${formatPattern(at, root)} must be ${wanted}, not `);
    return complaint(and(present, not(isValid(whole(raw), type))), cel`${words} + string(${whole(raw)})`);
  }

  function ofField(object: Shape, field: Field, parent: Pattern, present: Expression): Expression[] {
    const [raw, at] = [rawField(object, field), [...parent, field.name]];
    const missing = field.optional || isFilled(at) ? FALSE : and(present, isBlank(raw));
    const undecodable = isUndecodable(writtenField(object, field), field);
    const wanted = field.encoding?.format === 'json' ? 'JSON' : nounOf(field.type);
    return [
      ...complaint(undecodable, known(`schema.type: ${formatPattern(at, root)} must be ${wanted}`)),
      ...complaint(and(missing, not(undecodable)), known(`schema.required: ${formatPattern(at, root)} is required`)),
      ...problems(raw, field.type, at, not(isBlank(raw))),
    ];
  }

  function ofItems(raw: Shape, type: Type & { of: Type }, at: Pattern, present: Expression): Expression[] {
    let any = false;
    const visit = (item: Shape) => {
      const found = problems(item, type.of, [...at, ITEM], type.kind === 'map' ? isPresent(item) : TRUE);
      any ||= found.length > 0;
      return merged(found);
    };
    const items = rawItems(raw);
    const all =
      type.kind === 'map' ? collect(...visitingMap(choose(present, raw, known({})), visit)) : collect(items, visit);
    const found = any ? [allOf(all)] : [];
    // A list that is too long to check must not silence the rules on other fields.
    const list = type.kind === 'map' ? whole(choose(present, raw, known({}))) : items.source;
    const longest = longestFor(all.is === 'code' ? all.loops : 0);
    const ifShort = (problem: Expression) => either(cel`size(${list}) > ${known(longest)}`, NO_PROBLEM, problem);
    if (type.kind !== 'list' || type.key === undefined) return found.map(ifShort);
    const { key } = type;
    const keys = collect(items, (item) => whole(get(read(item, type.of), known(key))));
    const isAlone = (one: Expression) => loop('exists_one', keys, (other) => equal(one, other));
    const distinct = every(keys, (one) => or(cel`${whole(one)} == null`, isAlone(whole(one))));
    const words = known(`schema.uniqueKey: ${formatPattern(at, root)} has two items with the same ${key}`);
    // A malformed key has no canonical spelling, and is reported by itself.
    const otherwise = merged(found);
    return [ifShort(either(equal(otherwise, NO_PROBLEM), either(distinct, NO_PROBLEM, words), otherwise))];
  }

  return merged(problems(spec, schema, [], TRUE));
}

function isValid(raw: Expression, type: Type): Expression {
  if (isTextKind(type.kind)) return TEXT_CODE[type.kind].isValid(raw);
  return type.kind === 'enum' && !type.open ? cel`${readScalar(raw, type)} in ${known(type.values)}` : TRUE;
}
