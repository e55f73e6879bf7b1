import test from 'ava';
import { EventBrake } from '../../src/agents/connectivity/event-brake.js';
import { record } from '../../src/agents/connectivity/check-history.js';
import { NodeIndex } from '../../src/operator/openshift/connectivity/node-index.js';
import { NAMESPACE } from '../../src/operator/openshift/connectivity/survey.js';
import { evaluate, render } from '../../src/index.js';
import { timestamp } from '../../src/kube/objects.js';
import { MINUTE } from '../../src/kube/time.js';
import { TestClock } from '../support/clock.js';
import { network, objectsOf, OPENSHIFT, rules } from '../support/variants.js';

/** One probe a minute, each of a name that resolves: `+` connects, and any other character is a failure's message. */
function history(results) {
  const transitions = [];
  let status = {};
  for (const [minute, message] of [...results].entries()) {
    const entry = { time: timestamp(minute * MINUTE), latency: '1ms', message, success: true };
    const verdict = message === '+' ? { reason: 'TCPConnect' } : { reason: 'TCPConnectError', success: false };
    const next = record(status, [
      { ...entry, reason: 'DNSResolve' },
      { ...entry, ...verdict },
    ]);
    status = next.status;
    if (next.transition) transitions.push(next.transition.reason);
  }
  return { ...status, transitions };
}

const messages = (entries) => entries.map(({ message }) => message).join('');

test('an outage keeps its first distinct failures and its last entries, newest first', (t) => {
  const { outages, failures, transitions, conditions } = history('+aabbcdefghij++');
  t.is(outages.length, 1);
  t.like(outages[0], { start: timestamp(MINUTE), end: timestamp(13 * MINUTE) });
  t.regex(outages[0].message, /after 12m$/);
  t.deepEqual([outages[0].startLogs, outages[0].endLogs, failures].map(messages), ['edcba', '+jihg', 'jihgfedcbb']);
  t.deepEqual(transitions, ['ConnectivityOutageDetected', 'ConnectivityRestored']);
  t.like(conditions, [{ status: 'True', lastTransitionTime: timestamp(13 * MINUTE) }]);
});

test('the history stays bounded, and an open outage gives the newest failure', (t) => {
  const { outages, successes, conditions } = history(`${'x+'.repeat(30)}yz`);
  t.deepEqual([outages.length, successes.length, outages[0].end], [20, 10, undefined]);
  t.like(conditions, [{ status: 'False', reason: 'TCPConnectError', message: 'z' }]);
});

test('a burst of events is paused for half an hour, and then summed up', (t) => {
  const [clock, summaries] = [new TestClock(), []];
  const brake = new EventBrake(clock, (held) => summaries.push(held));
  t.teardown(() => brake.stop());
  t.is(Array.from({ length: 40 }, () => brake.allows()).filter(Boolean).length, 30);
  clock.advance(29 * MINUTE);
  t.false(brake.allows());
  clock.advance(MINUTE);
  t.deepEqual(summaries, [11]);
  t.true(brake.allows());
});

test('nodes go by their short names, unless those collide', (t) => {
  const names = ['a.b.c', 'a.b.c', 'fd00::1', '192.0.2.1', '300.0.2.1', 'w.east', 'w.west'];
  const index = new NodeIndex([]);
  for (const name of names) index.setNode(name, true);
  const labels = new Map(names.map((name) => [name, index.labelOf(name)]));
  const [east, west] = [labels.get('w.east'), labels.get('w.west')];
  t.deepEqual([...labels.values()].sort(), ['a', 'fd00--1', '192-0-2-1', '300', east, west].sort());
  t.regex(`${east} ${west}`, /^w-(\w{8}) w-(?!\1)\w{8}$/);
});

test('the checks of 5000 dual-stack nodes fit in one rendering', (t) => {
  const endpoints = Array.from({ length: 5000 }, (_, at) =>
    [`10.0.${at >> 8}.${at & 255}`, `fd01::${at + 1}`].map((address) => ({ label: `n${at}`, address, port: 8080 })),
  ).flat();
  const config = {
    checkSources: [{ pod: 'source', label: 'a', node: { name: 'a', uid: '1' } }],
    services: { [`${NAMESPACE}/network-check-target`]: { clusterIPs: ['172.30.0.9'], endpoints } },
  };
  t.is(render(rules, evaluate(rules, { config })).length, 10_001);
});

const workloads = (spec, facts) =>
  objectsOf({ base: network('OVNKubernetes', spec), facts }).filter(
    ({ metadata, spec }) => metadata.namespace === NAMESPACE && spec?.template,
  );

test('Network.config decides whether diagnostics run, and Network.operator only where that is silent', (t) => {
  const runs = (disableNetworkDiagnostics, diagnostics) =>
    workloads({ disableNetworkDiagnostics }, { diagnostics }).length > 0;
  t.true(runs(false, undefined));
  t.false(runs(true, undefined));
  t.false(runs(true, { sourcePlacement: {}, targetPlacement: {} }));
  t.true(runs(true, { mode: 'All' }));
  t.true(runs(true, { targetPlacement: { nodeSelector: { zone: 'a' } } }));
  t.false(runs(false, { mode: 'Disabled' }));
});

test('the workloads run netrule, opt out of status, and follow a placement among the Linux nodes', (t) => {
  const placement = { nodeSelector: { zone: 'a' }, tolerations: [{ key: 'edge', operator: 'Exists' }] };
  const pods = (facts) => workloads({}, facts).map(({ spec }) => spec.template.spec);
  const [source, target] = pods({ operatorImage: 'own:1' });
  t.like(source, {
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: undefined,
    containers: [{ image: 'own:1' }],
  });
  t.like(target, {
    tolerations: [{ operator: 'Exists' }],
    priorityClassName: 'netrule-agent',
    containers: [{ image: 'own:1' }],
  });
  for (const { nodeSelector, tolerations, securityContext } of pods({
    ...OPENSHIFT,
    diagnostics: { sourcePlacement: placement, targetPlacement: placement },
  })) {
    t.deepEqual(nodeSelector, { zone: 'a', 'kubernetes.io/os': 'linux' });
    t.deepEqual(tolerations, placement.tolerations);
    t.deepEqual(securityContext, { runAsNonRoot: true });
  }
  t.deepEqual(
    workloads().map(({ metadata }) => metadata.labels['networkoperator.openshift.io/generates-operator-status']),
    ['', ''],
  );
});
