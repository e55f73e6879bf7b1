/** Compiles terms to CEL. A term whose operands are all known is run by the engine instead, and leaves only its value. */
import { belowItem, newFrame, newWorld } from '../engine/frame.js';
import type { Neighbours } from '../engine/neighbours.js';
import type { Rules } from '../engine/rules.js';
import { Fault, spend, type Meter } from '../engine/values.js';
import { FUNCTIONS, type Signature } from '../language/functions.js';
import type { Place, Term, TermOf } from '../language/program.js';
import { typeAt, type Type } from '../language/types.js';
import { getKey, type Json, type JsonObject } from '../values/json.js';
import {
  ABSENT,
  bind,
  cel,
  FALSE,
  joined,
  known,
  listOf,
  marked,
  mayBeAbsent,
  TOO_LARGE,
  TRUE,
  unknown,
} from './cel.js';
import type { Expression, Known } from './cel.js';
import { asText, FUNCTION_CODE, sorted } from './cel-functions.js';
import { conflict, metadata, others } from './cel-objects.js';
import { and, either, equal, not, or } from './logic.js';
import { same } from './same.js';
import {
  choose,
  collectPresent,
  every,
  get,
  getIn,
  isPresent,
  itemAt,
  keysOf,
  objectOf,
  orEmpty,
  some,
  surely,
  total,
  visitingMap,
  where,
  whole,
  type Shape,
  type ItemVisitor,
} from './shapes.js';

/** One version of the config, as in the engine. */
export interface CelWorld {
  spec: Shape;
  applied: boolean;
  given?: CelWorld;
  previous?: CelWorld;
  definitions: Map<number, Shape>;
}

interface Cursor {
  list: Place;
  key: Expression;
  item: Shape;
}

export interface CelScope {
  rules: Rules;
  resource: string;
  schema: Type;
  neighbours?: Neighbours;
  facts: JsonObject;
  /** Facts that will have other values by the time a change is judged. */
  volatile: readonly string[];
  meter: Meter;
  now: CelWorld;
  world: CelWorld;
  variables: Readonly<Record<number, Shape>>;
  cursors: Readonly<Record<number, Cursor>>;
}

export const worldOf = (spec: Shape, more: Partial<CelWorld> = {}): CelWorld => ({
  applied: false,
  ...more,
  spec,
  definitions: new Map(),
});

/** The item that an `each` is at. In the applied record it is found by its key, and may be missing. */
export function itemIn(scope: CelScope, cursor: number): Shape {
  const { list, key, item } = scope.cursors[cursor]!;
  if (scope.world === scope.now) return item;
  const [items, type] = [valueAt(scope, list), typeAt(scope.schema, list.pattern)];
  if (type?.kind !== 'list') return get(items, key);
  if (type.key === undefined || scope.world.applied === scope.now.applied) return itemAt(items, key);
  const keyOf = (each: Shape) => whole(get(each, known(type.key)));
  const namesakes = where(items, (other) => equal(keyOf(other), keyOf(item)));
  return itemAt(namesakes, known(0));
}

export function valueAt(scope: CelScope, place: Place): Shape {
  return getIn(place.cursor === undefined ? scope.world.spec : itemIn(scope, place.cursor), belowItem(place));
}

/** For an operand that the checker has proved present wherever the engine gets to it. */
export function present(term: Term, scope: CelScope): Shape {
  const value = surely(compile(term, scope));
  // As `null` it would not pass CEL's type check.
  return value.is === 'known' && value.value === undefined ? unknown('it uses a value that is absent') : value;
}

export const condition = (term: Term, scope: CelScope): Expression => whole(present(term, scope));

