/** Rules that read the rest of the cluster: claims, links, and kinds that are only read. */
import test from 'ava';
import fc from 'fast-check';
import sortBy from 'lodash/sortBy.js';
import { declaredPart } from '../../src/engine/declared.js';
import { evaluate } from '../../src/engine/evaluate.js';
import { byLabels, byOverlap } from '../../src/engine/indexes.js';
import { Neighbours } from '../../src/engine/neighbours.js';
import { readsObjectsOf } from '../../src/language/reads.js';
import { addressesOf, overlaps } from '../../src/values/address.js';
import { parseSelector, selects } from '../../src/values/selector.js';
import { gadget, gadgetRules } from '../support/rules.js';

const HOST = `ruleset host for Host
  resource Host {readOnly: true, versions: ["v1"], annotations: ["kept"]}
  field status.address: string
  claim hosts = ip(status.address) with {zone: metadata.labels.zone}`;

const host = (name: string, labels = {}, address?: string) => ({
  apiVersion: 'v1',
  kind: 'Host',
  metadata: { name, labels },
  status: { address },
});

const rulesWith = (text: string) => gadgetRules(text, { 'host.rule': HOST });
const membersOf = (rules, objects) =>
  objects.map((value) => ({ resource: rules.resourceOf(value) ?? rules.readAs(value)[0], value }));

function messagesOf(rules, spec, now, { before = now, stored = spec, sight = { whole: true } as object } = {}) {
  const clusterOf = (objects) => new Neighbours(rules, membersOf(rules, objects), sight);
  const neighbours = { now: clusterOf(now), before: clusterOf(before) };
  const { findings } = evaluate(rules, { config: gadget('own', spec), stored: gadget('own', stored), neighbours });
  return findings.map(({ message }) => message);
}

const CLAIMS = `field spec.range: cidr required
  claim hosts = spec.range
  let found = claims(hosts, spec.range)
  warn clear: not has(found) message "{map(c in found: "{c.value} {c.owner} {c.sibling} {c.details.zone ?? "-"}")}"`;

test('a rule sees the overlapping claims of every kind, but not those of its own object', (t) => {
  const cluster = [
    host('in', { zone: 'a' }, '10.0.0.7'),
    host('out', {}, '10.0.1.7'),
    host('unreadable', {}, 'nonsense'),
    gadget('own', { range: '10.0.0.0/24' }),
    gadget('wide', { range: '10.0.0.0/8' }),
  ];
  t.deepEqual(messagesOf(rulesWith(CLAIMS), { range: '10.0.0.0/24' }, cluster), [
    '10.0.0.7 the Host in false a, 10.0.0.0/8 the Gadget lab/wide true -',
  ]);
});

test('a rule reads the objects of each resource that claims a role which it looks up', (t) => {
  const rules = rulesWith(`${CLAIMS}\nresource Other {guarded: true, versions: ["v1"]}`);
  const [{ reads }] = rules.resource('Gadget')!.checks as [never];
  t.deepEqual(
    ['Host', 'Gadget', 'Other'].map((name) => readsObjectsOf(reads, rules.resource(name)!)),
    [true, true, false],
  );
});

const LINK = `field spec.selector: any
  let lost = broken(selected(Host, spec.selector))
  warn link: not has(lost) message lost`;

test('a broken link names the object whose change broke it', (t) => {
  const why = (now, before) => messagesOf(rulesWith(LINK), { selector: "role == 'hub'" }, now, { before, sight: {} });
  const [a, b] = [host('a', { role: 'hub' }), host('b', { role: 'hub' })];
  t.deepEqual(why([host('a'), b], [a, b]), []);
  t.deepEqual(why([host('a')], [a]), ['the Host a lost the label role']);
  t.deepEqual(why([host('a', { role: 'edge' })], [a]), ['the Host a now has the label role=edge']);
  t.deepEqual(why([], [a, b]), ['the Host a was removed, and 1 more no longer matches']);
});

