import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { DONE, ownKey } from '../../src/controllers/runtime/controller.js';
import { DEBOUNCE_MS } from '../../src/controllers/runtime/health.js';
import { LEASE_NAME, runControllers, RUNTIME_RULES } from '../../src/controllers/runtime/run.js';
import { connect, READ_ONLY } from '../../src/kube/client.js';
import { ApiError, ConnectionError, NotServedError, WriteRefusedError } from '../../src/kube/errors.js';
import { EventRecorder } from '../../src/kube/events.js';
import { CONFIG_MAP, refOf } from '../../src/kube/objects.js';
import { SharedCaches } from '../../src/kube/shared-caches.js';
import { systemClock } from '../../src/kube/time.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { TestClock } from '../support/clock.js';
import { createAccount, createNamespace, installOpenCrd, testLog as log } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';

const plane = await startControlPlane({ audit: true });
const { admin } = plane;
test.after.always(() => plane.stop());

const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', name: LEASE_NAME };
const MAP_RULES = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'update'] }];
const isWatch = (request) => request.watch && request.path.endsWith('/configmaps');
let namespaces = 0;

/** A namespace of the test's own, and a client that reaches the server through a fault proxy. */
async function scene(t, options = {}) {
  const namespace = await createNamespace(admin, `case-${++namespaces}`);
  const proxy = await startFaultProxy(plane);
  const kubeconfig = await plane.kubeconfigFor({ server: proxy.url });
  const client = await connect({ kubeconfig, ...options });
  await client.discovery.find(CONFIG_MAP);
  const caches = new SharedCaches(client, { log, ...options });
  t.teardown(() => [caches.stop(), client.close(), proxy.stop()]);
  const map = (name, data = {}, labels = {}) => ({ ...CONFIG_MAP, metadata: { namespace, name, labels }, data });
  const ref = (name) => ({ ...CONFIG_MAP, namespace, name });
  return { namespace, proxy, kubeconfig, client, caches, map, ref };
}

async function run(t, options) {
  const running = await runControllers({ log, release: '1.2.3', kubeconfig: plane.kubeconfig, ...options });
  t.teardown(() => running.stop());
  return running;
}

test.serial('control plane: RBAC holds for service accounts and impersonated users', async (t) => {
  const { namespace, map } = await scene(t);
  const reader = await connect({ kubeconfig: await createAccount(plane, { namespace, name: 'maps' }, MAP_RULES) });
  const stranger = await connect({ kubeconfig: await plane.kubeconfigFor({ user: 'stranger' }) });
  await plane.kubectl(['apply', '-f', '-'], JSON.stringify(map('made')));
  t.is((await eventually(() => reader.list({ ...CONFIG_MAP, namespace }))).length, 1);
  await t.throwsAsync(reader.list({ apiVersion: 'v1', kind: 'Secret' }), { code: 403 });
  await t.throwsAsync(stranger.get(refOf(map('made'))), { code: 403, message: /"stranger"/ });
  await t.throwsAsync(plane.kubectl(['get', 'configmap', 'nothing']), { message: /not found/ });
  t.like(plane.auditEvents().at(-1), {
    verb: 'create',
    objectRef: { name: 'made' },
    requestObject: { kind: 'ConfigMap' },
  });
});

test.serial('client: every way of writing, with its preconditions', async (t) => {
  const { client, map, ref } = await scene(t);
  const created = await client.create(map('a', { one: '1' }));
  await client.patch(ref('a'), { data: { two: '2' } });
  await client.patch(ref('a'), { data: { three: '3' } }, { type: 'strategic' });
  await t.throwsAsync(client.replace(created), { code: 409 });
  await t.throwsAsync(client.apply(map('a', { one: 'x' }), { fieldManager: 'other' }), { code: 409 });
  await client.apply(map('a', { one: 'x' }), { fieldManager: 'other', force: true });
  await client.apply(map('a', { one: 'dry' }), { fieldManager: 'other', dryRun: true });
  t.deepEqual((await client.get(ref('a'))).data, { one: 'x', two: '2', three: '3' });

  await t.throwsAsync(client.create({ ...map('b'), dat: {} }), { code: 400, message: /unknown field "dat"/ });
  await t.throwsAsync(client.patch(ref('b'), {}), { code: 404 });
  await t.throwsAsync(client.delete(ref('a'), { uid: 'another' }), { code: 409 });
  for (const name of ['', '..', undefined]) await t.throwsAsync(client.delete(ref(name)), { message: /not the name/ });
  t.true(await client.delete(ref('a'), { uid: created.metadata.uid }));
  t.false(await client.delete(ref('a')));
});

