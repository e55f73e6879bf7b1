/** A resource's rules, in the phases in which they run. */
import type { Check, Fill, Policy, Program, Resource } from '../language/program.js';
import { Prepared, type Placed } from './prepared.js';
import type { Compiler } from './quick/compiler.js';
import { compileShortcut, type Shortcut } from './quick/shortcuts.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';
import { Uses } from './spoils.js';

/** Few enough for V8 to optimise a shortcut, and to inline what it calls. */
const BATCH_SIZE = 24;

export class Batch<R extends Placed> {
  private compiled?: Shortcut;

  constructor(
    readonly rules: readonly Prepared<R>[],
    private readonly compiler: Compiler,
  ) {}

  get shortcut(): Shortcut {
    return (this.compiled ??= compileShortcut(this.rules, this.compiler));
  }
}

export class Phases {
  readonly read: Reader;
  readonly fills: Batch<Fill>[];
  readonly checks: Batch<Check>[];
  /** How many configs they have judged. */
  runs = 0;
  /** Whether Node has refused their generated code, for its size or by a flag. */
  cannotGenerate = false;
  private count = 0;
  private preparedPolicies?: Batch<Policy>[];
  private index?: Uses;

  constructor(
    readonly resource: Resource,
    private readonly program: Program,
    private readonly compiler: Compiler,
  ) {
    this.read = readerOf(resource.schema, resource.site);
    this.fills = this.inBatches(resource.fills);
    this.checks = this.inBatches(resource.checks);
  }

  /** A new cluster needs none. */
  get policies(): Batch<Policy>[] {
    return (this.preparedPolicies ??= this.inBatches(this.resource.policies.filter(({ kind }) => kind !== 'mutable')));
  }

  /** Only bad input needs this. */
  get uses(): Uses {
    return (this.index ??= new Uses(
      [this.fills, this.checks, this.policies].flat().flatMap<Prepared>(({ rules }) => rules),
    ));
  }

  private inBatches<R extends Placed>(rules: readonly R[]): Batch<R>[] {
    const prepared = rules.map((rule) => new Prepared(rule, this.count++, this.resource, this.program));
    return Array.from(
      { length: Math.ceil(rules.length / BATCH_SIZE) },
      (_, at) => new Batch(prepared.slice(at * BATCH_SIZE, (at + 1) * BATCH_SIZE), this.compiler),
    );
  }
}
