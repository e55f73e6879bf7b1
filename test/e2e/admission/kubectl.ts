import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';
import { BINDING, LIFT_ANNOTATION, POLICY, POLICY_LABEL } from '../../../src/admission/policy.js';
import { FIELD_MANAGER } from '../../../src/operator/manage/sources.js';
import { PACK_LABEL } from '../../../src/rulebook/rule-pack.js';
import { groupOf } from '../../../src/values/api-version.js';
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

/** A policy is in force a moment after it is stored. */
const inForce = () => eventually(() => isDenied(ovn({ genevePort: 7000 }), /genevePort/), { intervalMs: 100 });
/** Waits until the stored policies take account of the stored objects. */
const caughtUp = () =>
  eventually(async () => {
    const isCurrent = async (ref) => {
      const { generation } = (await admin.get(ref)).metadata;
      const policy = await admin.get({ ...POLICY, name: `netrule.networks.${groupOf(ref.apiVersion)}` });
      return JSON.stringify(policy.spec).includes(`generation > ${generation})`);
    };
    return (await isCurrent(NETWORK)) && isCurrent(NETWORK_CONFIG);
  });
const start = (admission) => cluster.startOperator({ options: { admission } });
const published = (kind) => admin.list({ ...kind, labelSelector: POLICY_LABEL });
const packOf = (rule) => {
  const { apiVersion, kind, ...metadata } = configMap('site');
  return { apiVersion, kind, metadata: { ...metadata, labels: { [PACK_LABEL]: 'true' } }, data: { 'site.rule': rule } };
};
const policyWrites = () => cluster.writes().filter(({ objectRef }) => /^validatingadmission/.test(objectRef.resource));

/** Starts the operator, on a new network if there is none. */
async function runNetwork(admission) {
  const spec = {
    networkType: 'OVNKubernetes',
    clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
    serviceNetwork: ['172.30.0.0/16'],
  };
  const { name, ...kind } = NETWORK_CONFIG;
  if (!(await admin.get(NETWORK_CONFIG))) await admin.create({ ...kind, metadata: { name }, spec });
  await start(admission);
  await cluster.exists(RECORD);
}

/** A test on a running network. The first such test to run starts it, in deny mode. */
const onNetwork = (title, body) =>
  test.serial(title, async (t) => {
    if (!(await admin.get(RECORD))) await runNetwork('deny').then(inForce);
    await body(t);
  });

test.serial('by default an unsafe edit is stored with a warning, and its undo has none', async (t) => {
  await runNetwork(undefined);
  const unsafe = JSON.stringify({ spec: ovn({ genevePort: 6082 }) });
  const trial = () => kubectl('patch', 'network.operator', 'cluster', '--type=merge', '--dry-run=server', '-p', unsafe);
  await eventually(async () => (await trial()).stderr, { intervalMs: 500 });

  const { ok, stderr } = await patch(ovn({ genevePort: 6082 }));
  t.true(ok);
  t.regex(stderr, /^Warning: .*ovn\.overlay\.genevePort: genevePort cannot change on a running cluster: nodes on/);
  await cluster.condition(NETWORK, 'Degraded', 'True', /genevePort/);
  t.deepEqual(await patch(ovn({ genevePort: 6081 })), QUIET);
});

