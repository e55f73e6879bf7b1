import test from 'ava';
import { BINDING, LIFT_ANNOTATION, POLICY, POLICY_LABEL } from '../../../src/admission/policy.js';
import { WEBHOOKS } from '../../../src/admission/webhook.js';
import { readAdmission } from '../../../src/cli/admission-status.js';
import { FIELD_MANAGER } from '../../../src/operator/manage/sources.js';
import { PACK_LABEL } from '../../../src/rulebook/rule-pack.js';
import { ACCOUNT, answerProbe } from '../../../tools/local-cluster.js';
import { QUIET } from '../../support/admission.js';
import { eventually } from '../../support/eventually.js';
import { startFaultProxy } from '../../support/fault-proxy.js';
import { ADDONS, configMap, NETWORK, NETWORK_CONFIG, RECORD } from '../../support/operator.js';
import { admin, cluster, inForce, kubectl, policiesInForce } from './scene.js';

const patch = (spec, resource = 'network.operator') =>
  kubectl('patch', resource, 'cluster', '--type=merge', '-p', JSON.stringify({ spec }));
const ovn = (ovnKubernetesConfig) => ({ defaultNetwork: { ovnKubernetesConfig } });
const applied = async () => (await cluster.applied()).defaultNetwork.ovnKubernetesConfig;

const isDenied = (spec, words: RegExp, ref = NETWORK) =>
  admin.patch(ref, { spec }, { dryRun: true }).then(
    () => false,
    ({ message }) => words.test(message),
  );

const PORT = 'ovn.overlay.genevePort';
const NETWORK_POLICY = { ...POLICY, name: 'netrule.networks.operator.openshift.io' };
const start = (admission) => cluster.startOperator({ options: { admission } });
const restart = (admission) => start(admission).then(() => inForce(admission ?? 'warn', PORT));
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
  await restart(admission);
}

/** A test on a running network. The first such test to run starts it, in deny mode. */
const onNetwork = (title, body) =>
  test.serial(title, async (t) => {
    if (!(await admin.get(RECORD))) await runNetwork('deny');
    await body(t);
  });

test.serial('by default an unsafe edit is stored with a warning, and its undo has none', async (t) => {
  await runNetwork(undefined);
  const { ok, stderr } = await patch(ovn({ genevePort: 6082 }));
  t.true(ok);
  // The policy and the webhook both object.
  t.regex(
    stderr,
    /^Warning: .*ovn\.overlay\.genevePort: genevePort cannot change on a running cluster: nodes on.*waive=.*\n$/,
  );
  await cluster.condition(NETWORK, 'Degraded', 'True', /genevePort/);
  t.deepEqual(await patch(ovn({ genevePort: 6081 })), QUIET);
});

