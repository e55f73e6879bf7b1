/** The files under `templates/`: which of them a `deploy` or an `$include` means, and their YAML. */
import { isScalar, parseAllDocuments, type Document } from 'yaml';
import type { Name } from '../../../grammar/tree.js';
import type { Reporter } from '../diagnostics.js';
import { siteIn } from './blocks.js';

export const isYaml = (path: string): boolean => /\.ya?ml$/.test(path);

export class TemplateFiles {
  private readonly parsed = new Map<number, Document[]>();
  private readonly folders = new Map<string, number[]>();

  /** `sources` gives each template's source by its path below `templates/`. */
  constructor(
    private readonly sources: ReadonlyMap<string, number>,
    private readonly reporter: Reporter,
  ) {
    for (const path of [...sources.keys()].sort()) {
      const cut = path.lastIndexOf('/');
      if (cut < 0 || !isYaml(path) || path[cut + 1] === '_') continue;
      const folder = path.slice(0, cut);
      this.folders.set(folder, [...(this.folders.get(folder) ?? []), sources.get(path)!]);
    }
  }

  /** The YAML files directly in a folder, by name. Those that start with `_` are only for `$include`. */
  folder(name: Name, from: { source: number }): number[] {
    return this.find(this.folders, 'folder', name, from) ?? [];
  }

  file(name: Name, from: { source: number }): number | undefined {
    return this.find(this.sources, 'file', name, from);
  }

  private find<T>(among: ReadonlyMap<string, T>, what: string, name: Name, from: { source: number }): T | undefined {
    const found = among.get(name.text);
    if (found !== undefined) return found;
    // The author may have written the path from another folder, or named a file instead of its folder.
    const meant = [...among.keys()].find(
      (path) => `/${name.text}/`.includes(`/${path}/`) || path.endsWith(`/${name.text}`),
    );
    const below = [...among.keys()].find((path) => path.startsWith(`${name.text}/`));
    const advice =
      (meant ?? below)
        ? `write "${meant ?? below}": the path of a ${what} below templates/${below ? ', since subfolders are not rendered' : ''}`
        : `create templates/${name.text}${what === 'folder' ? ', with a .yaml file in it' : ''}`;
    this.reporter.unknown(
      'missing-template',
      siteIn(from, name),
      `template ${what}`,
      name.text,
      [...among.keys()],
      advice,
    );
    return undefined;
  }

  /** Those that are not empty; none, if the file is not valid YAML. */
  documents(source: number): Document[] {
    if (!this.parsed.has(source)) this.parsed.set(source, this.parse(source));
    return this.parsed.get(source)!;
  }

  private parse(source: number): Document[] {
    const documents = parseAllDocuments(this.reporter.sources[source]!.text, { prettyErrors: false });
    const [error] = documents.flatMap(({ errors }) => errors);
    if (!error) return documents.filter(({ contents }) => contents && !(isScalar(contents) && contents.value === null));
    const advice = /^\s*\{\{-?\s*(if|range|with|include)\b/m.test(this.reporter.sources[source]!.text)
      ? 'Helm’s `{{ … }}` does not work here; write the keys `$if`, `$for` or `$include`'
      : error.code === 'TAB_AS_INDENT'
        ? 'use spaces'
        : 'quote a value that holds `: ` or ` #`, or that stands inside `{…}` or `[…]`';
    this.reporter.report('bad-template', [source, ...error.pos], `this is not valid YAML: ${error.message}`, advice);
    return [];
  }
}
