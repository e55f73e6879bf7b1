/** NETRULE_QUIET_MINUTES=10 runs it: the operator and the guard watch a cluster in which nothing breaks. */
import { spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { readTraffic } from '../../src/operator/traffic/read-traffic.js';
import { runNetrule } from '../../tools/lab/netrule.js';
import { eventsOf, installGuard, operatorBesideProxy } from './outage-scene.js';
import { labTests } from './support.js';

const minutes = Number(process.env.NETRULE_QUIET_MINUTES ?? 0);
const test = await labTests({
  setUp: operatorBesideProxy,
  skip: minutes ? undefined : 'NETRULE_QUIET_MINUTES is not set',
});

test('CPU load, a reboot and a new node cause no false outage', async (t, lab) => {
  await installGuard(lab);
  const look = () =>
    Promise.all(['openshift-network-diagnostics', 'netrule-guard'].map((each) => readTraffic(lab.admin, each)));
  const allPass = () =>
    lab.until('traffic to pass', async () =>
      (await look()).every(({ state, down }) => state === 'passing' && down.length === 0),
    );
  await allPass();
  const load = [0, 1].map(() => spawn('sh', ['-c', 'while :; do :; done']));
  t.teardown(() => load.forEach((child) => child.kill()));

  const seen = [];
  async function watch(share) {
    for (const end = performance.now() + share * minutes * 60_000; performance.now() < end; await delay(1000))
      seen.push(...(await look()));
  }
  const node = lab.node('node-3');
  await watch(0.2);
  await Promise.all([node.stop(), watch(0.1)]);
  await Promise.all([node.start(), watch(0.25)]);
  await Promise.all([lab.addNodes(1), watch(0.25)]);
  await Promise.all([node.restart(), watch(0.2)]);
  await allPass();

  t.log(`${seen.length} looks, of which ${seen.filter(({ state }) => state === 'passing').length} passed at once`);
  t.deepEqual(
    seen.filter(({ state }) => state === 'failing'),
    [],
  );
  t.deepEqual(await eventsOf(lab, 'TrafficFailing'), []);
  t.true(seen.some(({ down }) => down.includes(node.name)));
  t.regex(await runNetrule(lab, ['history']), /Node node-3 rebooted[^]*Node node-4 created/);
});
