/** netrule and the real kubectl read the same YAML, and must get the same values. */
import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import test from 'ava';
import fc from 'fast-check';
import { parseDocuments } from '../../src/input/documents.js';
import { findControlPlane } from '../../tools/control-plane/programs.js';

const { kubectl } = await findControlPlane();
const around = (body) => `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\n${body}\n`;
const ours = (body) => parseDocuments('f.yaml', around(body))[0].value;

function theirs(body) {
  const args = ['patch', '--local', '--filename=-', '--type=merge', '--patch={}', '--output=json'];
  const { stdout, stderr } = spawnSync(kubectl, args, {
    input: around(body),
    encoding: 'utf8',
    env: { KUBECONFIG: devNull },
  });
  return stdout ? JSON.parse(stdout) : stderr;
}

for (const [name, body] of Object.entries({
  'merge keys': `
after: {a: 1, <<: {a: 2}}
before: {<<: {a: 2}, a: 1}
two: {<<: {a: 1, b: 1}, <<: {a: 2}}
list: {a: 0, <<: [{a: 1}, {a: 2, b: 2}]}
nested: {<<: {a: 1, <<: {a: 2}}}
quoted: {"<<": {a: 1}}
tagged: [{!!merge <<: {a: 1}}, {! <<: {a: 1}}, {!!str <<: {a: 1}}]
value: <<`,
  'aliases as keys, and anchors on keys': 'k: &k name\ns: {*k : 1}\nm: &m <<\nt: {*m : {a: 1}}\n&key foo: 1\nu: *key',
  'keys that are not text': 's: {on: 1, n: 2, 010: 3, 1.50: 4, 0x10: 5, 1e3: 6, 2024-05-02: 7, "yes": 8}',
  numbers: `s: [0o17, 0O17, -0o17, 0x1F, 0X1F, 0b11, 0B11, 0b-1, 017, 08, 09.5, 1_0, _1, 1_, 0x_f, 1e3, 1.e3, .5, -.5, 1., ., e3,
    1e, 0x, 0o8, ._5, .5_0, 0x1p2, 1e999, -0, 00, +1, 1:30, 0xFFFFFFFFFFFFFFFFF, 1.2.3, 10.0.0.0/8]`,
  words:
    's: [y, Y, n, N, yEs, YES, On, oN, TRUE, tRUE, Null, nULL, ~, =, 2024-05-02, 2024-05-02T10:00:00Z, 02:00:00:00:00:01]',
  tags: `s: [!!str 1, !!int "2", !!float "3", !!bool "yes", !!null "", !!binary aGk=, !own 5, ! 6, !!timestamp 2024-05-02,
    !!set {a}, !!omap [a: 1], !own {a: 1}, !!int 0o17]`,
  'text over several lines':
    "a: |\n  x\n   y\n\nb: >-\n  x\n  y\n\n  z\nc: |+\n  x\n\nd: \"x\\\n  y\\t\\x41\"\ne: x\n  y\nf: 'it''s'\ng:",
})) {
  test(`${name} read as kubectl reads them`, (t) => void t.deepEqual(ours(body), theirs(body)));
}

test('random words that look like numbers read as kubectl reads them', (t) => {
  const word = fc.string({ unit: fc.constantFrom(...'0001789_.+-xobeEXf'), minLength: 1, maxLength: 6 });
  const words = fc.sample(word, { seed: 16, numRuns: 5000 }).filter((each) => each !== '-');
  const body = words.map((each, at) => `k${at}: ${each}`).join('\n');
  const [mine, other] = [ours(body), theirs(body)];
  t.is(other.kind, 'Sample');
  t.deepEqual(
    words.filter((_, at) => mine[`k${at}`] !== other[`k${at}`]),
    [],
  );
});

for (const [name, body, message] of [
  ['text after an end marker', 'a: 1\n...\nb: 2', /:6:1: kubectl ignores what follows/],
  ['a hidden line break in a comment', '# note\u2028b: 2', /:4:7: .*end of a line/],
  ['an address that ends with a colon, in brackets', 'a: [fd00::]', /:4:5: .*put it in quotes/],
  ['the same in braces', 'a: {b: fd00::}', /:4:\d+: .*put it in quotes/],
  ['two spellings of one key', 'a: {on: 1, yes: 2}', /duplicate key "true"/],
  ['a key that is a list', 'a: {[b]: 1}', /a key must be text/],
  ['a value that does not fit its tag', 'a: !!int b', /not of the type/],
]) {
  test(`${name} is refused with its cause`, (t) => void t.throws(() => ours(body), { name: 'InputError', message }));
}
