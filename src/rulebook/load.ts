/** Loads the built-in rules, together with any others. */
import { resolve } from 'node:path';
import { Rules } from '../engine/rules.js';
import type { SourceFile } from '../language/source.js';
import { isBuiltIn, PACKAGE_ROOT, readBuiltIn, readFolder, rootOf } from './files.js';
import { readStored } from './stored-program.js';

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

/** Throws `BrokenRules` if any file has an error, and `UnreadableRules` if a folder cannot be read. */
export async function loadRules({ extra = [], files = [] }: LoadOptions = {}): Promise<Rules> {
  const added = [...readExtra(extra), ...files.map((file) => ({ ...file, origin: file.origin ?? 'files' }))];
  const stored = readStored();
  if (stored && added.length === 0) return new Rules(stored.program);
  // The parser and the checker are loaded only when they are needed.
  const { programOf } = await import('../language/compile.js');
  return new Rules(programOf([...(stored?.program.sources ?? readBuiltIn()), ...added], stored));
}
