/** The built-in functions in CEL. One that is missing here is left to the engine, unless its arguments are known. */
import type { FunctionName } from '../language/functions.js';
import type { Type } from '../language/types.js';
import type { TextKind } from '../values/scalars.js';
import { ABSENT, bind, cel, EMPTY, known, loop, marked, unknown, type Expression } from './cel.js';
import {
  firstAddress,
  holds,
  ipOfRank,
  ipRank,
  lastAddress,
  overlaps,
  rangeContains,
  rangeOverlaps,
} from './cel-addresses.js';
import { isJson } from './cel-documents.js';
import { and, either, equal, not, or, provided } from './logic.js';
import { same } from './same.js';
import { durationOfRank, durationRank, isAscii, lower, macOfRank, macRank, matches, TEXT_CODE } from './cel-scalars.js';
import { get, indexesOf, isPresent, itemAt, keysOf, sizeOf, some, total, whole, type Shape } from './shapes.js';

type Kind = Type['kind'];
type Translation = (args: Shape[], kinds: Kind[]) => Shape;

/** For a function that takes its arguments whole and names each once. */
const simple =
  (body: (...args: Expression[]) => Expression): Translation =>
  (args) =>
    body(...args.map(whole));

/** For one that names them several times. */
const bound =
  (body: (...args: Expression[]) => Expression): Translation =>
  (args) => {
    const next = (done: Expression[]): Expression =>
      done.length === args.length ? body(...done) : bind(whole(args[done.length]!), (arg) => next([...done, arg]));
    return next([]);
  };

const POWERS = known(Array.from({ length: 53 }, (_, bits) => 2 ** bits));

function powerOfTwo(exponent: Expression): Expression {
  const power = bind(exponent, (bits) =>
    either(
      cel`${bits} < size(${POWERS})`,
      cel`${POWERS}[${bits}]`,
      unknown('CEL cannot count the addresses of a large IPv6 block'),
    ),
  );
  return marked(power, { nullable: false });
}

const prefix = (cidr: Expression) => cel`cidr(${cidr}).prefixLength()`;
const bits = (cidr: Expression) => cel`${cidr}.contains(":") ? 128 : 32`;
const isText = (value: Expression) => cel`type(${value}) == string`;

const converter = (kind: TextKind) =>
  bound((value) => {
    const text = cel`dyn(${value})`;
    return either(and(isText(text), TEXT_CODE[kind].isValid(text)), TEXT_CODE[kind].canonical(text), ABSENT);
  });

/** A value as it reads inside a string. */
export function asText(value: Shape, kind: Kind): Expression {
  if (kind === 'list') return joinTexts(whole(value), known(', '));
  if (kind === 'object' || kind === 'map') return unknown('CEL cannot write JSON');
  return cel`string(${whole(value)})`;
}

const joinTexts = (list: Expression, separator: Expression) =>
  cel`${loop('map', list, (item) => cel`string(${item})`)}.join(${separator})`;

/** The item at each index is the one with that many below it. */
export function sorted(items: Expression): Expression {
  if (items.is === 'known') return items;
  return bind(items, (list) => {
    const rank = (item: Expression) => cel`size(${loop('filter', list, (other) => cel`${other} <= ${item}`)})`;
    const nth = (index: Expression) => {
      const candidates = loop('filter', list, (item) => cel`${rank(item)} > ${index}`);
      return cel`${loop('map', candidates, (item) => cel`dyn(${item})`)}.min()`;
    };
    const comparable = loop('all', list, (item) => isAscii(cel`string(${item})`));
    return provided(comparable, loop('map', indexesOf(list), nth));
  });
}

function unique(list: Expression): Expression {
  const isFirst = (index: Expression) =>
    cel`${loop('map', list, (item) => item)}.indexOf(${list}[${index}]) == ${index}`;
  const scalars = loop('all', list, (item) => cel`!(type(${item}) in [dyn(list), dyn(map)])`);
  return provided(
    scalars,
    loop('map', loop('filter', indexesOf(list), isFirst), (index) => cel`${list}[${index}]`),
  );
}

/** The engine names the first pair in address order. CEL cannot order addresses, so there must be just one. */
function overlapping(list: Expression): Expression {
  const clashing = loop('filter', list, (a) => not(loop('exists_one', list, (b) => overlaps(a, b))));
  return bind(clashing, (pair) => {
    const ordered = either(holds(cel`${pair}[0]`, cel`${pair}[1]`), pair, cel`[${pair}[1], ${pair}[0]]`);
    return either(cel`size(${pair}) == 0`, EMPTY, provided(cel`size(${pair}) == 2`, ordered));
  });
}

function inList([value, list]: Shape[], [kind]: Kind[]): Expression {
  const isScalar = !['list', 'map', 'object', 'any'].includes(kind!);
  if (!isScalar) return some(list!, (item) => same(item, value!, undefined));
  return cel`${whole(value!)} in ${whole(list!)}`;
}

export const toInt = bound((value) => {
  const any = cel`dyn(${value})`;
  const isDigits = and(isText(any), matches(any, '^[+-]?[0-9]{1,70}$'));
  const isNumber = cel`type(${any}) in [dyn(int), dyn(double)]`;
  return either(or(isDigits, and(isNumber, cel`${any} == int(${any})`)), cel`int(${any})`, ABSENT);
});

