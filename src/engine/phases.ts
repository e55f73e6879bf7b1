/** A resource's rules, in the phases in which they run. */
import type { Check, Fill, Policy, Resource } from '../language/program.js';
import { Prepared, type Placed } from './prepared.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';
import { compileShortcut, type Shortcut } from './shortcuts.js';
import { Uses } from './spoils.js';
import type { TermCompiler } from './terms.js';

/** Few enough for V8 to optimise a shortcut, and to inline what it calls. */
const BATCH_SIZE = 24;

export class Batch<R extends Placed> {
  private compiled?: Shortcut;

  constructor(
    readonly rules: readonly Prepared<R>[],
    private readonly terms: TermCompiler,
  ) {}

  get shortcut(): Shortcut {
    return (this.compiled ??= compileShortcut(this.rules, this.terms));
  }
}

export class Phases {
  readonly read: Reader;
  readonly fills: Batch<Fill>[];
  readonly checks: Batch<Check>[];
  readonly policies: Batch<Policy>[];
  /** A zero for each rule, by its number. */
  readonly unaffected: Readonly<Uint8Array>;
  /** How many configs they have judged. */
  runs = 0;
  private readonly all: Prepared[] = [];
  private index?: Uses;

  constructor(
    readonly resource: Resource,
    readonly terms: TermCompiler,
  ) {
    this.read = readerOf(resource.schema, resource.site);
    this.fills = this.inBatches(resource.fills);
    this.checks = this.inBatches(resource.checks);
    this.policies = this.inBatches(resource.policies.filter(({ kind }) => kind !== 'mutable'));
    this.unaffected = new Uint8Array(this.all.length);
  }

  /** Only bad input needs this. */
  get uses(): Uses {
    return (this.index ??= new Uses(this.all));
  }

  private inBatches<R extends Placed>(rules: readonly R[]): Batch<R>[] {
    const prepared = rules.map((rule, at) => new Prepared(rule, this.all.length + at, this.resource, this.terms));
    for (const each of prepared) this.all.push(each);
    return Array.from(
      { length: Math.ceil(rules.length / BATCH_SIZE) },
      (_, at) => new Batch(prepared.slice(at * BATCH_SIZE, (at + 1) * BATCH_SIZE), this.terms),
    );
  }
}
