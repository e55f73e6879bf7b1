import { spawn } from 'node:child_process';
import { once } from 'node:events';
import test from 'ava';
import { DONE, ownKey } from '../../../src/operator/runtime/controller.js';
import { DEBOUNCE_MS } from '../../../src/operator/runtime/health.js';
import { LEASE_NAME, runControllers, runtimeRules } from '../../../src/operator/runtime/run-controllers.js';
import { connect } from '../../../src/kube/client.js';
import { CONFIG_MAP } from '../../../src/kube/objects.js';
import { TestClock } from '../../support/clock.js';
import { createAccount, testLog as log } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, MAP_RULES, plane, scene } from './scene.js';

const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', name: LEASE_NAME };

async function run(t, options) {
  const running = await runControllers({ log, release: '1.2.3', kubeconfig: plane.kubeconfig, ...options });
  t.teardown(() => running.stop());
  return running;
}

/** Signs ConfigMap `signed` with its own name when it starts. */
function signer(name, contexts = []) {
  const setup = (context) => {
    contexts.push(context);
    context.enqueue('once');
    return async () => {
      const metadata = { namespace: context.namespace, name: 'signed' };
      await context.client.update({ ...CONFIG_MAP, ...metadata }, () => ({
        ...CONFIG_MAP,
        metadata,
        data: { by: name },
      }));
      return DONE;
    };
  };
  return { name, rules: MAP_RULES, setup };
}

test.serial('election: SIGTERM frees the lease, and a standby takes it without waiting', async (t) => {
  const { namespace, ref } = await scene(t);
  const kubeconfig = await createAccount(plane, { namespace, name: 'replica' }, [...runtimeRules(), ...MAP_RULES]);
  // The lease outlasts the test, so only a release can explain the takeover.
  const shared = { kubeconfig, namespace, release: '1', handleSignals: true };
  const script = `import { pino } from 'pino';
    import { runControllers } from './src/operator/runtime/run-controllers.ts';
    await runControllers({ ...JSON.parse(process.argv[1]), controllers: [], log: pino({ level: 'silent' }) });`;
  const settings = JSON.stringify({ ...shared, lease: { identity: 'first', durationSeconds: 3600 } });
  const leader = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script, settings], {
    stdio: 'inherit',
  });
  t.teardown(() => leader.kill('SIGKILL'));
  await eventually(async () => (await admin.get({ ...LEASE, namespace })).spec.holderIdentity === 'first');

  const options = { kubeconfig, namespace, lease: { identity: 'second' }, healthAddress: { port: 0 } };
  const standby = await run(t, { ...options, controllers: [signer('second')] });
  await eventually(async () => (await fetch(`${standby.healthUrl}/readyz`)).ok);
  t.is(await admin.get(ref('signed')), undefined);

  leader.kill('SIGTERM');
  t.deepEqual(await once(leader, 'exit'), [0, null]);
  await eventually(() => admin.get(ref('signed')));
  t.like(await admin.get({ ...LEASE, namespace }), { spec: { holderIdentity: 'second', leaseTransitions: 1 } });
});

test.serial(
  'election: a leader that cannot renew stops writing before another starts, and can lead again',
  async (t) => {
    const { namespace, proxy, kubeconfig, map, ref } = await scene(t);
    const contexts = [];
    const lease = { durationSeconds: 4 };
    await (
      await run(t, { kubeconfig, namespace, lease, controllers: [signer('cut-off', contexts)] })
    ).started;
    let lateWrite;
    const setup = () => (
      (lateWrite = contexts
        .at(-1)
        .client.create(map('late'))
        .catch((error) => error)),
      () => DONE
    );
    const heal = proxy.intercept(({ path }) => (path.includes('/leases') ? { kind: 'stall' } : undefined));
    const second = await run(t, {
      namespace,
      lease,
      controllers: [{ name: 'spy', rules: [], setup }, signer('second')],
    });
    await second.started;
    t.regex((await lateWrite).message, /abort|not the leader/i);
    t.is(await admin.get(ref('late')), undefined);

    heal();
    await second.stop();
    await eventually(async () => (await admin.get(ref('signed'))).data.by === 'cut-off');
    t.true(contexts.length > 1);
  },
);

test.serial('election: a standby runs only the controllers of every replica, which get to clean up', async (t) => {
  const { namespace, map, ref } = await scene(t);
  await (
    await run(t, { namespace, controllers: [signer('leader')] })
  ).started;
  const setup = ({ client, enqueue, onStop }) => {
    enqueue('once');
    onStop(() => client.delete(ref('present')));
    return () => client.create(map('present')).then(() => DONE);
  };
  const controllers = [signer('standby'), { name: 'twin', rules: [], everyReplica: true, setup }];
  const standby = await run(t, { namespace, controllers });
  await eventually(() => admin.get(ref('present')));
  await standby.stop();
  t.is(await admin.get(ref('present')), undefined);
  t.is((await admin.get(ref('signed'))).data.by, 'leader');
});

