/** The DaemonSets that a rollout takes node by node, and what keeps their old pods apart from their new ones. */
import cloneDeepWith from 'lodash/cloneDeepWith.js';
import { digestOf } from '../../kube/objects.js';
import { CONFIG_MAP_KEYS } from '../../render/config-hash.js';
import { identify, type Manifest } from '../../render/manifest.js';
import { getPath, isObject, type Json, type JsonObject } from '../../values/json.js';
import { NON_CRITICAL, type Workload } from '../facts/workload.js';

/** On each such DaemonSet: a digest of its pod template. */
export const PODS_HASH = 'netrule.io/pods-hash';

export const isCritical = ({ metadata }: Manifest): boolean => metadata.annotations?.[NON_CRITICAL] === undefined;

export const podsHashOf = ({ metadata }: Manifest): string | undefined => metadata.annotations?.[PODS_HASH];

/** A template that asks for OnDelete leaves its pods to the administrator. */
export function withPodsHash(object: Manifest): Manifest {
  const isWalked =
    object.kind === 'DaemonSet' &&
    isCritical(object) &&
    getPath(object, ['spec', 'updateStrategy', 'type']) !== 'OnDelete';
  if (!isWalked) return object;
  const annotations = {
    [PODS_HASH]: digestOf(getPath(object, ['spec', 'template']) ?? null),
    ...object.metadata.annotations,
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** Whether the live DaemonSet has pods of another template than this one's. */
export function mayRunOldPods(object: Manifest, workloads: Workload[]): boolean {
  const live = workloads.find(({ id }) => id === identify(object));
  if (!live?.existing) return false;
  return live.annotations[PODS_HASH] !== podsHashOf(object) || !live.observed || live.updated < live.existing;
}

export const isConfigCopy = ({ kind, name }: { kind: string; name: string }): boolean =>
  kind === 'ConfigMap' && /-copy-[0-9a-f]{16}$/.test(name);

/**
 * Has these DaemonSets mount a copy of each rendered ConfigMap, named after its content. With a shared one, an old pod
 * that restarted would read a config that has not reached its node. `isFixed` says that only netrule writes a ConfigMap.
 */
export function withConfigCopies(objects: Manifest[], isFixed: (configMap: Manifest) => boolean): Manifest[] {
  const configMaps = new Map(objects.filter(({ kind }) => kind === 'ConfigMap').map((each) => [identify(each), each]));
  const copies = new Map<string, Manifest>();
  const copyOf = (name: string, namespace: string | undefined): string => {
    const original = configMaps.get(identify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } }));
    if (!original || !(original.data ?? original.binaryData) || !isFixed(original)) return name;
    const digest = digestOf([original.data ?? null, original.binaryData ?? null]);
    const copy = { ...original, metadata: { ...original.metadata, name: `${name}-copy-${digest}` }, immutable: true };
    copies.set(identify(copy), copy);
    return copy.metadata.name;
  };
  const rewritten = objects.map((object) => {
    if (!podsHashOf(object)) return object;
    return cloneDeepWith(object, (value: Json, key) =>
      CONFIG_MAP_KEYS.includes(key as string) && isObject(value) && typeof value.name === 'string'
        ? { ...value, name: copyOf(value.name, object.metadata.namespace) }
        : undefined,
    ) as Manifest;
  });
  return [...rewritten, ...copies.values()];
}

/** With this, the DaemonSet's own controller replaces no pod until a rollout deletes it. */
export const onDelete = (object: Manifest): Manifest => ({
  ...object,
  spec: { ...(object.spec as JsonObject), updateStrategy: { type: 'OnDelete' } },
});
