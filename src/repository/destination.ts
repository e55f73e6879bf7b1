/** The objects that a root sends to one cluster. Expanders add to it, and look up in it what their objects name. */

import type { Document, Written } from '../input/documents.js';
import type { Gap } from '../input/units.js';
import type { Json } from '../values/json.js';
import type { Variables } from './expanders/flux-variables.js';
import { hashOf, nameIn, namespaceIn, textAt } from './fields.js';
import { gapAt, type Contents } from './gaps.js';
import { Release, type ReleaseSpec } from './helm/release.js';
import { Build } from './kustomize/build.js';
import type { Kustomization } from './kustomize/kustomizations.js';
import type { Version } from './version.js';

export interface Expander {
  /** The folders of the repository that an object leads to. A kind that has none is a release. */
  folders?: (document: Document, version: Version) => string[];
  expand: (document: Document, destination: Destination) => Promise<void> | void;
}

export interface Reference {
  kind?: string;
  name?: string;
  namespace?: string;
}

export const isReferredTo = ({ kind, name, namespace }: Reference, { value }: Document): boolean =>
  value.kind === kind && nameIn(value) === name && (!namespace || (namespaceIn(value) ?? namespace) === namespace);

interface Step {
  build: Build;
  finished: (withNamed?: boolean) => Promise<Contents>;
}

export class Destination {
  readonly documents: Document[] = [];
  readonly gaps: Gap[] = [];
  /** They are rendered last, and only if the cluster has changed. */
  readonly releases: Release[] = [];
  /** The folders that were included, whether or not they were built. */
  readonly #steps: Step[] = [];
  readonly site: string;

  /** `name` is undefined for the cluster that the root itself is applied to. `all` has the root's destinations. */
  constructor(
    readonly version: Version,
    readonly root: string,
    readonly variables: Variables,
    readonly name?: string,
    readonly all: Destination[] = [],
  ) {
    this.site = name ?? version.fromBase(root);
    all.push(this);
  }

  to(name: string | undefined): Destination {
    if (name === undefined) return this;
    return (
      this.all.find((each) => each.name === name) ??
      new Destination(this.version, this.root, this.variables, name, this.all)
    );
  }

  add({ documents, gaps }: Contents): void {
    for (const document of documents) this.documents.push(document);
    this.gaps.push(...gaps);
  }

  /** Builds a kustomization if it can matter. `finish` is what the tool does to the objects afterwards. */
  async include(kustomization: Kustomization, finish?: (documents: Document[]) => Promise<Document[]>): Promise<void> {
    const build = new Build(this.version, kustomization, this.site);
    const finished = async (withNamed?: boolean) => {
      const { documents, gaps } = await build.run(withNamed);
      return { documents: (await finish?.(documents)) ?? documents, gaps };
    };
    this.#steps.push({ build, finished });
    for (const file of build.files) this.version.used.add(file);
    if (build.matters()) this.add(await finished());
  }

  files(): string[] {
    return this.#steps.flatMap(({ build }) => build.files);
  }

  release(spec: ReleaseSpec): Release {
    return new Release(this.version, spec, this.site);
  }

  async install(spec: ReleaseSpec): Promise<void> {
    const release = this.release(spec);
    if (release.hasNetworkTemplates()) this.add(await release.render());
    else if (release.matters()) this.releases.push(release);
  }

  /** Records a part of an object that cannot be followed. `settings` are all that it depends on. */
  lack(place: Written, settings: Json | undefined, cause = 'it is not in this repository'): void {
    const severity = this.version.signs.namesProvider(JSON.stringify(settings ?? '')) ? 'warning' : 'note';
    const { value } = place.document;
    const what = `the ${place.path.at(-1)} of the ${textAt(value, 'kind')} ${nameIn(value)}`;
    this.gaps.push(gapAt(place, { severity, what, cause, content: hashOf(settings ?? null) }));
  }

  find(reference: Reference, from: Document): Promise<Document | undefined> {
    return this.#find(reference, from, ({ finished }) => finished(true));
  }

  /** For variables, which cannot wait for a folder that needs them itself. */
  findAsBuilt(reference: Reference, from: Document): Promise<Document | undefined> {
    return this.#find(reference, from, ({ build }) => build.run(true));
  }

  /** A folder that was passed over is built now if it names the object. One that is applied by hand is found by its file. */
  async #find(reference: Reference, from: Document, contentsOf: (step: Step) => Promise<Contents>) {
    const isIt = (document: Document) => isReferredTo(reference, document);
    const known = this.documents.find(isIt);
    if (known) return known;
    const holders = this.version.filesHolding(reference);
    for (const step of this.#steps.filter(({ build }) => build.files.some((file) => holders.has(file)))) {
      const found = (await contentsOf(step)).documents.find(isIt);
      if (found) return found;
    }
    return this.version.nearest(reference, from, this.root);
  }
}
