/** The webhook: what it says, and what holds when it cannot. */
import { once } from 'node:events';
import { connect } from 'node:tls';
import test from 'ava';
import { WEBHOOKS } from '../../../src/admission/webhook.js';
import { describeAdmission, readAdmission } from '../../../src/cli/admission-status.js';
import { CONFIG_MAP, refOf } from '../../../src/kube/objects.js';
import { DAY } from '../../../src/kube/time.js';
import { spawnOperator } from '../../../tools/local-cluster.js';
import { cilium, POOL, pool, QUIET } from '../../support/admission.js';
import { TestClock } from '../../support/clock.js';
import { eventually } from '../../support/eventually.js';
import {
  admin,
  denialOf,
  inForce,
  kubeconfig,
  kubectl,
  plane,
  policiesInForce,
  serveKinds,
  startGuard,
  store,
  upstream,
} from './scene.js';

const CONFIGURATION = { ...WEBHOOKS, name: 'netrule-guard' };
const POOLS = 'ippools.crd.projectcalico.org';
const IPAM = 'guarded.cilium.ipam';
const FOR_REAL = { dryRun: false };
const patch = (kind, name, edit, ...flags) =>
  kubectl('patch', kind, name, '--type=merge', '-p', JSON.stringify(edit), ...flags);
const editCilium = (data, ...flags) => patch('configmap', 'cilium-config', { data }, '-n', 'kube-system', ...flags);
const flannel = (config) => ({
  ...CONFIG_MAP,
  metadata: { namespace: 'default', name: 'kube-flannel-cfg' },
  data: { 'net-conf.json': JSON.stringify({ Network: '10.244.0.0/16', Backend: { Type: 'vxlan' }, ...config }) },
});

/** Starts a guard, on a cluster with Cilium's config and a pool. */
async function guarding(t, mode, start = () => startGuard(t, mode)) {
  await serveKinds();
  await store(t, cilium({ ipam: 'kubernetes', 'routing-mode': 'tunnel' }), pool('first', { cidr: '10.1.0.0/16' }));
  // A provider's config would be compared with that of the test before.
  await plane.kubectl(['delete', 'configmap', '-n', 'netrule-guard', '-l', 'netrule.io/baseline']);
  const guard = await start();
  await inForce(mode, IPAM);
  const baselines = { ...CONFIG_MAP, namespace: 'netrule-guard', labelSelector: 'netrule.io/baseline' };
  await eventually(async () => (await admin.list(baselines)).length >= 2);
  return guard;
}

test.serial('a warning is given once, with the way out, and the undo has none', async (t) => {
  await guarding(t, 'warn');
  const { ok, stderr } = await editCilium({ ipam: 'crd' });
  t.true(ok);
  t.regex(
    stderr,
    /^Warning: .*guarded.cilium.ipam: ipam cannot change from kubernetes to crd.*waive=guarded.cilium.ipam\n$/,
  );
  t.deepEqual(await editCilium({ ipam: 'kubernetes' }), QUIET);

  t.regex(
    (await patch(POOLS, 'first', { spec: { cidr: '10.2.0.0/16' } })).stderr,
    /^Warning: .*guarded.calico.cidr: .*\n$/,
  );
  const undo = () => patch(POOLS, 'first', { spec: { cidr: '10.1.0.0/16' } }, '--dry-run=server');
  await eventually(async () => (await undo()).stderr === '');
});

test.serial('of clashing objects that are applied together, one passes', async (t) => {
  await guarding(t, 'deny');
  const rivals = Array.from({ length: 8 }, (_, at) => pool(`rival-${at}`, { cidr: `10.8.0.0/${16 + at}` }));
  t.teardown(() => Promise.all(rivals.map((each) => upstream.delete(refOf(each)))));
  t.deepEqual(
    await Promise.all(rivals.map((each) => denialOf(each))),
    Array(8).fill(''),
    'a dry run is not remembered',
  );
  const denials = (await Promise.all(rivals.map((each) => denialOf(each, FOR_REAL)))).filter(Boolean);
  t.is(denials.length, 7);
  for (const denial of denials) t.regex(denial, /denied the request: guarded.calico.overlap: [^\n]*$/);
});

test.serial('each write is judged on top of the one before, however soon it comes', async (t) => {
  await guarding(t, 'deny');
  const quick = (spec, name = 'quick') => pool(name, { cidr: '10.9.0.0/16', disabled: true, ...spec });
  for (let round = 0; round < 10; round++) {
    const name = `quick-${round}`;
    await admin.create(quick({}, name));
    t.regex(await denialOf(quick({ blockSize: 24 }, name)), /guarded.calico.blockSize/);
    await t.throwsAsync(admin.create(quick({ blockSize: 24 }, name)), { message: /already exists/ });
    await admin.delete({ ...POOL, name });
  }
});

