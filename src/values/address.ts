/** IP addresses and CIDRs of both families, as exact integers. Parsing is as strict as Go's. */
import { remembering } from './remembering.js';

interface Address {
  readonly family: 4 | 6;
  readonly value: bigint;
  /** The canonical spelling (RFC 5952 for IPv6). */
  readonly text: string;
}

/** Every address from `first` to `last`. */
export interface AddressRange {
  readonly family: 4 | 6;
  readonly first: bigint;
  readonly last: bigint;
  readonly text: string;
}

export interface Cidr extends AddressRange {
  /** As written, so it may have host bits set. */
  readonly address: Address;
  readonly prefix: number;
}

const DECIMAL = /^(?:0|[1-9]\d{0,2})$/;
const HEXTET = /^[\da-f]{1,4}$/i;

const DOT = '.'.charCodeAt(0);

/** Of an address or a CIDR in its canonical spelling. */
export const familyOf = (text: string): 4 | 6 =>
  text.charCodeAt(3) === DOT || text.charCodeAt(2) === DOT || text.charCodeAt(1) === DOT ? 4 : 6;

export const bitsOf = (family: 4 | 6): number => (family === 4 ? 32 : 128);

function parseV4(text: string): bigint | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((octet) => DECIMAL.test(octet) && Number(octet) < 256)) return undefined;
  return BigInt(octets.reduce((value, octet) => value * 256 + Number(octet), 0));
}

function parseV6(text: string): bigint | undefined {
  if (text.includes('.')) {
    const cut = text.lastIndexOf(':') + 1;
    const tail = parseV4(text.slice(cut));
    if (tail === undefined) return undefined;
    text = `${text.slice(0, cut)}${(tail >> 16n).toString(16)}:${(tail & 0xffffn).toString(16)}`;
  }
  const [head = [], tail, extra] = text.split('::').map((half) => (half ? half.split(':') : []));
  const gap = 8 - head.length - (tail?.length ?? 0);
  if (extra || (tail ? gap < 1 : gap !== 0)) return undefined;
  const hextets = [...head, ...Array<string>(gap).fill('0'), ...(tail ?? [])];
  if (!hextets.every((hextet) => HEXTET.test(hextet))) return undefined;
  return BigInt(`0x${hextets.map((hextet) => hextet.padStart(4, '0')).join('')}`);
}

export function formatAddress(family: 4 | 6, value: bigint): string {
  if (family === 4) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 0xffn).join('.');
  const full = Array.from({ length: 8 }, (_, at) => ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16)).join(
    ':',
  );
  const [longest] = [...full.matchAll(/(?:^|:)0(?::0)+(?::|$)/g)].sort(
    (a, b) => b[0].split('0').length - a[0].split('0').length,
  );
  return longest ? `${full.slice(0, longest.index)}::${full.slice(longest.index + longest[0].length)}` : full;
}

export const parseAddress = remembering<Address>((text) => {
  const family = text.includes(':') ? 6 : 4;
  const value = family === 4 ? parseV4(text) : parseV6(text);
  return value === undefined ? undefined : { family, value, text: formatAddress(family, value) };
});

export const parseCidr = remembering<Cidr>((text) => {
  const [host = '', length = '', extra] = text.split('/');
  const address = parseAddress(host);
  const prefix = Number(length);
  if (!address || extra !== undefined || !DECIMAL.test(length) || prefix > bitsOf(address.family)) return undefined;
  const hostMask = (1n << BigInt(bitsOf(address.family) - prefix)) - 1n;
  return {
    address,
    family: address.family,
    prefix,
    first: address.value & ~hostMask,
    last: address.value | hostMask,
    text: `${address.text}/${prefix}`,
  };
});

export function rangeOf(family: 4 | 6, first: bigint, last: bigint): AddressRange {
  return { family, first, last, text: `${formatAddress(family, first)}-${formatAddress(family, last)}` };
}

/** A CIDR, or two addresses of one family, in order, with a dash between them. */
export function parseRange(text: string): AddressRange | undefined {
  if (!text.includes('-')) return parseCidr(text);
  const ends = text.split('-');
  const [first, last] = ends.map((end) => parseAddress(end.trim()));
  if (ends.length !== 2 || !first || first.family !== last?.family || first.value > last.value) return undefined;
  return { family: first.family, first: first.value, last: last.value, text: `${first.text}-${last.text}` };
}

/** The addresses that the canonical text of an address, a CIDR or a range stands for. */
export function addressesOf(text: string): AddressRange {
  const address = text.includes('/') ? undefined : parseAddress(text);
  return address ? { family: address.family, first: address.value, last: address.value, text } : parseRange(text)!;
}

export function overlaps(a: AddressRange, b: AddressRange): boolean {
  return a.family === b.family && a.first <= b.last && b.first <= a.last;
}

export function contains(outer: AddressRange, inner: AddressRange | Address): boolean {
  const [first, last] = 'value' in inner ? [inner.value, inner.value] : [inner.first, inner.last];
  return outer.family === inner.family && outer.first <= first && last <= outer.last;
}

/** By family and first address. Of two that start together, the larger comes first. */
export const inAddressOrder = (a: AddressRange, b: AddressRange): number =>
  a.family - b.family || Number(a.first - b.first) || Number(b.last - a.last);

/** The first two that overlap. If any do, then two that are neighbours after sorting do. */
export function firstOverlap(ranges: readonly AddressRange[]): [AddressRange, AddressRange] | undefined {
  const sorted = ranges.toSorted(inAddressOrder);
  const at = sorted.findIndex((range, index) => index > 0 && overlaps(sorted[index - 1]!, range));
  return at < 0 ? undefined : [sorted[at - 1]!, sorted[at]!];
}

/** The parts of `ranges` that lie in none of `removed`. A range that is left whole keeps its spelling. */
export function subtract(ranges: readonly AddressRange[], removed: readonly AddressRange[]): AddressRange[] {
  const holes = removed.toSorted(inAddressOrder);
  return ranges.flatMap((range) => {
    const parts: AddressRange[] = [];
    let next = range.first;
    for (const hole of holes.filter((each) => overlaps(each, range))) {
      if (hole.first > next) parts.push(rangeOf(range.family, next, hole.first - 1n));
      if (hole.last >= next) next = hole.last + 1n;
    }
    if (next === range.first) return [range];
    return next > range.last ? parts : [...parts, rangeOf(range.family, next, range.last)];
  });
}
