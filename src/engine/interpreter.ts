/** What each kind of term means. */
import type { Fact, Loop, Program, Term, TermOf } from '../language/program.js';
import { operandsOf } from '../language/subterms.js';
import { getKey, isObject, setKey, type Json, type JsonObject } from '../values/json.js';
import { BUILTINS } from './builtins.js';
import { TERM_COST, textWeight, weightIn } from './cost.js';
import { valueIn, type Frame, type World } from './frame.js';
import { Link } from './links.js';
import {
  ARITHMETIC,
  asText,
  attempt,
  Fault,
  isPresent,
  same,
  spend,
  type Collection,
  type Integer,
  type Meter,
  type Value,
} from './values.js';

type Lookup = TermOf<'others' | 'listed' | 'conflict' | 'claims' | 'link' | 'broken'>;

const OPERATORS = {
  '<': (a: Integer, b: Integer) => a < b,
  '<=': (a: Integer, b: Integer) => a <= b,
  '>': (a: Integer, b: Integer) => a > b,
  '>=': (a: Integer, b: Integer) => a >= b,
  ...ARITHMETIC,
};

export class Interpreter {
  private readonly facts: Map<string, Fact>;

  constructor(private readonly program: Program) {
    this.facts = new Map(program.facts.map((fact) => [fact.name, fact]));
  }

  /** `world` is the config that fields are read from. */
  run(term: Term, frame: Frame, world = frame.now): Value {
    spend(frame, TERM_COST);
    // A switch, since this runs for every term, where pattern matching was the largest cost.
    switch (term.op) {
      case 'value':
        return term.value;
      case 'field':
        return orEmpty(term, valueIn(frame, world, term.place));
      case 'variable':
        return orEmpty(term, frame.variables[term.slot]);
      case 'cursorKey':
        return frame.cursors[term.cursor]!.key;
      case 'fact':
        return orEmpty(term, this.fact(term, frame));
      case 'image':
        return frame.image!(term.name);
      case 'metadata':
        return world.metadata;
      case 'others':
      case 'listed':
      case 'conflict':
      case 'claims':
      case 'link':
      case 'broken':
        return orEmpty(term, this.lookUp(term, frame, world));
      case 'definition':
        return this.definition(term, frame, world);
      case 'loop':
        return this.fold(term, frame, world);
      case 'index': {
        const of = this.run(term.of, frame, world);
        const index = this.run(term.index, frame, world) as string | number;
        spend(frame, textWeight(index));
        return orEmpty(term, getKey(of, index));
      }
      case 'if':
        return this.run(this.run(term.condition, frame, world) ? term.then : term.else, frame, world);
      case 'call':
      case 'text':
      case 'list':
      case 'object':
        return combine(
          term,
          operandsOf(term).map((operand) => this.run(operand, frame, world)),
          frame,
        );
      default:
        return 'of' in term ? this.unary(term, frame, world) : this.binary(term, frame, world);
    }
  }

  /** Calls `visit` for each item, with the loop's variables set, until it returns true. Says whether it did. */
  some(loop: Loop, frame: Frame, world: World, visit: (item: Json, key: string | number) => unknown): boolean {
    const items = this.run(loop.source, frame, world) as Collection;
    const keys = Array.isArray(items) ? undefined : Object.keys(items).sort();
    const { length } = keys ?? (items as Json[]);
    spend(frame, length + 1);
    for (let at = 0; at < length; at++) {
      const key = keys ? keys[at]! : at;
      const item = (frame.variables[loop.item] = (items as JsonObject)[key]!);
      if (loop.key !== undefined) frame.variables[loop.key] = key;
      if (visit(item, key)) return true;
    }
    return false;
  }

  private lookUp(term: Lookup, frame: Frame, world: World): Value {
    const { neighbours, previous } = world;
    const argsOf = (of: Term, where = world) => operandsOf(of).map((arg) => this.run(arg, frame, where));
    switch (term.op) {
      case 'others':
        return neighbours?.others(term.resource, world, frame);
      case 'listed':
        return neighbours?.sight.listed?.includes(term.resource) ?? false;
      case 'conflict':
        return neighbours?.conflict(term, argsOf(term)[0], world, frame);
      case 'claims':
        return neighbours?.claims(term, argsOf(term)[0], world, frame);
      case 'link':
        return new Link(term, argsOf(term)).valueIn(neighbours);
      case 'broken': {
        const linkIn = (where: World) => new Link(term.of, argsOf(term.of, where));
        const usedToMatch = () => Boolean(previous && attempt(() => linkIn(previous).matchesIn(previous.neighbours)));
        return neighbours && linkIn(world).whyBroken(neighbours, previous?.neighbours, usedToMatch);
      }
    }
  }

