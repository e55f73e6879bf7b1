/** Server-side apply that writes nothing when the live object is already right. */
import { createHash } from 'node:crypto';
import { getKey, isObject } from '../values/json.js';
import type { KubeClient } from './client.js';
import type { KubeObject, Metadata } from './objects.js';

/** Holds a digest of what was last applied, which is how a field that is no longer wanted is noticed. */
const APPLIED_HASH = 'netrule.io/applied-hash';

/** A copy of the object that carries its own digest. */
export function withHash<T extends KubeObject>(desired: T, annotation = APPLIED_HASH): T {
  const digest = createHash('sha256').update(JSON.stringify(desired)).digest('hex').slice(0, 16);
  return {
    ...desired,
    metadata: { ...desired.metadata, annotations: { ...desired.metadata.annotations, [annotation]: digest } },
  };
}

/** The server leaves zero values out of most of its own kinds. */
const isZero = (value: unknown): boolean => !value || (typeof value === 'object' && Object.values(value).every(isZero));

/** Whether `live` has everything that `desired` has. The server adds defaults, so it may have more. */
function holds(live: unknown, desired: unknown): boolean {
  if (live === undefined || live === null) return isZero(desired);
  if (Array.isArray(desired))
    return Array.isArray(live) && live.length === desired.length && desired.every((item, at) => holds(live[at], item));
  if (isObject(desired)) return Object.entries(desired).every(([key, value]) => holds(getKey(live, key), value));
  return live === desired || desired === undefined;
}

/** Whether a manager's field set includes something that `desired` sets. */
function claims(fields: unknown, desired: unknown): boolean {
  if (desired === undefined || !isObject(fields)) return false;
  const entries = Object.entries(fields);
  if (entries.length === 0) return true;
  return entries.some(([name, below]) => {
    if (name.startsWith('f:')) return claims(below, getKey(desired, name.slice(2)));
    if (!name.startsWith('k:') || !Array.isArray(desired)) return false;
    return claims(
      below,
      desired.find((item) => holds(item, JSON.parse(name.slice(2)))),
    );
  });
}

/**
 * Whether applying `stamped`, which `withHash` made, would change nothing. A key that someone added to a value that
 * we own whole, such as a node selector, shows only in `others`: the field sets of the other managers.
 */
export function matches(
  live: KubeObject | undefined,
  stamped: KubeObject,
  others: Metadata['managedFields'] = [],
): boolean {
  return (
    live !== undefined &&
    holds(live, stamped) &&
    !others.some(({ fieldsV1 }) => claims(fieldsV1 ?? { none: {} }, stamped))
  );
}

/** Applies `desired` by force, unless `live` is current. Returns the object as it then stands. */
export async function applyObject(
  client: KubeClient,
  desired: KubeObject,
  { live, fieldManager }: { live: KubeObject | undefined; fieldManager: string },
): Promise<KubeObject> {
  const stamped = withHash(desired);
  return live && matches(live, stamped) ? live : client.apply(stamped, { fieldManager, force: true });
}
