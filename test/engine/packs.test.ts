/** Whatever a pack says, it cannot move a frozen or guarded value under a running cluster. */
import test from 'ava';
import fc from 'fast-check';
import { restore } from '../../src/engine/evaluate.js';
import { BrokenRules, evaluate, loadRules, render } from '../../src/index.js';
import { getPath } from '../../src/values/json.js';
import { FACTS as facts, judgeEach, network, ovn, recordOf } from '../support/judging.js';

const OVN = 'spec.defaultNetwork.ovnKubernetesConfig';
const config = network(ovn({ genevePort: 6500, hybridOverlayConfig: {} }));
const applied = recordOf(config);

const withPack = (...statements) => {
  const header = 'ruleset site for Network when spec.defaultNetwork.type == "OVNKubernetes"\nfact guess: int assume 7';
  return loadRules({ files: [{ name: 'site:site.rule', text: [header, ...statements].join('\n') }] });
};

/** Each field, and another value that is valid for it. */
const PROTECTED = {
  [`${OVN}.genevePort`]: '7000',
  [`${OVN}.mtu`]: '1300',
  [`${OVN}.hybridOverlayConfig.hybridOverlayVXLANPort`]: '9000',
  'spec.serviceNetwork': '["172.29.0.0/16"]',
  'spec.disableMultiNetwork': 'true',
};
const protectedIn = ({ expressed }) =>
  Object.keys(PROTECTED).map((path) => getPath({ spec: expressed }, path.split('.')));

const statement = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .tuple(fc.constantFrom(...Object.entries(PROTECTED)), fc.nat(5))
      .map(
        ([[path, value], form]) =>
          [
            `normalize ${path} = ${value}`,
            `normalize ${path} = ${value} when facts.guess > 0`,
            `default ${path} = ${value}`,
            `carry ${path} else ${value}`,
            `mutable ${path}`,
            `field ${path.replace(/\w+$/, 'mine')}: any alias ${path.split('.').at(-1)}`,
          ][form],
      ),
  },
  fc.constantFrom(
    'mutable spec.*',
    'supply hostMTU = 9000',
    'default spec.migration.mtu = {network: {from: 1400, to: 1300}, machine: {to: 1500}}',
    'resource Aaa {kind: "Network", group: "operator.openshift.io", versions: ["v1"]}',
  ),
);

test('no pack makes an accepted decision, or the applied config, render a changed frozen value', async (t) => {
  const before = protectedIn({ expressed: applied });
  const outcomes = { accepted: 0, rejected: 0, broken: 0 };
  for (const statements of fc.sample(fc.uniqueArray(statement, { minLength: 1, maxLength: 2 }), {
    seed: 1,
    numRuns: 40,
  })) {
    const said = statements.join('\n');
    const rules = await withPack(...statements).catch((error) => void t.true(error instanceof BrokenRules));
    const decision = rules && evaluate(rules, { config, applied, facts });
    outcomes[decision?.verdict ?? 'broken']++;
    if (!rules) continue;
    t.deepEqual(protectedIn(restore(rules, rules.resource('Network'), applied, facts)), before, said);
    // Starting a migration is the one way in which the MTU may move, and its guards have judged that.
    if (decision.verdict === 'rejected' || decision.expressed.migration) continue;
    t.deepEqual(protectedIn(decision), before, said);
    t.regex(JSON.stringify(render(rules, decision, {})), /encap-port=(\\")?6500/, said);
  }
  t.true(Math.min(...Object.values(outcomes)) >= 3, JSON.stringify(outcomes));
});

test('a pack that rewrites a frozen value is refused as that change', async (t) => {
  const { findings } = evaluate(await withPack(`normalize ${OVN}.genevePort = 7000`), { config, applied, facts });
  t.like(findings, [{ rule: 'ovn.overlay.genevePort', previous: 6500, value: 7000 }]);
});

test('a pack cannot move its own frozen field either', async (t) => {
  const rules = await withPack('field spec.vlan: int', 'normalize spec.vlan = 9', 'freeze spec.vlan because "x"');
  const input = { config: network({ vlan: 7 }), applied: { ...recordOf(network()), vlan: 7 }, facts };
  t.is(evaluate(rules, input).verdict, 'rejected');
});

test('a new frozen field of a pack gets its default on a running cluster', async (t) => {
  const rules = await withPack('field spec.vlan: int', 'carry spec.vlan else 7', 'freeze spec.vlan because "x"');
  t.like(evaluate(rules, { config, applied, facts }), { verdict: 'accepted', expressed: { vlan: 7 } });
});

test('an earlier file is filled by the pack too, since the cluster that it made was', async (t) => {
  const rules = await withPack(
    'field spec.zone: string',
    'normalize spec.zone = lower(spec.zone)',
    'freeze spec.zone because "x"',
  );
  const file = network({ zone: 'North' });
  t.is(judgeEach([file], { applied: file, by: rules })[0].decision.verdict, 'accepted');
});

test('a pack cannot stand in for a fact that a built-in rule decides by', (t) =>
  t.throwsAsync(withPack('supply hostMTU = 9000'), { message: /cannot supply it \[loosened\]/ }));

test('a config is rejected where a pack renders a built-in object differently', async (t) => {
  const text = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: openshift-ovn-kubernetes}';
  const files = [
    { name: 'site:site.rule', text: 'ruleset site for Network\ndeploy "site"' },
    { name: 'site:templates/site/namespace.yaml', template: 'site/namespace.yaml', text },
  ];
  const [{ decision }] = judgeEach([network()], { by: await loadRules({ files }) });
  t.like(decision, { verdict: 'rejected', findings: [{ rule: 'render.failed', source: { file: files[1].name } }] });
  t.regex(decision.findings[0].message, /Namespace openshift-ovn-kubernetes is also rendered, differently/);
});
