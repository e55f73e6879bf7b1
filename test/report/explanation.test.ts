import test from 'ava';
import { explain, forcingAdvice } from '../../src/report/explanation.js';
import { drawStory, fieldsNamed } from '../../src/report/field-story.js';
import { ruleStories } from '../../src/report/rule-story.js';
import { summarize } from '../../src/report/summary.js';
import { CASES } from '../support/conformance.js';
import { clusterConfig, fragment, judgeOne, network, ovn, recordOf, rules } from '../support/judging.js';

const applied = recordOf(network());
const report = (files, options = { applied }) => explain(rules, judgeOne(files, options));
const story = (judgement, name) => drawStory(rules, judgement, fieldsNamed(judgement, name)[0], {});

test('a frozen field is underlined, with its old value, the reason, the rule and the way back', (t) => {
  t.is(
    report(network(ovn({ genevePort: 6082 }))).replace(/\.rule:\d+/, '.rule:N'),
    `rejected: 1 unsafe change

error[ovn.overlay.genevePort]: genevePort cannot change on a running cluster
  ┌─ network.yaml:14:19
14│       genevePort: 6082
  │                   ^^^^ was 6081 (the default, applied earlier)
  = why:  nodes on different ports cannot reach each other
  = rule: rules/network/ovn/overlay.rule:N
  = undo: kubectl patch network.operator cluster --type=merge -p '{"spec":{"defaultNetwork":{"ovnKubernetesConfig":{"genevePort":6081}}}}'`,
  );
});

test('a failed condition is shown with the values of its parts, and an omitted value with its origin', (t) => {
  const text = report(fragment(ovn({ ipsecConfig: {} })));
  t.regex(text, /now: +Full \(omitted, so the default of ovn.ipsec.mode\)\n.*was: +Disabled/);
  t.regex(text, /needs: .*inUse <= fitting\n.*mode is Full\n +inUse is 1400\n +fitting is 1354\n/);
  t.regex(text, /There is a safe route in 3 steps/);
});

test('an old value is traced to the earlier file that held it', (t) => {
  const text = report(network(ovn({ genevePort: 7001 })), { applied: network(ovn({ genevePort: 7000 })) });
  t.regex(text, /was 7000 \(in applied.yaml\)/);
});

test('a copied field is underlined where it is written', (t) => {
  t.regex(
    report(clusterConfig({ networkType: 'Cilium' })),
    /│ {3}networkType: Cilium\n {2}│ {16}\^{6} was OVNKubernetes/,
  );
});

test('an accepted change gets an account of what changed, was carried and was defaulted', (t) => {
  const text = report(network({ logLevel: 'Debug' }));
  t.regex(text, /^accepted\n {2}= changed: +spec.logLevel: Normal -> Debug\n {2}= carried: /);
  t.regex(text, /carried:[^=]*mtu 1400[^=]*= defaulted:[^=]*rateLimit 20/);
});

test('reordering a keyed list is no change', (t) => {
  const additionalNetworks = ['a', 'b'].map((name) => ({ name, type: 'Raw', rawCNIConfig: '{}' }));
  const before = recordOf(network({ additionalNetworks }));
  t.regex(
    report(network({ additionalNetworks: additionalNetworks.toReversed() }), { applied: before }),
    /changed: +nothing/,
  );
});

test('forcing is mentioned only for a refused change', (t) => {
  t.regex(
    forcingAdvice([judgeOne(network(ovn({ mtu: 1300 })), { applied })]),
    /delete the ConfigMap applied-cluster[^]*network down/,
  );
  t.is(forcingAdvice([judgeOne(network(ovn({ mtu: 10 })), { applied })]), undefined);
});

test('control characters never reach the terminal', (t) => {
  const text = report(network(ovn({ policyAuditConfig: { destination: 'a\x1b[2J\u009b\u202e\nb' }, 'x\x07': 1 })));
  t.regex(text, /a\\u001b\[2J\\u009b\\u202e\\u000ab is not/);
  t.notRegex(text.replaceAll('\n', ''), /[\p{Cc}\p{Cf}]/u);
});

test('every refusal in the conformance cases underlines a line and names its rule', (t) => {
  for (const { name, config, applied = [], facts = {} } of CASES.filter(({ expect }) => expect === 'rejected')) {
    const blocks = report(config, { applied, facts }).split('\n\n');
    for (const block of blocks.filter((each) => each.startsWith('error')))
      t.regex(block, /┌─ network.yaml:\d+:\d+\n.*\n.*\^[^]*= rule: +rules\/.*\.rule:\d+/, name);
  }
});

test("--field tells a value's story", (t) => {
  t.regex(story(judgeOne(network()), 'mtu'), /^mtu 1400 = hostMTU 1500 - overhead 100, by ovn.overlay.mtu\n/);
  t.regex(story(judgeOne(network(), { facts: {} }), 'mtu'), /hostMTU 1500 \(assumed\)/);
  t.regex(story(judgeOne(network(), { applied }), 'ovnKubernetesConfig.mtu'), /^mtu 1400: omitted, so carried/);
  t.regex(
    story(judgeOne(clusterConfig()), 'spec.networkType'),
    /^type OVNKubernetes: written at network.yaml:\d+[^]*change: never/,
  );
  t.regex(story(judgeOne(network()), 'hostPrefix'), /field: +spec.clusterNetwork\[0\].hostPrefix/);
  t.deepEqual(fieldsNamed(judgeOne(network()), 'nonsense'), []);
});

test('--rule tells whether a rule held, failed or was skipped, and why', (t) => {
  const outcome = (id, config, options?) => ruleStories(rules, [judgeOne(config, options)], id).at(-1).outcomes[0];
  t.like(outcome('ovn.overlay.portRange', network()), { status: 'held', parts: ['.genevePort is 6081'] });
  t.like(outcome('ovn.overlay.portRange', network(ovn({ genevePort: 0 }))), { status: 'failed' });
  t.like(outcome('sdn.portRange', network()), {
    status: 'skipped',
    parts: ['spec.defaultNetwork.type is OVNKubernetes'],
  });
  t.regex(outcome('provider.type', network()).why, /no applied config/);
  t.regex(outcome('ovn.overlay.mtu', network(), { applied }).why, /did not change/);
  t.regex(outcome('additional.rawConfig', network()).why, /no items/);
  t.regex(outcome('addons.multus.enabledThere', network()).why, /for NetworkAddonsConfig/);
  t.throws(() => ruleStories(rules, [], 'ovn.overlay.portRang'), { message: /did you mean ovn.overlay.portRange/ });
});

test('a summary has the rule, the field, both values and the help on one line', (t) => {
  const [finding] = judgeOne(network(ovn({ mtu: 1300 })), { applied }).decision.findings;
  t.regex(
    summarize(finding),
    /^\[ovn.overlay.mtu\] spec\.\S+\.mtu \(1400 -> 1300\): mtu cannot change.*; help: start one.*$/,
  );
});
