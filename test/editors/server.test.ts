import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import anyTest from 'ava';
import { folderWith } from '../support/command.js';
import { startEditor } from '../support/editor.js';

const test = anyTest.serial;
const editor = await startEditor();
test.after.always(() => editor.stop());

const HEADER = `ruleset site for Network
  at spec.defaultNetwork.ovnKubernetesConfig
  when spec.defaultNetwork.type == "OVNKubernetes"

`;
/** It is not saved, and nor is any other rule file of its folder. */
const newFile = (t) => join(folderWith(t, {}), 'rules/site.rule');

test('a mistake is marked as it is typed, also with CRLF and wide characters, and cleared when it is fixed', async (t) => {
  const file = newFile(t);
  const text = `${HEADER}warn a: "😀" != "" and .genevePrt > 1 message "x"\n`.replaceAll('\n', '\r\n');
  t.deepEqual(await editor.type(file, text), [
    {
      range: { start: { line: 4, character: 24 }, end: { line: 4, character: 33 } },
      ...{ severity: 1, source: 'netrule', code: 'unknown-field' },
      message: 'unknown field `genevePrt`\ndid you mean `genevePort`?',
    },
  ]);
  t.deepEqual(await editor.type(file, text.replace('Prt', 'Port')), []);
});

for (const [typed, offered] of [
  ['require a: .|', 'genevePort'],
  ['require a: .ipsecConfig.mo|', 'mode'],
  ['freeze spec.|', 'serviceNetwork'],
  ['require a: all(pool in spec.clusterNetwork: pool.|', 'hostPrefix'],
  ['each pool in spec.clusterNetwork {\n  warn a: has(pool.|)\n}', 'cidr'],
  ['let a = facts.|', 'hostMTU'],
  ['let a = pools.|', 'families'],
  ['let a = over|', 'overlaps'],
  ['let mine = 1\nlet a = 1 + |', 'mine'],
  ['fre|', 'freeze'],
])
  test(`completion of ${JSON.stringify(typed)} offers ${offered}`, async (t) => {
    const items = await editor.ask('completion', newFile(t), `${HEADER}${typed}\n`);
    t.true(items.some(({ label }) => label === offered));
  });

test('hover gives a field’s type, default and change policy, and a function’s signature', async (t) => {
  const hover = async (text) => (await editor.ask('hover', newFile(t), HEADER + text))?.contents.value;
  t.deepEqual((await hover('let a = .gene|vePort')).split('\n\n'), [
    '`spec.defaultNetwork.ovnKubernetesConfig.genevePort: int`',
    'UDP port of the Geneve tunnels.',
    'Default: `6081`, or the applied value',
    'Change: frozen',
  ]);
  t.is(await hover('let a = low|er("A")'), '`lower(string): string`');
  t.is(await hover('let a = 1|1'), undefined);
});

for (const [typed, line] of [
  ['let a = .gene|vePort', /^field \.genevePort/],
  ['let a = spec.default|Network.type', /^field spec\.defaultNetwork:/],
  ['let a = facts.host|MTU', /^fact hostMTU/],
  ['let a = pools.po|ds', /^let pods/],
  ['include change.rem|oval(harm: "x")', /^# Warns when a field is removed/],
])
  test(`the definition of ${typed}`, async (t) => {
    const { uri, range } = await editor.ask('definition', newFile(t), HEADER + typed);
    t.regex(readFileSync(new URL(uri), 'utf8').split('\n')[range.start.line], line);
  });

test('a template is checked and completed in the scope of its ruleset', async (t) => {
  const text = 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a${{ .| }}\n';
  const folder = folderWith(t, { 'rules/site.rule': `${HEADER}deploy "a"\n`, 'templates/a/a.yaml': '' });
  const file = join(folder, 'templates/a/a.yaml');
  t.like(await editor.type(file, text.replace('|', 'mut')), [{ code: 'unknown-field' }]);
  t.true((await editor.ask('completion', file, text)).some(({ label }) => label === 'mtu'));
});

test('formatting lays a file out, and leaves one with a syntax error alone', async (t) => {
  t.like(await editor.ask('formatting', newFile(t), '|ruleset a\nlet   b=1'), [
    { newText: 'ruleset a\n\nlet b = 1\n' },
  ]);
  t.deepEqual(await editor.ask('formatting', newFile(t), '|ruleset a\nlet'), []);
});
