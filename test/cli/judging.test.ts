import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import test from 'ava';
import { parseAllDocuments, stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { addons, fragment, network, ovn, recordOf } from '../support/judging.js';

const FIELD_FILES = join(PACKAGE_ROOT, 'test/data/field-files');
const folder = mkdtempSync(join(tmpdir(), 'netrule-cli-'));
test.after.always(() => rmSync(folder, { recursive: true }));

for (const [name, content] of Object.entries({
  'good.yaml': network(),
  'port.yaml': network(ovn({ genevePort: 6082 })),
  'mtu.yaml': network(ovn({ mtu: 1300 })),
  'warned.yaml': network({ ...ovn({ mtu: 1400 }), color: 'blue' }),
  'applied.json': JSON.stringify(recordOf(network())),
  'site/a/network.yml': network(),
  'site/addons.json': JSON.stringify(addons({})),
  'site/other.yaml': { apiVersion: 'v1', kind: 'Namespace' },
  'site/chart.yaml': '{{ include "x" . }}: [',
  'none/other.yaml': { apiVersion: 'v1', kind: 'Namespace' },
  'broken/broken.rule': 'ruleset broken for Network\nrequire x: spec.nothing',
  'strict/strict.rule': 'ruleset site for Network\nrequire loud: spec.logLevel == "Debug"\n  message "be loud"',
})) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
}

/** Runs the built command, with a kubeconfig that does not exist. */
const netrule = (line, { input = '', cwd = folder, env = {} } = {}) =>
  spawnSync(process.execPath, [join(PACKAGE_ROOT, 'dist/netrule.js'), ...line.split(' ')], {
    ...{ input, cwd, encoding: 'utf8', maxBuffer: 2 ** 26 },
    env: { KUBECONFIG: join(folder, 'no-kubeconfig'), ...env },
  });

for (const { file, applied, expect } of JSON.parse(readFileSync(join(FIELD_FILES, 'index.json'), 'utf8'))) {
  test(`${file} is ${expect}`, (t) => {
    const { status, stdout } = netrule(`check ${file}${applied ? ` --applied ${applied}` : ''} --format json`, {
      cwd: FIELD_FILES,
    });
    t.deepEqual([JSON.parse(stdout).verdict, status], [expect, expect === 'accepted' ? 0 : 1]);
    t.false(stdout.includes('never-print-this'));
  });
}

