/** Seeded random configs: a real one, with a few fields set to values at the edges of what their types allow. */
import fc from 'fast-check';
import type { Resource } from '../../../src/language/program.js';
import { fieldsOf, ITEM } from '../../../src/language/types.js';
import { getPath, setPath } from '../../../src/values/json.js';

const words = (text: string) => text.split(' ');

const TEXTS = {
  cidr: words(
    '10.128.0.0/14 10.128.0.0/13 10.128.0.0/15 10.129.2.3/14 10.0.0.0/8 172.30.0.0/16 172.31.0.0/16 100.64.0.0/16 ' +
      '100.65.0.0/24 100.88.0.0/30 169.254.0.0/17 192.168.0.0/29 0.0.0.0/0 fd01::/48 FD01:0::/48 fd01::/47 fd02::/112 ' +
      'fd02:0:0::0/112 fd98::/64 fd99::/126 ::ffff:10.0.0.0/104 64:ff9b::10.0.0.0/104 10.0.0.0/33 010.0.0.0/8 10.0.0.0',
  ),
  ip: words('0.0.0.0 :: 0:0::0 192.0.2.1 FD00::1 ::ffff:192.0.2.1 fe80::1%eth0 192.0.2'),
  mac: words(
    '02:00:00:00:00:00 02-00-00-00-00-00 0200.0000.0001 02:FF:FF:FF:FF:FF 02:10:00:00:00:00 03:00:00:00:00:05 ' +
      'FD:FF:FF:FF:FF:FF 00:00:00:00:00:00 02:00:00:00:00 02:00-00:00:00:00',
  ),
  duration: words('30s 0.5m 30000ms 1h0m 24h 1440m 48h 12h 0 0s -1s +1µs 1.00001s .5h 30 1d 9999999h'),
  string: [
    ...words('null libc udp:192.0.2.7:514 unix:/a local0 kern Global Restricted default net-a Net_A 192.0.2.7:2056'),
    ...words('192.0.2.7:+1 192.0.2.7:0 iptables ipvs 9101 true 30s 10.0.0.0/8,fd00::/8 primary {} {"a":1} [] é😀 "\\'),
    'two\nlines',
  ],
};
const NUMBERS = [-1, 0, 1, 14, 23, 24, 31, 64, 575, 1279, 1300, 1354, 1400, 1450, 1500, 4789, 6081, 8900, 9000, 65536];
const KEYS = words(
  'proxy-mode metrics-port bind-address cluster-cidr conntrack-min masquerade-all ipvs-sync-period a/b',
);

function valuesOf(type): fc.Arbitrary<unknown> {
  if (type.kind in TEXTS) return fc.constantFrom(...TEXTS[type.kind]);
  switch (type.kind) {
    case 'bool':
      return fc.boolean();
    case 'int':
      return fc.constantFrom(...NUMBERS);
    case 'enum':
      return fc.constantFrom(...type.values, ...type.values.map((value) => value.toLowerCase()), 'Other');
    case 'list':
      return fc.array(valuesOf(type.of), { maxLength: 2 });
    case 'map':
      return fc.dictionary(fc.constantFrom(...KEYS), valuesOf(type.of), { maxKeys: 2, noNullPrototype: true });
    case 'object': {
      const fields = Object.fromEntries(type.fields.map(({ name, type }) => [name, valuesOf(type)]));
      const requiredKeys = type.fields.filter(({ optional }) => !optional).map(({ name }) => name);
      return fc.record(fields, { requiredKeys, noNullPrototype: true });
    }
    default:
      return fc.constantFrom({}, { key: 'value' });
  }
}

/** Every path in a spec. */
function pathsIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return [path];
  const keys = Array.isArray(value) ? value.keys() : Object.keys(value);
  return [path, ...[...keys].flatMap((key) => pathsIn(value[key], [...path, key]))];
}

export function mutationsOf(
  { schema }: Pick<Resource, 'schema'>,
  specs: object[],
  count: number,
  seed: number,
): object[] {
  const fields = [...fieldsOf(schema)];
  const edit = fc.constantFrom(...fields).chain(([pattern, { name, alias, type }]) =>
    fc.record({
      pattern: fc.constantFrom(pattern, [...pattern.slice(0, -1), alias ?? name]),
      value: fc.oneof(
        { arbitrary: valuesOf(type), weight: 9 },
        type.kind in TEXTS ? fc.constant('') : fc.constant(null),
      ),
    }),
  );
  const recipe = fc.record({
    spec: fc.constantFrom(...specs),
    edits: fc.array(edit, { maxLength: 2 }),
    // Most fields at random would be idle, so one that the spec already has is disturbed as well.
    disturb: fc.option(fc.record({ at: fc.nat(), seed: fc.nat(), drop: fc.boolean() }), { freq: 2 }),
  });
  return fc.sample(recipe, { seed, numRuns: count }).map(({ spec: base, edits, disturb }) => {
    const spec = JSON.parse(JSON.stringify(base));
    if (disturb) disturbOne(spec, fields, disturb);
    for (const { pattern, value } of edits) {
      const path = pattern.map((key) => (key === ITEM ? 0 : key));
      const item = path.slice(0, pattern.lastIndexOf(ITEM) + 1);
      if (getPath(spec, item) !== undefined) setPath(spec, path, structuredClone(value) as never);
    }
    return spec;
  });
}

function disturbOne(spec, fields, { at, seed, drop }) {
  const paths = pathsIn(spec).filter((path) => typeof path.at(-1) === 'string');
  const path = paths[at % paths.length] ?? [];
  const pattern = path.map((key) => (typeof key === 'number' ? ITEM : key)).join();
  const [, field] = fields.find(([each]) => each.join() === pattern) ?? [];
  const value = getPath(spec, path);
  if (!field) return;
  if (Array.isArray(value) && drop) value.reverse();
  else setPath(spec, path, drop ? undefined : (fc.sample(valuesOf(field.type), { seed, numRuns: 1 })[0] as never));
}