test('a link is not broken while its target may be missing from the input', (t) => {
  const why = (now, more) => messagesOf(rulesWith(LINK), { selector: { role: 'hbu' } }, now, more);
  const [hosts, none] = [[host('a', { role: 'hub' })], ['no Host has such labels']];
  t.deepEqual(why([], { sight: { whole: true } }), []);
  t.deepEqual(why(hosts, { sight: {} }), []);
  t.deepEqual(why(hosts, { sight: { whole: true } }), none);
  t.deepEqual(why([], { sight: { listed: ['Host'] } }), none);
  t.deepEqual(why(hosts, { sight: {}, stored: { selector: { role: 'hub' } } }), none);
});

test('a name is looked for in the namespace that is given, where an invalid object counts too', (t) => {
  const rules = rulesWith(`field spec.next: string  field spec.size: int
    let lost = broken(named(Gadget, spec.next, metadata.namespace))
    warn link: not has(lost) message lost`);
  const elsewhere = { ...gadget('far', {}), metadata: { name: 'far', namespace: 'other' } };
  const cluster = [gadget('invalid', { size: 'large' }), elsewhere];
  t.deepEqual(messagesOf(rules, {}, cluster), []);
  t.deepEqual(messagesOf(rules, { next: 'invalid' }, cluster), []);
  t.deepEqual(messagesOf(rules, { next: 'far' }, cluster), ['no Gadget in lab is named far']);
});

test('a changed cluster shares its untouched kinds and objects, and leaves the first as it was', (t) => {
  const rules = rulesWith(CLAIMS);
  const [a, b, c] = membersOf(rules, [host('a'), ...['b', 'c'].map((name) => gadget(name, { range: '::/0' }))]);
  const before = new Neighbours(rules, [a, b]);
  const after = before.with([c]);
  t.is(after.of('Host'), before.of('Host'));
  t.is(after.of('Gadget').objects[0], before.of('Gadget').objects[0]);
  t.deepEqual([before.all.length, after.all.length, after.with([], [a, b]).all.length], [2, 3, 1]);
});

test('a guarded rule reads status, which is never itself at fault', (t) => {
  const rules = gadgetRules('field status.used: int  warn full: (status.used ?? 0) < 9 message "full"');
  const judge = (used) => evaluate(rules, { config: gadget('a', {}, { status: { used } }) });
  t.like(judge(9), { findings: [{ path: 'status.used' }] });
  t.deepEqual([judge(9).expressed, judge('many').findings], [{}, []]);
});

const KEYED = `field spec.env: list<object> key name
  each entry in spec.env { field entry.name: string required  field entry.value: string }
  disruptive spec.env["POOL"].value named pool because "pods move"`;

test('a path finds an item by its key, wherever that stands in each version', (t) => {
  const env = (values) => ({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });
  const edit = (before, after) =>
    evaluate(gadgetRules(KEYED), { config: gadget('a', env(after)), stored: gadget('a', env(before)) }).findings;
  t.deepEqual(edit({ POOL: 'a', KEY: 'x' }, { KEY: 'y', POOL: 'a' }), []);
  t.like(edit({ POOL: 'a' }, { KEY: 'y', POOL: 'b' }), [{ path: 'spec.env[1].value', value: 'b', previous: 'a' }]);
  t.like(edit({ POOL: 'a' }, { KEY: 'y' }), [{ value: undefined, previous: 'a' }]);
});

test('a watch keeps only what rules can read', (t) => {
  const rules = rulesWith(KEYED);
  const metadata = { name: 'a', resourceVersion: '7', annotations: { kept: 'yes', other: 'no' } };
  const beating = { ...host('a'), metadata, status: { address: '10.0.0.1', lastHeartbeat: 'now' } };
  const kept = declaredPart(rules.resource('Host')!, beating);
  t.deepEqual(kept.status, { address: '10.0.0.1' });
  t.notRegex(JSON.stringify(kept), /resourceVersion|other/);
  t.like(kept, { metadata: { annotations: { kept: 'yes' } } });
  const env = ['KEY', 'POOL'].map((name) => ({ name, value: 'v' }));
  t.deepEqual(declaredPart(rules.resource('Gadget')!, gadget('a', { env, more: 1 })).spec, { env: [env[1]] });
});

test('an object counts only if it has a mark', (t) => {
  const rules = gadgetRules('resource Map {guarded: true, versions: ["v1"], markedBy: ["data.ipam", "data.v=2"]}');
  const counts = (data) => rules.resourceOf({ apiVersion: 'v1', kind: 'Map', data }) !== undefined;
  t.deepEqual([{ ipam: '' }, { v: '2' }, { v: '1' }, {}].map(counts), [true, true, false, false]);
});