  /** One other object is enough to tell, so the rest are neither listed nor depended on. */
  private has(term: Term, frame: Frame, world: World): boolean {
    const { neighbours } = world;
    if (neighbours && term.op === 'others') return neighbours.hasOthers(term.resource, world);
    if (neighbours && term.op === 'claims')
      return neighbours.hasClaims(term, term.args[0] && this.run(term.args[0], frame, world), world, frame);
    return isPresent(this.run(term, frame, world));
  }

  private unary(term: TermOf<'not' | 'has' | 'previous' | 'given' | 'changed'>, frame: Frame, world: World): Value {
    const of = (where: World) => this.run(term.of, frame, where);
    switch (term.op) {
      case 'not':
        return !of(world);
      case 'has':
        return this.has(term.of, frame, world);
      case 'given':
        return of(world.given ?? world);
      case 'previous':
        return world.previous && of(world.previous);
      case 'changed':
        return world.previous !== undefined && !same(of(world), of(world.previous), term.by, frame);
    }
  }

  private binary(term: Extract<Term, { left: Term }>, frame: Frame, world: World): Value {
    const { op } = term;
    const left = this.run(term.left, frame, world);
    if (op === 'and') return left && this.run(term.right, frame, world);
    if (op === 'or') return left || this.run(term.right, frame, world);
    if (op === '??') return isPresent(left) ? left : (this.run(term.right, frame, world) ?? left);
    const right = this.run(term.right, frame, world);
    spend(frame, textWeight(left));
    if (op === 'equal') return term.by ? same(left, right, term.by, frame) : left === right;
    if (left === undefined || right === undefined) throw new Fault(`a value beside \`${op}\` is absent`);
    return OPERATORS[op](left as Integer, right as Integer);
  }

  private fact({ name, fresh = false }: TermOf<'fact'>, frame: Frame): Value {
    const { fallback, assumed } = this.facts.get(name)!;
    const value = getKey(frame.facts, name);
    if (assumed && (value === undefined || (fresh && frame.stale.includes(name))))
      frame.assumed.push({ fact: name, fresh });
    return value ?? fallback;
  }

  private definition({ index, args }: TermOf<'definition'>, frame: Frame, world: World): Value {
    const known = world.cache[index];
    if (known !== undefined) return known ?? undefined;
    const { body, when, parameters, constant } = this.program.definitions[index]!;
    // All are worked out before any is stored, since an argument may call the same function.
    const values = args.map((arg) => this.run(arg, frame, world));
    parameters.forEach((slot, at) => (frame.variables[slot] = values[at]));
    spend(frame, 1);
    const assumptions = frame.assumed.length;
    const value = when.every((test) => this.run(test, frame, world)) ? this.run(body, frame, world) : undefined;
    // A value that rests on an assumption is worked out each time, so that every rule that uses it knows.
    if (constant && frame.assumed.length === assumptions) world.cache[index] = value ?? null;
    return value;
  }

  private fold({ name, loop, body, type }: TermOf<'loop'>, frame: Frame, world: World): Value {
    const value = () => this.run(body, frame, world);
    const some = (visit: (item: Json, key: string | number) => unknown) => this.some(loop, frame, world, visit);
    switch (name) {
      case 'all':
        return !some(() => !value());
      case 'any':
        return some(value);
      case 'count':
      case 'sum': {
        let total: Integer = 0;
        some(() => void (total = ARITHMETIC['+'](total, name === 'sum' ? (value() as Integer) : value() ? 1 : 0)));
        return total;
      }
      case 'map': {
        const values: Value[] = [];
        some(() => void values.push(value()));
        return values.filter((each) => each !== undefined) as Json[];
      }
      case 'filter': {
        const kept: Collection = type === 'map' ? {} : [];
        some((item, key) => void (value() && (isObject(kept) ? setKey(kept, key as string, item) : kept.push(item))));
        return kept;
      }
    }
  }
}

const orEmpty = ({ type }: Term, value: Value): Value => value ?? (type === 'list' ? [] : undefined);

function combine(term: TermOf<'call' | 'text' | 'list' | 'object'>, values: Value[], meter: Meter): Value {
  switch (term.op) {
    case 'list':
      return values as Json[];
    case 'object':
      return Object.fromEntries(
        term.entries.flatMap(([key], at) => (isPresent(values[at]) ? [[key, values[at] as Json]] : [])),
      );
    case 'text': {
      const text = values.map((value) => asText(value, meter)).join('');
      spend(meter, textWeight(text));
      return text;
    }
    case 'call': {
      const run = BUILTINS[term.name] as (meter: Meter, ...values: Value[]) => Value;
      // `rank` is told what it ranks, since some texts are both a MAC and something else.
      if (term.name === 'rank') return values[0] === undefined ? undefined : run(meter, values[0], term.args[0]!.type);
      spend(
        meter,
        values.reduce<number>((steps, value) => steps + weightIn(term, value), 1),
      );
      const result = run(meter, ...values);
      // `split` can make sixteen items of one step's text.
      if (term.name === 'split') spend(meter, weightIn(term, result));
      return result;
    }
  }
}