export const toBool = bound((value) => {
  const spells = (...spellings: (string | boolean)[]) => cel`${value} in ${known(spellings)}`;
  const otherwise = either(spells(false, '0', 'f', 'F', 'false', 'FALSE', 'False'), known(false), ABSENT);
  return either(spells(true, '1', 't', 'T', 'true', 'TRUE', 'True'), known(true), otherwise);
});

export const isJsonObject = (text: Expression): Expression =>
  and(not(equal(text, ABSENT)), matches(text, '^\\s*[{]'), isJson(text));

/** Whether it is there can be said, and no more. */
const json: Translation = ([text]) => {
  const gap = () => unknown('CEL reads only the declared fields of a JSON text');
  return { is: 'entries', present: () => isJsonObject(whole(text!)), keys: gap, get: gap };
};

export const FUNCTION_CODE: Partial<Record<FunctionName, Translation>> = {
  overlaps: bound(overlaps),
  contains: (args, [, kind]) =>
    simple(kind === 'ip' ? (outer, inner) => cel`cidr(${outer}).containsIP(ip(string(${inner})))` : holds)(args, []),
  disjoint: bound((list) => loop('all', list, (a) => loop('exists_one', list, (b) => holds(a, b)))),
  overlapping: bound(overlapping),
  rangeOverlaps: bound(rangeOverlaps),
  rangeContains: bound(rangeContains),
  rangesDisjoint: bound((list) => loop('all', list, (a) => loop('exists_one', list, (b) => rangeOverlaps(a, b)))),
  firstAddress: bound(firstAddress),
  lastAddress: bound(lastAddress),
  family: simple((text) => cel`${text}.contains(":") ? 6 : 4`),
  prefix: simple(prefix),
  size: bound((cidr) => powerOfTwo(cel`${bits(cidr)} - ${prefix(cidr)}`)),
  subnets: bound(
    (cidr, length) =>
      cel`${length} < ${prefix(cidr)} || ${length} > ${bits(cidr)} ? 0 : ${powerOfTwo(cel`${length} - ${prefix(cidr)}`)}`,
  ),
  address: simple((cidr) => cel`${cidr}.split("/")[0]`),
  network: simple((cidr) => cel`string(cidr(${cidr}).masked())`),

  int: toInt,
  bool: toBool,
  ip: converter('ip'),
  cidr: converter('cidr'),
  iprange: converter('iprange'),
  mac: converter('mac'),
  duration: converter('duration'),
  string: ([value], [kind]) => asText(value!, kind!),
  json,
  jsonError: simple((text) => either(equal(text, ABSENT), ABSENT, unknown('CEL cannot say why a text is not JSON'))),

  lower: simple(lower),
  upper: bound((text) => provided(isAscii(text), cel`${text}.upperAscii()`)),
  trim: bound((text) => provided(isAscii(text), cel`${text}.trim()`)),
  length: bound((text) => provided(isAscii(text), cel`size(${text})`)),
  startsWith: simple((text, start) => cel`${text}.startsWith(${start})`),
  endsWith: simple((text, end) => cel`${text}.endsWith(${end})`),
  includes: simple((text, part) => cel`${text}.contains(${part})`),
  replace: bound((text, old, by) => either(equal(old, known('')), text, cel`${text}.replace(${old}, ${by})`)),
  split: bound((text, by) =>
    marked(either(equal(text, known('')), EMPTY, provided(not(equal(by, known(''))), cel`${text}.split(${by})`)), {
      unbounded: true,
    }),
  ),
  join: simple(joinTexts),
  matches: simple((text, pattern) =>
    // An open \Q would swallow the closing bracket.
    pattern.is === 'known' && !(pattern.value as string).includes('\\Q')
      ? matches(text, `^(?:${pattern.value as string})$`)
      : unknown('its pattern cannot be anchored ahead of time'),
  ),

  count: ([of], [kind]) => sizeOf(kind === 'list' ? of! : keysOf(of!)),
  sum: ([list]) => total(list!, whole),
  min: bound((a, b) => either(cel`${a} < ${b}`, a, b)),
  max: bound((a, b) => either(cel`${a} > ${b}`, a, b)),
  first: ([list]) => itemAt(list!, known(0)),
  last: bound((list) => either(isPresent(list, 'list'), cel`dyn(${list})[size(${list}) - 1]`, ABSENT)),
  unique: bound(unique),
  sort: simple(sorted),
  keys: ([map]) => (map!.is === 'entries' && map!.names ? keysOf(map!) : sorted(keysOf(map!))),

  rank: ([value], [kind]) => {
    const rank = kind === 'ip' ? ipRank : kind === 'mac' ? macRank : durationRank;
    return bind(whole(value!), (text) => either(equal(text, ABSENT), ABSENT, rank(text)));
  },
  unrankIp: bound((rank, family) => provided(equal(family, known(4)), ipOfRank(rank))),
  unrankMac: simple(macOfRank),
  unrankDuration: simple(durationOfRank),
  concat: simple((a, b) => cel`dyn(${a}) + dyn(${b})`),
  inList,
  inMap: ([key, map]) => isPresent(get(map!, whole(key!))),
  inRange: bound((value, range) => {
    const end = (at: number) => (range.is === 'known' ? whole(itemAt(range, known(at))) : cel`${range}[${known(at)}]`);
    return cel`${value} >= ${end(0)} && ${value} <= ${end(1)}`;
  }),
};
