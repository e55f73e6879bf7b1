/** What `npm run lab` shows. Every claim is checked, and one that fails ends the tour. */
import { show, step } from '../narration.js';
import type { Lab } from './lab.js';
import { editNetwork, installNetrule, networkCondition, networkSettled, startRoutedNetwork } from './netrule.js';
import { askCommand, pingArgs, PodNetwork, PROBES, startProbes } from './probes.js';
import { PacketStream } from './stream.js';

export async function tour(lab: Lab): Promise<void> {
  await kubectl(lab, 'get', 'nodes');
  step('Installing netrule with `kubectl apply --server-side -k manifests`, and the provider examples/routed');
  await installNetrule(lab);
  step('Creating a dual-stack Network. netrule measures the MTU, and deploys the provider and kube-proxy');
  await startRoutedNetwork(lab);
  await kubectl(lab, 'get', 'nodes');
  await traffic(lab);
  await edits(lab);
}

async function kubectl(lab: Lab, ...args: string[]): Promise<void> {
  show(`$ kubectl ${args.join(' ')}\n${await lab.kubectl(args)}`);
}

async function traffic(lab: Lab): Promise<void> {
  step('A pod reaches a pod on another node, with full-size packets that may not be fragmented');
  const [from, to] = await startProbes(lab);
  const network = await PodNetwork.of(lab, from!);
  for (const family of lab.families) {
    const size = await network.interfaceMtu();
    const output = await lab.inPod(from!, [...pingArgs(to!, family, size), '-c', '1', '-w', '30']);
    show(`${from!.spec.nodeName} to ${to!.spec.nodeName}, MTU ${size}: ${/^.* bytes from .*$/m.exec(output)![0]}`);
  }

  step('A Service answers by its name');
  const answer = await lab.until('the Service to answer', () => lab.inPod(from!, askCommand(PROBES.name)));
  show(`${PROBES.name}:${PROBES.port} was answered by the pod on ${answer}`);
}

async function edits(lab: Lab): Promise<void> {
  const stream = await PacketStream.start(lab);
  const edit = async (routedConfig: object) => {
    const spec = { defaultNetwork: { routedConfig } };
    show(`$ kubectl patch network.operator cluster --type=merge -p '${JSON.stringify({ spec })}'`);
    await editNetwork(lab, spec);
  };
  const showCount = async () => {
    const { sent, lost, losses } = await stream.catchUp();
    if (lost > 0) throw new Error(`packets were lost: ${JSON.stringify(losses)}`);
    show(`Packets between all nodes so far: ${sent} sent, ${lost} lost`);
  };
  try {
    step('A safe edit rolls out: from direct routes to VXLAN');
    await edit({ mode: 'VXLAN' });
    await networkSettled(lab);
    show(
      `node-1 routes to the other nodes through the tunnel:\n${await lab.node('node-1').run('ip route | grep routed0')}`,
    );
    await showCount();

    step('An unsafe edit is refused: another VXLAN port');
    await edit({ port: 8472 });
    const { reason, message } = await lab.until('the refusal', async () => {
      const degraded = await networkCondition(lab, 'Degraded');
      return degraded?.status === 'True' ? degraded : undefined;
    });
    show(`Degraded=True (${reason}): ${message}`);
    await showCount();
    show('Undoing it:');
    await edit({ port: null });
    await networkSettled(lab);
  } finally {
    await stream.stop();
  }
}