test.serial('client: keeps the fields and names that the typed library loses', async (t) => {
  const { client, namespace } = await scene(t);
  const spec = { podSelector: {}, policyTypes: ['Ingress'], ingress: [{ from: [{ podSelector: {} }] }] };
  const policy = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { namespace, name: 'p' },
    spec,
  };
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'Mixed:Case' } };
  t.deepEqual((await client.apply(policy, { fieldManager: 'test' })).spec, spec);
  t.is((await client.apply(role, { fieldManager: 'test' })).metadata.name, 'Mixed:Case');
  t.like(await client.discovery.findByPlural('networking.k8s.io', 'networkpolicies'), { kind: 'NetworkPolicy' });
  t.is(await client.discovery.findByPlural('nowhere.test', 'things'), undefined);
});

test.serial('client: a read that fails is never taken for an absent object or kind', async (t) => {
  const { client, proxy, ref } = await scene(t, { attempts: 2, timeoutMs: 2000 });
  const unknown = { apiVersion: 'nowhere.test/v1', kind: 'Thing', name: 'a' };
  t.is(await client.get(ref('absent')), undefined);
  await t.throwsAsync(client.get(unknown), { instanceOf: NotServedError });

  const faults = [
    [{ kind: 'status', code: 404 }, ApiError],
    [{ kind: 'status', code: 503 }, ApiError],
    [{ kind: 'drop' }, ConnectionError],
    [{ kind: 'stall' }, ConnectionError],
  ];
  for (const [fault, instanceOf] of faults) {
    const heal = proxy.intercept(({ path }) => (path.endsWith('/absent') ? fault : undefined));
    await t.throwsAsync(client.with({ timeoutMs: fault.kind === 'stall' ? 200 : 5000 }).get(ref('absent')), {
      instanceOf,
    });
    heal();
  }
  proxy.intercept(() => ({ kind: 'status', code: 503 }));
  await t.throwsAsync(client.get(unknown), { code: 503 });
});

test.serial('client: retries passing faults, honours Retry-After, and not a schema error', async (t) => {
  const records = [];
  const { client, proxy, map, ref } = await scene(t, { timeoutMs: 2000, onRequest: (record) => records.push(record) });
  records.length = proxy.requests.length = 0;
  proxy.inject({ kind: 'status', code: 429, retryAfterSeconds: 1 });
  for (const fault of [{ kind: 'status', code: 500 }, { kind: 'dropAnswer' }, { kind: 'stall' }]) proxy.inject(fault);
  await client.apply(map('a'), { fieldManager: 'test' });
  t.deepEqual(
    records.map(({ code }) => code),
    [429, 500, 0, 0, 200],
  );
  t.true(proxy.requests[1].at - proxy.requests[0].at >= 1000, 'a lower bound, which a slow machine cannot break');

  records.length = 0;
  await t.throwsAsync(client.apply({ ...map('a'), dat: {} }, { fieldManager: 'test' }), { message: /not declared/ });
  t.like(records, [{ verb: 'apply', resource: 'configmaps' }]);
  t.is(records.length, 1);

  proxy.inject({ kind: 'status', code: 409 }, { times: 2, when: ({ method }) => method === 'PUT' });
  t.deepEqual((await client.update(ref('a'), (live) => ({ ...live, data: { n: '1' } }))).data, { n: '1' });
});

test.serial('client: a paged list starts over when its version expires', async (t) => {
  const { client, proxy, namespace, map } = await scene(t);
  for (const name of 'abcde') await admin.create(map(name));
  proxy.inject({ kind: 'status', code: 410 }, { when: ({ query }) => query.has('continue') });
  const items = await client.list({ ...CONFIG_MAP, namespace, pageSize: 2 });
  t.is(items.map(({ metadata }) => metadata.name).join(''), 'abcde');
  t.is(proxy.requests.filter(({ query }) => query.has('limit')).length, 5);
});

