/** A Helm release, whichever tool declared it: whether it can matter, and what it renders. */
import { join } from 'node:path';
import once from 'lodash/once.js';
import type { Document, Written } from '../../input/documents.js';
import type { Gap } from '../../input/units.js';
import { isUnknown, unknownsIn } from '../../input/unknown.js';
import { applyPatch, editsBetween, equal, toPatch } from '../../values/edits.js';
import { textsIn, type Json, type Path } from '../../values/json.js';
import { hashOf, nameIn } from '../fields.js';
import { gapAt, gapFrom, type Contents } from '../gaps.js';
import { inNamespace } from '../namespaces.js';
import { follow, valueAt } from '../origins.js';
import { scratchFolder, Unexpanded } from '../programs.js';
import type { Version } from '../version.js';
import type { PublishedChart } from './chart-store.js';
import { LocalChart } from './local-chart.js';
import { helm } from './program.js';
import { originAmongValues } from './value-origins.js';
import { layerInTree, mergedValues, type Layer } from './values.js';

export interface ReleaseSpec {
  name: string;
  namespace?: string;
  /** A text is the path that `--chart` gave. */
  chart: PublishedChart | LocalChart | string;
  layers: Layer[];
  /** Where it is declared, or the name of that file. */
  declared: Written | string;
  versionAt?: Written;
  /** Values that it takes from somewhere that cannot be read. */
  unread?: { what: string; content: Json | undefined }[];
  /** Whether helm only prints the objects, so that one which names no namespace gets none. */
  isTemplateOnly?: boolean;
  /** Why it cannot be rendered. */
  fault?: string;
  /** What the tool does to the objects afterwards, and the settings for that. */
  finish?: { settings: Json; run: (documents: Document[]) => Promise<Contents> };
}

/** Where a network's chart is usually installed. */
const USUAL_NAMESPACE = 'kube-system';

/** Charts refuse a ServiceMonitor unless the cluster serves its API, and helm has no cluster to ask. */
const ASSUMED_APIS = ['monitoring.coreos.com/v1', 'monitoring.coreos.com/v1/ServiceMonitor'];

export class Release {
  readonly #layers: Layer[];
  #documents: Document[] = [];

  /** `site` tells it from the releases of other clusters. */
  constructor(
    private readonly version: Version,
    readonly spec: ReleaseSpec,
    readonly site: string,
  ) {
    const { chart, layers } = spec;
    const own = chart instanceof LocalChart ? [layerInTree(version, join(chart.folder, 'values.yaml'))] : [];
    this.#layers = [...own.map((layer) => ({ ...layer, text: undefined })), ...layers];
    if (chart instanceof LocalChart) chart.files().forEach((file) => version.used.add(file));
  }

  /** The charts in it that rule files name. */
  guarded(): string[] {
    const { chart } = this.spec;
    if (chart instanceof LocalChart) return chart.guarded();
    return typeof chart === 'string' ? [chart] : this.version.signs.isGuardedChart(chart.name) ? [chart.name] : [];
  }

  /** A chart of the repository can give applications, which lead to more. */
  hasNetworkTemplates(): boolean {
    return this.spec.chart instanceof LocalChart && this.spec.chart.hasNetworkTemplates();
  }

