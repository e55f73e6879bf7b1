/** Repositories of several clusters, built by the real kubectl and kustomize, and compared by the real git. */
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import test from 'ava';
import { stringify } from 'yaml';
import { findControlPlane, findProgram } from '../../tools/control-plane/programs.js';
import { folderWith, NETRULE, runNetrule, writeFiles } from '../support/command.js';
import { under } from '../support/repository.js';
import { addons, fragment, network, ovn } from '../support/judging.js';

const KUBECTL = dirname((await findControlPlane()).kubectl);
const PATH = `${KUBECTL}${delimiter}${process.env.PATH}`;
const KUSTOMIZE = await findProgram('kustomize');

const port = (genevePort) => fragment(ovn({ genevePort }));
const BASE = { 'base/kustomization.yaml': { resources: ['network.yaml'] }, 'base/network.yaml': network() };
const overlay = (name, patch) =>
  under(`clusters/${name}`, {
    'kustomization.yaml': { resources: ['../../base'], patches: [{ path: 'patch.yaml' }] },
    'patch.yaml': patch,
  });
const FLEET = { ...BASE, ...overlay('east', port(7001)), ...overlay('west', port(7002)) };
const check = (t, files, line, env = { PATH: KUBECTL }) => runNetrule(folderWith(t, files), `check ${line}`, env);

for (const [program, path] of [
  ['kubectl', KUBECTL],
  ['kustomize', KUSTOMIZE && dirname(KUSTOMIZE)],
]) {
  const run = path ? test : test.skip;
  run(`${program} builds each overlay, which is compared with its own earlier version`, (t) => {
    const files = { ...under('old', FLEET), ...under('new', { ...FLEET, ...overlay('east', port(7002)) }) };
    const { status, stdout } = check(t, files, 'new --applied old --format json --fact hostMTU=1500', { PATH: path });
    const [east, west, third] = JSON.parse(stdout);
    t.deepEqual([status, third], [1, undefined]);
    t.like(west, { cluster: 'new/clusters/west', verdict: 'accepted', findings: { length: 0 } });
    t.like(east, {
      cluster: 'new/clusters/east',
      findings: [{ previous: 7001, location: { file: 'new/clusters/east/patch.yaml', line: 8 } }],
    });
  });

  run(`${program} runs no plugin, and the overlay that needs one is not judged`, (t) => {
    const plugin = {
      apiVersion: 'example.com/v1',
      kind: 'Own',
      metadata: { name: 'own', annotations: { 'config.kubernetes.io/function': 'exec: {path: ./plugin.sh}' } },
    };
    const folder = folderWith(t, {
      ...FLEET,
      ...under('clusters/north', {
        'kustomization.yaml': { resources: ['../../base'], transformers: ['own.yaml'] },
        'own.yaml': plugin,
        'plugin.sh': '#!/bin/sh\n: > ran\n',
      }),
    });
    chmodSync(join(folder, 'clusters/north/plugin.sh'), 0o755);
    const { status, stdout, stderr } = runNetrule(folder, 'check .', { PATH: path });
    t.is(status, 2);
    t.regex(stdout, /^accepted .*clusters\/east[^]*could not be built: clusters\/north/);
    t.regex(stderr, new RegExp(`^clusters/north/kustomization.yaml: error.*: ${program} .*plugin`));
    t.false(existsSync(join(folder, 'clusters/north/ran')));
  });
}

test('without kustomize and kubectl, nothing is judged', (t) => {
  const { status, stdout, stderr } = check(t, FLEET, '.', {});
  t.is(status, 2);
  t.notRegex(stdout, /accepted/);
  t.regex(stderr, /neither kustomize nor kubectl is on the PATH/);
});

