// What the policies decide is tested against a real API server, in test/e2e/admission.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import test from 'ava';
import { parseAllDocuments } from 'yaml';
import { compileResource } from '../../src/admission/validations.js';
import { loadRules } from '../../src/index.js';

const rules = await loadRules();
const applied = {
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: ['172.30.0.0/16'],
  defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig: { mtu: 1400 } },
};
const compile = (name, situation, using = rules) => compileResource(using, using.resource(name)!, () => situation);
const reasonFor = ({ omissions }, id) => omissions.find(({ rule }) => rule === id)?.reason;
const has = ({ validations }, id) => validations.some(({ message }) => message.startsWith(`${id}: `));
const withSite = (text) =>
  loadRules({ files: [{ name: 'site.rule', text: `ruleset site for NetworkAddonsConfig\n${text}` }] });

test('a rule that waits for a measurement is left to the engine', (t) => {
  const unmeasured = compile('Network', { applied });
  t.regex(reasonFor(unmeasured, 'ovn.ipsec.room'), /hostMTU, which has not been measured/);
  t.true(has(unmeasured, 'ovn.overlay.mtuRange'), 'the carried MTU is no guess');

  const measured = compile('Network', { applied, facts: { hostMTU: 1500 } });
  t.true(has(measured, 'ovn.ipsec.room'));
  t.regex(reasonFor(measured, 'ovn.overlay.hostsHaveRoom'), /measured after the change/);
  t.false(has(measured, 'ovn.overlay.hostsHaveRoom'));
});

test('warnings are not published, nor change policies while a change is forced', (t) => {
  const forced = compile('Network', { applied, force: true });
  t.true(has(forced, 'ovn.overlay.portRange'));
  t.false(has(forced, 'ovn.overlay.genevePort'));
  t.false(has(forced, 'provider.nearMiss'));
});

test('a volatile fact leaves no trace in the policy', (t) => {
  const seeded = (seed, volatile) =>
    compile('NetworkAddonsConfig', { applied: { kubeMacPool: {} }, facts: { seed }, volatile });
  t.deepEqual(seeded(1, ['seed']), seeded(2, ['seed']));
  t.notDeepEqual(seeded(1, []), seeded(2, []));
});

test('what CEL cannot say, or cannot hold, is left out with the reason', async (t) => {
  const doubling = Array.from({ length: 24 }, (_, at) => `def f${at + 1}(n: int) = f${at}(n + 1) + f${at}(n + 2)`);
  const site = await withSite(
    [
      'field spec.text: string\nfreeze spec.text because "it is"\nfield spec.number: int\nmutable spec.number',
      'require hashed: sha256(spec.text ?? "") != "0" message "no"',
      'def f0(n: int) = n',
      ...doubling,
      'require huge: f24(spec.number ?? 0) > 0 message "no"',
    ].join('\n'),
  );
  const compiled = compile('NetworkAddonsConfig', { applied: { text: 'x'.repeat(200_000) } }, site);
  t.regex(reasonFor(compiled, 'site.hashed'), /sha256\(\) has no translation/);
  t.regex(reasonFor(compiled, 'site.huge'), /too large/);
  t.regex(reasonFor(compiled, 'site.text'), /too large/);
  t.true(has(compiled, 'addons.imagePullPolicy'));
  t.regex(reasonFor(compile('NetworkAddonsConfig', { applied: { text: '\ud800' } }, site), 'site.text'), /Unicode/);
});

test('a policy that would not fit etcd sheds its largest rules', async (t) => {
  const names = Array.from({ length: 14 }, (_, at) => `text${at}`);
  const site = await withSite(
    names.map((name) => `field spec.${name}: string\nfreeze spec.${name} because "it is"`).join('\n'),
  );
  const record = Object.fromEntries(names.map((name) => [name, name.padEnd(40_000, 'x')]));
  const { omissions, ...policy } = compile('NetworkAddonsConfig', { applied: record }, site);
  t.true(JSON.stringify(policy).length < 500_000);
  t.true(omissions.some(({ reason }) => reason === 'the policy would be too large'));
  t.true(has(policy, 'addons.imagePullPolicy'));
});

test('a long list in the record leaves out its own rules, and does not grow the policy', (t) => {
  const networks = Array.from({ length: 1000 }, (_, at) => ({ name: `net${at}`, type: 'Raw', rawCNIConfig: '{}' }));
  const [few, many] = [[], networks].map((additionalNetworks) =>
    compile('Network', { applied: { ...applied, additionalNetworks } }),
  );
  t.is(reasonFor(many, 'additional.rawConfig'), 'spec.additionalNetworks has over 64 items');
  t.true(has(many, 'ovn.overlay.genevePort'));
  t.true(JSON.stringify(many.validations).length <= JSON.stringify(few.validations).length);
});

test('netrule admission prints the policies, and lists what they leave out', async (t) => {
  const cli = fileURLToPath(new URL('../../src/cli/netrule.ts', import.meta.url));
  const running = promisify(execFile)(process.execPath, [
    '--import=tsx',
    cli,
    'admission',
    '--applied',
    '-',
    '--mode',
    'deny',
  ]);
  running.child.stdin!.end(JSON.stringify(applied));
  const { stdout, stderr } = await running;
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  const [policy, binding] = objects.filter(
    ({ metadata }) => metadata.name === 'netrule.networks.operator.openshift.io',
  );
  t.true(has(policy.spec, 'ovn.overlay.genevePort'));
  t.deepEqual(binding.spec.validationActions, ['Deny']);
  t.true(objects.some(({ metadata }) => metadata.name === 'netrule.protection'));
  t.regex(stderr, /additional\.rawConfig: in part, since CEL cannot parse a document/);
});
