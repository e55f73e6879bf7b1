/** `manifests/guard` on a real API server, under its own ServiceAccount. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import once from 'lodash/once.js';
import { admissionOf, BINDING, POLICY } from '../../src/admission/policy.js';
import { loadRules } from '../../src/index.js';
import { refOf } from '../../src/kube/objects.js';
import { guardControllers } from '../../src/operator/controllers.js';
import { runControllers } from '../../src/operator/runtime/run-controllers.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { createNamespace, installOpenCrd, testLog } from '../support/cluster.js';
import { folderWith, runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { network, ovn, recordOf } from '../support/judging.js';
import { blocksOf, runSnippets } from '../support/snippets.js';

const ACCOUNT = { namespace: 'netrule-guard', name: 'netrule' };
const MANIFESTS = join(PACKAGE_ROOT, 'manifests/guard');
const REAL_CRDS = join(PACKAGE_ROOT, '../shared/guarded/crds');
const CASES = readFileSync(join(PACKAGE_ROOT, 'test/data/guarded.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const rules = await loadRules();
const plane = await startControlPlane({ audit: true, controllerManager: true });
const { admin } = plane;
let running;

await plane.kubectl(['apply', '--kustomize', MANIFESTS]);
const kubeconfig = await plane.kubeconfigFor({ serviceAccount: ACCOUNT });

async function startGuard(admission) {
  await running?.stop();
  const controllers = guardControllers(rules, { admission });
  const lease = { name: 'netrule-guard' };
  running = await runControllers({
    controllers,
    log: testLog,
    release: '1',
    kubeconfig,
    env: {},
    namespace: ACCOUNT.namespace,
    lease,
  });
  await running.started;
}

/** Calico's API server shows its CRD under another group. Only the CRD is here. */
const stored = (object) => ({
  ...object,
  apiVersion: object.apiVersion.replace('projectcalico.org/v3', 'crd.projectcalico.org/v1'),
});
const objectsIn = (file) => (file?.items ?? (file ? [file] : [])).map(stored);

/** The guard lets the upstream operator's account write anything, which is how a test stores what would be denied. */
await createNamespace(admin, 'openshift-network-operator');
await plane.kubectl([
  'create',
  'clusterrolebinding',
  'upstream',
  '--clusterrole=cluster-admin',
  '--serviceaccount=openshift-network-operator:default',
]);
const store = (object) =>
  plane.kubectl(
    [
      'apply',
      '--server-side',
      '--force-conflicts',
      '--validate=false',
      '--as=system:serviceaccount:openshift-network-operator:default',
      '-f',
      '-',
    ],
    JSON.stringify(object),
  );

/** The refusal of a dry run, if there is one. */
async function refusalOf(object) {
  const live = await admin.get(refOf(object));
  const sent = { ...object, metadata: { ...object.metadata, resourceVersion: live?.metadata.resourceVersion } };
  return (live ? admin.replace(sent, { dryRun: true }) : admin.create(sent, { dryRun: true })).then(
    () => undefined,
    ({ message }) => message,
  );
}

const eventsOn = async ({ metadata }, reason) =>
  (
    await admin.list({
      apiVersion: 'v1',
      kind: 'Event',
      fieldSelector: `involvedObject.uid=${metadata.uid},reason=${reason}`,
    })
  ).map(({ message }) => message);

const gauge = async (resource) =>
  (await running.metrics.registry.getSingleMetric('netrule_guarded_refused').get()).values.find(
    ({ labels }) => labels.resource === resource,
  ).value;

const flannel = (config, annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name: 'kube-flannel-cfg', annotations },
  data: {
    'net-conf.json': JSON.stringify({ Network: '10.244.0.0/16', Backend: { Type: 'vxlan' }, ...config }, null, 2),
  },
});

test.after.always(async () => {
  await running?.stop();
  await plane.stop();
});

const badPool = (name) => ({
  apiVersion: 'crd.projectcalico.org/v1',
  kind: 'IPPool',
  metadata: { name },
  spec: { cidr: '10.1.0.1/16' },
});

/** Stores a pool that breaks a rule, and returns what the guard reports. */
async function reportOf(pool) {
  await store(pool);
  const live = await admin.get(refOf(pool));
  return eventually(async () => (await eventsOn(live, 'GuardRefused'))[0]);
}

/** The API server loads policies in batches, so once a new one is in force, those stored before it are too. */
async function policiesInForce() {
  const marker = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'default', name: 'marker' } };
  const { policy, binding } = admissionOf({
    name: 'marker',
    mode: 'deny',
    operations: ['CREATE'],
    resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], resourceNames: ['marker'] }],
    matchConditions: [],
    variables: [],
    validations: [{ expression: 'false' }],
  });
  for (const object of [policy, binding]) await admin.create(object);
  await eventually(() => refusalOf(marker), { timeoutMs: 120_000 });
  for (const object of [binding, policy]) await admin.delete(refOf(object));
}

