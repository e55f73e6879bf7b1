/** Failing closed: every field says how it may change, and what is frozen is never plainly defaulted. */
import { startsWith } from '../../values/json.js';
import type { Claims } from '../check/knowledge.js';
import type { Reporter } from '../diagnostics.js';
import type { Policy, Resource } from '../program.js';
import type { Site } from '../source.js';
import { fieldsOf, formatPattern, ITEM, type Pattern } from '../types.js';
import type { ConditionsOf } from './fill-order.js';
import { PatternIndex } from './pattern-index.js';

export const covers = ({ place, below }: Policy, pattern: Pattern): boolean =>
  startsWith(pattern, place.pattern) && (below || place.pattern.length === pattern.length);

export function checkChangePolicies(
  resource: Resource,
  conditionsOf: ConditionsOf,
  declaredUnder: (pattern: Pattern) => Claims,
  reporter: Reporter,
): void {
  if (!resource.record) return;
  const policies = new PatternIndex(resource.policies);
  let reported: Pattern | undefined;
  const sites = new Map<string, Site | undefined>();
  for (const [pattern, field] of fieldsOf(resource.schema)) {
    // A member of a record has no statement of its own, and neither has an object that only holds declared fields.
    const above = pattern.slice(0, pattern.findLastIndex((name, at) => at < pattern.length - 1 && name !== ITEM) + 1);
    const nearest = field.site ?? sites.get(formatPattern(above));
    sites.set(formatPattern(pattern), nearest);
    const site = field.type.kind === 'object' ? field.site : nearest;
    if (reported && startsWith(pattern, reported)) continue;
    // In a file with other errors, the policy may be the very statement that is misspelt.
    if (!site || reporter.hadErrorsIn(site[0])) continue;
    const known = declaredUnder(pattern);
    const covering = policies.above(pattern).filter((policy) => covers(policy, pattern));
    if (covering.some((policy) => conditionsOf(policy).every((claim) => known.includes(claim) || holdsOfItem(claim))))
      continue;
    const message = `\`${formatPattern(pattern)}\` has no change policy${covering.length > 0 ? ' that always applies' : ''}`;
    reporter.report('no-change-policy', site, message, 'add `freeze`, `guard` or `mutable` for it');
    reported = pattern;
  }
  for (const fill of resource.fills.filter(({ kind, override }) => kind === 'default' && !override)) {
    const frozen = policies
      .above(fill.place.pattern)
      .some(
        (policy) => policy.kind === 'freeze' && policy.ruleset === fill.ruleset && covers(policy, fill.place.pattern),
      );
    const message = `\`${formatPattern(fill.place.pattern)}\` is frozen, so a new default would be refused on every running cluster`;
    if (frozen)
      reporter.report('frozen-default', fill.site, message, 'write `carry PATH else VALUE` in place of `default`');
  }
}

const holdsOfItem = (claim: string) => claim.startsWith('has @now') && claim.endsWith('[]');
