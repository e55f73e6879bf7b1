/** Each code, as an author reads it. Those of `netrule test` are in test/cli/authoring.test.ts, and most warnings in suspect.test.ts. */
import test from 'ava';
import { drawDiagnostics } from '../../src/report/rule-diagnostics.js';
import { compile, programOf } from '../../src/language/compile.js';
import { CODES } from '../../src/language/diagnostics.js';
import { checkUpgrade } from '../../src/language/lints/upgrade.js';
import { diagnosticsOf, filesOf } from '../support/rules.js';

const PORT = 'field spec.port: int\nmutable spec.port\n';
const FROZEN = 'field spec.port: int\nfreeze spec.port because "x"\n';
const MODE = 'field spec.mode: enum("Fast", "Slow")\nmutable spec.mode\n';
const holds = (condition, fields = PORT) => diagnosticsOf(`${fields}require ok: ${condition}\n  message "x"`);
const deploys = (text) => diagnosticsOf({ 'a.rule': 'image AGENT = "a"\ndeploy "a"', 'a/pod.yaml': text });
const upgrade = (old, now) =>
  checkUpgrade(programOf(filesOf({ 'old.rule': `ruleset a for Widget\n${old}` })), programOf(filesOf(now)));

const FOUND = {
  syntax: holds('true && false'),
  limit: holds(`${'9'.repeat(80)} > 0`),
  'unknown-field': holds('has(spec.prot)'),
  'unknown-fact': holds('has(facts.regoin)'),
  'unknown-function': holds('lenght("a") > 0'),
  'unknown-image': deploys('image: ${{ images.AGNET }}'),
  'unknown-name': holds('has(sepc.port)'),
  'unknown-value': holds('(spec.mode ?? "Fast") == "Slwo"', MODE),
  'type-mismatch': holds('30s > 30'),
  'bad-literal': holds('overlaps("10.0.0.0/8", "10.0.0.0/33")'),
  'maybe-absent': holds('spec.port > 0'),
  misplaced: holds('images.AGENT == "a"'),
  'missing-clause': diagnosticsOf('require ok: true'),
  'no-change-policy': diagnosticsOf('field spec.port: int'),
  'never-judged': diagnosticsOf(
    'ruleset a for Gadget\nresource Gadget {group: "a.b", versions: ["v1"]}\nfreeze spec because "x"',
  ),
  'frozen-default': diagnosticsOf(`${FROZEN}default spec.port = 80`),
  'two-writers': diagnosticsOf({ 'a.rule': `${PORT}default spec.port = 80`, 'b.rule': 'carry spec.port else 81' }),
  loosened: compile([
    ...filesOf('field spec.link.port: int\nfreeze spec.link.port because "x"'),
    { name: 'site.rule', origin: 'site', text: 'ruleset site for Widget\nfield spec.link: object\nmutable spec.link' },
  ]).diagnostics,
  cycle: diagnosticsOf(`${PORT}default spec.port = (spec.port ?? 0) + 1`),
  duplicate: diagnosticsOf('warn ok: true message "x"\nrequire ok: true message "x"'),
  'unused-let': diagnosticsOf('let spare = 1'),
  'missing-template': diagnosticsOf('deploy "agent"'),
  'bad-template': deploys('$iff: true'),
  'shell-injection': deploys('command:\n  - sh\n  - -c\n  - echo ${{ facts.region ?? "" }}'),
  'field-removed': upgrade(PORT, ''),
  'field-retyped': upgrade(PORT, PORT.replace('int', 'string')),
  'default-changed': upgrade(`${PORT}default spec.port = 80`, `${PORT}default spec.port = 81`),
  'freeze-loosened': upgrade(FROZEN, PORT),
};