test.serial('deny refuses it, and lets through metadata, status and the undo of what is stored', async (t) => {
  await runNetwork('warn');
  t.true((await patch(ovn({ genevePort: 6083 }))).ok);
  await restart('deny');
  const { ok, stderr } = await patch(ovn({ genevePort: 6084 }));
  t.false(ok);
  t.regex(stderr, /denied the request: ovn\.overlay\.genevePort: genevePort cannot change on a running cluster/);

  // The stored spec is still the refused one.
  t.deepEqual(await kubectl('label', 'network.operator', 'cluster', 'team=net'), QUIET);
  await t.notThrowsAsync(admin.patch(NETWORK, { status: { version: 'x' } }, { subresource: 'status', dryRun: true }));
  t.false(
    await isDenied({ serviceNodePortRange: '30000-32767' }, /^/, NETWORK_CONFIG),
    'the fault is in the other object',
  );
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

onNetwork('an accepted edit rewrites no policy, and the next one is compared with it', async (t) => {
  const before = policyWrites().length;
  const pool = (cidr) => ({ clusterNetwork: [{ cidr, hostPrefix: 23 }] });
  t.deepEqual(await patch(pool('10.128.0.0/13'), 'network.config'), QUIET);
  await eventually(() => isDenied(pool('10.128.0.0/14'), /pools\.change/, NETWORK_CONFIG));
  t.false(await isDenied(pool('10.128.0.0/12'), /^/, NETWORK_CONFIG));
  await policiesInForce();
  t.is(policyWrites().length, before);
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
  t.regex((await waiving(`ovn.overlay.portRange,${PORT}`, ovn({ genevePort: 70000 }))).stderr, /denied.*portRange/);
});

onNetwork('a waiver that is annotated first stays good until it is used', async (t) => {
  const annotate = (value) =>
    kubectl('annotate', '--overwrite', 'network.operator', 'cluster', `netrule.io/waive${value}`);
  t.regex((await annotate('=genevePort')).stderr, /this waives nothing.*did you mean ovn\.overlay\.genevePort/);
  t.deepEqual(await annotate(`=other.rule ${PORT}`).then(() => annotate(`=${PORT}`)), QUIET);
  await cluster.edit(NETWORK, { logLevel: 'Debug' });
  t.regex((await patch(ovn({ genevePort: 6090 }))).stderr, /^Warning: this edit waives/);
  await eventually(() => isDenied(ovn({ genevePort: 6091 }), /already named this rule/));
  t.is((await applied()).genevePort, 6090);
  await annotate('-');
  await cluster.edit(NETWORK, { logLevel: 'Normal' });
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
  t.true(await isDenied(moved, /pools\.change\.servicePool/, NETWORK_CONFIG));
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

  // The hosts are still known to have 1500: only the probe that this edit starts can say otherwise.
  t.regex(
    (await patch({ migration: null, ...ovn({ mtu: 8900 }) })).stderr,
    /^Warning: .*hostsHaveRoom was not decided.*\n$/,
  );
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
  t.true(await isDenied({ networkType: 'Other' }, /provider\.type/, NETWORK_CONFIG));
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
  await inForce('deny', PORT);
  await admin.patch(RECORD, { metadata: { annotations: { [LIFT_ANNOTATION]: '' } } });
  await cluster.gone(NETWORK_POLICY);
  await eventually(async () => !(await isDenied(ovn({ genevePort: 6085 }), /^/)));
  t.deepEqual(await patch(ovn({ genevePort: 6085 })), QUIET);
  await admin.delete(RECORD);
  await eventually(async () => (await applied()).genevePort === 6085);
  await inForce('deny', PORT);
});

onNetwork('a restart rewrites no policy, and a rule pack is published', async (t) => {
  const before = policyWrites().length;
  await start('deny');
  // A binding is written after its policy, so once each is back the new process has passed over them all.
  const names = (await published(BINDING)).map(({ metadata }) => metadata.name);
  for (const name of names) await admin.delete({ ...BINDING, name });
  await eventually(() => policyWrites().length >= before + names.length);
  const since = policyWrites().slice(before);
  t.deepEqual(
    since.map(({ verb, objectRef }) => `${verb} ${objectRef.resource} ${objectRef.name}`).sort(),
    names.map((name) => `create validatingadmissionpolicybindings ${name}`),
  );

  const rule = 'ruleset site for Network\n\nfreeze spec.logLevel\n  because "the auditors say so"\n';
  await admin.create(packOf(rule));
  await inForce('deny', 'site.logLevel');
  t.true(await isDenied({ logLevel: 'Debug' }, /site\.logLevel: .*the auditors say so/));
});

onNetwork('neither the policy nor the webhook honours a waiver that a site forbids', async (t) => {
  await admin.apply(packOf(`ruleset site for Network\nforbid waiving ${PORT} because "the firewall"`), {
    fieldManager: 'test',
    force: true,
  });
  const edit = { metadata: { annotations: { 'netrule.io/waive': PORT } }, spec: ovn({ genevePort: 7000 }) };
  const denial = () => admin.patch(NETWORK, edit, { dryRun: true }).then(() => '', String);
  t.regex(await eventually(denial), /genevePort/);
  await eventually(async () => /ValidatingAdmissionPolicy/.test(await denial()));
  t.notRegex(await denial(), /annotate/);
});

onNetwork('a policy that the API server refuses is withdrawn, and status lists only what holds', async (t) => {
  const proxy = await startFaultProxy(cluster);
  t.teardown(() => proxy.stop());
  proxy.inject(
    { kind: 'status', code: 422 },
    { when: ({ method, path }) => method === 'PUT' && path.endsWith(NETWORK_POLICY.name) },
  );
  await cluster.stopOperator();
  await admin.apply(packOf('ruleset site for Network\nfreeze spec.operatorLogLevel because "so"'), {
    fieldManager: 'test',
    force: true,
  });
  t.teardown(() => admin.delete(configMap('site')));
  const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: ACCOUNT, server: proxy.url });
  await cluster.startOperator({ kubeconfig, options: { admission: 'deny' } });
  await cluster.gone(NETWORK_POLICY);
  await eventually(() => isDenied({ operatorLogLevel: 'Debug' }, /webhook.*site\.operatorLogLevel/));
  const { floor } = await readAdmission(admin, 'default');
  t.true(floor.includes('provider.type') && !floor.includes(PORT));
  await cluster.stopOperator();
});

onNetwork('off removes what was published, and deny works again afterwards', async (t) => {
  await start('off');
  await eventually(async () => (await Promise.all([POLICY, BINDING, WEBHOOKS].map(published))).flat().length === 0);
  await eventually(async () => !(await isDenied({ serviceNetwork: ['172.31.0.0/16'] }, /^/, NETWORK_CONFIG)));
  await cluster.edit(NETWORK, { logLevel: 'Trace' });
  await restart('deny');
  t.true(await isDenied(ovn({ genevePort: 7000 }), /genevePort/));
});

onNetwork('a long list is judged like a short one', async (t) => {
  const additionalNetworks = Array.from({ length: 1000 }, (_, at) => ({
    name: `n${at}`,
    type: 'Raw',
    rawCNIConfig: at === 700 ? '{' : '{"cniVersion":"1.0.0","type":"bridge"}',
  }));
  t.regex((await patch({ additionalNetworks })).stderr, /denied.*additionalNetworks\[700\]/s);
});

onNetwork('a running Network and its CRD are protected until it is released, even in warn mode', async (t) => {
  await restart('warn');
  const remove = (...args) => kubectl('delete', '--dry-run=server', ...args);
  const [network, crd] = [
    ['network.operator', 'cluster'],
    ['crd', 'networks.operator.openshift.io'],
  ];
  const protect = (value) => kubectl('annotate', '--overwrite', ...network, `netrule.io/protect=${value}`);
  for (const object of [network, crd])
    t.regex((await remove(...object)).stderr, /denied.*protected from deletion.*protect=false/);
  t.regex(
    (await kubectl('delete', '--raw', '/apis/operator.openshift.io/v1/networks')).stderr,
    /protected from deletion/,
  );
  t.deepEqual(await remove(...network, '--cascade=orphan'), QUIET);
  await protect(true);
  t.false((await remove(...network, '--cascade=orphan')).ok);

  await protect(false);
  t.regex((await remove(...network)).stderr, /^Warning: .*also deletes all that is deployed.*\n$/);
  const { stderr } = await eventually(() => remove(...crd).then((result) => result.ok && result));
  t.regex(stderr, /^Warning: .*deleting this CRD also deletes the Network/);
  await cluster.stopOperator();
});
