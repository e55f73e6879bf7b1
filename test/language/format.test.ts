import test from 'ava';
import fc from 'fast-check';
import { parseRuleFile } from '../../grammar/parse.js';
import { createLexer } from '../../grammar/tokens.js';
import { format } from '../../src/language/format/format-file.js';
import { readBuiltIn, readFolder } from '../../src/rulebook/files.js';

const formatted = (text) => format({ name: 'a.rule', text }).text;
const meaning = (text) =>
  JSON.stringify(parseRuleFile(text).tree, (key, value) => (['start', 'end'].includes(key) ? undefined : value));

function assertKept(t, text) {
  const once = formatted(text);
  if (once === undefined || meaning(once) !== meaning(text)) throw new Error('the meaning changed');
  if (formatted(once) !== once) throw new Error(`formatting is not idempotent:\n${once}\n${formatted(once)}`);
  t.pass();
}

const LAID_OUT = `# About the file.

ruleset a for Widget # why
  at spec.a
  # only then
  when has(spec.a)

## The port.
field .port: int required # beside

let list = [
  # the first
  1,
  2, # the second
  # no third
]
let kind =
  if .port < 1024 then "one of the ports that only the superuser may bind"
  # the usual case
  else if .port < 49152 then "registered"
  else "dynamic"

require wide:
    .port in [10001, 10002, 10003, 10004, 10005, 10006, 10007, 10008]
    or (.port > 20000 and (.other ?? 0) == 0) # rare
    or not (.port in list)
  message "\\{ {.port + 1} \\"\\n"

each key, item in .items when has(.items) {
  mutable item.*
  # nothing more
}

include some.mixin(first: "a rather long value", second: "and another one, just as long as that", third: 3)
  as some at .place

# The end.
`;

test('comments and single blank lines stay where they are', (t) => t.is(formatted(LAID_OUT), LAID_OUT));

test('spacing, blank lines, line ends and needless parentheses go', (t) => {
  const text =
    'ruleset a   for W at spec\r\nlet a=((1+2))*(3)\r\n\r\n\r\n\r\nwarn b:(a)or a and{"c":1,}.c message "{ a }"';
  t.is(
    formatted(text),
    'ruleset a for W\n  at spec\n\nlet a = (1 + 2) * 3\n\nwarn b: a or (a and {c: 1}.c)\n  message "{a}"\n',
  );
});

test('a comment from inside a field does not come to document the next', (t) => {
  const text = 'ruleset a\nfield spec.a:\n## stray\nint\nfield spec.b: int';
  t.is(formatted(text), 'ruleset a\n\nfield spec.a: int\n## stray\n\nfield spec.b: int\n');
});

test('the examples are laid out as they are written', (t) => {
  for (const { text, template } of ['site', 'lldp'].flatMap((name) => readFolder(`examples/${name}`)))
    if (!template) t.is(formatted(text), text);
});

const { expression } = fc.letrec((tie) => {
  const inner = tie('expression');
  const shape = (count, make) => fc.tuple(...Array(count).fill(inner)).map((parts) => make(...parts));
  const operator = fc.constantFrom(...'or and == < in .. ?? + - * %'.split(' '));
  return {
    expression: fc.oneof(
      { maxDepth: 5, depthSize: 'large' },
      fc.constantFrom('1', '30s', 'true', '.', '.a', 'a_rather_long_name.of_a_field', '"\\{a\\t{.b}"', "'\\d'", '[]'),
      { weight: 5, arbitrary: fc.tuple(inner, operator, inner).map(([a, word, b]) => `(${a}) ${word} (${b})`) },
      shape(1, (a) => `not (${a})`),
      shape(1, (a) => `-(${a})`),
      shape(1, (a) => `(${a}).name`),
      shape(1, (a) => `"<{${a}}>"`),
      shape(1, (a) => `count((${a}))`),
      shape(2, (a, b) => `(${a})[${b}]`),
      shape(2, (a, b) => `f(${a}, [${b}])`),
      shape(2, (a, b) => `{"a b": ${a}, when: ${b}}`),
      shape(2, (a, b) => `all(k, x in ${a}: ${b})`),
      shape(3, (a, b, c) => `if ${a} then ${b} else ${c}`),
    ),
  };
});

test('formatting any expression is idempotent and keeps its meaning', (t) => {
  const property = (text) => assertKept(t, `ruleset a\nlet a = ${text}\nwarn b: ${text} when ${text}`);
  fc.assert(fc.property(expression, property), { seed: 1, numRuns: 300 });
});

test('a call that is named like a loop may end in a comma', (t) => {
  assertKept(t, 'ruleset a\n\nlet n = count(\n  # why\n  items,\n)\n');
});

test('so is formatting the built-in rules, with comments and line breaks between any two tokens', (t) => {
  const lexer = createLexer();
  const texts = [LAID_OUT, ...readBuiltIn().flatMap(({ text, template }) => (template ? [] : text))];
  const insertions = fc.array(fc.tuple(fc.nat(), fc.constantFrom(' # c\n', '\n## d\n', '\n\n# e\n\n', '\n', '\n\n')), {
    maxLength: 6,
  });
  const property = (at, edits) => {
    const text = edits.reduce(
      (text, [where, inserted]) => {
        const { tokens } = lexer.tokenize(text);
        const { startOffset } = tokens[where % tokens.length];
        const edited = text.slice(0, startOffset) + inserted + text.slice(startOffset);
        return parseRuleFile(edited).tree ? edited : text;
      },
      texts[at % texts.length],
    );
    assertKept(t, text);
  };
  fc.assert(fc.property(fc.nat(), insertions, property), { seed: 1, numRuns: 300 });
});