const RENDERED = `
error[syntax]: unexpected \`&&\`
  ┌─ a.rule:4:18
 4│ require ok: true && false
  │                  ^^
  = help: write \`and\`

error[limit]: this number has more than 256 bits
  ┌─ a.rule:4:13
 4│ require ok: 99999999999999999999999999999999999999999999999999999999999999999999999999999999 > 0
  │             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  = help: use a smaller one

error[unknown-field]: unknown field \`prot\`
  ┌─ a.rule:4:22
 4│ require ok: has(spec.prot)
  │                      ^^^^
  = help: did you mean \`port\`?

error[unknown-fact]: unknown fact \`regoin\`
  ┌─ a.rule:4:23
 4│ require ok: has(facts.regoin)
  │                       ^^^^^^
  = help: did you mean \`region\`?

error[unknown-function]: unknown function \`lenght\`
  ┌─ a.rule:4:13
 4│ require ok: lenght("a") > 0
  │             ^^^^^^
  = help: did you mean \`length\`?

error[unknown-image]: unknown image \`AGNET\`
  ┌─ templates/a/pod.yaml:1:19
 1│ image: \${{ images.AGNET }}
  │                   ^^^^^
  = help: did you mean \`AGENT\`?

error[unknown-name]: unknown name \`sepc.port\`
  ┌─ a.rule:4:17
 4│ require ok: has(sepc.port)
  │                 ^^^^^^^^^
  = help: did you mean \`spec.port\`?

error[unknown-value]: unknown value \`Slwo\`
  ┌─ a.rule:4:38
 4│ require ok: (spec.mode ?? "Fast") == "Slwo"
  │                                      ^^^^^^
  = help: did you mean \`Slow\`?

error[type-mismatch]: \`>\` does not take duration and int
  ┌─ a.rule:4:13
 4│ require ok: 30s > 30
  │             ^^^^^^^^
  = help: give the number a unit, as in \`30s\` or \`5m\`

error[bad-literal]: \`10.0.0.0/33\` is not a CIDR
  ┌─ a.rule:4:36
 4│ require ok: overlaps("10.0.0.0/8", "10.0.0.0/33")
  │                                    ^^^^^^^^^^^^^
  = help: write it like 10.128.0.0/14 or fd01::/48

error[maybe-absent]: \`spec.port\` may be absent
  ┌─ a.rule:4:13
 4│ require ok: spec.port > 0
  │             ^^^^^^^^^
  = help: test \`has(spec.port)\` first, or give a fallback with \`??\`

error[misplaced]: only templates can read \`images\`
  ┌─ a.rule:4:20
 4│ require ok: images.AGENT == "a"
  │                    ^^^^^
  = help: a verdict must not depend on an image

error[missing-clause]: this \`require\` has no \`message\`
  ┌─ a.rule:2:1
 2│ require ok: true
  │ ^^^^^^^
  = help: add \`message "…"\`: it is what the administrator will read

error[no-change-policy]: \`spec.port\` has no change policy
  ┌─ a.rule:2:7
 2│ field spec.port: int
  │       ^^^^^^^^^
  = help: add \`freeze\`, \`guard\` or \`mutable\` for it

error[never-judged]: this \`freeze\` is never judged, since Gadget has no earlier version to compare with
  ┌─ a.rule:3:1
 3│ freeze spec because "x"
  │ ^^^^^^^^^^^^^^^^^^^^^^^
  = help: add \`guarded: true\` to the resource Gadget, so that each object is compared with its stored self

error[frozen-default]: \`spec.port\` is frozen, so a new default would be refused on every running cluster
  ┌─ a.rule:4:1
 4│ default spec.port = 80
  │ ^^^^^^^^^^^^^^^^^^^^^^
  = help: write \`carry PATH else VALUE\` in place of \`default\`

error[two-writers]: \`spec.port\` is also written by the \`default\` at a.rule:4
  ┌─ b.rule:2:1
 2│ carry spec.port else 81
  │ ^^^^^^^^^^^^^^^^^^^^^^^
  = help: to replace that default, write \`override PATH = VALUE because "…"\`

error[loosened]: declaring \`spec.link\` would let its removal lift a.port
  ┌─ site.rule:2:7
 2│ field spec.link: object
  │       ^^^^^^^^^
  = help: remove this statement; fields can be declared below it without one

error[cycle]: these fields are filled from one another: spec.port → spec.port
  ┌─ a.rule:4:1
 4│ default spec.port = (spec.port ?? 0) + 1
  │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  = help: read one of them with \`given(…)\`, which is there before any fill

error[duplicate]: \`a.ok\` is already defined
  ┌─ a.rule:3:1
 3│ require ok: true message "x"
  │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  = help: rename this one, or the one at a.rule:2

warning[unused-let]: \`spare\` is never used
  ┌─ a.rule:2:5
 2│ let spare = 1
  │     ^^^^^
  = help: use it or remove it

error[missing-template]: unknown template folder \`agent\`
  ┌─ a.rule:2:8
 2│ deploy "agent"
  │        ^^^^^^^
  = help: create templates/agent, with a .yaml file in it

error[bad-template]: unknown directive \`$iff\`
  ┌─ templates/a/pod.yaml:1:1
 1│ $iff: true
  │ ^^^^
  = help: did you mean \`$if\`?

error[shell-injection]: this puts free text into shell source
  ┌─ templates/a/pod.yaml:4:14
 4│   - echo \${{ facts.region ?? "" }}
  │              ^^^^^^^^^^^^^^^^^^
  = help: pass it in \`env\`, and write "$NAME" in the script

error[field-removed]: \`spec.port\` is gone, but running clusters may set it
  ┌─ old.rule:2:7
 2│ field spec.port: int
  │       ^^^^^^^^^
  = help: keep the field, with a \`warn\` that it has no effect; or give its successor an \`alias\`

error[field-retyped]: \`spec.port\` was int, and is now string
  ┌─ a.rule:2:7
 2│ field spec.port: string
  │       ^^^^^^^^^
  = help: keep the old type and add a \`require\`, which spares the clusters that already fail it

warning[default-changed]: \`spec.port\` had another default, so running clusters that omit it may change
  ┌─ a.rule:4:1
 4│ default spec.port = 81
  │ ^^^^^^^^^^^^^^^^^^^^^^
  = help: write \`carry PATH else VALUE\`, so that only new clusters get the new value

error[freeze-loosened]: \`spec.port\` is no longer frozen
  ┌─ a.rule:3:1
 3│ mutable spec.port
  │ ^^^^^^^^^^^^^^^^^
  = help: keep the \`freeze\`, unless running clusters can now take the change
`;

