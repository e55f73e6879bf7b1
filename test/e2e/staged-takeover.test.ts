/** Where upstream's pods of the same release run on ready nodes, a takeover is a rollout, which keeps their objects in force until it begins. */
import test from 'ava';
import { refOf } from '../../src/kube/objects.js';
import { createNamespace } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { addNode, standInTraffic } from '../support/kubelets.js';
import { NETWORK, OVN_NODE, RECORD, startCluster } from '../support/operator.js';

const SPEC = {
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: ['172.30.0.0/16'],
  defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig: { mtu: 1400 } },
};
const ROLE = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'openshift-ovn-kubernetes-node-limited' },
  rules: [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['get'] }],
};

const annotations = { 'release.openshift.io/version': '1.0.0' };
const object = ({ namespace, name, ...kind }, rest) => ({
  ...kind,
  metadata: { namespace, name, annotations },
  ...rest,
});

test('a takeover begins although a role of upstream’s grants a right that netrule lacks', async (t) => {
  const cluster = await startCluster();
  t.teardown(() => cluster.stop());
  const { admin } = cluster;
  await addNode(admin, 'node-1');
  await createNamespace(admin, OVN_NODE.namespace);
  await admin.create(object(NETWORK, { spec: SPEC }));
  const labels = { app: OVN_NODE.name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'theirs', image: 'old' }] } };
  for (const theirs of [
    ROLE,
    object(RECORD, { data: { applied: JSON.stringify(SPEC) } }),
    object(OVN_NODE, { spec: { selector: { matchLabels: labels }, template } }),
  ])
    await admin.apply(theirs, { fieldManager: 'cluster-network-operator/operconfig' });
  await cluster.rollOut(OVN_NODE);
  const isTheirs = async () => (await admin.get(OVN_NODE)).spec.template.spec.containers[0].name === 'theirs';

  const traffic = standInTraffic();
  const passing = traffic.state;
  traffic.state = { ...passing, state: 'unchecked' };
  await cluster.startOperator({ options: { traffic } });
  await cluster.condition(NETWORK, 'Progressing', 'True', /nothing is changed/);
  t.notRegex(JSON.stringify((await admin.get(refOf(ROLE))).rules), /widgets/);
  t.true(await isTheirs());

  traffic.state = passing;
  await eventually(async () => !(await isTheirs()));
});
