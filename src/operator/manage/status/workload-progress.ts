/** Follows a resource's workloads over time: which are progressing, which have hung, and which crash. */
import isEqual from 'lodash/isEqual.js';
import omit from 'lodash/omit.js';
import { messageOf } from '../../../kube/errors.js';
import { keyOf, timestamp } from '../../../kube/objects.js';
import { MINUTE, SECOND } from '../../../kube/time.js';
import type { Deployed } from '../applied-state.js';
import { RELEASE_ANNOTATION } from '../profiles.js';
import type { Context, PolicyRule } from '../../runtime/controller.js';
import { hasRolledOut, HUNG, NON_CRITICAL, type Workload, Workloads } from '../../facts/workload.js';
import { describeCrashes } from './crashes.js';

const HUNG_AFTER_MS = 10 * MINUTE;
const LOOK_AT_PODS_MS = 30 * SECOND;
/** How many crashing containers are named for one workload. */
const MOST_CRASHES = 3;
export const STATUS_MANAGER = 'cluster-network-operator/status-manager';

export const ROLLOUT_RULES: PolicyRule[] = [
  { apiGroups: ['apps'], resources: ['daemonsets', 'deployments', 'statefulsets'], verbs: ['list', 'watch', 'patch'] },
  { apiGroups: [''], resources: ['pods'], verbs: ['list'] },
];

/** A workload that is progressing, as upstream saves it. */
export interface Sighting {
  ClusterName: string;
  Namespace: string;
  Name: string;
  LastSeenStatus: Record<string, unknown>;
  LastChangeTime: string;
}

export interface Assessment {
  /** One line for each workload that is progressing. */
  progressing: string[];
  hung: string[];
  /** One line for each crashing container of a critical workload, and then of the others. */
  crashing: string[];
  crashingNonCritical: string[];
  /** Whether all are at this release, and no critical one is progressing. */
  atLevel: boolean;
  /** When something may have changed without an event. */
  recheckMs?: number;
}

const titleOf = ({ ref }: Workload) => `${ref.kind} "/${keyOf(ref)}"`;

/** `settled` means that it had rolled out, so that a node's reboot or arrival is not taken for progress. */
function progressOf(workload: Workload, release: string, settled: boolean): string | undefined {
  const { observed, desired, existing, updated, unavailable, annotations } = workload;
  if (annotations[RELEASE_ANNOTATION] !== release) return `is waiting for its turn to update to ${release}`;
  if (!observed) return 'update is being processed';
  if (updated < existing) return `update is rolling out (${updated} out of ${Math.max(desired, existing)} updated)`;
  if (settled || hasRolledOut(workload)) return undefined;
  if (NON_CRITICAL in annotations && workload.available === 0) return 'is waiting for other operators to become ready';
  return unavailable > 0 ? `is not available (awaiting ${unavailable} nodes)` : 'is not yet scheduled on any nodes';
}

export class Rollouts {
  /** By workload id. */
  sightings = new Map<string, Sighting>();
  readonly #workloads: Workloads;
  readonly #crashes = new Map<string, { at: number; lines: string[] }>();

  constructor(
    private readonly context: Context,
    key: string,
  ) {
    this.#workloads = new Workloads(context, key);
  }

  /** With `steady`, the release has rolled out before, and only a new rollout counts as progress. */
  async assess({ objects, workloads: ids }: Deployed, steady: boolean): Promise<Assessment> {
    const { clock, release } = this.context;
    const live = new Map((await this.#workloads.among(objects)).map((workload) => [workload.id, workload]));
    const result: Assessment = { progressing: [], hung: [], crashing: [], crashingNonCritical: [], atLevel: true };
    const recheck = (ms: number) => (result.recheckMs = Math.min(result.recheckMs ?? Infinity, ms));
    // These requests are likeliest to fail in an outage, which is when status matters most.
    const goOn = (error: unknown) => {
      this.context.log.warn({ error: messageOf(error) }, 'could not mark or inspect a workload');
      recheck(LOOK_AT_PODS_MS);
    };
    const sightings = new Map<string, Sighting>();
    for (const id of ids) {
      const workload = live.get(id);
      if (!workload) {
        result.progressing.push(`${id} has not been created yet`);
        result.atLevel = false;
        continue;
      }
      const critical = !(NON_CRITICAL in workload.annotations);
      const held = workload.annotations[RELEASE_ANNOTATION] !== release;
      const progress = progressOf(workload, release, steady && !this.sightings.has(id));
      let hung = false;
      if (progress) {
        result.progressing.push(`${titleOf(workload)} ${progress}`);
        if (critical || held) result.atLevel = false;
      }
      // One that waits for its turn, or for its pods to be deleted, is not hung, however long the others take.
      if (progress && !(held && hasRolledOut(workload)) && !workload.onDelete) {
        const sighting = this.#sight(workload);
        sightings.set(id, sighting);
        const left = Date.parse(sighting.LastChangeTime) + HUNG_AFTER_MS - clock.now();
        hung = critical && left < 0;
        if (hung)
          result.hung.push(
            `${titleOf(workload)} rollout is not making progress - last change ${sighting.LastChangeTime}`,
          );
        else if (critical) recheck(left + SECOND);
      }
      await this.#mark(workload, hung).catch(goOn);
      if (workload.unavailable > 0) {
        const lines = (await this.#crashing(workload).catch(goOn)) ?? this.#crashes.get(id)?.lines ?? [];
        (critical ? result.crashing : result.crashingNonCritical).push(
          ...lines.map((line) => `${titleOf(workload)} ${line}`),
        );
        recheck(LOOK_AT_PODS_MS);
      } else this.#crashes.delete(id);
    }
    this.sightings = sightings;
    return result;
  }

  #sight({ id, ref, counts }: Workload): Sighting {
    const old = this.sightings.get(id);
    // Marking a Deployment as hung raises its generation, which must not pass for progress.
    const pods = (status: object) => omit(status, 'observedGeneration');
    if (old && isEqual(pods(old.LastSeenStatus), pods(counts))) return old;
    return {
      ClusterName: '',
      Namespace: ref.namespace ?? '',
      Name: ref.name,
      LastSeenStatus: counts,
      LastChangeTime: timestamp(this.context.clock.now()),
    };
  }

  async #mark({ ref, annotations }: Workload, hung: boolean): Promise<void> {
    if (hung === HUNG in annotations) return;
    await this.context.client.patch(
      ref,
      { metadata: { annotations: { [HUNG]: hung ? '' : null } } },
      { fieldManager: STATUS_MANAGER },
    );
  }

  /** Pods are listed now and then instead of watched: a large cluster has thousands, and they matter only here. */
  async #crashing({ id, ref, podSelector }: Workload): Promise<string[]> {
    const { client, clock } = this.context;
    const known = this.#crashes.get(id);
    if (known && clock.now() - known.at < LOOK_AT_PODS_MS) return known.lines;
    const { items } = await client.snapshot(
      { apiVersion: 'v1', kind: 'Pod', namespace: ref.namespace, labelSelector: podSelector },
      describeCrashes,
    );
    const lines = items.flat().slice(0, MOST_CRASHES);
    this.#crashes.set(id, { at: clock.now(), lines });
    return lines;
  }
}
