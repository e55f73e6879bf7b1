/** Assertions on packets between the probe pods. */
import { askCommand, PodNetwork, probePods, PROBES } from '../../tools/lab/probes.js';

/** The pairs of nodes, with the IP family, between whose probe pods a packet gets no answer. By default it is of full size. */
export async function unreachable(lab, size?: number) {
  const pods = await probePods(lab);
  const tries = pods.map(async (from) => {
    const network = await PodNetwork.of(lab, from);
    const bytes = size ?? (await network.interfaceMtu());
    const targets = pods.filter((to) => to !== from).flatMap((to) => lab.families.map((family) => ({ to, family })));
    const answered = await Promise.all(targets.map(({ to, family }) => network.reaches(to, family, bytes)));
    return targets
      .filter((_, i) => !answered[i])
      .map(({ to, family }) => `${from.spec.nodeName}>${to.spec.nodeName} IPv${family}`);
  });
  return (await Promise.all(tries)).flat();
}

export const allReachable = (lab) =>
  lab.until('every pod to reach every other', async () => {
    const pairs = await unreachable(lab);
    if (pairs.length > 0) throw new Error(pairs.join(', '));
    return true;
  });

export async function assertNothingLost(t, stream) {
  const { sent, losses } = await stream.stop();
  t.log(`${sent} packets were sent`);
  t.true(sent > 0);
  t.deepEqual(losses, []);
}

export async function assertServicesAnswer(t, lab) {
  const { spec } = await lab.admin.get({ apiVersion: 'v1', kind: 'Service', ...PROBES });
  const client = await PodNetwork.of(lab, (await probePods(lab))[0]);
  const answers = async (what, ask) => {
    const nodes = new Set();
    await lab.until(`each pod to answer through ${what}`, async () => {
      for (const answer of await Promise.all([ask(), ask(), ask(), ask()])) nodes.add(answer.trim());
      return nodes.size >= 3;
    });
    t.deepEqual([...nodes].sort(), ['node-1', 'node-2', 'node-3']);
  };
  t.is(spec.clusterIPs.length, 2);
  await Promise.all([
    ...spec.clusterIPs.map((address) => answers(address, () => client.run(askCommand(address)))),
    ...Object.values(lab.node('node-2').addresses).map((address) =>
      answers(`the NodePort of ${address}`, () => lab.controlPlane.run(askCommand(address, PROBES.nodePort))),
    ),
  ]);
  t.regex(await lab.until('the name to resolve', () => lab.inPod(client.pod, askCommand(PROBES.name))), /^node-\d\n$/);
}
