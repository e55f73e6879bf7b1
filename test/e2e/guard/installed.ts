/** The guard as its manifests install it: protection, packs, what it writes, and its removal. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { BINDING, POLICY } from '../../../src/admission/policy.js';
import { WEBHOOKS } from '../../../src/admission/webhook.js';
import { CONFIG_MAP, refOf } from '../../../src/kube/objects.js';
import { cilium, pool, QUIET } from '../../support/admission.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { network, ovn, recordOf } from '../../support/judging.js';
import { RECORD } from '../../support/operator.js';
import { blocksOf, runSnippets } from '../../support/snippets.js';
import {
  ACCOUNT,
  admin,
  denialOf,
  inForce,
  kubectl,
  MANIFESTS,
  plane,
  policiesInForce,
  serveKinds,
  startGuard,
  store,
  upstream,
} from './scene.js';

const PROTECT = { 'netrule.io/protect': 'true' };
const protectedCilium = (namespace) => ({
  ...cilium({ ipam: 'kubernetes' }),
  metadata: { namespace, name: 'cilium-config', annotations: PROTECT },
});
const remove = (...args) => kubectl('delete', '--dry-run=server', ...args);

test.serial('a namespace cannot take a protected object with it, and says which it is', async (t) => {
  await serveKinds();
  const namespace = await createNamespace(admin, 'tenant');
  const attachment = {
    apiVersion: 'k8s.cni.cncf.io/v1',
    kind: 'NetworkAttachmentDefinition',
    metadata: { namespace, name: 'storage', annotations: PROTECT },
    spec: {},
  };
  const unguarded = { ...CONFIG_MAP, metadata: { namespace, name: 'other', annotations: PROTECT } };
  await store(t, protectedCilium(namespace), attachment, unguarded);
  await startGuard(t, 'warn');
  await inForce('warn');
  t.deepEqual(await remove('configmap', 'other', '-n', namespace), QUIET);

  const ref = { apiVersion: 'v1', kind: 'Namespace', name: namespace };
  await admin.delete(ref);
  const says = async (words) => JSON.stringify((await admin.get(ref)).status).includes(words);
  await eventually(() => says('NetworkAttachmentDefinition tenant/storage is protected from deletion'));
  await eventually(() => says('ConfigMap tenant/cilium-config is protected from deletion'));
  t.truthy(await admin.get(refOf(protectedCilium(namespace))));
  t.deepEqual(
    await kubectl('annotate', '--overwrite', '-n', namespace, 'configmap/cilium-config', 'netrule.io/protect=false'),
    QUIET,
  );
  await eventually(async () => !(await admin.get(refOf(protectedCilium(namespace)))));
});

test.serial(
  'deleting a guarded kind’s CRD draws a warning, and is denied while it holds a protected object',
  async (t) => {
    await serveKinds();
    await startGuard(t, 'warn');
    await inForce('warn');
    const crd = ['crd', 'ippools.crd.projectcalico.org'];
    t.regex((await remove(...crd)).stderr, /^Warning: .*also deletes every IPPool/);
    const packed = { 'projectcalico.org/metadata': JSON.stringify({ annotations: PROTECT }) };
    await store(t, pool('kept', { cidr: '10.1.0.0/16' }, packed));
    t.regex((await remove('ippools.crd.projectcalico.org', 'kept')).stderr, /IPPool kept is protected/);
    await eventually(async () => /a protected IPPool would go with it/.test((await remove(...crd)).stderr));
  },
);

test.serial('beside the upstream operator, it judges the Network against that operator’s record', async (t) => {
  await serveKinds();
  const { apiVersion, kind, ...metadata } = RECORD;
  await store(t, { apiVersion, kind, metadata, data: { applied: JSON.stringify(recordOf(network())) } }, network());
  await startGuard(t, 'deny');
  await inForce('deny', 'ovn.overlay.genevePort');
  const moved = network(ovn({ genevePort: 7000 }));
  t.regex(await denialOf(moved), /ovn.overlay.genevePort/);
  const live = await upstream.patch(refOf(moved), { spec: moved.spec });
  const fieldSelector = `involvedObject.uid=${live.metadata.uid},reason=GuardRefused`;
  const event = await eventually(async () => (await admin.list({ apiVersion: 'v1', kind: 'Event', fieldSelector }))[0]);
  t.regex(event.message, /genevePort/);
  t.is(live.status, undefined);
  t.is(await denialOf(network()), '');
  t.true((await remove('network.operator', 'cluster')).ok, 'the guard protects only what is annotated');
});

test.serial('the tutorial guards a new kind, through to a refusal at kubectl apply', async (t) => {
  await startGuard(t, 'deny');
  await installOpenCrd(admin, { apiVersion: 'kubeovn.io/v1', kind: 'Subnet' }, { namespaced: false });
  const env = { KUBECONFIG: plane.kubeconfig, PATH: `${dirname(plane.kubectlPath)}:${process.env.PATH}` };
  const folder = runSnippets(t, 'docs/guard-a-kind.md', env);
  t.true(readFileSync(join(folder, 'kube-ovn/rules/subnet.rule'), 'utf8').trimEnd().split('\n').length <= 15);
  await inForce('deny', 'kubeOvn.cidrBlock');
  const { stderr } = await kubectl('apply', '--dry-run=server', '-f', join(folder, 'moved.yaml'));
  const [shown] = blocksOf('docs/guard-a-kind.md').filter(({ info }) => info === 'text');
  t.true(stderr.includes(shown.text.split('denied request: ')[1].trim()), stderr);
});

test.serial('it has written only admission’s objects, Events, and in its own namespace', async (t) => {
  await startGuard(t, 'deny');
  await inForce('deny');
  const user = `system:serviceaccount:${ACCOUNT.namespace}:${ACCOUNT.name}`;
  const written = plane
    .auditEvents()
    .filter((event) => event.user.username === user && event.objectRef.namespace !== ACCOUNT.namespace)
    .map(({ objectRef }) => objectRef.resource);
  t.deepEqual([...new Set(written)].filter((each) => each !== 'events').sort(), [
    'validatingadmissionpolicies',
    'validatingadmissionpolicybindings',
    'validatingwebhookconfigurations',
  ]);
});

test.serial('kubectl delete -k removes it, and all that it published', async (t) => {
  await store(t, protectedCilium('kube-system'));
  await startGuard(t, 'deny');
  await inForce('deny');
  // It still runs, as a pod does for a moment.
  await plane.kubectl(['delete', '--kustomize', MANIFESTS, '--wait=false']);
  const published = () => Promise.all([POLICY, BINDING, WEBHOOKS].map((kind) => admin.list(kind)));
  await eventually(async () => (await published()).flat().length === 0);
  await policiesInForce();
  t.deepEqual(await remove('configmap', 'cilium-config', '-n', 'kube-system'), QUIET);
});
