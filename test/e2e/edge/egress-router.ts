import test from 'ava';
import {
  EGRESS_ROUTER,
  egressRouterController,
  ROUTER_ATTACHMENT,
  ROUTER_DEPLOYMENT,
} from '../../../src/operator/openshift/egress-router.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, RELEASE, run } from '../trust/scene.js';
import { builtIn, faultsOf, installCrd, setStatus, temporary } from './scene.js';

const controller = egressRouterController(builtIn);
const ADDRESSES = [{ ip: '192.0.2.7/24', gateway: '192.0.2.1' }];
let namespaces = 0;

const serveAttachments = () =>
  installOpenCrd(admin, ROUTER_ATTACHMENT, { plural: 'network-attachment-definitions', status: false });

async function routerScene(t, { withMultus = true } = {}) {
  await installCrd('EgressRouter');
  if (withMultus) await serveAttachments();
  const namespace = await createNamespace(admin, `router-${++namespaces}`);
  const [deployment, attachment] = [ROUTER_DEPLOYMENT, ROUTER_ATTACHMENT].map((ref) => ({ ...ref, namespace }));
  const chain = async () => JSON.parse((await admin.get(attachment)).spec.config).plugins;
  return {
    deployment,
    attachment,
    create: (name, spec = {}) =>
      temporary(t, { ...EGRESS_ROUTER, namespace, name }, { spec: { addresses: ADDRESSES, ...spec } }),
    chain,
    config: async () => (await chain()).at(-1),
    owners: async () =>
      (await Promise.all([deployment, attachment].map((ref) => admin.get(ref))))
        .flatMap(({ metadata }) => metadata.ownerReferences.map(({ name }) => name))
        .join(),
  };
}

const condition = (router, type, reason) =>
  eventually(async () => {
    const found = findCondition((await admin.get(router)).status.conditions, type);
    return found.reason === reason && found;
  });

test.serial('egress-router: waits for its APIs, deploys, reports, restarts on a change and repairs', async (t) => {
  const running = await run(t, controller);
  const { deployment, attachment, create, chain, config, owners } = await routerScene(t, { withMultus: false });
  const redirectRules = [
    { destinationIP: '198.51.100.1', port: 80, protocol: 'TCP' },
    { destinationIP: '198.51.100.2', port: 5353, protocol: 'UDP', targetPort: 53 },
    { destinationIP: '198.51.100.3' },
  ];
  const router = await create('out', {
    networkInterface: { macvlan: { mode: 'VEPA', master: 'eth"1' } },
    redirect: { redirectRules, fallbackIP: '198.51.100.9' },
  });
  await condition(router, 'Progressing', 'WaitingForMultus');
  t.is(await admin.get(deployment), undefined);

  await serveAttachments();
  await condition(router, 'Progressing', 'Deploying');
  t.deepEqual(await config(), {
    cniVersion: '0.4.0',
    type: 'egress-router',
    name: 'egress-router-cni-nad',
    interfaceArgs: { mode: 'vepa', master: 'eth"1' },
    ip: {
      addresses: ['192.0.2.7/24'],
      destinations: ['80 TCP 198.51.100.1', '5353 UDP 198.51.100.2 53', '198.51.100.3'],
      gateway: '192.0.2.1',
      fallbackIP: '198.51.100.9',
    },
    log_file: '/tmp/egress-router-log',
    log_level: 'debug',
  });
  t.deepEqual((await chain())[0], { type: 'netrule-return-path' });
  t.is(await owners(), 'out,out');
  const first = await admin.get(deployment);
  t.is(first.metadata.annotations['release.openshift.io/version'], RELEASE);
  t.deepEqual(JSON.parse(first.spec.template.metadata.annotations['k8s.v1.cni.cncf.io/networks']), [
    { name: 'egress-router-cni-nad' },
  ]);

  const pods = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  await setStatus(deployment, { observedGeneration: first.metadata.generation, ...pods });
  t.is((await condition(router, 'Available', 'AsExpected')).status, 'True');
  t.is((await condition(router, 'Progressing', 'AsExpected')).status, 'False');

  await admin.patch(router, { spec: { redirect: null } });
  await condition(router, 'Progressing', 'Deploying');
  t.is((await config()).ip.destinations, undefined);
  t.notDeepEqual((await admin.get(deployment)).spec.template, first.spec.template, 'the pod restarts');
  await setStatus(deployment, { conditions: [{ type: 'Progressing', status: 'False', message: 'timed out' }] });
  t.is((await condition(router, 'Degraded', 'RolloutHung')).message, 'timed out');

  await admin.patch(attachment, { spec: { config: '{}' } });
  await eventually(async () => (await config()).type === 'egress-router');
  await admin.delete(deployment);
  await condition(router, 'Available', 'NoPod');
  await eventually(() => admin.get(deployment));
  await condition(router, 'Degraded', 'AsExpected');
  t.deepEqual(faultsOf(running), []);
  t.deepEqual(await running.writesAfterRestart(), []);
});

test.serial('egress-router: a bad spec degrades that router alone, and its pod keeps running', async (t) => {
  const { create, config } = await routerScene(t);
  const router = await create('out', { addresses: [...ADDRESSES, { ip: '192.0.2.8/24' }] });
  const running = await run(t, controller);
  t.regex((await condition(router, 'Degraded', 'AsExpected')).message, /only the first address is used/);
  const before = await config();
  await admin.patch(router, { spec: { addresses: [{ ip: '192.0.2.9/24' }] } });
  t.regex((await condition(router, 'Degraded', 'EgressRouterError')).message, /first address has no gateway/);
  t.deepEqual(await config(), before);
  t.deepEqual(faultsOf(running), []);
});

test.serial('egress-router: a second router is refused until the first is deleted', async (t) => {
  const { deployment, create, config, owners } = await routerScene(t);
  const first = await create('zebra');
  const running = await run(t, controller);
  const second = await create('ant', { addresses: [{ ip: '192.0.2.8/24', gateway: '192.0.2.1' }] });
  t.regex((await condition(second, 'Degraded', 'Conflict')).message, /this one has zebra/);
  t.is(await owners(), 'zebra,zebra');

  await admin.delete(first);
  await condition(second, 'Degraded', 'AsExpected');
  t.is(await owners(), 'ant,ant');
  t.deepEqual((await config()).ip.addresses, ['192.0.2.8/24']);

  // As the garbage collector would.
  await running.stop();
  await admin.delete(second);
  await admin.delete(deployment);
  t.deepEqual(await running.writesAfterRestart(), []);
});

test.serial('egress-router: takes no object that belongs to someone else', async (t) => {
  const { attachment, create } = await routerScene(t);
  await temporary(t, attachment, { spec: { config: '{"type":"bridge"}' } });
  const before = await admin.get(attachment);
  const router = await create('out');
  await run(t, controller);
  t.regex((await condition(router, 'Degraded', 'Conflict')).message, /egress-router-cni-nad belongs to no router/);
  t.deepEqual(await admin.get(attachment), before);
  await admin.delete(attachment);
  await condition(router, 'Degraded', 'AsExpected');
});
