/** `check` on files, `check --cluster`, `status` and the running guard give one answer, on a real API server. */
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import fc from 'fast-check';
import { pino } from 'pino';
import { judgeClusters } from '../../src/cli/judging.js';
import { readStatus } from '../../src/cli/status.js';
import { loadRules } from '../../src/index.js';
import { refOf } from '../../src/kube/objects.js';
import { guardControllers } from '../../src/operator/controllers.js';
import { installationOf } from '../../src/operator/runtime/installation.js';
import { contentIn } from '../../src/operator/runtime/packed.js';
import { runControllers } from '../../src/operator/runtime/run-controllers.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { createAccount, createNamespace, installOpenCrd } from '../support/cluster.js';
import { folderWith, NETRULE, runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { network, ovn, recordOf } from '../support/judging.js';
import { cniConfig, EDITS, guardedObjects } from '../support/guarded-objects.js';

const SEED = Number(process.env.NETRULE_TEST_SEED ?? 1);
const MARKER = 'xyzzy-plugh';
const GUARD = 'netrule-guard';
const make = guardedObjects(MARKER);

const rules = await loadRules();
const plane = await startControlPlane();
const { admin } = plane;
process.env.KUBECONFIG = plane.kubeconfig;
const bin = mkdtempSync(join(tmpdir(), 'netrule-bin-'));
symlinkSync(NETRULE, join(bin, 'netrule'));
const env = {
  HOME: bin,
  KUBECONFIG: plane.kubeconfig,
  PATH: [bin, dirname(plane.kubectlPath), dirname(process.execPath)].join(':'),
};

await plane.kubectl(['apply', '--kustomize', join(PACKAGE_ROOT, 'manifests/guard')]);
const kubeconfig = await plane.kubeconfigFor({ serviceAccount: { namespace: GUARD, name: 'netrule' } });
await Promise.all([
  installOpenCrd(admin, make.pool(), { namespaced: false }),
  installOpenCrd(admin, make.lan()),
  installOpenCrd(admin, make.attachment(), { plural: 'network-attachment-definitions' }),
]);

let [running, logged] = [undefined, ''];

async function startGuard() {
  await running?.stop();
  const log = pino({ level: 'debug' }, { write: (line) => void (logged += line) });
  const controllers = guardControllers(rules, { admission: 'off' });
  running = await runControllers({
    controllers,
    log,
    release: '1',
    kubeconfig,
    env: {},
    namespace: GUARD,
    lease: false,
  });
  await running.started;
}

test.after.always(async () => {
  await running?.stop();
  await plane.stop();
  rmSync(bin, { recursive: true });
});

const store = (object) =>
  admin.update(refOf(object), (live) => ({ ...object, metadata: { ...live?.metadata, ...object.metadata } }));
const run = (command) => promisify(execFile)('/bin/sh', ['-c', command], { env });
const findings = async () => (await readStatus(admin, installationOf({}))).guarded;
const errors = async () => (await findings()).filter(({ severity }) => severity === 'error');
const events = () => admin.list({ apiVersion: 'v1', kind: 'Event' });
async function kept(labelSelector) {
  const objects = await admin.list({ apiVersion: 'v1', kind: 'ConfigMap', namespace: GUARD, labelSelector });
  return JSON.stringify(objects.map(contentIn));
}
const baselines = () => kept('netrule.io/baseline');
const ids = (some) => [...new Set(some.map(({ rule }) => rule))].sort();

async function check(paths, options) {
  const { judgements } = await judgeClusters(paths, options);
  return judgements
    .flatMap(({ decision }) => decision.findings)
    .filter(({ severity, standing }) => severity !== 'note' && !standing);
}

/** Once the guard has taken every stored edit for its baseline, no finding on a change is left. */
const settled = () => eventually(async () => (await findings()).every(({ standing }) => standing));

/** Only these objects, all of them accepted. */
async function beginWith(...objects) {
  await running?.stop();
  for (const object of Object.values(make).map((each) => each())) await admin.delete(refOf(object));
  await plane.kubectl(['delete', 'configmap', '-n', GUARD, '-l', 'netrule.io/baseline']);
  for (const object of objects) await store(object);
  await startGuard();
  await eventually(async () => {
    const stored = await baselines();
    return objects.every(({ kind, metadata }) => !/ConfigMap|Pool/.test(kind) || stored.includes(`"${metadata.name}"`));
  });
}

test.serial(
  'every interface gives the same findings for the same edits, and every undo restores "accepted"',
  async (t) => {
    const accepted = Object.fromEntries(Object.keys(EDITS).map((name) => [name, {}]));
    const filesOf = (folder, values) =>
      Object.fromEntries(Object.entries(values).map(([name, each]) => [`${folder}/${name}.yaml`, make[name](each)]));
    // A cluster says which addresses are advertised and which its Services hold, so the files must say it too.
    const advertisement = { ...make.lan(), kind: 'L2Advertisement', spec: {} };
    await installOpenCrd(admin, advertisement);
    await beginWith(advertisement, ...Object.values(filesOf('', accepted)));
    const holder = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { namespace: 'default', name: 'web' },
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
      status: { loadBalancer: { ingress: [{ ip: '198.51.100.12' }] } },
    };
    await admin.create(holder);
    const status = JSON.stringify({ status: holder.status });
    await plane.kubectl(['patch', 'service', 'web', '--subresource=status', '--type=merge', '--patch', status]);
    t.teardown(() => admin.delete(refOf(holder)));
    const all = Object.entries(EDITS).flatMap(([name, fields]) =>
      Object.entries(fields).flatMap(([field, values]) => values.map((value) => ({ name, field, value }))),
    );
    const [edits] = fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: SEED, numRuns: 1 });
    const seen = { refused: 0, warned: 0 };

    for (const [at, { name, field, value }] of edits.entries()) {
      const title = `${name}.${field} = ${value}`;
      const values = { ...accepted[name], [field]: value };
      const folder = folderWith(t, {
        ...filesOf('old', accepted),
        ...filesOf('new', { ...accepted, [name]: values }),
        'old/web.yaml': holder,
        'new/web.yaml': holder,
        'old/all.yaml': advertisement,
        'new/all.yaml': advertisement,
      });
      const [edited, original] = ['new', 'old'].map((side) => [join(folder, side, `${name}.yaml`)]);
      const ofFiles = await check([join(folder, 'new')], { applied: [join(folder, 'old')] });
      const refusals = ids(ofFiles.filter(({ severity }) => severity === 'error'));
      t.deepEqual(ids(await check(edited, { cluster: true })), ids(ofFiles), title);

      await plane.kubectl(['delete', 'events', '--all', '--all-namespaces', '--wait=false']);
      // A guard that restarts has forgotten its Events. Half of the edits are made while it is down.
      await (at % 2 === 0 ? running.stop() : startGuard());
      await store(make[name](values));
      if (at % 2 === 0) {
        t.deepEqual(ids(await errors()), refusals, `status with no guard: ${title}`);
        await startGuard();
      }
      const expected = at % 2 === 0 ? refusals : ids(ofFiles);
      const reported = async () =>
        ids((await events()).map(({ message }) => ({ rule: /^\[(.*?)\]/.exec(message)[1] })));
      await t.notThrowsAsync(
        eventually(async () => (await reported()).filter((id) => expected.includes(id)).length === expected.length),
        title,
      );
      const refused = (await events()).filter(({ reason }) => reason === 'GuardRefused');
      t.true(
        refused.every(({ message }) => refusals.some((id) => message.startsWith(`[${id}]`))),
        title,
      );
      t.deepEqual(ids(await errors()), refusals, `status: ${title}`);
      t.false(JSON.stringify([await findings(), await events(), await kept(), logged]).includes(MARKER), title);

      if (refusals.length === 0) {
        accepted[name] = values;
        seen.warned += ofFiles.length;
      } else {
        seen.refused++;
        t.deepEqual(await check(original, { cluster: true }), [], `the good file: ${title}`);
        for (const command of (await findings()).flatMap(({ undo = [] }) => undo)) await run(command);
        t.deepEqual(await errors(), [], `after the undo: ${title}`);
        t.true(
          JSON.stringify(await admin.get(refOf(make[name]()))).split(MARKER).length > 2,
          `the undo keeps the rest: ${title}`,
        );
      }
      await settled();
    }
    t.true(seen.refused >= 10 && seen.warned >= 3, JSON.stringify(seen));
  },
);

