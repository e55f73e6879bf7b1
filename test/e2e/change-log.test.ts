/** The change log, as the guard keeps it under its own ServiceAccount. */
import anyTest from 'ava';
import { stringify } from 'yaml';
import { loadRules } from '../../src/index.js';
import { CONFIG_MAP, refOf } from '../../src/kube/objects.js';
import { LOG_NAME, readLog } from '../../src/operator/changes/change-log.js';
import { guardControllers } from '../../src/operator/controllers.js';
import { runControllers } from '../../src/operator/runtime/run-controllers.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { testLog } from '../support/cluster.js';
import { runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';

const test = anyTest.serial;
const namespace = 'netrule-guard';
const plane = await startControlPlane();
const { admin } = plane;
await plane.kubectl(['apply', '--kustomize', 'manifests/guard']);
const kubeconfig = await plane.kubeconfigFor({ serviceAccount: { namespace, name: 'netrule' } });

const PROXY = { ...CONFIG_MAP, namespace: 'kube-system', name: 'kube-proxy' };
const NODE = { apiVersion: 'v1', kind: 'Node', name: 'a' };
const config = (more) => stringify({ kind: 'KubeProxyConfiguration', ...more });
const edit = (fieldManager, data) => admin.patch(PROXY, { data }, { fieldManager });
const setStatus = (ref, status) => admin.patch(ref, { status }, { subresource: 'status' });
const netrule = (line) => runNetrule('.', line, { KUBECONFIG: plane.kubeconfig });

async function daemonSet(name, mounts) {
  const pod = { containers: [{ name, image: 'image:1' }], volumes: [{ name: 'config', configMap: { name: mounts } }] };
  const spec = { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec: pod } };
  const metadata = { namespace: 'kube-system', name };
  const ref = refOf(await admin.create({ apiVersion: 'apps/v1', kind: 'DaemonSet', metadata, spec }));
  await setStatus(ref, { desiredNumberScheduled: 3, numberAvailable: 3 });
  return ref;
}

await admin.create({
  ...CONFIG_MAP,
  metadata: { namespace: PROXY.namespace, name: PROXY.name },
  data: { 'config.conf': config() },
});
await admin.create({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name: 'a', labels: { rack: '1' } },
  status: { nodeInfo: { bootID: '1', kubeletVersion: 'v1.33.0' } },
});
const [proxy, unrelated] = [await daemonSet('proxy', PROXY.name), await daemonSet('logs', 'other')];

let guard;
async function startGuard() {
  const controllers = guardControllers(await loadRules(), { admission: 'off' });
  guard = await runControllers({
    controllers,
    log: testLog,
    release: '1',
    kubeconfig,
    env: {},
    namespace,
    lease: { name: namespace },
  });
  await eventually(async () => (await readLog(admin, namespace)).savedAt);
}
await startGuard();
test.after.always(() => guard.stop().then(() => plane.stop()));

const entries = async () => (await readLog(admin, namespace)).entries;
const entry = (fits) => eventually(async () => (await entries()).findLast(fits));

test('what was there at the start is no change, and a guard without agents does not call the cluster healthy', async (t) => {
  t.deepEqual(await entries(), []);
  const { status, stdout } = netrule('status');
  t.is(status, 0);
  t.regex(stdout, /traffic is not being checked\n {2}no agent is deployed.*manifests\/probes\n/);
  t.notRegex(stdout, /healthy/);
});

test('an edit has its manager, its fields, the rules that object and an undo, and no free text', async (t) => {
  await edit('typist', { 'config.conf': config({ mode: 'ipvs', nodePortAddresses: ['10.0.0.0/8'], note: 'hunter2' }) });
  t.like(await entry(({ manager }) => manager === 'typist'), {
    name: 'kube-system/kube-proxy',
    fields: [{ path: 'data["config.conf"].mode', from: 'unset', to: 'ipvs' }, { to: '["10.0.0.0/8"]' }],
    rules: ['guarded.kubeProxy.modeChange'],
    isMounted: true,
  });
  await edit('keyholder', { 'kubeconfig.conf': 'hunter3' });
  t.like(await entry(({ manager }) => manager === 'keyholder'), {
    fields: [{ path: 'data["kubeconfig.conf"]', to: undefined }],
    undo: undefined,
  });
  t.notRegex(JSON.stringify(await readLog(admin, namespace)), /hunter/);
  t.regex(
    netrule('history').stdout,
    /edited by typist.*\n.*mode: unset -> ipvs\n.*\n {4}undo: kubectl get configmap kube-proxy/,
  );
});

test('a workload is followed if it mounts a guarded ConfigMap, whether its pods are deleted or its template changes', async (t) => {
  for (const ref of [unrelated, proxy]) for (const numberAvailable of [2, 3]) await setStatus(ref, { numberAvailable });
  t.like(await entry(({ action }) => action === 'restarted'), {
    name: 'kube-system/proxy',
    uses: ['ConfigMap kube-system/kube-proxy'],
  });
  for (const { name } of [unrelated, proxy])
    await plane.kubectl(['set', 'image', '-n', 'kube-system', `daemonset/${name}`, '*=image:2']);
  t.like(await entry(({ manager }) => manager === 'kubectl-set'), {
    fields: [{ path: 'images.proxy', from: 'image:1', to: 'image:2' }],
    undo: 'kubectl rollout undo daemonset/proxy -n kube-system',
  });
  t.false((await entries()).some(({ name }) => name.endsWith('logs')));
});

test('the log outlasts a restart, and has what changed while the guard was down', async (t) => {
  const before = await entries();
  await guard.stop();
  t.like(netrule('status'), { status: 2 });
  await edit('night-shift', { 'config.conf': config({ mode: 'ipvs' }) });
  await admin.patch(NODE, { metadata: { labels: { rack: null, zone: 'b' } } }, { fieldManager: 'labeller' });
  await setStatus(NODE, { nodeInfo: { bootID: '2', kubeletVersion: 'v1.34.0' } });
  await startGuard();
  t.regex((await entry(({ manager }) => manager === 'night-shift')).undo, /nodePortAddresses=\["10\.0\.0\.0\/8"\]/);
  t.is((await entry(({ manager }) => manager === 'labeller')).undo, 'kubectl label node a --overwrite rack=1 zone-');
  t.like(await entry(({ action }) => action === 'rebooted'), {
    name: 'a',
    fields: [{ from: 'v1.33.0', to: 'v1.34.0' }],
  });
  const after = await entries();
  t.is(after.length, before.length + 3);
  t.true(before.every((old) => after.some(({ at }) => at === old.at)));
});

test('a log that was damaged is written again at the next change', async (t) => {
  await admin.patch({ ...CONFIG_MAP, namespace, name: LOG_NAME }, { binaryData: { 'content.json.gz': 'AAAA' } });
  t.is(netrule('history --changes').stdout, 'none has been seen\n');
  await admin.delete(PROXY);
  t.like(await entry(({ action }) => action === 'deleted'), { kind: 'ConfigMap' });
  t.truthy(await entry(({ manager }) => manager === 'typist'));
});
