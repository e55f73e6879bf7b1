/**
 * Translates a term to a JavaScript expression, which does what the interpreter would.
 * In that code `f` is the frame, `w` is the world that fields are read from, and `v7` is the variable of slot 7.
 */
import { operandsOf, type Fact, type Place, type Term, type TermOf } from '../../language/program.js';
import { getKey, setKey, type Json, type Path } from '../../values/json.js';
import { BUILTINS } from '../builtins.js';
import { js, literal, Routine, type Code } from './code.js';
import { costOf, isLookedAt, weight } from '../cost.js';
import { belowItem, valueIn } from '../frame.js';
import { absentBeside, assumable, keysInOrder, objectOf, OPERATORS, textOf } from '../operations.js';
import { ARITHMETIC, asText, isPresent, same, spend } from '../values.js';

/** What a term needs from the program around it. */
export interface Surroundings {
  fact(name: string): Fact;
  /** `value` takes the frame, the world and the arguments. With `slot`, the world's cache may have the value already. */
  definition(index: number): { value: unknown; slot?: number };
  /** Where in a world's cache an object of the config is kept. */
  slotOf(path: Path): number;
}

/** The expression that puts a value into an object, and gives that value. */
export type Store = (object: Code, name: string | number, value: Code) => Code;

const NO_ITEMS: Json[] = [];
const MAY_BE_LIST = new Set<Term['type']>(['list', 'any', 'never']);

/** Whether a term is a literal, or a list or an object of them. Those take no steps, so their values can be kept. */
export const isFixed = (term: Term): boolean =>
  term.op === 'value' || ((term.op === 'list' || term.op === 'object') && operandsOf(term).every(isFixed));

const variable = (slot: number) => js`v${slot}`;

export class Translation extends Routine {
  private world = js`w`;
  /** Whether that world may have a previous one. Knowing that it has none keeps nested `changed` from doubling the code. */
  private hasPast = true;

  constructor(
    private readonly surroundings: Surroundings,
    /** The variables that the code has, starting with its parameters. */
    private bound: readonly number[] = [],
  ) {
    super();
  }

  /** The function that gives `result`, from a frame, a world and the parameters. */
  compile<F>(result: Code): F {
    return this.finish([js`f`, js`w`, ...this.bound.map(variable)], js`return ${result};`);
  }

  call(callee: unknown, ...args: Code[]): Code {
    return js`${this.use(callee)}(${args})`;
  }

  /** The result needs no brackets to be an operand. */
  term = (term: Term): Code =>
    term.op !== 'value' && isFixed(term) ? js`(${this.keep()} ??= ${this.operation(term)})` : this.operation(term);

  /** What `write` translates reads its fields from the applied record, or from the config as it was given. */
  inWorld(world: Code, write: () => Code): Code {
    const outer = [this.world, this.hasPast] as const;
    [this.world, this.hasPast] = [world, false];
    const code = write();
    [this.world, this.hasPast] = outer;
    return code;
  }

  /** Writes a field with `store`, and makes the objects above it where they are missing. */
  assign(path: Path, value: Code, store: Store): Code {
    const above = path.slice(0, -1);
    if (above.length === 0) return store(this.field(above), path.at(-1)!, value);
    const holder = js`(${this.cached(above)} ??= ${this.field(above)} ?? ${this.assign(above, js`{}`, store)})`;
    return store(holder, path.at(-1)!, value);
  }

  private cached(path: Path): Code {
    return js`${this.world}.cache[${this.surroundings.slotOf(path)}]`;
  }

  place(place: Place): Code {
    const { pattern, cursor } = place;
    if (cursor === undefined) return this.field(pattern);
    const here = belowItem(place).reduce<Code>(
      (of, name) => this.member(of, name),
      js`(f.cursors[${cursor}].item ?? undefined)`,
    );
    return js`(${this.world} === f.now ? ${here} : ${this.call(valueIn, js`f`, this.world, this.use(place))})`;
  }

  /** Rules read many fields of a few objects. Fills change those in place, so each is looked for only until it is found. */
  private field(path: Path): Code {
    if (path.length === 0) return js`${this.world}.spec`;
    const above = path.slice(0, -1);
    const holder = this.field(above);
    const cached = above.length > 0 && js`(${this.cached(above)} ??= ${holder})`;
    return this.member(cached || holder, path.at(-1)!);
  }

  /** What the reader let through has the declared shape, so only inherited names need care. */
  private member(of: Code, name: string | number): Code {
    return name in Object.prototype ? this.call(getKey, of, literal(name)) : js`${of}?.[${literal(name)}]`;
  }

  private operation(term: Term): Code {
    const orEmpty = (code: Code) => js`(${code} ?? ${term.type === 'list' ? this.use(NO_ITEMS) : js`undefined`})`;
    switch (term.op) {
      case 'value':
        return typeof term.value === 'object' ? this.use(term.value) : js`(${literal(term.value)})`;
      case 'field':
        return term.type === 'list' ? orEmpty(this.place(term.place)) : this.place(term.place);
      case 'variable':
        return orEmpty(variable(term.slot));
      case 'cursorKey':
        return js`f.cursors[${term.cursor}].key`;
      case 'fact':
        return orEmpty(this.fact(term));
      case 'image':
        return js`f.image(${literal(term.name)})`;
      case 'definition':
        return this.definition(term);
      case 'call':
        return this.builtin(term);
      case 'loop':
        return this.loop(term);
      case 'index':
        return orEmpty(this.call(getKey, this.term(term.of), this.term(term.index)));
      case 'text':
        return this.call(textOf, js`f`, this.text(term.parts));
      case 'list':
        return js`[${term.items.map(this.term)}]`;
      case 'object':
        return this.call(objectOf, this.use(term.entries), js`[${operandsOf(term).map(this.term)}]`);
      case 'if':
        return js`(${this.term(term.condition)} ? ${this.term(term.then)} : ${this.term(term.else)})`;
      default:
        return 'of' in term ? this.unary(term) : this.binary(term);
    }
  }