test.serial('deleting a config and creating it again gets past no rule, and deleting its baseline does', async (t) => {
  await beginWith(make.cilium());
  await admin.delete(refOf(make.cilium()));
  await eventually(async () => (await baselines()).includes('removedAt'));
  await startGuard();
  await store(make.cilium({ ipam: 'crd' }));
  t.deepEqual(ids(await errors()), ['guarded.cilium.ipam']);
  await plane.kubectl(['delete', 'configmap', '-n', GUARD, 'netrule-baseline-cilium-config']);
  await eventually(async () => (await baselines()).includes('"crd"'));
  t.deepEqual(await errors(), []);
});

test.serial('the repair that an Event asks for is accepted', async (t) => {
  await beginWith(make.kubeadm(), make.flannel({ Network: '10.9.0.0/16' }));
  t.like(await errors(), [{ rule: 'guarded.flannel.ipv4.podSubnet', standing: true }]);
  const folder = folderWith(t, { 'repair.yaml': make.flannel() });
  t.deepEqual(await check([join(folder, 'repair.yaml')], { cluster: true }), []);
  await store(make.flannel());
  t.deepEqual(await errors(), []);
  await eventually(async () => !(await baselines()).includes('10.9.0.0'));
});

test.serial('a waiver that is annotated first lets one later change through', async (t) => {
  const waived = (values) => {
    const object = make.cilium(values);
    return { ...object, metadata: { ...object.metadata, annotations: { 'netrule.io/waive': 'guarded.cilium.ipam' } } };
  };
  await beginWith(make.cilium());
  await store(waived({}));
  await startGuard();
  await store(waived({ ipam: 'crd' }));
  await eventually(async () => (await baselines()).includes('"crd"'));
  await store(waived({ ipam: 'kubernetes' }));
  t.deepEqual(ids(await errors()), ['guarded.cilium.ipam']);
});

