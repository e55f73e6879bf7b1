/** A steady stream of packets between pods on different nodes, which counts the ones that are lost. */
import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import range from 'lodash/range.js';
import sumBy from 'lodash/sumBy.js';
import { killGroup } from '../control-plane/processes.js';
import { FAMILIES, type Family } from './addresses.js';
import type { Lab } from './lab.js';
import { addressOf, isReady, type Pod } from './pods.js';
import { pingArgs, PodNetwork, PROBES } from './probes.js';

const SMALL = 84;
const INTERVAL_S = 0.1;
const POLL_MS = 500;

export interface FlowCount {
  /** Names of nodes. */
  from: string;
  to: string;
  family: Family;
  /** Of the IP packet. */
  size: number;
  sent: number;
  lost: number;
  /** The number of the first packet that was lost, and about when it was sent, to compare with the logs. */
  firstLoss?: string;
}

export interface StreamCount {
  sent: number;
  lost: number;
  flows: FlowCount[];
  /** The flows that lost a packet. */
  losses: FlowCount[];
  /** For how long the worst flow lost packets. */
  outageSeconds: number;
}

interface Member {
  network: PodNetwork;
  fullSizes: Map<Family, number>;
}

/** Echo requests of one size from one pod to another. */
class Flow {
  readonly #ping: ChildProcess;
  readonly #answered = new Set<number>();
  /** The newest packet that ping has reported on, and what that was at the last two polls. */
  #newest = 0;
  #marks = [0, 0];
  /** Packets up to this one had their time to arrive while both pods were still running. */
  #counted = 0;
  #complaint = '';
  readonly #reportedAt: Date[] = [];
  stopped = false;

