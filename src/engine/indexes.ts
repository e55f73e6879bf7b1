/** Indexes by value, by address and by label, so that checking every object against the others is not quadratic. */
import { addressesOf, inAddressOrder, type AddressRange } from '../values/address.js';
import type { Json, JsonObject } from '../values/json.js';
import { selects, type Selector } from '../values/selector.js';

/** Gives the items that match, one at a time, so that a caller who needs only one pays for one. */
export type Search<Query, Item> = (query: Query) => Iterable<Item>;

export function grouped<Key, Item>(entries: Iterable<readonly [Key, Item]>): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const [key, item] of entries) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  return groups;
}

export function byEquality<Item extends { value: Json }>(items: readonly Item[]): Search<Json, Item> {
  const groups = grouped(items.map((item) => [item.value, item]));
  return (value) => groups.get(value) ?? [];
}

const ranges = new WeakMap<object, AddressRange>();

/** The items outlive an index, which is built again whenever one of them changes. */
function rangeOf(item: { value: Json }): AddressRange {
  if (!ranges.has(item)) ranges.set(item, addressesOf(item.value as string));
  return ranges.get(item)!;
}

/** An interval tree, laid over a sorted list: the middle of each stretch is the root of that stretch. */
export function byOverlap<Item extends { value: Json }>(items: readonly Item[]): Search<Json, Item> {
  const sorted = items.map((item) => ({ item, range: rangeOf(item), reach: 0n }));
  sorted.sort((a, b) => inAddressOrder(a.range, b.range));
  const families = grouped(sorted.map((node) => [node.range.family, node]));

  const measure = (nodes: typeof sorted, low: number, high: number): bigint => {
    if (low >= high) return 0n;
    const middle = (low + high) >> 1;
    const ends = [nodes[middle]!.range.last, measure(nodes, low, middle), measure(nodes, middle + 1, high)];
    return (nodes[middle]!.reach = ends.reduce((a, b) => (a > b ? a : b)));
  };
  for (const nodes of families.values()) measure(nodes, 0, nodes.length);

  function* within(nodes: typeof sorted, low: number, high: number, wanted: AddressRange): Iterable<Item> {
    const middle = (low + high) >> 1;
    if (low >= high || nodes[middle]!.reach < wanted.first) return;
    const { item, range } = nodes[middle]!;
    yield* within(nodes, low, middle, wanted);
    if (range.first > wanted.last) return;
    if (range.last >= wanted.first) yield item;
    yield* within(nodes, middle + 1, high, wanted);
  }
  return (value) => {
    const wanted = addressesOf(value as string);
    const nodes = families.get(wanted.family) ?? [];
    return within(nodes, 0, nodes.length, wanted);
  };
}

export function byLabels<Item>(items: readonly Item[], labelsOf: (item: Item) => JsonObject): Search<Selector, Item> {
  const byKey = new Map<string, Map<Json | undefined, Item[]>>();
  const byValueOf = (key: string) => {
    if (!byKey.has(key)) {
      const labelled = items.filter((item) => Object.hasOwn(labelsOf(item), key));
      byKey.set(key, grouped(labelled.map((item) => [labelsOf(item)[key], item])));
    }
    return byKey.get(key)!;
  };
  const sizeOf = (lists: (readonly Item[])[]) => lists.reduce((size, { length }) => size + length, 0);

  /** Short lists that together hold every match. */
  function candidates(selector: Selector): (readonly Item[])[] {
    if ('not' in selector) return [items];
    if ('any' in selector) return selector.any.flatMap(candidates);
    if ('all' in selector)
      return selector.all.map(candidates).reduce((a, b) => (sizeOf(b) < sizeOf(a) ? b : a), [items]);
    const byValue = byValueOf(selector.key);
    return selector.test === 'in' ? selector.values.map((value) => byValue.get(value) ?? []) : [...byValue.values()];
  }

  return function* (selector) {
    const seen = new Set<Item>();
    for (const list of candidates(selector))
      for (const item of list) {
        if (!seen.has(item) && selects(selector, labelsOf(item))) yield item;
        seen.add(item);
      }
  };
}

export function firstOf<Item>(items: Iterable<Item>, test?: (item: Item) => boolean): Item | undefined {
  for (const item of items) if (!test || test(item)) return item;
  return undefined;
}
