/** How a rollout tells people where it stands: in conditions, Events and gauges. */
import type { KubeObject } from '../../kube/objects.js';
import type { Context } from '../runtime/controller.js';
import type { HealthSource, Report } from '../runtime/health.js';
import { isActive, type Progress, STATES } from './progress.js';
import { nodesDone, type WalkNode } from './walk.js';

export interface RolloutSubject {
  /** The controller's name. */
  name: string;
  resource: string;
  source: HealthSource;
  /** The fact that holds the largest packet that pods send. */
  sizeFact?: string;
  /** Whether a change is staged even if the resource does not ask for that. */
  byDefault: boolean;
}

/** Why the resource is Degraded, if it is. */
export function faultOf({ state, failure }: Progress): Pick<Report, 'reason' | 'message'> | undefined {
  if (state === 'rolling_back')
    return { reason: 'RollingBack', message: `the change is being rolled back: ${failure}` };
  const advice = 'It is tried again when the spec, a pack or an image changes, or after netrule resume';
  if (state === 'rolled_back')
    return { reason: 'RolledBack', message: `the change was rolled back: ${failure}. ${advice}` };
  if (state !== 'halted') return undefined;
  return {
    reason: 'RolloutHalted',
    message: `the change has stopped, and no safe way back is known: ${failure}. ${advice}`,
  };
}

export class RolloutReports {
  constructor(
    private readonly context: Context,
    private readonly subject: RolloutSubject,
  ) {}

  /** `wanted` is the digest of the spec as it is now. */
  progress(progress: Progress | undefined, nodes: WalkNode[], wanted: string): void {
    const active = isActive(progress) ? progress : undefined;
    const later =
      active && active.wanted !== wanted ? '\nthe spec has been edited, and is judged when this rollout has ended' : '';
    this.#report(
      'progress',
      'Progressing',
      active && { reason: 'StagedRollout', message: `${active.message || 'starting'}${later}` },
    );
    this.#report('failure', 'Degraded', progress && faultOf(progress));

    const { metrics } = this.context;
    const { resource } = this.subject;
    const states = metrics.gauge('netrule_rollout_state', '1 for the state of the last staged rollout.', [
      'resource',
      'state',
    ]);
    for (const state of STATES) states.set({ resource, state }, Number(state === progress?.state));
    const counts = metrics.gauge('netrule_rollout_progress', 'Steps and nodes of the rollout under way.', [
      'resource',
      'count',
    ]);
    const walked = active?.walk ? nodesDone(active.walk, nodes) : active?.stage === 'after' ? nodes.length : 0;
    const figures = {
      steps_done: active?.finished,
      steps: active && active.finished + active.steps.length,
      nodes_done: walked,
      nodes: active && nodes.length,
    };
    for (const [count, value = 0] of Object.entries(figures)) counts.set({ resource, count }, value);
  }

  transition(before: Progress | undefined, now: Progress, owner: KubeObject): void {
    const { events, log } = this.context;
    if (now.message !== before?.message) log.info({ state: now.state, detail: now.message }, 'rollout');
    const fault = faultOf(now);
    if (fault && now.state !== before?.state) void events.warning(owner, fault.reason, fault.message);
    if (now.state === 'done' && isActive(before))
      void events.normal(owner, 'RolloutFinished', 'the staged rollout has ended');
    const isNews = now.message !== before?.message;
    if (now.state === 'waiting' && isNews && (now.walk ?? now.asks))
      void events.warning(owner, 'RolloutWaiting', now.message);
    const [step] = now.steps;
    if (step && now.stage === 'apply' && before?.stage !== 'apply')
      void events.normal(owner, 'RolloutStep', `step ${now.finished + 1}: ${step.title}`);
  }

  /** An edit by hand that waits. */
  gate(closed: { text: string; overdue: boolean } | undefined, owner: KubeObject): void {
    const message = `the edit is held, and waits for ${closed?.text}`;
    this.#report('gate', 'Progressing', closed && { reason: 'WaitingForGate', message });
    this.#report('overdue', 'Degraded', closed?.overdue ? { reason: 'GateOverdue', message } : undefined);
    if (closed) void this.context.events.normal(owner, 'WaitingForGate', message);
  }

  clear(): void {
    for (const key of ['progress', 'failure', 'gate', 'overdue']) this.#report(key, 'Progressing', undefined);
  }

  #report(key: string, condition: Report['condition'], cause: Pick<Report, 'reason' | 'message'> | undefined): void {
    const { health } = this.context;
    if (cause) health.report(this.subject.source, `rollout ${key}`, { condition, ...cause });
    else health.clear(this.subject.source, `rollout ${key}`);
  }
}
