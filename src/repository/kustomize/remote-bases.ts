/** The files and kustomizations that a kustomization names by URL. netrule fetches them itself, so that kustomize fetches nothing. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fetcher } from '../fetcher.js';
import { run, Unexpanded } from '../programs.js';

export interface Remote {
  /** The git repository, or else the file. */
  url: string;
  /** Of a git repository: the commit, tag or branch, and the folder. */
  git?: { ref: string; folder: string };
}

const FILE = 'remote.yaml';
const TIMEOUT_MS = 60_000;

/** As kustomize reads them: `//` or `.git` ends the repository's path, and otherwise its second part does. */
export function remoteOf(entry: string): Remote {
  const [address = '', query] = entry.replace(/^git::/, '').split('?');
  if (/^https?:.*\.(ya?ml|json)$/.test(address)) return { url: entry };
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]+\/|git@[^:/]+[:/]|github\.com[:/])(.*)/.exec(address) ?? [];
  const [, repository = path, folder = ''] =
    /^(.*?\.git)(?:\/+(.*))?$/.exec(path) ?? /^(.*?)\/\/(.*)/.exec(path) ?? /^([^/]+\/[^/]+)\/(.*)/.exec(path) ?? [];
  const parameters = new URLSearchParams(query);
  const ref = parameters.get('ref') ?? parameters.get('version') ?? 'HEAD';
  return { url: host.replace(/^github\.com./, 'https://github.com/') + repository, git: { ref, folder } };
}

/** The same for every version of one base. */
export function sourceOf(entry: string): string {
  const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*)?(.*)/s.exec(remoteOf(entry).url)!;
  return origin + path.replace(/v?\d+\.\d+(\.\d+)?(-[a-z]+\.?\d+)?/g, 'VERSION');
}

async function download(url: string, folder: string): Promise<void> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    writeFileSync(join(folder, FILE), Buffer.from(await response.arrayBuffer()));
  } catch (error) {
    throw new Unexpanded(`it could not be fetched: ${(error as Error).message}`);
  }
}

async function clone(url: string, ref: string, folder: string, settings: NodeJS.ProcessEnv): Promise<void> {
  const env = {
    ...settings,
    GIT_DIR: join(folder, '.git'),
    GIT_WORK_TREE: folder,
    GIT_TERMINAL_PROMPT: '0',
    GIT_ALLOW_PROTOCOL: 'http:https:ssh',
  };
  const steps = [['init'], ['fetch', '--depth=1', '--end-of-options', url, ref], ['checkout', 'FETCH_HEAD']];
  for (const args of steps)
    if ((await run({ program: 'git', args, env, causeIn: (stderr) => stderr.trim().split('\n')[0]! })) === undefined)
      throw new Unexpanded('git is not on the PATH');
}

/** The folder on disk that it was fetched to, and its path there. */
export async function fetchRemote(entry: string, fetcher: Fetcher): Promise<{ top: string; path: string }> {
  const { url, git } = remoteOf(entry);
  const top = await fetcher.fetch({
    name: git ? `${url} at ${git.ref}` : url,
    isTrusted: fetcher.wasNamed?.(sourceOf(entry)) === true,
    isFixed: /\d+\.\d+\.\d|[\da-f]{40}/.test(git?.ref ?? url.replace(/^\w+:\/\/[^/]*/, '')),
    cure: 'copy it into the repository, or add it as a submodule',
    get: (folder, env) => (git ? clone(url, git.ref, folder, env) : download(url, folder)),
  });
  return { top, path: git ? git.folder || '.' : FILE };
}
