/** What the built-in functions do. The checker has proved their arguments' types. */
import { RE2JS } from 're2js';
import { stringify } from 'yaml';
import type { FunctionName } from '../language/functions.js';
import {
  addressesOf,
  bitsOf,
  contains,
  familyOf,
  firstOverlap,
  formatAddress,
  overlaps,
  parseAddress,
  parseCidr,
  subtract,
  type Cidr,
} from '../values/address.js';
import { formatDuration, parseDuration } from '../values/duration.js';
import { parseEmbedded } from '../values/embedded.js';
import { getKey, isObject, mergeObjects, type Json, type JsonObject } from '../values/json.js';
import { formatMac, parseMac } from '../values/mac.js';
import { BOOLEANS, TEXT_TYPES, type TextKind } from '../values/scalars.js';
import { parseSelector, selects } from '../values/selector.js';
import { nearest } from '../values/spelling.js';
import { SLOW_COST } from './cost.js';
import { describeMistake } from './decode.js';
import {
  ARITHMETIC,
  asText,
  Fault,
  integer,
  plain,
  same,
  spend,
  type Integer,
  type Meter,
  type Value,
} from './values.js';

/** Arguments are `never` here so that each function can state its own. */
type Builtin = (meter: Meter, a: never, b: never, c: never) => Value;

const cidr = (text: string): Cidr => parseCidr(text)!;
const converter = (kind: TextKind) => (_: Meter, value: Value) =>
  typeof value === 'string' ? TEXT_TYPES[kind].canonical(value) : undefined;

const powerOfTwo = (exponent: number): Integer => (exponent < 31 ? 1 << exponent : integer(1n << BigInt(exponent)));

function fail(reason: string): never {
  throw new Fault(reason);
}

const patterns = new Map<string, RE2JS>();

/** RE2 takes time in proportion to the text times the pattern, and that is what it is charged. */
function regex(meter: Meter, source: string, text: string): RE2JS {
  if (!patterns.has(source)) patterns.set(source, RE2JS.compile(source));
  const pattern = patterns.get(source)!;
  spend(meter, (text.length * pattern.programSize()) >> 3);
  return pattern;
}

function parseObject(text: string | undefined): JsonObject | undefined {
  const value = text === undefined ? undefined : parseEmbedded('json', text).value;
  return isObject(value) ? value : undefined;
}

function whyNoObject(text: string): string | undefined {
  const { value, mistake } = parseEmbedded('json', text);
  if (mistake) return describeMistake(mistake, text);
  return isObject(value) ? undefined : 'it is JSON, but not an object';
}

function compareVersions(a: string, b: string): number | undefined {
  const [left, right] = [a, b].map((text) => /^v?(\d+\.\d+\.\d+)(?:-([\w.-]+))?(?:\+[\w.-]+)?$/.exec(text));
  if (!left || !right) return undefined;
  const order = (x: string, y: string) => Math.sign(x.localeCompare(y, 'en', { numeric: true }));
  // A release comes after its own pre-releases.
  return (
    order(left[1]!, right[1]!) ||
    (left[2] && right[2] ? order(left[2], right[2]) : Number(!left[2]) - Number(!right[2]))
  );
}

const overlapOf = (list: string[]) => firstOverlap(list.map(addressesOf));
const rangeOverlaps = (_: Meter, a: string, b: string) => overlaps(addressesOf(a), addressesOf(b));
const rangeContains = (_: Meter, outer: string, inner: string) => contains(addressesOf(outer), addressesOf(inner));
const rangesDisjoint = (_: Meter, list: string[]) => overlapOf(list) === undefined;
const rangesOverlapping = (_: Meter, list: string[]) => overlapOf(list)?.map(({ text }) => text) ?? [];

