import { isDeepStrictEqual } from 'node:util';
import test from 'ava';
import { DEFAULT_INGRESS, HOST_NETWORK, ingressController } from '../../../src/operator/openshift/ingress.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, run } from '../trust/scene.js';
import { builtIn, faultsOf, setStatus, temporary } from './scene.js';

const controller = ingressController(builtIn);
const OTHERS = { 'kubernetes.io/metadata.name': HOST_NETWORK.name, team: 'edge' };
const ROUTERS = { 'policy-group.network.openshift.io/ingress': '', 'network.openshift.io/policy-group': 'ingress' };

const labels = async () => (await admin.get(HOST_NETWORK)).metadata.labels;
const labelled = (wanted) => eventually(async () => isDeepStrictEqual(await labels(), { ...OTHERS, ...wanted }));
const publish = (type) => setStatus(DEFAULT_INGRESS, { endpointPublishingStrategy: { type } });

async function labelledByHand() {
  await createNamespace(admin, HOST_NETWORK.name);
  await admin.patch(HOST_NETWORK, { metadata: { labels: { ...OTHERS, ...ROUTERS } } });
}

async function serveIngress() {
  await installOpenCrd(admin, DEFAULT_INGRESS);
  await createNamespace(admin, DEFAULT_INGRESS.namespace);
}

test.serial('ingress: waits for its API, then keeps the labels in step with the status', async (t) => {
  await (await run(t, controller)).stop();
  await labelledByHand();
  const running = await run(t, controller);
  t.deepEqual(await labels(), { ...OTHERS, ...ROUTERS }, 'without the API, nothing is known and nothing is removed');

  await serveIngress();
  await labelled({});
  await temporary(t, DEFAULT_INGRESS, { spec: { endpointPublishingStrategy: { type: 'Private' } } });
  await publish('HostNetwork');
  await labelled(ROUTERS);
  await admin.patch(HOST_NETWORK, { metadata: { labels: { 'network.openshift.io/policy-group': 'other' } } });
  await labelled(ROUTERS);
  await publish('LoadBalancerService');
  await labelled({});
  await publish('HostNetwork');
  await labelled(ROUTERS);
  await admin.delete(DEFAULT_INGRESS);
  await labelled({});
  t.deepEqual(faultsOf(running), []);
  t.deepEqual(await running.writesAfterRestart(), []);
});

test.serial('ingress: a status that makes no sense changes nothing, and degrades nothing', async (t) => {
  await labelledByHand();
  await serveIngress();
  await temporary(t, DEFAULT_INGRESS);
  await publish('HostNetwork');
  const running = await run(t, controller);
  await publish(7);
  await eventually(async () =>
    (await running.metrics.reconciles.get()).values.some((v) => v.labels.outcome === 'refused'),
  );
  t.deepEqual(await labels(), { ...OTHERS, ...ROUTERS });
  t.deepEqual(faultsOf(running), []);
});
