/** Indexes of which object holds which value, so that checking every object against its siblings is not quadratic. */
import { addressesOf, inAddressOrder, type AddressRange } from '../values/address.js';
import type { Json } from '../values/json.js';

/** A single value, and the name of the object that has it. */
export interface Holding {
  name: string;
  value: Json;
}

/** Finds a holding that clashes with a value, and that is not of the object named `except`. */
export type HolderSearch = (value: Json, except: string) => Holding | undefined;

export function byEquality(holdings: readonly Holding[]): HolderSearch {
  // Two holders of a value are enough, since only one can be left out.
  const holders = new Map<Json, Holding[]>();
  for (const holding of holdings) {
    const known = holders.get(holding.value) ?? [];
    if (known.length < 2 && known[0]?.name !== holding.name) holders.set(holding.value, [...known, holding]);
  }
  return (value, except) => holders.get(value)?.find(({ name }) => name !== except);
}

interface Held {
  holding: Holding;
  range: AddressRange;
}

export function byOverlap(holdings: readonly Holding[]): HolderSearch {
  const sorted = holdings
    .map((holding): Held => ({ holding, range: addressesOf(holding.value as string) }))
    .sort((a, b) => inAddressOrder(a.range, b.range));
  // For each place in that order: of the ranges up to it, the two of different objects that reach furthest.
  let furthest: Held[] = [];
  const reaches = sorted.map((held) => {
    const [first, ...rest] = [...furthest, held]
      .filter(({ range }) => range.family === held.range.family)
      .sort((a, b) => Number(b.range.last - a.range.last));
    return (furthest = [first!, ...rest.filter(({ holding }) => holding.name !== first!.holding.name).slice(0, 1)]);
  });

  return (value, except) => {
    const { family, first, last } = addressesOf(value as string);
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const { range } = sorted[middle]!;
      if (range.family < family || (range.family === family && range.first <= last)) low = middle + 1;
      else high = middle;
    }
    return reaches[low - 1]?.find(
      ({ holding, range }) => holding.name !== except && range.family === family && range.last >= first,
    )?.holding;
  };
}
