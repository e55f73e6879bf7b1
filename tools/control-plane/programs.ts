import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { messageOf } from '../../src/kube/errors.js';
import { cached, type Env, installInCache } from './cache.js';
import { downloadEnvtest } from './envtest.js';
import { runToEnd } from './processes.js';

const KUBERNETES_VERSION = '1.34';

/** Packages of conda-forge that are installed together, under a name in the cache. */
interface Bundle {
  name: string;
  packages: string[];
}

const KUBERNETES: Bundle = {
  name: `kubernetes-${KUBERNETES_VERSION}`,
  packages: [...['server', 'node', 'client'].map((part) => `kubernetes-${part}=${KUBERNETES_VERSION}`), 'etcd'],
};
const ENVTEST = `envtest-${KUBERNETES_VERSION}`;

const BUNDLES = {
  'kube-controller-manager': KUBERNETES,
  'kube-scheduler': KUBERNETES,
  'kube-proxy': KUBERNETES,
  kubelet: KUBERNETES,
  coredns: { name: 'coredns', packages: ['coredns'] },
  shellcheck: { name: 'shellcheck', packages: ['shellcheck'] },
  actionlint: { name: 'actionlint', packages: ['actionlint'] },
  gh: { name: 'gh', packages: ['gh'] },
  nvim: { name: 'nvim', packages: ['nvim'] },
  opa: { name: 'opa', packages: ['opa'] },
  kustomize: { name: 'kustomize', packages: ['kustomize'] },
  helm: { name: 'helm', packages: ['kubernetes-helm'] },
} satisfies Record<string, Bundle>;

export interface ControlPlanePrograms {
  etcd: string;
  apiServer: string;
  kubectl: string;
}

/** From KUBEBUILDER_ASSETS or PATH, else conda-forge, else the envtest release. Throws, saying what to install. */
export async function findControlPlane(env: Env = process.env): Promise<ControlPlanePrograms> {
  const fromCache = (name: string) => {
    const root = cached(name, env);
    return root ? controlPlaneIn([join(root, 'bin')]) : undefined;
  };
  const present = controlPlaneIn(searchPath(env)) ?? fromCache(KUBERNETES.name) ?? fromCache(ENVTEST);
  if (present) return present;

  const sources = {
    'conda-forge': () => installBundle(KUBERNETES, env),
    'the envtest release': () => installInCache(ENVTEST, env, (root) => downloadEnvtest(KUBERNETES_VERSION, root, env)),
  };
  const failures: string[] = [];
  for (const [source, install] of Object.entries(sources)) {
    try {
      const root = await install();
      const programs = controlPlaneIn([join(root, 'bin')]);
      if (programs) return programs;
      failures.push(`  ${source}: ${root} lacks some of them; remove it and try again`);
    } catch (error) {
      failures.push(`  ${source}: ${messageOf(error)}`);
    }
  }
  throw new Error(
    [
      'etcd, kube-apiserver and kubectl are needed, and could not be fetched.',
      ...failures,
      `Install micromamba, mamba or conda; or put those three programs (Kubernetes ${KUBERNETES_VERSION}) on PATH,`,
      'or in a folder that KUBEBUILDER_ASSETS names.',
    ].join('\n'),
  );
}

/** From KUBEBUILDER_ASSETS or PATH, else conda-forge. Undefined when it cannot be had, so that a test can skip. */
export async function findProgram(name: keyof typeof BUNDLES, env: Env = process.env): Promise<string | undefined> {
  return which(name, searchPath(env)) ?? fromBundle(BUNDLES[name], 'bin', name, env);
}

/** The folder that holds the reference CNI plugins: in CNI_PATH, else from conda-forge. */
export async function findCniPlugins(env: Env = process.env): Promise<string | undefined> {
  const bundle = { name: 'cni-plugins', packages: ['cni-plugins'] };
  const macvlan = which('macvlan', folders(env.CNI_PATH)) ?? (await fromBundle(bundle, 'lib/cni', 'macvlan', env));
  return macvlan && dirname(macvlan);
}

/** The `node` of a major version: the running one if it fits, else from conda-forge. */
export async function findNode(major: number, env: Env = process.env): Promise<string | undefined> {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  return fromBundle(nodeBundle(major), 'bin', 'node', env);
}

/** A folder with conda-forge's Node.js and every library that it needs but the C library. */
export function installNode(major: number, env: Env = process.env): Promise<string> {
  return installBundle(nodeBundle(major), env);
}

/** The program's path, if it is on PATH. */
export function onPath(program: string, env: Env = process.env): string | undefined {
  return which(program, folders(env.PATH));
}

function nodeBundle(major: number): Bundle {
  return { name: `nodejs-${major}`, packages: [`nodejs=${major}`] };
}

/** All three or none: many machines have a kubectl and nothing else. */
function controlPlaneIn(path: string[]): ControlPlanePrograms | undefined {
  const [etcd, apiServer] = [which('etcd', path), which('kube-apiserver', path)];
  if (!etcd || !apiServer) return undefined;
  const kubectl = which('kubectl', [dirname(apiServer), ...path]);
  return kubectl ? { etcd, apiServer, kubectl } : undefined;
}

async function fromBundle(bundle: Bundle, folder: string, program: string, env: Env): Promise<string | undefined> {
  try {
    return which(program, [join(await installBundle(bundle, env), folder)]);
  } catch (error) {
    console.error(`${program} is not available: ${messageOf(error)}`);
    return undefined;
  }
}

async function installBundle({ name, packages }: Bundle, env: Env): Promise<string> {
  const ready = cached(name, env);
  if (ready) return ready;
  let failure: unknown = new Error('micromamba, mamba and conda are not on PATH');
  for (const installer of ['micromamba', 'mamba', 'conda'].flatMap((each) => onPath(each, env) ?? [])) {
    console.error(`Installing ${packages.join(' ')} from conda-forge (once)...`);
    const flags = ['create', '--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
    try {
      return await installInCache(name, env, async (root) => {
        await runToEnd(installer, [...flags, '--prefix', root, ...packages], { env });
      });
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

function searchPath(env: Env): string[] {
  return [...folders(env.KUBEBUILDER_ASSETS), ...folders(env.PATH)];
}

function folders(list: string | undefined): string[] {
  return list?.split(delimiter).filter(Boolean) ?? [];
}

function which(program: string, path: string[]): string | undefined {
  return path.map((folder) => resolve(folder, program)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
