/** A Kubernetes cluster with real nodes inside one user namespace. See docs/lab.md. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../src/kube/client.js';
import { scratchFolder } from '../control-plane/processes.js';
import { FAMILIES } from './addresses.js';
import { startControlPlane } from './control-plane.js';
import type { Progress } from './host.js';
import { CONTROL_PLANE_MACHINE, Lab } from './lab.js';
import { Machine } from './machine.js';
import { openNamespaces } from './namespaces.js';
import type { NodeSettings } from './node.js';
import { importImages, startRuntime, stopRuntime } from './runtime.js';
import { type Materials, setUp } from './set-up.js';
import { Switch } from './switch.js';

export { whyNoLab } from './host.js';
export type { Lab } from './lab.js';
export type { LabNode } from './node.js';
export { IMAGES } from './set-up.js';

export interface LabOptions extends Partial<NodeSettings> {
  nodes?: number;
  /** Debian packages for the nodes, beyond containerd and the network tools. */
  nodePackages?: string[];
  /** A folder of image archives to load. By default, the one that NETRULE_LAB_IMAGES names. */
  images?: string;
  progress?: Progress;
}

const SETTINGS_FILE = 'settings.json';

/** Starts a lab whose nodes have registered. They are not Ready, because it has no pod network. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const { nodes = 3, families = FAMILIES, mtu = 1500, nodePackages = [], progress = () => {} } = options;
  const images = options.images ?? process.env.NETRULE_LAB_IMAGES;
  if (images && !existsSync(images)) throw new Error(`the folder of images, ${images}, does not exist`);
  const scratch = scratchFolder();
  const folder = scratch.path;
  let closeNamespaces: (() => void) | undefined;
  let lab: Lab | undefined;
  const release = () => {
    closeNamespaces?.();
    scratch.remove();
  };
  try {
    const materials = await setUp(folder, nodePackages, progress);
    progress('Starting the control plane and cluster DNS');
    closeNamespaces = await openNamespaces(folder, materials);
    const machine = new Machine(CONTROL_PLANE_MACHINE, folder);
    await machine.boot('lab');
    await new Switch(machine).create(families);
    await Promise.all([startControlPlane(machine, folder, families), unpackImages(machine, materials.images)]);
    writeFileSync(
      join(folder, SETTINGS_FILE),
      JSON.stringify({ families, mtu, kubectlPath: materials.programs.kubectl }),
    );

    progress(`Starting ${nodes} nodes`);
    lab = await open(folder, options, release);
    await lab.addNodes(nodes);
    await lab.kubectl(['label', 'node', 'node-1', 'node-role.kubernetes.io/control-plane=']);
    if (images) progress(`Loaded from ${images}: ${(await lab.loadImages(images)).join(', ') || 'no archive'}`);
    return lab;
  } catch (error) {
    lab?.admin.close();
    release();
    throw error;
  }
}

/** Takes up a lab that another process keeps running. Its `stop` leaves the lab as it is. */
export function attachLab(folder: string, options: Pick<LabOptions, 'prepareNode'> = {}): Promise<Lab> {
  if (!existsSync(join(folder, SETTINGS_FILE))) throw new Error(`no lab is running in ${folder}`);
  return open(folder, options, () => {});
}

async function open(folder: string, { prepareNode }: LabOptions, release: () => void): Promise<Lab> {
  const settings = JSON.parse(readFileSync(join(folder, SETTINGS_FILE), 'utf8')) as NodeSettings & {
    kubectlPath: string;
  };
  const admin = await connect({ kubeconfig: join(folder, 'kubeconfig') });
  return new Lab(folder, admin, { ...settings, prepareNode }, release);
}

/** Unpacks the images once, for every node to copy. */
async function unpackImages(machine: Machine, images: Materials['images']): Promise<void> {
  await startRuntime(machine);
  await importImages(machine, images());
  await stopRuntime(machine);
}
