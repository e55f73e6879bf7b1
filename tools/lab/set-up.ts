/** Everything that a lab is made from: programs, the machines' root file system, and images. What is slow is cached. */
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { cached, installInCache } from '../control-plane/cache.js';
import { runToEnd } from '../control-plane/processes.js';
import { findControlPlane, findProgram, installNode } from '../control-plane/programs.js';
import { FIRST_ID, installHostPackages, type Progress, runContained, withCacheLock } from './host.js';
import { digestOf, ImageStore } from './image-store.js';

export const ROUTED_PACK = join(PACKAGE_ROOT, 'examples', 'routed');

/** The names under which every node has the lab's images. */
export const IMAGES = {
  /** As in manifests/operator/deployment.yaml. */
  netrule: 'docker.io/library/netrule:0.1.0',
  /** As in examples/routed. */
  routed: 'docker.io/library/netrule-routed:0.1.0',
  /** Debian with the network tools and kube-proxy. */
  tools: 'localhost/netrule-lab/stand-in:1',
};

const DEBIAN_RELEASE = 'bookworm';
const NODE_MAJOR = 24;
/** Every image shares these in one layer, which keeps the images quick to build and to load. */
const BASE_PACKAGES = [
  ...['ca-certificates', 'conntrack', 'containernetworking-plugins', 'curl', 'iproute2', 'iptables'],
  ...['iputils-ping', 'jq', 'mount', 'nftables', 'procps', 'socat'],
];
const MACHINE_PACKAGES = ['containerd', 'runc'];
const RECIPES = join(import.meta.dirname, 'images');
const recipe = (name: string) => ({ name, file: join(RECIPES, `${name}.Containerfile`) });

export interface Materials {
  /** Programs of this machine that the lab's machines get too, by name. */
  programs: Record<string, string> & { kubectl: string };
  /** The machines' root file system, owned by the lab's root user. */
  tree: string;
  /** Streams an archive of `IMAGES`. */
  images: () => Readable;
}

export async function setUp(scratch: string, nodePackages: string[], progress: Progress): Promise<Materials> {
  return withCacheLock(async () => {
    await installHostPackages(progress);
    const store = new ImageStore(scratch);
    const [programs, nodejs, base] = await Promise.all([
      findPrograms(),
      installNode(NODE_MAJOR),
      debianImage(store, scratch, progress),
    ]);
    const tree = await machineTree(store, base.name, [...MACHINE_PACKAGES, ...nodePackages], progress);
    const nodeImage = await buildOnce(store, recipe('nodejs'), { BASE_IMAGE: base.name }, () => realpathSync(nodejs));

    progress('Building the images of netrule and examples/routed from their Containerfiles');
    const tools = await toolsImage(store, base.name, programs['kube-proxy'], scratch);
    const routed = await buildOnce(
      store,
      { name: 'routed', file: join(ROUTED_PACK, 'Containerfile') },
      { BASE_IMAGE: base.name },
      () => ROUTED_PACK,
    );
    const netrule = await netruleImage(store, nodeImage.name, scratch);
    const images = await store.export([
      [IMAGES.tools, tools.id],
      [IMAGES.routed, routed.id],
      [IMAGES.netrule, netrule],
    ]);
    await store.prune([netrule]);
    return { programs, tree, images };
  });
}

async function findPrograms() {
  const { etcd, apiServer, kubectl } = await findControlPlane();
  const find = async (name: Parameters<typeof findProgram>[0]) => {
    const path = await findProgram(name);
    if (!path) throw new Error(`the lab needs ${name}, which is not on PATH and could not be installed`);
    return path;
  };
  return {
    etcd,
    kubectl,
    'kube-apiserver': apiServer,
    'kube-controller-manager': await find('kube-controller-manager'),
    'kube-scheduler': await find('kube-scheduler'),
    'kube-proxy': await find('kube-proxy'),
    kubelet: await find('kubelet'),
    coredns: await find('coredns'),
  };
}

/** Builds an image, unless the store has it for the same Containerfile, arguments and other `inputs`. */
async function buildOnce(
  store: ImageStore,
  { name: title, file }: { name: string; file: string },
  args: Record<string, string>,
  makeContext: () => string | Promise<string>,
  inputs: unknown[] = [],
) {
  const name = `localhost/netrule-lab/${title}:${digestOf(readFileSync(file, 'utf8'), args, inputs)}`;
  return {
    name,
    id: (await store.idOf(name)) ?? (await store.build({ file, context: await makeContext(), args, name })),
  };
}

async function debianImage(store: ImageStore, scratch: string, progress: Progress) {
  const tree = join(scratch, 'debian');
  const flags = [
    '--variant=apt',
    `--include=${BASE_PACKAGES.join(',')}`,
    ...['doc', 'info', 'locale', 'man'].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    '--dpkgopt=force-unsafe-io',
    '--aptopt=Acquire::Languages "none"',
    '--aptopt=Acquire::Retries "3"',
  ];
  const makeTree = async () => {
    progress(`Making a small Debian ${DEBIAN_RELEASE} system with mmdebstrap (once)`);
    await runContained('mmdebstrap', [...flags, DEBIAN_RELEASE, tree]);
    return tree;
  };
  const image = await buildOnce(store, recipe('debian'), {}, makeTree, [DEBIAN_RELEASE, flags]);
  rmSync(tree, { recursive: true, force: true });
  return image;
}

async function machineTree(store: ImageStore, base: string, packages: string[], progress: Progress): Promise<string> {
  const args = { BASE_IMAGE: base, PACKAGES: packages.join(' ') };
  const name = `lab-machine-${digestOf(args, FIRST_ID)}`;
  const ready = cached(name, process.env);
  if (ready) return realpathSync(ready);
  progress(`Adding ${packages.join(', ')} to it, for the nodes (once)`);
  return installInCache(name, process.env, async (folder) => {
    await store.unpack(await store.build({ file: recipe('machine').file, context: RECIPES, args }), folder);
    await runToEnd('chown', ['--recursive', '--no-dereference', `${FIRST_ID}:${FIRST_ID}`, folder]);
  });
}

async function toolsImage(store: ImageStore, base: string, kubeProxy: string, scratch: string) {
  const wrapper = join(RECIPES, 'kube-proxy.sh');
  const makeContext = () => {
    const context = join(scratch, 'tools');
    mkdirSync(context);
    copyFileSync(kubeProxy, join(context, 'kube-proxy'));
    copyFileSync(wrapper, join(context, 'kube-proxy.sh'));
    return context;
  };
  const inputs = [await runToEnd(kubeProxy, ['--version']), readFileSync(wrapper, 'utf8')];
  return buildOnce(store, recipe('tools'), { BASE_IMAGE: base }, makeContext, inputs);
}

/** With NETRULE_LAB_QUICK set, this checkout's build takes the place of the Containerfile's build stage. */
async function netruleImage(store: ImageStore, NODE_IMAGE: string, scratch: string): Promise<string> {
  const build = { file: join(PACKAGE_ROOT, 'Containerfile'), context: PACKAGE_ROOT, args: { NODE_IMAGE } };
  if (!process.env.NETRULE_LAB_QUICK) return store.build(build);
  const stage = mkdtempSync(join(scratch, 'stage-'));
  for (const name of ['package.json', 'LICENSE', 'dist', 'rules', 'templates'])
    cpSync(join(PACKAGE_ROOT, name), join(stage, 'src', name), { recursive: true });
  return store.build({ ...build, stages: { build: stage } });
}
