import test from 'ava';
import { watchObserved } from '../../src/operator/facts/observed.js';
import { TestClock } from '../support/clock.js';

test('a controller is woken for nodes that another has listed already, which are replayed before its watch returns', (t) => {
  const woken = [];
  const clock = new TestClock();
  const watch = (_, trigger) => {
    if (typeof trigger === 'function') trigger();
    return { keys: () => ['node-1'] };
  };
  const { signal } = new AbortController();
  watchObserved({ namespace: 'netrule', signal, clock, watch, enqueue: (key) => woken.push(key) }, 'second');
  clock.advance(1000);
  t.deepEqual(woken, ['second']);
});
