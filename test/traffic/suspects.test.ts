import { randomBytes } from 'node:crypto';
import test from 'ava';
import fc from 'fast-check';
import range from 'lodash/range.js';
import { bounded, withEntry } from '../../src/operator/changes/change-log.js';
import { describeOutage } from '../../src/operator/changes/outage.js';
import { findSuspects } from '../../src/operator/changes/suspects.js';
import { packedSize } from '../../src/operator/runtime/packed.js';
import { NOW } from '../support/fleet.js';

const ago = (minutes) => NOW - minutes * 60_000;
const cause = (probe, nodes = []) => [{ probe, nodes, since: NOW, text: 'it fails' }];
const edit = (minutes, path, more) => ({
  ...{ at: ago(minutes), kind: 'ConfigMap', name: 'system/proxy', action: 'edited', isMounted: true },
  ...{ manager: path, fields: [{ path, from: '1', to: '2' }], ...more },
});
const restart = (minutes, more) => ({
  ...{ at: ago(minutes), kind: 'DaemonSet', name: 'system/proxy', action: 'restarted', manager: 'restart' },
  ...{ uses: ['ConfigMap system/proxy'], fields: [], ...more },
});
const reboot = (minutes, name) => ({ at: ago(minutes), kind: 'Node', name, action: 'rebooted', manager: name });
const order = (causes, log) => findSuspects(causes, log).map(({ entry }) => entry.manager);

test('an edit that waited a week for its restart comes before a later one, and before the restart', (t) => {
  const first = edit(10_000, 'data.ports', { undo: 'kubectl patch it' });
  const log = [first, edit(5, 'metadata.labels.team'), edit(4, 'data.other', { name: 'system/other' }), restart(0.1)];
  t.deepEqual(order(cause('pod'), log), ['data.ports', 'metadata.labels.team', 'restart', 'data.other']);
  t.deepEqual(describeOutage(cause('pod'), findSuspects(cause('pod'), log)).slice(0, 6), [
    'since 2027-01-01T12:00:00Z, it fails',
    'suspects, most likely first:',
    '  1. 2026-12-25T13:20:00Z  ConfigMap system/proxy edited by data.ports',
    '     data.ports: 1 -> 2',
    '     took effect when DaemonSet system/proxy restarted pods, at 2027-01-01T11:59:54Z',
    '     undo: kubectl patch it && kubectl rollout restart daemonset/proxy -n system',
  ]);
});

test('of edits that take effect together, the one that is about the failure or against a rule comes first', (t) => {
  for (const more of [{ topics: ['dns'] }, { rules: ['proxy.mode'] }])
    t.is(
      order(cause('dns'), [edit(9, 'a'), edit(8, 'b', more), edit(7, 'c', { topics: ['size'] }), restart(1)])[0],
      'b',
    );
});

test('an edit is no suspect once it has long been in effect, was taken back, was refused, or came later', (t) => {
  t.deepEqual(order(cause('pod'), [edit(100, 'a'), restart(90, { manager: 'old' }), restart(1)]), ['restart']);
  const back = edit(2, 'a', { manager: 'back', fields: [{ path: 'a', from: '2', to: '1' }] });
  t.deepEqual(order(cause('pod'), [edit(3, 'a'), back]), ['back']);
  t.deepEqual(order(cause('pod'), [edit(1, 'a', { refused: true }), edit(-1, 'b')]), []);
  t.regex(describeOutage(cause('pod'), []).at(-1), /^no suspects: netrule saw no change/);
});

test('the reboot of the node that fails comes first, and that of another last', (t) => {
  const log = [reboot(1.5, 'n1'), edit(1, 'a', { isMounted: false }), reboot(0.5, 'n2')];
  t.deepEqual(order(cause('pod', ['n1']), log), ['n1', 'a', 'n2']);
});

test('no amount of harmless noise displaces the edit that is about the failure', (t) => {
  const minutes = fc.double({ min: 0, max: 300, noNaN: true });
  const noise = fc.oneof(
    minutes.map((each) => edit(each, 'metadata.labels.team')),
    minutes.map((each) => edit(each, 'data.other', { name: 'system/other', isMounted: false })),
    minutes.map((each) => reboot(each, 'n9')),
    minutes.map((each) => restart(each, { name: 'system/another', uses: [] })),
  );
  const property = fc.property(fc.array(noise, { maxLength: 40 }), minutes, (others, when) => {
    const log = [...others, edit(when + 1, 'culprit', { topics: ['nodePort'] }), restart(0.2)];
    t.is(order(cause('nodePort'), log.reduce(withEntry, []))[0], 'culprit');
  });
  fc.assert(property, { seed: 28, numRuns: 200 });
});

test('pods that restart one after another are one entry, unless an edit came between', (t) => {
  const lost = (minutes) => restart(minutes, { fields: undefined });
  t.like([restart(9), lost(8), lost(3)].reduce(withEntry, []), { length: 1, 0: { at: ago(9), until: ago(3) } });
  t.is([lost(9), edit(8, 'a'), lost(3)].reduce(withEntry, []).length, 3);
});

test('the log stays bounded, and a noisy kind pushes out only its own', (t) => {
  const noise = range(1000).map((at) => ({ ...reboot(1, `n${at}`), undo: randomBytes(3000).toString('hex') }));
  const log = bounded({ savedAt: 0, entries: [edit(9, 'rare'), ...noise], seen: {} });
  t.true(packedSize(log) <= 512 * 1024);
  t.deepEqual([log.entries[0].manager, log.entries.at(-1).name], ['rare', 'n999']);
});
