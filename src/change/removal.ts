/** Rules on changes compare two values, so they cannot judge the removal of a whole object or document. */
import { formatIn } from '../engine/prepared.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { getKey } from '../values/json.js';
import { type Judgement, type PartFinding, withFindings } from './judge.js';
import { addedWaivers, REMOVED } from './waivers.js';

const hasFrozenFields = ({ policies }: Resource): boolean =>
  policies.some(({ kind }) => kind === 'freeze' || kind === 'guard');

/** Adds a finding where an object with frozen fields and no rule on removal is removed, or a document that one of its keys held. */
export function withRemovals(rules: Rules, judgement: Judgement): Judgement {
  const { target, applied, removed, decision, waive = [] } = judgement;
  const { resource } = target;
  if (!applied) return judgement;
  const common = { rule: REMOVED, source: rules.locate(resource.site), resource: resource.name };
  if (removed) {
    const finding: PartFinding = {
      ...common,
      severity: 'warning',
      path: 'metadata.name',
      message: `this ${nameOf(rules, resource)} is removed, and the network may still depend on it`,
      help: 'if it was renamed or moved, make that a change of its own, because its fields were not compared',
    };
    if (rules.prepare(resource).removals.length > 0) return judgement;
    return withFindings(judgement, resource.record || hasFrozenFields(resource) ? [finding] : []);
  }

  const waived = [...waive, ...addedWaivers(target.metadata, applied.metadata)].includes(REMOVED);
  const gone = resource.schema.fields.filter(
    ({ name, encoding, optional }) =>
      (encoding?.format === 'json' || encoding?.format === 'yaml') &&
      optional &&
      getKey(applied.spec, name) &&
      !getKey(target.spec, name),
  );
  const findings = gone.map(({ name }): PartFinding => {
    const reason = 'the program that reads it would lose all of its settings';
    return {
      ...common,
      ...(waived ? { severity: 'warning', waived } : { severity: 'error' }),
      path: formatIn(resource, [name]),
      message: `${name} cannot be removed from a running cluster: ${reason}`,
      reason,
      help: 'put it back under this key',
      change: true,
    };
  });
  return applied.forced || gone.length === 0 ? judgement : withFindings(judgement, [...decision.findings, ...findings]);
}
