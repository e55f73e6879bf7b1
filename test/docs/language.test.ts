import { readFileSync } from 'node:fs';
import test from 'ava';
import { STATEMENT_WORDS } from '../../grammar/tokens.js';
import { MAX_NESTING } from '../../grammar/tree-parser.js';
import { format } from '../../src/language/format/format-file.js';
import { FUNCTIONS, SPECIAL_FORMS } from '../../src/language/functions.js';
import { LIMITS } from '../../src/language/limits.js';
import { CODES } from '../../src/language/diagnostics.js';
import { readBuiltIn } from '../../src/rulebook/files.js';
import { lintFiles } from '../../src/rulebook/lint.js';
import { blocksOf, runSnippets } from '../support/snippets.js';

const reference = readFileSync('docs/language.md', 'utf8');
const missing = (text, wanted) => wanted.filter((each) => !text.includes(each));

test('the tutorial works as written', (t) => void runSnippets(t, 'docs/add-a-rule.md'));

test('the reference lists every statement, function and limit', (t) => {
  const functions = [...Object.keys(FUNCTIONS), ...SPECIAL_FORMS].map((name) => `\`${name}(`);
  const limits = [MAX_NESTING, ...Object.values({ ...LIMITS, fileSize: LIMITS.fileSize / 1024 })];
  t.deepEqual(missing(reference, [...STATEMENT_WORDS.map((word) => `| \`${word} `), ...functions]), []);
  t.deepEqual(
    missing(
      reference,
      limits.map((limit) => `| ${limit.toLocaleString('en')} `),
    ),
    [],
  );
});

test('the reference’s examples lint clean, and are laid out', (t) => {
  const files = blocksOf('docs/language.md').map(({ text }, at) => ({ name: `${at}.rule`, text }));
  const user = 'ruleset site.user for Network\ninclude site.port(lowest: 1024) as metrics at spec.metrics';
  const added = [...files, { name: 'user.rule', text: user }].map((file) => ({ ...file, origin: 'files' }));
  const { diagnostics } = lintFiles([...readBuiltIn(), ...added]);
  t.deepEqual(
    diagnostics.filter(({ file }) => !file.includes('/')),
    [],
  );
  for (const file of files) t.is(format(file).text, file.text);
});

test('every code is explained', (t) => {
  t.deepEqual(
    missing(
      readFileSync('docs/lint.md', 'utf8'),
      CODES.map((code) => `\`${code}\``),
    ),
    [],
  );
});
