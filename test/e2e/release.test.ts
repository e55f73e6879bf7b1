/** What release 0.1.0 stored still opens. The data is a dump of a cluster that it ran, with the pack examples/lldp. */
import { readFileSync } from 'node:fs';
import test from 'ava';
import { ADDONS, ADDONS_RECORD, configMap, NETWORK, startCluster } from '../support/operator.js';

const DUMP = 'test/data/release-0.1.0.json';
const { items } = JSON.parse(readFileSync(DUMP, 'utf8'));
const recorded = ({ name }) => JSON.parse(items.find(({ metadata }) => metadata.name === name).data.applied);

test('the records, state and pack of release 0.1.0 keep their values, guards and inventory', async (t) => {
  const cluster = await startCluster({ hostMTU: 1500 });
  t.teardown(() => cluster.stop());
  const { admin } = cluster;
  await cluster.kubectl(['create', '-f', DUMP]);
  // An object from the stored inventory, which the config no longer renders.
  const { apiVersion, kind, metadata } = await admin.patch(ADDONS, { spec: { linuxBridge: null } });
  const old = { apiVersion: 'v1', kind: 'ServiceAccount', namespace: 'cluster-network-addons', name: 'bridge-marker' };
  await cluster.kubectl(['create', 'namespace', old.namespace]);
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  const annotations = { 'netrule.io/addons-hash': 'old' };
  await admin.create({
    apiVersion: 'v1',
    kind: old.kind,
    metadata: { name: old.name, namespace: old.namespace, ownerReferences, annotations },
  });

  await cluster.startOperator();
  await cluster.gone(old);
  for (const ref of [NETWORK, ADDONS]) await cluster.condition(ref, 'Degraded', 'False');
  t.like(await cluster.applied(), recorded(configMap('applied-cluster')));
  t.like((await cluster.applied()).defaultNetwork.ovnKubernetesConfig, { mtu: 8900, genevePort: 6500 });
  t.deepEqual((await cluster.applied(ADDONS_RECORD)).kubeMacPool, recorded(ADDONS_RECORD).kubeMacPool);

  await cluster.edit(ADDONS, { lldp: { vlan: 8 } });
  await cluster.condition(ADDONS, 'Degraded', 'True', /one VLAN/);
  t.is((await admin.get(configMap('netrule-state-addons'))).data.format, '1');
});
