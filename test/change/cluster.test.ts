/** The judge of a whole cluster: baselines, standing faults, repairs, removals and staged changes. */
import test from 'ava';
import { Cluster, judgeCluster } from '../../src/change/cluster.js';
import { identityOf } from '../../src/change/identity.js';
import { outcomeOf } from '../../src/change/judge.js';
import { findPlan } from '../../src/change/route-plan.js';
import { failsStrictly } from '../../src/change/standing.js';
import { findUndo } from '../../src/change/undo.js';
import { guardedObjects } from '../support/guarded-objects.js';
import { fragment, judgeEach, judgeOne, network, ovn, recordOf, rules as builtIn } from '../support/judging.js';
import { gadget, gadgetRules } from '../support/rules.js';

const rules = gadgetRules(`
  field spec.size: int
  field spec.colour: string
  freeze spec.size because "it is built"
  require small: (spec.size ?? 0) < 10 message "too large"
  require fits: (spec.size ?? 0) <= facts.size when has(facts.region) message "does not fit"
  warn plain: not has(spec.colour) message "it has a colour"
  field spec.needs: string
  require needed: any(other in others(Gadget): (other.spec.colour ?? "") == spec.needs) when has(spec.needs) message "none is {spec.needs}"`);

const known = (name, spec, more?) => ({ resource: rules.resource('Gadget'), value: gadget(name, spec, more) });
const findingsOf = (judgements) =>
  judgements.flatMap(({ target, decision }) =>
    decision.findings.map(
      ({ severity, rule, standing }) => `${target.metadata.name} ${standing ? 'standing' : severity} ${rule}`,
    ),
  );
const propose = (live, objects, state = {}) =>
  findingsOf(judgeCluster(new Cluster(rules, { live, ...state }), { objects }));
const since = (...accepted) => new Map(accepted.map((object) => [identityOf(object), { accepted: object }]));

test('a stored edit that was refused does not become the baseline', (t) => {
  const [good, bad] = [known('a', { size: 1 }), known('a', { size: 2 })];
  const state = { baselines: since(good) };
  t.deepEqual(findingsOf(judgeCluster(new Cluster(rules, { live: [bad], ...state }))), ['a error gadget.size']);
  t.deepEqual(propose([bad], [bad], state), ['a error gadget.size']);
  t.deepEqual(propose([bad], [good], state), []);
});

test('a stored edit that is accepted is the baseline, whether or not the guard has seen it', (t) => {
  const cluster = new Cluster(rules, {
    live: [known('a', { size: 1, colour: 'red' })],
    baselines: since(known('a', { size: 1 })),
  });
  t.is(cluster.settled.baselines.size, 0);
});

test('a fault or a warning that both versions have is standing, even where it rests on a fact', (t) => {
  const object = known('a', { size: 12, colour: 'red' });
  const facts = { size: 5, region: 'north' };
  const [judgement] = judgeCluster(new Cluster(rules, { live: [object], facts }), { objects: [object] });
  t.deepEqual(findingsOf([judgement]).sort(), [
    'a standing gadget.fits',
    'a standing gadget.plain',
    'a standing gadget.small',
  ]);
  t.false(judgement.decision.findings.some(failsStrictly));
});

test('a fact that the proposal changes has the untouched objects judged again', (t) => {
  const cluster = new Cluster(rules, { live: [known('a', { size: 5 })], facts: { size: 9, region: 'north' } });
  const judged = judgeCluster(cluster, { objects: [known('b', {})], facts: { size: 4 } });
  t.deepEqual(findingsOf(judged), ['a error gadget.fits']);
});

test('a frozen value may be replaced only if it is invalid, and only by a valid one', (t) => {
  t.deepEqual(propose([known('a', { size: 12 })], [known('a', { size: 2 })]), ['a note gadget.size']);
  t.deepEqual(propose([known('a', { size: 12 })], [known('a', { size: 13 })]), ['a error gadget.small']);
  t.deepEqual(propose([known('a', { size: 3 })], [known('a', { size: 2 })]), ['a error gadget.size']);
});

