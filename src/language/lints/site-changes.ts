/** Joins each `override`, `waive` and `forbid waiving` to the rule that it is about. */
import type { StatementOf } from '../../../grammar/tree.js';
import type { Checker } from '../check/checker.js';
import { exclusive } from '../check/knowledge.js';
import { justificationOf, siteIn, type Located } from '../check/blocks.js';
import type { Reporter } from '../diagnostics.js';
import type { Check, Fill, Policy, Resource } from '../program.js';
import { readsOf } from '../reads.js';
import { formatPattern } from '../types.js';

/**
 * An override becomes a fill of its target's kind, under its target's conditions too. So where the target is a `carry`,
 * the applied value still wins.
 */
export function joinOverrides({ fills }: Resource, { definitions, reporter }: Checker): Fill[] {
  return fills.flatMap((fill) => {
    if (!fill.override) return fill;
    const field = formatPattern(fill.place.pattern);
    const targets = fills.filter(
      (other) =>
        !other.override &&
        other.kind !== 'normalize' &&
        formatPattern(other.place.pattern) === field &&
        !exclusive(other.known, fill.known),
    );
    if (targets.length === 0 && !reporter.hadErrors)
      reporter.report(
        'unknown-name',
        fill.site,
        `\`${field}\` has no default to override`,
        'write `default`, or remove this',
      );
    return targets.map((target) => {
      const within = [...fill.within, ...target.within.filter((each) => 'when' in each)];
      const known = [...fill.known, ...target.known];
      return { ...fill, kind: target.kind, within, known, reads: readsOf(definitions, [fill.value], within) };
    });
  });
}

type Naming = Located<StatementOf<'forbid' | 'waive'>>;

export function joinWaivers(forbids: Naming[], waivers: Naming[], resources: Resource[], reporter: Reporter): void {
  if (forbids.length + waivers.length === 0) return;
  const policies = resources.flatMap((each) => each.policies).filter(({ kind }) => kind !== 'mutable');
  for (const located of forbids) {
    const unwaivable = justificationOf(located, reporter);
    for (const policy of named(located, policies, '`freeze` or `guard`', reporter)) policy.unwaivable = unwaivable;
  }
  for (const located of waivers) {
    const waiver = justificationOf(located, reporter);
    for (const rule of named(located, [...resources.flatMap(({ checks }) => checks), ...policies], 'rule', reporter)) {
      rule.waiver = waiver;
      if (!('unwaivable' in rule && rule.unwaivable)) continue;
      const { reason, site } = rule.unwaivable;
      const [here, advice] = [siteIn(located.block, located.statement), `that is forbidden at ${reporter.where(site)}`];
      reporter.report('loosened', here, `${rule.id} cannot be waived: ${reason}`, advice);
    }
  }
}

function named<R extends Check | Policy>(
  { statement, block }: Naming,
  rules: R[],
  what: string,
  reporter: Reporter,
): R[] {
  const found = rules.filter(({ id }) => id === statement.rule.text);
  // In a file with other errors, the rule may be the very statement that failed.
  if (found.length === 0 && !reporter.hadErrors) {
    const ids = rules.map(({ id }) => id);
    const advice = 'give its whole id, as findings show it in brackets';
    reporter.unknown('unknown-name', siteIn(block, statement.rule), what, statement.rule.text, ids, advice);
  }
  return found;
}
