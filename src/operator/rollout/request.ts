/** Turns a pass's judgement into the rollout's input: the config that is wanted, and the routes that lead to it. */
import once from 'lodash/once.js';
import { type Judgement, restored, targetDecision } from '../../change/judge.js';
import { expressedOn, gatesBefore, ROLLOUT_ANNOTATION, stepsTo } from '../../change/staging.js';
import { addedWaivers, waiversOf } from '../../change/waivers.js';
import type { Decision } from '../../engine/decision.js';
import { restore } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { digestOf, type KubeObject, type OwnerReference } from '../../kube/objects.js';
import type { Manifest } from '../../render/manifest.js';
import { equal } from '../../values/edits.js';
import type { JsonObject } from '../../values/json.js';
import { nodesIn } from '../facts/nodes.js';
import type { Planner, Request } from './plan.js';

/** What is rendered, beside what runs. */
export interface Renderings {
  /** A digest of the pods of a decision's DaemonSets. */
  podsOf(decision: Decision): string;
  /** Whether applying it would replace pods that run. Undefined if it cannot be rendered. */
  restartsPods(decision: Decision): boolean | undefined;
  /** Whether a DaemonSet is still as a rollout has set it. */
  isInterrupted(): boolean;
  /** The objects as they were last applied. */
  running(): Promise<Manifest[]>;
}

export interface PassState {
  rules: Rules;
  judgement: Judgement;
  owner: KubeObject;
  reference: OwnerReference;
  renderings: Renderings;
  /** Whether the workloads among the facts are known to have the last applied config. */
  isEnforced: boolean;
}

export function plannerOf(
  { rules, judgement, renderings }: PassState,
  state: Pick<Planner, 'applied' | 'now' | 'hasLastGood'>,
): Planner {
  const { known: facts, target } = judgement;
  const { resource } = target;
  const on = (applied: JsonObject, spec: JsonObject) => expressedOn(rules, resource, spec, { applied, facts });
  return {
    ...state,
    stepsTo: (goal, waive) => stepsTo(rules, resource, goal, { applied: state.applied, facts, waive }),
    gives: (spec, from, to) => equal(on(from, spec), on(to, to)),
    // The rules render by the state of the workloads too, which a rollback changes.
    podsOf: (spec) => renderings.podsOf(restore(rules, resource, spec, { ...facts, workloads: {} })),
  };
}

export interface Circumstances {
  /** Whether a change is staged even if the resource does not ask for that. */
  byDefault: boolean;
  confirmed?: string;
  /** Whether the gates of an edit that is made by hand have been seen open. */
  gatesAreOpen: boolean;
}

export function requestOf(pass: PassState, { byDefault, confirmed, gatesAreOpen }: Circumstances): Request {
  const { rules, judgement, owner, renderings } = pass;
  const { target, sources, known, applied, steps } = judgement;
  const decision = targetDecision(judgement);
  const mode = owner.metadata.annotations?.[ROLLOUT_ANNOTATION];
  const isComplete = decision.needs.length === 0;
  const restarts = once(() => renderings.restartsPods(decision));
  const isAccepted = once(
    () =>
      decision.verdict === 'accepted' &&
      isComplete &&
      restarts() !== undefined &&
      (gatesAreOpen || gatesBefore(rules, judgement).length === 0),
  );
  // With no node up there is no traffic to keep, as on a first install.
  const isStaged = (byDefault || mode === 'staged') && nodesIn(known).some(({ ready }) => ready);
  return {
    ...{ owner: owner.metadata.uid!, spec: judgement.merged as JsonObject, wanted: digestOf(judgement.merged) },
    ...{ mode, confirmed, route: isComplete ? steps : undefined },
    waive: [...addedWaivers(waiversOf([target, ...sources]), applied?.metadata)],
    get isAccepted() {
      return isAccepted();
    },
    get isInterrupted() {
      return isStaged && renderings.isInterrupted();
    },
    restartsPods: (what) =>
      isStaged && Boolean(what === 'spec' ? restarts() : renderings.restartsPods(restored(rules, judgement)!)),
  };
}
