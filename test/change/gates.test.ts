import test from 'ava';
import { checkGate } from '../../src/change/gates.js';
import { evaluate, loadRules } from '../../src/index.js';
import { network } from '../support/judging.js';

const packNaming = (workload) =>
  Object.entries({
    'provider.rule': `ruleset acme.provider\ninclude provider.declare(type: "Acme", workloads: ["${workload}"])`,
    'acme.rule': `ruleset acme for Network at spec.defaultNetwork.acmeConfig when spec.defaultNetwork.type == "Acme"
      field spec.defaultNetwork.acmeConfig: object
      mutable spec.defaultNetwork.acmeConfig
      include mtu.tunnel(overhead: 50)`,
  }).map(([name, text]) => ({ name, text }));

/** Returns whether the end of a migration may start, given which workloads have rolled out. */
async function gateOf(declared) {
  const rules = await loadRules({ files: packNaming(declared) });
  const spec = (more) => network({ defaultNetwork: { type: 'Acme' }, ...more });
  const migration = { mtu: { network: { from: 1450, to: 1400 }, machine: { to: 1500 } } };
  const express = (config, applied) => evaluate(rules, { config, applied, facts: { hostMTU: 1500 } }).expressed;
  const change = { spec: spec().spec, applied: express(spec({ migration }), express(spec())) };
  const gate = { route: 'acme.ending.stage', at: [-1, 0], change };
  return (agent, other) => {
    const state = (rolledOut) => ({ annotations: {}, rolledOut, hung: false, desired: 3, updated: 1, available: 3 });
    const workloads = { 'DaemonSet.apps acme/agent': state(agent), 'DaemonSet.apps acme/other': state(other) };
    return checkGate(rules, rules.resource('Network'), gate, { hostMTU: 1500, workloads }).until.open;
  };
}

test('a gate waits for the workloads that the provider declares, and for no other', async (t) => {
  const isOpen = await gateOf('DaemonSet.apps acme/agent');
  t.deepEqual([isOpen(false, true), isOpen(true, false)], [false, true]);
});

test('a misspelt workload opens no gate', async (t) => {
  const isOpen = await gateOf('DaemonSet.apps acme/agnet');
  t.deepEqual([isOpen(false, true), isOpen(true, true)], [false, true]);
});
