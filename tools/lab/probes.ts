/** A pod on each node to send packets from and to, and a Service in front of them. */
import type { Family } from './addresses.js';
import type { Lab } from './lab.js';
import type { Command } from './machine.js';
import { addressOf, isReady, type Pod } from './pods.js';
import { IMAGES } from './set-up.js';

export const PROBES = { namespace: 'default', name: 'probe', selector: 'app=probe', port: 8080, nodePort: 30080 };

/** A pod template that answers each TCP connection with the name of its node. */
export const PROBE_POD = {
  metadata: { labels: { app: PROBES.name } },
  spec: {
    terminationGracePeriodSeconds: 1,
    automountServiceAccountToken: false,
    containers: [
      {
        name: 'probe',
        image: IMAGES.tools,
        command: ['socat', `TCP6-LISTEN:${PROBES.port},fork,reuseaddr`, 'SYSTEM:echo $NODE'],
        env: [{ name: 'NODE', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
      },
    ],
  },
};

/** Starts them as a DaemonSet, and returns them as `probePods` does. */
export async function startProbes(lab: Lab): Promise<Pod[]> {
  const metadata = { namespace: PROBES.namespace, name: PROBES.name };
  const { labels } = PROBE_POD.metadata;
  const ports = [{ port: PROBES.port, nodePort: PROBES.nodePort }];
  await lab.apply(
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata,
      spec: { selector: { matchLabels: labels }, template: PROBE_POD },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { type: 'NodePort', ipFamilyPolicy: 'PreferDualStack', selector: labels, ports },
    },
  );
  return probePods(lab);
}

/** Waits for a ready one on each running node, and returns them in the order of the nodes. */
export function probePods(lab: Lab): Promise<Pod[]> {
  return lab.until('a probe pod on each node', async () => {
    const ready = (await lab.pods(PROBES.namespace, PROBES.selector)).filter(isReady);
    const nodes = lab.nodes.filter((node) => node.isRunning);
    const pods = nodes.flatMap(({ name }) => ready.find((pod) => pod.spec.nodeName === name) ?? []);
    return pods.length === nodes.length ? pods : undefined;
  });
}

/** Makes one connection to a probe pod, and prints its answer. `host` is a name or an address. */
export function askCommand(host: string, port = PROBES.port): string[] {
  return [
    'socat',
    '-T',
    '10',
    '-u',
    `TCP:${host.includes(':') ? `[${host}]` : host}:${port},connect-timeout=5`,
    'STDOUT',
  ];
}

/** The arguments with which `ping` sends IP packets of exactly this size, which may not be fragmented. */
export function pingArgs(to: Pod, family: Family, size: number): string[] {
  const headers = family === 4 ? 28 : 48;
  return ['ping', `-${family}`, '-n', '-M', 'do', '-s', String(size - headers), addressOf(to, family)!];
}

/** Runs the node's programs in a pod's network. That is lighter than `kubectl exec`, and needs nothing in the image. */
export class PodNetwork {
  private constructor(
    readonly pod: Pod,
    private readonly lab: Lab,
    private readonly namespace: string,
  ) {}

  static async of(lab: Lab, pod: Pod): Promise<PodNetwork> {
    const find = `for file in /run/netns/*; do [ -z "$(nsenter --net="$file" ip address show to "$1")" ] || echo "$file"; done`;
    const found = await lab.node(pod.spec.nodeName!).run(['sh', '-c', find, 'sh', pod.status.podIPs![0]!.ip]);
    if (!found) throw new Error(`pod ${pod.metadata.name} has no network on ${pod.spec.nodeName}`);
    return new PodNetwork(pod, lab, found.trim());
  }

  get node() {
    return this.lab.node(this.pod.spec.nodeName!);
  }

  /** The command as the node must run it. */
  wrap(command: readonly string[]): Command {
    return ['nsenter', `--net=${this.namespace}`, ...command];
  }

  run(command: readonly string[]): Promise<string> {
    return this.node.run(this.wrap(command));
  }

  /** The largest packet that the pod sends: the MTU of its default route, or else of its interface. */
  async sendingMtu(family: Family): Promise<number> {
    const mtu = / mtu (?:lock )?(\d+)/.exec(await this.run(['ip', `-${family}`, 'route', 'show', 'default']))?.[1];
    return mtu ? Number(mtu) : this.interfaceMtu();
  }

  async interfaceMtu(): Promise<number> {
    const [link] = JSON.parse(await this.run(['ip', '-json', 'link', 'show', 'eth0'])) as [{ mtu: number }];
    return link.mtu;
  }

  /** Whether a packet of this size, which may not be fragmented, is answered within three tries. */
  async reaches(to: Pod, family: Family, size: number): Promise<boolean> {
    const once = [...pingArgs(to, family, size), '-c', '1', '-W', '1'];
    // ping exits with 1 when there is no answer, and with 2 when it is used wrongly.
    const script = 'for try in 1 2 3; do "$@" >/dev/null && { echo yes; exit; }; [ $? = 1 ] || exit 2; done';
    return (await this.run(['sh', '-c', script, 'sh', ...once])) !== '';
  }
}
