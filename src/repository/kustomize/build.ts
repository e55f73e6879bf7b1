/** One build of a kustomization: what it reads, whether that can matter, and its objects. */
import once from 'lodash/once.js';
import type { Document } from '../../input/documents.js';
import type { Gap } from '../../input/units.js';
import { releasesIn } from '../expanders/kustomize-charts.js';
import { hashOf } from '../fields.js';
import { gapFrom, type Contents } from '../gaps.js';
import { Release } from '../helm/release.js';
import type { Version } from '../version.js';
import { entriesOf, isRemote, type Kustomization } from './kustomizations.js';
import { withOrigins } from './origins.js';
import { kustomize } from './program.js';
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

  readonly releases = once(
    () =>
      new Map(
        this.#reached.map((each) => [
          each,
          releasesIn(each, this.version).map((spec) => new Release(this.version, spec, this.site)),
        ]),
      ),
  );

  /** Whether it can give a network object, or a release or an application that leads to one. */
  readonly leadsToNetwork = once((): boolean => {
    const { tree, signs } = this.version;
    return (
      this.files.some((file) => signs.has(tree.text(file), 'network', 'declares')) ||
      [...this.releases().values()].flat().some((release) => release.matters()) ||
      this.#reached.some((each) => entriesOf(each).some((entry) => isRemote(entry) && signs.namesProvider(entry))) ||
      this.#reached.some(({ value }) => signs.generatesNetwork(value))
    );
  });

  /** A build that has lost its network objects matters too, since it may only be broken. */
  readonly isGuarded = once((): boolean => {
    const { other } = this.version;
    if (this.leadsToNetwork()) return true;
    const counterpart = other?.kustomizations.in(this.version.inOther(this.top.folder));
    return counterpart !== undefined && new Build(other!, counterpart).leadsToNetwork();
  });

  matters(): boolean {
    return this.isGuarded() || this.files.some((file) => this.version.signs.has(this.version.tree.text(file), 'read'));
  }

  /** Equal for two builds that read the same. */
  signature(): string {
    const releases = [...this.releases().values()].flat().filter((release) => release.matters());
    return hashOf([
      this.top.value,
      this.files.map((file) => this.version.tree.text(file)),
      releases.map((each) => each.key()),
    ]);
  }

  readonly run = once(async (): Promise<Contents> => {
    try {
      return await this.#build();
    } catch (error) {
      const file = this.version.tree.shown(this.top.file);
      const severity = this.top.objects || this.isGuarded() ? 'error' : 'note';
      const what = `the build of ${this.version.fromBase(this.top.folder)}`;
      return { documents: [], gaps: [gapFrom(error, file, { severity, what, content: this.signature() })] };
    }
  });

  async #build(): Promise<Contents> {
    const { version, top } = this;
    if (
      !top.document &&
      !top.fault &&
      !top.objects &&
      this.#reached.length === 1 &&
      Object.keys(top.value).length === 1
    )
      return { documents: this.files.flatMap((file) => version.neededIn(file)), gaps: [] };

    const rendered = new Map<Kustomization, Document[]>();
    const gaps: Gap[] = [];
    let lacksCharts = false;
    for (const [each, releases] of this.releases()) {
      const charts = await Promise.all(releases.filter((one) => one.matters()).map((one) => one.render()));
      rendered.set(each, [...(each.objects ?? []), ...charts.flatMap(({ documents }) => documents)]);
      gaps.push(...charts.flatMap((chart) => chart.gaps));
      lacksCharts ||= charts.length < releases.length || gaps.length > 0;
    }
    const staging = new Staging(version, this.#reached, rendered, lacksCharts);
    const output = await kustomize(version.programs, staging.files, top.folder);
    const built = version.parseOutput(version.tree.shown(top.file), output);
    const documents = withOrigins(version, this.#reached, rendered, built);

    // A patch that found no object may be for one that is missing, and then an edit of it was not judged.
    const patches =
      documents.some(({ text }) => version.signs.has(text, 'network')) && gaps.length === 0
        ? []
        : staging.networkPatches;
    const withPatches = (gap: Gap): Gap => ({ ...gap, severity: 'error', content: hashOf([gap.content, patches]) });
    const lacking = this.isGuarded() ? staging.gaps : staging.gaps.map((gap): Gap => ({ ...gap, severity: 'note' }));
    return { documents, gaps: [...gaps, ...lacking].map((gap) => (patches.length > 0 ? withPatches(gap) : gap)) };
  }
}