test.serial('client: picks up a rotated token, inline or from a file', async (t) => {
  const { ref, map } = await scene(t);
  await admin.create(map('a'));
  const config = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
  const good = config.users[0].user.token;
  const [kubeconfig, tokenFile] = [join(plane.folder, 'rotating'), join(plane.folder, 'token')];
  const setUser = (user) =>
    writeFileSync(kubeconfig, JSON.stringify({ ...config, users: [{ name: 'netrule', user }] }));

  setUser({ token: 'expired' });
  const client = await connect({ kubeconfig });
  await t.throwsAsync(client.get(ref('a')), { code: 401 });
  setUser({ token: good });
  t.truthy(await client.get(ref('a')));

  setUser({ tokenFile: 'token' });
  writeFileSync(tokenFile, 'expired');
  const fromFile = await connect({ kubeconfig });
  await t.throwsAsync(fromFile.get(ref('a')), { code: 401 });
  writeFileSync(tokenFile, `${good}\n`);
  t.truthy(await fromFile.get(ref('a')));

  writeFileSync(kubeconfig, `users: [ token: ${good}\n}`);
  const error = await t.throwsAsync(connect({ kubeconfig }), { message: /cannot read kubeconfig .*rotating/ });
  t.false(error.message.includes(good.slice(0, 8)));
});

test.serial('client: a shut gate stops writes and their retries, but not dry runs', async (t) => {
  const { client, proxy, map, ref } = await scene(t);
  await admin.create(map('kept'));
  const readOnly = client.with({ gate: READ_ONLY }).with({ gate: undefined });
  await t.throwsAsync(readOnly.create(map('a')), { instanceOf: WriteRefusedError });
  await t.throwsAsync(readOnly.delete(ref('kept')), { instanceOf: WriteRefusedError });
  await readOnly.create(map('a'), { dryRun: true });
  t.true(await readOnly.delete(ref('kept'), { dryRun: true }));

  let refusal;
  const heal = proxy.intercept(() => ((refusal = 'lost the lease'), { kind: 'status', code: 503 }));
  await t.throwsAsync(client.with({ gate: () => refusal }).create(map('a')), { message: /lost the lease/ });
  heal();
  t.is(await admin.get(ref('a')), undefined);
  t.truthy(await admin.get(ref('kept')));
});

test.serial('cache: selects, transforms, is shared, and tells only of real changes', async (t) => {
  const { caches, proxy, namespace, map, ref } = await scene(t);
  await admin.create(map('in', { v: '1' }, { pick: 'me' }));
  await admin.create(map('out', { v: '1' }));
  const spec = { ...CONFIG_MAP, namespace, labelSelector: 'pick=me', transform: (object) => object.data.v };
  const [first, second] = [caches.acquire(spec), caches.acquire({ ...spec })];
  const bare = caches.acquire({ ...CONFIG_MAP, namespace, name: 'out', metadataOnly: true });
  t.is(first.cache, second.cache);
  const seen = [];
  first.cache.subscribe(() => t.log(JSON.parse('a broken listener')));
  first.cache.subscribe(({ previous, current }) => seen.push(`${previous}>${current}`));
  await Promise.all([first.cache.synced, bare.cache.synced]);
  t.like(bare.cache.values(), [
    { kind: 'ConfigMap', metadata: { name: 'out', managedFields: undefined }, data: undefined },
  ]);

  second.release();
  await admin.patch(ref('in'), { data: { other: 'x' } });
  await admin.patch(ref('in'), { data: { v: 'é'.repeat(200_000) } });
  await admin.patch(ref('in'), { metadata: { labels: { pick: null } } });
  await eventually(() => seen.length === 3);
  t.deepEqual(
    seen.map((each) => each.replace(/é{200000}/, 'long')),
    ['undefined>1', '1>long', 'long>undefined'],
  );

  first.release();
  bare.release();
  await eventually(() => proxy.openWatches() === 1); // That on CRDs.
});

