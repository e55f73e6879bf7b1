/** How a rollout begins, changes course and ends, and what each pass applies meanwhile. These only compute. */
import type { Step } from '../../change/staging.js';
import { digestOf } from '../../kube/objects.js';
import { equal } from '../../values/edits.js';
import type { JsonObject } from '../../values/json.js';
import { isActive, newWalk, type Progress } from './progress.js';
import { walkBack } from './walk.js';

/** The cluster's state in this pass, and the routes that the rules allow from it. */
export interface Planner {
  now: number;
  applied: JsonObject;
  /** Whether the objects that ran before the rollout are stored. */
  hasLastGood: boolean;
  stepsTo(goal: JsonObject, waive: string[]): Step[] | undefined;
  /** Whether a spec, written on top of the config `from`, gives the config `to`. */
  gives(spec: JsonObject, from: JsonObject, to: JsonObject): boolean;
  /** A digest of the pods that a spec's DaemonSets would run, with today's packs and images. */
  podsOf(spec: JsonObject): string;
}

/** What the resource asks for. */
export interface Request {
  owner: string;
  spec: JsonObject;
  /** The spec's digest. */
  wanted: string;
  waive: string[];
  /** The value of `netrule.io/rollout`. */
  mode?: string;
  /** What `netrule resume` last confirmed. */
  confirmed?: string;
  /** The route to the spec, if it needs one and the resource consents. */
  route?: Step[];
  /** Whether the spec can be applied now, as it is. */
  isAccepted: boolean;
  /** Whether the DaemonSets are as a rollout leaves them while it runs. */
  isInterrupted: boolean;
  /** Whether applying the spec, or else the applied config, would replace pods that run. */
  restartsPods(what: 'spec' | 'applied'): boolean;
}

export type RolloutPlan =
  /** The config as it is written. */
  | { kind: 'direct' }
  /** The last applied config. */
  | ({ kind: 'hold' } & Manner)
  | ({ kind: 'step'; step: Step; waive: string[]; rollback: boolean; plain: boolean } & Manner);

interface Manner {
  /** The DaemonSets restart nothing by themselves. */
  staged: boolean;
  /** The objects that ran before the rollout take the place of those that are rendered now. */
  restores: boolean;
}

/** Whether it has yet to change anything. */
export const isUnbegun = (progress?: Progress): boolean =>
  isActive(progress) && progress.stage === 'before' && progress.finished === 0;

export function planOf(progress: Progress | undefined, applied: JsonObject): RolloutPlan {
  if (!progress || progress.state === 'done') return { kind: 'direct' };
  const { state, stage, steps, waive, failure, tried, plain = false, mixed = false } = progress;
  const [step] = steps;
  if (!step) return { kind: 'hold', staged: state === 'halted', restores: state !== 'halted' && tried !== undefined };
  if (isUnbegun(progress)) return { kind: 'hold', staged: mixed, restores: true };
  const manner = { staged: true, restores: stage !== 'before' && step.restores === true };
  if (stage !== 'apply' || equal(step.spec, applied)) return { kind: 'hold', ...manner };
  return { kind: 'step', step, waive, rollback: failure !== undefined, plain, ...manner };
}

export const ended = (progress: Progress): Progress => ({
  ...progress,
  state: 'done',
  steps: [],
  walk: undefined,
  asks: undefined,
});

/** The rollout as the resource now wants it: the stored one, that one redirected or ended, or a new one. */
export function replan(stored: Progress | undefined, request: Request, planner: Planner): Progress | undefined {
  // Half a route would leave pods that cannot reach each other, so it is finished whatever the annotation says.
  if (request.mode === 'immediate' && (!isActive(stored) || stored.plain)) return stored && ended(stored);
  if (isActive(stored))
    return stored.wanted === request.wanted || stored.failure !== undefined
      ? stored
      : redirect(stored, request, planner);
  if (stored && stored.state !== 'done' && !isWorthRetrying(stored, request, planner)) {
    // Release 0.1.0 stored no objects to keep in force, so an upgrade's pods go ahead without the failed spec.
    const isUpgrade = stored.state === 'rolled_back' && stored.tried === undefined && request.restartsPods('applied');
    return isUpgrade ? { ...restart(planner.applied, request, planner), earlierFailure: stored.failure } : stored;
  }
  return begin(stored, request, planner) ?? (stored && ended(stored));
}

