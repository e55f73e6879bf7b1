import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';
import { BINDING, LIFT_ANNOTATION, POLICY, POLICY_LABEL } from '../../../src/admission/policy.js';
import { FIELD_MANAGER } from '../../../src/operator/manage/sources.js';
import { PACK_LABEL } from '../../../src/rulebook/rule-pack.js';
import { ACCOUNT, answerProbe } from '../../../tools/local-cluster.js';
import { eventually } from '../../support/eventually.js';
import { startFaultProxy } from '../../support/fault-proxy.js';
import { ADDONS, configMap, NETWORK, NETWORK_CONFIG, RECORD } from '../../support/operator.js';
import { admin, cluster, programs } from './scene.js';

/** What an administrator sees. */
async function kubectl(...args: string[]): Promise<{ ok: boolean; stderr: string }> {
  const env = { HOME: cluster.folder, KUBECONFIG: cluster.kubeconfig };
  return promisify(execFile)(programs.kubectl, args, { env }).then(
    ({ stderr }) => ({ ok: true, stderr }),
    ({ stderr }) => ({ ok: false, stderr }),
  );
}

const patch = (spec, resource = 'network.operator') =>
  kubectl('patch', resource, 'cluster', '--type=merge', '-p', JSON.stringify({ spec }));
const ovn = (ovnKubernetesConfig) => ({ defaultNetwork: { ovnKubernetesConfig } });
const applied = async () => (await cluster.applied()).defaultNetwork.ovnKubernetesConfig;
const QUIET = { ok: true, stderr: '' };

const isDenied = (spec, words: RegExp, ref = NETWORK) =>
  admin.patch(ref, { spec }, { dryRun: true }).then(
    () => false,
    ({ message }) => words.test(message),
  );

/** A policy is in force a moment after it is stored, and only for one version of the record. */
const inForce = () => eventually(() => isDenied(ovn({ genevePort: 7000 }), /genevePort/), { intervalMs: 100 });
const start = (admission) => cluster.startOperator({ options: { admission } });
const published = (kind) => admin.list({ ...kind, labelSelector: POLICY_LABEL });
const policyWrites = () => cluster.writes().filter(({ objectRef }) => /^validatingadmission/.test(objectRef.resource));

test.serial('by default an unsafe edit is stored with a warning, and its undo has none', async (t) => {
  const spec = {
    networkType: 'OVNKubernetes',
    clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
    serviceNetwork: ['172.30.0.0/16'],
  };
  await admin.create({ apiVersion: NETWORK_CONFIG.apiVersion, kind: 'Network', metadata: { name: 'cluster' }, spec });
  await start(undefined);
  await cluster.exists(RECORD);
  const unsafe = JSON.stringify({ spec: ovn({ genevePort: 6082 }) });
  const trial = () => kubectl('patch', 'network.operator', 'cluster', '--type=merge', '--dry-run=server', '-p', unsafe);
  await eventually(async () => (await trial()).stderr, { intervalMs: 500 });

  const { ok, stderr } = await patch(ovn({ genevePort: 6082 }));
  t.true(ok);
  t.regex(stderr, /^Warning: .*ovn\.overlay\.genevePort: genevePort cannot change on a running cluster: nodes on/);
  await cluster.condition(NETWORK, 'Degraded', 'True', /genevePort/);
  t.deepEqual(await patch(ovn({ genevePort: 6081 })), QUIET);
  t.true((await patch(ovn({ genevePort: 6083 }))).ok);
});

test.serial('deny refuses it, and lets through metadata, status and the undo of what is stored', async (t) => {
  await start('deny');
  await inForce();
  const { ok, stderr } = await patch(ovn({ genevePort: 6084 }));
  t.false(ok);
  t.regex(stderr, /denied request: ovn\.overlay\.genevePort: genevePort cannot change on a running cluster/);

  // The stored spec is still the refused one.
  t.deepEqual(await kubectl('label', 'network.operator', 'cluster', 'team=net'), QUIET);
  await t.notThrowsAsync(admin.patch(NETWORK, { status: { version: 'x' } }, { subresource: 'status', dryRun: true }));
  await t.notThrowsAsync(admin.delete(NETWORK, { dryRun: true }));
  const asOperator = '--as=system:serviceaccount:openshift-network-operator:netrule';
  const edit = JSON.stringify({ spec: { logLevel: 'Debug' } });
  t.true(await isDenied({ logLevel: 'Debug' }, /genevePort/));
  t.deepEqual(
    await kubectl('patch', 'network.operator', 'cluster', asOperator, '--dry-run=server', '--type=merge', '-p', edit),
    QUIET,
  );
  await t.notThrowsAsync(admin.patch(NETWORK, JSON.parse(edit), { dryRun: true, fieldManager: FIELD_MANAGER }));
  t.deepEqual(await patch(ovn({ genevePort: null })), QUIET);
});

test.serial(
  'Network.config is judged against the record that it feeds, and the addons by their own rules',
  async (t) => {
    const moved = { serviceNetwork: ['172.31.0.0/16'] };
    await eventually(() => isDenied(moved, /pools\.change\.servicePool/, NETWORK_CONFIG));
    t.false(await isDenied({ clusterNetwork: [{ cidr: '10.128.0.0/13', hostPrefix: 23 }] }, /^/, NETWORK_CONFIG));
    t.false(await isDenied(moved, /^/), 'on Network.operator, the field is overwritten anyway');

    const { name, ...kind } = ADDONS;
    const addons = { ...kind, metadata: { name }, spec: { multusDynamicNetworks: {} } };
    const refusal = await eventually(() => admin.create(addons, { dryRun: true }).then(() => '', String));
    t.regex(refusal, /addons\.multusDynamicNetworks\.needsMultus/);
  },
);

