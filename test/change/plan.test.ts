import test from 'ava';
import { drawPlan, manifestsOfPlan, planJson } from '../../src/report/plan-report.js';
import { findPlan } from '../../src/change/route-plan.js';
import { gatesBefore } from '../../src/change/staging.js';
import { painter } from '../../src/report/snippet.js';
import { evaluate } from '../../src/index.js';
import {
  addons,
  clusterConfig,
  commandsIn,
  FACTS,
  fragment,
  judgeOne,
  mergePatch,
  network,
  ovn,
  POOLS,
  recordOf,
  rules,
} from '../support/judging.js';

const planOf = (files, before, facts = FACTS) => findPlan(rules, judgeOne(files, { applied: recordOf(before), facts }));
const textOf = (plan) => drawPlan(rules, plan, painter(), false);

const WIDE = { cidr: '10.128.0.0/13', hostPrefix: 23 };
const V6 = { cidr: 'fd01::/48', hostPrefix: 64 };
const DUAL = { clusterNetwork: [WIDE, V6], serviceNetwork: [...POOLS.serviceNetwork, 'fd02::/112'] };
const IPSEC = ovn({ ipsecConfig: { mode: 'Full' } });
const macs = (prefix) => addons({ kubeMacPool: { rangeStart: `${prefix}:00:00:00`, rangeEnd: `${prefix}:ff:ff:ff` } });
const sdn = (openshiftSDNConfig) => network({ defaultNetwork: { type: 'OpenShiftSDN', openshiftSDNConfig } });

for (const [name, before, desired, length, end = desired] of [
  ['a lower MTU', network(), network(ovn({ mtu: 1300 })), 2],
  ['a higher MTU', network(), network(ovn({ mtu: 8900 })), 2],
  ["OpenShiftSDN's MTU", sdn({}), sdn({ mtu: 1300 }), 2],
  ['IPsec', network(), network(IPSEC), 3, network(ovn({ mtu: 1354, ipsecConfig: {} }))],
  [
    'IPsec by an empty ipsecConfig',
    network(),
    network(ovn({ ipsecConfig: {} })),
    3,
    network(ovn({ mtu: 1354, ipsecConfig: {} })),
  ],
  ['IPsec with a lower MTU', network(), network(ovn({ mtu: 1300, ipsecConfig: {} })), 3],
  ['dual-stack with widening', network(), network(DUAL), 2],
  [
    'single-stack with widening',
    network({ ...DUAL, clusterNetwork: [...POOLS.clusterNetwork, V6] }),
    network({ clusterNetwork: [WIDE] }),
    2,
  ],
  [
    'dual-stack, widening and IPsec',
    network(),
    network({ ...DUAL, ...IPSEC }),
    4,
    network({ ...DUAL, ...ovn({ mtu: 1354, ipsecConfig: {} }) }),
  ],
  ['another MAC pool', macs('02:10:00'), macs('02:20:00'), 2],
  [
    'a safe edit beside the refused one',
    network({ logLevel: 'Trace' }),
    network({ useMultiNetworkPolicy: true, ...ovn({ mtu: 1300 }) }),
    2,
  ],
]) {
  test(`${name}: the printed patches get there, whether or not the refused edit was made`, (t) => {
    const plan = planOf(desired, before);
    const commands = commandsIn(textOf(plan));
    t.is(commands.length, length);
    for (let config of [before, desired]) {
      let [applied, facts] = [recordOf(before), FACTS];
      for (const [at, { patch }] of commands.entries()) {
        config = mergePatch(config, patch);
        const { verdict, findings, expressed } = evaluate(rules, { config, applied, facts });
        t.is(verdict, 'accepted', findings[0]?.message);
        [applied, facts] = [expressed, { ...facts, ...plan.steps[at].expects }];
      }
      t.deepEqual(applied, recordOf(end, facts.hostMTU > 1500 ? facts : FACTS));
    }
  });
}

test('a step that begins two routes names both, and waits for both', (t) => {
  const [first] = planOf(network({ ...DUAL, ...IPSEC }), network()).steps;
  t.regex(first.title, /second IP family/);
  t.regex(first.title, /start a migration/);
  t.regex(first.waits.join('\n'), /pod to have been recreated[^]*provider to have rolled out/);
});

