import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { connect, READ_ONLY } from '../../../src/kube/client.js';
import { ApiError, ConnectionError, NotServedError, WriteRefusedError } from '../../../src/kube/errors.js';
import { CONFIG_MAP, refOf } from '../../../src/kube/objects.js';
import { createAccount } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, MAP_RULES, plane, scene } from './scene.js';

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

test.serial('client: a page of large objects is read in smaller ones, and unwanted keys are dropped', async (t) => {
  const { client, proxy, namespace, map } = await scene(t);
  for (const name of 'abcdef') await admin.create(map(name, { filler: 'x'.repeat(1_000_000) }));
  const keys = [...'bf'].map((name) => `${namespace}/${name}`);
  const items = await client.list({ ...CONFIG_MAP, namespace, keys });
  t.is(items.map(({ metadata }) => metadata.name).join(''), 'bf');
  t.is(proxy.requests.at(-1).query.get('limit'), '4');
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
