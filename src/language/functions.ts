/** The built-in functions' types. The engine holds what they do. */
import { ANY, BOOL, INT, listOf, STRING, unify, type Type } from './types.js';

export interface Signature {
  parameters: Type[];
  returns: Type | ((args: Type[]) => Type | undefined);
  /** Whether the result may be absent, as when a conversion fails. */
  optional?: boolean;
  /** The function that this form becomes, where a back end must tell it from the others. */
  becomes?: Lowered;
}

const IP: Type = { kind: 'ip' };
const CIDR: Type = { kind: 'cidr' };
const RANGE: Type = { kind: 'iprange' };
const MAC: Type = { kind: 'mac' };
const DURATION: Type = { kind: 'duration' };
const LIST = listOf(ANY);
const MAP: Type = { kind: 'map', of: ANY };

const takes = (parameters: Type[], returns: Signature['returns']): Signature => ({ parameters, returns });
const tries = (parameters: Type[], returns: Signature['returns']): Signature => ({
  parameters,
  returns,
  optional: true,
});
const form = (becomes: Lowered, parameters: Type[], returns: Type): Signature => ({ parameters, returns, becomes });
const itemOf = ([list]: Type[]) => (list && 'of' in list ? list.of : list);
const sameList = ([list]: Type[]) => list;

export const FUNCTIONS = {
  overlaps: [takes([CIDR, CIDR], BOOL), form('rangeOverlaps', [RANGE, RANGE], BOOL)],
  contains: [
    takes([CIDR, CIDR], BOOL),
    takes([CIDR, IP], BOOL),
    form('rangeContains', [RANGE, RANGE], BOOL),
    form('rangeContains', [RANGE, IP], BOOL),
  ],
  disjoint: [takes([listOf(CIDR)], BOOL), form('rangesDisjoint', [listOf(RANGE)], BOOL)],
  overlapping: [takes([listOf(CIDR)], listOf(CIDR)), form('rangesOverlapping', [listOf(RANGE)], listOf(RANGE))],
  without: [takes([listOf(RANGE), listOf(RANGE)], listOf(RANGE))],
  family: [takes([CIDR], INT), takes([IP], INT), takes([RANGE], INT)],
  prefix: [takes([CIDR], INT)],
  size: [takes([CIDR], INT), form('rangeSize', [RANGE], INT)],
  subnets: [takes([CIDR, INT], INT)],
  address: [takes([CIDR], IP)],
  network: [takes([CIDR], CIDR)],
  firstAddress: [takes([RANGE], IP)],
  lastAddress: [takes([RANGE], IP)],

  int: [takes([MAC], INT), takes([IP], INT), takes([DURATION], INT), tries([ANY], INT)],
  bool: [tries([ANY], BOOL)],
  ip: [tries([ANY], IP)],
  cidr: [tries([ANY], CIDR)],
  iprange: [form('rangeOfOne', [IP], RANGE), tries([ANY], RANGE)],
  mac: [tries([ANY], MAC)],
  duration: [tries([ANY], DURATION)],
  string: [takes([ANY], STRING)],
  list: [takes([ANY], LIST)],
  json: [tries([STRING], MAP)],
  jsonError: [tries([STRING], STRING)],
  toJSON: [takes([ANY], STRING)],
  toYAML: [takes([ANY], STRING)],

  lower: [takes([STRING], STRING)],
  upper: [takes([STRING], STRING)],
  trim: [takes([STRING], STRING)],
  length: [takes([STRING], INT)],
  startsWith: [takes([STRING, STRING], BOOL)],
  endsWith: [takes([STRING, STRING], BOOL)],
  includes: [takes([STRING, STRING], BOOL)],
  replace: [takes([STRING, STRING, STRING], STRING)],
  slice: [takes([STRING, INT, INT], STRING)],
  split: [takes([STRING, STRING], listOf(STRING))],
  join: [takes([LIST, STRING], STRING)],
  matches: [takes([STRING, STRING], BOOL)],
  find: [tries([STRING, STRING], STRING)],
  nearest: [tries([STRING, listOf(STRING)], STRING)],
  base64: [takes([STRING], STRING)],
  sha256: [takes([STRING], STRING)],
  compareVersions: [tries([STRING, STRING], INT)],
  selects: [takes([ANY, MAP], BOOL)],
  selectorError: [tries([ANY], STRING)],

  count: [takes([LIST], INT), takes([MAP], INT)],
  sum: [takes([listOf(INT)], INT)],
  min: [takes([INT, INT], INT)],
  max: [takes([INT, INT], INT)],
  first: [tries([LIST], itemOf)],
  last: [tries([LIST], itemOf)],
  unique: [takes([LIST], sameList)],
  sort: [takes([listOf(STRING)], sameList), takes([listOf(INT)], sameList)],
  flatten: [takes([listOf(LIST)], itemOf)],
  keys: [takes([MAP], listOf(STRING))],
  values: [takes([MAP], ([map]) => listOf(map && 'of' in map ? map.of : ANY))],
  merge: [takes([MAP, MAP], ([a, b]) => a && b && (unify(a, b) ?? MAP))],
} satisfies Record<string, Signature[]>;

/** What operators become once their operands' types are known. Authors cannot name these. */
export type Lowered =
  | 'rank'
  | 'unrankMac'
  | 'unrankDuration'
  | 'unrankIp'
  | 'concat'
  | 'inList'
  | 'inMap'
  | 'inRange'
  | 'bigint'
  | 'itemByKey'
  | 'rangeOfOne'
  | 'rangeOverlaps'
  | 'rangeContains'
  | 'rangesDisjoint'
  | 'rangesOverlapping'
  | 'rangeSize';

export type FunctionName = keyof typeof FUNCTIONS | Lowered;

/** These decide how their argument is evaluated, so the checker treats each by itself. */
export const SPECIAL_FORMS = ['has', 'previous', 'changed', 'given', 'fresh'] as const;

/** These read other objects, or other rulesets. An author's own `def` of the same name comes first. */
export const OBJECT_FORMS = [
  'others',
  'conflict',
  'claims',
  'claimants',
  'named',
  'selected',
  'broken',
  'listed',
  'inclusions',
] as const;
