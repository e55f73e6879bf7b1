/** Whether a rule will ever be judged, and whether it may be waived. */
import { literalText, type StatementOf } from '../../../grammar/tree.js';
import { clauseOf, siteIn, type Located } from '../check/outline.js';
import type { Reporter } from '../diagnostics.js';
import type { Resource } from '../program.js';

const hasPast = ({ record, guarded }: Resource) => record !== undefined || guarded === true;

/** A mixin's policy is in order if any one of the resources that include it judges changes. */
export function reportNeverJudged(resources: Resource[], reporter: Reporter): void {
  const judged = new Set(resources.filter(hasPast).flatMap(({ policies }) => policies.map(({ site }) => site.join())));
  for (const { name, policies, copies } of resources) {
    const target = copies[0]?.resource;
    const advice = target
      ? `move it to a ruleset for ${target}, which judges the copied fields`
      : `add \`guarded: true\` to the resource ${name}, so that each object is compared with its stored self`;
    for (const { kind, site } of policies.filter((each) => each.kind !== 'mutable' && !judged.has(each.site.join())))
      reporter.report(
        'never-judged',
        site,
        `this \`${kind}\` is never judged, since ${name} has no earlier version to compare with`,
        advice,
      );
  }
}

/** Each object is judged as one resource, so of two that claim it, one would do nothing. */
export function reportRivals(resources: Resource[], reporter: Reporter): void {
  const claimOf = ({ group, kind, guarded, singleton, namespace }: Resource) =>
    [group, kind, guarded && singleton, namespace].map((part) => part || '').join(' ');
  for (const guarded of resources.filter((each) => each.guarded)) {
    const rival = resources.find((other) => other !== guarded && claimOf(other) === claimOf(guarded));
    if (!rival) continue;
    const [first, second] = rival.site[0] < guarded.site[0] ? [rival, guarded] : [guarded, rival];
    const message = `${second.name} and ${first.name} are the same objects, and only one of them is judged`;
    const advice = `remove this statement, and write \`for ${first.name}\` in its rulesets`;
    reporter.report(rival.guarded ? 'duplicate' : 'never-judged', second.site, message, advice);
  }
}

export function forbidWaivers(
  statements: Located<StatementOf<'forbid'>>[],
  resources: Resource[],
  reporter: Reporter,
): void {
  const policies = resources.flatMap((each) => each.policies).filter(({ kind }) => kind !== 'mutable');
  for (const { statement, block } of statements) {
    const [{ text: id }, because] = [statement.rule, clauseOf(statement, 'because')];
    if (!because) continue;
    const reason = literalText(because);
    const named = policies.filter((policy) => policy.id === id);
    if (reason === undefined)
      reporter.report(
        'misplaced',
        siteIn(block, because),
        'this reason must be plain text',
        'write it in quotes, with no `{…}`',
      );
    else if (named.length > 0)
      for (const policy of named) policy.unwaivable = { site: siteIn(block, statement), reason };
    // In a file with other errors, the rule may be the very statement that failed.
    else if (!reporter.hadErrors)
      reporter.unknown(
        'unknown-name',
        siteIn(block, statement.rule),
        '`freeze` or `guard`',
        id,
        policies.map((policy) => policy.id),
        'give its whole id; no other kind of rule can be waived',
      );
  }
}
