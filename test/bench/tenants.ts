/** What other people's objects, and networks that cannot be applied, cost the operator. */
import { setTimeout } from 'node:timers/promises';
import { createNamespace } from '../support/cluster.js';
import { NETWORK } from '../support/operator.js';
import { eightAtOnce, numbers, onNewCluster } from './cluster.js';
import { report } from './measure.js';

export const run = () =>
  onNewCluster(async (cluster, start) => {
    const { admin } = cluster;
    await cluster.kubectl(['apply', '-f', 'manifests/samples/network.yaml']);
    const operator = start(['--admission=off']);
    await operator.started();
    // What follows measures that nothing happens, which only time can show.
    await setTimeout(5000);

    const [memory, passes] = [operator.residentMiB(), await operator.passes()];
    const [namespace, labels] = [await createNamespace(admin, 'noise'), { 'netrule.io/managed': 'true' }];
    const data = { filler: 'x'.repeat(1_000_000) };
    await eightAtOnce(numbers(200), (at) =>
      admin.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: `c${at}`, labels }, data }),
    );
    report('200 labelled ConfigMaps of 1 MB: memory', operator.residentMiB() - memory, 'MiB', { most: 10 });
    report('the same: passes', (await operator.passes()) - passes, 'passes', { most: 0 });

    const additionalNetworks = numbers(1000).map((at) => ({
      name: `net-${at}`,
      namespace: `missing-${at}`,
      type: 'SimpleMacvlan',
    }));
    await cluster.edit(NETWORK, { additionalNetworks });
    await setTimeout(3000);
    const requests = async () =>
      (await operator.metric('netrule_api_requests_total')) -
      (await operator.metric('netrule_api_requests_total', 'leases'));
    const before = await requests();
    await setTimeout(12_000);
    report('1,000 missing namespaces, idle for 12 s', (await requests()) - before, 'requests', { most: 0 });
  });
