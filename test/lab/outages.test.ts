/** Each fault is named rightly, and cleared after its repair: under the operator, and then with only the guard. */
import { dirname } from 'node:path';
import { readLog } from '../../src/operator/changes/change-log.js';
import { readTraffic } from '../../src/operator/traffic/read-traffic.js';
import { runToEnd } from '../../tools/control-plane/processes.js';
import { networkCondition } from '../../tools/lab/netrule.js';
import { NETRULE } from '../../tools/local-cluster.js';
import { drop, eventsOf, installGuard, operatorBesideProxy, proxyConfig, status, statusSays } from './outage-scene.js';
import { labTests } from './support.js';

const test = await labTests({ setUp: operatorBesideProxy });
const HEALTHY = /traffic passes\n[^]*\nhealthy\s*$/;

const FAULTS = {
  'pods’ packets are lost between node-1 and node-2': (lab) => lab.cutLink(lab.nodes[0], lab.nodes[1]),
  'pods’ packets are lost from node-3 to node-1, and pass the other way': (lab) =>
    drop([lab.controlPlane], 'bridge', 'forward', 'iifname node-3 oifname node-1 meta l4proto { tcp, udp }'),
  async 'packets above 1300 bytes are lost between node-2 and all other nodes'(lab) {
    await lab.nodes[1].setMtu(1300);
    return () => lab.nodes[1].setMtu(1500);
  },
  'DNS does not answer on any node': (lab) => drop([lab.controlPlane], 'inet', 'input', 'udp dport 53'),
  'NodePorts do not answer on any node': (lab) => drop(lab.nodes, 'inet', 'prerouting', 'tcp dport 30000-32767'),
  // This cuts the guard off from the API server too.
  'pods’ packets are lost between all nodes': (lab) => drop(lab.nodes, 'inet', 'forward', ''),
};

/** Leaves the network running, with nothing to manage it. */
async function leaveOnlyTheGuard(lab) {
  await lab.kubectl(['scale', 'deployment/netrule', '--namespace=openshift-network-operator', '--replicas=0']);
  await statusSays(lab, /no netrule operator or guard is running[^]*\nunknown\s*$/);
  await lab.kubectl(['delete', 'daemonset,deployment', '--all', '--namespace=openshift-network-diagnostics']);
  await statusSays(lab, /traffic is not being checked/);
  await installGuard(lab);
}

const MODES = [
  { mode: 'operator', home: 'openshift-network-operator', agents: 'openshift-network-diagnostics', events: 'default' },
  { mode: 'guard', home: 'netrule-guard', agents: 'netrule-guard', events: 'netrule-guard', begin: leaveOnlyTheGuard },
];

for (const { mode, home, agents, events, begin } of MODES) {
  /** It asks as `netrule status` does, without the time that the command takes to start. */
  const stateIs = (lab, state) =>
    lab.until(
      `traffic to be ${state}`,
      async () => {
        const traffic = await readTraffic(lab.admin, agents);
        if (traffic.state !== state) throw new Error(JSON.stringify(traffic));
        return traffic;
      },
      120_000,
    );
  const told = (lab, reason, text) =>
    lab.until(
      `an Event that says ${text}`,
      async () => (await eventsOf(lab, reason, events)).find((each) => each.includes(text)),
      120_000,
    );

  test(`${mode}: status is healthy once traffic has been seen to pass`, async (t, lab) => {
    await begin?.(lab);
    await stateIs(lab, 'passing');
    t.regex(await statusSays(lab, HEALTHY), HEALTHY);
  });

  test(`${mode}: an edit that bites at a later restart is the top suspect, and its undo restores traffic`, async (t, lab) => {
    const edit = (manager, config) =>
      lab.kubectl(['replace', `--field-manager=${manager}`, '--filename=-'], JSON.stringify(proxyConfig(config)));
    const typo = { nodePortAddresses: ['10.123.77.0/24', 'fd78::/64'] };
    // The harmless edit spells out a default, and the next time leaves it out again.
    const spelt = { detectLocalMode: 'ClusterCIDR' };
    const [before, after] = mode === 'operator' ? [{}, spelt] : [spelt, {}];
    await edit(`typist-${mode}`, { ...typo, ...before });
    await lab.until('the edit to be logged', async () =>
      (await readLog(lab.admin, home)).entries.some(({ manager }) => manager === `typist-${mode}`),
    );
    await edit('tidier', { ...typo, ...after });
    await lab.kubectl(['label', 'node/node-2', `rack=${mode}`, '--overwrite']);
    await lab.kubectl(['delete', 'pods', '--namespace=kube-system', '--selector=k8s-app=kube-proxy', '--wait=false']);

    const top = `ConfigMap kube-system/kube-proxy edited by typist-${mode}`;
    const text = await statusSays(lab, /NodePorts do not answer on any node/);
    t.log(text);
    t.regex(
      text,
      new RegExp(
        `1\\. \\S+  ${top}\n.*nodePortAddresses: unset -> .*\n.*took effect when DaemonSet kube-system/kube-proxy`,
      ),
    );
    t.regex(
      await told(lab, 'TrafficFailing', top),
      /^since \S+, NodePorts do not answer on .*\nsuspects.*\n {2}1\. .*typist/,
    );
    if (mode === 'operator')
      await lab.until(
        'the condition',
        async () => (await networkCondition(lab, 'Degraded')).message?.includes(top),
        60_000,
      );

    const [, undo] = /undo: (.*)/.exec(text);
    const env = { ...lab.env, PATH: `${dirname(lab.kubectlPath)}:${process.env.PATH}` };
    await runToEnd('sh', ['-ec', `netrule() { "${process.execPath}" "${NETRULE}" "$@"; }; ${undo}`], { env });
    await told(lab, 'TrafficRestored', 'NodePorts do not answer');
    t.regex(await statusSays(lab, HEALTHY), /traffic recovered/);
  });

  for (const [cause, inflict] of Object.entries(FAULTS)) {
    test(`${mode}: ${cause}`, async (t, lab) => {
      const started = performance.now();
      const seconds = () => ((performance.now() - started) / 1000).toFixed(1);
      const repair = await inflict(lab);
      try {
        const { causes } = await stateIs(lab, 'failing');
        t.log(`named after ${seconds()} s`);
        t.deepEqual(
          causes.map(({ text }) => text),
          [cause],
        );
        if (mode === 'guard' && cause.endsWith('between all nodes')) t.true((await status(lab)).includes(cause));
        else if (await told(lab, 'TrafficFailing', cause)) t.log(`in an Event after ${seconds()} s`);
      } finally {
        await repair();
      }
      await stateIs(lab, 'passing');
      if (mode === 'operator' || !cause.endsWith('between all nodes')) await told(lab, 'TrafficRestored', cause);
    });
  }
}
