/** How a rollout's plan begins, changes and ends. These only compute. */
import { createHash } from 'node:crypto';
import type { RouteState } from '../../change/gates.js';
import { expressedOn, type Step, stepsTo } from '../../change/staging.js';
import type { Rules } from '../../engine/rules.js';
import type { Resource } from '../../language/program.js';
import { equal } from '../../values/edits.js';
import type { Json, JsonObject } from '../../values/json.js';
import type { Progress } from './progress.js';
import { newWalk } from './walk.js';

export const digestOf = (value: Json): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

/** Where the cluster stands in this pass. */
export interface Standing extends RouteState {
  rules: Rules;
  resource: Resource;
  now: number;
}

const plan = ({ rules, resource, ...state }: Standing, goal: JsonObject, more: Partial<RouteState>) =>
  stepsTo(rules, resource, goal, { applied: state.applied, facts: state.facts, waive: state.waive, ...more });

export function begin(
  standing: Standing,
  goal: JsonObject,
  ids: Pick<Progress, 'owner' | 'wanted'>,
): Progress | undefined {
  const { applied, now, waive = [] } = standing;
  const steps = plan(standing, goal, {});
  if (!steps?.length) return undefined;
  const start = { lastGood: applied, previous: applied, finished: 0, stage: 'before', since: now } as const;
  return { ...ids, ...start, state: 'running', message: '', goal, waive: [...waive], steps };
}

/** Goes on to the next step. When none is left, it plans again from where the cluster stands, or ends. */
export function nextStep(progress: Progress, standing: Standing, rest = progress.steps.slice(1)): Progress {
  const { goal, waive, failure } = progress;
  const steps = rest.length > 0 ? rest : plan(standing, goal, { waive });
  const next = {
    ...progress,
    steps: steps ?? [],
    previous: standing.applied,
    stage: 'before' as const,
    since: standing.now,
  };
  const cleared = { ...next, finished: progress.finished + 1, walk: undefined, boots: undefined, asks: undefined };
  if (steps?.length) return cleared;
  return { ...cleared, state: failure === undefined ? 'done' : steps ? 'rolled_back' : 'halted' };
}

/**
 * Three configs must never run side by side, so a step that has reached some of the nodes is finished or taken back
 * before another begins. It is taken back only if the rules know some way back from it.
 */
function leave(progress: Progress, standing: Standing, back: boolean): Progress {
  const { stage, steps, previous, walk, waive } = progress;
  const step = steps[0]!;
  const isPartial = stage === 'nodes' || (stage === 'apply' && !equal(standing.applied, previous));
  if (!isPartial) return { ...nextStep(progress, standing, []), finished: progress.finished };
  if (step.undoes || !back) return { ...progress, steps: [{ ...step, after: [] }] };
  if (!plan(standing, previous, { waive }))
    return progress.failure === undefined
      ? leave(progress, standing, false)
      : { ...progress, state: 'halted', steps: [] };
  const undo: Step = {
    title: `take back "${step.title}"`,
    spec: previous,
    drain: step.drain,
    before: [],
    after: [],
    undoes: true,
  };
  const touched = walk?.batch.some((node) => node.stage !== 'baseline') ? walk.last! : (walk?.cursor ?? '');
  return { ...progress, steps: [undo], stage: 'apply', since: standing.now, walk: newWalk(standing.now, touched) };
}

export const rollBack = (progress: Progress, standing: Standing, failure: string): Progress =>
  leave({ ...progress, failure, goal: progress.lastGood, state: 'rolling_back' }, standing, true);

/** After an edit. Undefined if the new spec cannot be reached, and the rollout then goes on as it was planned. */
export function redirect(
  progress: Progress,
  standing: Standing,
  spec: JsonObject,
  wanted: string,
): Progress | undefined {
  const { rules, resource, facts } = standing;
  const { lastGood } = progress;
  const waive = [...progress.waive, ...(standing.waive ?? [])];
  // An omitted value is carried from the record, which by now holds a step's. A revert means the value before that.
  const isRevert = equal(
    expressedOn(rules, resource, spec, { applied: lastGood, facts }),
    expressedOn(rules, resource, lastGood, { applied: lastGood, facts }),
  );
  const goal = isRevert ? lastGood : spec;
  if (!isRevert && !plan(standing, goal, { waive })) return undefined;
  return leave({ ...progress, wanted, goal, waive }, standing, isRevert);
}