for (const [line, status, output, input] of [
  ['check warned.yaml', 0, /^accepted: 1 warning\nwarned.yaml:\d+:3: warning\[schema.unknownField\]/],
  ['check warned.yaml --strict', 1, /^accepted: 1 warning/],
  ['check port.yaml --applied -', 1, /field: .*genevePort, from 6081 to 6082/, stringify(network())],
  [
    'check port.yaml --applied applied.json --format github',
    1,
    /^::error file=port.yaml,line=14,col=19,endColumn=23,title=ovn.overlay.genevePort::genevePort cannot.*%0Awhy: /,
  ],
  ['check good.yaml --rules strict', 1, /error\[site.loud\]: be loud/],
  ['explain port.yaml mtu.yaml --applied applied.json', 1, /^(?![^]*To force[^]*To force)[^]*To force/],
  ['explain good.yaml --field mtu --fact hostMTU=9000', 0, /^mtu 8900 = hostMTU 9000 - overhead 100/],
  ['explain --rule provider.type', 0, /│ freeze \.type/],
  ['explain port.yaml --applied applied.json --format json', 1, /"undo": \[[^]*"genevePort": 6081/],
  ['plan mtu.yaml --applied applied.json', 0, /^a safe route in 2 steps/],
  ['plan port.yaml --applied applied.json --format json', 1, /"status": "none"/],
  [
    'diff - --applied applied.json',
    0,
    /logLevel: Normal -> Debug[^]*will restart:/,
    stringify(fragment({ logLevel: 'Debug' })),
  ],
  ['diff port.yaml --applied applied.json', 1, /^rejected[^]*no object will change/],
  ['render --help', 0, /Examples:\n {2}netrule render/],
]) {
  test(`${line} exits ${status}`, (t) => {
    const result = netrule(line, { input });
    t.regex(result.stdout, output, result.stderr);
    t.is(result.status, status);
  });
}

const manifest = (apiVersion, kind, name) => stringify({ apiVersion, kind, metadata: { name } });

for (const [line, message, input] of [
  ['check', /name a file/],
  ['check missing.yaml', /missing.yaml: there is no such file/],
  ['check none', /none: found no config; the kinds are/],
  ['explain -', /no rule is for objects of these names: ConfigMap flannel/, manifest('v1', 'ConfigMap', 'flannel')],
  ['check good.yaml -', /misspelt; write kind: IPAddressPool/, manifest('metallb.io/v1beta1', 'IpAddressPool', 'a')],
  ['check - --applied -', /only once/],
  ['check -', /<stdin>: it is larger than the limit of 3 MiB/, '#'.repeat(3 * 2 ** 20 + 1)],
  ['check good.yaml --applied -', /<stdin>: found no applied record/],
  ['check site/addons.json --applied applied.json', /no record or earlier version of NetworkAddonsConfig/],
  ['check good.yaml --fact hostMtu=9000', /no such fact; did you mean hostMTU/],
  ['check good.yaml --fact hostMTU=big', /hostMTU must be a whole number/],
  ['check good.yaml --fact hostMTU', /NAME=VALUE/],
  ['check good.yaml --rules broken', /broken.rule:2/],
  ['explain good.yaml --field genevPort', /did you mean spec.defaultNetwork.ovnKubernetesConfig.genevePort/],
  ['explain --cluster', /cannot read kubeconfig/],
  ['render good.yaml --out none/missing/out.yaml', /none\/missing\/out.yaml: it cannot be written/],
]) {
  test(`${line} cannot run`, (t) => {
    const { status, stdout, stderr } = netrule(line, { input });
    t.regex(stderr, message);
    t.notRegex(stderr, /^\s+at /m);
    t.deepEqual([status, stdout], [2, '']);
  });
}

test('a folder gives an array of decisions, and passes over what is no config', (t) => {
  const decisions = JSON.parse(netrule('check site --format json').stdout);
  t.deepEqual(
    decisions.map(({ files }) => files),
    [['site/a/network.yml'], ['site/addons.json']],
  );
});

const proxy = (spec) => ({ apiVersion: 'config.openshift.io/v1', kind: 'Proxy', metadata: { name: 'cluster' }, spec });

for (const [line, spec] of [
  ['check - --format json', { httpProxy: 'http://ada:hunter2@proxy.example' }],
  ['explain -', { httpProxy: 'ftp://ada:hunter2@proxy.example' }],
  ['explain -', { httpProxy: `ftp://ada:${'hunter2'.repeat(30)}@proxy.example` }],
  ['explain - --format json', { httpProxy: 'http://ada:hunter2 "hunter2"@proxy.example' }],
  ['explain - --field httpProxy', { httpProxy: 'http://ada:hunter2@proxy.example' }],
]) {
  test(`${line} masks the password in ${JSON.stringify(spec).slice(0, 50)}`, (t) => {
    const { stdout, stderr } = netrule(line, { input: JSON.stringify(proxy(spec)) });
    t.regex(stdout, /ada:\*\*\*/);
    t.notRegex(stdout + stderr, /hunter/);
  });
}

test('a password is left out of a message about a wrong value', (t) => {
  const input = stringify(network({ logLevel: `http://ada:${'hunter2'.repeat(10)}@proxy.example` }));
  const { stdout } = netrule('check -', { input });
  t.regex(stdout, /logLevel must be one of/);
  t.notRegex(stdout, /hunter/);
});

test('free text is left out of a diff and a patch unless it is asked for, and is rendered as it is', (t) => {
  const rawCNIConfig = '{"type": "ipvlan", "store": "https://ada:hunter2@store.example"}';
  const additionalNetworks = [{ name: 'stored', type: 'Raw', rawCNIConfig }];
  const run = (command, spec) =>
    netrule(`${command} - --applied applied.json`, { input: stringify(network({ ...spec, additionalNetworks })) });
  const [diff, plan] = [run('diff'), run('plan', ovn({ mtu: 1300 }))];
  t.notRegex(diff.stdout + diff.stderr + plan.stdout + plan.stderr, /hunter|store\.example/);
  t.regex(diff.stdout, /spec.additionalNetworks: added .*"name":"stored"/);
  t.regex(plan.stdout, /holds free text; --show-secrets prints it/);
  t.regex(run('plan --show-secrets', ovn({ mtu: 1300 })).stdout, /kubectl patch .*ada:hunter2@store.example/);
  t.regex(run('render').stdout, /ada:hunter2@store.example/);
});

test('SARIF gives each finding its rule and region', (t) => {
  const { version, runs } = JSON.parse(netrule('check port.yaml --applied applied.json --format sarif').stdout);
  const [{ ruleId, ruleIndex, level, locations }] = runs[0].results;
  t.deepEqual([version, level, runs[0].tool.driver.rules[ruleIndex].id], ['2.1.0', 'error', ruleId]);
  t.deepEqual(locations[0].physicalLocation, {
    artifactLocation: { uri: 'port.yaml' },
    region: { startLine: 14, startColumn: 19, endColumn: 23 },
  });
});

test('render writes objects with the given facts and images, and nothing for a refused config', (t) => {
  const facts = '--fact apiServer.host=api.plant.example --fact featureGates=A,B --fact release=4.20';
  const env = { OVN_IMAGE: 'registry.example/ovn:7' };
  t.like(netrule(`render --config good.yaml --out out.yaml ${facts}`, { env }), { status: 0, stdout: '' });
  const text = readFileSync(join(folder, 'out.yaml'), 'utf8');
  t.true(parseAllDocuments(text).every((document) => document.get('kind')));
  t.regex(text, /image: registry.example\/ovn:7/);
  t.regex(text, /api.plant.example/);

  const refused = netrule('render --config port.yaml --applied applied.json');
  t.like(refused, { status: 1, stdout: '' });
  t.regex(refused.stderr, /error\[ovn.overlay.genevePort\]/);
});

test('--rules finds the templates beside a folder that is named rules', (t) =>
  t.like(netrule(`check ${join(folder, 'good.yaml')} --rules examples/lldp/rules`, { cwd: PACKAGE_ROOT }), {
    status: 0,
    stderr: '',
  }));