  constructor(
    readonly from: PodNetwork,
    readonly to: Pod,
    readonly family: Family,
    readonly size: number,
  ) {
    // With -O it reports each packet that has had no answer by the time of the next.
    const command = from.wrap([...pingArgs(to, family, size), '-O', '-i', String(INTERVAL_S)]);
    const ping = spawn('nsenter', from.node.nsenterArgs(command), {
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    ping.stderr.on('data', (chunk) => (this.#complaint = String(chunk)));
    createInterface(ping.stdout).on('line', (line) => {
      const sequence = Number(/icmp_seq=(\d+)/.exec(line)?.[1] ?? 0);
      this.#newest = Math.max(this.#newest, sequence);
      this.#reportedAt[sequence] ??= new Date();
      if (line.includes(' bytes from ')) this.#answered.add(sequence);
    });
    this.#ping = ping;
  }

  /** Call it before asking whether the pods still run, and `confirm` if they do. */
  mark(): void {
    this.#marks = [this.#marks[1]!, this.#newest];
  }

  confirm(): void {
    this.#counted = this.#marks[0]!;
    if (this.#ping.exitCode !== null)
      throw new Error(`ping ended in pod ${this.from.pod.metadata.name}: ${this.#complaint}`);
  }

  get newest(): number {
    return this.#newest;
  }

  get count(): FlowCount {
    const lost = range(1, this.#counted + 1).filter((sequence) => !this.#answered.has(sequence));
    const { from, to, family, size } = this;
    const [first] = lost;
    const when = first && { firstLoss: `packet ${first}, at ${this.#reportedAt[first]?.toISOString()}` };
    return {
      from: from.node.name,
      to: to.spec.nodeName!,
      family,
      size,
      sent: this.#counted,
      lost: lost.length,
      ...when,
    };
  }

  stop(): void {
    if (!this.stopped) killGroup(this.#ping);
    this.stopped = true;
  }
}

/**
 * Every ready pod sends to every one on another node, in each IP family, ten small and ten full-size packets a second.
 * Full size is the largest that the sender's default route allows, and no request may be fragmented. It follows pods as
 * they come and go, and a packet counts only if both pods were seen running after it was sent.
 */
export class PacketStream {
  readonly #flows: Flow[] = [];
  readonly #members = new Map<string, Member>();
  #following: Promise<void> | undefined;
  #failure: Error | undefined;
  #stopping = false;

  private constructor(
    private readonly lab: Lab,
    private readonly namespace: string,
    private readonly selector: string,
  ) {}

  /** Returns once packets are being counted. By default it uses the probe pods. */
  static async start(lab: Lab, namespace = PROBES.namespace, selector = PROBES.selector): Promise<PacketStream> {
    const stream = new PacketStream(lab, namespace, selector);
    await stream.#poll();
    if (stream.#flows.length === 0) throw new Error(`no two nodes have a ready pod with ${selector} in ${namespace}`);
    stream.#following = stream.#follow();
    await stream.catchUp();
    return stream;
  }

  /** The count so far, which lags by about a second. */
  count(): StreamCount {
    const flows = this.#flows.map((flow) => flow.count);
    return {
      sent: sumBy(flows, 'sent'),
      lost: sumBy(flows, 'lost'),
      flows,
      losses: flows.filter(({ lost }) => lost > 0),
      outageSeconds: Math.max(0, ...flows.map(({ lost }) => lost)) * INTERVAL_S,
    };
  }

  /** Waits until the count covers every packet that has been sent by now. */
  async catchUp(): Promise<StreamCount> {
    const goals = this.#flows.map((flow) => ({ flow, goal: flow.newest + 1 }));
    const isCounted = () => goals.every(({ flow, goal }) => flow.stopped || flow.count.sent >= goal);
    await this.lab.until('the packet stream to be counted', () => this.#failure ?? isCounted());
    if (this.#failure) throw this.#failure;
    return this.count();
  }

  /** Returns the final count. It may be called again. */
  async stop(): Promise<StreamCount> {
    try {
      await this.catchUp();
    } finally {
      this.#stopping = true;
      await this.#following;
    }
    return this.count();
  }

  async #follow(): Promise<void> {
    try {
      while (!this.#stopping) {
        await delay(POLL_MS);
        await this.#poll();
      }
    } catch (error) {
      this.#failure = error as Error;
    }
    for (const flow of this.#flows) flow.stop();
  }

  async #poll(): Promise<void> {
    const flows = this.#flows.filter((flow) => !flow.stopped);
    for (const flow of flows) flow.mark();
    const pods = (await this.lab.pods(this.namespace, this.selector)).filter((pod) => this.#isRunning(pod));
    const running = new Set(pods.map(containerOf));
    for (const id of this.#members.keys()) if (!running.has(id)) this.#members.delete(id);
    for (const flow of flows) {
      if (running.has(containerOf(flow.from.pod)) && running.has(containerOf(flow.to))) flow.confirm();
      else flow.stop();
    }
    const newcomers = pods.filter((pod) => !this.#members.has(containerOf(pod)));
    for (const member of await Promise.all(newcomers.map((pod) => this.#inspect(pod)))) if (member) this.#join(member);
  }

  #isRunning(pod: Pod): boolean {
    return isReady(pod) && this.lab.nodes.some((node) => node.name === pod.spec.nodeName && node.isRunning);
  }

  /** Undefined if the pod's network has gone, and its status does not say so yet. */
  async #inspect(pod: Pod): Promise<Member | undefined> {
    try {
      const network = await PodNetwork.of(this.lab, pod);
      const families = FAMILIES.filter((family) => addressOf(pod, family));
      const sizes = await Promise.all(
        families.map(async (family) => [family, await network.sendingMtu(family)] as const),
      );
      return { network, fullSizes: new Map(sizes) };
    } catch {
      return undefined;
    }
  }

  #join(member: Member): void {
    for (const other of this.#members.values()) {
      if (other.network.node.name === member.network.node.name) continue;
      this.#flows.push(...flowsBetween(member, other), ...flowsBetween(other, member));
    }
    this.#members.set(containerOf(member.network.pod), member);
  }
}

/** After its node's restart, a pod has the same name and another container. */
const containerOf = (pod: Pod) => pod.status.containerStatuses![0]!.containerID!;

function flowsBetween(from: Member, to: Member): Flow[] {
  return [...from.fullSizes]
    .filter(([family]) => to.fullSizes.has(family))
    .flatMap(([family, full]) => [SMALL, full].map((size) => new Flow(from.network, to.network.pod, family, size)));
}
