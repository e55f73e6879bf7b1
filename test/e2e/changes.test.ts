/** What an administrator does around a change: waive, look back, preview a pack, and confirm a step. */
import anyTest from 'ava';
import { readProgress } from '../../src/operator/rollout/progress.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { folderWith, runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { network, ovn } from '../support/judging.js';
import { NETWORK, RECORD, startCluster } from '../support/operator.js';

const test = anyTest.serial;
const cluster = await startCluster();
const { admin } = cluster;
await cluster.startOperator();
await admin.create(network({ ...ovn({}), disableMultiNetwork: true, disableNetworkDiagnostics: true }));
await cluster.exists(RECORD);
test.after.always(() => cluster.stop());

const netrule = (line, cwd = '.') => runNetrule(cwd, line, { KUBECONFIG: cluster.kubeconfig });
const annotate = (annotations, spec) => admin.patch(NETWORK, { metadata: { annotations }, spec });
const history = () => JSON.parse(netrule('history --format json').stdout);

async function load(t, files) {
  const folder = folderWith(t, files);
  await cluster.kubectl(['apply', '--server-side', '-f', '-'], netrule('pack . --name site', folder).stdout);
  await cluster.startOperator();
  t.teardown(() => cluster.kubectl(['delete', 'configmap', '-n', ACCOUNT.namespace, 'site']));
}

test('a waiver passes the edit that adds it and no later one, and status gives the undo', async (t) => {
  await annotate({ 'netrule.io/waive': 'ovn.overlay.genevePort' }, ovn({ genevePort: 7000 }));
  const { waived, changes } = await eventually(() => history().find((each) => each.waived?.length));
  t.deepEqual([waived, changes.length], [['ovn.overlay.genevePort'], 1]);
  await eventually(async () => (await cluster.kubectl(['get', 'events'])).includes('RuleWaived'));

  await cluster.edit(NETWORK, ovn({ genevePort: 7001 }));
  await cluster.condition(NETWORK, 'Degraded', 'True', /genevePort/);
  const { status, stdout } = netrule('status');
  t.is(status, 1);
  t.regex(stdout, /The latest edit is refused[^]*undo: kubectl patch/);
  await annotate({ 'netrule.io/waive': null }, ovn({ genevePort: 7000 }));
  await cluster.condition(NETWORK, 'Degraded', 'False');
});

test('history names the manager and the fields, and prints the way back', async (t) => {
  await cluster.kubectl([
    'patch',
    'network.operator',
    'cluster',
    '--type=merge',
    '-p',
    '{"spec":{"logLevel":"Debug"}}',
  ]);
  const { revision } = await eventually(() => history().find(({ manager }) => manager === 'kubectl-patch'));
  t.regex(netrule('history').stdout, /kubectl-patch\n +spec\.logLevel: "?Normal"? -> "?Debug"?\n$/);
  t.regex(netrule(`history --to ${revision - 1}`).stdout, /kubectl patch .*"logLevel":"Normal"/);
  t.is(netrule('history --to 999').status, 2);
});

test('history blames neither a later bystander nor, for a removed field, the last editor', async (t) => {
  await cluster.stopOperator();
  await admin.patch(NETWORK, { spec: { logLevel: 'Trace' } }, { fieldManager: 'author' });
  await admin.patch(NETWORK, { metadata: { labels: { team: 'a' } } }, { fieldManager: 'bystander' });
  await cluster.startOperator();
  const revisionTo = (level) =>
    eventually(() => [history().at(-1)].find(({ changes }) => changes.some(({ to }) => to.includes(level))));
  t.is((await revisionTo('Trace')).manager, 'author');

  await admin.patch(NETWORK, { spec: { logLevel: null } }, { fieldManager: 'remover' });
  t.is((await revisionTo('Normal')).manager, undefined);
});

test('diff previews a new version of a loaded pack', async (t) => {
  const pack = (text) => ({
    'site/rules/site.rule': 'ruleset site for Network\ndeploy "site"\n',
    'site/templates/site/a.yaml': {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'a', namespace: 'default' },
      data: { text },
    },
  });
  await load(
    t,
    Object.fromEntries(Object.entries(pack('old')).map(([name, text]) => [name.slice('site/'.length), text])),
  );
  const { changed } = JSON.parse(
    netrule('diff --cluster --rules site --format json', folderWith(t, pack('new'))).stdout,
  );
  t.like(changed, [{ object: 'ConfigMap default/a', fields: [{ from: 'old', to: 'new' }] }]);
});

test('a staged rollout holds at a wait in prose until netrule resume', async (t) => {
  await load(t, {
    'rules/site.rule': `ruleset site for Network
      field spec.gear: int
      carry spec.gear else 1
      guard oneAtATime on spec.gear: spec.gear <= (previous(spec.gear) ?? 1) + 1
        message "it skips a gear"
      route shift: spec.gear == 3
        step "second gear"
          set spec.gear = 2
          wait "the engine to settle"
        step "third gear"\n`,
  });
  const progress = async () => (await readProgress(admin, ACCOUNT.namespace, 'network')).content;
  const reaches = (state) => eventually(async () => (await cluster.rollOutAll(), (await progress()).state === state));
  await annotate({ 'netrule.io/rollout': 'staged' }, { gear: 3 });
  await reaches('waiting');
  t.is((await cluster.applied()).gear, 2);
  t.like(netrule('status'), { status: 3 });
  t.regex((await progress()).message, /waiting for the engine to settle; then run netrule resume/);
  t.is(netrule('resume').status, 0);
  await reaches('done');
  t.is((await cluster.applied()).gear, 3);
  await annotate({ 'netrule.io/rollout': null }, { gear: null });
});
