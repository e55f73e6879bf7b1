/** Compiles a program's terms and definitions to functions, each once, when it is first needed. */
import type { Definition, Fact, Program, Term } from '../../language/program.js';
import type { Path } from '../../values/json.js';
import { costOf } from '../cost.js';
import type { Frame, World } from '../frame.js';
import { spend, type Value } from '../values.js';
import { js, literal } from './code.js';
import { Translation, type Surroundings } from './translate.js';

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

export class Compiler implements Surroundings {
  private readonly compiled = new WeakMap<Term, Compiled>();
  private readonly definitions = new Map<number, Callable>();
  private readonly objectSlots = new Map<string, number>();
  /** How many slots of a world's cache are in use. They are given out on demand, which keeps the caches small. */
  private slots = 0;

  constructor(private readonly program: Program) {}

  run(term: Term, frame: Frame, world: World): Value {
    if (term.op === 'value') return term.value;
    let compiled = this.compiled.get(term);
    if (!compiled) this.compiled.set(term, (compiled = this.build(term)));
    return compiled(frame, world);
  }

  /** Growing an array a slot at a time is slow, so it starts with room for all. */
  newCache(): Value[] {
    return new Array<Value>(this.slots);
  }

  fact(name: string): Fact {
    return this.program.facts.find((fact) => fact.name === name)!;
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
