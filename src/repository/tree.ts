/** The files of one version of a repository. No path and no link leads out of it. */
import { readdirSync, readFileSync, readlinkSync, statSync, type Dirent } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { reading } from '../input/config-files.js';
import { decode, INPUT_LIMITS, InputError } from '../input/text.js';

export interface TreeOptions {
  /** The folder on disk. Every other path is relative to it. */
  top: string;
  /** How messages name a path. */
  shown: (path: string) => string;
  /** Paths that are in `top`, but not in this version. */
  absent?: ReadonlySet<string>;
  /** A folder with the files in which this version differs from `top`. */
  overlay?: string;
  isExcluded?: (path: string) => boolean;
  /** A file that is named outside git may lie anywhere, such as in a home folder, so the folders beside it are not searched. */
  isShallow?: boolean;
}

interface Entry {
  path: string;
  kind: 'file' | 'folder' | 'link';
  /** Where it is on disk. A folder can be in both the overlay and `top`. */
  places: { real: string; inOverlay: boolean }[];
  children?: Map<string, Entry>;
}

const MOST_LINKS = 40;

export const isBelow = (folder: string, path: string): boolean =>
  folder === '.' || path === folder || path.startsWith(`${folder}/`);

const kindOf = (found: Dirent): Entry['kind'] | undefined =>
  found.isSymbolicLink() ? 'link' : found.isDirectory() ? 'folder' : found.isFile() ? 'file' : undefined;

export class Tree {
  /** The links that a listing passed over, since they lead nowhere or out of the repository. */
  readonly deadLinks = new Set<string>();
  /** Where the links that were followed lead. */
  readonly linked = new Set<string>();
  readonly #root: Entry;
  readonly #pathsShown = new Map<string, string>();
  readonly #texts = new Map<string, string>();

  constructor(readonly options: TreeOptions) {
    const { top, overlay } = options;
    const places = [...(overlay ? [{ real: overlay, inOverlay: true }] : []), { real: top, inOverlay: false }];
    this.#root = { path: '.', kind: 'folder', places };
  }

  shown(path: string): string {
    const shown = this.options.shown(path);
    this.#pathsShown.set(shown, path);
    return shown;
  }

  /** The path that a document's `file` stands for. */
  pathShownAs(shown: string): string | undefined {
    return this.#pathsShown.get(shown);
  }

  isFile(path: string): boolean {
    return this.#find(path)?.kind === 'file';
  }

  isFolder(path: string): boolean {
    return this.#find(path)?.kind === 'folder';
  }

  /** The path with its links followed. */
  resolve(path: string): string | undefined {
    return this.#find(path)?.path;
  }

  bytes(path: string): Buffer {
    const entry = this.#find(path);
    if (entry?.kind !== 'file') throw new InputError(this.shown(path), 'there is no such file in the repository');
    const { real } = entry.places[0]!;
    return reading(this.shown(path), () => {
      if (statSync(real).size <= INPUT_LIMITS.generatedBytes) return readFileSync(real);
      throw new InputError(this.shown(path), `it is larger than ${INPUT_LIMITS.generatedBytes / 2 ** 20} MiB`);
    });
  }

  /** Empty if there is no such file. */
  text(path: string): string {
    if (!this.#texts.has(path)) {
      const bytes = this.isFile(path) ? this.bytes(path) : Buffer.of();
      this.#texts.set(path, bytes.length > INPUT_LIMITS.bytes ? bytes.toString() : decode(path, bytes));
    }
    return this.#texts.get(path)!;
  }

  /** The files below a folder, sorted. Hidden ones are passed over, and no folder is listed twice. */
  filesIn(folder: string): string[] {
    const start = this.#find(folder);
    const listed = [start?.path ?? '.'];
    const list = (entry: Entry, shownAs: string): string[] =>
      [...this.#childrenOf(entry)].flatMap(([name, child]) => {
        if (name.startsWith('.') || name === 'node_modules') return [];
        const path = shownAs === '.' ? name : `${shownAs}/${name}`;
        const target = child.kind === 'link' ? this.#find(child.path) : child;
        if (!target) this.deadLinks.add(path);
        else if (target !== child) this.linked.add(target.path);
        if (target?.kind !== 'folder') return target ? [path] : [];
        if (this.options.isShallow && folder === '.') return [];
        if (target !== child) {
          if (listed.some((each) => isBelow(each, target.path) || isBelow(target.path, each))) return [];
          listed.push(target.path);
        }
        return list(target, path);
      });
    return start?.kind === 'folder' ? list(start, folder) : [];
  }

  #find(path: string): Entry | undefined {
    if (isAbsolute(path)) return undefined;
    const [trail, ahead] = [[this.#root], path.split('/')];
    for (let links = 0; ahead.length > 0;) {
      const name = ahead.shift()!;
      if (name === '' || name === '.') continue;
      if (name === '..') {
        if (trail.pop() === this.#root) return undefined;
        continue;
      }
      const entry = this.#childrenOf(trail.at(-1)!).get(name);
      if (!entry || (entry.kind === 'link' && ++links > MOST_LINKS)) return undefined;
      if (entry.kind !== 'link') trail.push(entry);
      else {
        const target = readlinkSync(entry.places[0]!.real);
        const from = join(this.options.top, trail.at(-1)!.path);
        ahead.unshift(...(isAbsolute(target) ? relative(from, target) : target).split('/'));
      }
    }
    return trail.at(-1);
  }

  #childrenOf(folder: Entry): Map<string, Entry> {
    if (folder.children) return folder.children;
    const { absent, isExcluded } = this.options;
    const children = new Map<string, Entry>();
    for (const { real, inOverlay } of folder.kind === 'folder' ? folder.places : [])
      for (const found of reading(this.shown(folder.path), () => readdirSync(real, { withFileTypes: true }))) {
        const [{ name }, kind] = [found, kindOf(found)];
        const path = folder.path === '.' ? name : `${folder.path}/${name}`;
        // git's own folder can hold the runner's token.
        if (!kind || name === '.git' || (!inOverlay && absent?.has(path)) || isExcluded?.(path)) continue;
        const entry = children.get(name) ?? children.set(name, { path, kind, places: [] }).get(name)!;
        if (entry.kind === kind) entry.places.push({ real: `${real}/${name}`, inOverlay });
      }
    return (folder.children = new Map([...children].sort(([a], [b]) => (a < b ? -1 : 1))));
  }
}

/** From the nearest to the top. */
export const foldersAbove = (path: string): string[] =>
  path === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];
