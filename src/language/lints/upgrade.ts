/** What replacing one program by another would do to the clusters that run the old one. */
import { createHash } from 'node:crypto';
import { startsWith } from '../../values/json.js';
import { Reporter, type Diagnostic } from '../diagnostics.js';
import { conditionsIn, type Fill, type Policy, type Program, type Resource, type Rule, type Term } from '../program.js';
import type { Site } from '../source.js';
import { fieldOf, fieldsOf, formatPattern, formatType, ITEM, typeAt } from '../types.js';
import type { Field, Pattern, Type } from '../types.js';
import { covers } from './change-policy.js';

/** Tells whether terms of two programs do the same, wherever they are written and whatever their parts are called. */
function fingerprinter({ definitions, facts }: Program): (term: Term) => string {
  const known = new Map<number, string>();
  const ofDefinition = (index: number): string => {
    const { parameters, when, body } = definitions[index]!;
    if (!known.has(index)) known.set(index, print([when, body], parameters));
    return known.get(index)!;
  };
  const print = (subject: unknown, parameters: number[]): string => {
    const slots = [...parameters];
    const text = JSON.stringify(subject, function (this: Partial<Term>, key, value: unknown) {
      if (key === 'value') return JSON.stringify(value);
      if (key === 'name' && this.op === 'fact')
        return JSON.stringify([value, facts.find(({ name }) => name === value)?.fallback]);
      if (key === 'site' || key === 'by') return undefined;
      if (typeof value === 'number' && this.op === 'definition') return ofDefinition(value);
      if (typeof value === 'number' && ['slot', 'item', 'key'].includes(key))
        return slots.includes(value) ? slots.indexOf(value) : slots.push(value) - 1;
      return inlined(value);
    });
    return createHash('sha256').update(text).digest('base64');
  };
  /** Giving a constant a name changes nothing. */
  const inlined = (value: unknown): unknown => {
    const term = value as Term | undefined;
    const body = term?.op === 'definition' ? (inlined(definitions[term.index]!.body) as Term) : undefined;
    return body?.op === 'value' ? body : value;
  };
  return (term) => print(term, []);
}

/** Why a value that was valid may no longer be, or may mean something else. */
function narrowing(before: Type, now: Type): string | undefined {
  if (now.kind === 'any' || (now.kind === 'string' && before.kind === 'enum' && !before.ignoreCase)) return undefined;
  if (before.kind !== now.kind) return `was ${formatType(before)}, and is now ${formatType(now)}`;
  if (before.kind === 'enum' && now.kind === 'enum') {
    const gone = now.open ? undefined : before.values.find((value) => !now.values.includes(value));
    if (gone !== undefined) return `no longer takes ${JSON.stringify(gone)}`;
    if (before.open && !now.open) return 'no longer takes other values';
    return before.ignoreCase && !now.ignoreCase ? 'no longer ignores case' : undefined;
  }
  if (before.kind === 'list' && now.kind === 'list' && before.key !== now.key) return 'has a different key';
  if (!('of' in before && 'of' in now)) return undefined;
  const inner = narrowing(before.of, now.of);
  return inner && (before.of.kind === now.of.kind ? inner : `was ${formatType(before)}, and is now ${formatType(now)}`);
}

const samePlace = (a: Fill, b: Fill) => a.place.pattern.join() === b.place.pattern.join();

class Upgrade {
  readonly reporter: Reporter;
  private readonly printOld: (term: Term) => string;
  private readonly printNew: (term: Term) => string;
  /** Fields that have been reported. Nothing more is said of them, or of what they hold. */
  private broken: Pattern[] = [];

  constructor(
    private readonly old: Program,
    private readonly now: Program,
  ) {
    this.reporter = new Reporter([...now.sources, ...old.sources]);
    this.printOld = fingerprinter(old);
    this.printNew = fingerprinter(now);
  }

  compare(before: Resource): void {
    const after = this.now.resources.find(({ name }) => name === before.name);
    if (!after) {
      const message = `the resource \`${before.name}\` is gone, but clusters may still have one`;
      return this.reporter.report('field-removed', this.inOld(before.site), message, 'keep it');
    }
    if (before.record && before.record !== after.record) {
      const message = `\`${before.name}\` no longer reads the applied record \`${before.record}\`, so every cluster would count as new`;
      this.reporter.report('freeze-loosened', after.site, message, `keep \`record: "${before.record}"\``);
    }
    this.broken = [];
    for (const [pattern, field] of fieldsOf(before.schema))
      if (this.isIntact(pattern)) this.field(pattern, field, after);
    for (const [pattern, field] of fieldsOf(after.schema))
      if (this.isIntact(pattern)) this.demand(pattern, field, before, after);
    if (before.record) this.defaults(before, after);
    for (const policy of before.policies)
      if (policy.kind === 'freeze' && this.isIntact(policy.place.pattern)) this.freeze(policy, after);
  }

