/** Finds rule files and templates on disk. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { LIMITS } from '../language/limits.js';
import type { SourceFile } from '../language/source.js';

/** A folder of rules could not be read. */
export class UnreadableRules extends Error {
  override name = 'UnreadableRules';
}

const MAX_FOLDER_DEPTH = 16;

function findRoot(from: string): string {
  return existsSync(join(from, 'package.json')) || dirname(from) === from ? from : findRoot(dirname(from));
}

/** The package's own folder, which holds `rules/` and `templates/`. */
export const PACKAGE_ROOT = findRoot(import.meta.dirname);

/** Paths below a folder, sorted, with `/` between their parts. Hidden entries and `node_modules` are passed over. */
export function listFiles(folder: string, depth = 0): string[] {
  if (!existsSync(folder) || depth > MAX_FOLDER_DEPTH) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      const found = entry.isSymbolicLink() ? statSync(path) : entry;
      if (found.isDirectory()) return listFiles(path, depth + 1).map((below) => `${entry.name}/${below}`);
      return found.isFile() ? [entry.name] : [];
    });
}

function readText(path: string): string {
  // An oversized file is refused by its length, so what it holds does not matter.
  return statSync(path).size > 4 * LIMITS.plainFileSize
    ? ' '.repeat(LIMITS.plainFileSize + 1)
    : readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
}

/** Where a folder keeps its rule files: in `rules/`, or else directly in it. */
export const rulesFolderOf = (folder: string): string =>
  existsSync(join(folder, 'rules')) ? join(folder, 'rules') : folder;

/** Naming a folder's `rules/` means the folder, with its templates. */
export const rootOf = (folder: string): string =>
  basename(folder) === 'rules' && rulesFolderOf(folder) === folder ? dirname(folder) : folder;

/** The rule files and templates of a folder, named by their paths from `base`, or as `folder` was given. */
export function readFolder(folder: string, base?: string): SourceFile[] {
  const origin = isBuiltIn(folder) ? undefined : folder;
  const read = (root: string, path: string) => {
    const full = join(root, path);
    return { name: (base ? relative(base, full) : full).replaceAll(sep, '/'), text: readText(full), origin };
  };
  try {
    const [rules, templates] = [rulesFolderOf(folder), join(folder, 'templates')];
    if (!statSync(folder).isDirectory()) throw new Error('it is not a folder');
    const ruleFiles = listFiles(rules).filter((path) => path.endsWith('.rule'));
    if (ruleFiles.length === 0) throw new Error('it holds no .rule file');
    return [
      ...ruleFiles.map((path) => read(rules, path)),
      ...listFiles(templates).map((template) => ({ ...read(templates, template), template })),
    ];
  } catch (error) {
    const { code, path = folder, message } = error as NodeJS.ErrnoException;
    throw new UnreadableRules(
      `cannot read rules from ${path}: ${code === 'ENOENT' ? 'there is no such file or folder' : message}`,
      { cause: error },
    );
  }
}

export const readBuiltIn = (): SourceFile[] => readFolder(PACKAGE_ROOT, PACKAGE_ROOT);

export const isBuiltIn = (folder: string): boolean =>
  [PACKAGE_ROOT, join(PACKAGE_ROOT, 'rules')].includes(resolve(folder));
