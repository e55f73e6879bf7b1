/** Seeded rollouts on a simulated cluster, with faults at random moments. SEED=N runs one, and prints its course. */
import test from 'ava';
import countBy from 'lodash/countBy.js';
import { isActive } from '../../src/operator/rollout/progress.js';
import { SimulatedCluster } from './model/cluster.js';
import { configOf, expressed, SimulatedOperator } from './model/operator.js';

const ROLLOUTS = 10_000;
const PASS_MS = 2000;
const LONGEST_MS = 90 * 60_000;

const specOf = (routedConfig) => ({
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: ['172.30.0.0/16'],
  defaultNetwork: { type: 'Routed', routedConfig: { mode: 'Direct', mtu: 1400, ...routedConfig } },
});
const FIRST = specOf({});

/** Each change, and the configs on the way that can be the faulty one. */
const CHANGES = [
  { spec: specOf({ mode: 'VXLAN' }), faulty: ['VXLAN'] },
  { spec: FIRST, pack: 2, faulty: ['v2'] },
  { spec: specOf({ mode: 'VXLAN' }), pack: 2, faulty: ['v2', 'VXLAN'] },
  { spec: specOf({ mtu: 8900 }), faulty: ['8900/8900'] },
  { spec: specOf({ mtu: 1300 }), faulty: ['1300/1300'] },
];

const EVENTS = {
  reboot: ({ cluster, pick, upTo }) => cluster.reboot(pick(cluster.nodes), 20_000 + upTo(70_000), upTo(2) === 0),
  join: ({ cluster, upTo }) => cluster.join({ name: `n${upTo(30)}-${cluster.nodes.length}` }),
  silence: ({ cluster, pick, upTo }) => (pick(cluster.nodes).silentUntil = cluster.now + upTo(90_000)),
  kill: ({ operator }) => (operator.isDoomed = true),
  revert: ({ operator }) => Object.assign(operator, { pack: 1 }).edit(FIRST),
  deleteProgress: ({ operator }) => (operator.progress = undefined),
};

function scenario(seed) {
  let state = seed;
  const upTo = (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((((state ^ (state >>> 15)) >>> 0) / 2 ** 32) * limit);
  };
  const pick = (items) => items[upTo(items.length)];
  for (let turn = 0; turn < 3; turn++) upTo(1);
  const [change, size] = [pick(CHANGES), pick([1, 2, 3, 3, 4, 5, 12])];
  const [kind, faulty] = [pick([undefined, undefined, 'cut', 'late', 'pair', 'dns', 'crash']), pick(change.faulty)];
  const fault = kind && {
    ...{ kind, hits: (config) => Boolean(config?.includes(faulty)), pair: [`n${upTo(size)}`, `n${upTo(size)}`] },
    delayMs: kind === 'late' ? upTo(15_000) : 0,
  };
  const applied = expressed(FIRST, undefined);
  const cluster = new SimulatedCluster(configOf(applied, 1), fault);
  for (let at = 0; at < size; at++) cluster.join({ name: `n${at}`, zone: `z${at % 2}`, controlPlane: at % 4 === 0 });
  cluster.tick(10_000);
  const operator = Object.assign(new SimulatedOperator(cluster, applied), { pack: change.pack ?? 1 });
  operator.edit(change.spec);
  const events = Array.from({ length: upTo(4) }, () => ({ name: pick(Object.keys(EVENTS)), at: upTo(40_000 * size) }));
  return { cluster, operator, fault, events, change, upTo, pick };
}

/** Runs it to its end, and returns how it ended. Throws at the first promise that is broken. */
function run(seed, log?) {
  const scene = scenario(seed);
  const { cluster, operator, fault, events, upTo } = scene;
  const expect = (holds, what) => {
    if (!holds) throw new Error(`seed ${seed}, at ${cluster.now / 1000} s: ${what}\n${operator.progress?.message}`);
  };
  const dies = () => {
    if (!operator.isDoomed || upTo(4) > 0) return false;
    return Object.assign(operator, { isDoomed: false, startsAt: cluster.now + upTo(40_000) });
  };
  const has = (...names) => events.some(({ name }) => names.includes(name));
  let [due, quietPasses, brokenMs] = [events, 0, 0];
  while (quietPasses < 4) {
    for (const { name } of due.filter(({ at }) => at <= cluster.now)) EVENTS[name](scene);
    due = due.filter(({ at }) => at > cluster.now);
    const wasActive = isActive(operator.progress);
    if (operator.startsAt <= cluster.now) operator.pass(dies);
    const { progress } = operator;
    log?.(
      cluster.now,
      progress?.state,
      progress?.message,
      cluster.nodes.map(({ provider }) => provider?.config).join(),
    );
    if (wasActive && progress?.state === 'done' && !has('revert', 'reboot'))
      expect(cluster.failures().length === 0, 'it finished over broken traffic');
    const changing =
      progress?.failure === undefined && !progress?.steps[0]?.undoes ? (progress?.walk?.batch ?? []) : [];
    const nodes = cluster.nodes.filter((node) => changing.some(({ name }) => name === node.name));
    expect(nodes.length < 2 || nodes.every((node) => !node.controlPlane && node.zone === nodes[0].zone), 'a bad batch');
    cluster.tick(PASS_MS);
    if (fault && cluster.failures().length > 0) brokenMs += PASS_MS;
    const isQuiet = !isActive(progress) && due.length === 0 && operator.startsAt < cluster.now - PASS_MS;
    quietPasses = isQuiet && cluster.nodes.every(cluster.isUp) ? quietPasses + 1 : 0;
    expect(cluster.now < LONGEST_MS, 'it does not end');
  }

  const { state } = operator.progress ?? { state: 'done' };
  const mtusOf = (config) => config.split(' ')[2];
  expect(state !== 'halted' && !cluster.onDelete, 'it has halted');
  for (const { name, provider, workload, cordoned, hasRebooted } of cluster.nodes) {
    expect(provider.config === cluster.template, `${name} has another config`);
    expect(!cordoned, `${name} is cordoned`);
    expect(hasRebooted || mtusOf(workload.config) === mtusOf(cluster.template), `a pod on ${name} has another MTU`);
  }
  // A node that is down takes the change when it is back, so a cut between it and one other cannot be seen in time.
  if (!(has('reboot') && (fault?.kind === 'pair' || cluster.nodes.length < 3)))
    expect(cluster.failures().length === 0, 'traffic is broken');
  const goal = state === 'done' ? configOf(expressed(operator.spec, undefined), operator.pack) : 'Direct v1 1400/1400';
  expect(cluster.template === goal, `it ended as ${state} on ${cluster.template}`);
  if (!fault && !has('reboot', 'silence')) expect(state === 'done', 'a harmless change was rolled back');
  if (['cut', 'dns', 'crash'].includes(fault?.kind) && events.length === 0)
    expect(cluster.reached.size === 1 && brokenMs <= 60_000, `${cluster.reached.size} nodes, for ${brokenMs} ms`);
  return state;
}

test('each rollout ends with every node on one config, nothing cordoned, and traffic whole', (t) => {
  const { SEED } = process.env;
  const ends = countBy(
    SEED ? [run(Number(SEED), console.log)] : Array.from({ length: ROLLOUTS }, (_, seed) => run(seed)),
  );
  t.log(ends);
  t.true(Boolean(SEED) || (ends.done > ROLLOUTS / 5 && ends.rolled_back > ROLLOUTS / 5));
});
