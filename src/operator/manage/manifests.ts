/** From a decision to the objects as they are sent: labelled, owned, and each with its digest. */
import compact from 'lodash/compact.js';
import groupBy from 'lodash/groupBy.js';
import isEqual from 'lodash/isEqual.js';
import omit from 'lodash/omit.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { isPermanent } from '../../change/prune.js';
import type { Decision } from '../../engine/decision.js';
import type { Rules } from '../../engine/rules.js';
import { withHash } from '../../kube/applier.js';
import type { KubeObject, OwnerReference } from '../../kube/objects.js';
import { containersOf, identify, type Manifest, phaseOf, WORKLOADS } from '../../render/manifest.js';
import { renderDeploys } from '../../render/render-deploys.js';
import { getPath } from '../../values/json.js';
import { isCritical, onDelete, podsHashOf, withConfigCopies, withPodsHash } from './node-pods.js';
import { OUR_MANAGERS, type Profile, STATUS_LABEL } from './profiles.js';
import type { Installation } from '../runtime/installation.js';
import type { Deployed } from './applied-state.js';

/** On everything that netrule applies, so that its watches see nothing else. */
export const MANAGED_LABEL = 'netrule.io/managed';

export const FLAGS = {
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
  const [owner, ...others] = wanted.metadata.ownerReferences ?? [];
  const taken = live?.metadata.ownerReferences?.some(({ controller, kind }) => controller && kind !== owner?.kind);
  if (!owner || !taken) return wanted;
  return { ...wanted, metadata: { ...wanted.metadata, ownerReferences: [{ ...owner, controller: false }, ...others] } };
}

/** What objects are rendered for. */
export interface Destination {
  rules: Rules;
  installation: Installation;
  stored: { profile: Profile };
  owner: KubeObject;
  /** A second owner, which keeps the objects from the garbage collector when the first is deleted. */
  keeper?: OwnerReference;
}

export interface Rendering {
  objects: Manifest[];
  /** The ids of those that the pod network does not depend on, which no rollout holds back or takes back. */
  independent: Set<string>;
}

/** Most passes render what the last one did, so each resource's latest objects are kept. They must not be changed. */
const latest = new WeakMap<Rules, Map<string, { inputs: unknown; rendering: Rendering }>>();

export function renderingOf(decision: Decision, destination: Destination): Rendering {
  const { rules, installation, stored, owner, keeper } = destination;
  const { expressed, facts, resource } = decision;
  const { uid, labels } = owner.metadata;
  const { release, env } = installation;
  const inputs = [expressed, { ...facts, seed: undefined }, uid, labels, keeper, stored.profile, release, env];
  const known = latest.get(rules) ?? latest.set(rules, new Map()).get(rules)!;
  if (!isEqual(known.get(resource)?.inputs, inputs))
    known.set(resource, { inputs, rendering: build(decision, destination) });
  return known.get(resource)!.rendering;
}

function build(decision: Decision, destination: Destination): Rendering {
  const { rules, installation, stored, owner } = destination;
  const rendered = renderDeploys(rules, decision, installation.env);
  for (const { object } of rendered) stored.profile.label(object, owner, installation);
  const independent = Object.values(groupBy(rendered, 'deploy.folder')).flatMap((component) => {
    const objects = component.map(({ object }) => object);
    const workloads = objects.filter(({ kind }) => WORKLOADS.includes(kind));
    const isAuxiliary = workloads.length > 0 && !workloads.some(isCritical);
    return objects.filter((object) => isAuxiliary || isMarked(object, 'optional')).map(identify);
  });
  const objects = withConfigCopies(
    rendered.map(({ object }) => withPodsHash(object)),
    (configMap) => !isMarked(configMap, 'createOnly') && !isMarked(configMap, 'createWait'),
  );
  return {
    objects: sortBy(objects, phaseOf).map((each) => owned(each, destination)),
    independent: new Set(independent),
  };
}

function owned(object: Manifest, { owner, keeper, stored: { profile } }: Destination): Manifest {
  const metadata: Manifest['metadata'] = {
    ...object.metadata,
    labels: { ...object.metadata.labels, [MANAGED_LABEL]: 'true' },
    annotations: omit(object.metadata.annotations, [hashAnnotation(profile)]),
  };
  if (!isPermanent(object) && owner.metadata.uid)
    metadata.ownerReferences = compact([ownerReferenceTo(owner), keeper]).map((each) => ({ ...each }));
  return withHash({ ...object, metadata }, hashAnnotation(profile));
}

/** A CRD's older schema could drop stored fields, and a Secret is never copied into a ConfigMap. */
export const goesBack = (object: { kind: string }): boolean => !isPermanent(object) && object.kind !== 'Secret';

/** The objects that ran before a rollout, in the place of those that the pod network depends on. */
export function withLastGood({ objects, independent }: Rendering, lastGood: Manifest[], destination: Destination) {
  const current = objects.filter((object) => !goesBack(object) || independent.has(identify(object)));
  const earlier = lastGood.map((object) => owned(withPodsHash(object), destination));
  return sortBy(uniqBy([...current, ...earlier], identify), phaseOf);
}

export const withoutRollingUpdates = (objects: Manifest[], profile: Profile): Manifest[] =>
  objects.map((object) => (podsHashOf(object) ? withHash(onDelete(object), hashAnnotation(profile)) : object));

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