test('pools are patched on Network.config where it is given, and with a caution where it is not', (t) => {
  const objects = commandsIn(textOf(planOf(clusterConfig(DUAL), network()))).map(({ object }) => object);
  t.deepEqual(objects, ['network.config', 'network.config']);
  t.regex(textOf(planOf(network(DUAL), network())), /note: where there is a Network.config/);
});

test('without the host MTU it plans on the assumed one, and says so', (t) => {
  const text = textOf(planOf(fragment(IPSEC), network(), {}));
  t.regex(text, /in 3 steps.*\nThis assumes that hostMTU is 1500/);
  t.regex(text, /mtu ends as 1354, not 1400/);
  t.is(planOf(fragment(IPSEC), network(), { hostMTU: 9000 }).status, 'unneeded');
});

for (const [name, desired, reason] of [
  [
    'a frozen field',
    network(ovn({ genevePort: 6082 })),
    /no route past ovn.overlay.genevePort[^]*cannot reach each other/,
  ],
  ['another provider', sdn({}), /no route past provider.type\n/],
  [
    'a route with a refused step',
    network(ovn({ mtu: 1300, genevePort: 6082 })),
    /ovn.overlay.migrate .* is refused: genevePort/,
  ],
  ['an invalid config', network(ovn({ mtu: 10 })), /invalid by itself/],
  [
    'an install-config',
    { networking: { ...DUAL, machineNetwork: [{ cidr: '192.0.2.0/24' }, { cidr: '2001:db8::/64' }] } },
    /read only at installation/,
  ],
]) {
  test(`${name} has no route, and the plan says why`, (t) => {
    const text = textOf(planOf(desired, network()));
    t.regex(text, reason);
    t.deepEqual(commandsIn(text), []);
  });
}

test('the JSON holds the same patches as the text', (t) => {
  const plan = planOf(network(IPSEC), network());
  t.deepEqual(
    planJson(rules, plan).steps.map(({ patches: [{ command, patch }] }) => [command, patch]),
    commandsIn(textOf(plan)).map(({ line, patch }) => [line, patch]),
  );
});

test('a higher MTU with IPsec ends at that MTU, and waits for the hosts to have room for both', (t) => {
  const plan = planOf(network(ovn({ mtu: 8854, ipsecConfig: {} })), network());
  t.deepEqual(plan.departures, []);
  t.regex(textOf(plan), /from 1400 to 8854[^]*MTU of at least 9000\n\n3. turn IPsec on/);
});

const MIGRATING = network({ migration: { mtu: { network: { from: 1400, to: 8900 }, machine: { to: 9000 } } } });

test('OVN and SDN exit on a host that is too small, so a migration upwards begins only when every host has room', (t) => {
  const first = /First wait for every host to have an MTU of at least 9000\n\n1. start/;
  t.regex(textOf(planOf(network(ovn({ mtu: 8900 })), network())), first);
  t.regex(textOf(planOf(sdn({ mtu: 8950 }), sdn({}))), first);
  t.notRegex(textOf(planOf(network(ovn({ mtu: 1300 })), network())), /First wait/);

  const byHand = judgeOne(MIGRATING, { applied: recordOf(network()), facts: FACTS });
  t.regex(gatesBefore(rules, byHand)[0].text, /every host to have an MTU of at least 9000/);
});

for (const [name, desired] of [
  ['the wanted config', network(ovn({ mtu: 8900 }))],
  ['the config that holds the migration', MIGRATING],
]) {
  test(`after the first step, a plan for ${name} has what remains, and its waits`, (t) => {
    const text = textOf(planOf(desired, MIGRATING));
    t.regex(text, /in 1 step[^]*First wait for every host to have an MTU of at least 9000\n\n1. end the migration/);
    t.deepEqual(commandsIn(text)[0].patch.spec.migration, null);
  });
}

test('the manifests of a plan are whole, and each is accepted after the one before', (t) => {
  let applied = recordOf(network());
  for (const [config] of manifestsOfPlan(planOf(fragment(IPSEC), network()))) {
    const { verdict, expressed } = evaluate(rules, { config, applied, facts: FACTS });
    t.is(verdict, 'accepted');
    applied = expressed;
  }
  t.deepEqual(applied, recordOf(network(ovn({ mtu: 1354, ipsecConfig: {} }))));
});
