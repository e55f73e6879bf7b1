import { createReadStream, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import type { KubeClient } from '../../src/kube/client.js';
import { messageOf } from '../../src/kube/errors.js';
import { runToEnd } from '../control-plane/processes.js';
import { type Family, MAX_NODES } from './addresses.js';
import type { Progress } from './host.js';
import { Machine } from './machine.js';
import { LabNode, type NodeSettings } from './node.js';
import { isReady, type Node, NODE, type Pod, POD } from './pods.js';
import { importImages } from './runtime.js';
import { setUp } from './set-up.js';
import { type Port, type Repair, Switch } from './switch.js';

export const CONTROL_PLANE_MACHINE = 'control-plane';
const TIMEOUT_MS = 240_000;

/** A cluster with real nodes. `startLab` makes one. */
export class Lab {
  readonly controlPlane: Machine;
  readonly kubeconfig: string;
  readonly kubectlPath: string;
  readonly families: readonly Family[];
  readonly #switch: Switch;

  constructor(
    /** Holds all its files. Logs are in shared/logs. */
    readonly folder: string,
    readonly admin: KubeClient,
    private readonly settings: NodeSettings & { kubectlPath: string },
    private readonly release: () => void,
  ) {
    this.controlPlane = new Machine(CONTROL_PLANE_MACHINE, folder);
    this.kubeconfig = join(folder, 'kubeconfig');
    this.kubectlPath = settings.kubectlPath;
    this.families = settings.families;
    this.#switch = new Switch(this.controlPlane);
  }

  /** node-1, node-2 and so on, whether running or stopped. */
  get nodes(): LabNode[] {
    const names = readdirSync(join(this.folder, 'machines')).filter((name) => name !== CONTROL_PLANE_MACHINE);
    return names.sort().map((name) => this.#node(Number(name.replace('node-', ''))));
  }

  node(name: string): LabNode {
    const node = this.nodes.find((each) => each.name === name);
    if (!node) throw new Error(`the lab has no node ${name}`);
    return node;
  }

  /** Starts more nodes, and waits until they have registered. */
  async addNodes(count: number): Promise<LabNode[]> {
    const first = this.nodes.length + 1;
    if (first + count - 1 > MAX_NODES) throw new Error(`a lab has at most ${MAX_NODES} nodes`);
    const join = async (node: LabNode) => {
      await node.copyImagesOf(this.controlPlane);
      await node.start();
      await node.waitFor('kubelet', () => this.admin.get({ ...NODE, name: node.name }));
      return node;
    };
    return Promise.all(Array.from({ length: count }, (_, index) => join(this.#node(first + index))));
  }

  /** Stops a node, deletes its Node object, and removes its files. */
  async removeNode(node: LabNode): Promise<void> {
    await node.stop();
    await this.kubectl(['delete', 'node', node.name]);
    rmSync(join(this.folder, 'machines', node.name), { recursive: true });
  }

  /** Runs kubectl as the administrator and returns its output. Throws with its complaint if it fails. */
  kubectl(args: readonly string[], stdin?: string): Promise<string> {
    return runToEnd(this.kubectlPath, args, { stdin, env: this.env, timeoutMs: TIMEOUT_MS });
  }

  /** For a program outside the lab that should talk to this cluster and no other. */
  get env(): NodeJS.ProcessEnv {
    return { PATH: process.env.PATH, HOME: this.folder, KUBECONFIG: this.kubeconfig, NETRULE_LAB: this.folder };
  }

  async apply(...objects: object[]): Promise<void> {
    const list = { apiVersion: 'v1', kind: 'List', items: objects };
    await this.kubectl(['apply', '--server-side', '--force-conflicts', '--filename=-'], JSON.stringify(list));
  }

  pods(namespace?: string, labelSelector?: string): Promise<Pod[]> {
    return this.admin.list<Pod>({ ...POD, namespace, labelSelector });
  }

  inPod({ metadata }: Pod, command: readonly string[]): Promise<string> {
    return this.kubectl(['exec', `--namespace=${metadata.namespace}`, metadata.name, '--', ...command]);
  }

  /** Drops packets to a port between two nodes, in both directions. */
  dropPort(a: LabNode, b: LabNode, port: Port): Promise<Repair> {
    return this.#switch.drop(a, b, port);
  }

  /** Drops large packets between two nodes, as a switch does whose MTU is smaller than theirs. */
  dropAbove(a: LabNode, b: LabNode, bytes: number): Promise<Repair> {
    return this.#switch.drop(a, b, { above: bytes });
  }

  /** Drops all packets between two nodes. Both still reach the API server and the other nodes. */
  cutLink(a: LabNode, b: LabNode): Promise<Repair> {
    return this.#switch.drop(a, b);
  }

  /** Loads every .tar, .tar.gz and .tgz in a folder on each running node, and returns their names. */
  async loadImages(folder: string): Promise<string[]> {
    const archives = readdirSync(folder).filter((name) => /\.(tar|tar\.gz|tgz)$/.test(name));
    for (const file of archives.map((name) => join(folder, name))) {
      const read = () =>
        file.endsWith('.tar') ? createReadStream(file) : pipeline(createReadStream(file), createGunzip(), () => {});
      await this.#onRunningNodes((node) => importImages(node, read())).catch((error: unknown) => {
        throw new Error(`${file} could not be loaded as an image archive: ${messageOf(error)}`);
      });
    }
    return archives;
  }

  /** Builds the lab's images from the sources as they are, and loads them. Running pods keep their old ones. */
  async rebuildImages(progress: Progress): Promise<void> {
    const { images } = await setUp(this.folder, [], progress);
    await this.#onRunningNodes((node) => importImages(node, images()));
  }

  /**
   * Polls until `probe` returns something truthy, and returns that. A probe that throws is tried again. At the
   * deadline, the error describes what is not ready, with logs.
   */
  async until<T>(what: string, probe: () => T | Promise<T>, timeoutMs = TIMEOUT_MS): Promise<NonNullable<T>> {
    const deadline = performance.now() + timeoutMs;
    let problem = '';
    while (performance.now() < deadline) {
      for (const machine of [this.controlPlane, ...this.nodes]) if (machine.isRunning) machine.assertServicesRun();
      try {
        const result = await probe();
        if (result) return result;
        problem = '';
      } catch (error) {
        problem = `: ${messageOf(error)}`;
      }
      await delay(400);
    }
    const state = await this.#describeProblems().catch(messageOf);
    throw new Error(`waited ${timeoutMs / 1000} s for ${what}${problem}\n${state}`);
  }

  /** Waits until every running node is Ready, as reported since its last boot. */
  async nodesReady(): Promise<void> {
    await this.#onRunningNodes(async (node) => {
      const bootId = await node.bootId();
      await this.until(`${node.name} to be Ready`, async () => {
        const object = await this.admin.get<Node>({ ...NODE, name: node.name });
        return object && isReady(object) && object.status.nodeInfo.bootID === bootId;
      });
    });
  }

  /** Removes the whole lab, unless another process started it. */
  stop(): void {
    this.admin.close();
    this.release();
  }

  async #describeProblems(): Promise<string> {
    const nodes = (await this.admin.list<Node>(NODE)).filter((node) => !isReady(node));
    const pods = (await this.pods()).filter(
      (pod) =>
        pod.metadata.labels?.['app.kubernetes.io/name'] === 'netrule' ||
        (!isReady(pod) && pod.status.phase !== 'Succeeded'),
    );
    const logs = pods.map(async ({ metadata: { namespace, name } }) => {
      const log = await this.kubectl(['logs', `--namespace=${namespace}`, name, '--all-containers', '--tail=15']).catch(
        messageOf,
      );
      return `pod ${namespace}/${name}:\n${log}`;
    });
    const warnings = await this.kubectl(['events', '--all-namespaces', '--types=Warning']);
    return [
      await this.kubectl(['get', 'pods', '--all-namespaces', '--output=wide']),
      warnings.split('\n').slice(-12).join('\n'),
      ...nodes.map(({ metadata }) => this.node(metadata.name).logTail('kubelet')),
      ...(await Promise.all(logs)),
    ].join('\n');
  }

  async #onRunningNodes(work: (node: LabNode) => Promise<unknown>): Promise<void> {
    await Promise.all(this.nodes.filter((node) => node.isRunning).map(work));
  }

  #node(number: number): LabNode {
    return new LabNode(number, this.folder, this.#switch, this.settings);
  }
}