test('a change that breaks another object is named as the cause, is held back, and can be undone', (t) => {
  const [red, blue, idle] = [known('paint', { colour: 'red' }), known('paint', { colour: 'blue' }), known('idle', {})];
  const live = [blue, known('idle', { needs: 'blue' }), known('user', { needs: 'red' })];
  const cluster = new Cluster(rules, { live, baselines: since(red, idle) });
  const refused = judgeCluster(cluster).find(({ decision }) => decision.verdict === 'rejected');
  t.like(refused.decision.findings, [{ rule: 'gadget.needed', causes: [{ now: blue, was: red }] }]);
  t.deepEqual([...cluster.settled.baselines.keys()], [identityOf(red)]);
  t.like(findUndo(rules, refused).commands, [
    { command: `kubectl patch gadgets.test.example paint -n lab --type=merge -p '{"spec":{"colour":"red"}}'` },
  ]);
});

const make = guardedObjects();
const rulesIn = (judgements) =>
  judgements.flatMap(({ decision }) => decision.findings.map(({ severity, rule }) => `${severity} ${rule}`));

test('what a whole version lacks is removed, and what a partial one lacks is unchanged', (t) => {
  const applied = [make.lan(), make.pool(), make.kubeadm()];
  t.deepEqual(rulesIn(judgeEach([make.lan()], { applied })), []);
  const removed = judgeEach([make.lan()], { applied, whole: true }).filter((each) => each.removed);
  t.deepEqual(removed.map(outcomeOf), ['refused', 'accepted']);
  t.true(removed[1].decision.findings.some(failsStrictly));
});

test('renaming an enabled pool is refused, and removing a key’s whole document is too', (t) => {
  t.true(
    judgeEach([make.pool({ name: 'other' })], { applied: make.pool(), whole: true })
      .map(outcomeOf)
      .includes('refused'),
  );
  const emptied = { ...make.kubeadm(), data: { other: 'kept' } };
  t.deepEqual(rulesIn(judgeEach([emptied], { applied: make.kubeadm() })), ['error change.removed']);
});

test('two fragments that name no provider are compared', (t) => {
  const verdictOf = (before, after) => outcomeOf(judgeOne(fragment(ovn(after)), { applied: fragment(ovn(before)) }));
  t.is(verdictOf({ genevePort: 6081 }, { genevePort: 6082 }), 'refused');
  t.is(verdictOf({ genevePort: 6081 }, { genevePort: 6081, policyAuditConfig: { rateLimit: 30 } }), 'accepted');
});

test('an edit that asks to be staged is judged by its route', (t) => {
  const applied = recordOf(network());
  const staged = (spec) => ({
    ...network(ovn(spec)),
    metadata: { name: 'cluster', annotations: { 'netrule.io/rollout': 'staged' } },
  });
  t.is(outcomeOf(judgeOne(network(ovn({ mtu: 1300 })), { applied })), 'refused');
  const judgement = judgeOne(staged({ mtu: 1300 }), { applied });
  t.is(outcomeOf(judgement), 'staged');
  const plan = findPlan(builtIn, judgement);
  t.true(plan.staged && judgement.steps.length > 1);
  t.deepEqual(
    plan.steps.map(({ title }) => title),
    judgement.steps.map(({ title }) => title),
  );
  t.is(outcomeOf(judgeOne(staged({ genevePort: 6082 }), { applied })), 'refused');
});

test('an undo inside a document names only the declared field', (t) => {
  const [judgement] = judgeEach([make.flannel({ Type: 'host-gw' })], { applied: make.flannel() });
  t.is(
    findUndo(builtIn, judgement).commands[0].command,
    `kubectl get configmap kube-flannel-cfg -n default -o json | netrule set 'data["net-conf.json"].Backend.Type="vxlan"' | kubectl replace -f -`,
  );
});