  /** Any chart may print objects that its values hold. */
  readonly matters = once(
    (): boolean =>
      this.guarded().length > 0 ||
      this.hasNetworkTemplates() ||
      this.version.signs.wanted.isEmbeddedIn(JSON.stringify(mergedValues(this.#layers))),
  );

  #chartKey(ignored?: string): unknown {
    return this.spec.chart instanceof LocalChart ? this.spec.chart.key(ignored) : this.spec.chart;
  }

  /** Equal for two releases that render the same. A comment among the values changes nothing. */
  readonly key = once((): string => {
    const { name, namespace, unread, fault, finish } = this.spec;
    const layers = this.#layers.map(
      ({ values, text, flag }) => flag ?? (Object.keys(values).length > 0 ? values : text),
    );
    return hashOf([name, namespace, this.#chartKey(), layers, unread, fault, finish?.settings]);
  });

  readonly render = once(async (): Promise<Contents> => {
    const { name, namespace = USUAL_NAMESPACE, chart, declared, unread = [], finish, isTemplateOnly } = this.spec;
    const label =
      typeof chart === 'string'
        ? chart
        : chart instanceof LocalChart
          ? chart.name
          : `${chart.name} ${chart.version ?? ''}`;
    const what = `the release ${name} of the chart ${label.trim()}`;
    const encrypted = unknownsIn(mergedValues(this.#layers));
    const gaps: Gap[] = [...unread, ...(encrypted.length > 0 ? [{ what: 'some values', content: encrypted }] : [])].map(
      (each) =>
        gapAt(declared, {
          ...{ severity: 'warning', what: `${each.what} for the release ${name}`, content: hashOf(each) },
          cause: 'the values are encrypted, or are not in the repository',
        }),
    );
    this.version.releases.push(this);
    try {
      const file = typeof declared === 'string' ? declared : (follow(declared) ?? declared).document.file;
      const output = await this.#template(namespace, encrypted.length > 0);
      this.#documents = this.version.parseOutput(file, output, this.hasNetworkTemplates()).map((document) => ({
        ...document,
        hasVariables: true,
        writtenAt: (path: Path) => this.#originOf(document, path),
      }));
      const finished = (await finish?.run(this.#documents)) ?? { documents: this.#documents, gaps: [] };
      return {
        documents: inNamespace(finished.documents, isTemplateOnly ? undefined : namespace),
        gaps: [...gaps, ...finished.gaps],
      };
    } catch (error) {
      const severity = this.guarded().length > 0 || this.hasNetworkTemplates() ? 'error' : 'warning';
      const place = (error instanceof Unexpanded && error.cure && this.spec.versionAt) || declared;
      return { documents: [], gaps: [gapFrom(error, place, { severity, what, content: this.key() })] };
    }
  });

  /** A chart may refuse the text that stands for an unknown value. It is then rendered without those values. */
  async #template(namespace: string, hasUnknown: boolean): Promise<string> {
    const { name, chart, fault } = this.spec;
    const { charts, programs } = this.version;
    if (fault) throw new Unexpanded(fault);
    const found =
      typeof chart === 'string' ? chart : chart instanceof LocalChart ? await chart.staged() : await charts.find(chart);
    const template = (layers: Layer[]) => {
      const texts = layers.flatMap(({ text }) => text ?? []);
      const flags = [
        `--namespace=${namespace}`,
        ...ASSUMED_APIS.map((api) => `--api-versions=${api}`),
        ...layers.flatMap(({ flag }) => flag ?? []),
        // A schema can name a URL or a file, which helm would read.
        '--skip-schema-validation',
      ];
      return programs.job(hashOf([name, this.#chartKey(), texts, flags]), () => {
        const folder = scratchFolder(new Map(texts.map((text, at) => [`values-${at}.yaml`, text])));
        const files = texts.map((_, at) => `--values=${folder}/values-${at}.yaml`);
        const path = typeof found === 'string' ? found : scratchFolder(found);
        const hidden = layers
          .flatMap(({ values }) => [...textsIn(values)].map(([, text]) => text))
          .filter(({ length }) => length > 3);
        return helm(['template', '--no-hooks', '--skip-tests', ...files, ...flags, '--', name, path], { hidden });
      });
    };
    try {
      return await template(this.#layers);
    } catch (error) {
      if (!hasUnknown) throw error;
      return template(this.#layers.flatMap(withoutUnknown));
    }
  }

  #originOf(document: Document, field: Path): Written | undefined {
    const { chart, declared, versionAt } = this.spec;
    const namesakes = this.version.other?.releases.filter(({ spec }) => spec.name === this.spec.name) ?? [];
    const before = namesakes.find(({ site }) => site === this.site) ?? namesakes[0];
    const isSame = ({ value }: Document) =>
      value.kind === document.value.kind && nameIn(value) === nameIn(document.value);
    const value = valueAt(document.value, field);
    const earlier = before && {
      values: mergedValues(before.#layers),
      hasSameField: equal(value, valueAt(before.#documents.find(isSame)?.value, field)),
      hasSameChart: hashOf(before.#chartKey('values.yaml')) === hashOf(this.#chartKey('values.yaml')),
    };
    const version = chart instanceof LocalChart ? chart.versionAt() : versionAt;
    return (
      originAmongValues({ layers: this.#layers, field, value, earlier }) ??
      follow(version) ??
      (typeof declared === 'string' ? undefined : follow(declared))
    );
  }
}

function withoutUnknown(layer: Layer): Layer[] {
  const holdsUnknown = (value: unknown) => isUnknown(JSON.stringify(value ?? ''));
  if (layer.text === undefined) return holdsUnknown(layer.flag) ? [] : [layer];
  const removals = editsBetween({}, layer.values).flatMap(({ path, value }) => (holdsUnknown(value) ? { path } : []));
  return [{ ...layer, text: JSON.stringify(applyPatch(layer.values, toPatch(removals))) }];
}