test.serial('deny refuses it, and lets through metadata, status and the undo of what is stored', async (t) => {
  await runNetwork('warn');
  t.true((await patch(ovn({ genevePort: 6083 }))).ok);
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

onNetwork('deny holds straight after an accepted edit, and compares with that edit', async (t) => {
  await caughtUp();
  await admin.patch(NETWORK, { spec: { logLevel: 'Debug' } });
  const before = policyWrites().length;
  // This spans the record's write, the policy's, and the API server's loading of it.
  for (let after = 0; after < 20; after += policyWrites().length > before ? 1 : 0)
    t.true(await isDenied(ovn({ genevePort: 7000 }), /genevePort/));
  await admin.patch(NETWORK, { spec: { logLevel: 'Normal' } });

  // With the operator stopped, the policy stays one edit behind.
  await caughtUp();
  await cluster.stopOperator();
  const pool = (cidr) => ({ clusterNetwork: [{ cidr, hostPrefix: 23 }] });
  t.deepEqual(await patch(pool('10.128.0.0/13'), 'network.config'), QUIET);
  t.true(await isDenied(pool('10.128.0.0/14'), /pools\.change/, NETWORK_CONFIG));
  t.false(await isDenied(pool('10.128.0.0/12'), /^/, NETWORK_CONFIG));
  await start('deny');
});

onNetwork('a waiver lets one edit past one rule, with a warning', async (t) => {
  const waiving = (rule, spec) => {
    const edit = JSON.stringify({ metadata: { annotations: { 'netrule.io/waive': rule } }, spec });
    return kubectl('patch', 'network.operator', 'cluster', '--type=merge', '--dry-run=server', '-p', edit);
  };
  const port = ovn({ genevePort: 6082 });
  const { ok, stderr } = await waiving('other.rule, ovn.overlay.genevePort', port);
  t.true(ok);
  t.regex(stderr, /^Warning: .*this edit waives ovn\.overlay\.genevePort/);
  t.regex((await waiving('ovn.overlay.genevePort', ovn({ genevePort: 6082, mtu: 1300 }))).stderr, /denied.*mtu/);
  t.regex((await waiving('ovn.overlay.portRange', ovn({ genevePort: 70000 }))).stderr, /denied.*portRange/);

  await kubectl('annotate', 'network.operator', 'cluster', 'netrule.io/waive=ovn.overlay.genevePort');
  t.true(await isDenied(port, /genevePort/), 'it counts only for the edit that adds it');
  await kubectl('annotate', 'network.operator', 'cluster', 'netrule.io/waive-');
});

onNetwork('a staged rollout may ask for an end state that has a route, and for no other', async (t) => {
  const staged = (spec) =>
    admin
      .patch(NETWORK, { metadata: { annotations: { 'netrule.io/rollout': 'staged' } }, spec }, { dryRun: true })
      .then(() => 'stored', String);
  t.true(await isDenied(ovn({ mtu: 8900 }), /mtu cannot change/));
  t.is(await staged(ovn({ mtu: 8900 })), 'stored');
  t.regex(await staged(ovn({ mtu: 8900, genevePort: 6082 })), /genevePort/);
  t.regex(await staged(ovn({ mtu: 100 })), /mtuRange/);
});

onNetwork('Network.config is judged against the record that it feeds, and the addons by their own rules', async (t) => {
  const moved = { serviceNetwork: ['172.31.0.0/16'] };
  await eventually(() => isDenied(moved, /pools\.change\.servicePool/, NETWORK_CONFIG));
  t.false(await isDenied({ clusterNetwork: [{ cidr: '10.128.0.0/12', hostPrefix: 23 }] }, /^/, NETWORK_CONFIG));
  t.false(await isDenied(moved, /^/), 'on Network.operator, the field is overwritten anyway');

  const { name, ...kind } = ADDONS;
  const addons = { ...kind, metadata: { name }, spec: { multusDynamicNetworks: {} } };
  const refusal = await eventually(() => admin.create(addons, { dryRun: true }).then(() => '', String));
  t.regex(refusal, /addons\.multusDynamicNetworks\.needsMultus/);
});

onNetwork('a whole MTU migration passes in deny mode', async (t) => {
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
  await cluster.condition(NETWORK, 'Progressing', 'True', /is held, and waits for the provider to have rolled out/);
  t.truthy((await cluster.applied()).migration);
  await cluster.rollOutAll();
  await eventually(async () => !(await cluster.applied()).migration);
  await eventually(() => isDenied(ovn({ mtu: 1400 }), /from 8900 to 1400/));
});

onNetwork('a change is forced with the operator down', async (t) => {
  await cluster.stopOperator();
  const { mtu } = await applied();
  await answerProbe(cluster, 9216);
  t.true(await isDenied(ovn({ genevePort: 6082 }), /genevePort/));
  const record = ['-n', RECORD.namespace, 'configmap', RECORD.name];
  t.deepEqual(await kubectl('delete', 'validatingadmissionpolicybinding', '-l', POLICY_LABEL), QUIET);
  await eventually(async () => !(await isDenied(ovn({ genevePort: 6082 }), /^/)));
  t.deepEqual(await patch(ovn({ genevePort: 6082 })), QUIET);
  t.deepEqual(await kubectl('delete', ...record), QUIET);

  await start('deny');
  await eventually(async () => (await applied()).genevePort === 6082);
  t.is((await applied()).mtu, mtu);
  await eventually(() => isDenied(ovn({ genevePort: 6081 }), /genevePort/));
});

onNetwork('the annotation lifts the policy while the operator runs', async (t) => {
  await admin.patch(RECORD, { metadata: { annotations: { [LIFT_ANNOTATION]: '' } } });
  await eventually(async () => !(await isDenied(ovn({ genevePort: 6085 }), /^/)));
  t.deepEqual(await patch(ovn({ genevePort: 6085 })), QUIET);
  await admin.delete(RECORD);
  await eventually(async () => (await applied()).genevePort === 6085);
  await inForce();
});

onNetwork('a restart rewrites nothing, and a rule pack is published', async (t) => {
  await caughtUp();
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
  await admin.create(packOf(rule));
  await eventually(() => isDenied({ logLevel: 'Debug' }, /site\.logLevel: .*the auditors say so/));
});

onNetwork('a policy that the API server refuses gives way to one that objects to nothing', async (t) => {
  const policy = { ...POLICY, name: 'netrule.networks.operator.openshift.io' };
  const proxy = await startFaultProxy(cluster);
  t.teardown(() => proxy.stop());
  proxy.inject(
    { kind: 'status', code: 422 },
    { when: ({ method, path }) => method === 'PUT' && path.endsWith(policy.name) },
  );
  await cluster.stopOperator();
  await admin.apply(packOf('ruleset site for Network\nfreeze spec.operatorLogLevel because "so"'), {
    fieldManager: 'test',
    force: true,
  });
  t.teardown(() => admin.delete(configMap('site')));
  const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: ACCOUNT, server: proxy.url });
  await cluster.startOperator({ kubeconfig, options: { admission: 'deny' } });
  await eventually(async () => !(await isDenied(ovn({ genevePort: 7000 }), /^/)));
  t.deepEqual(
    (await admin.get(policy)).spec.validations.map(({ expression }) => expression),
    ['true'],
  );
  await cluster.stopOperator();
});

