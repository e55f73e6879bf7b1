/** Compiles terms to closures, once, so that evaluation walks no tree and looks up no name. */
import { operandsOf } from '../language/program.js';
import type { Fact, Loop, Ordering, Place, Program, Term } from '../language/program.js';
import { getKey, isObject, setKey, type Json, type JsonObject, type Path } from '../values/json.js';
import { BUILTINS } from './builtins.js';
import { belowItem, inWorld, valueIn, type Frame } from './frame.js';
import { ARITHMETIC, asText, Fault, isPresent, same, spend, type Integer, type Meter, type Value } from './values.js';

export type Compiled = (frame: Frame) => Value;
type TermOf<Op extends Term['op']> = Term & { op: Op };

const NO_ITEMS: Json[] = [];
const ORDERINGS: Record<Ordering, (a: Integer, b: Integer) => boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const weight = (value: Value) =>
  typeof value === 'string' ? value.length >> 4 : Array.isArray(value) ? value.length : 0;

const sizeOf = (term: Term): number => operandsOf(term).reduce((size, operand) => size + sizeOf(operand), 1);

/** The steps that one run of a term is charged, so that a huge body cannot hide behind a few loop turns. */
const costOf = (term: Term) => 1 + (sizeOf(term) >> 4);

const PURE = new Set<Term['op']>(['call', 'list', 'text', 'object', 'index', '+', '-', '*', '/']);

/** Whether a term is made of literals alone, and so has the same value every time. */
const isFixed = (term: Term): boolean => term.op === 'value' || (PURE.has(term.op) && operandsOf(term).every(isFixed));

function once(compiled: Compiled): Compiled {
  let value: Value;
  return (frame) => (value ??= compiled(frame));
}

/** Follows declared fields. What the reader let through has the declared shape, so only inherited names need care. */
function follow(path: Path): (from: Value) => Value {
  if (path.some((key) => key in Object.prototype))
    return (from) => path.reduce<Value>((node, key) => getKey(node, key), from);
  return (from) => {
    for (let depth = 0; depth < path.length && from !== undefined; depth++) from = (from as JsonObject)[path[depth]!];
    return from;
  };
}

/** Numbers keys as they are first met, which keeps a frame's arrays as small as the rules in use. */
function numbering<Key>(): (key: Key) => number {
  const numbers = new Map<Key, number>();
  return (key) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
}

export class TermCompiler {
  private readonly compiled = new WeakMap<Term, Compiled>();
  private readonly facts: Map<string, Fact>;
  /** Where in a world's cache a definition's value is kept, by its index, or an object of the config, by its path. */
  readonly slotOf = numbering<string | number>();
  /** Where in a frame a variable is kept. */
  private readonly variableOf = numbering<number>();

  constructor(private readonly program: Program) {
    this.facts = new Map(program.facts.map((fact) => [fact.name, fact]));
  }

  compile = (term: Term): Compiled => {
    let compiled = this.compiled.get(term);
    if (compiled) return compiled;
    compiled = term.op !== 'value' && isFixed(term) ? once(this.build(term)) : this.build(term);
    this.compiled.set(term, compiled);
    return compiled;
  };

  /** Compiles on first use, since most of a rule's terms, such as its message, seldom run. */
  lazily(term: Term): Compiled {
    let compiled: Compiled | undefined;
    return (frame) => (compiled ??= this.compile(term))(frame);
  }

  place(place: Place): Compiled {
    const read = follow(belowItem(place));
    const { cursor } = place;
    if (cursor === undefined) return this.field(place.pattern) ?? ((frame) => read(frame.world.spec));
    return (frame) =>
      frame.world === frame.now ? read(frame.cursors[cursor]!.item) : valueIn(frame, frame.world, place);
  }

  /** Rules read many fields of a few objects. Fills change those in place, so each is looked for only until it is found. */
  private field(path: Path): Compiled | undefined {
    const name = path.at(-1)!;
    if (path.length < 2 || name in Object.prototype) return undefined;
    const find = follow(path.slice(0, -1));
    const slot = this.slotOf(JSON.stringify(path.slice(0, -1)));
    return ({ world }) => ((world.cache[slot] ??= find(world.spec)) as JsonObject | undefined)?.[name];
  }

