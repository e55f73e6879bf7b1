/** What other people's objects, and networks that cannot be applied, cost the operator. */
import { setTimeout } from 'node:timers/promises';
import sum from 'lodash/sum.js';
import { createNamespace } from '../support/cluster.js';
import { NETWORK } from '../support/operator.js';
import { eightAtOnce, numbers, onNewCluster } from './cluster.js';
import { report } from './measure.js';

const THEIR_REQUESTS = ['get', 'list', 'create', 'apply'].flatMap((verb) =>
  ['namespaces', 'network-attachment-definitions'].map((resource) => `verb="${verb}",resource="${resource}"`),
);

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
    const requests = (labels) => operator.metric('netrule_api_requests_total', labels);
    // The Lease and the watches are renewed, and optional APIs are looked for, with or without those networks.
    const counts = async () => [await requests(), sum(await Promise.all(THEIR_REQUESTS.map(requests)))];
    const before = await counts();
    await setTimeout(30_000);
    const [all, theirs] = (await counts()).map((count, at) => count - before[at]);
    report('1,000 missing namespaces, idle for 30 s', theirs, 'requests', { most: 0, note: `of ${all} in all` });
  });
