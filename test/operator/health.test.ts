import test from 'ava';
import { DEBOUNCE_MS, HealthBoard } from '../../src/operator/runtime/health.js';
import { TestClock } from '../support/clock.js';

function boardFor(t) {
  const clock = new TestClock();
  const board = new HealthBoard(clock);
  const heard = [];
  board.subscribe(() => heard.push(board.entries('Degraded')[0]?.reason));
  t.teardown(() => board.close());
  const fail = (source, reason, debounced = false, key = 'key') =>
    board.report(source, key, { condition: 'Degraded', reason, message: reason, debounced });
  return { clock, board, heard, fail };
}

test('clearing a source uncovers the next, and a repeat is not news', (t) => {
  const { board, heard, fail } = boardFor(t);
  fail('signer', 'Low');
  fail('clusterConfig', 'High');
  fail('clusterConfig', 'High');
  board.clear('clusterConfig', 'another key');
  board.clear('clusterConfig', 'key');
  board.clear('signer', 'key');
  t.deepEqual(heard, ['Low', 'High', 'Low', undefined]);
});

test('the debounce runs on a timer from the first failure, and a success resets it', (t) => {
  const { clock, board, heard, fail } = boardFor(t);
  fail('pki', 'Brief', true);
  clock.advance(0.6 * DEBOUNCE_MS);
  board.clear('pki', 'key');
  fail('pki', 'First', true);
  clock.advance(0.6 * DEBOUNCE_MS);
  fail('pki', 'Second', true);
  fail('proxy', 'Younger', true);
  t.deepEqual(heard, []);
  clock.advance(0.4 * DEBOUNCE_MS);
  t.deepEqual(heard, ['Second']);
});

test('a key that is already Degraded does not look healthy while its next failure is debounced', (t) => {
  const { heard, fail } = boardFor(t);
  fail('operatorConfig', 'Invalid');
  fail('operatorConfig', 'ApplyFailed', true);
  t.deepEqual(heard, ['Invalid', 'ApplyFailed']);
});

test('within a source, what was not debounced comes first', (t) => {
  const { clock, heard, fail } = boardFor(t);
  fail('workloads', 'CrashLoopBackOff', true, 'a');
  clock.advance(DEBOUNCE_MS);
  fail('workloads', 'RolloutHung', false, 'b');
  t.deepEqual(heard, ['CrashLoopBackOff', 'RolloutHung']);
});
