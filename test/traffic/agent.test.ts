/** Real agents that exchange real packets, on loopback addresses. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import anyTest from 'ava';
import range from 'lodash/range.js';
import { TrafficBoard } from '../../src/operator/traffic/board.js';
import { diagnose } from '../../src/operator/traffic/diagnosis.js';
import { startAgent } from '../support/agents.js';
import { folderWith } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { fleetOf } from '../support/fleet.js';

// Only Linux answers on all of 127.0.0.0/8.
const test = process.platform === 'linux' ? anyTest : anyTest.skip;
const PORT = 18080;
/** Each test and each run has addresses of its own, so the port can be fixed. */
let hosts = 0;
const newHost = () => `127.${64 + (process.pid % 64)}.${(process.pid >> 6) & 255}.${++hosts}`;

async function agentAt(t, host = newHost()) {
  const agent = await startAgent(folderWith(t, {}), host, PORT);
  t.teardown(() => agent.child.kill('SIGKILL'));
  return { ...agent, host };
}

/** An address that passes on to an agent the packets that `passes` lets through. */
async function linkTo(t, { host: behind }, passes) {
  const host = newHost();
  const front = createSocket('udp4').on('message', (message, from) => {
    if (!passes(message.length + 28)) return;
    const back = createSocket('udp4').on('message', (answer) =>
      front.send(answer, from.port, from.address, () => back.close()),
    );
    back.unref().send(message, PORT, behind);
  });
  await once(front.bind(PORT, host), 'listening');
  front.unref();
  return host;
}

test('an agent is ready only while its probes pass, and one that has no plan is not', async (t) => {
  const [a, b] = await Promise.all([agentAt(t), agentAt(t)]);
  t.is(await a.readiness(), 503);
  a.plan({ peers: [b.host], targets: [{ probe: 'service', host: b.host, port: PORT + 1 }] });
  await eventually(async () => (await a.readiness()) === 200);

  b.child.kill('SIGKILL');
  const { misses } = await a.says(({ misses }) => misses.filter(({ confirmed }) => confirmed).length === 2);
  t.like(misses, [
    { probe: 'pod', host: b.host, worked: true, heard: false },
    { probe: 'service', worked: true },
  ]);
  t.is(await a.readiness(), 503);
  await agentAt(t, b.host);
  t.deepEqual(
    (await a.says(({ ready }) => ready)).misses.filter(({ confirmed }) => confirmed),
    [],
  );
});

test('it measures the largest packet that passes, and bears the loss of every third', async (t) => {
  const [a, b] = await Promise.all([agentAt(t), agentAt(t)]);
  let count = 0;
  const [narrow, lossy] = [await linkTo(t, b, (size) => size <= 1187), await linkTo(t, b, () => ++count % 3 > 0)];
  a.plan({ peers: [narrow, lossy] });
  const { misses } = await a.says(({ misses }) =>
    misses.some(({ confirmed, largest }) => confirmed && largest === 1187),
  );
  t.deepEqual(
    misses.filter(({ confirmed }) => confirmed).map(({ probe, host }) => [probe, host]),
    [['size', narrow]],
  );
});

test('it takes its distant peers from the roster, and keeps those that fail after their turn', async (t) => {
  const a = await agentAt(t);
  const roster = [a.host, ...range(9).map(newHost)];
  a.write('roster', roster.join('\n'));
  a.plan({});
  t.deepEqual((await a.says(({ tried }) => tried.length === 3)).tried.sort(), roster.slice(4, 7).sort());
});

test('it answers nothing but a question, and never with more than it got', async (t) => {
  const { host } = await agentAt(t);
  const socket = createSocket('udp4');
  t.teardown(() => socket.close());
  const packet = (kind, number) => Buffer.concat([Buffer.from(kind), Buffer.from([0, 0, 0, number, 255, 255])]);
  for (const message of [Buffer.from('x'), packet('nr!', 1), packet('nr?', 2)]) socket.send(message, PORT, host);
  const [answer] = await once(socket, 'message');
  t.deepEqual([answer.length, answer[6]], [9, 2]);
});

test('a proof is pending until the node’s new agent answers that very request', async (t) => {
  const [a, b] = await Promise.all([agentAt(t), agentAt(t)]);
  const fleet = fleetOf(3);
  for (const [at, host] of [a.host, b.host, newHost()].entries()) fleet.agents.get(`n${at}`).addresses = [host];
  const board = new TrafficBoard();
  const collect = () => {
    const readings = new Map(a.report() ? [['n0', { kind: 'report', report: a.report() }]] : []);
    board.update(fleet, readings, diagnose(fleet, readings));
  };
  const prove = (request) =>
    eventually(() => {
      const proof = board.prove(request);
      a.plan({ request: board.requests(fleet).requests.get('n0') });
      collect();
      return proof.state === 'answered' && proof;
    });

  const first = { id: 'before', node: 'n0', peers: ['n1'], newPod: true };
  board.prove(first);
  t.like(board.requests(fleet), { requests: new Map(), replace: [{ node: 'n0' }] });
  collect();
  t.like(board.prove(first), { state: 'pending', why: 'its traffic agent is being replaced' });
  fleet.agents.get('n0').uid = 'new';
  t.deepEqual(await prove(first), { state: 'answered', failures: [], peers: ['n1'] });

  const { failures, peers } = await prove({ id: 'after', node: 'n0', patienceMs: 0 });
  t.like(failures, { length: 1, 0: { node: 'n0', probe: 'pod', peer: 'n2', family: 4 } });
  t.deepEqual(peers.sort(), ['n1', 'n2']);
});
