/** One mistake gives one diagnostic: each row breaks sound rules by one edit. */
import test from 'ava';
import { diagnosticsOf } from '../support/rules.js';
import { SOUND } from './sound.js';

const SCRIPT = '- exec agent --port ${{ .port }} "$NOTE"';
const COMMAND = `command: [sh, -c]\n      args:\n        ${SCRIPT}`;

// What is written, what it is changed to, the code, and what is underlined.
const MISTAKES = [
  ['require low:', 'require low', 'syntax', 'double'],
  ['require low:', 'requre low:', 'syntax', 'requre'],
  ['  require private', '  requre private', 'syntax', 'requre'],
  ['  message "{.port}', '  mesage "{.port}', 'syntax', 'mesage'],
  ['twice(1000) and', 'twice(1000) &&', 'syntax', '&&'],
  ['twice(1000) and', 'twice(1000 and', 'syntax', '1s'],
  ['not has(.note) or', '!has(.note) or', 'syntax', '!'],
  ['spec.mode == "Fast"', 'spec.mode = "Fast"', 'syntax', '='],
  ['"peers use it"', '"peers use it', 'syntax', 'peers use it'],
  ['"{.port} is high"', '"{.port is high"', 'syntax', 'is'],
  ['"{.port} is high"', '"{} is high"', 'syntax', '}'],
  ['"{.port} is high"', '"\\d is high"', 'syntax', '\\d'],
  ['is public"\n}', 'is public"', 'syntax', undefined],
  ['each peer in .peers {', 'each peer in .peers', 'syntax', '.peers'],
  ['each peer in .peers {', 'each peer of .peers {', 'syntax', 'of'],
  ['carry .port else 80', 'carry .port = 80', 'syntax', '='],
  ['carry .port else 80', 'carry .port else', 'syntax', 'else'],
  ['carry .port else 80', 'carry .port else 80;', 'syntax', ';'],
  ['carry .port else 80', '// the port\ncarry .port else 80', 'syntax', '/'],
  ['.port * 2', '.port * 1.5', 'syntax', undefined],
  ['.port * 2', '.port > 1 ? 2 : 3', 'syntax', '?'],
  ['let double', 'let message = 1\nlet double', 'syntax', 'message'],
  ['field .port: int', 'field .port int', 'syntax', 'int'],
  ['list<object>', 'list<object', 'syntax', 'key'],
  ['double < twice(1000)', '1 < double < 5', 'syntax', '<'],

  ['.period > previous(.period)', 'all(p in .peers: not changed(p.range))', 'misplaced', 'p.range'],
  ['.period > previous(.period)', 'all(p in .peers: p.name == previous(p.name))', 'misplaced', 'p.name'],
  ['n: int) = n * 2', 'n: int) = if changed(n) then 1 else 2', 'misplaced', 'n'],
  ['mutable .note', 'mutable .note\nfield .far: {port: int}\nmutable .far', 'no-change-policy', undefined],
  ['mutable .note', 'mutable .note\nroute r: true\n  step "x"\n    unset spec', 'misplaced', 'spec'],
  ['mutable .note', 'mutable .note\nroute r: true\n  drain\n  step "x"', 'misplaced', 'drain'],
  ['mutable .note', 'mutable .note\nroute r: true\n  step "x"\n    wait "y" until true within 5', 'type-mismatch', '5'],
  ['metadata:\n  name: link', 'metadata: { name: link, labels }', 'bad-template', 'labels'],

  ['carry .port', 'carry .prot', 'unknown-field', 'prot'],
  ['default .period', 'default .peroid', 'unknown-field', 'peroid'],
  ['default peer.range', 'default peer.rang', 'unknown-field', 'rang'],
  ['field .period', 'field .peroid', 'unknown-field', 'period'],
  ['freeze .port', 'freeze .prot', 'unknown-field', 'prot'],
  ['not has(.note)', 'not has(.noet)', 'unknown-field', 'noet'],
  ['at spec.link', 'at spec.lnik', 'unknown-field', 'spec.lnik'],
  ['when has(spec.link)', 'when has(spec.lnik)', 'unknown-field', 'lnik'],
  ['and spec.mode ==', 'and spec.mdoe ==', 'unknown-field', 'mdoe'],
  ['key name', 'key nmae', 'unknown-field', 'nmae'],
  ['each peer in .peers', 'each peer in .peer', 'unknown-field', 'peer'],
  ['spec.mode == "Fast"', 'spec.mode == "fast"', 'unknown-value', '"fast"'],
  ['facts.size', 'facts.sise', 'unknown-fact', 'sise'],
  ['facts.size', 'fcts.size', 'unknown-name', 'fcts.size'],
  ['length(.note)', 'lenght(.note)', 'unknown-function', 'lenght'],
  ['not has(.note)', 'not exists(.note)', 'unknown-function', 'exists'],
  ['twice(1000)', 'twise(1000)', 'unknown-function', 'twise'],
  ['low: double', 'low: doubel', 'unknown-name', 'doubel'],
  ['= .port * 2', '= port * 2', 'unknown-name', 'port'],
  ['link.double', 'link.doubel', 'unknown-name', 'link.doubel'],
  ['ruleset link for Widget', 'ruleset link for Widgit', 'unknown-name', 'Widgit'],
  ['ruleset link for Widget', 'ruleset link', 'misplaced', undefined],
  ['include bounds', 'include bound', 'unknown-name', 'bound'],
  ['(most: facts', '(mots: facts', 'unknown-name', 'mots'],
  ['field .port: int', 'field .port: integer', 'unknown-name', 'integer'],
  ['list<object>', 'list', 'type-mismatch', 'list'],
  ['.period > 1s', '.period > 1', 'type-mismatch', '.period > 1'],
  ['else 80', 'else "80"', 'type-mismatch', '"80"'],
  ['twice(1000)', 'twice(1, 2)', 'type-mismatch', 'twice(1, 2)'],
  ['not has(.note) or', 'not .note or', 'type-mismatch', '.note'],
  ['default .period = 30s', 'default .period = 7d', 'bad-literal', '7d'],
  ['contains("10.0.0.0/8"', 'contains("10.0.0/8"', 'bad-literal', '"10.0.0/8"'],
  ['length(.note) < 9', "matches(.note, '(a')", 'bad-literal', "'(a'"],
  ['not has(.note) or length', 'length', 'maybe-absent', '.note'],
  ['default .period = 30s\n', '', 'maybe-absent', '.period'],
  ['  when has(spec.link) and spec.mode == "Fast"\n  message', '  message', 'maybe-absent', 'link.double'],
  ['  because "peers use it"\n', '', 'missing-clause', 'freeze'],
  ['because "peers', 'message "peers', 'misplaced', 'message'],
  ['  at spec.link\n', '', 'misplaced', undefined],
  ['mutable .note\n', '', 'no-change-policy', '.note'],
  ['mutable .peers.*', '', 'no-change-policy', '.peers'],
  ['carry .port else 80', 'default .port = 80', 'frozen-default', 'default .port = 80'],
  ['mutable .period', 'default .period = 1m\nmutable .period', 'two-writers', 'default .period = 1m'],
  ['.port * 2', 'double * 2', 'cycle', 'double'],
  ['else 80', 'else double', 'cycle', 'carry .port else double'],
  ['warn brief', 'warn low', 'duplicate', undefined],
  ['ruleset mode ', 'ruleset link ', 'duplicate', 'link'],
  ['twice(1000)', '2000', 'unused-let', 'twice'],
  ['include bounds(most: facts.size) at .port', '', 'unused-let', 'bounds'],
  ['not has(.note)', '.note == null', 'type-mismatch', '.note == null'],
  ['length(.note)', '.note.length', 'unknown-field', 'length'],
  ['let double', 'let spec = 1\nlet double', 'duplicate', 'spec'],
  ['enum("Fast", "Slow")', 'enum()', 'missing-clause', 'enum()'],
  ['enum("Fast", "Slow")', 'enum("Fast", "Fast")', 'duplicate', '"Fast"'],
  ['def twice(n: int)', 'def other(a: int, a: int) = a\ndef twice(n: int)', 'duplicate', 'a'],
  ['field .note: string', 'field .other: int alias port\nfield .note: string', 'duplicate', '.other'],
  ['deploy "link"', 'deploy "lnik"', 'missing-template', '"lnik"'],

  ['images.AGENT', 'images.AGNET', 'unknown-image', 'AGNET'],
  ['${{ peer.name }}', '${{ peer.nmae }}', 'unknown-field', 'nmae'],
  ['${{ peer.name }}', '${{ peer.name }', 'bad-template', undefined],
  ['${{ peer.name }}', '{{ peer.name }}', 'bad-template', undefined],
  ['${{ peer.name }}', '${{ }}', 'syntax', undefined],
  ['${{ peer.name }}', '${{ previous(peer.name) ?? "" }}', 'misplaced', undefined],
  ['$for: peer in', '$fro: peer in', 'bad-template', '$fro'],
  ['$for: peer in', '$for: peer of', 'syntax', 'of'],
  ['$for: peer in .peers', '$for: peer in .port', 'type-mismatch', '.port'],
  ['$if: has(.note)', '$iff: has(.note)', 'bad-template', '$iff'],
  ['$if: has(.note)', '$if: has(.noet)', 'unknown-field', 'noet'],
  ['$if: has(.note)', '$if: .note', 'type-mismatch', '.note'],
  ['$if: has(.note)', '$if:', 'bad-template', undefined],
  ['$if: has(.note)', '$else: 1', 'bad-template', undefined],
  ['$if: has(.note)', 'other: 1', 'maybe-absent', '.note'],
  ['link/_env.yaml', 'link/env.yaml', 'missing-template', 'link/env.yaml'],
  ['${{ string(.period) }}', '[1]', 'bad-template', undefined],
  ['value: ${{ period }}', '$include: link/_env.yaml', 'cycle', 'link/_env.yaml'],
  ['kind: Pod', 'kind: Pod: x', 'bad-template', undefined],

  ...[
    [SCRIPT, '- exec agent ${{ peer.name }}'],
    [SCRIPT, '- ${{ "agent " + upper(peer.name) }}'],
    [SCRIPT, '- agent ${{ facts.region ?? "" }}'],
    [SCRIPT, '- agent ${{ toJSON(peer) }}'],
    [SCRIPT, '- agent $(NOTE)'],
    [SCRIPT, '- |\n          set -e\n          agent ${{ peer.name }}'],
    [SCRIPT, '- $if: .port > 1\n          $then: agent\n          $else: agent ${{ peer.name }}'],
    [SCRIPT, '- $with: { who: "a${{ peer.name }}" }\n          $if: "true"\n          $then: agent ${{ who }}'],
    [COMMAND, 'command: [/usr/bin/env, bash, -euo, pipefail, -c, "agent ${{ peer.name }}"]'],
    [COMMAND, 'command: [bash, -c, -o, pipefail, "agent ${{ peer.name }}"]'],
    [COMMAND, 'command: [bash, -ceo, pipefail, "agent ${{ peer.name }}"]'],
    [
      COMMAND,
      '$with: { run: \'${{ {command: ["sh", "-c", peer.name]} }}\' }\n      livenessProbe:\n        exec: ${{ run }}',
    ],
    [COMMAND, 'command: [chroot, /host, /bin/sh, -Eec, --, "agent ${{ peer.name }}"]'],
    [COMMAND, 'command: ${{ ["sh", "-c"] + ["agent {peer.name}"] }}'],
    [COMMAND, 'command: ${{ if .port > 1 then ["agent"] else ["sh", "-c", peer.name] }}'],
    [COMMAND, 'command: [sh, -c, \'exec "$@"\', name, sh, -c, "${{ peer.name }}"]'],
    [COMMAND, 'livenessProbe: { exec: { command: [sh, -c, "ping ${{ peer.name }}"] } }'],
    [COMMAND, 'lifecycle: \'${{ {preStop: {exec: {command: ["sh", "-c", peer.name]}}} }}\''],
    [COMMAND, 'start.sh: agent ${{ peer.name }}'],
    [COMMAND, 'start: "#!/bin/bash\\nagent ${{ peer.name }}"'],
  ].map(([from, to]) => [from, to, 'shell-injection', undefined]),
];

