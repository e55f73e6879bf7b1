/** Rules that are added to others may tighten their policy, and never loosen it. */
import type { StatementOf } from '../../../grammar/tree.js';
import { startsWith } from '../../values/json.js';
import { placeOf, siteIn, type Block, type Located } from '../check/blocks.js';
import type { Reporter } from '../diagnostics.js';
import type { Resource, Rule } from '../program.js';
import { fieldsOf, formatPattern, type Pattern } from '../types.js';
import { PatternIndex } from './pattern-index.js';

export class Origins {
  /** By ruleset: the folder or pack that holds it. A mixin's statements belong to whoever includes it. */
  private readonly origins: Map<string, string | undefined>;

  constructor(
    blocks: readonly Block[],
    private readonly reporter: Reporter,
  ) {
    const rulesets = blocks.filter(({ parent }) => !parent);
    this.origins = new Map(rulesets.map(({ ruleset, source }) => [ruleset, reporter.sources[source]!.origin]));
  }

  of({ ruleset }: Pick<Rule, 'ruleset'>): string | undefined {
    return this.origins.get(ruleset);
  }

  /** Marks the fills that could hide a change, because they would also change the applied config. */
  markFills({ fills, schema }: Resource, fields: Located<StatementOf<'field'>>[]): void {
    const added = fills.filter((fill) => this.of(fill) !== undefined);
    if (added.length === 0) return;
    // A declared field that is not among `fields` is built in.
    const patterns = [
      ...[...fieldsOf(schema)].flatMap(([at, { site }]) => (site ? [at] : [])),
      ...fields.map(patternOf),
    ];
    const owners = new Map<string, string | undefined>(patterns.map((pattern) => [pattern.join(), undefined]));
    for (const field of fields) owners.set(patternOf(field).join(), this.of(field.block));
    for (const fill of added) {
      const { pattern } = fill.place;
      const declared = pattern.map((_, at) => pattern.slice(0, at + 1).join()).findLast((key) => owners.has(key));
      const below = patterns.filter((other) => startsWith(other, pattern)).map((other) => other.join());
      const isOwn = [declared ?? '', ...below].every((key) => owners.get(key) === this.of(fill));
      if (fill.kind === 'normalize') fill.fillsPast = isOwn ? 'written' : 'never';
      else if (!isOwn) fill.fillsPast = 'written';
    }
  }

  /** A policy is skipped while its field's declared parent is absent, so declaring a new parent could bypass it. */
  checkParents({ policies }: Resource, fields: Located<StatementOf<'field'>>[]): void {
    const index = new PatternIndex(policies.filter(({ kind }) => kind !== 'mutable'));
    for (const field of fields.filter(({ block }) => this.of(block) !== undefined)) {
      const pattern = patternOf(field);
      const lifted = index
        .overlapping(pattern)
        .find((policy) => this.of(policy) === undefined && policy.place.pattern.length > pattern.length);
      if (!lifted || pattern.length === 0) continue;
      const message = `declaring \`${formatPattern(pattern)}\` would let its removal lift ${lifted.id}`;
      const advice = 'remove this statement; fields can be declared below it without one';
      this.reporter.report('loosened', siteIn(field.block, field.statement.path), message, advice);
    }
  }

  /** A supplied fact takes the place of what the operator observes. */
  checkSupplies(resources: Resource[], deciders = decidersIn(resources, (rule) => this.of(rule) === undefined)): void {
    for (const supply of resources.flatMap(({ supplies }) => supplies)) {
      if (this.of(supply) === undefined || !Object.hasOwn(deciders, supply.name)) continue;
      const message = `the built-in rule ${deciders[supply.name]} decides by the fact \`${supply.name}\`, so added rules cannot supply it`;
      this.reporter.report('loosened', supply.site, message, 'declare a fact of your own');
    }
  }
}

/** For each fact, the id of the first rule whose result depends on it. */
export function decidersIn(
  resources: Resource[],
  counts: (rule: Rule) => boolean = () => true,
): Record<string, string> {
  const rules = resources.flatMap(({ fills, checks, policies }) => [...fills, ...checks, ...policies]).filter(counts);
  return Object.fromEntries(rules.flatMap(({ id, reads }) => reads.facts.map((fact) => [fact, id] as const)).reverse());
}

export const patternOf = ({ statement, block }: Located<StatementOf<'field'>>): Pattern =>
  placeOf(statement.path, block)?.pattern ?? [];