  /** Calls `visit` for each item, with the loop's variables set, until it returns true. */
  loop(loop: Loop, cost = 1): (frame: Frame, visit: (value: Json, key: string | number) => boolean | void) => boolean {
    const items = this.compile(loop.source);
    const [item, key] = [this.variableOf(loop.item), loop.key === undefined ? undefined : this.variableOf(loop.key)];
    return (frame, visit) => {
      const collection = items(frame) as Json[] | JsonObject;
      const keys = Array.isArray(collection) ? undefined : Object.keys(collection).sort();
      const { length } = keys ?? (collection as Json[]);
      spend(frame, length * cost + 1);
      for (let at = 0; at < length; at++) {
        const index = keys ? keys[at]! : at;
        const value = (frame.variables[item] = (collection as JsonObject)[index]!);
        if (key !== undefined) frame.variables[key] = index;
        if (visit(value, index)) return true;
      }
      return false;
    };
  }

  private build(term: Term): Compiled {
    const { compile } = this;
    const orEmpty = (read: Compiled): Compiled => (term.type === 'list' ? (frame) => read(frame) ?? NO_ITEMS : read);
    // A switch, since this runs for every term at start-up, where pattern matching was the largest cost.
    switch (term.op) {
      case 'value': {
        const { value } = term;
        return () => value;
      }
      case 'field':
        return orEmpty(this.place(term.place));
      case 'definition':
        return this.definition(term);
      case 'call':
        return this.call(term);
      case 'variable': {
        const at = this.variableOf(term.slot);
        return orEmpty((frame) => frame.variables[at] ?? undefined);
      }
      case 'cursorKey':
        return (frame) => frame.cursors[term.cursor]!.key;
      case 'fact':
        return orEmpty(this.fact(term));
      case 'image':
        return (frame) => frame.image!(term.name);
      case 'loop':
        return this.fold(term);
      case 'text':
      case 'list':
      case 'object':
        return this.composite(term);
      case 'index': {
        const [of, index] = [compile(term.of), compile(term.index)];
        return orEmpty((frame) => getKey(of(frame), index(frame) as string | number) ?? undefined);
      }
      case 'if': {
        const [condition, then, otherwise] = [compile(term.condition), compile(term.then), compile(term.else)];
        return (frame) => (condition(frame) ? then(frame) : otherwise(frame));
      }
      default:
        return 'of' in term ? this.unary(term) : this.binary(term);
    }
  }

  private composite(term: TermOf<'text' | 'list' | 'object'>): Compiled {
    if (term.op === 'text') {
      const parts = term.parts.map(this.compile);
      return (frame) => {
        let text = '';
        for (const part of parts) text += asText(part(frame), frame);
        spend(frame, weight(text));
        return text;
      };
    }
    if (term.op === 'list') {
      const items = term.items.map(this.compile);
      return (frame) => items.map((item) => item(frame)) as Json[];
    }
    const entries = term.entries.map(([key, value]) => [key, this.compile(value)] as const);
    return (frame) => {
      const object: Record<string, Value> = {};
      for (const [key, entry] of entries) {
        const value = entry(frame);
        if (isPresent(value)) setKey(object, key, value);
      }
      return object as JsonObject;
    };
  }

  private unary(term: TermOf<'not' | 'has' | 'previous' | 'given' | 'changed'>): Compiled {
    const of = this.compile(term.of);
    switch (term.op) {
      case 'not':
        return (frame) => !of(frame);
      case 'has':
        return (frame) => isPresent(of(frame));
      case 'given':
        return (frame) => inWorld(frame, frame.world.given ?? frame.world, of);
      case 'previous':
        return (frame) => frame.world.previous && inWorld(frame, frame.world.previous, of);
      case 'changed':
        return (frame) =>
          frame.world.previous !== undefined &&
          !same(of(frame), inWorld(frame, frame.world.previous, of), term.by, frame);
    }
  }

