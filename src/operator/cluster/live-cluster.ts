/** Keeps the cluster current from watches, for every controller that judges. It only reads, so each replica runs it. */
import { Cluster } from '../../change/cluster.js';
import { rightsToWatch } from '../../change/rights.js';
import type { KubeObject } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import type { Resource } from '../../language/program.js';
import { factsOf, observerRules, watchObserved } from '../facts/observed.js';
import type { PackLoader } from '../facts/packs.js';
import { Workloads } from '../facts/workload.js';
import { PROFILES } from '../manage/profiles.js';
import { Records } from '../manage/records.js';
import { readStored, singletonRef, sourcesOf, type Stored, trustedObjects } from '../manage/stored.js';
import { type Context, type Controller, DONE, type Reconcile } from '../runtime/controller.js';
import { installationOf, OPERATOR_NAMESPACE } from '../runtime/installation.js';
import { baselinesIn } from './baselines.js';
import { guardedIn, ObjectWatches, readBy } from './objects.js';
import { managedState, objectState } from './state.js';

/** What has changed. Each takes less work than the one before. */
const [RECORDS, FACTS, OBJECTS] = ['records', 'facts', 'objects'];

export class LiveCluster {
  /** The managed resources with their records, whether they exist or not. */
  managed: Stored[] = [];
  /** The guarded resources whose kind the cluster has. */
  served: Resource[] = [];
  /** Why the packs do not load. The last rules that did stay in force. */
  packFault?: string;
  #cluster?: Cluster;
  readonly #listeners = new Set<() => void>();

  constructor(readonly packs: PackLoader) {}

  /** Undefined until everything has been read once. */
  current(): Cluster | undefined {
    return this.#cluster;
  }

  subscribe(listener: () => void, signal: AbortSignal): void {
    this.#listeners.add(listener);
    signal.addEventListener('abort', () => this.#listeners.delete(listener));
  }

  publish(cluster: Cluster): void {
    this.#cluster = cluster;
    for (const listener of this.#listeners) listener();
  }
}

/** Status is left out, since it changes often. The annotations ask for waivers and rollouts. */
const editOf = ({ metadata: { uid, generation, annotations } }: KubeObject) => ({ uid, generation, annotations });

/** With `guardOnly`, the records are those of the upstream operators. */
export function clusterController(live: LiveCluster, { guardOnly = false } = {}): Controller {
  const { builtIn } = live.packs;
  const resources = PROFILES.flatMap(({ resource }) => [builtIn.resource(resource)!, ...sourcesOf(builtIn, resource)]);
  const recordsIn = (installation: Parameters<typeof Records.refs>[2]) =>
    PROFILES.flatMap((profile) => Records.refs(builtIn.resource(profile.resource)!, profile, installation));
  const verbs = ['get', 'list', 'watch'];
  const resourceNames = [...new Set(recordsIn(installationOf({})).map(({ name }) => name))];
  return {
    name: 'cluster',
    everyReplica: true,
    rules: [
      ...observerRules(),
      ...resources.map(({ group, plural }) => ({ apiGroups: [group], resources: [plural], verbs })),
      { apiGroups: [''], resources: ['configmaps'], resourceNames, verbs },
      ...[...guardedIn(builtIn), ...readBy(builtIn, guardedIn(builtIn))].flatMap(rightsToWatch),
    ],
    setup(context) {
      const owner = guardOnly ? { ...context, namespace: OPERATOR_NAMESPACE } : context;
      for (const resource of resources) context.watch({ ...singletonRef(resource), transform: editOf }, RECORDS);
      for (const ref of recordsIn(owner)) context.watch({ ...ref, metadataOnly: true, transform: versionOf }, RECORDS);
      context.enqueue(RECORDS);
      return follow(live, context, owner);
    },
  };
}

/** `owner` is the operator that deploys the managed resources. */
function follow(live: LiveCluster, context: Context, owner: Context): Reconcile {
  const { client, log } = context;
  const observe = watchObserved(owner, FACTS, context.namespace);
  const baselines = context.watch(baselinesIn(context.namespace), OBJECTS);
  const workloads = PROFILES.map(() => new Workloads(context, FACTS));
  let watches: ObjectWatches | undefined;
  let managed: ReturnType<typeof managedState> | undefined;

  async function readFacts() {
    const observed = observe();
    const loaded = await live.packs.load(observed.packs);
    const fault = typeof loaded === 'string' ? loaded : undefined;
    if (fault && fault !== live.packFault) log.warn({ detail: fault }, 'a rule pack cannot be used');
    live.packFault = fault;
    const resources = live.managed.map(async (stored, at) => {
      const own = await workloads[at]!.among(stored.object ? trustedObjects(live.packs.builtIn, stored) : []);
      return { stored, facts: factsOf({ ...observed, workloads: own }, owner, client.server) };
    });
    const found = await Promise.all(resources);
    const { rules } = live.packs;
    if (watches?.rules !== rules) {
      watches?.close();
      watches = new ObjectWatches(context, rules, OBJECTS);
    }
    return managedState(rules, found);
  }

  return async (key) => {
    if (key === RECORDS || live.managed.length === 0)
      live.managed = await Promise.all(PROFILES.map((each) => readStored(client, live.packs.builtIn, each, owner)));
    if (key !== OBJECTS || !managed) managed = await readFacts();
    const { rules } = watches!;
    const listings = await watches!.list();
    live.served = listings.flatMap(({ resource, served }) => (served && resource.guarded ? resource : []));
    const objects = objectState(rules, listings, baselines.values());
    live.publish(
      new Cluster(rules, { ...managed, ...objects, live: [...managed.live, ...objects.live] }, live.current()),
    );
    return DONE;
  };
}