test('a finding points at the base, the component or the patch that holds the value', (t) => {
  const target = { kind: 'Network' };
  const operation = (path, value) => [{ op: 'add', path, value }];
  const uses = (more) => ({ resources: ['../base'], ...more });
  const { stdout } = check(
    t,
    {
      ...BASE,
      'base/network.yaml': network({ color: 'blue' }),
      'loud/kustomization.yaml': {
        kind: 'Component',
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        patches: [{ path: 'loud.yaml' }],
      },
      'loud/loud.yaml': fragment({ logLevel: 'Loud' }),
      'a/kustomization.yaml': uses({ components: ['../loud'] }),
      'b/kustomization.yml': uses({ patches: [{ target, path: 'ops.json' }] }),
      'b/ops.json': operation('/spec/serviceNetwork/-', 'wrong'),
      'c/Kustomization': uses({ patches: [{ target, patch: stringify(operation('/spec/logLevel', 'Loud')) }] }),
      'd/kustomization.yaml': uses({
        patches: [
          {
            target,
            patch: '- {op: add, path: /spec/logLevel, value: x}\n- {op: copy, from: /kind, path: /spec/logLevel}',
          },
        ],
      }),
    },
    '. --format json --fact hostMTU=1500',
  );
  const places = JSON.parse(stdout).map(({ cluster, findings }) => [
    cluster,
    ...findings.map(({ location: { file, line } }) => `${file}:${line}`).sort(),
  ]);
  t.deepEqual(places, [
    ['a', 'base/network.yaml:13', 'loud/loud.yaml:6'],
    ['b', 'b/ops.json:5', 'base/network.yaml:13'],
    ['c', 'base/network.yaml:13', 'c/Kustomization:9'],
    ['d', 'base/network.yaml:13', 'd/kustomization.yaml:undefined'],
  ]);
});

test('what is not judged is named', (t) => {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  const { status, stdout } = check(
    t,
    {
      ...FLEET,
      'clusters/east/forgotten.yaml': addons({}),
      'shop/kustomization.yaml': { resources: ['namespace.yaml'] },
      'shop/namespace.yaml': namespace,
      'network.yaml.j2': stringify(network()),
      'values.yaml': { replicas: 2 },
    },
    '.',
  );
  t.is(status, 0);
  t.deepEqual(stdout.split('not judged:\n')[1].trimEnd().split('\n'), [
    '  no kustomization uses these files: clusters/east/forgotten.yaml',
    '  it is a template: network.yaml.j2',
  ]);
});

test('the error of a build does not quote a secret', (t) => {
  const secret = { apiVersion: 'v1', kind: 'Secret', stringData: { token: 'hunter2' } };
  const { stdout, stderr } = check(
    t,
    {
      ...BASE,
      'a/kustomization.yaml': {
        resources: ['../base'],
        configMapGenerator: [{ name: 'cilium-config', literals: ['hunter2'] }],
      },
      'b/kustomization.yaml': { resources: ['../base'], patches: [{ patch: `${stringify(secret)}  - broken` }] },
      'c/kustomization.yaml': { resources: ['../base', 'missing.yaml'] },
    },
    '. --format markdown',
  );
  t.regex(stdout, /netrule: 3 not judged/);
  t.regex(stderr, /c\/kustomization.yaml:3: .*missing.yaml/);
  t.notRegex(stdout + stderr, /hunter2/);
});

test('each cluster gets its own facts, over the common ones and under --fact', (t) => {
  const facts = { hostMTU: 1400, clusters: { east: { hostMTU: 9000 }, esat: {} } };
  const folder = folderWith(t, {
    ...under('repo', FLEET),
    'facts.yaml': facts,
    'wrong.yaml': { clusters: { east: { hostMtu: 1 } } },
  });
  const run = (flags) => runNetrule(folder, `check repo --format json ${flags}`, { PATH: KUBECTL });
  const mtus = ({ stdout }) =>
    JSON.parse(stdout).map(({ expressed }) => expressed.defaultNetwork.ovnKubernetesConfig.mtu);
  const result = run('--facts facts.yaml');
  t.deepEqual(mtus(result), [8900, 1300]);
  t.regex(result.stderr, /not in the input: esat/);
  t.deepEqual(mtus(run('--facts facts.yaml --fact hostMTU=1500')), [1400, 1400]);
  t.regex(run('--facts wrong.yaml').stderr, /wrong.yaml:3:5: there is no such fact; did you mean hostMTU/);
});

