/**
 * Lists, objects and maps whose parts are compiled only when a rule asks for them.
 * CEL cannot write to a value, so a filled config is a view of the raw one.
 */
import memoize from 'lodash/memoize.js';
import { ARITHMETIC, isPresent as hasValue, type Integer } from '../engine/values.js';
import type { Type } from '../language/types.js';
import { getKey, isObject, type Json } from '../values/json.js';
import {
  ABSENT,
  bind,
  cel,
  comprehension,
  EMPTY,
  FALSE,
  mapOf,
  known,
  letIn,
  listOf,
  loop,
  loopVariable,
  marked,
  mayBeAbsent,
  unknown,
  verbatim,
  type Expression,
} from './cel.js';
import { and, canBe, either, equal, not, or, provided } from './logic.js';

/** A list, never absent: `item` makes each of its items from the one in `source`. */
export interface Items {
  is: 'items';
  source: Expression;
  item: (raw: Expression, index: Expression) => Shape;
}

/** An object or a map. While it is absent, so is all that it holds. */
interface Entries {
  is: 'entries';
  present: () => Expression;
  /** The keys that it has, in no order. */
  keys: () => Expression;
  get: (key: Expression) => Shape;
  /** For an object, the keys that it may have. */
  names?: string[];
}

export type Shape = Expression | Items | Entries;
export type ItemVisitor<T = Expression> = (item: Shape, key: Expression) => T;

const RESERVED =
  /^(as|break|const|continue|else|false|for|function|if|import|in|let|loop|namespace|null|package|return|true|var|void|while)$/;
const INDEXES = known(Array.from({ length: 32 }, (_, index) => index));

export function objectOf(names: string[], present: () => Expression, field: (name: string) => Shape): Entries {
  const valueOf = memoize((name: string) => (names.includes(name) ? field(name) : ABSENT));
  const object: Entries = {
    is: 'entries',
    names,
    present: memoize(present),
    keys: () => compact(names.toSorted().map((name) => either(isPresent(valueOf(name)), known(name), ABSENT))),
    get: (key) => (key.is === 'known' ? valueOf(key.value as string) : get(whole(object), key)),
  };
  return object;
}

/** The value as one expression. */
export function whole(shape: Shape): Expression {
  if (shape.is === 'items') return collect(shape, whole);
  if (shape.is !== 'entries') return shape;
  if (!shape.names) return unknown('CEL cannot build a map');
  const fields = shape.names.map((name) => ({ name, value: shape.get(known(name)) }));
  const entries = fields.map(({ name, value }) => ({ name, present: isPresent(value), value: whole(value) }));
  return either(shape.present(), mapOf(entries), ABSENT);
}

/** `kind` spares a test where the value cannot be an empty list. */
export function isPresent(shape: Shape, kind: Type['kind'] = 'any'): Expression {
  if (shape.is === 'known') return known(hasValue(shape.value));
  if (shape.is === 'entries') return shape.present();
  if (shape.is === 'items') return isPresent(shape.source, 'list');
  if (kind === 'list') return cel`size(${whole(orEmpty(shape))}) > 0`;
  const mayBeEmpty = kind === 'any' && !(shape.is === 'code' && shape.solid);
  return not(mayBeEmpty ? cel`${shape} in [dyn(null), dyn([])]` : equal(shape, ABSENT));
}

/** A value, for use where it is known to be present. */
export const surely = (shape: Shape): Shape => (shape.is === 'code' && shape.optional?.value) || shape;

export function orEmpty(shape: Shape): Shape {
  if (shape.is === 'items' || shape.is === 'entries' || !mayBeAbsent(shape)) return shape;
  if (shape.is === 'code' && shape.optional) return either(shape.optional.when, shape.optional.value, EMPTY);
  return bind(shape, (list) => marked(either(equal(list, ABSENT), EMPTY, list), { nullable: false }));
}

export const itemsOf = (list: Shape): Items =>
  list.is === 'items' ? list : { is: 'items', source: whole(orEmpty(list)), item: (raw) => raw };

export function keysOf(map: Shape): Expression {
  if (map.is === 'entries') return map.keys();
  if (map.is === 'known') return known(isObject(map.value) ? Object.keys(map.value).sort() : []);
  return loop('map', marked(whole(orEmpty(map)), { unbounded: true }), (key) => key);
}

export function sizeOf(list: Shape): Expression {
  const { source } = itemsOf(list);
  return source.is === 'known' ? known((source.value as Json[]).length) : cel`size(${source})`;
}

/** A field of an object, or an entry of a map. */
export function get(shape: Shape, key: Expression): Shape {
  if (shape.is === 'entries') return shape.get(key);
  if (shape.is === 'known' && (key.is === 'known' || !isObject(shape.value)))
    return key.is === 'known' ? known(getKey(shape.value, key.value as string)) : ABSENT;
  const name = key.is === 'known' && typeof key.value === 'string' ? key.value : '';
  const from = shape.is === 'code' ? shape : cel`dyn(${whole(shape)})`;
  const isWord = /^[a-z][a-z\d]*$/i.test(name) && !RESERVED.test(name);
  const optional = isWord ? cel`${from}.?${verbatim(name)}.orValue(null)` : cel`${from}[?${key}].orValue(dyn(null))`;
  return marked(optional, { nullable: true, name });
}

export const getIn = (shape: Shape, path: readonly (string | number)[]): Shape =>
  path.reduce<Shape>((inner, key) => get(inner, known(key)), shape);

export function itemAt(list: Shape, index: Expression): Shape {
  const { source, item } = itemsOf(list);
  if (source.is === 'known' && index.is === 'known') {
    const raw = getKey(source.value, index.value as number);
    return raw === undefined ? ABSENT : item(known(raw), index);
  }
  const positive = index.is === 'known' ? known((index.value as number) >= 0) : cel`${index} >= 0`;
  return choose(and(positive, cel`${index} < ${sizeOf(list)}`), item(cel`dyn(${source})[${index}]`, index), ABSENT);
}