  private binary(term: Extract<Term, { left: Term }>): Compiled {
    const [left, right] = [this.compile(term.left), this.compile(term.right)];
    const { op } = term;
    if (op === 'and') return (frame) => left(frame) && right(frame);
    if (op === 'or') return (frame) => left(frame) || right(frame);
    if (op === 'equal')
      return term.by
        ? (frame) => same(left(frame), right(frame), term.by, frame)
        : (frame) => left(frame) === right(frame);
    if (op === '??') {
      return (frame) => {
        const value = left(frame);
        return isPresent(value) ? value : (right(frame) ?? value);
      };
    }
    const operate = { ...ORDERINGS, ...ARITHMETIC }[op];
    return (frame) => {
      const a = left(frame);
      const b = right(frame);
      if (a === undefined || b === undefined) throw new Fault(`a value beside \`${op}\` is absent`);
      return operate(a as Integer, b as Integer);
    };
  }

  private call({ name, args }: TermOf<'call'>): Compiled {
    const run = BUILTINS[name] as (meter: Meter, a: Value, b: Value, c: Value) => Value;
    const [first, second, third] = args.map(this.compile) as [Compiled, Compiled?, Compiled?];
    // `rank` is told what it ranks, since some texts are both a MAC and something else.
    if (name === 'rank')
      return (frame) => {
        const value = first(frame);
        return value === undefined ? value : run(frame, value, args[0]!.type, undefined);
      };
    const looksAtAll = !['count', 'first', 'last', 'list', 'length'].includes(name);
    return (frame) => {
      const a = first(frame);
      const b = second?.(frame);
      spend(frame, looksAtAll ? 1 + weight(a) + weight(b) : 1);
      return run(frame, a, b, third?.(frame));
    };
  }

  private fact({ name, fresh = false }: TermOf<'fact'>): Compiled {
    const { fallback, assumed } = this.facts.get(name)!;
    const need = { fact: name, fresh };
    return (frame) => {
      const value = getKey(frame.facts, name);
      if (assumed && (value === undefined || (fresh && frame.stale.includes(name)))) frame.assumed.push(need);
      return value ?? fallback;
    };
  }

  private definition({ index, args }: TermOf<'definition'>): Compiled {
    const { body: term, when, parameters, constant } = this.program.definitions[index]!;
    const body = when.reduceRight<Compiled>((inner, condition) => {
      const holds = this.lazily(condition);
      return (frame) => (holds(frame) ? inner(frame) : undefined);
    }, this.lazily(term));
    if (constant) {
      const slot = this.slotOf(index);
      return (frame) => {
        const { cache } = frame.world;
        const known = cache[slot];
        if (known !== undefined) return known ?? undefined;
        const assumptions = frame.assumed.length;
        spend(frame, 1);
        const value = body(frame);
        // A value that rests on an assumption is worked out each time, so that every rule that uses it knows.
        if (frame.assumed.length === assumptions) cache[slot] = value ?? null;
        return value;
      };
    }
    const values = args.map(this.compile);
    const cost = costOf(term);
    const variables = parameters.map(this.variableOf);
    return (frame) => {
      spend(frame, cost);
      // All are worked out before any is stored, since an argument may call the same function.
      const given = values.map((value) => value(frame));
      for (let at = 0; at < given.length; at++) frame.variables[variables[at]!] = given[at];
      return body(frame);
    };
  }

  private fold(term: TermOf<'loop'>): Compiled {
    const each = this.loop(term.loop, costOf(term.body));
    const body = this.compile(term.body);
    switch (term.name) {
      case 'all':
        return (frame) => !each(frame, () => !body(frame));
      case 'any':
        return (frame) => each(frame, () => body(frame) as boolean);
      case 'count':
      case 'sum':
        return (frame) => {
          let total: Integer = 0;
          each(frame, () => {
            const value = body(frame);
            total = ARITHMETIC['+'](total, typeof value === 'boolean' ? Number(value) : (value as Integer));
          });
          return total;
        };
      case 'map':
        return (frame) => {
          const values: Value[] = [];
          each(frame, () => void values.push(body(frame)));
          return values.filter((value) => value !== undefined) as Json[];
        };
      case 'filter':
        return (frame) => {
          const kept: Json[] | JsonObject = term.type === 'map' ? {} : [];
          each(frame, (value, key) => {
            if (!body(frame)) return;
            if (isObject(kept)) setKey(kept, key as string, value);
            else kept.push(value);
          });
          return kept;
        };
    }
  }
}
