/** Decides what a pass will do. It writes nothing, so the operator and its dry run share it. */
import isEqual from 'lodash/isEqual.js';
import uniqBy from 'lodash/uniqBy.js';
import { type Case, errorsOf, judge, type Judgement, type PartFinding, targetDecision } from '../../change/judge.js';
import { idOf } from '../../change/prune.js';
import type { Decision } from '../../engine/decision.js';
import { restore } from '../../engine/evaluate.js';
import { keyOf, refOf } from '../../kube/objects.js';
import type { Resource } from '../../language/program.js';
import type { Manifest } from '../../render/manifest.js';
import { RenderError } from '../../render/render-deploys.js';
import { describeFinding, listSome } from '../../report/summary.js';
import type { RolloutPlan } from '../rollout/plan.js';
import { type Destination, renderingOf, withLastGood } from './manifests.js';
import { absentPacks, isNeeded, packsUsed } from './pack-use.js';
import { Records, type StoredState } from './records.js';
import type { Stored } from './stored.js';

export type Verdict =
  | { kind: 'accepted' }
  /** It waits for these facts. */
  | { kind: 'held'; facts: string[] }
  /** A rollout or a gate keeps the last applied config in force. */
  | { kind: 'kept' }
  | { kind: 'refused'; reason: string; message: string };

export interface PassPlan {
  verdict: Verdict;
  findings: PartFinding[];
  /** What is to run: the config if it is accepted, and otherwise the last one that was. Undefined if neither can. */
  target?: {
    decision: Decision;
    objects: Manifest[];
    state: StoredState;
    /** Part of it came from a pack that has gone, so what is not rendered may still be wanted. */
    incomplete?: boolean;
    /** It has a carried value that the record lacks, which would be drawn again on each pass unless it is recorded. */
    amendsRecord?: boolean;
  };
}

export interface PassInputs extends Destination {
  stored: Stored;
  judgement: Judgement;
  /** The facts that have not been measured since this change was made. */
  stale: readonly string[];
  rollout?: RolloutPlan;
  /** The objects that ran before a rollout, while it keeps them in force. */
  lastGood?: Manifest[];
}

export function planPass(inputs: PassInputs): PassPlan {
  const { rules, stored, judgement, stale, rollout } = inputs;
  const { records, profile } = stored;
  const fallBack = (verdict: Verdict, findings: PartFinding[] = []): PassPlan => {
    const target = lastApplied(inputs);
    if (target || !records.previous || verdict.kind !== 'refused') return { verdict, findings, target };
    const message = `${verdict.message}\nthe last applied config cannot be rendered either, so nothing is repaired`;
    return { verdict: { ...verdict, message }, findings };
  };
  if (records.stateFault) {
    const message = `${records.stateFault}. Changes are paused. Fix this ConfigMap, or delete it so that netrule recreates it`;
    return { verdict: { kind: 'refused', reason: profile.reasons.record, message }, findings: [] };
  }
  if (records.recordFault) {
    const message = `${records.recordFault}. Changes are paused. Fix this ConfigMap; deleting it accepts the present config unchecked`;
    return fallBack({ kind: 'refused', reason: profile.reasons.record, message });
  }

  if (rollout?.kind === 'hold') return fallBack({ kind: 'kept' });

  const decision = targetDecision(
    judge(rules, { ...(rollout?.kind === 'step' ? caseOf(rollout, judgement) : judgement), stale }),
  );
  const { findings, needs } = decision;
  if (decision.verdict === 'rejected') return fallBack(refusalOf(errorsOf(decision), inputs), findings);
  if (needs.length > 0) return fallBack({ kind: 'held', facts: [...new Set(needs.map(({ fact }) => fact))] });

  // Both are tried before the record is written, so that it never holds a config that cannot be rolled out.
  const target = targetOf(decision, inputs);
  if (target instanceof RenderError)
    return fallBack({ kind: 'refused', reason: profile.reasons.render, message: target.message }, findings);
  const oversize = Records.oversize(target.state);
  if (oversize) return fallBack({ kind: 'refused', reason: profile.reasons.invalid, message: oversize }, findings);
  return { verdict: { kind: 'accepted' }, findings, target };
}

/** A step's spec has its sources copied in already. */
function caseOf({ step, waive }: RolloutPlan & { kind: 'step' }, { target, applied, known }: Judgement): Case {
  const part = { resource: target.resource, metadata: {}, spec: step.spec, live: step.spec, layers: [] };
  return { target: part, sources: [], applied: { ...applied!, forced: step.undoes }, facts: known, given: {}, waive };
}

function refusalOf(errors: PartFinding[], { judgement, stored: { profile, records } }: PassInputs): Verdict {
  const described = errors.map((finding) => describeFinding(judgement, finding));
  const lines = [listSome(described, '; netrule explain --cluster shows them all')];
  if (records.forced)
    lines.push(`ConfigMap ${keyOf(records.recordRef)} is deleted, so the next valid config is forced through`);
  const cause = errors.some(({ rule }) => rule === 'record.invalid')
    ? 'record'
    : errors.every(({ change }) => change)
      ? 'unsafe'
      : 'invalid';
  return { kind: 'refused', reason: profile.reasons[cause], message: lines.join('\n') };
}

function lastApplied(inputs: PassInputs): PassPlan['target'] {
  const { rules, stored, judgement } = inputs;
  const { records } = stored;
  const { resource } = judgement.target;
  // The copy stands in for a record whose values no longer read.
  for (const spec of [records.applied, records.state.expressed]) {
    const decision = spec && restore(rules, resource, spec, judgement.known);
    if (decision?.verdict !== 'accepted' || decision.needs.length > 0) continue;
    const target = targetOf(decision, inputs);
    if (target instanceof RenderError) return undefined;
    // What was recorded stays as it is, since nothing new has been accepted.
    const { expressed, origins, packs } = records.state;
    const incomplete = absentPacks(rules, packs).some((use) => isNeeded(use, spec!, undefined));
    const kept = expressed && isEqual(expressed, spec) ? { expressed, origins, packs } : incomplete && { packs };
    const amendsRecord = spec === records.applied && !incomplete && drawsValue(resource, decision);
    return { ...target, incomplete, amendsRecord, state: { ...target.state, ...kept } };
  }
  return undefined;
}

const drawsValue = ({ fills }: Resource, { origins }: Decision): boolean =>
  Object.values(origins).some(
    ({ from, rule }) => from === 'default' && fills.some(({ kind, id }) => kind === 'carry' && id === rule),
  );

function targetOf(decision: Decision, inputs: PassInputs): NonNullable<PassPlan['target']> | RenderError {
  const { rules, stored, lastGood } = inputs;
  const { state: old } = stored.records;
  try {
    const rendering = renderingOf(decision, inputs);
    const objects = lastGood ? withLastGood(rendering, lastGood, inputs) : rendering.objects;
    const { expressed } = decision;
    // A value that is only carried keeps its original origin.
    const origins = Object.entries(decision.origins).map(
      ([path, origin]) => [path, origin.from === 'carried' ? (old.origins[path] ?? origin) : origin] as const,
    );
    const inventory = uniqBy([...old.inventory, ...objects.map(refOf)], idOf);
    return {
      decision,
      objects,
      state: { ...old, expressed, origins: Object.fromEntries(origins), packs: packsUsed(rules, decision), inventory },
    };
  } catch (error) {
    if (error instanceof RenderError) return error;
    throw error;
  }
}
