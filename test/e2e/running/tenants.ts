/** What a user who has `edit` in one namespace can do to the cluster's network: nothing. */
import { readFileSync } from 'node:fs';
import test from 'ava';
import difference from 'lodash/difference.js';
import intersection from 'lodash/intersection.js';
import { CONFIG_MAP, refOf, SECRET } from '../../../src/kube/objects.js';
import { INJECT_LABEL, TRUSTED_BUNDLE } from '../../../src/operator/openshift/ca-injector.js';
import { EGRESS_ROUTER, ROUTER_DEPLOYMENT } from '../../../src/operator/openshift/egress-router.js';
import { OPERATOR_PKI } from '../../../src/operator/openshift/pki/pki.js';
import { loadRules } from '../../../src/index.js';
import { createNamespace } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { NETWORK_CONFIG, OVN_CONFIG } from '../../support/operator.js';
import { labelledDeployment, OUR_LABELS } from '../../support/tenant.js';
import { admin, cluster, event, faults, idlePass, passes, proxy, tenant } from './scene.js';

/** `edit` does not cover these kinds, but an administrator may grant them. */
const OUR_KINDS = [{ apiGroups: ['network.operator.openshift.io'], resources: ['*'], verbs: ['*'] }];

test.serial('tenants: only users’ requests and what rules read are watched in every namespace', async (t) => {
  const namespaced = new Set(
    (await cluster.kubectl(['api-resources', '--namespaced', '-o', 'name'])).match(/^[^.\n]+/gm),
  );
  const everywhere = proxy.requests
    .filter(({ method, path }) => method === 'GET' && !path.includes('/namespaces/'))
    .map(({ path, query }) => [path.split('/').at(-1), query.get('labelSelector') ?? query.get('fieldSelector')])
    .filter(([resource]) => namespaced.has(resource));
  const watched = [...new Set(everywhere.map((each) => each.join(' ').trim()))].sort();
  const read = (await loadRules()).program.resources
    .filter(({ guarded, readOnly }) => guarded || readOnly)
    .map(({ plural, singleton }) => (singleton ? `${plural} metadata.name=${singleton}` : plural));
  t.true(watched.includes('configmaps metadata.name=cilium-config'));
  t.deepEqual(intersection(watched, ['configmaps', 'pods', 'secrets']), []);
  t.deepEqual(difference(watched, read), [
    `configmaps ${INJECT_LABEL}=true`,
    'deployments metadata.name=egress-router-cni-deployment',
    'egressrouters',
    'network-attachment-definitions metadata.name=egress-router-cni-nad',
    'operatorpkis',
  ]);
});

test.serial('tenants: a Deployment with netrule’s labels does not hold back widened pools', async (t) => {
  const user = await tenant(t, 'pools');
  const annotations = { 'networkoperator.openshift.io/cluster-network-cidr': 'x' };
  const { metadata } = await user.create(labelledDeployment('pools', 'ovnkube-control-plane', annotations));
  const wider = [{ cidr: '10.128.0.0/13', hostPrefix: 23 }];
  await cluster.edit(NETWORK_CONFIG, { clusterNetwork: wider });
  await eventually(async () => (await admin.get(OVN_CONFIG)).data['ovnkube.conf'].includes(wider[0].cidr));
  await eventually(async () => {
    await cluster.rollOut({ ...OVN_CONFIG, apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'ovnkube-node' });
    await cluster.rollOut({ ...OVN_CONFIG, apiVersion: 'apps/v1', kind: 'Deployment', name: 'ovnkube-control-plane' });
    return (await admin.get(NETWORK_CONFIG)).status.clusterNetwork[0].cidr === wider[0].cidr;
  });
  const theirs = await user.get({ apiVersion: 'apps/v1', kind: 'Deployment', ...metadata });
  t.is(theirs.metadata.resourceVersion, metadata.resourceVersion);
  await user.delete(refOf(theirs));
});