test.serial('removing an enabled pool is refused until it is back', async (t) => {
  await beginWith(make.pool());
  await admin.delete(refOf(make.pool()));
  t.like(await errors(), [{ object: 'IPPool pods' }]);
  await store(make.pool());
  t.deepEqual(await errors(), []);
});

test.serial('one noisy namespace does not use up the Events', async (t) => {
  await beginWith();
  const broken = (namespace, name) => ({ ...make.attachment({ text: '{' }), metadata: { namespace, name } });
  for (const namespace of ['noisy', 'quiet']) await createNamespace(admin, namespace);
  await Promise.all(Array.from({ length: 80 }, (_, at) => store(broken('noisy', `net-${at}`))));
  await store(broken('quiet', 'net'));
  const inNamespace = async (name) => (await events()).filter(({ metadata }) => metadata.namespace === name).length;
  await eventually(() => inNamespace('quiet'));
  t.true((await inNamespace('noisy')) < 80);
  await plane.kubectl(['delete', 'network-attachment-definitions', '--all', '--all-namespaces', '--wait=false']);
});

test.serial('what the user may not list is never accepted', async (t) => {
  await beginWith(make.cilium());
  const KUBECONFIG = await createAccount(plane, { namespace: 'default', name: 'nobody' }, []);
  const folder = folderWith(t, { 'new.yaml': make.cilium({ ipam: 'crd' }) });
  const checked = runNetrule(folder, 'check new.yaml --cluster', { KUBECONFIG });
  t.is(checked.status, 2);
  t.regex(checked.stderr, /cilium-config cannot be compared.*may not read/);
  const status = runNetrule(folder, 'status', { KUBECONFIG });
  t.not(status.status, 0);
  t.regex(status.stdout, /may not read them: .*ConfigMap cilium-config/);
});

