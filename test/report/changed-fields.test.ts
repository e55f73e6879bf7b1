import test from 'ava';
import { loadRules } from '../../src/index.js';
import { changedFields, describeChangedField } from '../../src/report/changed-fields.js';

const rules = await loadRules();
const lines = (before, after, resource = 'Network') =>
  changedFields(rules.resource(resource), before, after).map(describeChangedField);

test('shows numbers, addresses and choices, and hides free text and unknown fields', (t) => {
  const before = { logLevel: 'Normal', serviceNetwork: ['10.0.0.0/16'], additionalNetworks: [{ rawCNIConfig: 'a' }] };
  const after = {
    logLevel: 'Debug',
    serviceNetwork: ['10.0.0.0/15'],
    additionalNetworks: [{ rawCNIConfig: 'b' }],
    key: 7,
  };
  t.deepEqual(lines(before, after), [
    'spec.logLevel: Normal -> Debug',
    'spec.serviceNetwork[0]: 10.0.0.0/16 -> 10.0.0.0/15',
    'spec.additionalNetworks[0].rawCNIConfig changed',
    'spec.key: unset -> (hidden)',
  ]);
});

test('hides a structure that stands where a single value is declared', (t) => {
  t.deepEqual(lines({ logLevel: { token: 'secret' } }, { logLevel: 'Debug' }), ['spec.logLevel: (hidden) -> Debug']);
});

test('names only the item that left a list, and an addon that has no settings', (t) => {
  const pools = ['10.0.0.0/16', '10.1.0.0/16', '10.2.0.0/16'];
  t.deepEqual(lines({ serviceNetwork: pools }, { serviceNetwork: pools.slice(1) }), [
    'spec.serviceNetwork[0]: 10.0.0.0/16 -> unset',
  ]);
  t.deepEqual(lines({}, { linuxBridge: {} }, 'NetworkAddonsConfig'), ['spec.linuxBridge: unset -> {}']);
});

test('of a document inside a string, names the declared paths that changed and nothing else', (t) => {
  const config = (Network, PSK) => ({
    'net-conf.json': JSON.stringify({ Network, Backend: { Type: 'wireguard', PSK } }),
  });
  t.deepEqual(lines(config('10.1.0.0/16', 'a'), config('10.2.0.0/16', 'b'), 'FlannelConfig'), [
    'spec["net-conf.json"].Network: 10.1.0.0/16 -> 10.2.0.0/16',
  ]);
  t.deepEqual(lines(config('10.1.0.0/16', 'a'), config('10.1.0.0/16', 'b'), 'FlannelConfig'), [
    'spec["net-conf.json"] changed',
  ]);
});