  private inOld([source, start, end]: Site): Site {
    return [this.now.sources.length + source, start, end];
  }

  private isIntact(pattern: Pattern): boolean {
    return !this.broken.some((broken) => startsWith(pattern, broken));
  }

  private field(pattern: Pattern, before: Field, { schema, site }: Resource): void {
    const path = formatPattern(pattern);
    const parent = typeAt(schema, pattern.slice(0, -1));
    if (parent?.kind !== 'object') return;
    const now = fieldOf(parent, before.name) ?? parent.fields.find(({ alias }) => alias === before.name);
    const lostAlias = before.alias !== undefined && now?.alias !== before.alias && !fieldOf(parent, before.alias);
    const reason =
      now && (narrowing(before.type, now.type) ?? (lostAlias && `is no longer read as \`${before.alias}\``));
    if (!now) {
      const declared = [before, ...[...fieldsOf(before.type)].map(([, below]) => below)].find((each) => each.site);
      const advice = 'keep the field, with a `warn` that it has no effect; or give its successor an `alias`';
      const message = `\`${path}\` is gone, but running clusters may set it`;
      this.reporter.report('field-removed', declared?.site ? this.inOld(declared.site) : site, message, advice);
    } else if (reason) {
      const advice = 'keep the old type and add a `require`, which spares the clusters that already fail it';
      this.reporter.report('field-retyped', now.site ?? site, `\`${path}\` ${reason}`, advice);
    }
    if (!now || reason || now.name !== before.name) this.broken.push(pattern);
  }

  /** A field that becomes required makes every config that omits it invalid. */
  private demand(pattern: Pattern, { name, alias, optional, site }: Field, before: Resource, after: Resource): void {
    const parent = typeAt(before.schema, pattern.slice(0, -1));
    const earlier = parent && (fieldOf(parent, name) ?? fieldOf(parent, alias ?? ITEM));
    if (optional || !parent || earlier?.optional === false) return;
    const message = `\`${formatPattern(pattern)}\` is now required, but running clusters may omit it`;
    this.reporter.report('field-retyped', site ?? after.site, message, 'leave it optional, and add a `require`');
  }

  /** `carry` keeps the applied value whatever its fallback says, so only a `default` can move a running cluster. */
  private defaults(before: Resource, after: Resource): void {
    const advice = 'write `carry PATH else VALUE`, so that only new clusters get the new value';
    const print = (fill: Fill, of: (term: Term) => string) =>
      [fill.kind, ...[fill.value, ...conditionsIn(fill.within)].map(of)].join();
    const wasFilled = before.fills.filter(({ kind }) => kind !== 'normalize');
    for (const fill of after.fills.filter(({ kind }) => kind === 'default')) {
      const { pattern } = fill.place;
      const earlier = wasFilled.filter((other) => samePlace(other, fill));
      if (!typeAt(before.schema, pattern) || !this.isIntact(pattern)) continue;
      if (earlier.some((other) => print(other, this.printOld) === print(fill, this.printNew))) continue;
      const was = !earlier[0] ? 'had no default' : earlier[0].kind === 'carry' ? 'was carried' : 'had another default';
      const message = `\`${formatPattern(pattern)}\` ${was}, so running clusters that omit it may change`;
      this.reporter.report('default-changed', fill.site, message, advice);
    }
    for (const fill of wasFilled) {
      const isKept = after.fills.some((other) => other.kind !== 'normalize' && samePlace(other, fill));
      if (isKept || !this.isIntact(fill.place.pattern)) continue;
      const message = `\`${formatPattern(fill.place.pattern)}\` is no longer filled, so running clusters that omit it lose its value`;
      this.reporter.report('default-changed', this.inOld(fill.site), message, 'keep the fill');
    }
  }

  private freeze(before: Policy, after: Resource): void {
    const { pattern } = before.place;
    const conditions = (rule: Rule, of: (term: Term) => string) => conditionsIn(rule.within).map(of);
    const allowed = conditions(before, this.printOld);
    const covering = after.policies.filter((policy) => covers(policy, pattern));
    const freezes = covering.filter(({ kind }) => kind === 'freeze');
    if (freezes.some((policy) => conditions(policy, this.printNew).every((each) => allowed.includes(each)))) return;
    const successor = freezes[0] ?? covering.find(({ ruleset }) => ruleset === before.ruleset);
    const message = `\`${formatPattern(pattern)}\` ${freezes[0] ? 'is now frozen under other conditions' : 'is no longer frozen'}`;
    const advice = 'keep the `freeze`, unless running clusters can now take the change';
    this.reporter.report('freeze-loosened', successor?.site ?? this.inOld(before.site), message, advice);
  }
}

export function checkUpgrade(old: Program, now: Program): Diagnostic[] {
  const upgrade = new Upgrade(old, now);
  for (const resource of old.resources) upgrade.compare(resource);
  return upgrade.reporter.diagnostics;
}