test.serial('the commands use the packs of the guard', async (t) => {
  await beginWith(make.lan());
  const rule =
    'ruleset site for MetalLBPool\nrequire named: metadata.name != "lan"\n  on spec.addresses\n  message "not lan"\n';
  const metadata = { namespace: GUARD, name: 'site', labels: { 'netrule.io/rule-pack': 'true' } };
  await admin.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'site.rule': rule } });
  t.deepEqual(ids(await errors()), ['site.named']);
  await eventually(async () => (await events()).some(({ message }) => message.startsWith('[site.named]')));
  await admin.delete({ apiVersion: 'v1', kind: 'ConfigMap', ...metadata });
});

test.serial('a Network that another operator deploys gets one answer too, and its undo runs', async (t) => {
  await beginWith();
  await plane.kubectl([
    'apply',
    '--server-side',
    '-f',
    join(PACKAGE_ROOT, 'manifests/crds/networks.operator.openshift.io.yaml'),
  ]);
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  const metadata = { namespace: await createNamespace(admin, 'openshift-network-operator'), name: 'applied-cluster' };
  const additionalNetworks = (name) => [{ name, namespace: 'default', type: 'Raw', rawCNIConfig: cniConfig(MARKER) }];
  const good = network({ additionalNetworks: additionalNetworks('storage') });
  const record = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { applied: JSON.stringify(recordOf(good)) } };
  await store(record);
  const refusal = async () => (await readStatus(admin, installationOf({}))).resources[0].refused;

  for (const edit of [ovn({ genevePort: 7000 }), { additionalNetworks: additionalNetworks('Not A Name') }]) {
    const bad = network({ ...good.spec, ...edit });
    const folder = folderWith(t, { 'new.yaml': bad, 'record.yaml': record });
    const ofFiles = await check([join(folder, 'new.yaml')], { applied: [join(folder, 'record.yaml')] });
    t.deepEqual(ids(await check([join(folder, 'new.yaml')], { cluster: true })), ids(ofFiles));
    const { rule } = ofFiles.find(({ severity }) => severity === 'error');
    await store(bad);
    await eventually(async () => (await events()).some(({ message }) => message.includes(`[${rule}]`)));
    const { findings, undo } = await refusal();
    t.true(findings[0].includes(`[${rule}]`));
    t.false(JSON.stringify([findings, undo, await events()]).includes(MARKER));
    for (const command of undo) await run(command);
    t.is(await refusal(), undefined);
  }
});

test.serial(
  'a node that loses the last selected label gives an Event that names it, the label and the peer',
  async (t) => {
    const peer = {
      apiVersion: 'crd.projectcalico.org/v1',
      kind: 'BGPPeer',
      metadata: { name: 'reflectors' },
      spec: { peerSelector: 'has(reflector)' },
    };
    const node = (name, labels) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name, labels } });
    const noMesh = {
      ...peer,
      kind: 'BGPConfiguration',
      metadata: { name: 'default' },
      spec: { nodeToNodeMeshEnabled: false },
    };
    for (const each of [peer, noMesh]) await installOpenCrd(admin, each, { namespaced: false });
    await beginWith(node('heron', { reflector: 'true' }), node('stork', {}), peer, noMesh, make.pool());
    await eventually(async () => (await running.metrics.registry.metrics()).includes('netrule_guarded_refused{'));
    const started = performance.now();
    await store(node('heron', {}));
    const event = await eventually(async () =>
      (await events()).find(({ involvedObject }) => involvedObject.kind === 'BGPPeer'),
    );
    t.log(`the Event came after ${Math.round(performance.now() - started)} ms`);
    t.like(event, { reason: 'GuardRefused', involvedObject: { name: 'reflectors' } });
    t.regex(event.message, /Node heron lost the label reflector/);

    await eventually(async () => (await baselines()).includes('heron'));
    await startGuard();
    const [finding] = await errors();
    t.like(finding, { object: 'BGPPeer reflectors', causes: ['Node heron lost the label reflector'] });
    for (const command of finding.undo) await run(command);
    t.deepEqual(await errors(), []);
  },
);
