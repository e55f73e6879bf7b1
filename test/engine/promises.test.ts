/** What the language promises, on rules that have nothing to do with networks. */
import test from 'ava';
import { supplied } from '../../src/engine/outputs.js';
import { decide, rulesOf } from '../support/rules.js';

const said = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`);
const judge = (rules) => (spec, applied?, more?) => said(decide(rules, spec, { applied, ...more }));

const ITEMS = `
field spec.items: list<object> key name
mutable spec.items.*
each item in spec.items {
  field item.name: string required
  field item.port: int
  carry item.port else 80
  freeze item.port because "x"
  require low: item.port < 1000 message "x"
}`;
const [A, B] = [
  { name: 'a', port: 1 },
  { name: 'b', port: 2 },
];

test('the items of a keyed list are matched by key', (t) => {
  const rules = rulesOf(ITEMS);
  t.deepEqual(judge(rules)({ items: [B, { name: 'c' }, A] }, { items: [A, B] }), []);
  t.deepEqual(decide(rules, { items: [{ name: 'b' }] }, { applied: { items: [A, B] } }).expressed, { items: [B] });
  t.like(decide(rules, { items: [{ ...B, port: 1 }] }, { applied: { items: [A, B] } }).findings, [
    {
      rule: 'a.port',
      path: 'spec.items[0].port',
      value: 1,
      previous: 2,
      change: true,
      source: { file: 'a.rule', line: 9 },
    },
  ]);
  t.deepEqual(judge(rules)({ items: [A, A] }), ['error schema.uniqueKey']);
});

test('a require that the record already fails, on the same values, is a warning', (t) => {
  const high = { name: 'a', port: 5000 };
  const items = judge(rulesOf(ITEMS));
  t.deepEqual(items({ items: [B, high] }, { items: [high] }), ['warning a.low']);
  t.deepEqual(items({ items: [high, { ...high, name: 'c' }] }, { items: [high] }), ['warning a.low', 'error a.low']);
  t.deepEqual(items({ items: [{ ...high, port: 5001 }] }, { items: [high] }), ['error a.low']);
});

const N = 'field spec.n: int\n';
const FREE = `${N}mutable spec.n\ndefault spec.n = 1\n`;

test('unless it reads a fact or the previous config', (t) => {
  for (const bound of ['length(facts.region ?? "")', '(previous(spec.n) ?? 9)'])
    t.deepEqual(judge(rulesOf(`${FREE}require low: spec.n < ${bound} message "x"`))({}, {}), ['error a.low']);
});

test('fills run in the order of what they read, and normalize comes last', (t) => {
  const rules = rulesOf(`field spec.a: int field spec.b: int field spec.c: int mutable spec.*
    default spec.a = spec.b + 1 normalize spec.b = spec.b * 10 default spec.b = spec.c + 1 default spec.c = 1`);
  t.deepEqual(decide(rules, {}).expressed, { a: 21, b: 20, c: 1 });
  t.deepEqual(decide(rules, { b: 5 }).expressed, { a: 51, b: 50, c: 1 });
});

test('nothing is rejected on an assumed fact, even through a field', (t) => {
  const rules = rulesOf(`${N}mutable spec.n default spec.n = facts.size require big: spec.n > 20 message "x"`);
  t.deepEqual(judge(rules)({}), ['note a.n', 'warning a.big']);
  t.deepEqual(decide(rules, {}).needs, [{ fact: 'size', fresh: false }]);
  t.deepEqual(judge(rules)({}, undefined, { facts: { size: 10 } }), ['error a.big']);
  t.like(decide(rules, { n: 10 }), { verdict: 'rejected', needs: [] });
});

test('a guard waits for a fresh fact, and only when its field changes', (t) => {
  const rules = rulesOf(`${FREE}guard fits on spec.n: spec.n <= fresh(facts.size) message "x"`);
  const measured = { applied: {}, facts: { size: 5 } };
  t.deepEqual(decide(rules, { n: 2 }, { ...measured, stale: ['size'] }).needs, [{ fact: 'size', fresh: true }]);
  t.deepEqual(decide(rules, { n: 1 }, { ...measured, stale: ['size'] }).needs, []);
  t.deepEqual(said(decide(rules, { n: 6 }, measured)), ['error a.fits']);
});

const FROZEN = `${N}carry spec.n else 1 freeze spec.n because "x" require low: spec.n < 9 message "x"`;

test('forcing skips the policies, and neither carry nor require', (t) => {
  const rules = rulesOf(FROZEN);
  t.deepEqual(judge(rules)({ n: 3 }, { n: 2 }), ['error a.n']);
  t.deepEqual(judge(rules)({ n: 3 }, { n: 2 }, { force: true }), []);
  t.deepEqual(judge(rules)({ n: 9 }, { n: 2 }, { force: true }), ['error a.low']);
  t.is(decide(rules, {}, { applied: { n: 2 }, force: true }).expressed.n, 2);
});

test('the record is filled by today’s rules before it is compared', (t) => {
  t.deepEqual(judge(rulesOf(FROZEN))({ n: 1 }, {}), []);
  t.deepEqual(judge(rulesOf(FROZEN))({ n: 2 }, {}), ['error a.n']);
});

test('an unreadable record value rejects where it is needed, and only there', (t) => {
  for (const spec of [{}, { n: 1 }]) t.deepEqual(judge(rulesOf(FROZEN))(spec, { n: 'one' }), ['error record.invalid']);
  t.deepEqual(judge(rulesOf(FROZEN))({}, 'garbage'), ['error record.invalid']);
  t.deepEqual(judge(rulesOf(ITEMS))({ items: [{ ...A, port: 2 }] }, { items: 'garbage' }), ['error record.invalid']);
  t.deepEqual(judge(rulesOf(ITEMS))({ items: [{ ...A, port: 2 }] }, { items: [{ ...A, name: 7 }] }), [
    'error record.invalid',
  ]);
  t.deepEqual(judge(rulesOf(FREE))({}, { n: 'one', gone: true }), []);
  const defaulted = ITEMS.replace('carry item.port else', 'default item.port =').replace(/freeze.*/, '');
  t.deepEqual(judge(rulesOf(defaulted))({ items: [{ name: 'a' }] }, { items: [A, A] }), []);
});

test('an unreadable key in the record lifts no freeze, below a map too', (t) => {
  const rules = rulesOf(`field spec.groups: map<object>  mutable spec.groups.*
    each group in spec.groups {
      field group.items: list<object> key name
      each item in group.items { field item.name: string required  field item.port: int  freeze item.port because "x" }
    }`);
  const holding = (item) => ({ groups: { g: { items: [item] } } });
  t.deepEqual(judge(rules)(holding(B), holding({ name: 5, port: 1 })), ['error record.invalid']);
});

test('a null item of a list that takes anything is still judged', (t) => {
  const rules = rulesOf(`field spec.list: list<any>  mutable spec.*
    each item in spec.list { require given: has(json(toJSON([item][0] ?? 0))) message "x" }`);
  t.deepEqual(judge(rules)({ list: [{}, null] }), ['error a.given']);
});

test('an item that is normalized to an empty list keeps its place', (t) => {
  const rules = rulesOf(`field spec.rows: list<list<int>>  mutable spec.*
    each row in spec.rows { normalize row = filter(cell in row: cell > 1) }`);
  t.deepEqual(decide(rules, { rows: [[1], [2]] }).expressed, { rows: [[], [2]] });
});

test('a costly term of literals costs the same each time', (t) => {
  const costly = (name) => `require ${name}: not matches("${'b'.repeat(20_000)}", 'a{1000}') message "x"`;
  const verdicts = judge(rulesOf(`${costly('one')} ${costly('two')}`));
  t.deepEqual([verdicts({}), verdicts({})], [['error a.two'], ['error a.two']]);
});

test('an evaluation error rejects and names its rule, even a warn', (t) => {
  const { verdict, findings } = decide(rulesOf(`${FREE}warn odd: 1 / (spec.n - 1) > 0 message "x"`), {});
  t.is(verdict, 'rejected');
  t.like(findings, [{ message: 'rule a.odd could not be evaluated: it divides by zero' }]);
});

test('all policies must pass, so a site can tighten and never loosen', (t) => {
  t.deepEqual(judge(rulesOf({ 'a.rule': FROZEN, 'b.rule': 'mutable spec.n' }))({ n: 2 }, {}), ['error a.n']);
  t.deepEqual(judge(rulesOf({ 'a.rule': FREE, 'b.rule': 'freeze spec.n because "x"' }))({ n: 2 }, {}), ['error b.n']);
});

test('a policy needs its parent before and after, and an undeclared parent lifts nothing', (t) => {
  const inner = 'field spec.o.n: int freeze spec.o.n because "x"';
  const declared = judge(rulesOf(`field spec.o: object mutable spec.o ${inner}`));
  t.deepEqual([declared({}, { o: { n: 1 } }), declared({ o: { n: 1 } }, {})], [[], []]);
  t.deepEqual(declared({ o: {} }, { o: { n: 1 } }), ['error a.n']);
  t.deepEqual(judge(rulesOf(inner))({}, { o: { n: 1 } }), ['error a.n']);
});

test('values compare by meaning, and Go’s empty values are absent', (t) => {
  const all = judge(
    rulesOf(`field spec.c: cidr field spec.d: duration field spec.m: mac field spec.s: string
    field spec.l: list<int> field spec.o: object freeze spec because "x"`),
  );
  const applied = { c: 'FD02:0::/112', d: '60s', m: '0A-00-00-00-00-01', s: '', l: [], o: null };
  t.deepEqual(all({ c: 'fd02::/112', d: '1m', m: '0a:00:00:00:00:01' }, applied), []);
  t.deepEqual(all({ o: {} }, {}), ['error a.spec']);
});

test('every finding comes at once, and none follows from another', (t) => {
  const both = judge(
    rulesOf(
      `${FROZEN}\n${ITEMS.replace('carry item.port else 80', 'carry item.port else spec.n').replace('low', 'fits')}`,
    ),
  );
  t.deepEqual(both({ n: 9, items: [{ ...A, port: 1000 }] }, { n: 1 }), ['error a.low', 'error a.fits']);
  t.deepEqual(both({ n: '9', items: [{ name: 'a' }, { name: 'b' }, { name: 'c', port: 1000 }] }), [
    'error schema.type',
    'error a.fits',
  ]);
});

test('a near miss is rejected with its spelling, and any other unknown field is a warning', (t) => {
  const { findings } = decide(rulesOf(ITEMS), { items: [{ name: 'a', prot: 1 }], colour: 'red' });
  t.like(findings, [
    { severity: 'error', message: 'unknown field "prot"; did you mean port?' },
    { severity: 'warning' },
  ]);
  t.is(findings.length, 2);
});

test('__proto__ and constructor are ordinary keys', (t) => {
  const rules =
    rulesOf(`field spec.m: map<any> field spec.constructor: int field spec.__proto__.polluted: int mutable spec.*
    default spec.__proto__.polluted = 1
    fact out: any
    let m = spec.m ?? {}
    supply out = {
      inherited: has(spec.constructor) or has(spec.m.constructor) or has(spec.m["toString"]) or "valueOf" in m,
      keys: keys(merge(m, {__proto__: {b: 2}})),
      merged: merge(m, {__proto__: {b: 2}})["__proto__"],
    }`);
  const decision = decide(rules, JSON.parse('{"m": {"__proto__": {"a": 1}}}'));
  t.is(JSON.stringify(decision.expressed), '{"m":{"__proto__":{"a":1}},"__proto__":{"polluted":1}}');
  t.deepEqual(supplied(rules, decision).out, { inherited: false, keys: ['__proto__'], merged: { a: 1, b: 2 } });
  t.false('polluted' in {});
});

const TRUTHS = [
  '1 + 2 * 3 == 7 and -7 / 2 == -3 and -7 % 2 == -1 and 9007199254740993 - 1 == 9007199254740992',
  '-(1m + 30s) == -90s and -(1 + 2) == -3',
  '90s == 1m30s and 1h / 2 == 30m and int(1ms) == 1000000 and not has(duration(lower("7D")))',
  'mac("02:00:00:00:00:ff") + 1 == "02:00:00:00:01:00" and ip("10.0.0.2") < "10.0.0.10"',
  'subnets("10.0.0.0/8", 10) == 4 and subnets("10.0.0.0/8", 7) == 0 and size("::/0") / size("::/1") == 2',
  'overlapping(["10.1.0.0/16", "::/0", "10.0.0.0/8"]) == ["10.0.0.0/8", "10.1.0.0/16"]',
  '(int("12") ?? 0) == 12 and not has(int("1.5")) and (bool("True") ?? false) and not has(json("[]"))',
  'split("", ",") == [] and join(split("a,b", ","), "-") == "a-b" and slice(trim(" abc "), 1, 2) == "b"',
  `matches("ab", 'a.') and not matches("abc", 'a.') and (find("k=v", '=(.)') ?? "") == "v"`,
  '(compareVersions("4.9.0", "4.10.0") ?? 0) == -1 and (compareVersions("v1.0.0", "1.0.0-rc.1") ?? 0) == 1',
  'sort(unique([10, 9, 10])) == [9, 10] and flatten([[1], [2]]) == [1, 2] and ([] ?? [1]) == [1]',
  'map(x in ["1", "a"]: int(x)) == [1] and sum(i, x in [5, 5]: i * x) == 5 and count(x in [1, 2]: x > 1) == 1',
  `toJSON({a: null, b: [1]}) == '{"b":[1]}' and toYAML({a: "no"}) == "a: \\"no\\"\\n" and "{[1, 2]}" == "1, 2"`,
];

for (const truth of TRUTHS)
  test(truth, (t) =>
    t.deepEqual(judge(rulesOf(`require yes: ${truth} message "x" require no: not (${truth}) message "x"`))({}), [
      'error a.no',
    ]),
  );
