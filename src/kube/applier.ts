/** Server-side apply that writes nothing when the live object is already right. */
import difference from 'lodash/difference.js';
import differenceWith from 'lodash/differenceWith.js';
import isEqual from 'lodash/isEqual.js';
import uniq from 'lodash/uniq.js';
import type { Logger } from 'pino';
import { formatPath, getKey, isObject, type Path } from '../values/json.js';
import type { KubeClient } from './client.js';
import { digestOf, keyOf, type KubeObject, type Metadata, refOf } from './objects.js';

type Managers = Metadata['managedFields'];

/** Holds a digest of what was last applied, which is how a field that is no longer wanted is noticed. */
const APPLIED_HASH = 'netrule.io/applied-hash';

/** A copy of the object that carries its own digest. */
export function withHash<T extends KubeObject>(desired: T, annotation = APPLIED_HASH): T {
  const digest = digestOf(desired);
  return {
    ...desired,
    metadata: { ...desired.metadata, annotations: { ...desired.metadata.annotations, [annotation]: digest } },
  };
}

/** The server leaves zero values out of most of its own kinds. */
const isZero = (value: unknown): boolean => !value || (typeof value === 'object' && Object.values(value).every(isZero));

/** Where `live` lacks what `desired` has. The server adds defaults, so it may have more. */
function* lacking(live: unknown, desired: unknown, path: Path = []): Generator<Path> {
  if (live === undefined || live === null) {
    if (!isZero(desired)) yield path;
  } else if (Array.isArray(desired)) {
    if (!Array.isArray(live) || live.length !== desired.length) yield path;
    else for (const [at, item] of desired.entries()) yield* lacking(live[at], item, [...path, at]);
  } else if (isObject(desired)) {
    for (const [key, value] of Object.entries(desired)) yield* lacking(getKey(live, key), value, [...path, key]);
  } else if (live !== desired && desired !== undefined) yield path;
}

const isEmpty = (paths: Generator<Path>): boolean => Boolean(paths.next().done);

/** What a manager's field set includes of that which `desired` sets. */
function* claimed(fields: unknown, desired: unknown, path: Path = []): Generator<Path> {
  if (desired === undefined || !isObject(fields)) return;
  const entries = Object.entries(fields);
  if (entries.length === 0) yield path;
  for (const [name, below] of entries) {
    const key = name.slice(2);
    if (name.startsWith('f:')) yield* claimed(below, getKey(desired, key), [...path, key]);
    else if (name.startsWith('k:') && Array.isArray(desired)) {
      const at = desired.findIndex((item) => isEmpty(lacking(item, JSON.parse(key))));
      yield* claimed(below, desired[at], [...path, at]);
    }
  }
}

/**
 * Whether applying `stamped`, which `withHash` made, would change nothing. A key that someone added to a value that
 * we own whole, such as a node selector, shows only in `others`: the field sets of the other managers.
 */
export function matches(live: KubeObject | undefined, stamped: KubeObject, others: Managers = []): boolean {
  return (
    live !== undefined &&
    isEmpty(lacking(live, stamped)) &&
    others.every(({ fieldsV1 }) => isEmpty(claimed(fieldsV1, stamped)))
  );
}

/** What someone else did to an object. It holds no values, since those may be secret. */
export interface Drift {
  deleted?: boolean;
  fields: string[];
  /** Their field managers. Kubernetes keeps none for a deletion, or for a field that was removed. */
  editedBy: string[];
}

/** An object without what changes by itself. */
export const contentOf = ({ metadata, ...object }: KubeObject): object => ({
  ...object,
  status: undefined,
  metadata: { ...metadata, managedFields: undefined, resourceVersion: undefined, generation: undefined },
});

interface Applied {
  before: KubeObject;
  sent: KubeObject;
  after: KubeObject;
  /** Whether what was sent is what had been applied last. If not, only fields that others had taken count as drift. */
  sameVersion: boolean;
}

/** What a forced apply undid, if anything. Whoever lost a field by it had edited that field. */
export function driftOf({ before, sent, after, sameVersion }: Applied, ours: readonly string[]): Drift | undefined {
  if (isEqual(contentOf(before), contentOf(after))) return undefined;
  const claimsOn = (object: KubeObject) =>
    (otherManagers(object, ours) ?? []).flatMap(({ manager = 'unknown', fieldsV1 }) =>
      [...claimed(fieldsV1, sent)].map((path) => ({ manager, field: formatPath(path) })),
    );
  const taken = differenceWith(claimsOn(before), claimsOn(after), isEqual);
  if (!sameVersion && taken.length === 0) return undefined;
  const lackedBy = (object: KubeObject) => (sameVersion ? [...lacking(object, sent)].map(formatPath) : []);
  return {
    fields: uniq([...taken.map(({ field }) => field), ...difference(lackedBy(before), lackedBy(after))]),
    editedBy: uniq(taken.map(({ manager }) => manager)),
  };
}

/** The entries of those who wrote to an object beside us. Its status is not ours to keep. */
export const otherManagers = ({ metadata }: KubeObject, ours: readonly string[]): Managers =>
  metadata.managedFields?.filter(
    ({ manager = '', subresource }) => subresource !== 'status' && !ours.includes(manager),
  );

/** Applies `desired` by force, unless `live` is current, and logs it if that undoes someone's edit. */
export async function applyObject(
  { client, log }: { client: KubeClient; log: Logger },
  desired: KubeObject,
  { live, fieldManager }: { live: KubeObject | undefined; fieldManager: string },
): Promise<void> {
  const stamped = withHash(desired);
  if (matches(live, stamped)) return;
  const sameVersion = live?.metadata.annotations?.[APPLIED_HASH] === stamped.metadata.annotations![APPLIED_HASH];
  // A cache keeps no field managers.
  const before = sameVersion ? await client.get(refOf(stamped)) : undefined;
  const after = await client.apply(stamped, { fieldManager, force: true });
  const drift = before && driftOf({ before, sent: stamped, after, sameVersion }, [fieldManager]);
  const id = `${stamped.kind} ${keyOf(stamped.metadata)}`;
  if (drift) log.warn({ id, ...drift }, 'repaired');
  else log.info({ id }, 'applied');
}
