import { setImmediate as tick } from 'node:timers/promises';
import test from 'ava';
import { WorkQueue } from '../../src/kube/queue.js';
import { backoffDelay, HOUR } from '../../src/kube/time.js';
import { TestClock } from '../support/clock.js';

function queueOf(t, task, options = {}) {
  const clock = new TestClock();
  const queue = new WorkQueue(task, { clock, ...options });
  t.teardown(() => queue.stop());
  const advance = (ms) => (clock.advance(ms), queue.idle());
  return { queue, advance };
}

test('merges adds, and runs a key again afterwards instead of twice at once', async (t) => {
  const started = [];
  const finish = [];
  const task = (key) => (started.push(key), new Promise((resolve) => finish.push(() => resolve({ kind: 'done' }))));
  const { queue } = queueOf(t, task, { concurrency: 2 });
  for (const key of 'aabca') queue.add(key);
  await tick();
  t.deepEqual(started, []);
  queue.start();
  queue.add('a');
  queue.add('a');
  await tick();
  t.deepEqual([started, queue.depth], [['a', 'b'], 2]);
  while (finish.length > 0) await tick(finish.shift()());
  t.deepEqual(started, ['a', 'b', 'c', 'a']);
});

test('backs off further with each failure, and starts over after a success', async (t) => {
  let [runs, failing] = [0, true];
  const task = async () => (runs++, failing ? Promise.reject(new Error('no')) : { kind: 'done' });
  const { queue, advance } = queueOf(t, task, { backoff: { firstMs: HOUR, maxMs: 100 * HOUR } });
  queue.start();
  queue.add('a');
  await queue.idle();
  await advance(HOUR);
  await advance(0.9 * HOUR);
  t.is(runs, 2);
  failing = false;
  await advance(1.1 * HOUR);
  failing = true;
  queue.add('a');
  await queue.idle();
  await advance(HOUR);
  t.is(runs, 5);
});

test('keeps one timer for a key, and none after stopping', async (t) => {
  let runs = 0;
  const { queue, advance } = queueOf(t, async () => (runs++, { kind: 'requeue', afterMs: 2 * HOUR }));
  queue.start();
  for (let round = 0; round < 2; round++) {
    queue.add('a');
    await queue.idle();
    await advance(1.5 * HOUR);
  }
  t.is(runs, 2);
  await advance(HOUR);
  t.is(runs, 3);
  await queue.stop();
  queue.add('a');
  await advance(10 * HOUR);
  t.is(runs, 3);
});

test('a backoff is jittered and capped', (t) => {
  const delays = Array.from({ length: 50 }, () => backoffDelay({ firstMs: 100, maxMs: 1000 }, 5000));
  t.true(delays.every((ms) => ms >= 500 && ms <= 1000));
  t.true(new Set(delays).size > 1);
});
