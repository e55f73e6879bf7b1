/** One build of a kustomization: what it reads, whether that can matter, and its objects. */

import memoize from 'lodash/memoize.js';
import once from 'lodash/once.js';

import type { Gap } from '../../input/units.js';
import { expandingKindOf } from '../../input/expanding-kinds.js';
import { EXTENSION } from '../../input/paths.js';
import { headerOf } from '../../input/wanted.js';
import { releasesIn } from '../expanders/kustomize-charts.js';
import { hashOf } from '../fields.js';
import { gapFrom, joined, type Contents } from '../gaps.js';
import { Release } from '../helm/release.js';
import type { Sign } from '../signs.js';
import type { Version } from '../version.js';
import { entriesOf, isRemote, placeOfEntry, RESOURCE_KEYS, type Kustomization } from './kustomizations.js';
import { withOrigins } from './origins.js';
import { kustomize } from './program.js';
import { fetchRemote, sourceOf } from './remote-bases.js';
import { Staging } from './staging.js';

export class Build {
  readonly #reached: Kustomization[];
  /** The files of the repository that it reads, but for those of its charts. */
  readonly files: string[];

  /** `site` tells it from the builds of other clusters. */
  constructor(
    readonly version: Version,
    readonly top: Kustomization,
    private readonly site = top.folder,
  ) {
    const { kustomizations } = version;
    this.#reached = kustomizations.reachedFrom(top);
    this.files = [...new Set(this.#reached.flatMap((each) => [each.file, ...kustomizations.filesOf(each)]))];
  }

  /** The documents of its files that have a sign. */
  readonly marked = once(() => this.files.flatMap((file) => this.version.signs.in(this.version.tree.text(file))));

  readonly #has = (...signs: Sign[]) => this.marked().some(({ sign }) => signs.includes(sign));

  readonly #charts = memoize((each: Kustomization) =>
    releasesIn(each, this.version).map((spec) => new Release(this.version, spec, this.site)),
  );

  /** Those of its `helmCharts` that can matter. */
  releases(): Release[] {
    return this.#reached.flatMap((each) => this.#charts(each)).filter((release) => release.matters());
  }

  #remotes(): string[] {
    return this.#reached.flatMap((each) => entriesOf(each).filter(isRemote));
  }

  /** Whether it holds a release or an application, which may name other objects. */
  holdsExpanders(): boolean {
    return (
      this.#has('declares') ||
      this.marked().some(({ part, sign }) => sign === 'network' && expandingKindOf(headerOf(part)))
    );
  }

