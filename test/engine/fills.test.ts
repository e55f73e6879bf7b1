/** What fills write, and what they refuse to write. */
import test from 'ava';
import { decide, rulesOf } from '../support/rules.js';

const HOSTILE = [
  '"]; throw 1; //',
  '`${globalThis.escaped = true}`',
  '\\"); globalThis.escaped = true; ("',
  '*/ \u2028 globalThis.escaped = true \u2029 /*',
  '$0 $& \\',
];

for (const text of HOSTILE)
  test(`a rule’s text stays text: ${JSON.stringify(text)}`, (t) => {
    const quoted = `"${text.replace(/["\\{]/g, '\\$&')}"`;
    const rules = rulesOf(`
      field spec.plain: string  field spec.choice: enum(${quoted}, "b")  field spec.keyed: map<string>  mutable spec.*
      default spec.plain = ${quoted}
      default spec.choice = ${quoted}
      default spec.keyed = {${quoted}: ${quoted}}
      warn echo: (spec.keyed[${quoted}] ?? "") != spec.plain message ${quoted}`);
    const { expressed, findings } = decide(rules, {});
    t.deepEqual(expressed, { plain: text, choice: text, keyed: { [text]: text } });
    t.like(findings, [{ rule: 'a.echo', message: text }]);
    t.false('escaped' in globalThis);
  });

test('a fill whose value does not fit its field rejects, and writes nothing', (t) => {
  const rules = rulesOf(`field spec.n: int  field spec.deep.big: int  mutable spec.*
    default spec.deep.big = (spec.n ?? 0) * 9007199254740991`);
  t.deepEqual(decide(rules, { n: 1 }).expressed, { n: 1, deep: { big: Number.MAX_SAFE_INTEGER } });
  const { verdict, expressed } = decide(rules, { n: 2 });
  t.deepEqual([verdict, expressed], ['rejected', { n: 2 }]);
});

test('a rule that fails takes its steps once, however it is reached', (t) => {
  const rules = rulesOf(`field spec.list: list<int>  mutable spec.*
    warn heavy: count(a in spec.list: count(b in spec.list: b == a) == 0) > 0 message "x"`);
  // 1,200² steps are within the limit, and twice as many are not.
  const { verdict, findings } = decide(rules, { list: [...Array(1200).keys()] });
  t.is(verdict, 'accepted');
  t.like(findings, [{ rule: 'a.heavy', message: 'x' }]);
});

test('a fault before the first item names no item of an earlier rule', (t) => {
  const check = 'each item in spec.list { require positive: item > 0 message "x" }';
  const rules = rulesOf({
    'a.rule': `field spec.n: int  field spec.list: list<int>  mutable spec.*  ${check}`,
    'b.rule': `ruleset b for Widget when 1 / (spec.n ?? 0) > 0  ${check}`,
  });
  t.like(decide(rules, { list: [1, 2] }).findings, [{ rule: 'b.positive', path: 'spec' }]);
});

test('nested `changed` does not double the work at each level', (t) => {
  const nested = `${'changed('.repeat(40)}spec.n${')'.repeat(40)}`;
  const rules = rulesOf(`field spec.n: int  mutable spec.*  warn deep: not ${nested} message "x"`);
  t.like(decide(rules, { n: 1 }, { applied: { n: 2 } }).findings, [{ rule: 'a.deep' }]);
});

test('rules with very many values run', (t) => {
  const many = `require many: count([${'{},'.repeat(35_000)}]) > 0 message "x"`;
  t.is(decide(rulesOf({ 'a.rule': many, 'b.rule': many }), {}).verdict, 'accepted');
});