test.serial('tenants: large objects with netrule’s labels and names cause no pass', async (t) => {
  const user = await tenant(t, 'noise');
  const metadata = (name) => ({ namespace: 'noise', name, labels: OUR_LABELS });
  const annotations = Object.fromEntries(Array.from({ length: 4000 }, (_, at) => [`a${at}`, '']));
  const objects = [
    { ...CONFIG_MAP, metadata: metadata('ovnkube-config'), data: { filler: 'x'.repeat(1_000_000) } },
    { ...SECRET, metadata: metadata('ovn-ca') },
    labelledDeployment('noise', 'ovnkube-control-plane', annotations),
    labelledDeployment('noise', ROUTER_DEPLOYMENT.name, annotations),
  ];
  const counts = () => Promise.all(['network', 'pki', 'egress-router'].map(passes));
  // Passes that an earlier test caused may still be under way, and then the round is repeated.
  let round = 0;
  await eventually(async () => {
    await idlePass();
    const [network, ...others] = await counts();
    for (const object of objects) {
      await user.apply(object, { fieldManager: 'user' });
      await user.patch(refOf(object), { metadata: { annotations: { round: `${round++}` } } });
    }
    await idlePass();
    return `${await counts()}` === `${[network + 1, ...others]}`;
  });
  t.deepEqual(faults(), []);
  for (const object of objects) await user.delete(refOf(object));
});

test.serial('tenants: an OperatorPKI overwrites nothing of others, and degrades nothing', async (t) => {
  const user = await tenant(t, 'pki', OUR_KINDS);
  const ask = (name, commonName) =>
    user.create({ ...OPERATOR_PKI, metadata: { namespace: 'pki', name }, spec: { targetCert: { commonName } } });
  const bundle = (name, metadata) =>
    admin.create({
      ...CONFIG_MAP,
      metadata: { namespace: 'pki', name, ...metadata },
      data: { 'ca-bundle.crt': 'ours' },
    });
  const theirs = [
    await bundle('corp-ca'),
    await bundle('etcd-ca', { labels: OUR_LABELS, annotations: { 'openshift.io/owning-component': 'etcd' } }),
  ];
  const asked = [await ask('corp', 'corp'), await ask('etcd', 'etcd'), await ask('bad', 'not a name')];
  await event('PKIError', /ConfigMap pki\/corp-ca belongs to something else/, 'pki');
  await event('PKIError', /ConfigMap pki\/etcd-ca belongs to something else/, 'pki');
  await event('PKIError', /commonName must be/, 'pki');
  for (const each of theirs) t.deepEqual(await admin.get(refOf(each)), each);
  t.deepEqual(await user.list({ ...SECRET, namespace: 'pki' }), []);
  t.deepEqual(faults(), []);

  await admin.delete(refOf(theirs[0]));
  await cluster.exists({ ...SECRET, namespace: 'pki', name: 'corp-cert' });
  for (const each of asked) await user.delete(refOf(each));
});

test.serial('tenants: a CA bundle target that is too large to store degrades nothing', async (t) => {
  const user = await tenant(t, 'bundle');
  // With the bundle it fits a ConfigMap, but not etcd, which the API server answers with 500.
  const finalizers = Array.from({ length: 4200 }, (_, at) => `${'x'.repeat(60)}.`.repeat(4) + `example/${at}`);
  const metadata = { namespace: 'bundle', name: 'full', labels: { [INJECT_LABEL]: 'true' }, finalizers };
  const target = await user.create({ ...CONFIG_MAP, metadata });
  const { namespace, name } = TRUSTED_BUNDLE;
  await createNamespace(admin, namespace);
  const data = { 'ca-bundle.crt': readFileSync(cluster.tls.certFile, 'utf8').repeat(250) };
  await admin.create({ ...CONFIG_MAP, metadata: { namespace, name }, data });
  await event('CABundleNotInjected', /too large|larger than/, 'bundle');
  t.deepEqual(faults(), []);
  await user.patch(refOf(target), { metadata: { labels: null } });
  await admin.delete(TRUSTED_BUNDLE);
});

test.serial('tenants: a router whose objects cannot be written degrades only itself', async (t) => {
  const user = await tenant(t, 'router', OUR_KINDS);
  const isTheirs = ({ method, path }) => method === 'PATCH' && path.includes('/namespaces/router/network-attachment');
  t.teardown(proxy.intercept((request) => (isTheirs(request) ? { kind: 'status', code: 500 } : undefined)));
  const spec = { addresses: [{ ip: '192.0.2.7/24', gateway: '192.0.2.1' }] };
  const router = refOf(await user.create({ ...EGRESS_ROUTER, metadata: { namespace: 'router', name: 'out' }, spec }));
  t.is((await cluster.condition(router, 'Degraded', 'True')).reason, 'NotApplied');
  t.deepEqual(faults(), []);
  await user.delete(router);
});
