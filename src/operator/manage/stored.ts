/** One consistent look at everything that a verdict depends on. It only reads. */
import { evaluate, restore } from '../../engine/evaluate.js';
import type { Decision } from '../../engine/decision.js';
import { copyInto, supplied } from '../../engine/outputs.js';
import { apiVersionOf, type Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import type { KubeObject, Ref } from '../../kube/objects.js';
import type { Copy, Resource } from '../../language/program.js';
import { loadRules } from '../../rulebook/load.js';
import { packFiles, type Pack } from '../../rulebook/rule-pack.js';
import { isObject, type Json, type JsonObject } from '../../values/json.js';
import { factsOf, type Observed, readObserved } from '../facts/observed.js';
import { unlessUnserved } from '../../kube/errors.js';
import { type Profile, PROFILES } from './profiles.js';
import type { Installation } from '../runtime/installation.js';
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
  /** The resources that it consults. */
  peers: { profile: Profile; stored: Stored }[];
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
    Promise.all(
      sourcesOf(rules, resource.name).map(async (source) => ({ name: source.name, object: await get(source) })),
    ),
    Promise.all(
      consulted.map(async (peer) => ({ profile: peer, stored: await readStored(client, rules, peer, installation) })),
    ),
  ]);
  const { recordOwner } = records.state;
  records.orphaned = profile.outlivesDeletion && recordOwner !== undefined && recordOwner !== object?.metadata.uid;
  return { object, records, sources: sources.flatMap(({ name, object }) => (object ? [{ name, object }] : [])), peers };
}

/** What a consulted resource runs, or is about to. One that has only ever been refused deploys nothing, and has no say. */
function inForce(
  rules: Rules,
  { profile, stored }: Stored['peers'][number],
  observedFacts: JsonObject,
): Decision | undefined {
  const { object, records, sources } = stored;
  // A source is enough: the resource itself is about to be made from it.
  if (!object && sources.length === 0) return undefined;
  if (records.previous) return restore(rules, rules.resource(profile.resource)!, records.previous, observedFacts);
  const { config, facts } = snapshotOf(rules, profile, stored, observedFacts);
  const decision = config && evaluate(rules, { config, facts });
  return decision?.verdict === 'accepted' ? decision : undefined;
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
    const decision = inForce(rules, peer, observedFacts);
    if (decision) Object.assign(facts, supplied(rules, decision, { evenIfRejected: true }));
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
  loadRules({ extra, files: packs.toSorted((a, b) => (a.name < b.name ? -1 : 1)).flatMap(packFiles) });

/** For a command that looks at a cluster once. The rules are the built-in ones, the cluster's packs, and `extra`. */
export async function readSnapshot(
  client: KubeClient,
  profile: Profile,
  installation: Installation,
  extra?: readonly string[],
): Promise<Snapshot & { rules: Rules; observed: Observed }> {
  const observed = await readObserved(client, profile, installation);
  const rules = await loadWithPacks(observed.packs, extra);
  const stored = await readStored(client, rules, profile, installation);
  return { ...snapshotOf(rules, profile, stored, factsOf(observed, installation, client.server)), rules, observed };
}