test('in a bare file, a list may be one text, and its owner may fill in placeholders', (t) => {
  const rules = gadgetRules('', {
    'file.rule': `ruleset file for Conf
      resource Conf {guarded: true, bare: true, files: ["x.yaml"], placeholders: true}
      field spec.ranges: list<cidr> separated by ","`,
  });
  const read = (ranges) => evaluate(rules, { resource: rules.resource('Conf'), config: { spec: { ranges } } });
  for (const ranges of ['10.0.0.0/8,::/0', ['10.0.0.0/8', '::/0'], ['10.0.0.0/8,::/0']])
    t.deepEqual(read(ranges).expressed, { ranges: ['10.0.0.0/8', '::/0'] });
  t.deepEqual(read(['${PODS}']).findings, []);
  t.is(read(['pods']).verdict, 'rejected');
});

const LABELS = { role: 'hub', 'a.b/zone': 'east-1', empty: '' };
const SELECTORS: [unknown, boolean][] = [
  ...['', 'all()', 'global()', 'has(empty)', 'role=="hub"', "size != 'x'", "size not in {'x'}", '!!has(role)']
    .concat("role in {'a', 'hub'}", "a.b/zone starts with 'east' && a.b/zone ends with '1' && role contains 'u'")
    .concat('has(role) || has(x) && has(y)')
    .map((text): [string, boolean] => [text, true]),
  ...['!all()', 'has(size)', 'role in {}', "size == ''", '(has(role) || has(x)) && has(y)'].map(
    (text): [string, boolean] => [text, false],
  ),
  [undefined, true],
  [{ role: 'hub' }, true],
  [{ matchLabels: { role: 'hub' }, matchExpressions: [{ key: 'size', operator: 'NotIn', values: ['x'] }] }, true],
  [{ matchExpressions: [{ key: 'empty', operator: 'DoesNotExist' }] }, false],
];

test('selectors mean what Calico and Kubernetes take them to', (t) => {
  for (const [written, expected] of SELECTORS)
    t.is(selects(parseSelector(written as never).selector!, LABELS), expected, JSON.stringify(written));
});

test('a selector that is not valid says why', (t) => {
  const mistakes = ["a = 'b'", 'a == b', 'has(a', "a == 'b", 'has(a) has(b)', '('.repeat(9999), { a: true }];
  t.deepEqual(
    mistakes.map((written) => parseSelector(written).mistake),
    [
      'expected an operator such as == or in, and found =',
      'expected a value in quotes, and found b',
      'expected ), and found nothing',
      "expected a value in quotes, and found '",
      'expected && or ||, and found has',
      'it is nested more than 64 deep',
      'the value of a is not a string',
    ],
  );
});

test('the indexes find what a loop finds', (t) => {
  const range = fc
    .tuple(fc.nat(40), fc.nat(20), fc.constantFrom('10.0.0.', '::'))
    .map(([first, size, start]) => `${start}${first}-${start}${first + size}`);
  const byAddress = fc.property(fc.array(range, { maxLength: 30 }), range, (values, wanted) => {
    const items = values.map((value) => ({ value }));
    const expected = items.filter(({ value }) => overlaps(addressesOf(value), addressesOf(wanted)));
    t.deepEqual(sortBy([...byOverlap(items)(wanted)], 'value'), sortBy(expected, 'value'));
  });
  const labels = fc.dictionary(fc.constantFrom('role', 'size', 'x', 'y'), fc.constantFrom('hub', 'x', ''));
  const byLabel = fc.property(fc.array(labels), fc.constantFrom(...SELECTORS), (items, [written]) => {
    const selector = parseSelector(written as never).selector!;
    const found = [...byLabels([...items.keys()], (at) => items[at]!)(selector)].sort((a, b) => a - b);
    t.deepEqual(
      found,
      [...items.keys()].filter((at) => selects(selector, items[at]!)),
    );
  });
  fc.assert(byAddress, { seed: 1 });
  fc.assert(byLabel, { seed: 1 });
});
