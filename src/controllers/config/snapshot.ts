/** One consistent look at everything that a verdict depends on. It only reads. */
import { evaluate, restore } from '../../engine/evaluate.js';
import type { Decision } from '../../engine/decision.js';
import { copyInto, supplied } from '../../engine/outputs.js';
import { apiVersionOf, type Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import type { KubeObject, Ref } from '../../kube/objects.js';
import type { Copy, Resource } from '../../language/program.js';
import { loadRules } from '../../rulebook/load.js';
import { filesOf, type Pack } from '../../rulebook/pack.js';
import { isObject, type Json, type JsonObject } from '../../values/json.js';
import { factsOf, type Observed, readObserved, unlessUnserved } from './observed.js';
import { type Place, type Profile, PROFILES } from './profiles.js';
import { Records } from './records.js';

/** A resource that copies fields into the guarded one, as Network.config does into Network.operator. */
export interface Source {
  resource: Resource;
  object: KubeObject;
  decision: Decision;
  /** Empty if it is invalid, since nothing is copied then. */
  copies: Copy[];
}

/** The live objects. They are read afresh for each pass: a verdict against a stale record could be wrong. */
export interface Stored {
  object: KubeObject | undefined;
  records: Records;
  sources: { name: string; object: KubeObject }[];
  /** The specs in force of the resources that it consults. */
  peers: { name: string; spec: JsonObject }[];
}

export interface Snapshot extends Omit<Stored, 'sources' | 'peers'> {
  resource: Resource;
  sources: Source[];
  /** The resource with its sources' fields copied in: what the engine judges. Undefined if there is nothing to judge. */
  config: (KubeObject & { spec: JsonObject }) | undefined;
  facts: JsonObject;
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

export async function readStored(client: KubeClient, rules: Rules, profile: Profile, place: Place): Promise<Stored> {
  const get = (resource: Resource) => unlessUnserved(client.get(singletonRef(resource)));
  const read = (each: Profile) => {
    const resource = rules.resource(each.resource)!;
    const sources = sourcesOf(rules, resource.name).map(async (source) => ({
      name: source.name,
      object: await get(source),
    }));
    return Promise.all([get(resource), Records.read(client, resource, each, place), Promise.all(sources)]);
  };
  const peers = PROFILES.filter(({ resource }) => profile.consults.includes(resource)).map(async (peer) => {
    const [object, records, sources] = await read(peer);
    // A source is enough: the resource itself is about to be made from it.
    const exists = object ?? sources.find((source) => source.object);
    return exists ? [{ name: peer.resource, spec: records.previous ?? specIn(object) }] : [];
  });
  const [[object, records, sources], consulted] = await Promise.all([read(profile), Promise.all(peers)]);
  return {
    object,
    records,
    sources: sources.flatMap(({ name, object }) => (object ? [{ name, object }] : [])),
    peers: consulted.flat(),
  };
}

/** Merges the stored objects as the rules say, and gathers the facts. */
export function snapshotOf(rules: Rules, profile: Profile, stored: Stored, observedFacts: JsonObject): Snapshot {
  const resource = rules.resource(profile.resource)!;
  const { object, records } = stored;
  const facts = { ...observedFacts };
  let spec = specIn(object);
  const sources = stored.sources.map(({ name, object: config }): Source => {
    const decision = evaluate(rules, { config, facts });
    const copied =
      decision.verdict === 'accepted' ? copyInto(rules, decision, resource.name, spec) : { spec, copies: [] };
    spec = copied.spec;
    Object.assign(facts, supplied(rules, decision, { evenIfRejected: true }), { networkStatus: config.status as Json });
    return { resource: rules.resource(name)!, object: config, decision, copies: copied.copies };
  });
  for (const peer of stored.peers) {
    Object.assign(
      facts,
      supplied(rules, restore(rules, rules.resource(peer.name)!, peer.spec, observedFacts), { evenIfRejected: true }),
    );
  }
  const { name, ...kind } = singletonRef(resource);
  const exists = object !== undefined || sources.some(({ copies }) => copies.length > 0);
  return {
    resource,
    object,
    records,
    sources,
    facts,
    config: exists ? { ...kind, metadata: { name }, ...object, spec } : undefined,
  };
}

export const loadWithPacks = (packs: readonly Pack[], extra?: readonly string[]): Promise<Rules> =>
  loadRules({ extra, files: packs.toSorted((a, b) => (a.name < b.name ? -1 : 1)).flatMap(filesOf) });

/** For a command that looks at a cluster once. The rules are the built-in ones, the cluster's packs, and `extra`. */
export async function readSnapshot(
  client: KubeClient,
  profile: Profile,
  place: Place,
  extra?: readonly string[],
): Promise<Snapshot & { rules: Rules; observed: Observed }> {
  const observed = await readObserved(client, profile, place);
  const rules = await loadWithPacks(observed.packs, extra);
  const stored = await readStored(client, rules, profile, place);
  return { ...snapshotOf(rules, profile, stored, factsOf(observed, place, client.server)), rules, observed };
}
