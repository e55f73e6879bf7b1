import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { PACK_LABEL } from '../../src/rulebook/rule-pack.js';
import { answerProbe } from '../../tools/local-cluster.js';
import { clusterConfig, commandsIn, fragment, ovn, POOLS } from '../support/judging.js';
import { createAccount } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { configMap, NETWORK, NETWORK_CONFIG, RECORD, startCluster } from '../support/operator.js';

const PROBER = { ...configMap('mtu-prober'), apiVersion: 'batch/v1', kind: 'Job' };

let cluster;
let reader;

test.before(async () => {
  cluster = await startCluster();
  const readOnly = [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }];
  reader = await createAccount(cluster, { namespace: 'default', name: 'reader' }, readOnly);
  await cluster.startOperator();
  await cluster.admin.create(clusterConfig());
  await cluster.exists(RECORD);
});
test.after.always(() => cluster?.stop());

/** Runs the built command as an account that can only read. */
async function netrule(line, input?) {
  const args = [join(PACKAGE_ROOT, 'dist/netrule.js'), ...line.split(' ')];
  const child = spawn(process.execPath, args, { env: { KUBECONFIG: reader } });
  child.stdin.end(input && JSON.stringify(input));
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, output: stdout + stderr };
}

/** Gives kubectl the words of a printed command. */
const run = ({ line }) =>
  cluster.kubectl([...line.matchAll(/'(.*)'|\S+/g)].slice(1).map(([word, quoted]) => quoted ?? word));
const appliedOvn = async () => (await cluster.applied()).defaultNetwork.ovnKubernetesConfig;

test.serial('a file is checked against the live config, record and facts', async (t) => {
  t.like(await netrule('check --cluster'), { status: 0, output: 'accepted\njudged 1 object: Network.operator\n' });
  const { status, output } = await netrule('explain - --cluster', fragment(ovn({ ipsecConfig: {} })));
  t.is(status, 1);
  t.regex(output, /error\[ovn.ipsec.room\].* on hosts of 1500\n {2}┌─ <stdin>:1:/);
  t.regex(
    (await netrule('diff - --cluster', fragment({ logLevel: 'Debug' }))).output,
    /0 added, \d+ changed, 0 removed/,
  );
});

test.serial('a refusal reaches Degraded and an Event in full, and the printed undo clears it', async (t) => {
  await cluster.edit(NETWORK, ovn({ mtu: 1300 }));
  const full = /\[ovn.overlay.mtu\] spec\.\S+\.mtu \(1400 -> 1300\).*help: start one/;
  await cluster.condition(NETWORK, 'Degraded', 'True', full);
  const events = () => cluster.admin.list({ apiVersion: 'v1', kind: 'Event' });
  await eventually(async () => (await events()).some(({ message }) => full.test(message)));

  const { output } = await netrule('explain --cluster');
  t.regex(output, /┌─ network.operator\/cluster:\d+:\d+\n.* mtu: 1300\n/);
  await run(commandsIn(output)[0]);
  await cluster.condition(NETWORK, 'Degraded', 'False');
});

test.serial('an edit to Network.config is undone there', async (t) => {
  await cluster.edit(NETWORK_CONFIG, { serviceNetwork: ['172.31.0.0/16'] });
  await cluster.condition(NETWORK, 'Degraded', 'True', /servicePool/);
  const commands = commandsIn((await netrule('explain --cluster')).output);
  t.deepEqual(
    commands.map(({ object }) => object),
    ['network.config'],
  );
  await run(commands[0]);
  await cluster.condition(NETWORK, 'Degraded', 'False');
  t.deepEqual((await cluster.applied()).serviceNetwork, POOLS.serviceNetwork);
});

test.serial("the operator accepts each of the IPsec plan's patches, from kubectl", async (t) => {
  await cluster.edit(NETWORK, ovn({ ipsecConfig: { mode: 'Full' } }));
  await cluster.condition(NETWORK, 'Degraded', 'True', /ovn.ipsec.room/);
  const commands = commandsIn((await netrule('plan --cluster')).output);
  const states = [
    { mtu: 1354, mode: 'Disabled', migrating: true },
    { mtu: 1354, mode: 'Disabled', migrating: false },
    { mtu: 1354, mode: 'Full', migrating: false },
  ];
  t.is(commands.length, states.length);
  for (const [at, command] of commands.entries()) {
    const before = JSON.stringify(await cluster.applied());
    await run(command);
    await eventually(async () => {
      // Ending a migration waits for the rollout and a new probe, and no node is here to run either.
      await cluster.rollOutAll();
      if (await cluster.admin.get(PROBER)) await answerProbe(cluster, 1500);
      return JSON.stringify(await cluster.applied()) !== before;
    });
    await cluster.condition(NETWORK, 'Degraded', 'False');
    const { mtu, ipsecConfig } = await appliedOvn();
    t.deepEqual({ mtu, mode: ipsecConfig.mode, migrating: 'migration' in (await cluster.applied()) }, states[at]);
  }
  t.regex((await netrule('plan --cluster')).output, /^no plan is needed/);
});

test.serial("the cluster's site rules are used", async (t) => {
  const { apiVersion, kind, namespace, name } = configMap('site');
  const rule = 'ruleset site for Network\nrequire quiet: spec.logLevel == "Normal"\n  message "keep the logs quiet"';
  await cluster.admin.create({
    ...{ apiVersion, kind, data: { 'site.rule': rule } },
    metadata: { namespace, name, labels: { [PACK_LABEL]: 'true' } },
  });
  const { status, output } = await netrule('check - --cluster', fragment({ logLevel: 'Debug' }));
  t.regex(output, /error\[site.quiet\]: keep the logs quiet/);
  t.is(status, 1);
});
