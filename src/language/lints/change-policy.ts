/** Checks that every field says how it may change, and that a frozen field uses `carry` instead of `default`. */
import { startsWith } from '../../values/json.js';
import type { Claims } from '../check/knowledge.js';
import type { Reporter } from '../diagnostics.js';
import type { Policy, Resource } from '../program.js';
import type { Site } from '../source.js';
import { fieldsOf, formatPattern, ITEM, type Pattern } from '../types.js';
import type { Origins } from './origins.js';
import { PatternIndex } from './pattern-index.js';

export const covers = ({ place, below }: Policy, pattern: Pattern): boolean =>
  startsWith(pattern, place.pattern) && (below || place.pattern.length === pattern.length);

/** `declared` has what is known at each `field` statement that is being checked, by its joined pattern. */
export function checkChangePolicies(resource: Resource, declared: Map<string, Claims>, reporter: Reporter): void {
  if (!resource.record) return;
  const policies = new PatternIndex(resource.policies);
  let reported: Pattern | undefined;
  const statements = new Map<string, { site: Site; known: Claims } | undefined>();
  for (const [pattern, field] of fieldsOf(resource.schema)) {
    // A member of a record has no statement of its own, and neither has an object that only holds declared fields.
    const above = pattern.slice(0, pattern.findLastIndex((name, at) => at < pattern.length - 1 && name !== ITEM) + 1);
    const own = declared.get(pattern.join());
    const nearest = field.site ? own && { site: field.site, known: own } : statements.get(above.join());
    statements.set(pattern.join(), nearest);
    if (!nearest || (field.type.kind === 'object' && !field.site)) continue;
    const { site, known } = nearest;
    // In a file with other errors, the policy may be the very statement that is misspelt.
    if ((reported && startsWith(pattern, reported)) || reporter.hadErrorsIn(site[0])) continue;
    const covering = policies.above(pattern).filter((policy) => covers(policy, pattern));
    if (covering.some((policy) => policy.known.every((claim) => known.includes(claim) || holdsOfItem(claim)))) continue;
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

/** All of a field's policies must pass, so a `mutable` lifts none of them. */
export function checkMutables({ policies }: Resource, origins: Origins, reporter: Reporter): void {
  const index = new PatternIndex(policies.filter(({ kind }) => kind !== 'mutable'));
  for (const mutable of policies.filter((each) => each.kind === 'mutable' && origins.of(each) !== undefined)) {
    const { pattern } = mutable.place;
    const isOwn = (policy: Policy) => origins.of(policy) === origins.of(mutable);
    // An author may narrow their own `mutable` with a guard, a condition, or a freeze of one field below it.
    const contradicts = (policy: Policy) =>
      policy.kind === 'freeze' &&
      covers(policy, pattern) &&
      policy.known.every((claim) => mutable.known.includes(claim));
    const strict = index.above(pattern).find((each) => !isOwn(each) || contradicts(each));
    if (!strict) continue;
    const message = `this does not lift ${strict.id}, which also covers \`${formatPattern(pattern)}\``;
    const advice = isOwn(strict) ? 'remove one of the two' : `to lift it, write \`waive ${strict.id} because "…"\``;
    reporter.report('no-effect', mutable.site, message, advice);
  }
}

const holdsOfItem = (claim: string) => claim.startsWith('has @now') && claim.endsWith('[]');
