import { existsSync, lstatSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';

export type Env = NodeJS.ProcessEnv;

export function cacheFolder(env: Env): string {
  return resolve(env.NETRULE_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'netrule'));
}

/** The folder of a finished installation, if there is one. */
export function cached(name: string, env: Env): string | undefined {
  const link = join(cacheFolder(env), name);
  return existsSync(link) ? link : undefined;
}

/**
 * Installs into a folder of its own and then publishes it with a link, which is atomic. Processes that ask at once
 * therefore need no lock, and one that dies half-way leaves nothing that looks finished.
 */
export async function installInCache(name: string, env: Env, fill: (folder: string) => Promise<void>): Promise<string> {
  const link = join(cacheFolder(env), name);
  await mkdir(cacheFolder(env), { recursive: true });
  const attempt = await mkdtemp(`${link}.`);
  try {
    await fill(join(attempt, 'root'));
    const isLink = lstatSync(link, { throwIfNoEntry: false }) !== undefined;
    if (isLink && !existsSync(link)) await rm(link, { force: true }); // Someone removed its folder.
    await symlink(join(basename(attempt), 'root'), link);
  } catch (error) {
    await rm(attempt, { recursive: true, force: true });
    if (!existsSync(link)) throw error;
  }
  return realpath(link);
}