  /** A kustomization that cannot be read may name any file in its folder. */
  #mayHideNetwork({ fault, folder }: Kustomization): boolean {
    const { signs, tree } = this.version;
    const isNetwork = (file: string) => EXTENSION.test(file) && signs.has(tree.text(file), 'network');
    return fault !== undefined && tree.filesIn(folder).some(isNetwork);
  }

  /** Whether it can give a network object, or something that leads to one. */
  readonly #leadsToNetwork = once(
    (): boolean =>
      this.#has('network', 'declares') ||
      this.#reached.some((each) => this.#mayHideNetwork(each)) ||
      this.releases().length > 0 ||
      this.#remotes().some((entry) => this.version.signs.namesProvider(entry)) ||
      this.#reached.some(({ value }) => this.version.signs.networkGenerators(value).length > 0),
  );

  readonly #counterpart = once(() => {
    const { other } = this.version;
    const top = other?.kustomizations.in(this.version.inOther(this.top.folder));
    return top && new Build(other!, top);
  });

  /** A build that has lost its network objects counts too, since it may only be broken. */
  #isGuarded(): boolean {
    const counterpart = this.#counterpart();
    return this.#leadsToNetwork() || (counterpart !== undefined && counterpart.#leadsToNetwork());
  }

  /** Only a fetch shows what a remote base holds. */
  #hasChangedRemotes(): boolean {
    const counterpart = this.#counterpart();
    return this.#remotes().join() !== (counterpart ? counterpart.#remotes().join() : '');
  }

  /** A broken kustomization is built only to get its error, and only if it was not broken before. */
  #isNewlyBroken(): boolean {
    const { tree } = this.version;
    const isMissing = ({ folder }: Kustomization, entry: string) =>
      !isRemote(entry) && tree.resolve(`${folder}/${entry}`) === undefined;
    return this.#reached.some(
      (each) =>
        (each.fault ?? entriesOf(each, RESOURCE_KEYS).some((entry) => isMissing(each, entry))) &&
        this.version.differs(each.file),
    );
  }

  matters(): boolean {
    return this.#has('read') || this.#isGuarded() || this.#hasChangedRemotes() || this.#isNewlyBroken();
  }

  /** Equal for two builds that read the same. */
  signature(): string {
    const texts = this.files.map((file) => this.version.tree.text(file));
    return hashOf([this.top.value, texts, this.releases().map((each) => each.key())]);
  }

  /** ConfigMaps, Secrets and sources can be large, so they are left out unless something may name them. */
  run(withNamed = this.holdsExpanders()): Promise<Contents> {
    return this.#run(withNamed);
  }

  readonly #run = memoize(async (withNamed: boolean): Promise<Contents> => {
    try {
      const { documents, gaps } = await this.#build(withNamed);
      const isRelevant = this.top.objects ?? (this.#isGuarded() || this.#hasChangedRemotes());
      return { documents, gaps: isRelevant ? gaps : gaps.map((gap) => ({ ...gap, severity: 'note' })) };
    } catch (error) {
      const file = this.version.tree.shown(this.top.file);
      const what = `the build of ${this.version.fromBase(this.top.folder)}`;
      const gap = gapFrom(error, file, { severity: 'error', what, content: this.signature() });
      const unrelated = { severity: 'note', cause: 'these failed, and name nothing of the network' } as const;
      return { documents: [], gaps: [this.top.objects || this.#isGuarded() ? gap : { ...gap, ...unrelated }] };
    }
  });

  async #build(withNamed: boolean): Promise<Contents> {
    const { version, top } = this;
    // Manifests with no kustomization and no settings need no program.
    if (
      !top.document &&
      !top.fault &&
      !top.objects &&
      this.#reached.length === 1 &&
      Object.keys(top.value).length === 1
    )
      return { documents: this.files.flatMap((file) => version.neededIn(file)), gaps: [] };

    const outside = await Promise.all(this.#reached.map((each) => this.#outsideObjects(each)));
    const added = new Map(this.#reached.map((each, at) => [each, outside[at]!.documents]));
    const lacksObjects =
      joined(outside).gaps.length + this.#remotes().length > 0 ||
      this.#reached.some((each) => this.#charts(each).some((one) => !one.matters()));
    const staging = new Staging(version, this.#reached, { added, lacksObjects, withNamed });
    const output = await kustomize(version.programs, staging.files, top.folder);
    const built = version.parseOutput(version.tree.shown(top.file), output, withNamed);

    // A patch for a network object may be for one that is missing, and then an edit of the patch was not judged.
    const isLost = ({ kind, name }: (typeof staging.networkPatches)[number]) =>
      !built.some(({ value }) => value.kind === kind && (!name || JSON.stringify(value.metadata).includes(name)));
    const patches = staging.networkPatches.filter(isLost).map(({ text }) => text);
    const withPatches = (gap: Gap): Gap =>
      patches.length > 0 ? { ...gap, severity: 'error', content: hashOf([gap.content, patches]) } : gap;
    return {
      documents: withOrigins(version, this.#reached, added, built),
      gaps: [...joined(outside).gaps, ...staging.gaps].map(withPatches),
    };
  }

  /** The objects of a kustomization that are in no file of the repository: those of its charts and its remote bases. */
  async #outsideObjects(each: Kustomization): Promise<Contents> {
    const charts = this.#charts(each).flatMap((release) => (release.matters() ? release.render() : []));
    const isNeeded = this.#isGuarded() || this.#hasChangedRemotes();
    const bases = entriesOf(each, RESOURCE_KEYS).flatMap((entry) =>
      isNeeded && isRemote(entry) ? this.#remote(each, entry) : [],
    );
    return joined([{ documents: each.objects ?? [], gaps: [] }, ...(await Promise.all([...charts, ...bases]))]);
  }

  async #remote(each: Kustomization, entry: string): Promise<Contents> {
    const place = placeOfEntry(each, entry) ?? each.file;
    try {
      const { top, path } = await fetchRemote(entry, this.version.fetcher);
      const remote = this.version.fetched(top, entry);
      const kustomization = remote.tree.isFile(path)
        ? { folder: '.', file: '.', value: { resources: [path] } }
        : remote.kustomizations.forFolder(path);
      const { documents, gaps } = await new Build(remote, kustomization, this.site).run();
      const writtenAt = () => (typeof place === 'string' ? undefined : place);
      return { documents: documents.map((document) => ({ ...document, writtenAt })), gaps };
    } catch (error) {
      // Its version is left out, so that a base which is bumped gives one warning.
      const what = `the remote base ${sourceOf(entry)}`;
      return { documents: [], gaps: [gapFrom(error, place, { severity: 'warning', what, content: entry })] };
    }
  }
}
