import { execFileSync } from 'node:child_process';
import test from 'ava';
import { explain } from '../../src/report/explanation.js';
import { evaluate } from '../../src/index.js';
import { CASES } from '../support/conformance.js';
import {
  clusterConfig,
  commandsIn,
  fragment,
  judgeOne,
  mergePatch,
  network,
  ovn,
  POOLS,
  recordOf,
  rules,
} from '../support/judging.js';

const undoOf = (files, options) => commandsIn(explain(rules, judgeOne(files, options)));
const patchesOf = (files, options) => undoOf(files, options).map(({ object, patch }) => [object, patch.spec]);
const applied = recordOf(network());

for (const { name, config, applied, facts = {} } of CASES.filter(
  (each) => each.applied && each.expect === 'rejected',
)) {
  test(`the printed patch undoes ${name}`, (t) => {
    const [undo, another] = undoOf(config, { applied, facts });
    t.is(another, undefined);
    t.is(evaluate(rules, { config: mergePatch(config, undo.patch), applied, facts }).verdict, 'accepted');
  });
}

test('it spares the safe part of an edit', (t) => {
  const edited = network({ logLevel: 'Debug', ...ovn({ genevePort: 6082, gatewayConfig: { routingViaHost: true } }) });
  t.deepEqual(patchesOf(edited, { applied }), [['network.operator', ovn({ genevePort: 6081 })]]);
});

test('each field is undone on the object that sets it', (t) => {
  const files = [fragment(ovn({ mtu: 1300 })), clusterConfig({ serviceNetwork: ['172.31.0.0/16'] })];
  t.deepEqual(patchesOf(files, { applied }), [
    ['network.config', { serviceNetwork: POOLS.serviceNetwork }],
    ['network.operator', ovn({ mtu: 1400 })],
  ]);
});

test("with Network.config alone, the patch uses that object's name for the field", (t) => {
  t.deepEqual(patchesOf(clusterConfig({ networkType: 'OpenShiftSDN' }), { applied }), [
    ['network.config', { networkType: 'OVNKubernetes' }],
  ]);
});

test('a value that Network.config has wrong is undone there', (t) => {
  t.deepEqual(patchesOf(clusterConfig({ serviceNetwork: '172.30.0.0/16' }), { applied }), [
    ['network.config', { serviceNetwork: POOLS.serviceNetwork }],
  ]);
});

test('against an earlier file, a value that was omitted is removed and not guessed', (t) => {
  t.deepEqual(patchesOf(network(ovn({ genevePort: 6082 })), { applied: network(), facts: {} }), [
    ['network.operator', { defaultNetwork: { ovnKubernetesConfig: null } }],
  ]);
});

test('no patch is printed where none would work', (t) => {
  t.deepEqual(patchesOf({ ...network(ovn({ mtu: 1300 })), metadata: { name: 'other' } }, { applied }), []);
  t.deepEqual(patchesOf({ networking: { serviceNetwork: ['172.31.0.0/16'] } }, { applied }), []);
  t.deepEqual(patchesOf(network(ovn({ mtu: 10 }))), []);
});

test('a shell passes the patch on whatever text it holds', (t) => {
  const rawCNIConfig = JSON.stringify({ note: `it's $(echo no) \`echo no\` \\ ! \u009b\u202e` });
  const before = network({ additionalNetworks: [{ name: 'a', type: 'Raw', rawCNIConfig }] });
  const after = network({ additionalNetworks: [{ name: 'a', type: 'Raw', rawCNIConfig: '{' }] });
  const judgement = { ...judgeOne(after, { applied: recordOf(before) }), showSecrets: true };
  const [{ line }] = commandsIn(explain(rules, judgement));
  const received = execFileSync('sh', ['-c', `kubectl() { printf %s "$6"; }; ${line}`], { encoding: 'utf8' });
  t.regex(line, /^[ -~]+$/);
  t.is(JSON.parse(received).spec.additionalNetworks[0].rawCNIConfig, rawCNIConfig);
});