function isWorthRetrying({ wanted, asks, tried, state }: Progress, request: Request, planner: Planner): boolean {
  if (asks !== undefined && asks === request.confirmed) return true;
  if (wanted !== request.wanted) return state !== 'halted' || request.isAccepted || request.route !== undefined;
  return tried !== undefined && tried.pods !== planner.podsOf(tried.spec);
}

function begin(stored: Progress | undefined, request: Request, planner: Planner): Progress | undefined {
  const { spec, route, isAccepted, isInterrupted, mode } = request;
  if (!stored && isInterrupted) {
    const steps = [stepOf('finish the interrupted change', planner.applied, mode === 'staged')];
    return { ...restart(planner.applied, request, planner), steps, mixed: true, stage: 'apply' };
  }
  const mixed = stored?.state === 'halted' || (isActive(stored) && stored.mixed) || undefined;
  if (route) return { ...started(route, spec, request, planner), mixed };
  if (!mixed && !request.restartsPods(isAccepted ? 'spec' : 'applied')) return undefined;
  return { ...restart(isAccepted ? spec : planner.applied, request, planner), mixed };
}

const stepOf = (title: string, spec: JsonObject, drain = false): Step => ({
  title,
  spec,
  drain,
  before: [],
  after: [],
});

const restart = (spec: JsonObject, request: Request, planner: Planner): Progress => ({
  ...started([stepOf('apply the change', spec)], spec, request, planner),
  plain: true,
});

function started(steps: Step[], goal: JsonObject, { owner, wanted, waive }: Request, planner: Planner): Progress {
  const { applied, now } = planner;
  const start = { lastGood: applied, previous: applied, finished: 0, stage: 'before', since: now } as const;
  return { owner, wanted, ...start, state: 'running', message: '', goal, waive, steps };
}

function isRevert({ lastGood, plain }: Progress, spec: JsonObject, planner: Planner): boolean {
  const { applied } = planner;
  // An omitted value is carried from the record, which by now holds a step's. A revert means the value before that.
  if (!planner.gives(spec, lastGood, lastGood)) return false;
  // After an edit by hand, the old spec can lead somewhere new: removing a migration ends it.
  return !plain || (!equal(applied, lastGood) && [lastGood, applied].some((to) => planner.gives(spec, applied, to)));
}

/** After an edit. One that cannot be reached from here is judged when the rollout has ended. */
function redirect(progress: Progress, request: Request, planner: Planner): Progress {
  const { spec, wanted } = request;
  const { lastGood, steps, plain, mixed } = progress;
  if (isUnbegun(progress)) return begin(progress, request, planner) ?? ended(progress);
  const waive = [...progress.waive, ...request.waive];
  if (!mixed && isRevert(progress, spec, planner))
    return leave({ ...progress, wanted, goal: lastGood, waive }, planner, []);
  const edited = { ...progress, wanted, goal: spec, waive };
  if (!plain) return planner.stepsTo(spec, waive) ? leave(edited, planner) : progress;
  // An edit that is safe by itself joins the step, as it would join a DaemonSet's own rollout.
  if (!request.isAccepted || request.route || steps[0]!.undoes || steps[0]!.drain) return progress;
  return { ...edited, steps: [{ ...steps[0]!, spec }], stage: 'apply', earlierFailure: undefined };
}