test.serial('a whole MTU migration passes in deny mode', async (t) => {
  t.regex((await patch(ovn({ mtu: 8900 }))).stderr, /ovn\.overlay\.mtu: mtu cannot change from 1400 to 8900/);
  const migration = (from) => ({ migration: { mtu: { network: { from, to: 8900 }, machine: { to: 9000 } } } });
  t.regex((await patch(migration(1300))).stderr, /startsFromApplied/);
  t.deepEqual(await patch(migration(1400)), QUIET);
  await eventually(async () => (await applied()).mtu === 8900);
  await eventually(() => isDenied({ migration: null, ...ovn({ mtu: 1300 }) }, /from 8900 to 1300/));

  // The policy still knows hosts of 1500: only the probe that this edit starts can say otherwise.
  t.deepEqual(await patch({ migration: null, ...ovn({ mtu: 8900 }) }), QUIET);
  await cluster.condition(NETWORK, 'Progressing', 'True', /mtu-prober/);
  await answerProbe(cluster, 9000);
  await eventually(async () => !(await cluster.applied()).migration);
  await eventually(() => isDenied(ovn({ mtu: 1400 }), /from 8900 to 1400/));
});

test.serial('a change is forced with the operator down', async (t) => {
  await cluster.stopOperator();
  t.true(await isDenied(ovn({ genevePort: 6082 }), /genevePort/));
  const record = ['-n', RECORD.namespace, 'configmap', RECORD.name];
  t.deepEqual(await kubectl('annotate', ...record, `${LIFT_ANNOTATION}=`), QUIET);
  await eventually(async () => !(await isDenied(ovn({ genevePort: 6082 }), /^/)));
  t.deepEqual(await patch(ovn({ genevePort: 6082 })), QUIET);
  t.deepEqual(await kubectl('delete', ...record), QUIET);

  await start('deny');
  await eventually(async () => (await applied()).genevePort === 6082);
  t.is((await applied()).mtu, 8900);
  await eventually(() => isDenied(ovn({ genevePort: 6081 }), /genevePort/));
});

test.serial('the annotation lifts the policy while the operator runs, too', async (t) => {
  const annotate = (value) => admin.patch(RECORD, { metadata: { annotations: { [LIFT_ANNOTATION]: value } } });
  const { metadata } = await annotate('');
  const policy = { ...POLICY, name: 'netrule.networks.operator.openshift.io' };
  await eventually(async () =>
    JSON.stringify((await admin.get(policy)).spec).includes(`\\"${metadata.resourceVersion}\\"`),
  );
  await eventually(async () => !(await isDenied(ovn({ genevePort: 6081 }), /^/)));
  t.deepEqual(await patch(ovn({ genevePort: 6081 })), QUIET);
  await admin.delete(RECORD);
  await eventually(async () => (await applied()).genevePort === 6081);
  await inForce();
});

test.serial('a restart rewrites nothing, and a rule pack is published', async (t) => {
  await eventually(() => isDenied({ serviceNetwork: ['172.31.0.0/16'] }, /servicePool/, NETWORK_CONFIG));
  const before = policyWrites().length;
  await start('deny');
  // A binding is written after its policy, so once each is back the new process has passed over them all.
  const names = (await published(BINDING)).map(({ metadata }) => metadata.name);
  for (const name of names) await admin.delete({ ...BINDING, name });
  await eventually(() => policyWrites().length >= before + names.length);
  const since = policyWrites().slice(before);
  t.deepEqual(
    since.map(({ verb, objectRef }) => `${verb} ${objectRef.resource}`),
    names.map(() => 'create validatingadmissionpolicybindings'),
  );

  const rule = 'ruleset site for Network\n\nfreeze spec.logLevel\n  because "the auditors say so"\n';
  const { apiVersion, kind, ...metadata } = configMap('site');
  await admin.create({
    apiVersion,
    kind,
    metadata: { ...metadata, labels: { [PACK_LABEL]: 'true' } },
    data: { 'site.rule': rule },
  });
  await eventually(() => isDenied({ logLevel: 'Debug' }, /site\.logLevel: .*the auditors say so/));
});

test.serial('a policy that the API server refuses gives way to one that objects to nothing', async (t) => {
  const policy = { ...POLICY, name: 'netrule.networks.operator.openshift.io' };
  const proxy = await startFaultProxy(cluster);
  t.teardown(() => proxy.stop());
  proxy.inject(
    { kind: 'status', code: 422 },
    { when: ({ method, path }) => method === 'PUT' && path.endsWith(policy.name) },
  );
  await cluster.stopOperator();
  await admin.delete(configMap('site'));
  const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: ACCOUNT, server: proxy.url });
  await cluster.startOperator({ kubeconfig, options: { admission: 'deny' } });
  await eventually(async () => !(await isDenied(ovn({ genevePort: 7000 }), /^/)));
  t.deepEqual(
    (await admin.get(policy)).spec.validations.map(({ expression }) => expression),
    ['true'],
  );
  await cluster.stopOperator();
});

test.serial('off removes what was published', async (t) => {
  await start('off');
  await eventually(async () => (await published(POLICY)).length + (await published(BINDING)).length === 0);
  await eventually(async () => !(await isDenied({ serviceNetwork: ['172.31.0.0/16'] }, /^/, NETWORK_CONFIG)));
  t.deepEqual(await patch(ovn({ genevePort: 7000 })), QUIET);
  // The dry runs that follow create objects of the same name.
  await cluster.stopOperator();
  for (const ref of [NETWORK_CONFIG, NETWORK]) await admin.delete(ref);
});
