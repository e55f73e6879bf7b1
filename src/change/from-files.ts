/** The loader for files: turns two versions of a cluster's files into a cluster and a proposal. */
import groupBy from 'lodash/groupBy.js';
import type { Rules } from '../engine/rules.js';
import type { AppliedRecord, Config } from '../input/configs.js';
import { isForeign } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import { Cluster, type ClusterState, type Proposal } from './cluster.js';
import { identityOf, type KnownObject, metadataOf } from './identity.js';
import { factsOfObjects, withAdded } from './object-facts.js';

/** One version of a cluster's files. */
export interface Files {
  configs?: Config[];
  /** The objects of a dump, which are the live ones. */
  dumped?: Config[];
  records?: AppliedRecord[];
  /** Nodes and other objects that give facts, or that rules only read. */
  objects?: JsonObject[];
}

export interface Versions {
  now: Files;
  before?: Files;
  /** Whether `now` is all of the cluster, as a folder or a commit is, so that what it lacks has been removed. */
  whole?: boolean;
  /** The facts that the user gave. */
  given?: JsonObject;
}

/** `state` is what was read from an API server, which then takes the place of an earlier version. */
export function fromFiles(
  rules: Rules,
  { now, before = {}, whole, given }: Versions,
  state?: ClusterState,
): { cluster: Cluster; proposal: Proposal } {
  const readIn = ({ configs = [], dumped = [], objects = [] }: Files): KnownObject[] =>
    [...new Set([...[...configs, ...dumped].map(({ value }) => value), ...objects])].flatMap((value) =>
      rules.readAs(value).map((resource) => ({ resource, value })),
    );
  // The objects in a dump are the cluster's current state, and are not proposed changes.
  const [stored, proposed] = now.dumped?.length
    ? [[...now.dumped, ...readIn(now)], []]
    : [before.dumped ?? [], readIn(now)];
  const live = state?.live ?? stored;
  const written = before.configs ?? [];
  const dumped = before.dumped?.length ? before.dumped : now.configs?.length ? (now.dumped ?? []) : [];
  const [objects, earlier] = placeAll(
    [...(now.configs ?? []), ...proposed],
    [...(written.length > 0 ? written : dumped), ...readIn(before)],
    live,
  );
  const isOverruled = ({ resource }: AppliedRecord) => written.some((config) => config.resource === resource);
  const records = [...(now.records ?? []).filter((record) => !isOverruled(record)), ...(before.records ?? [])];

  const [old, added] = [factsOfObjects(before.objects ?? []), factsOfObjects(now.objects ?? [])];
  // With nothing proposed, the dump's own Nodes are the cluster's.
  const facts = objects.length > 0 ? old : withAdded(old, added);
  const cluster = new Cluster(rules, { live, earlier, records, facts, whole: whole || live.length > 0, ...state });

  const kept = new Set(objects.map(identityOf));
  const removed = whole && written.length > 0 ? earlier.filter((config) => !kept.has(identityOf(config))) : [];
  return { cluster, proposal: { objects, removed, facts: added, given } };
}

/**
 * A manifest may leave its namespace to `kubectl apply -n`. It then belongs where its namesake is, or else where all
 * the others of its kind are. A namespace on a cluster-scoped object means nothing.
 */
function placeAll(
  now: KnownObject[],
  before: KnownObject[],
  live: readonly KnownObject[],
): [KnownObject[], KnownObject[]] {
  const nameKey = (object: KnownObject) => JSON.stringify([object.resource.name, metadataOf(object).name]);
  const byKind = namespacesBy([...now, ...before, ...live], ({ resource }) => resource.name);

  const place = (configs: KnownObject[], otherSide: readonly KnownObject[]) => {
    const byName = namespacesBy(otherSide, nameKey);
    const namespaceOf = (config: KnownObject): Json | undefined => {
      const { resource } = config;
      const { name, namespace } = metadataOf(config);
      if (!resource.namespaced) return undefined;
      if (namespace || resource.namespace) return namespace || resource.namespace;
      const namesakes = byName.get(nameKey(config)) ?? [];
      if (namesakes.includes('default')) return 'default';
      if (namesakes.length > 1 && !resource.readOnly)
        throw new Error(
          `${resource.kind} ${JSON.stringify(name)} has no namespace, and there is one of that name in several; give metadata.namespace`,
        );
      if (resource.readOnly) return namesakes.length === 1 ? namesakes[0] : undefined;
      const [only, second] = byKind.get(resource.name) ?? [];
      return namesakes[0] ?? (second === undefined ? only : undefined);
    };
    return configs.map((config) => {
      const metadata = metadataOf(config);
      const namespace = isForeign(config.resource) ? namespaceOf(config) : metadata.namespace;
      if (namespace === metadata.namespace) return config;
      return { ...config, value: { ...config.value, metadata: { ...metadata, namespace } } };
    });
  };
  return [place(now, [...live, ...before]), place(before, now)];
}

function namespacesBy(objects: readonly KnownObject[], keyOf: (object: KnownObject) => string): Map<string, Json[]> {
  const namespacesOf = (group: KnownObject[]) => [
    ...new Set(group.map((each) => metadataOf(each).namespace || []).flat()),
  ];
  return new Map(Object.entries(groupBy(objects, keyOf)).map(([key, group]) => [key, namespacesOf(group)]));
}
