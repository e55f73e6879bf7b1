/** Compares what would be rendered with what runs, and reads the last good objects, for a rollout. */
import uniqBy from 'lodash/uniqBy.js';
import pLimit from 'p-limit';
import { restored } from '../../change/judge.js';
import { idOf } from '../../change/prune.js';
import type { Decision } from '../../engine/decision.js';
import { appliedBy } from '../../kube/applied-fields.js';
import type { KubeClient } from '../../kube/client.js';
import { unlessUnserved } from '../../kube/errors.js';
import { digestOf, type Ref, refOf } from '../../kube/objects.js';
import { identify, type Manifest, WORKLOADS } from '../../render/manifest.js';
import { RenderError } from '../../render/render-deploys.js';
import { groupOf } from '../../values/api-version.js';
import { getPath, setPath } from '../../values/json.js';
import type { Workload } from '../facts/workload.js';
import type { Renderings } from '../rollout/request.js';
import type { Carried } from '../rollout/rollout.js';
import { FLAGS, goesBack, isMarked, MANAGED_LABEL, type Rendering, renderingOf } from './manifests.js';
import { PODS_HASH, podsHashOf } from './node-pods.js';
import type { PassInputs } from './target.js';

const AT_ONCE = 8;

export function renderingsFor(
  client: KubeClient,
  inputs: Omit<PassInputs, 'stale'>,
  workloads: Workload[],
): Renderings {
  const { rules, stored, judgement } = inputs;
  const render = (decision: Decision | undefined): Rendering | undefined => {
    try {
      return decision && renderingOf(decision, inputs);
    } catch (error) {
      if (error instanceof RenderError) return undefined;
      throw error;
    }
  };
  const walkedIn = (decision: Decision | undefined) => render(decision)?.objects.filter(podsHashOf);
  const liveOf = (object: Manifest) => workloads.find(({ id }) => id === identify(object));
  return {
    podsOf: (decision) => digestOf(walkedIn(decision)?.map((each) => podsHashOf(each)!) ?? null),
    restartsPods: (decision) =>
      walkedIn(decision)?.some((object) => {
        const live = liveOf(object);
        const isHeld = isMarked(object, 'createOnly') || isMarked(object, 'createWait');
        return !isHeld && live !== undefined && live.existing > 0 && live.annotations[PODS_HASH] !== podsHashOf(object);
      }),
    isInterrupted: () =>
      workloads.some(({ onDelete }) => onDelete) &&
      (walkedIn(restored(rules, judgement))?.some((object) => liveOf(object)?.onDelete) ?? false),
    async running() {
      const { objects = [], independent = new Set() } = render(restored(rules, judgement)) ?? {};
      const refs = uniqBy([...stored.records.state.inventory, ...objects.map(refOf)], idOf);
      const read = async (ref: Ref) => {
        const rendered = objects.find((each) => identify(each) === idOf(ref));
        return (await readApplied(client, ref, stored.profile.fieldManager, rendered)) ?? [];
      };
      const wanted = refs.filter((ref) => goesBack(ref) && !independent.has(idOf(ref)));
      const limit = pLimit(AT_ONCE);
      return (await Promise.all(wanted.map((ref) => limit(read, ref)))).flat();
    },
  };
}

/** What a rollout needs to know of the objects that a pass has applied. */
export const deployedIn = (objects: Manifest[], workloads: Workload[]): Carried['deployed'] => ({
  daemonSets: objects
    .filter((object) => podsHashOf(object) && !isMarked(object, 'createWait'))
    .map((object) => {
      const { unavailable = 0, desired = 0 } = workloads.find(({ id }) => id === identify(object)) ?? {};
      return {
        object,
        pods: podsHashOf(object)!,
        held: isMarked(object, 'createOnly'),
        isDown: 2 * unavailable > desired,
      };
    }),
  namespaces: objects.flatMap(({ kind, metadata }) => (kind === 'Namespace' ? metadata.name : [])),
});

async function readApplied(client: KubeClient, ref: Ref, fieldManager: string, rendered: Manifest | undefined) {
  const live = await unlessUnserved(client.get(ref));
  const object = live && (appliedBy(live, fieldManager) as Manifest | undefined);
  if (!object || isMarked(object, 'optional')) return undefined;
  // At a takeover, the roles that run may grant rights that netrule does not hold, and so could not write again.
  if (groupOf(object.apiVersion) === 'rbac.authorization.k8s.io' && !live.metadata.labels?.[MANAGED_LABEL])
    return rendered;
  if (!WORKLOADS.includes(object.kind)) return object;
  // Its pods are the last good ones, whoever wrote their fields. On the way back it must not wait for its turn.
  setPath(object, ['spec', 'template'], getPath(live, ['spec', 'template']));
  delete object.metadata.annotations?.[FLAGS.createOnly];
  const strategy = ['spec', 'updateStrategy'];
  if (rendered && podsHashOf(rendered)) setPath(object, strategy, getPath(rendered, strategy));
  return object;
}