onNetwork('off removes what was published, and deny works again afterwards', async (t) => {
  await start('off');
  await eventually(async () => (await published(POLICY)).length + (await published(BINDING)).length === 0);
  await eventually(async () => !(await isDenied({ serviceNetwork: ['172.31.0.0/16'] }, /^/, NETWORK_CONFIG)));
  await cluster.edit(NETWORK, { logLevel: 'Trace' });
  await start('deny');
  await inForce();
  t.true(await isDenied(ovn({ genevePort: 7000 }), /genevePort/));
});

onNetwork('neither a long list nor a costly rule silences the other rules, and both are reported', async (t) => {
  const costly = (at) =>
    `require costly${at}: all(a in spec.additionalNetworks: all(b in spec.additionalNetworks: ` +
    `all(c in spec.additionalNetworks: a.name + b.name + c.name != "x${at}"))) message "no"`;
  const cheap = 'require noX: all(n in spec.additionalNetworks: n.name != "x") message "no x"';
  const rules = Array.from({ length: 12 }, (_, at) => costly(at));
  await admin.create(packOf(['ruleset site for Network', ...rules, cheap].join('\n')));
  const networks = (length) =>
    Array.from({ length }, (_, at) => ({ name: `n${at}`, type: 'Raw', rawCNIConfig: '{"type":"bridge"}' }));
  const named = (name) => ({ additionalNetworks: [{ ...networks(1)[0], name }] });
  await eventually(() => isDenied(named('x'), /site\.noX/));
  for (const length of [8, 16, 17, 64, 1000])
    t.true(await isDenied({ additionalNetworks: networks(length), ...ovn({ genevePort: 7000 }) }, /genevePort/));
  await admin.delete(configMap('site'));

  const { ok, stderr } = await patch({ additionalNetworks: networks(65) });
  t.true(ok);
  t.regex(stderr, /spec\.additionalNetworks has over 64 items, so it is checked only after it is stored/);
  const events = () => admin.list({ apiVersion: 'v1', kind: 'Event', fieldSelector: 'reason=RulesLeftOut' });
  const { message } = await eventually(async () => (await events())[0]);
  t.regex(message, /because spec\.additionalNetworks has over 64 items: .*additional\./);
});

onNetwork('deletion draws a warning, and is denied for a protected object even in warn mode', async (t) => {
  await start('warn');
  await eventually(async () => !(await isDenied(ovn({ genevePort: 7000 }), /^/)));
  const remove = (...args) => kubectl('delete', '--dry-run=server', ...args);
  const crd = ['crd', 'networks.operator.openshift.io'];
  t.regex((await remove('network.operator', 'cluster')).stderr, /^Warning: .*also deletes all that is deployed/);
  t.regex((await remove(...crd)).stderr, /^Warning: .*deleting this CRD also deletes the Network/);
  t.deepEqual(await remove('network.operator', 'cluster', '--cascade=orphan'), QUIET);

  for (const object of [['network.operator', 'cluster'], crd]) {
    await kubectl('annotate', ...object, 'netrule.io/protect=true');
    const { ok, stderr } = await remove(...object);
    t.false(ok);
    t.regex(stderr, /protected from deletion/);
  }
  const all = await kubectl('delete', '--raw', '/apis/operator.openshift.io/v1/networks');
  t.regex(all.stderr, /protected from deletion/);

  await start('off');
  await eventually(async () => (await remove(...crd)).ok);
  // The dry runs that follow create objects of the same name.
  await cluster.stopOperator();
  for (const ref of [NETWORK_CONFIG, NETWORK]) await admin.delete(ref);
});