/** Starts the guard, and only then installs the CRDs. */
const guarding = once(async () => {
  await startGuard('deny');
  const real = existsSync(REAL_CRDS) ? readdirSync(REAL_CRDS) : [];
  for (const file of real) await plane.kubectl(['apply', '--server-side', '-f', join(REAL_CRDS, file)]);
  for (const { group, versions, kind, plural, namespaced } of rules.program.resources.filter(
    (each) => each.guarded && each.group,
  ))
    if (!real.includes(`${group}_${plural}.yaml`))
      await installOpenCrd(admin, { apiVersion: `${group}/${versions[0]}`, kind }, { namespaced, plural });
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  // There is one for each guarded resource, and two on deletion.
  await eventually(
    async () => {
      const policies = (await admin.list(POLICY)).filter(({ metadata }) => !metadata.name.endsWith('.warnings'));
      const inForce = policies.filter(({ spec }) => spec.validations[0].expression !== 'true');
      return inForce.length >= rules.program.resources.filter(({ guarded }) => guarded).length + 2;
    },
    { intervalMs: 500 },
  );
  await policiesInForce();
});

/** Has a Flannel config with the host-gw backend stored, which the guard has seen. */
async function guardingFlannel() {
  await guarding();
  if (await admin.get(refOf(flannel({})))) return;
  await store(flannel({ Backend: { Type: 'host-gw' } }));
  await startGuard('deny');
}

async function protectFlannel() {
  await guardingFlannel();
  await admin.patch(refOf(flannel({})), { metadata: { annotations: { 'netrule.io/protect': 'true' } } });
}

test.serial('a CRD that appears after the guard has started is picked up', async (t) => {
  await guarding();
  t.regex(await reportOf(badPool('late')), /hostBits.*host bits set/);
  t.is(await gauge('CalicoIPPool'), 1);
  await admin.delete(refOf(badPool('late')));
  await eventually(async () => (await gauge('CalicoIPPool')) === 0);
});

test.serial(
  'admission denies nine in ten of the rejected cases and no other, and the guard reports the rest',
  async (t) => {
    await guarding();
    const missed = [];
    const rejected = CASES.filter(({ expect }) => expect === 'rejected');
    for (const { name, expect, files } of CASES) {
      const [before, after] = [objectsIn(files['old.json']), objectsIn(files['new.json'])];
      for (const { metadata } of [...before, ...after])
        if (metadata.namespace) await createNamespace(admin, metadata.namespace);
      for (const object of before) await store(object);
      const firstRefusal = async () => (await Promise.all(after.map(refusalOf))).find(Boolean);
      // A policy holds the other objects that its rules read, and for a moment those are still the last case's.
      if (expect !== 'rejected')
        await t.notThrowsAsync(
          eventually(async () => !(await firstRefusal()), { timeoutMs: 30_000 }),
          name,
        );
      else if (!(await eventually(firstRefusal, { timeoutMs: 8000 }).catch(() => {}))) {
        missed.push(name);
        for (const object of after) await store(object);
        const live = await Promise.all(after.map((object) => admin.get(refOf(object))));
        await t.notThrowsAsync(
          eventually(async () => (await Promise.all(live.map((each) => eventsOn(each, 'GuardRefused')))).flat().length),
          name,
        );
      }
      for (const object of [...before, ...after]) await admin.delete(refOf(object));
    }
    t.log(`left to the guard: ${missed.join(', ')}; ${rejected.length - missed.length} of ${rejected.length} denied`);
    t.true(missed.length <= rejected.length / 10, missed.join(', '));
  },
);

test.serial('a refusal names its rule, and a waiver counts only for the edit that adds it', async (t) => {
  await guarding();
  await admin.create(flannel({}));
  const backend = (Type, annotations) => flannel({ Backend: { Type } }, annotations);
  t.regex(await refusalOf(backend('host-gw')), /guarded.flannel.Type: .*cannot reach each other/);
  const waiver = { 'netrule.io/waive': 'guarded.flannel.Type' };
  t.is(await refusalOf(backend('host-gw', waiver)), undefined);
  const live = await admin.replace(backend('host-gw', waiver));
  await eventually(async () => (await eventsOn(live, 'RuleWaived')).length);
  t.regex(await refusalOf(backend('wireguard', waiver)), /guarded.flannel.Type/);
});

