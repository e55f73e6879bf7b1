/** IP addresses and CIDRs of both families, as exact integers. Parsing is as strict as Go's. */
import { remembering } from './remembering.js';

interface Address {
  readonly family: 4 | 6;
  readonly value: bigint;
  /** The canonical spelling (RFC 5952 for IPv6). */
  readonly text: string;
}

export interface Cidr {
  /** As written, so it may have host bits set. */
  readonly address: Address;
  readonly prefix: number;
  readonly first: bigint;
  readonly last: bigint;
  readonly text: string;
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
    prefix,
    first: address.value & ~hostMask,
    last: address.value | hostMask,
    text: `${address.text}/${prefix}`,
  };
});

export function overlaps(a: Cidr, b: Cidr): boolean {
  return a.address.family === b.address.family && a.first <= b.last && b.first <= a.last;
}

export function contains(outer: Cidr, inner: Cidr | Address): boolean {
  if ('value' in inner)
    return outer.address.family === inner.family && outer.first <= inner.value && inner.value <= outer.last;
  return outer.address.family === inner.address.family && outer.first <= inner.first && inner.last <= outer.last;
}

/** The first two that overlap. Blocks nest or are apart, so after sorting only neighbours need comparing. */
export function firstOverlap(cidrs: readonly Cidr[]): [Cidr, Cidr] | undefined {
  const sorted = cidrs.toSorted(
    (a, b) =>
      a.address.family - b.address.family || (a.first === b.first ? a.prefix - b.prefix : a.first < b.first ? -1 : 1),
  );
  const at = sorted.findIndex((cidr, index) => index > 0 && overlaps(sorted[index - 1]!, cidr));
  return at < 0 ? undefined : [sorted[at - 1]!, sorted[at]!];
}
