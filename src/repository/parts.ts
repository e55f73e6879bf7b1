/** Expands each root, overlay and chart of a version into a part of a cluster. */
import { basename, dirname, join } from 'node:path/posix';
import once from 'lodash/once.js';

import type { Document } from '../input/documents.js';
import { expandingKindOf } from '../input/expanding-kinds.js';
import { CHART_FILE } from '../input/paths.js';
import { relevantPartOf, type Sorting } from '../input/units.js';
import { headerOf } from '../input/wanted.js';
import { Destination } from './destination.js';
import { expandAll } from './expansion.js';
import { substituted } from './expanders/flux-variables.js';
import { hashOf, nameIn, namespaceIn, textAt } from './fields.js';
import { joined, type Contents } from './gaps.js';
import { LocalChart } from './helm/local-chart.js';
import { Build } from './kustomize/build.js';
import type { Kustomization } from './kustomize/kustomizations.js';
import { rootsAmong } from './roots.js';
import { variablesFor, type Settings } from './settings.js';
import { foldersAbove } from './tree.js';
import type { Version } from './version.js';

export interface Part {
  path: string;
  /** The cluster's name, where Argo CD or netrule.yaml gives one. */
  name?: string;
  /** Whether Flux, Argo CD or netrule.yaml says that it is applied. */
  isDeclared: boolean;
  /** What it holds, of which one cluster has only one. */
  holds: string[];
  /** Equal in both versions if it has not changed. */
  signature: string;
  load: () => Promise<Contents>;
}

/** The releases are rendered only now. */
export const contentsOf = async (destination: Destination): Promise<Contents> =>
  joined([destination, ...(await Promise.all(destination.releases.map((release) => release.render())))]);

export class PartFinder {
  constructor(
    private readonly sorting: Sorting,
    private readonly version: Version,
    private readonly settings: Settings,
  ) {}

  /** Afterwards, `version.used` has the files that the parts are made from. */
  async partsAmong(listed: readonly string[]): Promise<Part[]> {
    const { used } = this.version;
    const charts = new Set(listed.filter((file) => basename(file) === CHART_FILE).map((file) => dirname(file)));
    const isInChart = (path: string) => foldersAbove(path).some((folder) => charts.has(folder));
    const unused = () => listed.filter((file) => !used.has(file) && !isInChart(file));
    const declared = [...(await this.#named()), ...(await this.#declared(unused()))];
    const overlays = await Promise.all(
      this.version.kustomizations.overlaysAmong(unused()).map((each) => this.#overlay(each)),
    );
    const wrappers = [...charts].filter((folder) => !isInChart(folder) && !used.has(join(folder, CHART_FILE)));
    const needed = new Set(wrappers.flatMap((folder) => new LocalChart(this.version, folder).dependencyFolders()));
    const installed = await Promise.all(
      wrappers.filter((folder) => !needed.has(folder)).map((folder) => this.#chart(folder)),
    );
    for (const file of listed.filter(isInChart)) used.add(file);
    return [...declared, ...overlays.flat(), ...installed.flat()];
  }

  async #expand(
    path: string,
    start: (home: Destination) => Promise<unknown> | void,
    name?: string,
  ): Promise<Destination> {
    const variables = variablesFor(this.settings, name ?? this.version.tree.shown(path));
    const home = new Destination(this.version, path, variables, name);
    await start(home);
    await expandAll(home);
    return home;
  }

  #include(home: Destination, kustomization: Kustomization): Promise<void> {
    const fill = (document: Document) =>
      home.variables.size > 0 ? substituted(this.version, document, home.variables) : document;
    return home.include(kustomization, (documents) => Promise.resolve(documents.map(fill)));
  }

  #install(home: Destination, folder: string): Promise<void> {
    const chart = new LocalChart(this.version, folder);
    return home.install({
      name: chart.name.toLowerCase(),
      chart,
      layers: [],
      declared: this.version.tree.shown(join(folder, CHART_FILE)),
    });
  }

  async #named(): Promise<Part[]> {
    const { tree, kustomizations } = this.version;
    const start = (home: Destination, path: string) => {
      if (tree.isFile(join(path, CHART_FILE))) return this.#install(home, path);
      if (tree.isFolder(path)) return this.#include(home, kustomizations.forFolder(path));
      const resources = tree.isFile(path) && !this.version.isManifest(path) ? [] : [basename(path)];
      return this.#include(home, { folder: dirname(path), file: dirname(path), value: { resources } });
    };
    const homes = this.settings.clusters
      .filter(({ paths }) => paths.length > 0)
      .map(({ name, paths }) =>
        this.#expand(paths[0]!, (home) => Promise.all(paths.map((path) => start(home, path))), name),
      );
    return (await Promise.all(homes)).flatMap((home) => this.#partsOf(home, true));
  }

  async #declared(files: string[]): Promise<Part[]> {
    const expanded = await Promise.all(
      rootsAmong(files, this.version).map(async ({ path, entries, start }) => {
        const home = await this.#expand(path, (each) =>
          Array.isArray(start) ? each.add({ documents: start, gaps: [] }) : this.#include(each, start),
        );
        for (const file of entries) this.version.used.add(file);
        return { home, entries, files: new Set(home.all.flatMap((each) => each.files())) };
      }),
    );
    // A patch or a variable can give a path, so only now does it show that one root leads to another.
    type Expanded = (typeof expanded)[number];
    const leadsTo = (from: Expanded, to: Expanded) => to.entries.every((file) => from.files.has(file));
    return expanded
      .filter((root) => !expanded.some((other) => leadsTo(other, root) && !leadsTo(root, other)))
      .flatMap(({ home }) => this.#partsOf(home, true));
  }

