/** The network functions, as rules call them, against ipaddr.js. */
import test from 'ava';
import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { supplied } from '../../src/engine/outputs.js';
import { parseCidr } from '../../src/values/address.js';
import { decide, rulesOf } from '../support/rules.js';

const rules = rulesOf(`
field spec.pools: list<cidr>
mutable spec.pools
fact out: any
let a = spec.pools[0] ?? "::/0"
let b = spec.pools[1] ?? "::/0"
supply out = {
  text: a, family: family(a), prefix: prefix(a), size: "{size(a)}", network: network(a), overlaps: overlaps(a, b),
  contains: contains(a, b), holds: address(b) in a, disjoint: disjoint(spec.pools),
}`);

// Few distinct bytes, so that blocks often nest and runs of zeros are common.
const byte = fc.constantFrom(0, 0, 0, 0, 0, 1, 128, 255);
const cidrOf = (length) =>
  fc
    .tuple(fc.array(byte, { minLength: length, maxLength: length }), fc.nat(length * 8))
    .map(([bytes, prefix]) => [ipaddr.fromByteArray(bytes), prefix]);
const pools = fc.oneof(
  ...[cidrOf(4), cidrOf(16), fc.oneof(cidrOf(4), cidrOf(16))].map((each) =>
    fc.array(each, { minLength: 2, maxLength: 4 }),
  ),
);

const holds = ([address, prefix], other) => address.kind() === other.kind() && other.match(address, prefix);
const contains = (a, b) => a[1] <= b[1] && holds(a, b[0]);
const overlaps = (a, b) => contains(a, b) || contains(b, a);
const numberOf = (address) => BigInt(`0x${Buffer.from(address.toByteArray()).toString('hex')}`);

test('they agree', (t) => {
  const property = (list) => {
    const written = list.map(([address, prefix]) => `${address.toNormalizedString().toUpperCase()}/${prefix}`);
    const [a, b] = list;
    const kind = a[0].kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6;
    const [first, last] = [kind.networkAddressFromCIDR(written[0]), kind.broadcastAddressFromCIDR(written[0])];
    t.deepEqual(supplied(rules, decide(rules, { pools: written })).out, {
      text: `${a[0]}/${a[1]}`,
      family: kind === ipaddr.IPv4 ? 4 : 6,
      prefix: a[1],
      size: String(numberOf(last) - numberOf(first) + 1n),
      network: `${first}/${a[1]}`,
      overlaps: overlaps(a, b),
      contains: contains(a, b),
      holds: holds(a, b[0]),
      disjoint: list.every((one, at) => list.slice(0, at).every((other) => !overlaps(one, other))),
    });
  };
  fc.assert(fc.property(pools, property), { seed: 1, numRuns: 1000 });
});

test('what Go refuses is refused', (t) => {
  const refused = [
    '10.0.0/8',
    '010.0.0.0/8',
    '10.0.0.0/08',
    '10.0.0.0/33',
    '10.0.0.0',
    ' 10.0.0.0/8',
    '1::2::3/64',
    'fe80::1%eth0/64',
    '1:2:3:4::5:6:7:8/64',
  ];
  t.deepEqual(refused.filter(parseCidr), []);
});
