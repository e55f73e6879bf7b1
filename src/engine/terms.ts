/** Compiles a program's terms and definitions to functions, each once, when it is first needed. */
import type { Definition, Fact, Loop, Program, Term } from '../language/program.js';
import { readsOf } from '../language/reads.js';
import type { Json, JsonObject, Path } from '../values/json.js';
import { js, literal } from './code.js';
import type { Frame, World } from './frame.js';
import { keysInOrder, type Collection } from './operations.js';
import { costOf, Translation, type Surroundings } from './translate.js';
import { spend, type Value } from './values.js';

type Compiled = (frame: Frame, world: World, ...args: Value[]) => Value;

/** A `let` or a `def`. Its first call compiles it. */
class Callable {
  value: Compiled;

  constructor(
    /** Where a world's cache keeps the value, if it has one for a whole config. There, null is absent. */
    readonly slot: number | undefined,
    compile: () => Compiled,
  ) {
    this.value = (...args) => (this.value = compile())(...args);
  }
}

export class TermCompiler implements Surroundings {
  private readonly compiled = new WeakMap<Term, Compiled>();
  private readonly definitions = new Map<number, Callable>();
  private readonly objectSlots = new Map<string, number>();
  private readonly facts: Map<string, Fact>;
  /** How many slots of a world's cache are in use. They are given out on demand, which keeps the caches small. */
  private slots = 0;

  constructor(private readonly program: Program) {
    this.facts = new Map(program.facts.map((fact) => [fact.name, fact]));
  }

  run(term: Term, frame: Frame, world = frame.now): Value {
    // Most terms of a template are literals, and most conditions name a definition. Neither needs code of its own.
    if (term.op === 'value') return term.value;
    if (term.op === 'definition' && term.args.length === 0) {
      const definition = this.definition(term.index);
      const known = definition.slot === undefined ? undefined : world.cache[definition.slot];
      return known ?? definition.value(frame, world);
    }
    let compiled = this.compiled.get(term);
    if (!compiled) this.compiled.set(term, (compiled = this.build(term)));
    return compiled(frame, world);
  }

  readsNothing(term: Term): boolean {
    const { fields, facts } = readsOf(this.program.definitions, [term]);
    return fields.length + facts.length === 0;
  }

  /** Calls `visit` for each item, with the loop's variables set in the frame, until it returns true. */
  forEach({ source, item, key }: Loop, frame: Frame, world: World, visit: (item: Json) => boolean | undefined): void {
    const items = this.run(source, frame, world) as Collection;
    const keys = keysInOrder(items) ?? [...(items as Json[]).keys()];
    spend(frame, keys.length + 1);
    for (const at of keys) {
      if (key !== undefined) frame.variables[key] = at;
      if (visit((frame.variables[item] = (items as JsonObject)[at]!))) return;
    }
  }

  /** Growing an array a slot at a time is slow, so it starts with room for all. */
  newCache(): Value[] {
    return new Array<Value>(this.slots);
  }

  fact(name: string): Fact {
    return this.facts.get(name)!;
  }

  slotOf(path: Path): number {
    const key = JSON.stringify(path);
    if (!this.objectSlots.has(key)) this.objectSlots.set(key, this.slots++);
    return this.objectSlots.get(key)!;
  }

  definition(index: number): Callable {
    if (!this.definitions.has(index)) {
      const definition = this.program.definitions[index]!;
      const slot = definition.constant ? this.slots++ : undefined;
      this.definitions.set(index, new Callable(slot, () => this.buildDefinition(definition, slot)));
    }
    return this.definitions.get(index)!;
  }

  private build(term: Term): Compiled {
    const code = new Translation(this);
    return code.compile(code.term(term));
  }

  private buildDefinition({ body, when, parameters }: Definition, slot: number | undefined): Compiled {
    const code = new Translation(this, parameters);
    const value = when.reduceRight((inner, test) => js`(${code.term(test)} ? ${inner} : undefined)`, code.term(body));
    if (slot === undefined) return code.compile(js`(${code.call(spend, js`f`, literal(costOf(body)))}, ${value})`);
    // A value that rests on an assumption is worked out each time, so that every rule that uses it knows.
    return code.finish(
      [js`f`, js`w`],
      js`if (w.cache[${slot}] === null) return undefined;
        const assumptions = f.assumed.length;
        ${code.call(spend, js`f`, js`1`)};
        const value = ${value};
        if (f.assumed.length === assumptions) w.cache[${slot}] = value ?? null;
        return value;`,
    );
  }
}
