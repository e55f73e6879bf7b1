import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd } from '../control-plane/processes.js';
import { API_PORT, CONTROL_PLANE, type Family, hostAddresses, MACHINE_PREFIX } from './addresses.js';
import { kubeconfigOf } from './control-plane.js';
import { Machine } from './machine.js';
import { makeLabFolder } from './namespaces.js';
import { RUNTIME_SOCKET, startRuntime } from './runtime.js';
import type { Switch } from './switch.js';

export interface NodeSettings {
  families: readonly Family[];
  mtu: number;
  /** Runs at each boot, when the node has its address and neither containerd nor the kubelet has started. */
  prepareNode?: (node: LabNode) => Promise<unknown>;
}

const KUBELET_CONFIG = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  containerRuntimeEndpoint: `unix://${RUNTIME_SOCKET}`,
  clusterDNS: [CONTROL_PLANE[4]],
  clusterDomain: 'cluster.local',
  // Nothing outside the lab can reach the kubelet's port.
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
  // The machine's cgroups, memory and disk are not the node's to manage.
  featureGates: { KubeletInUserNamespace: true },
  cgroupsPerQOS: false,
  enforceNodeAllocatable: [],
  localStorageCapacityIsolation: false,
  evictionHard: { 'memory.available': '0%', 'nodefs.available': '0%', 'imagefs.available': '0%' },
  imageGCHighThresholdPercent: 100,
  oomScoreAdj: 0,
  failSwapOn: false,
  failCgroupV1: false,
  nodeStatusUpdateFrequency: '2s',
  nodeLeaseDurationSeconds: 16,
};

/** A machine with containerd and a kubelet. */
export class LabNode extends Machine {
  /** Of its `eth0`, by IP family. */
  readonly addresses: Record<Family, string>;

  constructor(
    private readonly number: number,
    folder: string,
    private readonly lan: Switch,
    private readonly settings: NodeSettings,
  ) {
    super(`node-${number}`, folder);
    this.addresses = hostAddresses(10 + number);
  }

  /** Gives it the images of a machine whose containerd has stopped. They never change, so hard links will do. */
  async copyImagesOf(source: Machine): Promise<void> {
    makeLabFolder(this.#own());
    const copy = `cp --archive --link "$1" "$2"; cd "$1"; find . -maxdepth 2 -name '*.db' -exec cp --archive --remove-destination {} "$2"/{} ';'`;
    const from = join(this.folder, 'machines', source.name, 'containerd');
    await runToEnd('sh', ['-ec', copy, 'sh', from, this.#own('containerd')]);
  }

  /** Boots it with a new boot id, and starts the kubelet. */
  async start(): Promise<void> {
    const { families, prepareNode } = this.settings;
    await this.boot('own');
    await this.lan.plugIn(this, `02:77:00:00:01:0${this.number}`, this.#mtu());
    const network = families.flatMap((family) => [
      `address add ${this.addresses[family]}/${MACHINE_PREFIX[family]} dev eth0 nodad`,
      `route add default via ${CONTROL_PLANE[family]}`,
    ]);
    await this.run(['ip', '-batch', '-'], { stdin: ['link set lo up', 'link set eth0 up', ...network].join('\n') });
    await this.run('sysctl --write net.ipv4.ip_forward=1; mkdir -p /etc/cni/net.d /opt/cni/bin /lib/modules');
    const apiServer = `KUBERNETES_SERVICE_HOST=${CONTROL_PLANE[4]}\nKUBERNETES_SERVICE_PORT=${API_PORT}\n`;
    await this.writeFile('/etc/kubernetes/apiserver-url.env', apiServer);
    await this.writeFile('/etc/kubernetes/kubelet.json', JSON.stringify(KUBELET_CONFIG));
    await prepareNode?.(this);
    await startRuntime(this);
    await this.startService('kubelet', [
      'kubelet',
      '--config=/etc/kubernetes/kubelet.json',
      `--kubeconfig=${kubeconfigOf(this.name)}`,
      `--node-ip=${families.map((family) => this.addresses[family]).join(',')}`,
    ]);
  }

  /** Cuts its power. Its files and its Node object stay. */
  async stop(): Promise<void> {
    await this.powerOff();
    await this.lan.unplug(this);
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Sets the MTU at both ends of its link. A restart keeps it. */
  async setMtu(mtu: number): Promise<void> {
    writeFileSync(this.#own('mtu'), String(mtu));
    if (!this.isRunning) return;
    await this.lan.setMtu(this, mtu);
    await this.run(['ip', 'link', 'set', 'eth0', 'mtu', String(mtu)]);
  }

  async bootId(): Promise<string> {
    return (await this.run(['cat', '/proc/sys/kernel/random/boot_id'])).trim();
  }

  #mtu(): number {
    return existsSync(this.#own('mtu')) ? Number(readFileSync(this.#own('mtu'), 'utf8')) : this.settings.mtu;
  }

  #own(...path: string[]): string {
    return join(this.folder, 'machines', this.name, ...path);
  }
}
