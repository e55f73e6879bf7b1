import test from 'ava';
import fc from 'fast-check';
import range from 'lodash/range.js';
import { distantPeers, TURN_MS } from '../../src/agents/traffic/rotation.js';
import { diagnose } from '../../src/operator/traffic/diagnosis.js';
import { ringOf } from '../../src/operator/traffic/fleet.js';
import { planOf } from '../../src/operator/traffic/plans.js';
import { NEAR } from '../../src/operator/traffic/protocol.js';
import { diagnosed, fleetOf, NOW, SHARED } from '../support/fleet.js';

const RUNS = { seed: 28, numRuns: 150 };
const between = (a, b) => (from, to) => [from, to].sort().join() === [a, b].sort().join();
const touching = (node) => (from, to) => from === node || to === node;
const always = () => true;

const FAULTS = [
  [{ loses: between('n0', 'n1') }, 'pods’ packets are lost between n0 and n1'],
  [
    { loses: (from, to) => from === 'n2' && to === 'n0' },
    'pods’ packets are lost from n2 to n0, and pass the other way',
  ],
  [{ loses: touching('n1') }, 'pods’ packets are lost between n1 and all other nodes'],
  [{ loses: (from) => from === 'n1' }, 'pods’ packets are lost from n1 to all other nodes, and pass the other way'],
  [{ loses: (_, to) => to === 'n1' }, 'pods’ packets are lost from all other nodes to n1, and pass the other way'],
  [{ loses: touching('n1'), largest: 1300 }, 'packets above 1300 bytes are lost between n1 and all other nodes'],
  [{ loses: always, largest: 1400 }, 'packets above 1400 bytes are lost between all nodes'],
  [{ loses: always, fails: always }, 'pods’ packets are lost between all nodes'],
  [{ loses: touching('n1'), fails: (node) => node === 'n1' }, 'pods’ packets are lost between n1 and all other nodes'],
  [{ fails: always }, 'Services do not answer on any node'],
  [{ fails: (node) => node === 'n2' }, 'Services do not answer on n2'],
  [{ fails: (_, probe) => probe === 'dns' }, 'DNS does not answer on any node'],
  [{ fails: (node, probe) => probe === 'nodePort' && node < 'n2' }, 'NodePorts do not answer on n0, n1'],
  [{ fails: (_, probe) => probe === 'api' }, 'the API server does not answer pods on any node'],
];

for (const [at, [fault, text]] of FAULTS.entries()) {
  test(`fault ${at + 1} has one cause: ${text}`, (t) => {
    for (const count of [3, 4, 7]) t.like(diagnosed(count, fault), { state: 'failing', texts: [text], silent: [] });
    for (const count of [3, 4, 7]) t.is(diagnosed(count, fault).texts.length, 1);
  });
}

test('two faults are two causes', (t) => {
  t.deepEqual(diagnosed(4, { loses: between('n0', 'n1'), fails: (_, probe) => probe === 'dns' }).texts, [
    'pods’ packets are lost between n0 and n1',
    'DNS does not answer on any node',
  ]);
});

test('a node whose kubelet is silent too is down, and no outage', (t) => {
  const dead = (readings, { agents }) => {
    readings.set('n1', { kind: 'unreachable' });
    agents.get('n1').ready = true;
  };
  // A Service loses the connections that it gives to the dead node's pod.
  const fault = { loses: touching('n1'), fails: (_, probe) => probe === 'service', lasted: () => 4000 };
  t.like(diagnosed(3, fault, dead), { state: 'uncertain', down: ['n1'], texts: [] });
  t.like(diagnosed(3, { loses: touching('n1') }, dead), { state: 'passing', down: ['n1'] });
  t.like(diagnosed(3, { loses: touching('n1'), largest: 1300 }, dead), { state: 'failing', down: [] });
  t.like(
    diagnosed(3, { loses: touching('n1') }, (_, { nodes }) => (nodes[1].ready = false)),
    { state: 'passing', down: ['n1'] },
  );
});

test('silence is no pass, and no outage', (t) => {
  const silences = {
    'its agent has not reported lately': (readings) => readings.set('n1', { kind: 'stale' }),
    'its agent is not running (ErrImagePull)': (_, { agents }) => (agents.get('n1').trouble = 'ErrImagePull'),
    'it has no agent pod (exceeded quota)': (_, fleet) =>
      fleet.agents.delete('n1') && (fleet.refusal = 'exceeded quota'),
  };
  for (const [why, alter] of Object.entries(silences))
    t.like(diagnosed(3, { loses: touching('n1') }, alter), { state: 'uncertain', silent: [{ node: 'n1', why }] });
  t.is(diagnosed(0).state, 'uncertain');
  t.is(diagnose({ ...fleetOf(3), daemonSet: undefined }, new Map()).state, 'unchecked');
  t.like(
    diagnosed(3, {}, (_, { nodes }) => nodes.push({ name: 'windows', ready: false, linux: false })),
    { state: 'passing', down: [] },
  );
});