export const BUILTINS: Record<FunctionName, Builtin> = {
  overlaps: rangeOverlaps,
  contains: rangeContains,
  disjoint: rangesDisjoint,
  overlapping: rangesOverlapping,
  rangeOverlaps,
  rangeContains,
  rangesDisjoint,
  rangesOverlapping,
  without(meter, ranges: string[], removed: string[]) {
    spend(meter, (ranges.length * removed.length) >> 4);
    return subtract(ranges.map(addressesOf), removed.map(addressesOf)).map(({ text }) => text);
  },
  rangeSize: (_, text: string) => integer(addressesOf(text).last - addressesOf(text).first + 1n),
  firstAddress: (_, text: string) => formatAddress(familyOf(text), addressesOf(text).first),
  lastAddress: (_, text: string) => formatAddress(familyOf(text), addressesOf(text).last),
  family: (_, text: string) => familyOf(text),
  prefix: (_, text: string) => cidr(text).prefix,
  size: (_, text: string) => powerOfTwo(bitsOf(cidr(text).address.family) - cidr(text).prefix),
  subnets(_, text: string, length: Integer) {
    const { prefix, address } = cidr(text);
    return length < prefix || length > bitsOf(address.family) ? 0 : powerOfTwo(Number(length) - prefix);
  },
  address: (_, text: string) => cidr(text).address.text,
  network(_, text: string) {
    const { address, first, prefix } = cidr(text);
    return address.value === first ? text : `${formatAddress(address.family, first)}/${prefix}`;
  },

  int(_, value: Value) {
    if (typeof value === 'string') return /^[+-]?\d{1,70}$/.test(value) ? integer(BigInt(value)) : undefined;
    return typeof value === 'bigint' || Number.isSafeInteger(value) ? value : undefined;
  },
  bool: (_, value: Value) =>
    typeof value === 'string' ? BOOLEANS.get(value) : typeof value === 'boolean' ? value : undefined,
  ip: converter('ip'),
  cidr: converter('cidr'),
  iprange: converter('iprange'),
  mac: converter('mac'),
  duration: converter('duration'),
  string: (meter, value: Value) => asText(value, meter),
  list: (_, value: Value) => (Array.isArray(value) ? value : []),
  json: (_, text: string | undefined) => parseObject(text),
  jsonError: (_, text: string | undefined) => (text === undefined ? undefined : whyNoObject(text)),
  toJSON: (meter, value: Value) => JSON.stringify(plain(value, meter)),
  toYAML(meter, value: Value) {
    const before = meter.work;
    const json = plain(value, meter);
    spend(meter, SLOW_COST * (before - meter.work));
    return stringify(json, { version: '1.1', lineWidth: 0 });
  },

  lower: (_, text: string) => text.toLowerCase(),
  upper: (_, text: string) => text.toUpperCase(),
  trim: (_, text: string) => text.trim(),
  length: (_, text: string) => text.length,
  startsWith: (_, text: string, start: string) => text.startsWith(start),
  endsWith: (_, text: string, end: string) => text.endsWith(end),
  includes: (_, text: string, part: string) => text.includes(part),
  replace(meter, text: string, old: string, replacement: string) {
    const parts = old === '' ? [text] : text.split(old);
    spend(meter, (parts.length * replacement.length) / 16);
    return parts.join(replacement);
  },
  slice: (_, text: string, from: Integer, to: Integer) => text.slice(Number(from), Number(to)),
  split: (_, text: string, separator: string) => (text === '' ? [] : text.split(separator)),
  join(meter, list: Value[], separator: string) {
    const texts = list.map((item) => asText(item, meter));
    spend(meter, texts.reduce((length, text) => length + text.length + separator.length, 0) / 16);
    return texts.join(separator);
  },
  matches: (meter, text: string, pattern: string) => regex(meter, pattern, text).matches(text),
  find(meter, text: string, pattern: string) {
    const matcher = regex(meter, pattern, text).matcher(text);
    return matcher.find() ? (matcher.group(Math.min(1, matcher.groupCount())) ?? undefined) : undefined;
  },
  nearest(meter, word: string, candidates: string[]) {
    spend(meter, candidates.length * Math.min(word.length, 100));
    return nearest(word, candidates);
  },
  base64: (_, text: string) => Buffer.from(text).toString('base64'),
  // Loaded on first use, since it takes longer to load than a config takes to check.
  sha256: (_, text: string) => process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex'),
  compareVersions: (_, a: string, b: string) => compareVersions(a, b),
  selects(_, written: Json | undefined, labels: JsonObject | undefined) {
    const { selector } = parseSelector(written);
    return selector !== undefined && selects(selector, labels ?? {});
  },
  selectorError: (_, written: Json | undefined) => parseSelector(written).mistake,

  count: (_, of: Json[] | JsonObject) => (Array.isArray(of) ? of : Object.keys(of)).length,
  sum: (_, list: Integer[]) => list.reduce(ARITHMETIC['+'], 0),
  min: (_, a: Integer, b: Integer) => (a < b ? a : b),
  max: (_, a: Integer, b: Integer) => (a > b ? a : b),
  first: (_, list: Json[]) => list[0] ?? undefined,
  last: (_, list: Json[]) => list.at(-1) ?? undefined,
  unique: (meter, list: Json[]) =>
    list.length < 2
      ? list
      : list.some((item) => typeof item === 'object')
        ? list.filter((item, at) => list.findIndex((other) => same(item, other, undefined, meter)) === at)
        : [...new Set(list)],
  sort: (_, list: string[]) => (list.length < 2 ? list : list.toSorted((a, b) => Number(a > b) - Number(a < b))),
  flatten(meter, lists: Json[][]) {
    spend(
      meter,
      lists.reduce((length, list) => length + list.length, 0),
    );
    return lists.flat();
  },
  keys: (_, map: JsonObject) => Object.keys(map).sort(),
  values: (_, map: JsonObject) =>
    Object.keys(map)
      .sort()
      .flatMap((key) => (map[key] === undefined ? [] : [map[key]])),
  merge: (meter, a: JsonObject, b: JsonObject) =>
    mergeObjects(plain(a, meter) as JsonObject, plain(b, meter) as JsonObject),

  rank(_, text: string, kind: TextKind) {
    if (kind === 'mac') return parseMac(text);
    return integer(kind === 'duration' ? parseDuration(text)! : parseAddress(text)!.value);
  },
  unrankMac: (_, value: Integer) => formatMac(Number(value)) ?? fail('a MAC address went out of range'),
  unrankDuration: (_, value: Integer) =>
    converter('duration')(_, formatDuration(BigInt(value))) ?? fail('a duration went out of range'),
  unrankIp: (_, value: Integer, family: 4 | 6) =>
    value >= 0 && value < 1n << BigInt(bitsOf(family))
      ? formatAddress(family, BigInt(value))
      : fail('an IP address went out of range'),
  concat: (_, a: Json[], b: Json[]) => (a.length === 0 ? b : b.length === 0 ? a : [...a, ...b]),
  inList: (meter, value: Json, list: Json[]) =>
    typeof value === 'object' ? list.some((item) => same(value, item, undefined, meter)) : list.includes(value),
  inMap: (_, key: string, map: JsonObject) => getKey(map, key) !== undefined,
  inRange: (_, value: Integer, [low, high]: [Integer, Integer]) => low <= value && value <= high,
  itemByKey: (_, list: Json[], field: string, key: string) => list.find((item) => getKey(item, field) === key),
  rangeOfOne: (_, address: string | undefined) => address,
  bigint: (_, digits: string) => BigInt(digits),
};
