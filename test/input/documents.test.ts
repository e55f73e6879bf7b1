import test from 'ava';
import { stringify } from 'yaml';
import { explain } from '../../src/report/explanation.js';
import { parseDocuments } from '../../src/input/documents.js';
import { decode, INPUT_LIMITS } from '../../src/input/text.js';
import { annotate, decisionJson } from '../../src/report/verdict.js';
import { judgeEach, judgeOne, network, ovn, rules } from '../support/judging.js';

const HEAD = 'apiVersion: operator.openshift.io/v1\nkind: Network\nmetadata: {name: cluster}\n';
const CLEAN = `# réseau\n${stringify(network(ovn({ mtu: 1300 })))}`;
const valuesOf = (text) => parseDocuments('f.yaml', text).map(({ value }) => value);
const utf16 = (text) => Buffer.from(text, 'utf16le');

for (const [name, bytes] of Object.entries({
  'a byte order mark': Buffer.from(`\uFEFF${CLEAN}`),
  CRLF: Buffer.from(CLEAN.replaceAll('\n', '\r\n')),
  'UTF-16': utf16(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`),
  'UTF-16 with no mark': utf16(CLEAN),
  'big-endian UTF-16': utf16(`\uFEFF${CLEAN}`).swap16(),
})) {
  test(`${name} reads as a clean file does`, (t) => void t.is(decode('f.yaml', bytes), CLEAN));
}

test('scalars read as kubectl reads them', (t) => {
  t.deepEqual(valuesOf('a: yes\nb: 02:00:00:00:00:01\nc: 2024-05-02\nd: 1_400\non: "on"\ne: .inf'), [
    { a: true, b: '02:00:00:00:00:01', c: '2024-05-02', d: 1400, true: 'on', e: '.inf' },
  ]);
});

test('documents, Lists and JSON indented with tabs all give their objects', (t) => {
  const list = JSON.stringify({ kind: 'List', items: [{ a: 1 }, { b: 2 }] }, null, '\t');
  t.deepEqual(valuesOf(list), [{ a: 1 }, { b: 2 }]);
  t.deepEqual(valuesOf('---\n# nothing\n---\na: 1\n...\n---\n- b: 2\n'), [{ a: 1 }, { b: 2 }]);
});

test('a key beats a merge above it, an earlier merged map beats a later, and an alias means the last anchor', (t) => {
  const [{ c, e }] = valuesOf('a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {<<: [*a, *b], p: 0}\nd: &a 5\ne: *a');
  t.deepEqual({ c, e }, { c: { p: 0, q: 1, r: 2 }, e: 5 });
});

test('a finding on a merged value points at the anchor that holds it', (t) => {
  const judgement = judgeOne(
    `x-ovn: &ovn\n  genevePort: 70000\n${HEAD}spec:\n  defaultNetwork:\n    type: OVNKubernetes\n    ovnKubernetesConfig:\n      <<: *ovn\n`,
  );
  const [finding] = judgement.decision.findings;
  t.is(finding.rule, 'ovn.overlay.portRange');
  t.like(annotate(judgement, finding), { line: 2, column: 15, endColumn: 20, text: '  genevePort: 70000' });
});

test('__proto__ is a key like any other', (t) => {
  const [value] = valuesOf('__proto__: {polluted: true}');
  t.deepEqual([Object.keys(value), value.polluted], [['__proto__'], undefined]);
});

const bomb = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${`*k${at}, `.repeat(9)}]`).join('\n');

for (const [name, text, message] of [
  [
    'a duplicate key',
    `${HEAD}spec:\n  logLevel: Debug\n  logLevel: Trace`,
    /:6:3: duplicate key "logLevel", first on line 5/,
  ],
  ['two documents run together', HEAD + HEAD, /:4:1: duplicate key .* put --- between/],
  ['a tab', `${HEAD}spec:\n\tlogLevel: Debug`, /:5:1: a tab is used for indentation/],
  ['a no-break space', `${HEAD}spec:\n\u00a0\u00a0logLevel: Debug`, /:5:1: this is a no-break/],
  ['a no-break space after a dashed key', 'cluster-cidr:\u00a010.0.0.0/8', /:1:14: this is a no-break/],
  ['another encoding', decode('f', Buffer.from(`${HEAD}# caf\xe9`, 'latin1')), /:4:6: this is not UTF-8/],
  ['a template', `${HEAD}spec:\n  {{- if .Values.debug }}\n  logLevel: Debug`, /:5:\d+: .*placeholder/],
  ['a Markdown fence', `\`\`\`yaml\n${HEAD}\`\`\``, /:1:1: .*Markdown/],
  ['an alias with no anchor', `${HEAD}spec: *base`, /:4:7: this alias has no anchor/],
  ['an alias bomb', `k0: &k0 x\n${bomb}`, /exceeds the limit of 500000 values/],
  ['an alias inside its own anchor', 'a: &a [*a]', /deeper than the limit of 100/],
  ['deep nesting', '['.repeat(20_000), /deeper than the limit of 100/],
  ['a list of a million items', `[${'1,'.repeat(1e6)}]`, /limit of 200000 lines, items and brackets/],
  ['a wrong version', HEAD.replace('/v1', '/v2'), /:1:1: .*apiVersion: operator.openshift.io\/v1/],
  ['a misspelt kind', HEAD.replace('Network', 'network'), /misspelt; write kind: Network/],
]) {
  test(`${name} is refused with its place and cause`, (t) => {
    t.throws(() => judgeEach([text]), { name: 'InputError', message });
  });
}

test('an oversized file is refused before it is read', (t) => {
  t.throws(() => decode('f.yaml', new Uint8Array(INPUT_LIMITS.bytes + 1)), { message: /f.yaml: .* limit of 3 MiB/ });
});

const mtu = (text) => `${HEAD}spec: {defaultNetwork: {type: OVNKubernetes, ovnKubernetesConfig: {mtu: ${text} }}}`;

for (const [name, text, verdict, cause] of [
  ['a quoted number', mtu('"1400"'), 'rejected', /remove the quotes/],
  ['a leading zero', mtu('01400'), 'rejected', /octal number, 768/],
  ['a shell placeholder', mtu('$MTU'), 'rejected', /placeholder/],
  ['a Helm placeholder', mtu('{{ .Values.mtu }}'), 'rejected', /placeholder/],
  [
    'a placeholder for a name',
    `${HEAD}spec: {defaultNetwork: {type: $PLUGIN}}`,
    'rejected',
    /\$PLUGIN is a placeholder/,
  ],
  [
    'full-width letters',
    `${HEAD}spec: {defaultNetwork: {type: ＯＶＮKubernetes}}`,
    'accepted',
    /did you mean OVNKubernetes/,
  ],
  ['a field of the other Network', `${HEAD}spec: {networkType: X}`, 'accepted', /is a field of Network.config/],
  ['another name', HEAD.replace('cluster', 'default'), 'rejected', /only the Network named cluster/],
  ['an empty name', HEAD.replace('cluster', ''), 'rejected', /only the Network named cluster/],
  ['a field outside spec', `${HEAD}spec:\nlogLevel: Debug`, 'rejected', /logLevel is outside spec/],
  ['a misspelt spec', `${HEAD}Spec: {logLevel: Debug}`, 'rejected', /Spec has no effect/],
]) {
  test(`${name} gets a finding that names the cause`, (t) => {
    const judgement = judgeOne(text);
    t.is(judgement.decision.verdict, verdict);
    t.regex(explain(rules, judgement), cause);
  });
}

const SECRET = 'hunter2';
const INSTALL = { pullSecret: `{"auth":"${SECRET}"}`, networking: { serviceNetwork: ['172.30.0.1/16'] } };

for (const [name, text] of Object.entries({
  'on the same line of JSON': JSON.stringify({ ...INSTALL, platform: { vsphere: { password: SECRET } } }),
  'in another item of a List': JSON.stringify({
    kind: 'List',
    items: [network({ logLevel: 'Loud' }), { kind: 'Secret', data: { token: SECRET } }].reverse(),
  }),
  'in a comment': `networking:\n  serviceNetwork: [172.30.0.1/16] # ${SECRET}`,
  'indented too little': `baseDomain: a\nplatform:\n  vsphere:\n  password: ${SECRET}`,
  'indented too far': `networking:\n  machineNetwork:\n  - cidr: 10.0.0.1/8\n    pullSecret: ${SECRET}`,
  'where a list is wanted': `networking:\n  serviceNetwork: '${INSTALL.pullSecret.replace('auth', 'auths')}'`,
  'under the spec of a Network': stringify(network({ pullSecret: SECRET, logLevel: 'Loud' })),
})) {
  test(`a secret ${name} is not printed`, (t) => {
    const judgement = judgeOne(text);
    t.is(judgement.decision.verdict, 'rejected');
    t.notRegex(explain(rules, judgement) + JSON.stringify(decisionJson(judgement)), new RegExp(SECRET));
  });
}

test('a syntax error never quotes the text', (t) => {
  for (const line of [
    `pullSecret: {"a":1}${SECRET}`,
    `pullSecret: "\\${SECRET}"`,
    `pullSecret: |${SECRET}`,
    `x: *${SECRET}`,
  ])
    t.notRegex(t.throws(() => judgeEach([`baseDomain: a\n${line}`])).message, new RegExp(SECRET));
});