function edited(from, to) {
  const [name, text] = Object.entries(SOUND).find(([, each]) => each.includes(from));
  return diagnosticsOf({ ...SOUND, [name]: text.replace(from, () => to) });
}

test('the rules are sound as they stand', (t) => t.deepEqual(diagnosticsOf(SOUND), []));

for (const [from, to, code, marked] of MISTAKES) {
  test(`${JSON.stringify(to)} for ${JSON.stringify(from.slice(0, 30))}`, (t) => {
    const found = edited(from, to);
    const said = found.map(({ file, line, message }) => `${file}:${line}: ${message}`).join('\n');
    t.deepEqual(
      found.map((each) => each.code),
      [code],
      said,
    );
    const [{ text, column, endColumn }] = found;
    if (marked) t.is(text.slice(column - 1, endColumn - 1), marked, said);
  });
}

test('text that reaches a program as an argument, and values that are not free text, are no injection', (t) => {
  for (const command of [
    'command: [sh, -c, \'agent "$1"\', name, "${{ peer.name }}"]',
    'command: [agent, -c, "${{ peer.name }}"]',
    'command: [sh, -c, "agent ${{ peer.range }} ${{ .period }} ${{ spec.mode }} ${{ sha256(peer.name) }}"]',
  ])
    t.deepEqual(edited(COMMAND, command), [], command);
});

