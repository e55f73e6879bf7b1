/** For a command that looks once. It asks the agents itself, so it works while the operator is cut off. */
import type { KubeClient } from '../../kube/client.js';
import type { KubeObject } from '../../kube/objects.js';
import type { WatchSpec } from '../../kube/watch-cache.js';
import { diagnose } from './diagnosis.js';
import { byNode, sourcesIn, withRefusal } from './fleet.js';
import { readReports } from './reports.js';
import type { TrafficState } from './traffic.js';

export async function readTraffic(client: KubeClient, namespace: string): Promise<TrafficState> {
  const list = async <T>({ transform, ...selection }: WatchSpec<KubeObject, T>) =>
    (await client.snapshot(selection, transform!)).items;
  const sources = sourcesIn(namespace);
  const [daemonSet] = await list(sources.daemonSets);
  const [pods, nodes] = daemonSet ? await Promise.all([list(sources.pods), list(sources.nodes)]) : [[], []];
  const fleet = await withRefusal(client, { namespace, daemonSet, nodes, agents: byNode(pods) });
  return diagnose(fleet, await readReports(client, fleet));
}
