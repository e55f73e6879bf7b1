/** The user namespace that holds a whole lab. When its first process ends, the kernel removes all the rest. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { guard } from '../control-plane/processes.js';
import { FIRST_ID } from './host.js';
import type { Materials } from './set-up.js';

export const SCRIPTS = join(import.meta.dirname, 'scripts');
const ID_COUNT = 1_000_000;
const TIMEOUT_MS = 60_000;

/** The name, beside the machines' own, under which the lab's first process is listed as running. */
export const FIRST_PROCESS = 'lab';

/** Makes a folder that the lab's root user owns. */
export function makeLabFolder(...path: string[]): void {
  mkdirSync(join(...path), { recursive: true });
  chownSync(join(...path), FIRST_ID, FIRST_ID);
}

/** Returns the function that ends them. They also end with this process, however it ends. */
export async function openNamespaces(folder: string, { tree, programs }: Materials): Promise<() => void> {
  for (const path of ['.', 'machines', 'shared', 'shared/logs', 'shared/running']) makeLabFolder(folder, path);
  copyFileSync(join(SCRIPTS, 'boot.sh'), join(folder, 'boot.sh'));
  const script = [join(SCRIPTS, 'namespaces.sh'), folder, tree, ...Object.entries(programs).map((p) => p.join('='))];
  // If this process is killed, the folder can only be removed for good once the lab has stopped writing to it.
  const holder = spawn('sh', ['-c', 'unshare --mount bash "$@"; rm -rf "$2"', 'sh', ...script], { detached: true });
  const complaint = text(holder.stderr);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const [output] = (await Promise.race([once(holder.stdout, 'data', { signal }), once(holder, 'exit')])) as unknown[];
  if (holder.exitCode !== null) throw new Error(`the lab's namespaces could not be made: ${await complaint}`);

  const id = Number(String(output));
  const end = () => endFirstProcess(id);
  const callOff = guard(end, ['true']);
  for (const map of ['uid_map', 'gid_map']) writeFileSync(`/proc/${id}/${map}`, `0 ${FIRST_ID} ${ID_COUNT}`);
  writeFileSync(join(folder, 'shared', 'running', FIRST_PROCESS), String(id));
  return () => {
    end();
    callOff();
    holder.stdin.destroy();
  };
}

/** Kills the first process of a pid namespace, and waits until all of it has gone. It blocks, so that it works on exit. */
export function endFirstProcess(id: number): void {
  if (!existsSync(`/proc/${id}`)) return;
  process.kill(id, 'SIGKILL');
  const deadline = performance.now() + TIMEOUT_MS;
  while (existsSync(`/proc/${id}`)) {
    if (performance.now() > deadline) throw new Error(`process ${id} of the lab is still there after SIGKILL`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
}
