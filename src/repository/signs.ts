/** Tells from its text what a document can do for the network, since parsing a whole repository would be slow. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import memoize from 'lodash/memoize.js';
import once from 'lodash/once.js';
import { expandingKindOf } from '../input/expanding-kinds.js';
import { headerOf, partsOf, type Wanted } from '../input/wanted.js';
import type { Json, JsonObject } from '../values/json.js';
import { listAt, textAt } from './fields.js';

/**
 * - `network`: rules judge it, it is of a network provider's API group, or it is a release that can give such objects.
 * - `declares`: a Flux Kustomization or an Argo CD application, which can lead to anything.
 * - `read`: rules only read it.
 * - `named`: another object can name it for values, variables or a chart.
 */
export type Sign = 'network' | 'declares' | 'read' | 'named';

const RELEASES = /^Helm(Release|Chart|ChartConfig)$/;
const NAMED = /^(ConfigMap|Secret|(Helm|OCI|Git)Repository|HelmChart|HelmChartConfig)$/;

const wordsPattern = (words: string[]) => words.map(escapeRegExp).join('|') || '(?!)';

export class Signs {
  readonly #providers: RegExp;

  /** `aliases` gives the other names under which a release can ask for one of the `charts`. */
  constructor(
    readonly wanted: Wanted,
    private readonly charts: readonly string[],
    private readonly aliases: () => string[],
  ) {
    const domains = wanted.providerGroups.flatMap((group) => group.split('.').at(-2) ?? []);
    this.#providers = new RegExp(`(?<![a-z])(${wordsPattern([...charts, ...domains])})(?![a-z])`, 'i');
  }

  isGuardedChart(name: string): boolean {
    return this.charts.includes(name);
  }

  /** Whether a path or a URL has the name of a network provider in it. */
  namesProvider(text: string): boolean {
    return this.#providers.test(text);
  }

  readonly #asksForChart = once(
    () =>
      new RegExp(`(chart|name)"?: *["']?(\\S*/)?(${wordsPattern([...this.charts, ...this.aliases()])})(?!\\w|-[a-z])`),
  );

  #signOf(part: string): Sign | undefined {
    const header = headerOf(part);
    const { kind } = header;
    if (kind === 'CustomResourceDefinition') return undefined;
    if (kind && RELEASES.test(kind)) {
      if (this.#asksForChart().test(part) || this.wanted.isEmbeddedIn(part)) return 'network';
    } else if (expandingKindOf(header)) return 'declares';
    const use = this.wanted.useOf(part);
    if (use === 'judged' || this.wanted.isEmbeddedIn(part)) return 'network';
    // In JSON or a List, the kinds cannot be told apart.
    if (
      !kind &&
      /^\s*(\{|items:)/m.test(part) &&
      /apiVersion["': ]+([a-z]+\.toolkit\.fluxcd|argoproj|helm\.cattle)\.io/.test(part)
    )
      return 'declares';
    return use ?? ((kind ? NAMED.test(kind) : /"kind": *"(ConfigMap|Secret)"/.test(part)) ? 'named' : undefined);
  }

  /** The documents of a text that have a sign. */
  readonly in = memoize((text: string) =>
    partsOf(text).flatMap((part) => {
      const sign = this.#signOf(part);
      return sign ? [{ part, sign }] : [];
    }),
  );

  has(text: string, ...signs: Sign[]): boolean {
    return this.in(text).some(({ sign }) => signs.includes(sign));
  }

  neededIn(text: string, withNamed = true): string {
    return this.in(text)
      .flatMap(({ part, sign }) => (withNamed || sign !== 'named' ? part : []))
      .join('');
  }

  networkGenerators(kustomization: JsonObject): Json[] {
    return listAt(kustomization, 'configMapGenerator').filter((generator) =>
      this.has(`kind: ConfigMap\nname: ${textAt(generator, 'name')}\n${JSON.stringify(generator)}`, 'network'),
    );
  }
}