test('habits from other languages are answered in this one', (t) => {
  const habits = {
    '10.0.0.0/8': 'numbers are whole, and an address goes in quotes',
    '“a”': 'write straight quotes: "…"',
    'len([1])': 'did you mean `length` or `count`?',
    'spec.mode.lower()': 'write `lower(value, …)`: values have no methods',
    True: 'did you mean `true`?',
  };
  for (const [written, advice] of Object.entries(habits)) t.like(edited('.port * 2', written), [{ advice }]);
});

test('several syntax errors show in one run', (t) => {
  const text = SOUND['link.rule'].replace('else 80', '= 80').replace('private:', 'private').replace('brief:', 'brief');
  t.deepEqual(
    diagnosticsOf({ ...SOUND, 'link.rule': text }).map(({ line }) => line),
    [6, 25, 35],
  );
});

test('a syntax error hides no mistake in other statements, files or templates', (t) => {
  const found = diagnosticsOf({
    ...SOUND,
    'link.rule': SOUND['link.rule'].replace('require low:', 'require low').replace('length(.note)', 'length(.nite)'),
    'mode.rule': SOUND['mode.rule'].replace('mutable spec.link', ''),
    'link/_env.yaml': SOUND['link/_env.yaml'].replace('period', 'perod'),
  });
  t.deepEqual(
    found.map(({ file, code }) => `${file} ${code}`),
    [
      'link.rule syntax',
      'link.rule unknown-field',
      'mode.rule no-change-policy',
      'templates/link/_env.yaml unknown-name',
    ],
  );
});
