/** Tells the network's workloads from the others by what they mount and who owns them, and notices when they restart. */
import uniq from 'lodash/uniq.js';
import { HIDDEN } from '../../change/free-text.js';
import { digestOf, keyOf, type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { equal } from '../../values/edits.js';
import { getKey, getPath, isObject, type Json, type JsonObject } from '../../values/json.js';
import { NON_CRITICAL } from '../facts/workload.js';
import { subjectOf, type Version } from './change-log.js';
import type { Happening, Source } from './comparer.js';
import { differences, shown } from './object-changes.js';

export const WORKLOADS = 'workloads';
const TEMPLATE = ['spec', 'template'];
/** Where the container runtime looks for the network's plugins and their configuration. */
const CNI_FOLDER = /\/cni\/(net\.d|bin)\/?$/;

export interface NetworkWorkload {
  ref: Ref;
  /** The ConfigMaps that it mounts or takes variables from, each as the log names it. */
  configMaps: string[];
  owners: string[];
  /** Whether it installs a CNI plugin, or may change the host's network. */
  setsUpHosts: boolean;
  version: Version;
  createdAt: number;
  desired: number;
  available: number;
}

function* objectsIn(value: unknown): Generator<JsonObject> {
  if (isObject(value)) yield value;
  if (typeof value === 'object' && value) for (const each of Object.values(value)) yield* objectsIn(each);
}

/** It is false for a workload that cannot be part of the network, so that its changes trigger no pass. */
export function toNetworkWorkload(object: KubeObject): NetworkWorkload | false {
  const { namespace, ownerReferences = [], annotations = {} } = object.metadata;
  const pod = (getPath(object, [...TEMPLATE, 'spec']) ?? {}) as JsonObject;
  const parts = [...objectsIn(pod)];
  const names = parts.flatMap(({ configMap, configMapRef, configMapKeyRef }) => {
    const name = getPath(configMap ?? configMapRef ?? configMapKeyRef, ['name']);
    return typeof name === 'string' ? [`ConfigMap ${keyOf({ namespace, name })}`] : [];
  });
  const setsUpHosts =
    parts.some(({ hostPath }) => CNI_FOLDER.test((getPath(hostPath, ['path']) as string | undefined) ?? '')) ||
    (pod.hostNetwork === true &&
      parts.some(({ add }) => Array.isArray(add) && add.some((each) => /^NET_(ADMIN|RAW)$/.test(each as string))));
  if (NON_CRITICAL in annotations || (names.length + ownerReferences.length === 0 && !setsUpHosts)) return false;
  const containers = (pod.containers ?? []) as JsonObject[];
  const count = (...path: string[]) => getPath(object, path) as number | undefined;
  return {
    ref: refOf(object),
    configMaps: uniq(names),
    owners: ownerReferences.map(({ uid }) => uid),
    setsUpHosts,
    version: {
      fields: {
        images: Object.fromEntries(containers.map(({ name, image }) => [name as string, image as Json])),
        // The rest can hold passwords. A restart that someone asks for changes only the template's metadata.
        spec: digestOf(pod),
        metadata: digestOf(getPath(object, [...TEMPLATE, 'metadata']) ?? {}),
      },
    },
    createdAt: Date.parse(object.metadata.creationTimestamp!),
    desired: count('status', 'desiredNumberScheduled') ?? count('spec', 'replicas') ?? 0,
    available: count('status', 'numberAvailable') ?? count('status', 'availableReplicas') ?? 0,
  };
}

/** The subject under which the log has it. */
export const subjectFor = ({ ref }: NetworkWorkload): string => subjectOf({ kind: ref.kind, name: keyOf(ref) });

/** A pod that is deleted or crashes shows only as one fewer that is available. */
export const hasLostPods = (now: NetworkWorkload, was: NetworkWorkload): boolean =>
  now.available < was.available && now.desired >= was.desired && equal(now.version, was.version);

/**
 * The followed objects that it takes its settings from, or undefined if it is not the network's. `subjects` has each
 * of those by its uid and by its subject.
 */
export function usesOf(workload: NetworkWorkload, subjects: Map<string, string>): string[] | undefined {
  const uses = [...workload.configMaps, ...workload.owners].flatMap((each) => subjects.get(each) ?? []);
  return uses.length > 0 || workload.setsUpHosts ? uses : undefined;
}

function newTemplate({ ref, owners, version }: NetworkWorkload, was: Version): Happening {
  const part = (key: string) => differences(getKey(was.fields, key), getKey(version.fields, key), [key]);
  const others = part('spec').map(() => ({ path: TEMPLATE, from: HIDDEN, to: HIDDEN }));
  const fields = shown(part('images').length > 0 ? part('images') : others);
  // An owner would put its template back, so there the undo is that of the owner's own change.
  const hasUndo = fields.length > 0 && owners.length === 0;
  const undo = hasUndo ? `kubectl rollout undo ${ref.kind.toLowerCase()}/${ref.name} -n ${ref.namespace}` : undefined;
  return { action: 'restarted', fields, paths: [TEMPLATE], undo };
}

export const workloadSource = (
  workloads: NetworkWorkload[],
  subjects: Map<string, string>,
  now: number,
): Source<NetworkWorkload> => ({
  name: WORKLOADS,
  items: new Map(workloads.map((workload) => [subjectFor(workload), workload])),
  versionOf: ({ version }) => version,
  refOf: ({ ref }) => ref,
  compare: (workload, was) =>
    equal(workload.version, was) ? [] : [{ ...newTemplate(workload, was), uses: usesOf(workload, subjects) }],
  // An existing workload becomes part of the network when a ConfigMap that it mounts becomes guarded.
  isNew: ({ createdAt }) => now - createdAt < MINUTE,
});
