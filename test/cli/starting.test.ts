/** The stored program never hides an edit to the rules, and output is whole wherever it goes. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';

const SAMPLE = join(PACKAGE_ROOT, 'manifests/samples/network.yaml');

/** Runs a shell line in which `netrule` is the command of the package at `root`. */
const shell = (line, root = PACKAGE_ROOT, flags = '') =>
  spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', `netrule() { "$NODE" ${flags} "$BIN" "$@"; }; ${line}`], {
    ...{ cwd: PACKAGE_ROOT, encoding: 'utf8', maxBuffer: 2 ** 26 },
    env: { PATH: process.env.PATH, NODE: process.execPath, BIN: join(root, 'dist/netrule.js'), SAMPLE },
  });

/** Checks the sample, from standard input, with a copy of the package that `change` has been at. */
function checkAfter(t, change) {
  const root = mkdtempSync(join(tmpdir(), 'netrule-copy-'));
  t.teardown(() => rmSync(root, { recursive: true }));
  for (const name of ['package.json', 'dist', 'rules', 'templates'])
    cpSync(join(PACKAGE_ROOT, name), join(root, name), { recursive: true });
  change((path) => join(root, path));
  return shell('netrule check - --format json < "$SAMPLE"', root);
}

const portOf = ({ stdout }) => JSON.parse(stdout).expressed.defaultNetwork.ovnKubernetesConfig.genevePort;

test('an edit to a built-in rule counts, even if the file keeps its length', (t) => {
  const result = checkAfter(t, (at) => {
    const file = at('rules/network/ovn/overlay.rule');
    writeFileSync(file, readFileSync(file, 'utf8').replace('else 6081', 'else 6099'));
  });
  t.is(portOf(result), 6099);
});

test('a new built-in rule file counts', (t) => {
  const text = 'ruleset added for Network\nrequire never: spec.logLevel == "Trace" message "x"';
  const { stdout } = checkAfter(t, (at) => writeFileSync(at('rules/network/added.rule'), text));
  t.true(JSON.parse(stdout).findings.some(({ rule }) => rule === 'added.never'));
});

test('a deleted built-in rule file counts', (t) => {
  const { status, stderr } = checkAfter(t, (at) => rmSync(at('rules/network/ovn/overlay.rule')));
  t.is(status, 2);
  t.regex(stderr, /genevePort/);
});

test('output is whole on a pipe that does not block', (t) => {
  const render = 'netrule render --config manifests/samples/network.yaml --fact hostMTU=1500';
  const whole = shell(render).stdout;
  t.true(whole.length > 2 ** 16, 'it fits in a pipe');
  // Node makes a pipe non-blocking once it has a stream for it, and `read` takes one byte at a time.
  const slowly = `${render} | while IFS= read -r line; do printf '%s\\n' "$line"; done`;
  t.is(shell(slowly, PACKAGE_ROOT, '--import "data:text/javascript,process.stdout"').stdout, whole);
});

test('a reader that stops early is no error, and a full disk is', (t) => {
  t.like(shell('netrule render --config manifests/samples/network.yaml --fact hostMTU=1500 | head -c 1'), {
    status: 0,
    stderr: '',
  });
  const { status, stderr } = shell('netrule check "$SAMPLE" > /dev/full');
  t.is(status, 2);
  t.regex(stderr, /^error: ENOSPC[^\n]*\n$/);
});
