import test from 'ava';
import { render } from '../../src/index.js';
import { decide, diagnosticsOf, rulesOf } from '../support/rules.js';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const holds = (condition) => `require ok: ${condition}\n  message "x"\n`;
const deployed = (text, more = {}) => ({ 'a.rule': 'deploy "a"', 'a/a.yaml': text, ...more });

const REFUSED = {
  'a large file': `# ${'x'.repeat(200_000)}`,
  'deep parentheses': holds(`${'('.repeat(20_000)}true${')'.repeat(20_000)}`),
  'a long chain of operators': holds(`${'1 + '.repeat(20_000)}1 > 0`),
  'many negations': holds(`${'not '.repeat(20_000)}true`),
  'a deep type': `field spec.a: ${'list<'.repeat(5000)}int${'>'.repeat(5000)}`,
  'a long chain of lets': `${times(2000, (at) => `let a${at} = a${at + 1}\n`).join('')}let a2000 = true\n${holds('a0')}`,
  'a long pattern': holds(`matches("a", '${'a'.repeat(1001)}')`),
  'mixins that double': {
    ...Object.fromEntries(times(30, (at) => [`m${at}.rule`, `mixin m${at}\n${`include m${at + 1}\n`.repeat(2)}`])),
    'm30.rule': 'mixin m30 ',
    'a.rule': 'include m0',
  },
  'aliases that double': deployed(
    `a0: &a0 x\n${times(30, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`).join('')}`,
  ),
  'objects that double': `let a0 = {x: 1}\nlet b0 = {x: 1}\n${times(40, (at) => `let a${at + 1} = {l: a${at}, r: a${at}}\n`).join('')}${holds('a40 != b0')}`,
  'deep YAML': deployed(`${'['.repeat(200)}${']'.repeat(200)}`),
};

for (const [name, files] of Object.entries(REFUSED))
  test(`lint refuses ${name}`, (t) =>
    t.deepEqual(
      diagnosticsOf(files).map(({ code }) => code),
      ['limit'],
    ));

const FIELDS = 'field spec.list: list<int>\nfield spec.text: string\nfield spec.map: map<int>\nmutable spec.*\n';
const doubling = (first, next) =>
  `def f0(x: ${first}\n${times(40, (at) => `def f${at + 1}(x: ${next(`f${at}(x)`)}\n`).join('')}`;

const doubled = (name) =>
  `let ${name}0 = [1]\n${times(40, (at) => `let ${name}${at + 1} = [${name}${at}, ${name}${at}]\n`).join('')}`;
/** 10,000 turns, which are within the limit unless each is costly. */
const inLoops = (condition, lets) =>
  `${lets}\n${holds(`all(a in spec.list: all(b in [${times(10, Number)}]: ${condition}))`)}`;
const WIDE = 'let wide = spec.map ?? {}';

const RUNAWAYS = {
  'nested loops': holds('all(a in spec.list: all(b in spec.list: all(c in spec.list: a + b + c >= 0)))'),
  'a huge body in a loop': holds(
    `all(a in spec.list: all(b in spec.list: count([${times(5000, () => 'b').join()}]) > 0))`,
  ),
  'calls that double': doubling('int) = x', (call) => `int) = ${call} - ${call}`) + holds('f40(1) == 0'),
  'text that doubles': `let t0 = "ab"\n${times(40, (at) => `let t${at + 1} = t${at} + t${at}\n`).join('')}${holds('length(t40) > 0')}`,
  'lists that double, compared': `${doubled('a')}${doubled('b')}${holds('a40 == b40')}`,
  'lists that double, as YAML': doubled('a') + holds('length(toYAML(a40)) > 0'),
  'long text, compared': inLoops('(spec.text ?? "") == lowered', 'let lowered = lower(spec.text ?? "")'),
  'long text, as a key': inLoops('not has(wide[spec.text ?? ""])', WIDE),
  'long text in a list': inLoops('(spec.text ?? "") in texts', 'let texts = [lower(spec.text ?? "")]'),
  'a wide map, counted': inLoops('count(wide) > 0', WIDE),
  'a pattern on long text': holds(`all(a in spec.list: not matches(spec.text ?? "", '(a*)*(a|aa){20}b'))`),
};

for (const [name, source] of Object.entries(RUNAWAYS)) {
  test(`evaluation stops ${name}`, (t) => {
    const { verdict, findings } = decide(rulesOf(FIELDS + source), {
      list: times(1000, Number),
      text: 'a'.repeat(50_000),
      map: Object.fromEntries(times(1000, (at) => [`k${at}`, at])),
    });
    t.is(verdict, 'rejected');
    t.like(findings, [{ rule: 'a.ok', message: 'rule a.ok could not be evaluated: it needs more than 4000000 steps' }]);
  });
}

test('names that double in a template are checked once, and stopped when they are rendered', (t) => {
  const names = times(40, (at) => `  n${at + 1}: \${{ n${at} - n${at} }}\n`).join('');
  const rules = rulesOf(deployed(`$with:\n  n0: 1\n${names}value: \${{ n40 }}`));
  t.throws(() => render(rules, decide(rules, {})), { message: /^templates\/a\/a.yaml:1: it needs more than/ });
});

test('a number cannot grow without bound', (t) => {
  const squares = times(10, (at) => `let n${at + 1} = n${at} * n${at}\n`).join('');
  t.regex(decide(rulesOf(`let n0 = 3\n${squares}${holds('n10 > 0')}`), {}).findings[0].message, /past 256 bits/);
});
