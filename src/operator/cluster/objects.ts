/** The objects that others deploy, cut down to what the rules read. They are only ever read. */
import mapValues from 'lodash/mapValues.js';
import omit from 'lodash/omit.js';
import pick from 'lodash/pick.js';
import pickBy from 'lodash/pickBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { identityOf, type KnownObject } from '../../change/identity.js';
import { declaredPart } from '../../engine/declared.js';
import { apiVersionsOf, type Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import { hasCode, unlessUnserved } from '../../kube/errors.js';
import { digestOf, type KubeObject } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Resource } from '../../language/program.js';
import { readsObjectsOf } from '../../language/reads.js';
import { groupOf } from '../../values/api-version.js';
import type { JsonObject } from '../../values/json.js';
import type { Context, Trigger } from '../runtime/controller.js';

export const guardedIn = ({ program }: Rules): Resource[] =>
  program.resources.filter(({ guarded, bare }) => guarded && !bare);

/** The kinds that are only read, as far as the rules of these resources read them. */
export const readBy = ({ program }: Rules, readers: Resource[]): Resource[] =>
  program.resources.filter(
    (each) =>
      each.readOnly &&
      !each.filesOnly &&
      readers.some(({ checks, policies }) => [...checks, ...policies].some(({ reads }) => readsObjectsOf(reads, each))),
  );

/** What one kind gave. */
export interface Listing {
  resource: Resource;
  objects: KnownObject[];
  /** Whether the cluster has the kind. */
  served: boolean;
  /** Why it could not be listed. */
  failure?: string;
}

/** `undeclared` has a digest of each top-level field that no rule declares, so that the change log sees its edits. */
export type LiveObject = KnownObject & { undeclared?: Record<string, string> };

/** False stands for an object of the kind that the resource is not about. */
type Kept = LiveObject | false;

/** A guarded object keeps its declared fields whole, since an undo must know what else they hold. */
export function trimmed(resource: Resource, object: KubeObject): LiveObject {
  const { root = 'spec', schema, guarded } = resource;
  const value = declaredPart(resource, object as JsonObject);
  if (!guarded) return { resource, value };
  const annotations = omit(object.metadata.annotations, ['kubectl.kubernetes.io/last-applied-configuration']);
  const metadata = { ...pick(object.metadata, 'name', 'namespace', 'uid', 'labels'), annotations };
  const fields = pickBy(object[root] as JsonObject, (_, key) =>
    schema.fields.some(({ name, alias }) => key === name || key === alias),
  );
  const others = pickBy(object[root] as JsonObject, (_, key) => !Object.hasOwn(fields, key));
  return { resource, value: { ...value, metadata, [root]: fields }, undeclared: mapValues(others, digestOf) };
}

function specOf(rules: Rules, resource: Resource, apiVersion: string) {
  const { kind, namespace, singleton } = resource;
  const transform = (object: KubeObject): Kept =>
    [rules.resourceOf(object), ...rules.readAs(object as JsonObject)].includes(resource) && trimmed(resource, object);
  // With a field selector, the API server sends no other object of the kind.
  return { apiVersion, kind, namespace, fieldSelector: singleton && `metadata.name=${singleton}`, transform };
}

type Read = (resource: Resource, apiVersion: string) => Promise<{ items: Kept[]; served: boolean; failure?: string }>;

/**
 * Tries the resource's API versions in turn. One group shows the same objects under each of its versions, but where
 * two groups show a kind, either may be the one that holds them.
 */
async function listing(resource: Resource, read: Read): Promise<Listing> {
  const found: Listing = { resource, objects: [], served: false };
  const groups = new Set<string>();
  for (const apiVersion of apiVersionsOf(resource)) {
    if (found.objects.length > 0 || groups.has(groupOf(apiVersion))) continue;
    const { items, served, failure } = await read(resource, apiVersion);
    if (served || failure) groups.add(groupOf(apiVersion));
    found.objects = uniqBy(
      items.filter((item) => item !== false),
      identityOf,
    );
    if (!found.served) found.failure = failure;
    found.served ||= served;
  }
  return found;
}

/** A kind that is only read is left alone until the cluster has a kind whose rules read it. */
async function listings(rules: Rules, read: Read): Promise<Listing[]> {
  const of = (resources: Resource[]) => Promise.all(resources.map((resource) => listing(resource, read)));
  const guarded = await of(guardedIn(rules));
  const present = guarded.flatMap(({ resource, served, failure }) => (served || failure ? resource : []));
  return [...guarded, ...(await of(readBy(rules, present)))];
}

/** Watches the kinds of one set of rules. A kind whose CRD appears later is picked up. */
export class ObjectWatches {
  readonly #caches = new Map<string, WatchCache<Kept>>();

  constructor(
    private readonly context: Context,
    readonly rules: Rules,
    private readonly key: Trigger<Kept>,
  ) {}

  /** A kind that may not be listed holds up no other. The runtime reports it. */
  list(): Promise<Listing[]> {
    return listings(this.rules, (resource, apiVersion) => this.#read(resource, apiVersion));
  }

  close(): void {
    for (const cache of this.#caches.values()) this.context.unwatch(cache);
  }

  async #read(resource: Resource, apiVersion: string) {
    const id = `${resource.name} ${apiVersion}`;
    const cache = this.#caches.get(id) ?? this.context.watch(specOf(this.rules, resource, apiVersion), this.key);
    this.#caches.set(id, cache);
    const failure = await cache.firstAnswer();
    // A watch that fails after it has listed is only stale.
    return { items: cache.values(), served: cache.served, failure: cache.served ? undefined : failure };
  }
}

/** For a command that looks once. */
export function readObjects(client: KubeClient, rules: Rules): Promise<Listing[]> {
  const read = async (resource: Resource, apiVersion: string) => {
    const { transform, ...selection } = specOf(rules, resource, apiVersion);
    try {
      const list = await unlessUnserved(client.snapshot(selection, transform));
      return { items: list?.items ?? [], served: list !== undefined };
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      return { items: [], served: false, failure: 'you may not list it' };
    }
  };
  return listings(rules, read);
}