test('render takes one overlay', (t) => {
  const folder = folderWith(t, FLEET);
  t.regex(
    runNetrule(folder, 'render .', { PATH: KUBECTL }).stderr,
    /2 clusters; name one of them, such as clusters\/east/,
  );
  t.regex(runNetrule(folder, 'render clusters/west/kustomization.yaml', { PATH: KUBECTL }).stdout, /7002/);
});

function repository(t, files) {
  const folder = folderWith(t, files);
  const env = { PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder,
      env,
      encoding: 'utf8',
    });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('commit', '--quiet', '--message=Start');
  return { folder, git, run: (line, cwd = '.') => runNetrule(join(folder, cwd), `check ${line}`, env) };
}

test('--against-git finds a change in a base, from any folder, and leaves the repository as it was', (t) => {
  const { folder, git, run } = repository(t, { ...FLEET, '.gitattributes': 'base export-ignore' });
  writeFiles(folder, {
    'base/network.yaml': network({ serviceNetwork: ['172.31.0.0/16'] }),
    ...overlay('north', port(7003)),
  });
  const before = git('status', '--porcelain');
  const { status, stdout } = run('--against-git main --format markdown', 'clusters');
  t.is(status, 1);
  t.deepEqual(stdout.match(/^#.*/gm), [
    '### netrule: 2 rejected, 1 accepted',
    '#### `east`: rejected',
    '#### `west`: rejected',
    '#### `north`: accepted',
  ]);
  t.regex(
    stdout,
    /`serviceNetwork\[0\]: 172.30.0.0\/16 -> 172.31.0.0\/16`[^]*\.\.\/base\/network.yaml:\d+[^]*count as new: north/,
  );
  t.is(git('status', '--porcelain'), before);
});

test('--against-git pairs the files that are named, and follows one that was renamed', (t) => {
  const { folder, run } = repository(t, { 'east.yaml': network(), 'west.yaml': network(ovn({ genevePort: 7002 })) });
  t.is(run('east.yaml west.yaml --against-git HEAD').status, 0);
  t.regex(run('. --against-git nowhere').stderr, /--against-git nowhere: the repository has no such commit/);
  writeFiles(folder, { 'east.yaml': network(ovn({ genevePort: 7002 })) });
  renameSync(join(folder, 'west.yaml'), join(folder, 'north.yaml'));
  t.regex(run('--against-git HEAD').stdout, /^rejected.*east.yaml[^]*\naccepted.*north.yaml/);
  writeFiles(folder, { 'north.yaml': network(ovn({ genevePort: 7003 })) });
  t.regex(run('--against-git HEAD').stdout, /north.yaml:\d+.*\n.*from 7002 to 7003/);
});

test('a folder that is reached by a link is compared with the files that it leads to', (t) => {
  const { folder, run } = repository(t, { 'sites/east/network.yaml': network() });
  mkdirSync(join(folder, 'links'));
  symlinkSync('../sites/east', join(folder, 'links/east'));
  writeFiles(folder, { 'sites/east/network.yaml': network(ovn({ genevePort: 7002 })) });
  t.is(run('links/east --against-git HEAD').status, 1);
});

test('names and messages stay text in Markdown', (t) => {
  const files = { 'a|`b` @all.yaml': network({ '```\n# owned': 1 }), 'plain.yaml': network() };
  const { stdout } = check(t, files, '. --format markdown --fact hostMTU=1500');
  t.true(stdout.includes('\n#### `` a|`b` @all.yaml ``: accepted\n'));
  t.regex(stdout, /\n {2}```` .*```\\n# owned.* ````/);
});

const hasScript = spawnSync('script', ['--version']).status === 0;

(hasScript ? test : test.skip)('a terminal shows how many overlays are built, and a pipe does not', (t) => {
  const cwd = folderWith(t, FLEET);
  const env = { PATH, KUBECONFIG: devNull, NODE: process.execPath, NETRULE };
  const { stdout } = spawnSync('script', ['--quiet', '--command', '"$NODE" "$NETRULE" check .', devNull], {
    cwd,
    env,
    encoding: 'utf8',
  });
  t.regex(stdout, /building overlays and charts: 1 of 2/);
  t.is(runNetrule(cwd, 'check .', { PATH }).stderr, '');
});
