import assert from 'node:assert/strict';
import test from 'ava';
import { CHECK } from '../../../src/operator/openshift/connectivity/check-api.js';
import { connectivityController, MANAGED_BY } from '../../../src/operator/openshift/connectivity/connectivity.js';
import { NAMESPACE as namespace, SOURCE } from '../../../src/operator/openshift/connectivity/survey.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { network, objectsOf } from '../../support/variants.js';
import { apply, builtIn, faultsOf, installCrd, setStatus, temporary } from '../edge/scene.js';
import { admin, run } from '../trust/scene.js';

// No checker runs in this namespace, so none of these addresses is ever connected to.
const controller = connectivityController(builtIn);
const config = (kind, name = 'cluster') => ({ apiVersion: 'config.openshift.io/v1', kind, name });
const check = (target) => ({ ...CHECK, namespace, name: `network-check-source-a-to-${target}` });
const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name: SOURCE };

const node = (t, name) => temporary(t, { apiVersion: 'v1', kind: 'Node', name });

async function sourcePod(t, name) {
  const spec = {
    nodeName: 'a.example.com',
    serviceAccountName: 'network-diagnostics',
    terminationGracePeriodSeconds: 0,
  };
  const { template } = (await admin.get(deployment)).spec;
  const pod = { metadata: template.metadata, spec: { ...template.spec, ...spec } };
  return temporary(t, { apiVersion: 'v1', kind: 'Pod', namespace, name }, pod);
}

const slice = (t, service, addressType, endpoints, { port = 8080, ...place } = {}) =>
  temporary(
    t,
    {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      namespace,
      name: `${service}-${addressType.toLowerCase()}`,
      ...place,
    },
    { metadata: { labels: { 'kubernetes.io/service-name': service } }, addressType, ports: [{ port }], endpoints },
  );

/** Returns the targets that every cluster has. */
async function checksScene(t) {
  const objects = objectsOf({ base: network('OVNKubernetes') });
  const isNeeded = ({ kind, metadata }) =>
    kind === 'PriorityClass' || (metadata.namespace ?? metadata.name) === namespace;
  for (const object of objects.filter(isNeeded)) await apply(object);
  await installCrd('NetworkConfig');
  const { clusterNetwork, serviceNetwork } = network('').spec;
  await temporary(t, config('Network'), { spec: { networkType: 'OVNKubernetes', clusterNetwork, serviceNetwork } });
  await node(t, 'a.example.com');
  await installCrd('PodNetworkConnectivityCheck');
  const api = await eventually(() =>
    admin.get({ apiVersion: 'v1', kind: 'Service', namespace: 'default', name: 'kubernetes' }),
  );
  return {
    'kubernetes-default-service-cluster-0': `${api.spec.clusterIP}:443`,
    'network-check-target-service-cluster': 'network-check-target:80',
  };
}

async function targets() {
  const checks = await admin.list({ ...CHECK, namespace, labelSelector: MANAGED_BY });
  return Object.fromEntries(
    checks.map(({ metadata, spec }) => [metadata.name.replace(check('').name, ''), spec.targetEndpoint]),
  );
}

const targetsAre = (wanted) => eventually(async () => (assert.deepEqual(await targets(), wanted), true));

const reported = (reason) =>
  eventually(async () => {
    const found = findCondition((await admin.get(config('Network'))).status.conditions, 'NetworkDiagnosticsAvailable');
    return found.reason === reason && found.status;
  });

test.serial('connectivity: keeps a check for each target, through unreadiness and a new source pod', async (t) => {
  const running = await run(t, controller);
  const basic = await checksScene(t);
  t.is(await reported('NoSources'), 'False');
  const pod = await sourcePod(t, 'first');
  t.is(await reported('NoTargets'), 'False');
  await targetsAre(basic);

  const b = { nodeName: 'b.example.com', addresses: ['192.0.2.2'] };
  const leaving = { ...b, addresses: ['192.0.2.1'], conditions: { terminating: true } };
  const ipv4 = await slice(t, 'network-check-target', 'IPv4', [leaving, b]);
  await slice(t, 'network-check-target', 'IPv6', [{ ...b, addresses: ['2001:db8::2'] }]);
  const all = {
    ...basic,
    'network-check-target-b': '192.0.2.2:8080',
    'network-check-target-b.ipv6': '[2001:db8::2]:8080',
  };
  await targetsAre(all);
  t.is(await reported('AsExpected'), 'True');
  const before = await admin.get(check('network-check-target-b'));
  t.like(before, {
    spec: { sourcePod: 'first' },
    metadata: { ownerReferences: [{ kind: 'Node', name: 'a.example.com' }] },
  });

  await admin.patch(ipv4, { endpoints: [{ ...b, conditions: { ready: false } }] });
  await admin.delete(pod);
  await reported('NoSources');
  await sourcePod(t, 'second');
  await reported('AsExpected');
  const after = await admin.get(check('network-check-target-b'));
  t.deepEqual([after.metadata.uid, after.spec.sourcePod], [before.metadata.uid, 'second']);

  await admin.delete(check('network-check-target-b'));
  await admin.patch(check('network-check-target-b.ipv6'), { spec: { targetEndpoint: 'elsewhere.invalid:1' } });
  await targetsAre(all);
  t.deepEqual(faultsOf(running), []);
  t.deepEqual(await running.writesAfterRestart(), []);

  await run(t, controller);
  const own = await temporary(t, check('mine'), { spec: { sourcePod: 'second', targetEndpoint: 'mine.invalid:1' } });
  await admin.delete(ipv4);
  await targetsAre({ ...basic, 'network-check-target-b.ipv6': '[2001:db8::2]:8080' });
  await admin.delete(deployment);
  await targetsAre({});
  t.truthy(await admin.get(own));
});