  /** One that needs only kustomize is not built until it is known to be needed. */
  async #overlay(kustomization: Kustomization): Promise<Part[]> {
    const { used } = this.version;
    const build = new Build(this.version, kustomization);
    for (const file of build.files) used.add(file);
    if (!build.matters()) return [];
    const expand = () => this.#expand(kustomization.folder, (home) => this.#include(home, kustomization));
    if (build.holdsExpanders()) return this.#partsOf(await expand(), false);
    const kinds = build.marked().flatMap(({ part, sign }) => (sign === 'network' && headerOf(part).kind) || []);
    const holds = [
      ...build.releases().flatMap((release) => release.guarded()),
      ...kinds.filter((kind) => this.sorting.rules.program.resources.some((each) => each.kind === kind)),
    ];
    const signature = hashOf([build.signature(), this.settings.text]);
    return [
      { path: kustomization.folder, isDeclared: false, holds, signature, load: once(() => expand().then(contentsOf)) },
    ];
  }

  async #chart(folder: string): Promise<Part[]> {
    return this.#partsOf(await this.#expand(folder, (home) => this.#install(home, folder)), false);
  }

  #partsOf(home: Destination, isDeclared: boolean): Part[] {
    return home.all.flatMap((destination): Part[] => {
      const { name, documents, releases, gaps } = destination;
      if (!isDeclared && documents.length + releases.length + gaps.length === 0) return [];
      // Two applications of one cluster often hold the same kind, so what is declared goes by its name too.
      const identities = documents
        .filter(({ value }) => this.sorting.rules.resourceOf(value) ?? (isDeclared && expandingKindOf(value)))
        .map(({ value }) =>
          [textAt(value, 'kind'), ...(isDeclared ? [namespaceIn(value), nameIn(value)] : [])].join(' '),
        );
      const contents = [
        ...documents
          .filter(({ value, text }) => !expandingKindOf(value) && this.version.signs.has(text, 'network', 'read'))
          .map(({ value }) => hashOf(relevantPartOf(value, this.sorting))),
        ...releases.map((release) => release.key()),
        ...gaps.map(({ content }) => content),
      ];
      const holds = [...identities, ...releases.flatMap((release) => release.guarded())];
      return [
        {
          path: home.root,
          name,
          isDeclared,
          holds,
          signature: hashOf(contents.sort()),
          load: () => contentsOf(destination),
        },
      ];
    });
  }
}
