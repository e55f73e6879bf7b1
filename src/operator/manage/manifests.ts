/** From a decision to the objects as they are sent: labelled, owned, and each with its digest. */
import isEqual from 'lodash/isEqual.js';
import { isPermanent } from '../../change/prune.js';
import type { Decision } from '../../engine/decision.js';
import type { Rules } from '../../engine/rules.js';
import { withHash } from '../../kube/applier.js';
import type { KubeObject, OwnerReference } from '../../kube/objects.js';
import { containersOf, identify, type Manifest, WORKLOADS } from '../../render/manifest.js';
import { renderDeploys } from '../../render/render-deploys.js';
import { getPath, type JsonObject } from '../../values/json.js';
import { OUR_MANAGERS, type Profile, STATUS_LABEL } from './profiles.js';
import type { Installation } from '../runtime/installation.js';
import type { Deployed } from './applied-state.js';

/** On everything that netrule applies, so that its watches see nothing else. */
export const MANAGED_LABEL = 'netrule.io/managed';

const FLAGS = {
  createOnly: 'networkoperator.openshift.io/create-only',
  createWait: 'networkoperator.openshift.io/create-wait',
  ignoreErrors: 'networkoperator.openshift.io/ignore-errors',
  optional: 'netrule.io/optional',
};

export const isMarked = ({ metadata }: KubeObject, flag: keyof typeof FLAGS): boolean =>
  metadata.annotations?.[FLAGS[flag]] !== undefined;

/** Each resource has its own, since both may apply one CRD. */
export const hashAnnotation = ({ name }: Profile): string => `netrule.io/${name}-hash`;

export function ownerReferenceTo({ apiVersion, kind, metadata }: KubeObject): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid!, controller: true, blockOwnerDeletion: true };
}

/** An optional object has a name and a namespace of the user's choosing, where another may be in use. */
export function isSomeoneElses(live: KubeObject, wanted: KubeObject): boolean {
  const [owner] = wanted.metadata.ownerReferences ?? [];
  return !live.metadata.ownerReferences?.some(({ kind, name }) => kind === owner?.kind && name === owner.name);
}

/**
 * Whether a live object is a CRD that someone else made, or has given a schema of their own. Replacing that schema could
 * drop fields from every object of the kind.
 */
export function isSomeoneElsesCrd({ kind, metadata: { labels, managedFields = [] } }: KubeObject): boolean {
  const definedByOthers = managedFields.some(
    ({ manager = '', fieldsV1 }) =>
      !OUR_MANAGERS.includes(manager) && getPath(fieldsV1, ['f:spec', 'f:versions']) !== undefined,
  );
  return kind === 'CustomResourceDefinition' && (!labels?.[MANAGED_LABEL] || definedByOthers);
}

/** An object can have one controller. While it passes between two resources, the newer one is a plain owner. */
export function besideController(wanted: KubeObject, live: KubeObject | undefined): KubeObject {
  const [owner] = wanted.metadata.ownerReferences ?? [];
  const taken = live?.metadata.ownerReferences?.some(({ controller, kind }) => controller && kind !== owner?.kind);
  if (!owner || !taken) return wanted;
  return { ...wanted, metadata: { ...wanted.metadata, ownerReferences: [{ ...owner, controller: false }] } };
}

/** Most passes render what the last one did, so each resource's latest objects are kept. They must not be changed. */
const latest = new WeakMap<Rules, Map<string, { inputs: unknown; objects: Manifest[] }>>();

export function manifestsOf(
  rules: Rules,
  decision: Decision,
  owner: KubeObject,
  profile: Profile,
  installation: Installation,
): Manifest[] {
  const { expressed, facts, resource } = decision;
  const { uid, labels } = owner.metadata;
  const inputs = [
    expressed,
    { ...facts, seed: undefined },
    uid,
    labels,
    profile,
    installation.release,
    installation.env,
  ];
  const known = latest.get(rules) ?? latest.set(rules, new Map()).get(rules)!;
  if (!isEqual(known.get(resource)?.inputs, inputs))
    known.set(resource, { inputs, objects: build(rules, decision, owner, profile, installation) });
  return known.get(resource)!.objects;
}

function build(
  rules: Rules,
  decision: Decision,
  owner: KubeObject,
  profile: Profile,
  installation: Installation,
): Manifest[] {
  return renderDeploys(rules, decision, installation.env).map(({ object }) => {
    profile.label(object, owner, installation);
    object.metadata.labels = { ...object.metadata.labels, [MANAGED_LABEL]: 'true' };
    if (!isPermanent(object) && owner.metadata.uid) object.metadata.ownerReferences = [{ ...ownerReferenceTo(owner) }];
    return withHash(object, hashAnnotation(profile));
  });
}

/** With this, a DaemonSet's own controller replaces no pod until a staged rollout deletes it. */
export const withoutRollingUpdates = (objects: Manifest[], profile: Profile): Manifest[] =>
  objects.map((object) => {
    if (object.kind !== 'DaemonSet') return object;
    const spec = { ...(object.spec as JsonObject), updateStrategy: { type: 'OnDelete' } };
    return withHash({ ...object, spec }, hashAnnotation(profile));
  });

/** What status needs to know of them. */
export function workloadsIn(objects: Manifest[]): Pick<Deployed, 'workloads' | 'containers'> {
  const workloads = objects.filter((object) => WORKLOADS.includes(object.kind) && !isMarked(object, 'createWait'));
  const containers = workloads.flatMap((object) =>
    containersOf(object).map(({ name, image }) => ({
      parentKind: object.kind,
      parentName: object.metadata.name,
      name,
      image,
    })),
  );
  return {
    workloads: workloads.filter(({ metadata }) => metadata.labels?.[STATUS_LABEL] !== '').map(identify),
    containers,
  };
}