test('a node that has just started gets a minute to pass, and an agent that was stalled is not blamed', (t) => {
  const startedAgo = (ms) => (readings) => (readings.get('n1').report.started = NOW - ms);
  const fault = { loses: touching('n1'), lasted: () => 70_000 };
  t.is(diagnosed(3, fault, startedAgo(30_000)).state, 'uncertain');
  t.is(diagnosed(3, fault, startedAgo(61_000)).state, 'failing');
  // What has worked since it started is an outage at once.
  t.is(diagnosed(3, { ...fault, lasted: () => 4000 }, startedAgo(30_000)).state, 'failing');
  const woke = (readings) => Object.assign(readings.get('n1').report, { awake: NOW - 500, misses: [], ready: true });
  t.is(diagnosed(3, fault, woke).state, 'uncertain');
});

test('whenever each agent notices a fault, the cause is the whole one or none yet', (t) => {
  const lasted = fc.array(fc.integer({ min: 1000, max: 5500 }), { minLength: 7, maxLength: 7 });
  const property = fc.property(
    fc.constantFrom(...FAULTS),
    fc.integer({ min: 3, max: 7 }),
    lasted,
    ([fault, text], count, times) => {
      const { state, texts } = diagnosed(count, { ...fault, lasted: (node) => times[node.slice(1)] });
      t.deepEqual(
        { state, texts },
        texts.length > 0 ? { state: 'failing', texts: [text] } : { state: 'uncertain', texts },
      );
    },
  );
  fc.assert(property, RUNS);
});

test('whichever links are cut, every cut lies within a cause, and no cause names a node that has none', (t) => {
  const node = fc.integer({ min: 0, max: 6 }).map((at) => `n${at}`);
  const cuts = fc.array(
    fc.tuple(node, node).filter(([a, b]) => a !== b),
    { maxLength: 25 },
  );
  const property = fc.property(cuts, (links) => {
    const { state, causes } = diagnosed(7, { loses: (from, to) => links.some(([a, b]) => a === from && b === to) });
    const covers = ({ scope, nodes }, link) =>
      scope === 'cluster' || link[scope === 'nodes' ? 'some' : 'every']((end) => nodes.includes(end));
    t.is(state, links.length > 0 ? 'failing' : 'passing');
    t.true(links.every((link) => causes.some((cause) => covers(cause, link))));
    t.true(causes.every(({ nodes }) => nodes.every((each) => links.flat().includes(each))));
  });
  fc.assert(property, RUNS);
});

test('in a large cluster, a few reports tell a fault of the whole from that of one node', (t) => {
  const few = (readings, fleet) => {
    const unready = ringOf(fleet).filter(({ ready }) => !ready);
    for (const { node } of unready.slice(24)) readings.delete(node);
  };
  t.deepEqual(diagnosed(500, { loses: always }, few).texts, ['pods’ packets are lost between all nodes']);
  t.deepEqual(diagnosed(500, { fails: (_, probe) => probe === 'dns' }, few).texts, ['DNS does not answer on any node']);
  t.deepEqual(diagnosed(500, { loses: touching('n77') }, few).texts, [
    'pods’ packets are lost between n77 and all other nodes',
  ]);
});

test('every pair has its turn, from both ends at once, and no agent has more than eight peers', (t) => {
  for (const count of [1, 2, 7, 8, 9, 24]) {
    const ring = ringOf(fleetOf(count));
    const places = new Map(ring.map(({ addresses }, place) => [addresses[0], place]));
    const tried = new Set();
    for (const turn of range(Math.max(1, Math.floor(count / 2) - NEAR))) {
      const peers = ring.map((_, place) => [
        ...planOf(ring, place, SHARED).peers.map((address) => places.get(address)),
        ...distantPeers(place, count, turn * TURN_MS),
      ]);
      t.true(peers.every((own, place) => own.length <= 8 && own.every((peer) => peers[peer].includes(place))));
      for (const [place, own] of peers.entries()) for (const peer of own) tried.add(`${place} ${peer}`);
    }
    t.is(tried.size, count * (count - 1));
  }
});

test('a node that joins changes the plans of its six neighbours only', (t) => {
  const plans = (count) => ringOf(fleetOf(count)).map((_, place, ring) => JSON.stringify(planOf(ring, place, SHARED)));
  const before = new Set(plans(300));
  t.is(plans(301).filter((plan) => !before.has(plan)).length, 7);
});
