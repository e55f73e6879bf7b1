/** Loads the built-in rules, together with any others. */
import { resolve } from 'node:path';
import { Rules } from '../engine/rules.js';
import type { Compiled } from '../language/compile.js';
import type { SourceFile } from '../language/source.js';
import { isBuiltIn, PACKAGE_ROOT, readBuiltIn, readFolder, rootOf } from './files.js';
import { readBuiltInProgram } from './stored-program.js';

export interface LoadOptions {
  /** Folders that hold `rules/` and `templates/`. */
  extra?: readonly string[];
  /** Files that are already in memory, such as a pack's. */
  files?: readonly SourceFile[];
}

/** Reads each folder once, however it is spelt, and passes over one that is already read. */
export function readExtra(folders: readonly string[], already = PACKAGE_ROOT): SourceFile[] {
  return [...new Map(folders.map(rootOf).map((folder) => [resolve(folder), folder])).values()]
    .filter((folder) => !isBuiltIn(folder) && resolve(folder) !== resolve(already))
    .flatMap((folder) => readFolder(folder));
}

export function filesToLoad({ extra = [], files = [] }: LoadOptions = {}): SourceFile[] {
  return [...readBuiltIn(), ...readExtra(extra), ...files];
}

/** Checks rules and reports every diagnostic, warnings too. The parser and checker are loaded only here. */
export async function lintRules(options?: LoadOptions): Promise<Compiled> {
  return (await import('../language/compile.js')).compile(filesToLoad(options));
}

/** Throws `BrokenRules` if any file has an error, and `UnreadableRules` if a folder cannot be read. */
export async function loadRules(options: LoadOptions = {}): Promise<Rules> {
  const onlyBuiltIn = !options.extra?.length && !options.files?.length;
  const snapshot = onlyBuiltIn ? readBuiltInProgram() : undefined;
  if (snapshot) return new Rules(snapshot);
  return new Rules((await import('../language/compile.js')).programOf(filesToLoad(options)));
}