const ELSEWHERE = [
  'bad-case',
  'case-failed',
  'uncovered',
  'no-effect',
  'bad-default',
  'bad-object',
  'bad-resource',
  'foreign-syntax',
];

for (const code of CODES.filter((each) => !ELSEWHERE.includes(each))) {
  test(code, (t) => {
    const wanted = RENDERED.trim()
      .split('\n\n')
      .find((block) => block.includes(`[${code}]: `));
    t.is(drawDiagnostics(FOUND[code]).trimEnd(), wanted);
  });
}

const UPGRADES = [
  ['a new fallback for a carry', `${PORT}carry spec.port else 1`, `${PORT}carry spec.port else 2`, []],
  ['a default that becomes a carry', `${PORT}default spec.port = 1`, `${PORT}carry spec.port else 2`, []],
  ['a default that gets a name', `${PORT}default spec.port = 1`, `${PORT}let one = 1\ndefault spec.port = one`, []],
  ['a rename with an alias', PORT, 'field spec.socket: int alias port\nmutable spec.socket', []],
  ['a further enum value', MODE, MODE.replace('"Slow"', '"Slow", "Off"'), []],
  ['a new field with a default', '', `${PORT}default spec.port = 1`, []],
  ['a freeze that moves up', FROZEN, 'field spec.port: int\nfreeze spec because "x"', []],
  [
    'a carry that becomes a default',
    `${PORT}carry spec.port else 1`,
    `${PORT}default spec.port = 1`,
    ['default-changed'],
  ],
  ['a default that goes', `${PORT}default spec.port = 1`, PORT, ['default-changed']],
  [
    'a change in what a default uses',
    `${PORT}def f(n: int) = n + 1\ndefault spec.port = f(1)`,
    `${PORT}def f(n: int) = n + 2\ndefault spec.port = f(1)`,
    ['default-changed'],
  ],
  [
    'a change in the fallback of a fact that a default uses',
    `${PORT}fact usual: int = 1\ndefault spec.port = facts.usual`,
    `${PORT}fact usual: int = 2\ndefault spec.port = facts.usual`,
    ['default-changed'],
  ],
  [
    'another name for the record',
    'resource Gadget {group: "a.b", versions: ["v1"], record: "one"}',
    'resource Gadget {group: "a.b", versions: ["v1"], record: "two"}',
    ['freeze-loosened'],
  ],
  ['an enum value that goes', MODE, MODE.replace(', "Slow"', ''), ['field-retyped']],
  ['a field that becomes required', PORT, PORT.replace('int', 'int required'), ['field-retyped']],
  ['a freeze that gets a condition', FROZEN, `${FROZEN}  when facts.size > 1\nmutable spec.port`, ['freeze-loosened']],
  [
    'a whole object that goes',
    'field spec.a.b: int\nfield spec.a.c: int\nfreeze spec.a because "x"',
    '',
    ['field-removed'],
  ],
];

for (const [name, old, now, codes] of UPGRADES)
  test(`upgrading with ${name}`, (t) =>
    t.deepEqual(
      upgrade(old, now).map(({ code }) => code),
      codes,
    ));
