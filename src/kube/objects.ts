/** Kubernetes objects as the plain JSON that the API server sends. */
import { createHash } from 'node:crypto';
import max from 'lodash/max.js';
import uniq from 'lodash/uniq.js';
import { getPath, type Path } from '../values/json.js';

export { groupOf } from '../values/api-version.js';

export interface Kind {
  apiVersion: string;
  kind: string;
}

export interface Ref extends Kind {
  namespace?: string;
  name: string;
}

export interface OwnerReference extends Kind {
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  managedFields?: { manager?: string; operation?: string; subresource?: string; time?: string; fieldsV1?: object }[];
}

export interface KubeObject extends Kind {
  metadata: Metadata;
  [field: string]: unknown;
}

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
  immutable?: boolean;
}

export interface Secret extends KubeObject {
  type?: string;
  /** Values are base64. */
  data?: Record<string, string>;
}

export const CONFIG_MAP: Kind = { apiVersion: 'v1', kind: 'ConfigMap' };
/** The most that a ConfigMap's values can hold. */
export const CONFIG_MAP_BYTES = 1024 * 1024;
export const SECRET: Kind = { apiVersion: 'v1', kind: 'Secret' };

export function refOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): Ref {
  return { apiVersion, kind, namespace, name };
}

/** `namespace/name`, or the bare name of a cluster-scoped object. Caches and queues are keyed by it. */
export function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function parseKey(key: string): { namespace?: string; name: string } {
  const slash = key.indexOf('/');
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

/**
 * The field manager that last wrote one of these fields; several if they did in the same second, since the server keeps
 * no finer time. A field that was removed has none. A client chooses this name itself.
 */
export function lastManagers({ metadata: { managedFields = [] } }: KubeObject, fields: readonly Path[]): string[] {
  const keys = fields.map((path) => path.map((key) => `f:${key}`));
  const owners = managedFields.filter(({ fieldsV1 }) => keys.some((path) => getPath(fieldsV1, path)));
  const latest = max(owners.map(({ time }) => time));
  return uniq(owners.filter(({ time }) => time === latest).flatMap(({ manager }) => manager ?? []));
}

/** A short stand-in for a value, by which a change to it can be seen. */
export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

/** RFC 3339 in whole seconds, which is how the server stores most times. */
export function timestamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, 'Z');
}
