import test from 'ava';
import { newWalk, nextBatch } from '../../src/operator/rollout/walk.js';

function batchesOf(count, down = []) {
  const nodes = Array.from({ length: count }, (_, at) => ({ name: `n${1e4 + at}`, ready: !down.includes(at) }));
  const batches = [];
  for (
    let walk = newWalk(0);
    (walk = nextBatch(walk, nodes, 0));
    walk = { ...walk, cursor: walk.last, batches: batches.length }
  )
    batches.push(walk);
  return batches;
}

test('one node goes first, and batches double up to a tenth of the nodes, or 100', (t) => {
  const sizes = (count) => batchesOf(count).map(({ batch }) => batch.length);
  t.deepEqual(sizes(3), [1, 1, 1]);
  t.deepEqual(sizes(50).slice(0, 5), [1, 2, 4, 5, 5]);
  t.is(Math.max(...sizes(5000)), 100);
});

test('every node that is up is changed once, and is never its own peer', (t) => {
  const batches = batchesOf(40, [0, 17, 39]);
  const names = batches.flatMap(({ batch }) => batch.map(({ name }) => name));
  t.deepEqual([names.length, new Set(names).size], [37, 37]);
  t.deepEqual(batches.at(-1).skipped, ['n10000', 'n10017', 'n10039']);
  for (const { batch, peers } of batches) t.true(peers.length > 0 && batch.every(({ name }) => !peers.includes(name)));
});
