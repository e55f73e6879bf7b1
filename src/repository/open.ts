/** From the paths and flags of a command to the versions of a repository. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Rules } from '../engine/rules.js';
import { gitTopOf } from '../input/git-top.js';
import { baseOf, isFolder, isKustomizationFile, isWithin, KUSTOMIZATION_FILES } from '../input/paths.js';
import { InputError } from '../input/text.js';
import type { History } from './git.js';
import { NO_SETTINGS, readSettings, type Settings } from './settings.js';
import { Tree, type TreeOptions } from './tree.js';

export interface Opened {
  options: TreeOptions;
  /** The folder that the command was given. */
  base: string;
  /** The folder that paths in Flux and Argo CD start from. */
  home: string;
  /** A path of the command's as one of the tree's. */
  pathOf: (given: string) => string;
}

/** Outside git, the top is as high as the bases that the folder's kustomizations name. */
function topWithoutGit(folder: string): string {
  let top = folder;
  const tree = new Tree({ top, shown: (path) => join(folder, path) });
  const waiting = new Set(
    tree
      .filesIn('.')
      .filter(isKustomizationFile)
      .map((file) => join(folder, file)),
  );
  for (const file of waiting)
    for (const [path] of readFileSync(file, 'utf8').matchAll(/\.\.(\/[^\s"',\]]*)?/g)) {
      const found = KUSTOMIZATION_FILES.map((name) => join(dirname(file), path, name)).find((each) => existsSync(each));
      if (!found) continue;
      waiting.add(found);
      while (!isWithin(top, found)) top = dirname(top);
    }
  return top;
}

/** Under git, a link among the paths may be the pull request's, so it is followed only inside the repository. */
export function openWorkingTree(
  paths: readonly string[],
  history?: (top: string) => History,
): Opened & { history?: History } {
  const lexical = baseOf(paths);
  if (!existsSync(lexical)) throw new InputError(paths[0]!, 'there is no such file or folder');
  const start = history && gitTopOf(lexical) ? lexical : realpathSync(lexical);
  const gitTop = gitTopOf(start);
  const isShallow = !gitTop && !paths.some(isFolder);
  const top = gitTop ?? (history || isShallow ? start : topWithoutGit(start));
  const pathOf = (given: string) => relative(top, resolve(start, relative(lexical, given))) || '.';
  const shown = (path: string) => {
    const full = resolve(lexical, relative(start, join(top, path)));
    return paths.some((each) => isAbsolute(each)) ? full : relative('.', full) || '.';
  };
  const base = relative(top, start) || '.';
  const found = history?.(top);
  return {
    options: { top, shown, isShallow, absent: new Set(found?.ignored) },
    base,
    home: '.',
    pathOf,
    history: found,
  };
}

export function openCommit(now: Opened, ref: string, { changed, ignored, overlay }: History): Opened {
  const absent = new Set([...changed, ...ignored]);
  return { ...now, options: { ...now.options, shown: (path) => `${ref}:${path}`, absent, overlay } };
}

/** netrule.yaml of an earlier version may have been wrong, and this change may be its repair. */
export function settingsOf(rules: Rules, { options, home }: Opened, isEarlier = false): Settings | undefined {
  try {
    return readSettings(rules, new Tree(options), home);
  } catch (error) {
    if (isEarlier && error instanceof InputError) return NO_SETTINGS;
    throw error;
  }
}

/** A glob can start from the top, or from the folder that the command was given. */
export function treeOf({ options, base, home }: Opened, exclude: readonly string[]): Tree {
  if (exclude.length === 0) return new Tree(options);
  const matches = picomatch(
    exclude.map((glob) => glob.replace(/^\.\/|\/$/g, '')),
    { dot: true },
  );
  const isExcluded = (path: string) =>
    [relative(home, path), relative(base, path), options.shown(path)].some((each) => each !== '' && matches(each));
  return new Tree({ ...options, isExcluded });
}