function compile(term: Term, scope: CelScope): Shape {
  spend(scope.meter, 1);
  switch (term.op) {
    case 'value':
      return known(term.value);
    case 'field':
      return listed(term, valueAt(scope, term.place));
    case 'cursorKey':
      return scope.cursors[term.cursor]!.key;
    case 'variable':
      return listed(term, scope.variables[term.slot] ?? ABSENT);
    case 'fact':
      return listed(term, fact(term.name, scope));
    case 'image':
      return unknown('it reads an image');
    case 'metadata':
      return metadata(scope);
    case 'others':
      return others(term, scope);
    case 'conflict':
      return conflict(term, compile(term.of, scope), scope);
    case 'definition':
      return definition(term, scope);
    case 'call':
      return call(term, scope);
    case 'loop':
      return fold(term, scope);
    case 'text':
      return concatenate(term.parts.map((part) => text(part, scope)));
    case 'list':
      return listOf(term.items.map((item) => whole(compile(item, scope))));
    case 'object':
      return object(term, scope);
    case 'index': {
      const [of, index] = [compile(term.of, scope), condition(term.index, scope)];
      return listed(term, term.index.type === 'int' ? itemAt(of, index) : get(of, index));
    }
    case 'if': {
      const test = condition(term.condition, scope);
      if (test.is === 'known') return compile(test.value ? term.then : term.else, scope);
      return choose(test, compile(term.then, scope), compile(term.else, scope));
    }
    case 'not':
      return not(condition(term.of, scope));
    case 'has':
      return isPresent(compile(term.of, scope), term.of.type);
    case 'given':
      return compile(term.of, { ...scope, world: scope.world.given ?? scope.world });
    case 'previous':
      return before(term.of, scope);
    case 'changed':
      return scope.world.previous ? not(alike(compile(term.of, scope), before(term.of, scope), term.by)) : FALSE;
    case 'equal':
      return alike(compile(term.left, scope), compile(term.right, scope), term.by);
    default:
      return binary(term, scope);
  }
}

const listed = (term: Term, value: Shape) => (term.type === 'list' ? orEmpty(value) : value);

const before = (term: Term, scope: CelScope) =>
  scope.world.previous ? compile(term, { ...scope, world: scope.world.previous }) : ABSENT;

function object({ entries }: TermOf<'object'>, scope: CelScope): Shape {
  const values = new Map(entries.map(([name, value]) => [name, compile(value, scope)]));
  const field = (name: string) => values.get(name)!;
  const built = objectOf([...values.keys()], () => TRUE, field);
  return [...values.values()].every(isKnown) ? whole(built) : built;
}

const isKnown = (shape: Shape): shape is Known => shape.is === 'known';

const alike = (a: Shape, b: Shape, by: Type | undefined) => (by ? same(a, b, by) : equal(whole(a), whole(b)));

/** Runs a term that reads nothing in the engine. */
function settle(term: Term, { rules }: CelScope): Expression {
  try {
    return known(rules.terms.run(term, newFrame(newWorld({}), {})));
  } catch (error) {
    return unknown(`it cannot be evaluated: ${(error as Error).message}`);
  }
}

const constant = ({ site, type }: Term, { value }: Known): Term => ({ op: 'value', value: value as Json, site, type });

function fact(name: string, { rules, facts, volatile }: CelScope): Shape {
  if (volatile.includes(name)) return unknown(`the fact ${name} changes from one pass to the next`);
  return known(getKey(facts, name) ?? rules.program.facts.find((each) => each.name === name)?.fallback);
}

export function text(term: Term, scope: CelScope): Expression {
  const value = present(term, scope);
  if (value.is === 'known')
    return settle({ op: 'text', parts: [constant(term, value)], site: term.site, type: 'string' }, scope);
  return term.op === 'text' ? whole(value) : asText(value, term.type);
}

export function concatenate(texts: Expression[]): Expression {
  const parts: Expression[] = [];
  for (const part of texts) {
    const last = parts.at(-1);
    if (last?.is !== 'known' || part.is !== 'known') parts.push(part);
    else parts[parts.length - 1] = known(`${last.value as string}${part.value as string}`);
  }
  if (parts.length > MOST_SUMMANDS) return cel`${listOf(parts)}.join("")`;
  return parts.length > 1 ? joined('', parts, ' + ', '') : (parts[0] ?? known(''));
}

/** CEL's parser nests once for each `+`. */
const MOST_SUMMANDS = 20;

function binary(term: Exclude<Extract<Term, { left: Term }>, { op: 'equal' }>, scope: CelScope): Shape {
  const { op } = term;
  if (op === '??') return orElse(term, scope);
  const left = present(term.left, scope);
  const right = () => present(term.right, scope);
  if (op === 'and' || op === 'or') {
    if (left.is === 'known') return Boolean(left.value) === (op === 'or') ? left : right();
    return (op === 'and' ? and : or)(whole(left), whole(right()));
  }
  const [a, b] = [whole(left), whole(right())];
  if (!isKnown(a) || !isKnown(b)) return joined('', [a, b], ` ${op} `, '');
  return settle({ ...term, left: constant(term.left, a), right: constant(term.right, b) }, scope);
}

