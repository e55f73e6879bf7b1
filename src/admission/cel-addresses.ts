/** Ranges of addresses, and counting with them. CEL's integers hold only IPv4, so that gets no answer in IPv6. */
import { bind, cel, known, loop, type Expression } from './cel.js';
import { and, either, equal, not, or, provided } from './logic.js';

const isV6 = (text: Expression) => cel`${text}.contains(":")`;
const isDashed = (range: Expression) => cel`${range}.contains("-")`;
const isBlock = (range: Expression) => cel`${range}.contains("/")`;
const end = (range: Expression, at: number) => cel`${range}.split("-")[${known(at)}].trim()`;

export const holds = (outer: Expression, inner: Expression): Expression =>
  cel`cidr(${outer}).containsCIDR(cidr(${inner}))`;
export const overlaps = (a: Expression, b: Expression): Expression => or(holds(a, b), holds(b, a));

/** An IPv6 address has no dots to split at, and so fails. */
export const ipRank = (address: Expression): Expression =>
  cel`${loop('map', cel`[${loop('map', cel`string(${address}).split(".")`, (part) => cel`int(${part})`)}]`, (bytes) => cel`((${bytes}[0] * 256 + ${bytes}[1]) * 256 + ${bytes}[2]) * 256 + ${bytes}[3]`)}[0]`;

export const ipOfRank = (rank: Expression): Expression =>
  bind(rank, (value) => {
    const bytes = loop('map', known([2 ** 24, 2 ** 16, 2 ** 8, 1]), (unit) => cel`string(${value} / ${unit} % 256)`);
    return provided(cel`${value} >= 0 && ${value} < 4294967296`, cel`${bytes}.join(".")`);
  });

/** These take the canonical text of an address, a CIDR or a range. */
export const firstAddress = (range: Expression): Expression =>
  cel`${isBlock(range)} ? string(cidr(${range}).masked().ip()) : ${range}.split("-")[0]`;

const SIZES = known(Array.from({ length: 33 }, (_, prefix) => 2 ** (32 - prefix)));

const lastRank = (range: Expression) =>
  cel`${isBlock(range)} ? ${ipRank(firstAddress(range))} + ${SIZES}[cidr(${range}).prefixLength()] - 1 : ${ipRank(cel`${range}.substring(${range}.indexOf("-") + 1)`)}`;

export const lastAddress = (range: Expression): Expression => ipOfRank(lastRank(range));

const compared = (a: Expression, b: Expression, ofBlocks: Expression, ofRanks: Expression) =>
  and(equal(isV6(a), isV6(b)), either(and(isBlock(a), isBlock(b)), ofBlocks, ofRanks));

export const rangeOverlaps = (a: Expression, b: Expression): Expression =>
  compared(
    a,
    b,
    overlaps(a, b),
    cel`${ipRank(firstAddress(a))} <= ${lastRank(b)} && ${ipRank(firstAddress(b))} <= ${lastRank(a)}`,
  );

export const rangeContains = (outer: Expression, inner: Expression): Expression =>
  compared(
    outer,
    inner,
    holds(outer, inner),
    cel`${ipRank(firstAddress(outer))} <= ${ipRank(firstAddress(inner))} && ${lastRank(inner)} <= ${lastRank(outer)}`,
  );

export function isDashedRange(text: Expression): Expression {
  const [first, last] = [end(text, 0), end(text, 1)];
  const areAddresses = and(cel`size(${text}.split("-")) == 2`, cel`isIP(${first})`, cel`isIP(${last})`);
  return and(areAddresses, not(cel`${isV6(first)} != ${isV6(last)}`), cel`${ipRank(first)} <= ${ipRank(last)}`);
}

export const canonicalRange = (text: Expression): Expression =>
  cel`${isDashed(text)} ? string(ip(${end(text, 0)})) + "-" + string(ip(${end(text, 1)})) : string(cidr(${text}))`;
