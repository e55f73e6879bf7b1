/** `lint`, `fmt` and `test`, as they are built. */
import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { folderWith } from '../support/command.js';

const run = (cwd, line, program = 'netrule') =>
  new Promise<{ status; stdout; stderr }>((resolve) =>
    execFile(
      process.execPath,
      [join(PACKAGE_ROOT, 'dist', `${program}.js`), ...line.split(' ')],
      { cwd },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

const RULE = `ruleset site for Network

require quiet: spec.logLevel == "Normal"
  message "the level is {spec.logLevel}"
`;
const BROKEN = { 'site/a.rule': RULE.replace('logLevel ==', 'logLevle ==') };

for (const name of ['site', 'lldp']) {
  test.serial(`examples/${name} lints clean, and its cases cover it`, async (t) => {
    t.like(await run(PACKAGE_ROOT, `examples/${name}`, 'rule-lint'), { status: 0, stderr: '' });
    t.like(await run(PACKAGE_ROOT, `test examples/${name} --coverage`), { status: 0, stderr: '' });
  });
}

test.serial('lint reports in every format, and check refuses with the same diagnostics', async (t) => {
  const folder = folderWith(t, {
    ...BROKEN,
    'network.yaml': 'apiVersion: operator.openshift.io/v1\nkind: Network',
  });
  const lint = async (format) => {
    const { status, stdout } = await run(folder, `lint site --format ${format}`);
    t.is(status, 1);
    return stdout;
  };
  t.like(JSON.parse(await lint('json')), [{ code: 'unknown-field', file: 'site/a.rule', line: 3, column: 21 }]);
  t.like(JSON.parse(await lint('sarif')).runs[0].results, [{ ruleId: 'unknown-field', level: 'error' }]);
  t.regex(await lint('github'), /^::error file=site\/a.rule,line=3,col=21,.*did you mean `logLevel`/);
  const stderr = (await lint('text')).replace('1 error\n', '');
  t.deepEqual(await run(folder, 'check network.yaml --rules site'), { status: 2, stdout: '', stderr });
});

test.serial('a warning fails lint, and a missing folder stops it', async (t) => {
  const folder = folderWith(t, { 'site/a.rule': `${RULE}let spare = 1` });
  t.like(await run(folder, 'lint site'), { status: 1, stderr: '' });
  t.like(await run(folder, 'lint nowhere'), {
    status: 2,
    stderr: 'error: cannot read rules from nowhere: there is no such file or folder\n',
  });
});

test.serial('a copy of the built-in rules stands in their place', async (t) => {
  const folder = folderWith(t, {});
  for (const part of ['rules', 'templates'])
    cpSync(join(PACKAGE_ROOT, part), join(folder, 'old', part), { recursive: true });
  writeFileSync(
    join(folder, 'old/rules/extra.rule'),
    'ruleset extra for Network field spec.extra: int mutable spec.extra',
  );
  const { stdout } = await run(folder, 'lint --against old --format json');
  t.deepEqual(
    JSON.parse(stdout).map(({ code, file }) => [code, file]),
    [['field-removed', 'old/rules/extra.rule']],
  );
});

test.serial('fmt writes only without --check, and never a file with a syntax error', async (t) => {
  const untidy = RULE.replace('\n  message', ' message');
  const folder = folderWith(t, { 'site/a.rule': untidy });
  const read = (name) => readFileSync(join(folder, 'site', name), 'utf8');
  t.like(await run(folder, 'fmt site --check'), { status: 1, stdout: 'not formatted: site/a.rule\n' });
  t.is(read('a.rule'), untidy);
  writeFileSync(join(folder, 'site/b.rule'), `${untidy}let`);
  t.like(await run(folder, 'fmt site'), { status: 2, stdout: 'formatted site/a.rule\n' });
  t.deepEqual([read('a.rule'), read('b.rule')], [RULE, `${untidy}let`]);
});

test.serial('a case that fails covers nothing', async (t) => {
  const cases = `extends: base.yaml\ncases:\n  quiet: { verdict: accepted }\n  loud: { config: { spec.logLevel: Debug }, verdict: accepted }`;
  const base = readFileSync(join(PACKAGE_ROOT, 'rules/network/base.yaml'), 'utf8');
  const folder = folderWith(t, { 'site/a.rule': RULE, 'site/a.test.yaml': cases, 'site/base.yaml': base });
  const stdout = `error[case-failed]: it is rejected; site.quiet fired: the level is Debug
  ┌─ site/a.test.yaml:4:3
 4│   loud: { config: { spec.logLevel: Debug }, verdict: accepted }
  │   ^^^^
  = help: fix the rule, or the case

error[uncovered]: no case makes \`site.quiet\` fail
  ┌─ site/a.rule:3:1
 3│ require quiet: spec.logLevel == "Normal"
  │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  = help: add one

1 of 2 cases passed, 0 of 1 rules covered
`;
  t.like(await run(folder, 'test site --coverage'), { status: 1, stdout });
});

test.serial('a typo in a case stops the run', async (t) => {
  const folder = folderWith(t, { 'site/a.rule': RULE, 'site/a.test.yaml': 'cases:\n  loud: { fires: quite }' });
  const stderr = `error[bad-case]: unknown rule \`quite\`
  ┌─ site/a.test.yaml:2:18
 2│   loud: { fires: quite }
  │                  ^^^^^
  = help: did you mean \`quiet\`?

`;
  t.deepEqual(await run(folder, 'test site'), { status: 2, stdout: '', stderr });
});