test.serial('election: the lease is renewed between passes that never wait', async (t) => {
  const { namespace } = await scene(t);
  let terms = 0;
  const setup = (context) => {
    terms++;
    for (let key = 0; key < 300; key++) context.enqueue(`${key}`);
    // Together they block for as long as the lease lasts.
    return () => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20), DONE);
  };
  const running = await run(t, {
    namespace,
    lease: { durationSeconds: 6 },
    controllers: [{ name: 'busy', rules: [], setup }],
  });
  await running.started;
  const { acquireTime, renewTime } = (await admin.get({ ...LEASE, namespace })).spec;
  t.true(renewTime > acquireTime);
  t.is(terms, 1);
});

test.serial('runtime: failures stay with their controller, and reach the health board and metrics', async (t) => {
  const { namespace, map, ref } = await scene(t);
  const kubeconfig = await createAccount(plane, { namespace, name: 'runtime' }, [...runtimeRules(), ...MAP_RULES]);
  await eventually(async () => (await connect({ kubeconfig })).list(CONFIG_MAP));
  await admin.create(map('input', { mode: 'throw' }));
  const outcomes = {
    refuse: { kind: 'refused', reason: 'BadInput', message: 'no' },
    wait: { kind: 'waiting', reason: 'Probing', message: 'soon' },
  };
  const moody = {
    name: 'moody',
    rules: MAP_RULES,
    source: 'pki',
    failureReason: 'PKIError',
    setup({ watch }) {
      const inputs = watch({ ...CONFIG_MAP, namespace, name: 'input' }, ownKey);
      return (key) => (inputs.get(key) ? (outcomes[inputs.get(key).data.mode] ?? JSON.parse('{')) : DONE);
    },
  };
  const unborn = { name: 'unborn', rules: [], setup: () => JSON.parse('{') };
  const blind = {
    name: 'blind',
    rules: [],
    setup: ({ watch }) => (watch({ apiVersion: 'v1', kind: 'Secret' }), () => DONE),
  };
  const clock = new TestClock();
  const controllers = [unborn, blind, moody, signer('healthy')];
  const { health, metricsUrl } = await run(t, {
    kubeconfig,
    namespace,
    clock,
    controllers,
    metricsAddress: { port: 0 },
  });
  const reasons = (condition = 'Degraded') => health.entries(condition).map(({ reason }) => reason);

  await eventually(
    async () => health.pending().length === 2 && health.starting().length === 1 && admin.get(ref('signed')),
  );
  t.deepEqual(health.starting(), ['blind']);
  t.deepEqual(reasons(), ['ReconcileError']);
  clock.advance(DEBOUNCE_MS);
  t.deepEqual(reasons(), ['ReconcileError', 'WatchFailed', 'PKIError']);

  await admin.patch(ref('input'), { data: { mode: 'refuse' } });
  await eventually(() => reasons().at(-1) === 'BadInput');
  await admin.patch(ref('input'), { data: { mode: 'wait' } });
  await eventually(() => reasons('Progressing')[0] === 'Probing' && reasons().length === 2);
  await admin.delete(ref('input'));
  await eventually(() => reasons('Progressing').length === 0);

  t.regex(metricsUrl, /^http:\/\/127\.0\.0\.1:/);
  const scraped = await (await fetch(`${metricsUrl}/metrics`)).text();
  t.regex(scraped, /^netrule_reconciles_total\{controller="moody",outcome="refused"\} 1$/m);
  t.regex(scraped, /^netrule_api_requests_total\{verb="create",resource="configmaps",code="201"\} 1$/m);
  t.regex(scraped, /^netrule_queue_depth\{controller="healthy"\} 0$/m);
  t.is((await fetch(`${metricsUrl}/constructor`)).status, 404);
});

test.serial('runtime: an urgent controller starts first, and holds no other up for long', async (t) => {
  const { namespace } = await scene(t);
  const order = [];
  let release;
  const stuck = new Promise((resolve) => (release = resolve));
  const controller = (name, urgent) => ({
    ...{ name, urgent, rules: [] },
    setup(context) {
      context.enqueue('once');
      return async () => {
        order.push(name);
        if (urgent) await stuck;
        else release();
        return DONE;
      };
    },
  });
  const controllers = [controller('other', false), controller('urgent', true)];
  await (
    await run(t, { namespace, lease: false, controllers })
  ).started;
  t.deepEqual(order, ['urgent', 'other']);
});

test.serial('runtime: is alive but not ready while the API server is out of reach', async (t) => {
  const { namespace, proxy, kubeconfig } = await scene(t);
  const heal = proxy.intercept(() => ({ kind: 'drop' }));
  const { healthUrl } = await run(t, { kubeconfig, namespace, controllers: [], healthAddress: { port: 0 } });
  t.is((await fetch(`${healthUrl}/healthz`)).status, 200);
  t.is((await fetch(`${healthUrl}/readyz`)).status, 503);
  const taken = { port: Number(new URL(healthUrl).port) };
  await t.throwsAsync(run(t, { controllers: [], metricsAddress: taken }), { message: /cannot listen on port/ });
  heal();
  await eventually(async () => (await fetch(`${healthUrl}/readyz`)).ok);
});