/** After a pass has tried to apply the present step. `isDeployed` says that all its objects were written. */
export function afterApply(
  progress: Progress,
  planner: Planner,
  verdict: { kind: string; message?: string },
  isDeployed: boolean,
): Progress {
  const { steps, failure } = progress;
  if (verdict.kind !== 'refused')
    return verdict.kind !== 'held' && isDeployed ? { ...progress, stage: 'nodes', since: planner.now } : progress;
  const refusal = `its step "${steps[0]!.title}" is refused: ${verdict.message}`;
  const isWayBack = failure !== undefined || steps[0]!.undoes;
  return isWayBack ? stopped({ ...progress, failure: failure ?? refusal }) : rollBack(progress, planner, refusal);
}

/** Nothing will prove the rest of a step once the operator has gone, so it is taken back. */
export const withdraw = (progress: Progress, planner: Planner): Progress =>
  progress.failure === undefined && !progress.steps[0]!.undoes && ['apply', 'nodes'].includes(progress.stage)
    ? rollBack(progress, planner, 'netrule was uninstalled while it ran')
    : progress;

/** Goes on to the next step. When none is left, it plans again from where the cluster stands, or ends. */
export function nextStep(progress: Progress, planner: Planner, rest = progress.steps.slice(1)): Progress {
  const { goal, waive, plain, earlierFailure, finished } = progress;
  const isOver = plain || (progress.stage === 'after' && progress.steps[0]?.restores);
  const steps = rest.length > 0 ? rest : isOver ? [] : planner.stepsTo(goal, waive);
  const next: Progress = {
    ...progress,
    ...{ steps: steps ?? [], previous: planner.applied, stage: 'before', since: planner.now, finished: finished + 1 },
    ...{ walk: undefined, boots: undefined, asks: undefined },
  };
  if (steps?.length) {
    if (progress.failure === undefined) return next;
    return { ...next, steps: steps.with(-1, { ...steps.at(-1)!, restores: true }) };
  }
  const failure = progress.failure ?? earlierFailure;
  return failure === undefined ? { ...next, state: 'done' } : stopped({ ...next, failure }, steps && 'rolled_back');
}

const stopped = (progress: Progress, state: 'rolled_back' | 'halted' = 'halted'): Progress => ({
  ...progress,
  state,
  steps: [],
  walk: undefined,
  message: 'the change is tried again',
  asks: digestOf(['again', progress.owner, progress.since]),
});

/** `suspects` are the nodes that the failure names. */
export function rollBack(progress: Progress, planner: Planner, failure: string, suspects: string[] = []): Progress {
  const { lastGood, goal } = progress;
  const tried = { spec: goal, pods: planner.podsOf(goal) };
  const failed: Progress = { ...progress, failure, tried, state: 'rolling_back' };
  const isLost = !planner.hasLastGood && equal(planner.applied, lastGood) && progress.stage === 'nodes';
  if (isLost || progress.mixed) return stopped(failed);
  return leave({ ...failed, goal: lastGood }, planner, suspects);
}

/**
 * Three configs must never run side by side, so a step that has reached some of the nodes is finished or taken back
 * before another begins. With `suspects` it is taken back, if the rules know some way back from it.
 */
function leave(progress: Progress, planner: Planner, suspects?: string[]): Progress {
  const { stage, steps, previous, lastGood, walk = newWalk(), waive, failure } = progress;
  const step = steps[0]!;
  if (stage === 'before' || stage === 'after') {
    const next = nextStep({ ...progress, stage: 'before' }, planner, []);
    return { ...next, finished: progress.finished + Number(stage === 'after') };
  }
  const finish = { ...progress, steps: [{ ...step, after: [] }] };
  if (step.undoes || !suspects) return finish;
  if (![previous, lastGood].some((goal) => equal(goal, planner.applied) || planner.stepsTo(goal, waive)))
    return failure === undefined ? finish : stopped(progress);
  const undo = {
    ...stepOf(`take back "${step.title}"`, previous, step.drain),
    undoes: true,
    restores: equal(previous, lastGood),
  };
  const back = walkBack(walk, suspects, step.drain, planner.now);
  return { ...progress, steps: [undo], stage: 'apply', since: planner.now, walk: back, asks: undefined };
}
