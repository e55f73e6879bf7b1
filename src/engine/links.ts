/** `named`, `selected` and `broken`: what a field refers to, and why it refers to nothing. */
import type { TermOf } from '../language/program.js';
import { getKey, type Json, type JsonObject } from '../values/json.js';
import { keysIn, parseSelector, type Selector } from '../values/selector.js';
import { firstOf } from './indexes.js';
import type { Neighbour } from './neighbour.js';
import type { Neighbours } from './neighbours.js';
import type { Value } from './values.js';

export class Link {
  /** Both are absent if the name is, or if the selector is not valid. */
  private readonly name?: string;
  private readonly selector?: Selector;
  private readonly namespace?: string;

  constructor(
    private readonly term: TermOf<'link'>,
    [target, namespace]: Value[],
  ) {
    if (term.byName) this.name = target as string | undefined;
    else this.selector = parseSelector(target as Json | undefined).selector;
    this.namespace = namespace as string | undefined;
  }

  private *targetsIn(cluster: Neighbours | undefined): Iterable<Neighbour> {
    const { name, selector, namespace } = this;
    const siblings = cluster?.of(this.term.resource);
    const found = selector ? siblings?.selected(selector) : name === undefined ? [] : siblings?.named(name);
    // An object whose file gives no namespace may end up in any.
    for (const each of found ?? []) if (!namespace || (each.metadata.namespace ?? namespace) === namespace) yield each;
  }

  matchesIn(cluster: Neighbours | undefined): boolean {
    const found = firstOf(this.targetsIn(cluster));
    cluster?.note(this.matchesIn.bind(this), found);
    return found !== undefined;
  }

  /** The object that is named, or the list of those that are selected. */
  valueIn(cluster: Neighbours | undefined): JsonObject | JsonObject[] | undefined {
    cluster?.note(this.matchesIn.bind(this));
    const find = () => [...this.targetsIn(cluster)].flatMap(({ object }) => (object ? [object] : []));
    if (this.term.byName) return find()[0];
    return cluster?.of(this.term.resource).answer(JSON.stringify([this.selector, this.namespace]), find) ?? [];
  }

  /**
   * Why it matches nothing. There is no answer while it matches, or while its target may only be missing from the input.
   * `usedToMatch` says whether the link did before it was edited.
   */
  whyBroken(now: Neighbours, before: Neighbours | undefined, usedToMatch: () => boolean): string | undefined {
    const { name, selector, namespace, term } = this;
    if ((name === undefined && !selector) || this.matchesIn(now)) return undefined;
    const [lost, ...more] = this.targetsIn(before);
    if (lost) {
      const rest =
        more.length === 0 ? '' : `, and ${more.length} more no longer ${more.length === 1 ? 'matches' : 'match'}`;
      return `${lost.title} ${this.changeOf(lost, now.of(term.resource).byKey.get(lost.key))}${rest}`;
    }
    const { whole, listed } = now.sight;
    if (!listed?.includes(term.resource) && !(now.reaches(term.resource, namespace) && (whole || usedToMatch())))
      return undefined;
    return `no ${term.kind}${namespace ? ` in ${namespace}` : ''} ${selector ? 'has such labels' : `is named ${name}`}`;
  }

  private changeOf(before: Neighbour, now: Neighbour | undefined): string {
    if (!now || !this.selector) return 'was removed';
    const labelOf = ({ metadata }: Neighbour, key: string) => getKey(metadata.labels, key) as string | undefined;
    const key = keysIn(this.selector).find((each) => labelOf(before, each) !== labelOf(now, each))!;
    const label = labelOf(now, key);
    return label === undefined ? `lost the label ${key}` : `now has the label ${key}=${label}`;
  }
}
