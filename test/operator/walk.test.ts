import test from 'ava';
import { newWalk } from '../../src/operator/rollout/progress.js';
import { nodesAhead, rankOf, takeNodes, walkBack } from '../../src/operator/rollout/walk.js';

const nodesOf = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, at) => ({
    name: `n${1e4 + at}`,
    ready: true,
    zone: '',
    controlPlane: false,
    ...more(at),
  }))
    .map((node) => ({ ...node, rank: rankOf(node) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
const take = (walk, nodes, pace = {}) => takeNodes(walk, nodes, { now: 0, hurry: false, drains: () => false, ...pace });
const namesIn = ({ batch }) => batch.map(({ name }) => name);

function walksOf(nodes) {
  const walks = [];
  for (let walk = newWalk(); nodesAhead(walk, nodes).length > 0;) {
    walks.push((walk = take(walk, nodes)));
    walk = { ...walk, batch: [], proved: walk.proved + walk.batch.length };
  }
  return walks;
}

test('one node goes first, and batches double up to a tenth of the nodes, or 100', (t) => {
  const sizes = (count) => walksOf(nodesOf(count)).map(({ batch }) => batch.length);
  t.deepEqual(sizes(3), [1, 1, 1]);
  t.deepEqual(sizes(50).slice(0, 5), [1, 2, 4, 5, 5]);
  t.is(Math.max(...sizes(5000)), 100);
});

test('every node that is up is changed once, and the control plane last', (t) => {
  const walks = walksOf(nodesOf(40, (at) => ({ ready: ![2, 17, 39].includes(at), controlPlane: at < 2 })));
  const names = walks.flatMap(namesIn);
  t.deepEqual([names.length, new Set(names).size], [37, 37]);
  t.deepEqual(walks.at(-1).skipped, ['n10002', 'n10017', 'n10039']);
  t.deepEqual(walks.slice(-2).map(namesIn), [['n10000'], ['n10001']]);
});

test('the way back begins with the broken node, and one that is stuck holds up no other', (t) => {
  const nodes = nodesOf(3);
  const back = walkBack({ ...newWalk(), cursor: nodes[2].rank }, ['n10002'], false, 0);
  t.deepEqual(namesIn(take(back, nodes, { hurry: true })), ['n10002']);
  t.deepEqual(namesIn(take(back, nodes, { hurry: true, now: 15_000 })), ['n10002', 'n10000']);
});