test.serial('cache: catches up after 410, a cut, a stall and a server restart, and is never emptied', async (t) => {
  const { caches, proxy, namespace, map, ref } = await scene(t, { watchSeconds: 1 });
  await admin.create(map('steady'));
  const { cache } = caches.acquire({ ...CONFIG_MAP, namespace });
  const gone = [];
  cache.subscribe(({ key, current }) => current || gone.push(key));
  const upsets = {
    expired: () => [proxy.inject({ kind: 'status', code: 410 }, { times: 2, when: isWatch }), proxy.stallWatches()],
    cut: () => [proxy.inject({ kind: 'status', code: 500 }, { times: 3 }), proxy.dropWatches()],
    stalled: () => proxy.stallWatches(),
    restarted: () => plane.restartApiServer(() => eventually(() => cache.failure)),
  };
  for (const [name, upset] of Object.entries(upsets)) {
    await admin.create(map(`before-${name}`));
    await eventually(() => cache.get(`${namespace}/before-${name}`) && proxy.openWatches() >= 2);
    await upset();
    await admin.delete(ref(`before-${name}`));
    await admin.create(map(name));
    await eventually(() => cache.get(`${namespace}/${name}`));
  }
  t.deepEqual(
    gone,
    Object.keys(upsets).map((name) => `${namespace}/before-${name}`),
  );
  t.is(cache.failure, undefined);
});

test.serial('cache: waits for an absent API, and follows its CRD in and out', async (t) => {
  const { caches, client, namespace } = await scene(t);
  const kind = { apiVersion: 'later.test/v1', kind: 'Widget' };
  const { cache } = caches.acquire(kind);
  await cache.synced;
  t.like(cache, { served: false, failure: undefined });

  const crd = await installOpenCrd(admin, kind);
  const widget = await admin.create({ ...kind, metadata: { namespace, name: 'w' } });
  await client.patch(refOf(widget), { status: { seen: true } }, { subresource: 'status' });
  await eventually(() => cache.get(`${namespace}/w`)?.status?.seen);
  await admin.delete(crd);
  await eventually(() => !cache.served);
  t.deepEqual(cache.keys(), []);
  await t.throwsAsync(client.get(refOf(widget)), { instanceOf: NotServedError });
});

test.serial('events: each is written once for a generation, even across a restart', async (t) => {
  const { client, proxy, namespace, map } = await scene(t);
  const subject = await admin.create(map('a'));
  for (const recorder of [new EventRecorder(client, systemClock, log), new EventRecorder(client, systemClock, log)]) {
    await Promise.all([recorder.warning(subject, 'Odd', 'one'), recorder.warning(subject, 'Odd', 'one')]);
    await recorder.normal({ ...subject, metadata: { ...subject.metadata, generation: 2 } }, 'Fine', 'two');
  }
  t.is(proxy.requests.filter(({ method }) => method !== 'GET').length, 2);
  t.regex(await plane.kubectl(['describe', '-n', namespace, 'configmap', 'a']), /Warning +Odd .* netrule +one/);
});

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
  const kubeconfig = await createAccount(plane, { namespace, name: 'replica' }, [...RUNTIME_RULES, ...MAP_RULES]);
  // The lease outlasts the test, so only a release can explain the takeover.
  const shared = { kubeconfig, namespace, release: '1', handleSignals: true };
  const script = `import { pino } from 'pino';
    import { runControllers } from './src/controllers/runtime/run.ts';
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

test.serial('runtime: failures stay with their controller, and reach the health board and metrics', async (t) => {
  const { namespace, map, ref } = await scene(t);
  const kubeconfig = await createAccount(plane, { namespace, name: 'runtime' }, [...RUNTIME_RULES, ...MAP_RULES]);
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

test.serial('runtime: a dry run sends no write and takes no lease', async (t) => {
  const { namespace, proxy, kubeconfig } = await scene(t);
  const contexts = [];
  await (
    await run(t, { kubeconfig, namespace, dryRun: true, controllers: [signer('dry', contexts)] })
  ).started;
  await contexts[0].events.normal({ ...CONFIG_MAP, metadata: { namespace, name: 'a' } }, 'Seen', 'nothing');
  t.true(proxy.requests.some(({ path }) => path.endsWith('/signed')));
  t.deepEqual(
    proxy.requests.filter(({ method, path }) => method !== 'GET' || path.includes('/leases')),
    [],
  );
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