  private text(parts: Term[]): Code {
    return parts.reduce((text, part) => js`${text} + ${this.call(asText, this.term(part), js`f`)}`, js`''`);
  }

  private isPresent({ type }: Term, value: Code): Code {
    return MAY_BE_LIST.has(type) ? this.call(isPresent, value) : js`(${value} != null)`;
  }

  private unary(term: TermOf<'not' | 'has' | 'previous' | 'given' | 'changed'>): Code {
    if (term.op === 'not') return js`(!${this.term(term.of)})`;
    if (term.op === 'has') return this.isPresent(term.of, this.term(term.of));
    if (term.op !== 'given' && !this.hasPast) return term.op === 'changed' ? js`false` : js`undefined`;
    return this.borrowing(1, (other) => {
      const there = this.inWorld(other, () => this.term(term.of));
      if (term.op === 'given') return js`(${other} = ${this.world}.given ?? ${this.world}, ${there})`;
      const previous = js`(${other} = ${this.world}.previous)`;
      if (term.op !== 'changed') return js`(${previous} && ${there})`;
      return js`(${previous} !== undefined && !${this.call(same, this.term(term.of), there, this.use(term.by), js`f`)})`;
    });
  }

  private binary(term: Extract<Term, { left: Term }>): Code {
    const { op } = term;
    return this.borrowing(op === 'and' || op === 'or' || op === 'equal' ? 0 : 2, (a, b) => {
      const [left, right] = [this.term(term.left), this.term(term.right)];
      if (op === 'and') return js`(${left} && ${right})`;
      if (op === 'or') return js`(${left} || ${right})`;
      if (op === 'equal')
        return term.by ? this.call(same, left, right, this.use(term.by), js`f`) : js`(${left} === ${right})`;
      if (op === '??') return js`(${this.isPresent(term.left, js`(${a} = ${left})`)} ? ${a} : ${right} ?? ${a})`;
      const [fault, result] = [this.call(absentBeside, literal(op)), this.call(OPERATORS[op], a, b)];
      return js`(${a} = ${left}, ${b} = ${right}, ${a} === undefined || ${b} === undefined ? ${fault} : ${result})`;
    });
  }

  private builtin(term: TermOf<'call'>): Code {
    const { name, args } = term;
    const run = (...values: Code[]) => this.call(BUILTINS[name], js`f`, ...values);
    return this.borrowing(args.length, (...values) => {
      const assignments = args.map((arg, at) => js`${values[at]!} = ${this.term(arg)}`);
      if (name === 'rank')
        return js`((${assignments}) === undefined ? undefined : ${run(values[0]!, literal(args[0]!.type))})`;
      const lookedAt = values.filter((_, at) => isLookedAt(term, at));
      const steps = lookedAt.reduce((sum, value) => js`${sum} + ${this.call(weight, value)}`, js`1`);
      return js`(${assignments}, ${this.call(spend, js`f`, steps)}, ${run(...values)})`;
    });
  }

  private fact({ name, fresh = false }: TermOf<'fact'>): Code {
    const { fallback, assumed } = this.surroundings.fact(name);
    const value = assumed
      ? this.call(assumable, js`f`, this.use({ fact: name, fresh }))
      : this.member(js`f.facts`, name);
    return js`${value} ?? ${this.use(fallback)}`;
  }

  private definition({ index, args }: TermOf<'definition'>): Code {
    const definition = this.surroundings.definition(index);
    const value = js`${this.use(definition)}.value(${[js`f`, this.world, ...args.map(this.term)]})`;
    return definition.slot === undefined ? value : js`(${this.world}.cache[${definition.slot}] ?? ${value})`;
  }

  /** A loop is a function of its own, which is handed the variables around it. */
  private loop(term: TermOf<'loop'>): Code {
    const { name, loop, body, type } = term;
    const inner = new Translation(this.surroundings, this.bound);
    inner.hasPast = this.hasPast;
    const items = inner.term(loop.source);
    const [item, key] = [inner.bind(loop.item), loop.key === undefined ? js`key` : inner.bind(loop.key)];
    const value = inner.term(body);
    const add = (amount: Code) => js`result = ${inner.call(ARITHMETIC['+'], js`result`, amount)};`;
    const keep = type === 'map' ? inner.call(setKey, js`result`, key, item) : js`result.push(${item})`;
    const [start, turn] = {
      all: () => [js`true`, js`if (!${value}) return false;`],
      any: () => [js`false`, js`if (${value}) return true;`],
      count: () => [js`0`, js`if (${value}) result++;`],
      sum: () => [js`0`, add(value)],
      map: () => [js`[]`, js`const value = ${value}; if (value !== undefined) result.push(value);`],
      filter: () => [type === 'map' ? js`{}` : js`[]`, js`if (${value}) ${keep};`],
    }[name]() as [Code, Code];
    const run = inner.finish(
      [js`f`, js`w`, ...this.bound.map(variable)],
      js`const items = ${items}, keys = ${inner.call(keysInOrder, js`items`)}, { length } = keys ?? items;
        ${inner.call(spend, js`f`, js`length * ${costOf(body)} + 1`)};
        let result = ${start};
        for (let at = 0; at < length; at++) {
          const ${key} = keys ? keys[at] : at, ${item} = items[${key}];
          ${turn}
        }
        return result;`,
    );
    return this.call(run, js`f`, this.world, ...this.bound.map(variable));
  }

  private bind(slot: number): Code {
    this.bound = [...this.bound, slot];
    return variable(slot);
  }
}
