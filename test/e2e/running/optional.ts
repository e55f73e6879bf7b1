/** Additional networks that cannot be applied. */
import test from 'ava';
import { RETRY_OPTIONAL_MS } from '../../../src/operator/manage/optional-objects.js';
import { createNamespace } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { NETWORK } from '../../support/operator.js';
import { admin, clock, cluster, idlePass, proxy } from './scene.js';

const DEFINITION = { apiVersion: 'k8s.cni.cncf.io/v1', kind: 'NetworkAttachmentDefinition' };

async function addNetworks(t, count, namespaceOf) {
  const network = (_, at) => ({ name: `net-${at}`, namespace: namespaceOf(at), type: 'SimpleMacvlan' });
  t.teardown(async () => {
    await cluster.edit(NETWORK, { additionalNetworks: null });
    await cluster.condition(NETWORK, 'Degraded', 'False');
  });
  await cluster.edit(NETWORK, { additionalNetworks: Array.from({ length: count }, network) });
}

const requestsSince = (start, part) => proxy.requests.slice(start).filter(({ path }) => path.includes(part));

test.serial('additional networks: a missing namespace costs no request, and its network arrives with it', async (t) => {
  const start = proxy.requests.length;
  await addNetworks(t, 100, (at) => `missing-${at}`);
  await cluster.condition(NETWORK, 'Degraded', 'True', /namespace "missing-0" not found[^]*and 90 more/);
  clock.advance(RETRY_OPTIONAL_MS);
  await idlePass();
  t.deepEqual(requestsSince(start, '/missing-'), []);

  const late = { ...DEFINITION, namespace: await createNamespace(admin, 'missing-77'), name: 'net-77' };
  await cluster.exists(late);
  await admin.delete(late);
  await cluster.exists(late);

  // No controller empties namespaces here, so this one stays as it is while it is being deleted.
  await admin.delete({ apiVersion: 'v1', kind: 'Namespace', name: await createNamespace(admin, 'missing-0') });
  await admin.delete({ ...late, namespace: 'missing-0', name: 'net-0' });
  await cluster.condition(NETWORK, 'Degraded', 'True', /namespace "missing-0" is being deleted/);
});

test.serial(
  'additional networks: few refused networks are tried again at a time, and all once they pass',
  async (t) => {
    await createNamespace(admin, 'barred');
    const isWrite = ({ method, path }) => method === 'PATCH' && path.includes('/barred/');
    const allow = proxy.intercept((request) => (isWrite(request) ? { kind: 'status', code: 403 } : undefined));
    t.teardown(allow);
    await addNetworks(t, 100, () => 'barred');
    await cluster.condition(NETWORK, 'Degraded', 'True', /and 90 more/);

    const [start, startedAt] = [proxy.requests.length, clock.now()];
    clock.advance(RETRY_OPTIONAL_MS);
    await idlePass();
    await idlePass();
    const rounds = Math.ceil((clock.now() - startedAt) / RETRY_OPTIONAL_MS);
    const retries = requestsSince(start, '/barred/').filter(isWrite).length;
    t.true(retries > 0 && retries <= 24 * rounds, `${retries} retries`);

    allow();
    clock.advance(RETRY_OPTIONAL_MS);
    await eventually(async () => (await admin.list({ ...DEFINITION, namespace: 'barred' })).length === 100);
  },
);
