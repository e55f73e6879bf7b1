/** What a site may change of the built-in rules, and the short forms of the language. */
import test from 'ava';
import { diff, evaluate, lint, loadRules, plan, render } from '../../src/index.js';
import { folderWith, runNetrule } from '../support/command.js';
import { network, ovn, recordOf } from '../support/judging.js';
import { decide, rulesOf } from '../support/rules.js';

const HEADER = `ruleset site for Network
  at spec.defaultNetwork.ovnKubernetesConfig
  when spec.defaultNetwork.type == "OVNKubernetes"
`;
const facts = { hostMTU: 1500 };
const applied = recordOf(network());
const site = (t, text, more = {}) => folderWith(t, { 'rules/site.rule': HEADER + text, ...more });
const rulesWith = (t, text, more) => loadRules({ extra: [site(t, text, more)] });
const portIn = ({ expressed }) => expressed.defaultNetwork.ovnKubernetesConfig.genevePort;
const fired = ({ findings }) =>
  findings.flatMap(({ severity, rule }) => (severity === 'note' ? [] : `${severity} ${rule}`));

test('an override is the default of a new cluster, and never moves a carried value', async (t) => {
  const rules = await rulesWith(t, 'override .genevePort = 7000 because "the firewall"');
  t.is(portIn(evaluate(rules, { config: network(), facts })), 7000);
  t.is(portIn(evaluate(rules, { config: network(ovn({ genevePort: 7001 })), facts })), 7001);
  const running = evaluate(rules, { config: network(), applied, facts });
  t.deepEqual([running.verdict, portIn(running)], ['accepted', 6081]);
});

test('a waived rule refuses nothing, and the others still do', async (t) => {
  const rules = await rulesWith(t, 'waive ovn.overlay.genevePort because "we reboot every node"');
  const moved = (more) => evaluate(rules, { config: network(ovn({ genevePort: 7000, ...more })), applied, facts });
  t.is(moved().verdict, 'accepted');
  t.true(fired(moved({ mtu: 1300 })).includes('error ovn.overlay.mtu'));
});

const PATCH = `apiVersion: apps/v1
kind: DaemonSet
metadata: { name: ovnkube-node, namespace: openshift-ovn-kubernetes }
spec:
  template:
    spec:
      tolerations: [{ key: site, operator: Exists }]
      containers:
        - name: northd
          resources: { limits: { memory: 1Gi } }
`;

test('a patch adds to a list, merges a container by name, and leaves the rest', async (t) => {
  const podUnder = (rules) =>
    render(rules, evaluate(rules, { config: network(), facts }), {}).find(
      ({ kind, metadata }) => kind === 'DaemonSet' && metadata.name === 'ovnkube-node',
    ).spec.template.spec;
  const wanted = podUnder(await loadRules());
  wanted.tolerations.push({ key: 'site', operator: 'Exists' });
  wanted.containers.find(({ name }) => name === 'northd').resources.limits = { memory: '1Gi' };
  t.deepEqual(podUnder(await rulesWith(t, 'patch "site" because "x"', { 'templates/site/a.yaml': PATCH })), wanted);
});

test('a patch whose object has gone is an error', (t) => {
  const files = { 'templates/site/a.yaml': PATCH.replace('ovnkube-node', 'gone'), 'network.yaml': network() };
  const { status, stdout } = runNetrule(site(t, 'patch "site" because "x"', files), 'check network.yaml --rules .');
  t.is(status, 1);
  t.regex(stdout, /render\.failed.*gone/);
});

for (const [text, code, message] of [
  ['override .egressIPConfig = {} because "x"', 'unknown-name', /has no default to override/],
  ['waive ovn.overlay.genevePrt because "x"', 'unknown-name', /genevePrt/],
  ['waive ovn.overlay.genevePort', 'missing-clause', /because/],
  ['mutable .genevePort', 'no-effect', /waive ovn\.overlay\.genevePort because/],
])
  test(`lint on: ${text}`, async (t) => {
    const [found, ...rest] = await lint(site(t, text));
    t.deepEqual([found.code, rest], [code, []]);
    t.regex(`${found.message} ${found.advice}`, message);
  });

test('lint names a file that is passed over for its extension', async (t) => {
  const [found] = await lint(site(t, '', { 'rules/m.rules': 'ruleset m' }));
  t.like(found, { code: 'no-effect', message: 'this file is not read' });
});

test('bounds on a type are a require, and `not in` is the opposite of `in`', (t) => {
  const rules = rulesOf(`field spec.port: int in 1..9 named small\nmutable spec.port
    warn odd: (spec.port ?? 0) not in [2, 4] message "even"`);
  t.deepEqual(
    [undefined, 1, 2, 9, 10].map((port) => fired(decide(rules, { port }))),
    [[], [], ['warning a.odd'], [], ['error a.small']],
  );
});

test('an optional key goes with its value, and a large plain file is rendered as it stands', (t) => {
  const head = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name}, namespace: a }\ndata:\n`;
  const rules = rulesOf({
    'a.rule': 'field spec.note: string\nmutable spec.note\ndeploy "a"',
    'a/big.yaml': `${head('big')}  text: ${'x'.repeat(200_000)}\n`,
    'a/small.yaml': `${head('small')}  note?: \${{ spec.note }}
  made: '\${{ base64(replace(join(values({a: "x-y"}), ""), "-", "+")) }}'
  has: \${{ string(includes("abc", "b")) }}\n`,
  });
  const dataOf = (spec) => render(rules, decide(rules, spec), {}).map(({ data }) => data);
  t.deepEqual(dataOf({}), [{ text: 'x'.repeat(200_000) }, { made: 'eCt5', has: 'true' }]);
  t.is(dataOf({ note: 'a' })[1].note, 'a');
});

test('a case asserts on rendered objects, and pack prints the rights that they need', (t) => {
  const cases = (size) => `base:
  spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
  spec.serviceNetwork: [172.30.0.0/16]
  spec.defaultNetwork.type: OVNKubernetes
cases:
  sized:
    rendered:
      Gadget.example.com a/one: { spec.size: ${size} }
      Gadget.example.com a/two:
`;
  const gadget =
    'apiVersion: example.com/v1\nkind: Gadget\nmetadata: { name: one, namespace: a }\nspec:\n  size: ${{ .genevePort }}\n';
  const folder = (size) => site(t, 'deploy "a"', { 'templates/a/a.yaml': gadget, 'rules/site.test.yaml': cases(size) });
  t.is(runNetrule(folder(6081), 'test .').status, 0);
  t.regex(runNetrule(folder(1), 'test .').stdout, /spec\.size of Gadget.example.com a\/one is 6081, not 1/);
  const { stdout } = runNetrule(folder(1), 'pack . --name site --rbac');
  t.regex(stdout, /example\.com[^]*gadgets/);
  t.notRegex(stdout, /cluster-admin|\*/);
});

test('the library diffs and plans', async (t) => {
  const rules = await loadRules();
  const change = (options) => ({ config: network(ovn(options)), applied, facts });
  t.true(
    diff(rules, change({ gatewayConfig: { routingViaHost: true } }), {}).restarts.some((id) =>
      id.endsWith('/ovnkube-node'),
    ),
  );
  t.throws(() => diff(rules, change({ genevePort: 1 }), {}), { name: 'RenderError' });
  t.like(plan(rules, change({ mtu: 1300 })), { status: 'found', steps: { length: 2 } });
  t.is(plan(rules, change({ genevePort: 1 })).status, 'none');
});
