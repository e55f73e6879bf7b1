/** netrule as others get it: packed, installed from git, and as the files of its image. */
import { execFile } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import anyTest from 'ava';
import memoize from 'lodash/memoize.js';
import { parse, parseAllDocuments } from 'yaml';
import { version } from '../../src/rulebook/version.js';
import { findNode } from '../../tools/control-plane/programs.js';
import { spawnOperator } from '../../tools/local-cluster.js';
import { eventually } from '../support/eventually.js';
import { OVN_CONFIG, startCluster } from '../support/operator.js';

const test = anyTest.serial;
const SAMPLE = resolve('manifests/samples/network.yaml');
const CERTIFICATE = { ...OVN_CONFIG, kind: 'Secret', name: 'ovn-cert' };
const scratch = mkdtempSync(join(tmpdir(), 'netrule-package-'));
const run = async (program, args, cwd = scratch) =>
  (await promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 26 })).stdout;
const NODES = { 'this Node': process.execPath, 'Node 24': await findNode(24) };

let cluster;
test.before(async () => {
  cluster = await startCluster();
  await cluster.kubectl(['apply', '-f', SAMPLE]);
});
test.after.always(async () => {
  await cluster?.stop();
  rmSync(scratch, { recursive: true });
});

/** A project that has installed netrule from one of the `SOURCES`. */
const installed = memoize(async (name) => {
  const source = await SOURCES[name]();
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"type":"module"}');
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', source], project);
  return project;
});

/** A repository of the files as they are now, committed or not. Nothing is installed or built in it. */
const freshClone = memoize(async () => {
  const repository = join(scratch, 'repository');
  const files = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], process.cwd());
  const deleted = (await run('git', ['ls-files', '-z', '--deleted'], process.cwd())).split('\0');
  for (const file of files.split('\0').filter((each) => !deleted.includes(each))) cpSync(file, join(repository, file));
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'test']])
    await run('git', args, repository);
  return repository;
});

const SOURCES = {
  async tarball() {
    await run('npm', ['pack', '--prefer-offline', '--pack-destination', scratch], await freshClone());
    return join(scratch, `netrule-${version()}.tgz`);
  },
  git: async () => `git+file://${await freshClone()}`,
};

/** The operator shows that it works by bringing back an object, and a certificate, which loads its largest libraries. */
async function operates(t, kubeconfig, options) {
  for (const ref of [OVN_CONFIG, CERTIFICATE]) await cluster.admin.delete(ref);
  const operator = spawnOperator(kubeconfig, { ...options, args: ['--health-address=0'] });
  try {
    for (const ref of [OVN_CONFIG, CERTIFICATE]) await cluster.exists(ref);
    const lines = operator
      .output()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const { health } = lines.find((line) => line.health);
    t.regex(health, /^http:\/\/127\.0\.0\.1:/);
    await eventually(async () => (await fetch(`${health}/readyz`)).ok);
    return readFileSync(`/proc/${operator.pid}/status`, 'utf8');
  } finally {
    await operator.stop();
  }
}

for (const name of Object.keys(SOURCES)) {
  for (const [label, node] of Object.entries(NODES)) {
    (node ? test : test.skip)(`installed from ${name}, it works on ${label}`, async (t) => {
      const project = await installed(name);
      const bin = (command) => join(project, 'node_modules/.bin', command);
      const netrule = (...args) => run(node, [bin('netrule'), ...args], project);
      t.is(await netrule('--version'), `${version()}\n`);
      t.is(JSON.parse(await netrule('check', SAMPLE, '--format=json')).verdict, 'accepted');
      t.true(
        parseAllDocuments(await netrule('render', '--config', SAMPLE)).some(
          (each) => each.getIn(['metadata', 'name']) === 'ovnkube-node',
        ),
      );
      await t.notThrowsAsync(run(node, [bin('rule-lint'), resolve('examples/lldp')], project));
      await t.notThrowsAsync(netrule('fmt', '--check', resolve('examples/site')));

      const config = JSON.stringify(parse(readFileSync(SAMPLE, 'utf8')));
      const script = `import { loadRules, evaluate } from 'netrule'; console.log(evaluate(await loadRules(), { config: ${config} }).verdict);`;
      t.is(await run(node, ['--input-type=module', '-e', script], project), 'accepted\n');
      await operates(t, cluster.operatorKubeconfig, { command: [node, bin('netrule')] });
    });
  }
}

test('its type declarations compile, and catch a mistake', async (t) => {
  const project = await installed('tarball');
  const use = (verdict) =>
    `import { evaluate, loadRules } from 'netrule';\nevaluate(await loadRules(), { config: {} }).verdict === '${verdict}';\n`;
  writeFileSync(join(project, 'right.ts'), use('accepted'));
  writeFileSync(join(project, 'wrong.ts'), use('approved'));
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', 'right.ts', 'wrong.ts'];
  const { stdout } = await t.throwsAsync(
    run(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...flags], project),
  );
  t.regex(stdout, /^wrong.ts\(2,1\): error TS2367[^\n]*\n$/);
});

(process.getuid() === 0 ? test : test.skip)('the files of the image start the operator as its user', async (t) => {
  const stage = readFileSync('Containerfile', 'utf8')
    .split(/^FROM /m)
    .at(-1);
  const root = join(scratch, 'image');
  for (const [, from, to] of stage.matchAll(/^COPY --from=build \/src\/(\S+) (\S+)$/gm))
    cpSync(from, join(root, to), { recursive: true });
  const uid = Number(/^USER (\d+)$/m.exec(stage)[1]);
  const [, ...words] = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(stage)[1]);
  const node = join(root, 'bin/node');
  mkdirSync(dirname(node));
  cpSync(process.execPath, node, { dereference: true });
  const kubeconfig = join(root, 'kubeconfig');
  writeFileSync(
    kubeconfig,
    await cluster.kubectl(['--kubeconfig', cluster.operatorKubeconfig, 'config', 'view', '--flatten']),
  );
  chmodSync(scratch, 0o755);
  const command = [node, ...words.map((word) => (word.startsWith('/') ? join(root, word) : word))];
  t.regex(await operates(t, kubeconfig, { command, uid }), /^Uid:\s+65532\s/m);
});
