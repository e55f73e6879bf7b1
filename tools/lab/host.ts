/** What the lab needs of the machine that it runs on. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../src/kube/errors.js';
import { cacheFolder } from '../control-plane/cache.js';
import { runToEnd } from '../control-plane/processes.js';
import { onPath } from '../control-plane/programs.js';

export type Progress = (text: string) => void;

/** The lab's root user, as the machine sees it. No account has this id, so the kernel lets it change nothing outside. */
export const FIRST_ID = 1_000_000_000;

/** Debian packages, each named after its program. */
export const HOST_PACKAGES = ['mmdebstrap', 'buildah'];

const SET_UP_TIMEOUT_MS = 20 * 60_000;

export const missingHostPackages = () => HOST_PACKAGES.filter((name) => !onPath(name));

/** Why this machine cannot run the lab, or undefined if it can. It installs nothing. */
export async function whyNoLab(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'the lab needs Linux';
  if (process.getuid?.() !== 0) return 'the lab needs root, to give its user namespace a range of user ids';
  const missing = missingHostPackages();
  if (missing.length > 0 && !onPath('apt-get')) return `the lab needs ${missing.join(' and ')} on PATH`;
  if (!['micromamba', 'mamba', 'conda'].some((name) => onPath(name)))
    return 'the lab needs micromamba, mamba or conda on PATH, to install Kubernetes and Node.js from conda-forge';
  try {
    const namespaces = ['--user', '--map-root-user', '--net', '--pid', '--fork', '--mount-proc'];
    await runToEnd('unshare', [...namespaces, 'true'], { timeoutMs: 60_000 });
  } catch (error) {
    return `the lab needs user namespaces, and this machine refuses them (${messageOf(error)})`;
  }
  return undefined;
}

export async function installHostPackages(progress: Progress): Promise<void> {
  const missing = missingHostPackages();
  if (missing.length === 0) return;
  progress(`Installing ${missing.join(' and ')} with apt-get (once)`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, timeoutMs: SET_UP_TIMEOUT_MS };
  const install = ['install', '--yes', '--no-install-recommends', '--option=DPkg::Lock::Timeout=300'];
  await runToEnd('apt-get', ['update'], options);
  await runToEnd('apt-get', [...install, ...missing, 'debian-archive-keyring'], options);
}

/** Runs a set-up program in namespaces of its own, so that its mounts and children end when it or this process does. */
export function runContained(program: string, args: readonly string[], env = process.env): Promise<string> {
  const namespaces = ['unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  return runToEnd('setpriv', ['--pdeathsig=KILL', ...namespaces, program, ...args], {
    name: program,
    env,
    timeoutMs: SET_UP_TIMEOUT_MS,
  });
}

/** Lets one process at a time change the lab's part of the cache. The lock ends with its holder. */
export async function withCacheLock<T>(work: () => Promise<T>): Promise<T> {
  mkdirSync(cacheFolder(process.env), { recursive: true });
  const file = join(cacheFolder(process.env), 'lab.lock');
  const holder = spawn('flock', [`--timeout=${SET_UP_TIMEOUT_MS / 1000}`, file, 'cat'], { stdio: 'pipe' });
  // `cat` runs, and so echoes, only once the lock is held.
  holder.stdin.on('error', () => {}).write('\n');
  await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')]);
  if (holder.exitCode !== null) throw new Error(`another process has held ${file} for too long`);
  try {
    return await work();
  } finally {
    holder.stdin.end();
  }
}
