/** `--against-git`: how an earlier commit differs from the working tree. The repository is not changed. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import chunk from 'lodash/chunk.js';
import { printable } from '../values/display.js';
import { scratchFolder } from './programs.js';

export interface History {
  /** Files, links and submodules that were added, edited or removed. */
  changed: string[];
  ignored: string[];
  /** A folder with the earlier version of each changed path. */
  overlay: string;
  /** Changed submodules of which a version is not at hand. */
  unreadable: string[];
  /** False if no common ancestor was found, as in a shallow clone, so that the commit itself was taken. */
  isMergeBase: boolean;
}

const [SUBMODULE, ABSENT] = ['160000', '000000'];

function run(cwd: string, args: string[], { env = {}, input = '' } = {}) {
  return spawnSync('git', args, {
    ...{ cwd, input, encoding: 'utf8', maxBuffer: Infinity },
    env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...env },
  });
}

/** Undefined if git fails. */
function ask(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = run(cwd, args);
  return status === 0 ? stdout.trim() : undefined;
}

/** Compares with the merge base, so that a branch is not blamed for what `ref` has gained since. */
export function historyOf(ref: string, top: string): History {
  const refuse = (cause: string) => new Error(printable(`--against-git ${ref}: ${cause}`));
  function git(cwd: string, args: string[], more?: Parameters<typeof run>[2]): string[] {
    const { error, status, stdout, stderr } = run(cwd, args, more);
    if (error) throw refuse(`git cannot be run: ${error.message}`);
    if (status === 0) return stdout.split('\0').slice(0, -1);
    throw refuse(
      stderr.trim().split('\n')[0] || 'the repository has no such commit; in a shallow clone, fetch it first',
    );
  }
  const mergeBase = ask(top, 'merge-base', '--end-of-options', ref, 'HEAD');
  if (!mergeBase) git(top, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{tree}`]);
  const base = mergeBase ?? ref;

  const differences = (...flags: string[]) =>
    chunk(
      git(top, ['diff', '--raw', '-z', '--no-renames', '--no-abbrev', '--ignore-submodules=untracked', ...flags, '--']),
      2,
    ).map(([modes = '', path = '']) => {
      const [oldMode, newMode, oldId = ''] = modes.slice(1).split(' ');
      return { path, oldMode, newMode, oldId };
    });
  const overlay = scratchFolder();
  // Unlike `git archive`, this takes what is marked export-ignore.
  function checkOut(repository: string, commit: string, into: string, paths?: string[]): void {
    const env = { GIT_INDEX_FILE: join(scratchFolder(), 'index') };
    git(repository, ['read-tree', commit], { env });
    const which = paths ? ['-z', '--stdin'] : ['--all'];
    git(repository, ['checkout-index', `--prefix=${into}/`, ...which], { env, input: paths?.join('\0') });
  }

  const changes = differences(base);
  const files = changes.filter(({ oldMode }) => oldMode !== ABSENT && oldMode !== SUBMODULE).map(({ path }) => path);
  if (files.length > 0) checkOut(top, base, overlay, files);

  const unreadable: string[] = [];
  for (const { path, oldMode, newMode, oldId } of changes) {
    if (oldMode !== SUBMODULE && newMode !== SUBMODULE) continue;
    const folder = join(top, path);
    if (!existsSync(join(folder, '.git'))) unreadable.push(path);
    else if (oldMode !== SUBMODULE) continue;
    else if (ask(folder, 'cat-file', '-e', oldId) === undefined) unreadable.push(path);
    else checkOut(folder, oldId, join(overlay, path));
  }
  // A submodule that was bumped, and not updated since, still shows its earlier files.
  if (existsSync(join(top, '.gitmodules')))
    for (const { path, newMode } of differences('--cached', base))
      if (newMode === SUBMODULE && !changes.some((change) => change.path === path)) unreadable.push(path);

  const others = (...flags: string[]) =>
    git(top, ['ls-files', '-z', '--others', '--exclude-standard', ...flags]).map((path) => path.replace(/\/$/, ''));
  return {
    changed: [...changes.map(({ path }) => path), ...others()],
    ignored: others('--ignored', '--directory'),
    overlay,
    unreadable,
    isMergeBase: mergeBase !== undefined,
  };
}

export const remoteUrlsOf = (top: string): string[] =>
  ask(top, 'config', '--get-regexp', '^remote\\..*\\.url$')?.match(/\S+$/gm) ?? [];
