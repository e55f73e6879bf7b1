/** Checks the folder of a file, with the editor's unsaved texts in place of those on disk. */
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { Compiled } from '../language/compile.js';
import type { Source } from '../language/source.js';
import { PACKAGE_ROOT, UnreadableRules } from '../rulebook/files.js';
import { lintWorkspace, openWorkspace, type Workspace } from '../rulebook/workspace.js';

/** Built-in files are named from the package's folder. */
export const pathOf = ({ name }: Pick<Source, 'name'>): string => resolve(PACKAGE_ROOT, name);

/** The folder above the nearest `rules` or `templates`, or else the file's own. */
export function folderOf(path: string): string {
  for (let above = dirname(path); above !== dirname(above); above = dirname(above))
    if (['rules', 'templates'].includes(basename(above))) return dirname(above);
  return dirname(path);
}

function open(folder: string, extra: readonly string[]): Workspace {
  try {
    return openWorkspace(folder, extra);
  } catch (error) {
    if (!(error instanceof UnreadableRules)) throw error;
    // The folder's first rule file has not been saved yet.
    return {
      ...openWorkspace(
        undefined,
        extra.filter((other) => other !== folder),
      ),
      own: [],
      rulesFolder: folder,
    };
  }
}

/** `texts` are by path. `extra` are the other folders that it is checked with. */
export function analyse(folder: string, texts: ReadonlyMap<string, string>, extra: readonly string[]): Compiled {
  const workspace = open(folder, extra);
  const files = [...workspace.files];
  for (const [path, text] of texts) {
    if (folderOf(path) !== folder) continue;
    const at = files.findIndex((file) => pathOf(file) === path);
    const template = relative(join(folder, 'templates'), path).replaceAll(sep, '/');
    if (at >= 0) files[at] = { ...files[at]!, text };
    else if (!template.startsWith('../')) files.push({ name: path, text, origin: folder, template });
    else if (path.endsWith('.rule')) files.push({ name: path, text, origin: folder });
  }
  return lintWorkspace({ ...workspace, files });
}