test.serial('a waiver that is annotated first stays good until it is used, packed or not', async (t) => {
  await guarding(t, 'deny');
  await kubectl('annotate', 'configmap', 'cilium-config', '-n', 'kube-system', `netrule.io/waive=${IPAM}`);
  t.deepEqual(await editCilium({ debug: 'true' }), QUIET);
  t.regex((await editCilium({ ipam: 'crd' })).stderr, /^Warning: this edit waives guarded.cilium.ipam/);
  await eventually(async () =>
    /already named this rule/.test((await editCilium({ ipam: 'kubernetes' }, '--dry-run=server')).stderr),
  );

  const annotations = { 'netrule.io/waive': 'other.rule guarded.calico.cidr' };
  const packed = { 'projectcalico.org/metadata': JSON.stringify({ annotations }) };
  t.is(await denialOf(pool('first', { cidr: '10.2.0.0/16' }, packed)), '');
});

test.serial('no free text of an object reaches a message', async (t) => {
  await guarding(t, 'deny');
  const backend = (Type) => flannel({ Backend: { Type, PSK: 'hunter2' } });
  await store(t, backend('ipsec'));
  const denial = await denialOf(backend('vxlan'));
  t.regex(denial, /guarded.flannel.Type/);
  t.notRegex(denial, /hunter2/);
});

test.serial(
  'with netrule hung or killed, the floor holds and other writes pass; a second replica takes over',
  async (t) => {
    const args = ['--guard-only', '--admission=deny', '--webhook-url=https://127.0.0.1:0'];
    const first = await guarding(t, 'deny', () => spawnOperator(kubeconfig, { args }));
    t.teardown(() => first.stop('SIGKILL'));
    const clash = pool('second', { cidr: '10.1.0.0/24' });
    await admin.patch({ ...POOL, name: 'first' }, { metadata: { annotations: { 'netrule.io/protect': 'true' } } });
    t.regex(await denialOf(clash), /guarded.calico.overlap/);
    const status = async () => describeAdmission(await readAdmission(admin, 'default')).join('\n');
    t.regex(
      await status(),
      /\(deny\) is in force.*\n.*protection from deletion, .*guarded.calico.cidr, .*guarded.cilium.ipam/,
    );

    async function checkFloor() {
      t.regex(await denialOf(cilium({ ipam: 'eni' })), /guarded.cilium.ipam/);
      t.regex(await denialOf(pool('first', { cidr: '10.2.0.0/16' })), /guarded.calico.cidr/);
      await t.throwsAsync(admin.delete({ ...POOL, name: 'first' }), { message: /protected from deletion/ });
      const [denial, words] = await Promise.all([denialOf(clash), status()]);
      t.is(denial, '');
      t.regex(words, /is NOT in force/);
    }
    process.kill(first.pid, 'SIGSTOP');
    await checkFloor();
    process.kill(first.pid, 'SIGCONT');

    // The first still holds the Lease.
    const standby = await startGuard(t, 'deny');
    await eventually(async () => (await admin.get(CONFIGURATION)).webhooks.length === 2);
    await policiesInForce();
    await first.stop('SIGKILL');
    t.regex(await denialOf(clash), /guarded.calico.overlap/);
    await standby.stop();
    await checkFloor();

    await plane.kubectl(['delete', 'lease', '-n', 'netrule-guard', 'netrule-guard']);
    const [{ name: dead }] = (await admin.get(CONFIGURATION)).webhooks;
    await startGuard(t, 'deny');
    await eventually(async () => (await admin.get(CONFIGURATION))?.webhooks?.every(({ name }) => name !== dead));
  },
);

test.serial('the certificate is renewed under the registered CA, and only the registered path answers', async (t) => {
  const clock = new TestClock();
  clock.advance(-170 * DAY);
  await startGuard(t, 'deny', { clock, lease: false });
  await inForce('deny');
  const before = await admin.get(CONFIGURATION);
  const { url, caBundle } = before.webhooks[0].clientConfig;
  const open = async () => {
    const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), ca: atob(caBundle) });
    await once(socket, 'secureConnect');
    t.teardown(() => socket.destroy());
    return socket;
  };
  const daysLeft = async () => (Date.parse((await open()).getPeerCertificate().valid_to) - Date.now()) / DAY;
  t.true((await daysLeft()) < 20);
  clock.advance(170 * DAY);
  await eventually(async () => (await daysLeft()) > 170);
  t.deepEqual(await admin.get(CONFIGURATION), before);

  const socket = await open();
  socket.write('POST /other HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{}');
  t.regex(String(await once(socket, 'data')), /^HTTP\/1.1 400/);
});
