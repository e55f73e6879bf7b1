/** Reads what a verdict depends on from the cluster, and hands it to the judge. It writes nothing. */
import { Cluster, type ClusterState } from '../../change/cluster.js';
import type { KnownObject } from '../../change/identity.js';
import type { Judgement } from '../../change/judge.js';
import { apiVersionOf, type Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import { unlessUnserved } from '../../kube/errors.js';
import { keyOf, type KubeObject, type Ref } from '../../kube/objects.js';
import type { Resource } from '../../language/program.js';
import { isObject, type Json, type JsonObject } from '../../values/json.js';
import { factsOf, readObserved } from '../facts/observed.js';
import { loadWithPacks } from '../facts/packs.js';
import { readWorkloads } from '../facts/workload.js';
import type { Installation } from '../runtime/installation.js';
import { type Profile, PROFILES } from './profiles.js';
import { Records } from './records.js';

/** A resource's live objects. They are read for each pass: a verdict against a stale record could be wrong. */
export interface Stored {
  profile: Profile;
  object: KubeObject | undefined;
  records: Records;
  /** The objects that copy fields into it, as Network.config does into Network.operator. */
  sources: KubeObject[];
  /** The resources that it consults. */
  peers: Stored[];
}

export const singletonRef = (resource: Resource): Ref => ({
  apiVersion: apiVersionOf(resource),
  kind: resource.kind,
  name: resource.singleton!,
});

export const sourcesOf = (rules: Rules, target: string): Resource[] =>
  rules.program.resources.filter(
    ({ singleton, copies }) => singleton && copies.some(({ resource }) => resource === target),
  );

export const specIn = (object: KubeObject | undefined): JsonObject => (isObject(object?.spec) ? object.spec : {});

export async function readStored(
  client: KubeClient,
  rules: Rules,
  profile: Profile,
  installation: Installation,
): Promise<Stored> {
  const get = (resource: Resource) => unlessUnserved(client.get(singletonRef(resource)));
  const resource = rules.resource(profile.resource)!;
  const consulted = PROFILES.filter((peer) => profile.consults.includes(peer.resource));
  const [object, records, sources, peers] = await Promise.all([
    get(resource),
    Records.read(client, resource, profile, installation),
    Promise.all(sourcesOf(rules, resource.name).map(get)),
    Promise.all(consulted.map((peer) => readStored(client, rules, peer, installation))),
  ]);
  const { recordOwner } = records.state;
  records.orphaned = profile.outlivesDeletion && recordOwner !== undefined && recordOwner !== object?.metadata.uid;
  return { profile, object, records, sources: sources.filter((each) => each !== undefined), peers };
}

/** An absent resource counts as an empty one, which is how it would be made. */
function liveObjectsOf(rules: Rules, { profile, object, sources }: Stored): KnownObject[] {
  const { name, ...kind } = singletonRef(rules.resource(profile.resource)!);
  const values = [object ?? { ...kind, metadata: { name } }, ...sources] as JsonObject[];
  return values.map((value) => ({ resource: rules.resourceOf(value)!, value }));
}

/** The objects whose state rules may believe: those that netrule applied, and those of upstream that the rules name. */
export function trustedObjects({ program }: Rules, { profile, records }: Stored): Ref[] {
  const named = program.facts.find(({ name }) => name === profile.facts.upstreamWorkloads)?.fallback ?? [];
  const upstream = (named as Omit<Ref, 'apiVersion'>[]).map((each) => ({ apiVersion: 'apps/v1', ...each }));
  return [...records.state.inventory, ...upstream];
}

/** Whether the resource is there, or is about to be made from a source. */
export const exists = ({ object, sources }: Stored): boolean => object !== undefined || sources.length > 0;

/** Resources and the facts that were observed for them, as the judge takes them. */
export function stateOf(
  rules: Rules,
  resources: { stored: Stored; facts: JsonObject }[],
): Required<Pick<ClusterState, 'live' | 'records' | 'ownFacts'>> {
  const observed = resources.map(({ stored: { profile, sources }, facts }) => {
    const { sourceStatus } = profile.facts;
    return [
      profile.resource,
      { ...facts, ...(sourceStatus && { [sourceStatus]: sources.at(-1)?.status as Json }) },
    ] as const;
  });
  const records = resources.flatMap(({ stored: { profile, records } }) => {
    const { previous: spec, forced, recordRef, metadata } = records;
    return spec
      ? [{ resource: rules.resource(profile.resource)!, file: `ConfigMap ${keyOf(recordRef)}`, spec, forced, metadata }]
      : [];
  });
  return {
    live: resources.flatMap(({ stored }) => liveObjectsOf(rules, stored)),
    records,
    ownFacts: Object.fromEntries(observed),
  };
}

export function judgeStored(rules: Rules, stored: Stored, facts: JsonObject): Judgement {
  const resources = [...stored.peers.filter(exists), stored].map((each) => ({ stored: each, facts }));
  const { judgements } = new Cluster(rules, stateOf(rules, resources)).managed;
  return judgements.find(({ target }) => target.resource.name === stored.profile.resource)!;
}

/** For a command that looks at a cluster once. The rules are the built-in ones, the cluster's packs, and `extra`. */
export async function readManaged(
  client: KubeClient,
  installation: Installation,
  extra?: readonly string[],
): Promise<{ rules: Rules; resources: { stored: Stored; facts: JsonObject }[] }> {
  const observed = await readObserved(client, installation);
  const rules = await loadWithPacks(observed.packs, extra);
  const resources = PROFILES.map(async (profile) => {
    const stored = await readStored(client, rules, profile, installation);
    const workloads = await readWorkloads(client, trustedObjects(rules, stored));
    return { stored, facts: factsOf({ ...observed, workloads }, installation, client.server) };
  });
  return { rules, resources: await Promise.all(resources) };
}
