/** Routes that drain, on three real nodes, under a stream of small and full-size packets. */
import { ACCOUNT } from '../../tools/local-cluster.js';
import { NETWORK, networkCondition, operatorPod, runNetrule } from '../../tools/lab/netrule.js';
import { isReady, NODE, POD } from '../../tools/lab/pods.js';
import { PROBE_POD } from '../../tools/lab/probes.js';
import {
  assertNothingLeft,
  assertPodMtu,
  assertSettled,
  edit,
  podsIn,
  progress,
  reaches,
  says,
  stageRollouts,
} from './rollouts.js';
import { labTests, routedCluster, streamFor } from './support.js';
import { assertNothingLost } from './traffic.js';

const test = await labTests({
  async setUp(lab) {
    await routedCluster(lab);
    await stageRollouts(lab);
  },
});

const agents = (lab) => podsIn(lab, 'netrule-routed');
const status = (lab) => runNetrule(lab, ['status']).catch(({ message }) => message);

/** With no grace, so that it has no time to tidy up. */
async function killOperator(lab) {
  const { metadata } = await operatorPod(lab);
  await lab.kubectl([
    'delete',
    'pod',
    `--namespace=${metadata.namespace}`,
    metadata.name,
    '--force',
    '--grace-period=0',
  ]);
}

const on = (node) => ({ ...PROBE_POD.spec, nodeSelector: { 'kubernetes.io/hostname': node } });
const named = (name) => ({ namespace: 'default', name });

function deployment(name, spec) {
  const labels = { app: name };
  const pods = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: named(name), spec: pods };
}

test('one edit takes the MTU down, past pods that must stay, a killed operator and deleted progress', async (t, lab) => {
  const [container] = PROBE_POD.spec.containers;
  const scratch = { name: 'scratch', mountPath: '/scratch' };
  const work = { ...container, command: ['sh', '-c', 'until [ -e /tmp/done ]; do sleep 0.2; done'] };
  await lab.apply(
    deployment('shop', on('node-3')),
    {
      ...{ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: named('shop') },
      spec: { minAvailable: 1, selector: { matchLabels: { app: 'shop' } } },
    },
    deployment('cache', {
      ...on('node-2'),
      containers: [{ ...container, volumeMounts: [scratch] }],
      volumes: [{ name: scratch.name, emptyDir: {} }],
    }),
    {
      ...{ apiVersion: 'batch/v1', kind: 'Job', metadata: named('report') },
      spec: { backoffLimit: 0, template: { spec: { ...on('node-2'), restartPolicy: 'Never', containers: [work] } } },
    },
  );
  const running = (selector) => lab.until(selector, async () => (await lab.pods('default', selector)).find(isReady));
  const [cache, job] = await Promise.all(['app=cache', 'job-name=report', 'app=shop'].map(running));
  await lab.inPod(cache, ['touch', '/scratch/data']);
  const stream = await streamFor(t, lab);
  await edit(lab, { mtu: 1300 });
  const { metadata: written } = await lab.admin.get(NETWORK);

  t.regex(
    await says(
      lab,
      'Progressing',
      /node-2: pod default\/cache-\S+ would lose the data in its emptyDir volume "scratch"/,
    ),
    /node-2: pod default\/report-\S+ belongs to a Job that has not finished/,
  );
  t.is(await lab.inPod(cache, ['ls', '/scratch']), 'data\n');
  await lab.inPod(job, ['touch', '/tmp/done']);
  await lab.kubectl(['wait', '--for=condition=Complete', 'job/report']);
  await lab.kubectl(['annotate', 'pod', cache.metadata.name, 'netrule.io/safe-to-evict=true']);

  await says(
    lab,
    'Progressing',
    /step 1 of 2.*1 of 3 nodes are done\nnode-3: a disruption budget blocks the eviction of pod default\/shop/,
  );
  t.falsy(await lab.admin.get({ ...POD, ...named(cache.metadata.name) }));
  t.is((await networkCondition(lab, 'Upgradeable')).status, 'False');
  t.regex(await status(lab), /node-3: a disruption budget/);
  await killOperator(lab);
  await lab.kubectl(['delete', 'poddisruptionbudget/shop', 'deployment/shop', 'deployment/cache']);
  await reaches(lab, 'the second step', ({ finished, walk }) => finished === 1 && walk?.batch[0]?.cordoned);
  await lab.kubectl(['delete', 'configmap', `--namespace=${ACCOUNT.namespace}`, 'netrule-rollout-network']);
  await killOperator(lab);

  await reaches(lab, 'the end', ({ state }) => state === 'done');
  await assertSettled(t, lab, 1300);
  await assertNothingLost(t, stream);
  t.is((await lab.admin.get(NETWORK)).metadata.generation, written.generation);
});

test('reverting the edit in mid-route takes back the nodes that it reached, and no others', async (t, lab) => {
  const stream = await streamFor(t, lab);
  const before = await agents(lab);
  await edit(lab, { mtu: 1400 });
  await reaches(lab, 'the first node', ({ state, walk }) => state === 'running' && walk?.batch[0]?.name === 'node-2');
  await runNetrule(lab, ['pause']);
  const { walk } = await reaches(lab, 'the pause', ({ state }) => state === 'paused');
  await edit(lab, { mtu: 1300 });
  await runNetrule(lab, ['resume']);
  await assertSettled(t, lab, 1300);
  await assertNothingLost(t, stream);
  t.regex(walk.cursor, / node-2$/);
  t.is((await agents(lab))['node-3'], before['node-3']);
});

test('an MTU raise waits by name for a host with no room, goes back if its second step fails, and can be tried again', async (t, lab) => {
  const [one, two, three] = lab.nodes;
  for (const node of [one, three]) await node.setMtu(9000);
  const stream = await streamFor(t, lab);
  await edit(lab, { mtu: 8950 });
  await says(lab, 'Progressing', /step 2 of 2.*MTU of at least 9000; node-2 has 1500$/);
  const repair = await lab.dropAbove(two, three, 1600);
  await two.setMtu(9000);
  const { failure } = await reaches(lab, 'the way back to end', ({ state }) => state === 'rolled_back');
  t.regex(failure, /on node-2, .*packets .* do not pass between pods on node-2 and node-3/);
  await assertPodMtu(t, lab, 1300);
  await assertNothingLeft(t, lab);

  await repair();
  await runNetrule(lab, ['resume']);
  await reaches(lab, 'the second try to end', ({ state }) => state === 'done');
  await assertSettled(t, lab, 8950);
  await assertNothingLost(t, stream);
});

test('a node that was already down neither holds a rollout nor has it rolled back', async (t, lab) => {
  await lab.node('node-3').stop();
  await lab.until('node-3 to be seen down', async () => !isReady(await lab.admin.get({ ...NODE, name: 'node-3' })));
  const { wanted } = await progress(lab);
  await edit(lab, { mode: 'VXLAN' });
  const { state } = await reaches(lab, 'the end', (now) => now.wanted !== wanted && now.steps.length === 0);
  t.is(state, 'done');
  t.regex(await lab.node('node-1').run('ip route'), /dev routed0/);
  await lab.node('node-3').start();
  await lab.nodesReady();
  await assertSettled(t, lab, 8950);
});