function orElse(term: Extract<Term, { left: Term }>, scope: CelScope): Shape {
  const left = compile(term.left, scope);
  const given = isPresent(left, term.left.type);
  if (given.is === 'known' && given.value) return left;
  const fallback = compile(term.right, scope);
  if (fallback.is === 'known' && fallback.value === undefined) return left;
  const value = choose(given, surely(left), fallback);
  return value.is === 'code' ? marked(value, { nullable: mayBeAbsent(whole(fallback)) }) : value;
}

/** Conversions are tried on absent values too. */
const takesAbsent = (name: string) =>
  name === 'rank' ||
  name === 'inList' ||
  (FUNCTIONS as Record<string, Signature[]>)[name]?.some((each) => each.optional);

function call(term: TermOf<'call'>, scope: CelScope): Shape {
  const args = term.args.map((arg) => (takesAbsent(term.name) ? compile : present)(arg, scope));
  if (args.every(isKnown))
    return settle({ ...term, args: term.args.map((arg, at) => constant(arg, args[at]!)) }, scope);
  const kinds = term.args.map(({ type }) => type);
  const gap = args.find((arg) => arg.is === 'unknown');
  return gap ?? FUNCTION_CODE[term.name]?.(args, kinds) ?? unknown(`${term.name}() has no translation to CEL`);
}

function definition({ index, args }: TermOf<'definition'>, scope: CelScope): Shape {
  const { id, body, when, parameters, constant } = scope.rules.program.definitions[index]!;
  const cached = scope.world.definitions.get(index);
  if (cached) return cached;
  const mayHaveEntries = ['object', 'map', 'any'].includes(body.type);
  const enter = (at: number, variables: CelScope['variables']): Shape => {
    const inner = { ...scope, variables };
    if (at < args.length) {
      const next = (value: Shape) => enter(at + 1, { ...variables, [parameters[at]!]: value });
      const value = compile(args[at]!, scope);
      return value.is === 'code' && !mayHaveEntries ? bind(value, (bound) => whole(next(bound))) : next(value);
    }
    const applies = and(...when.map((each) => condition(each, inner)));
    return applies.is === 'known' && !applies.value ? ABSENT : choose(applies, compile(body, inner), ABSENT);
  };
  const value = enter(0, scope.variables);
  const named = value.is === 'code' ? marked(value, { name: id.split('.').at(-1) }) : value;
  if (constant) scope.world.definitions.set(index, named);
  return named;
}

function fold(term: TermOf<'loop'>, scope: CelScope): Shape {
  const { name, loop, body } = term;
  const source = present(loop.source, scope);
  const each: ItemVisitor = (item, key) => {
    const variables = { ...scope.variables, [loop.item]: item, ...(loop.key !== undefined && { [loop.key]: key }) };
    return whole((name === 'map' ? compile : present)(body, { ...scope, variables }));
  };
  const isMap = loop.source.type !== 'list';
  const [items, visit] = isMap ? visitingMap(source, each) : [source, each];
  switch (name) {
    case 'all':
      return every(items, visit);
    case 'any':
      return some(items, visit);
    case 'sum':
      return total(items, visit);
    case 'count':
      return total(items, (item, key) => either(visit(item, key), known(1), known(0)));
    case 'map':
      return collectPresent(isMap ? sorted(keysOf(source)) : items, visit);
    case 'filter': {
      const kept = where(items, visit);
      if (!isMap) return kept;
      const entry = (key: Expression) => choose(cel`${key} in ${kept}`, get(source, key), ABSENT);
      return { is: 'entries', present: () => TRUE, keys: () => kept, get: entry };
    }
  }
}

/** Compiles within a budget, since inlining can make small rules large. */
export function withinBudget(scope: CelScope, build: () => Expression): Expression {
  scope.meter.work = BUDGET;
  try {
    return build();
  } catch (error) {
    if (error instanceof Fault || error instanceof RangeError) return TOO_LARGE;
    throw error;
  }
}

const BUDGET = 100_000;
