/** Finds the name that an author meant: one that is spelt nearly the same, or our word for another tool's. */
import { nearest } from '../values/spelling.js';

/** By our word, the words that other languages and tools have for the same thing. */
const SYNONYMS: Record<string, string> = {
  // Types.
  bool: 'boolean flag',
  int: 'integer number float double long uint int32 int64 uint16 uint32 port',
  string: 'str text',
  list: 'array slice set sequence',
  map: 'dict dictionary',
  object: 'struct record obj',
  ip: 'ipv4 ipv6 address ipAddress addr isIP',
  cidr: 'subnet network prefix isCIDR',
  duration: 'time interval',

  // Functions.
  count: 'len isEmpty empty',
  length: 'len strlen',
  has: 'exists defined isDefined isSet present notNull isNull',
  previous: 'old prev before applied was',
  changed: 'modified hasChanged unchanged',
  matches: 'match regex regexMatch test like',
  includes: 'substring hasSubstring indexOf',
  startsWith: 'hasPrefix beginsWith',
  endsWith: 'hasSuffix',
  lower: 'toLower toLowerCase lowercase lowerAscii',
  upper: 'toUpper toUpperCase uppercase upperAscii',
  overlaps: 'intersects collides',
  contains: 'within inside inSubnet subnetOf cidrContains containsIP containsCIDR',
  prefix: 'prefixLength prefixLen mask netmask',
  unique: 'distinct uniq isUnique',
  base64: 'b64enc',

  // Properties of a resource.
  group: 'apiGroup',
  namespaced: 'scope',
  singleton: 'name',

  // Keys and values of a test case.
  cases: 'tests scenarios testCases',
  base: 'defaults common template',
  applied: 'before old previous current stored baseline from oldObject existing',
  config: 'spec after new input given to object set patch values with',
  verdict: 'expect expected expects result outcome want allowed valid',
  fires: 'message rule rules error errors warning warnings warns findings fails violations',
  removed: 'delete deleted',
  others: 'objects cluster',
  rendered: 'renders manifests output',
  accepted: 'pass passed ok allow allowed valid success warn warning',
  rejected: 'fail failed deny denied refuse refused reject invalid error',

  // Directives of a template.
  $for: '$each $range $foreach $loop',
  $if: '$when $unless',
  $with: '$let $vars $set',
  $include: '$import $ref',
};

export function adviceOnName(name: string, known: readonly string[]): string | undefined {
  const near = nearest(name, known);
  const isSynonym = (word: string) =>
    Object.hasOwn(SYNONYMS, word) && SYNONYMS[word]!.toLowerCase().split(' ').includes(name.toLowerCase());
  const meant = near ? [near] : known.filter(isSynonym);
  return meant.length > 0 ? `did you mean ${meant.map((word) => `\`${word}\``).join(' or ')}?` : undefined;
}