test.serial('a change that went round admission is reported until it is undone', async (t) => {
  await guardingFlannel();
  const good = await admin.get(refOf(flannel({})));
  await store(flannel({ Network: '10.9.0.0/16', Backend: { Type: 'host-gw' } }));
  t.regex(await eventually(async () => (await eventsOn(good, 'GuardRefused'))[0]), /guarded.flannel.ipv4.Network/);
  await eventually(async () => (await gauge('FlannelConfig')) === 1);
  await store(flannel({ Backend: { Type: 'host-gw' } }));
  await eventually(async () => (await gauge('FlannelConfig')) === 0);
});

test.serial('check --cluster judges a file against the stored object, and status lists findings', async (t) => {
  await guardingFlannel();
  const env = { KUBECONFIG: plane.kubeconfig };
  const folder = folderWith(t, { 'new.yaml': flannel({ Network: '10.9.0.0/16', Backend: { Type: 'host-gw' } }) });
  t.regex(runNetrule(folder, 'check new.yaml --cluster', env).stdout, /^rejected: 1 unsafe change/);
  t.is(runNetrule(folder, 'check new.yaml --cluster --waive guarded.flannel.ipv4.Network', env).status, 0);
  t.is(runNetrule(folder, 'status', env).status, 0);
  await store(badPool('odd'));
  const { status, stdout } = runNetrule(folder, 'status', env);
  t.is(status, 1);
  t.regex(stdout, /IPPool odd: error\[guarded.calico.hostBits\]/);
});

test.serial('a protected object cannot be deleted', async (t) => {
  await protectFlannel();
  await t.throwsAsync(admin.delete(refOf(flannel({}))), { message: /protected from deletion/ });
});

test.serial('beside the upstream operator, it judges the Network against that operator’s record', async (t) => {
  await guarding();
  await plane.kubectl([
    'apply',
    '--server-side',
    '-f',
    join(PACKAGE_ROOT, 'manifests/crds/networks.operator.openshift.io.yaml'),
  ]);
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  const metadata = { namespace: 'openshift-network-operator', name: 'applied-cluster' };
  await admin.create({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata,
    data: { applied: JSON.stringify(recordOf(network())) },
  });
  await store(network());
  const moved = network(ovn({ genevePort: 7000 }));
  t.regex(await eventually(() => refusalOf(moved)), /ovn.overlay.genevePort/);
  await store(moved);
  const live = await admin.get(refOf(moved));
  t.regex(await eventually(async () => (await eventsOn(live, 'GuardRefused'))[0]), /genevePort/);
  t.is(live.status, undefined);
});

test.serial('the tutorial guards a new kind, through to a refusal at kubectl apply', async (t) => {
  await guarding();
  await installOpenCrd(admin, { apiVersion: 'kubeovn.io/v1', kind: 'Subnet' }, { namespaced: false });
  const env = { KUBECONFIG: plane.kubeconfig, PATH: `${dirname(plane.kubectlPath)}:${process.env.PATH}` };
  const afterPack = () =>
    eventually(async () => (await admin.get({ ...BINDING, name: 'netrule-guard.kube-ovn-subnet' })) !== undefined);
  const folder = runSnippets(t, 'docs/guard-a-kind.md', env);
  t.true(readFileSync(join(folder, 'kube-ovn/rules/subnet.rule'), 'utf8').trimEnd().split('\n').length <= 15);
  await afterPack();
  const refusal = () =>
    plane.kubectl(['apply', '--dry-run=server', '-f', join(folder, 'moved.yaml')]).then(
      () => {},
      ({ message }) => message,
    );
  const [shown] = blocksOf('docs/guard-a-kind.md').filter(({ info }) => info === 'text');
  t.true((await eventually(refusal)).includes(shown.text.split('denied request: ')[1].trim()));
});

test.serial('it has written only policies, Events and its Lease', async (t) => {
  await guarding();
  await reportOf(badPool('audited'));
  const user = `system:serviceaccount:${ACCOUNT.namespace}:${ACCOUNT.name}`;
  const written = plane
    .auditEvents()
    .filter((event) => event.user.username === user)
    .map(({ objectRef }) => objectRef.resource);
  t.deepEqual([...new Set(written)].filter((each) => each !== 'leases').sort(), [
    'events',
    'validatingadmissionpolicies',
    'validatingadmissionpolicybindings',
  ]);
});

test.serial('kubectl delete -k removes it, and its policies with it', async (t) => {
  await protectFlannel();
  await running.stop();
  await plane.kubectl(['delete', '--kustomize', MANIFESTS, '--wait=false']);
  await eventually(async () => (await admin.list(POLICY)).length + (await admin.list(BINDING)).length === 0);
  await t.notThrowsAsync(eventually(() => admin.delete(refOf(flannel({})))));
});
