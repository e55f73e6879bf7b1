import test from 'ava';
import { isTrue, mergeConditions } from '../../src/kube/conditions.js';

const [THEN, NOW] = ['2020-01-01T00:00:00Z', '2021-01-01T00:00:00Z'];
const foreign = { type: 'Foreign', status: 'True' };
const live = [
  { type: 'Degraded', status: 'True', reason: 'A', lastTransitionTime: THEN, lastHeartbeatTime: THEN },
  foreign,
];
const merge = (condition) => mergeConditions(live, [{ type: 'Degraded', ...condition }], Date.parse(NOW));

test('empty fields and heartbeats are no change', (t) => {
  t.deepEqual(merge({ status: 'True', reason: 'A', message: '' }), { conditions: live, changed: false });
});

test('the transition time moves only with the status, and other types stay', (t) => {
  t.like(merge({ status: 'True', reason: 'B' }), {
    changed: true,
    conditions: [{ lastTransitionTime: THEN }, foreign],
  });
  const { conditions } = merge({ status: 'False' });
  t.deepEqual(conditions, [{ type: 'Degraded', status: 'False', lastTransitionTime: NOW }, foreign]);
  t.deepEqual([isTrue(conditions, 'Degraded'), isTrue(conditions, 'Foreign')], [false, true]);
});
