/** One version of a repository: its files as documents, and the paths and names that its objects refer to. */
import { basename, dirname, join, relative } from 'node:path/posix';
import memoize from 'lodash/memoize.js';
import once from 'lodash/once.js';
import { parseDocuments, type Document } from '../input/documents.js';
import { CHART_FILE, EXTENSION, isFolderFile, isKustomizationFile } from '../input/paths.js';
import { INPUT_LIMITS } from '../input/text.js';
import { headerOf, partsOf, type Wanted } from '../input/wanted.js';
import { isReferredTo, type Reference } from './destination.js';
import type { Fetcher } from './fetcher.js';
import type { ChartStore } from './helm/chart-store.js';
import { LocalChart } from './helm/local-chart.js';
import type { Release } from './helm/release.js';
import { entriesOf, isRemote, Kustomizations } from './kustomize/kustomizations.js';
import { sourceOf } from './kustomize/remote-bases.js';
import { labelOf } from './labels.js';
import { ifYaml } from './origins.js';
import type { Programs } from './programs.js';
import { Signs } from './signs.js';
import { Tree } from './tree.js';

const SOURCE_KINDS = /^(HelmRepository|OCIRepository|HelmChart|Application(Set)?)$/;
const SOURCE_URL = /^[^#\n]*?\b(?:url|repo|repoURL|repository|chart)"?: *["']?([^\s"',]+)/gm;

/** What both versions share. */
export interface Tools {
  wanted: Wanted;
  programs: Programs;
  charts: ChartStore;
  fetcher: Fetcher;
  /** By their text. Most files are the same in both versions. */
  parsed: Map<string, Document[]>;
  remoteUrls: () => string[];
}

export class Version {
  readonly kustomizations = new Kustomizations(this);
  readonly signs: Signs;
  readonly programs: Programs;
  readonly charts: ChartStore;
  readonly fetcher: Fetcher;
  /** The files that some cluster is made from. */
  readonly used = new Set<string>();
  /** The releases that were rendered. */
  readonly releases: Release[] = [];
  other?: Version;

  /** `base` is the folder that the command was given, and `home` the one that paths in Flux and Argo CD start from. */
  constructor(
    readonly tree: Tree,
    readonly base: string,
    private readonly home: string,
    private readonly tools: Tools,
  ) {
    ({ programs: this.programs, charts: this.charts, fetcher: this.fetcher } = tools);
    const charts = tools.charts.guarded.map(({ name }) => name);
    this.signs = new Signs(tools.wanted, charts, () => this.#aliasesOf(charts));
  }

  /** A remote base, which was fetched to `top`. */
  fetched(top: string, url: string): Version {
    return new Version(new Tree({ top, shown: (path) => `${path} of ${url}` }), '.', '.', this.tools);
  }

  readonly allFiles = once(() => this.tree.filesIn(this.home));
  readonly yamlFiles = once(() => this.allFiles().filter((file) => EXTENSION.test(file) || isKustomizationFile(file)));

  /** The names of the sources that stand for a guarded chart, and of the repository's charts that can matter. */
  #aliasesOf(charts: string[]): string[] {
    const isSource = (part: string) =>
      /^(OCIRepository|HelmChart)$/.test(headerOf(part).kind ?? '') && charts.some((name) => part.includes(name));
    return this.yamlFiles().flatMap((file) => {
      if (basename(file) !== CHART_FILE) return partsOf(this.tree.text(file)).filter(isSource).flatMap(namesIn);
      const chart = new LocalChart(this, dirname(file));
      const isNetwork = (each: string) =>
        partsOf(this.tree.text(each)).some(
          (part) => this.tools.wanted.useOf(part) === 'judged' || /argoproj\.io|fluxcd\.io/.test(part),
        );
      return chart.guarded().length > 0 || chart.files().some(isNetwork) ? basename(chart.folder) : [];
    });
  }

  /** `outputOf` names a program's output, in which a chart may have repeated a key. */
  #parse(file: string, text: string, outputOf?: string): Document[] {
    const { parsed } = this.tools;
    if (!parsed.has(text))
      parsed.set(text, parseDocuments(outputOf ?? file, text, { lastKeyCounts: outputOf !== undefined }));
    return parsed.get(text)!.map((document) => ({ ...document, file }));
  }

  readonly documentsIn = memoize((file: string): Document[] => {
    // This reports a file that is missing.
    if (!this.tree.isFile(file)) this.tree.bytes(file);
    return this.#parse(this.tree.shown(file), this.tree.text(file));
  });

  /** The documents of a file that have a sign. The others need not be YAML, or within the limits. */
  neededIn(file: string, text = this.tree.text(file)): Document[] {
    if (text.length > INPUT_LIMITS.bytes) return this.parseOutput(this.tree.shown(file), text);
    const needed = new Set(this.signs.in(text).map(({ part }) => part));
    // Empty lines keep every position.
    const kept = partsOf(text).map((part) => (needed.has(part) ? part : part.replace(/^(?!---$).*/gm, '')));
    return needed.size > 0 ? this.#parse(this.tree.shown(file), kept.join('')) : [];
  }

  /** For YAML that a program wrote, which can be far over the limit for one file. Each document or List item is parsed alone. */
  parseOutput(file: string, text: string, withNamed = true): Document[] {
    let line = 1;
    return partsOf(text).flatMap((document) => {
      const hasItems = /^items:$/m.test(document);
      return (hasItems ? document.split(/^(?=[^\s#])/m) : [document]).flatMap((part) => {
        const firstLine = line;
        line += part.split('\n').length - 1;
        if ((hasItems && !part.startsWith('- ')) || !this.signs.neededIn(part, withNamed)) return [];
        return this.#parse(file, part, `${file}, in the part from line ${firstLine}`).map((each) => ({
          ...each,
          firstLine,
        }));
      });
    });
  }

  isManifest(file: string): boolean {
    const text = EXTENSION.test(file) ? this.tree.text(file) : '';
    return ['kind', 'apiVersion'].every((key) => new RegExp(`^${key}:|"${key}" *:`, 'm').test(text));
  }

  fromBase(path: string): string {
    return relative(this.base, path) || '.';
  }

  inOther(path: string): string {
    return join(this.other?.base ?? '.', this.fromBase(path));
  }

  /** With no other version, every file counts as changed. */
  differs(file: string): boolean {
    return this.tree.text(file) !== this.other?.tree.text(this.inOther(file));
  }

  pathOf({ file }: Document): string {
    return this.tree.pathShownAs(file) ?? join(this.base, basename(file));
  }

  hasChanged(document: Document): boolean {
    return this.other !== undefined && this.differs(this.pathOf(document));
  }

  filesFromHome(): string[] {
    return this.allFiles().map((file) => relative(this.home, file));
  }

  fromHome(path: string): string {
    return join(this.home, path);
  }

  /** A source can also be a folder of the repository, packed by itself, so each folder above the object is tried. */
  #candidates(path: string, from: Document): string[] {
    const names = dirname(this.pathOf(from)).split('/');
    return [this.home, ...names.map((_, at) => join(...names.slice(0, at + 1)))].flatMap(
      (folder) => this.tree.resolve(join(folder, path)) ?? [],
    );
  }

  folderNamed(path: string, from: Document, mayBeTop: boolean): string | undefined {
    if (join('.', path, '.') === '.') return mayBeTop ? this.home : undefined;
    return this.#candidates(path, from).find((each) => this.tree.isFolder(each));
  }

  fileNamed(path: string, from: Document): string | undefined {
    return this.#candidates(path, from).find((each) => this.tree.isFile(each));
  }

  /** A fork keeps the name. With no remote, nothing shows that a URL is another repository's. */
  isOwnUrl(url: string): boolean {
    const nameOf = (each: string) => basename(each, '.git').toLowerCase();
    const remotes = this.tools.remoteUrls();
    return remotes.length === 0 || remotes.some((remote) => nameOf(remote) === nameOf(url));
  }

  /** The sources of the charts and remote bases that it names. */
  readonly sources = once(() => {
    const isSource = (file: string, part: string) => isFolderFile(file) || SOURCE_KINDS.test(headerOf(part).kind ?? '');
    const charts = this.yamlFiles().flatMap((file) =>
      partsOf(this.tree.text(file)).flatMap((part) => (isSource(file, part) ? [...part.matchAll(SOURCE_URL)] : [])),
    );
    const kustomizations = this.yamlFiles().flatMap(
      (file) => (isKustomizationFile(file) && this.kustomizations.in(dirname(file))) || [],
    );
    return new Set([
      ...charts.map(([, url = '']) => (url.includes('://') ? url : `oci://${url}`).replace(/\/+$/, '')),
      ...kustomizations.flatMap((each) => entriesOf(each).filter(isRemote).map(sourceOf)),
    ]);
  });

  readonly #holders = once(() => {
    const holders = new Map<string, Set<string>>();
    for (const file of this.yamlFiles())
      for (const part of partsOf(this.tree.text(file))) {
        const kinds = /^(configMap|secret)Generator:/m.test(part) ? ['ConfigMap', 'Secret'] : [headerOf(part).kind];
        for (const key of kinds.flatMap((kind) => namesIn(part).map((name) => `${kind} ${name}`)))
          holders.set(key, (holders.get(key) ?? new Set<string>()).add(file));
      }
    return holders;
  });

  /** The files that may hold or generate an object. */
  filesHolding({ kind, name }: Reference): ReadonlySet<string> {
    return this.#holders().get(`${kind} ${name}`) ?? new Set();
  }

  /** The object in the file that is nearest to `from`, unless that is in doubt or belongs to a cluster other than `root`. */
  nearest(reference: Reference, from: Document, root: string): Document | undefined {
    const distanceTo = (file: string) => relative(dirname(this.pathOf(from)), file).split('../').length;
    const [first, second] = [...this.filesHolding(reference)]
      .filter((file) => labelOf(root).startsWith(labelOf(file)))
      .flatMap((file) =>
        ifYaml(() => this.neededIn(file))
          .filter((each) => isReferredTo(reference, each))
          .map((document) => ({ file, document, distance: distanceTo(file) })),
      )
      .sort((a, b) => a.distance - b.distance);
    if (!first || first.distance === second?.distance) return undefined;
    this.used.add(first.file);
    return first.document;
  }
}

const namesIn = (part: string): string[] => [...part.matchAll(/\bname: +["']?([\w.-]+)/g)].map(([, name]) => name!);
