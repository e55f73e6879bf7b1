/** Both ends of `copy`: the resource whose fields are overwritten, and the one whose edit travels on to it. */
import type { Decision } from '../engine/decision.js';
import { copyInto } from '../engine/outputs.js';
import type { Rules } from '../engine/rules.js';
import { conditionsIn, type Copy, type Resource } from '../language/program.js';
import { fieldOf, typeAt, type Pattern } from '../language/types.js';
import { getPath, overlap, startsWith } from '../values/json.js';
import { known, TRUE, unknown } from './cel.js';
import { fieldsRead, type Judged } from './refusals.js';
import { and } from './logic.js';
import { judgeOf, type Objection, type Situation } from './objections.js';
import { choose, getIn, isPresent, replaced, type Shape } from './shapes.js';
import { condition, type CelScope } from './terms.js';

/** The resource whose applied record decides about this one: itself, or the one that it is copied into. */
export function recordHolder(rules: Rules, resource: Resource): Resource | undefined {
  const targets = resource.copies.flatMap((copy) => rules.resource(copy.resource) ?? []);
  return [resource, ...targets].find(({ record }) => record !== undefined);
}

/** What a source's decision writes over its target's own fields. An invalid source writes nothing. */
export function overwrittenBy(rules: Rules, source: Decision, target: Resource): NonNullable<Situation['overwritten']> {
  if (source.verdict !== 'accepted') return [];
  const { spec, copies } = copyInto(rules, source, target.name, {});
  return copies.map(({ to }) => ({ path: to, value: getPath(spec, to)! }));
}

export const readsOnly = (rule: Judged, paths: Pattern[]): boolean =>
  paths.length > 0 && fieldsRead(rule).every((field) => paths.some((path) => startsWith(field, path)));

const isRequired = ({ schema }: Resource, path: Pattern) =>
  path.every((name, depth) => fieldOf(typeAt(schema, path.slice(0, depth))!, name)?.optional === false);

/**
 * Judges the fields that `source` copies by the rules of their target. The target's other fields can be edited
 * at any time, so only rules that do without them are published.
 */
export function throughCopies(
  { scope, stored }: { scope: CelScope; stored?: CelScope },
  source: Resource,
  target: Resource,
  situation: Situation,
): Objection[] {
  if (situation.applied === undefined) return [];
  const copies = source.copies.filter(({ resource }) => resource === target.name);
  const elsewhere = unknown(`it also reads fields of ${target.kind}.${target.group}`);
  const copiedFrom =
    (scope: CelScope) =>
    (spec: Shape, { from, to, within }: Copy) => {
      const value = getIn(scope.now.spec, from);
      const applies = and(...conditionsIn(within).map((term) => condition(term, scope)));
      const happens = and(applies, isRequired(source, from) ? TRUE : isPresent(value));
      const result = () => choose(happens, value, elsewhere);
      return replaced(spec, target.schema, to, result, () => happens);
    };
  // The same edit can change the facts that the source supplies.
  const volatile = [...(situation.volatile ?? []), ...source.supplies.map(({ name }) => name)];
  const copied = (from: CelScope) => copies.reduce(copiedFrom(from), elsewhere);
  const edit = { raw: copied(scope), stored: stored && copied(stored), staged: known(situation.staged ?? false) };
  const judge = judgeOf(scope.rules, target, edit, { ...situation, volatile });
  const paths = copies.map(({ to }) => to);
  const isConcerned = (rule: Judged) => fieldsRead(rule).some((field) => paths.some((path) => overlap(field, path)));
  // A mixin that both include has spoken already.
  const isShared = ({ site }: Judged) => source.checks.some((check) => check.site.join() === site.join());
  return judge.rules
    .filter((rule) => isConcerned(rule) && !isShared(rule))
    .map((rule) => judge.objection(rule, readsOnly(rule, paths) ? undefined : elsewhere.reason));
}