test.serial('connectivity: on OpenShift it checks the API servers too, and pauses when told to', async (t) => {
  const basic = await checksScene(t);
  await sourcePod(t, 'first');
  for (const kind of ['Infrastructure', 'ClusterVersion'])
    await installOpenCrd(admin, config(kind), { namespaced: false });
  const infrastructure = await temporary(t, config('Infrastructure'));
  await setStatus(infrastructure, {
    apiServerURL: 'https://api.invalid:6443',
    apiServerInternalURI: 'https://[2001:db8::1]',
  });
  const place = { namespace: await createNamespace(admin, 'openshift-kube-apiserver') };
  const ports = [
    { name: 'other', port: 80 },
    { name: 'https', port: 8443, targetPort: 6443 },
  ];
  const service = await temporary(
    t,
    { apiVersion: 'v1', kind: 'Service', name: 'apiserver', ...place },
    { spec: { ports } },
  );
  await slice(t, 'apiserver', 'IPv4', [{ nodeName: 'a.example.com', addresses: ['192.0.2.10'] }], {
    ...place,
    port: 6443,
  });
  const version = await temporary(t, config('ClusterVersion', 'version'));
  await setStatus(version, { desired: { version: '2' }, history: [{ version: '2', state: 'Partial' }] });

  const running = await run(t, controller);
  t.deepEqual(await targets(), {});
  await setStatus(version, { history: [{ version: '2', state: 'Completed' }] });
  await targetsAre({
    ...basic,
    'kubernetes-apiserver-service-cluster': `${(await admin.get(service)).spec.clusterIP}:8443`,
    'kubernetes-apiserver-endpoint-a': '192.0.2.10:6443',
    'load-balancer-api-external': 'api.invalid:6443',
    'load-balancer-api-internal': '[2001:db8::1]:443',
  });

  await setStatus(infrastructure, { apiServerURL: 6443 });
  t.regex((await running.debouncedFailure()).message, /apiServerURL must be a string/);
  await setStatus(infrastructure, { apiServerURL: 'not a URL' });
  await eventually(async () => !('load-balancer-api-external' in (await targets())));
  await running.healthy();

  await running.stop();
  await installCrd('Network');
  const { apiVersion, kind, spec } = network('OVNKubernetes', { managementState: 'Unmanaged' });
  await temporary(t, { apiVersion, kind, name: 'cluster' }, { spec });
  await admin.delete(service);
  t.deepEqual(await running.writesAfterRestart(), []);
});

test.serial('connectivity: a join renders only its own checks, and renames those of a node alike', async (t) => {
  const basic = await checksScene(t);
  await sourcePod(t, 'first');
  const endpoint = (name, at) => ({ nodeName: name, addresses: [`192.0.2.${at + 1}`] });
  const endpoints = Array.from({ length: 50 }, (_, at) => endpoint(`n${at}.east`, at));
  const pods = await slice(t, 'network-check-target', 'IPv4', endpoints);
  // Each evaluation asks the rules for its resource.
  let lookups = 0;
  const rules = new Proxy(builtIn(), {
    get(_, name) {
      if (name === 'resourceOf') lookups++;
      const value = builtIn()[name];
      return typeof value === 'function' ? value.bind(builtIn()) : value;
    },
  });
  await run(
    t,
    connectivityController(() => rules),
  );
  const all = Object.fromEntries(endpoints.map((_, at) => [`network-check-target-n${at}`, `192.0.2.${at + 1}:8080`]));
  await targetsAre({ ...basic, ...all });
  const atStart = lookups;

  await node(t, 'late');
  await admin.patch(pods, { endpoints: [...endpoints, endpoint('late', 50)] });
  await targetsAre({ ...basic, ...all, 'network-check-target-late': '192.0.2.51:8080' });
  t.true(lookups > atStart && lookups - atStart < atStart / 4, `${atStart} at the start, and then ${lookups}`);

  const twin = await node(t, 'n7.west');
  await eventually(async () => {
    const names = Object.keys(await targets()).filter((name) => name.includes('-n7'));
    return /^network-check-target-n7-\w{8}$/.test(names.join());
  });
  await admin.delete(twin);
  await admin.patch(pods, { endpoints });
  await targetsAre({ ...basic, ...all });
});