export function choose(condition: Expression, then: Shape, otherwise: Shape): Shape {
  if (condition.is === 'known') return condition.value ? then : otherwise;
  const branches = [then, otherwise];
  if (!branches.some(({ is }) => is === 'entries')) return either(condition, whole(then), whole(otherwise));
  const pick = (part: (branch: Shape) => Expression) => () => either(condition, part(then), part(otherwise));
  const present = pick((branch) => isPresent(branch, 'object'));
  const at = (key: Expression) => choose(condition, get(then, key), get(otherwise, key));
  const names = branches.map(namesOf);
  return names.every((each) => each !== undefined)
    ? objectOf([...new Set(names.flat())], present, (name) => at(known(name)))
    : { is: 'entries', present, keys: pick(keysOf), get: at };
}

/** All the keys that an object may have, if they are known. */
export function namesOf(shape: Shape): string[] | undefined {
  if (shape.is === 'known') return isObject(shape.value) ? Object.keys(shape.value) : [];
  return shape.is === 'entries' ? shape.names : undefined;
}

/** CEL has no ranges before Kubernetes 1.34, so the indexes of a long list are unknown. */
export function indexesOf(list: Expression): Expression {
  const indexes = loop('filter', INDEXES, (index) => cel`${index} < size(${list})`);
  return provided(cel`size(${list}) <= ${sizeOf(INDEXES)}`, indexes);
}

/** A map, as the list of its values, with their keys in place of indexes. */
export const visitingMap = <T>(map: Shape, visit: ItemVisitor<T>): [Shape, ItemVisitor<T>] => [
  keysOf(map),
  (key) => visit(get(map, whole(key)), whole(key)),
];

/** Visits each item of a known list now, or else builds a loop. */
function over(
  list: Shape,
  macro: 'exists' | 'map',
  visit: ItemVisitor,
  unrolled: (results: Expression[]) => Expression,
): Expression {
  const { source, item } = itemsOf(list);
  if (source.is === 'known') {
    const raws = Array.isArray(source.value) ? source.value : [];
    return unrolled(raws.map((raw, at) => visit(item(known(raw), known(at)), known(at))));
  }
  const [raw, index] = [loopVariable(), loopVariable()];
  const body = visit(item(raw, index), index);
  if (macro === 'exists' && body.is === 'known' && !body.value) return FALSE;
  if (macro === 'map' && body === raw) return source;
  const never = macro === 'exists' && !canBe(body, true) ? true : undefined;
  if (body.is !== 'code' || !body.free.has(index)) return marked(comprehension(macro, source, raw, body), { never });
  const atIndex = letIn(raw, cel`${source}[${index}]`, body);
  return marked(comprehension(macro, indexesOf(source), index, atIndex), { never });
}

export const some = (list: Shape, test: ItemVisitor): Expression =>
  over(list, 'exists', test, (results) => or(...results));

export const every = (list: Shape, test: ItemVisitor): Expression => not(some(list, (item, at) => not(test(item, at))));

export const collect = (list: Shape, visit: ItemVisitor): Expression => over(list, 'map', visit, listOf);

const withoutNulls = (list: Expression) => loop('filter', list, (item) => cel`${item} != null`);

/** The list of those that are not absent. */
function compact(items: Expression[]): Expression {
  const kept = items.filter((item) => item.is !== 'known' || item.value !== undefined);
  return kept.some(mayBeAbsent) ? withoutNulls(listOf(kept)) : listOf(kept);
}

/** Like `collect`, but leaves out absent results. */
export function collectPresent(list: Shape, visit: ItemVisitor): Expression {
  let nullable = false;
  const noting: ItemVisitor = (item, at) => {
    const result = visit(item, at);
    nullable ||= mayBeAbsent(result);
    return result;
  };
  const results = over(list, 'map', noting, compact);
  return nullable && itemsOf(list).source.is !== 'known' ? withoutNulls(results) : results;
}

export function where(list: Shape, test: ItemVisitor): Expression {
  const kept: ItemVisitor = (item, at) => either(test(item, at), whole(item), ABSENT);
  if (list.is !== 'code') return collectPresent(list, kept);
  const [item, index] = [loopVariable(), loopVariable()];
  const body = test(item, index);
  const needsIndex = body.is === 'code' && body.free.has(index);
  return needsIndex ? collectPresent(list, kept) : comprehension('filter', itemsOf(list).source, item, body);
}

export function total(list: Shape, visit: ItemVisitor): Expression {
  const terms = collect(list, visit);
  if (terms.is === 'known') return known((terms.value as Integer[]).reduce(ARITHMETIC['+'], 0));
  return cel`${loop('map', terms, (term) => cel`int(${term})`)}.sum()`;
}

/** An object with one field below it replaced. Where `creates` holds, the objects on the way to it are made. */
export function replaced(
  object: Shape,
  type: Type,
  [name, ...rest]: readonly string[],
  value: (old: Shape) => Shape,
  creates: () => Expression = () => FALSE,
): Shape {
  if (name === undefined) return value(object);
  const fields = type.kind === 'object' ? [...type.fields, ...(type.views ?? [])] : [];
  const inner = fields.find((field) => field.name === name)?.type;
  if (!inner) return unknown(`${name} is not a declared field`);
  return objectOf(
    fields.flatMap((field) => (field.alias === undefined ? [field.name] : [field.name, field.alias])),
    () => or(isPresent(object, 'object'), creates()),
    (key) => (key === name ? replaced(get(object, known(key)), inner, rest, value, creates) : get(object, known(key))),
  );
}
