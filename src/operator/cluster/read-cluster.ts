/** Reads a cluster once, as the operator and the guard follow it. What the user may not read is named. */
import uniqBy from 'lodash/uniqBy.js';
import type { ClusterState } from '../../change/cluster.js';
import { nameOf } from '../../engine/resources.js';
import type { Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import { hasCode } from '../../kube/errors.js';
import type { WatchSpec } from '../../kube/watch-cache.js';
import type { KubeObject } from '../../kube/objects.js';
import { factsOf, packsIn, readObserved } from '../facts/observed.js';
import { loadWithPacks } from '../facts/packs.js';
import { readWorkloads } from '../facts/workload.js';
import { PROFILES } from '../manage/profiles.js';
import { readStored, trustedObjects } from '../manage/stored.js';
import { GUARD_NAME, type Installation } from '../runtime/installation.js';
import { baselinesIn } from './baselines.js';
import { readObjects } from './objects.js';
import { type ManagedResource, managedState, objectState } from './state.js';

export interface Reading {
  /** The built-in rules, the packs of the operator and of the guard, and those that were added. */
  rules: Rules;
  state: ClusterState;
  managed: ManagedResource[];
  /** What the user may not read. */
  forbidden: string[];
}

export async function readCluster(
  client: KubeClient,
  installation: Installation,
  extra?: readonly string[],
): Promise<Reading> {
  const forbidden = new Set<string>();
  const unlessForbidden = <T>(reading: Promise<T>, what: string) =>
    reading.catch((error: unknown) => {
      if (!hasCode(error, 403)) throw error;
      return void forbidden.add(what);
    });
  const inOwnNamespaces = async <T>(specOf: (namespace: string) => WatchSpec<KubeObject, T>) => {
    const lists = [...new Set([GUARD_NAME, installation.namespace])].map((namespace) => {
      const { transform, ...selection } = specOf(namespace);
      return unlessForbidden(client.snapshot(selection, transform!), `ConfigMap in ${namespace}`);
    });
    return (await Promise.all(lists)).flatMap((list) => list?.items ?? []);
  };

  const [observed, packs, baselines] = await Promise.all([
    readObserved(client, installation, unlessForbidden),
    inOwnNamespaces(packsIn),
    inOwnNamespaces(baselinesIn),
  ]);
  const rules = await loadWithPacks(uniqBy(packs, 'name'), extra);
  const factsWith = (workloads: Awaited<ReturnType<typeof readWorkloads>>) =>
    factsOf({ ...observed, workloads }, installation, client.server);
  const unread: string[] = [];
  const readings = PROFILES.map(async (profile) => {
    const read = async () => {
      const stored = await readStored(client, rules, profile, installation);
      return {
        stored,
        facts: factsWith(await readWorkloads(client, stored.object ? trustedObjects(rules, stored) : [])),
      };
    };
    const found = await unlessForbidden(read(), `${nameOf(rules, rules.resource(profile.resource)!)} or its record`);
    if (!found) unread.push(profile.resource);
    return found ?? [];
  });
  const [managed, listings] = await Promise.all([
    Promise.all(readings).then((all) => all.flat()),
    readObjects(client, rules),
  ]);
  for (const { resource, failure } of listings) if (failure) forbidden.add(nameOf(rules, resource));

  const [own, others] = [managedState(rules, managed), objectState(rules, listings, uniqBy(baselines, 'resource'))];
  const state = {
    ...own,
    ...others,
    facts: factsWith([]),
    live: [...own.live, ...others.live],
    unlisted: [...others.unlisted, ...unread],
  };
  return { rules, state, managed, forbidden: [...forbidden].sort() };
}
