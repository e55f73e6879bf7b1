/** Mistakes that give a rule which passes its cases and never fires. */
import test from 'ava';
import { kindsOfCrd } from '../../src/rulebook/api-kinds.js';
import { lintFiles } from '../../src/rulebook/lint.js';
import { SUBNET_CRD } from '../support/subnets.js';

const SUBNET = `ruleset a for Net
resource Net {guarded: true, group: "kubeovn.io", versions: ["v1"], kind: "Subnet"}
field spec.cidrBlock: string
field spec.excludeIps: list<string>
field spec.labels.anything: string
field spec.extra.anything: int`;

const AGENT = `ruleset a for Agent
  at spec.template.spec
resource Agent {guarded: true, group: "apps", versions: ["v1"], kind: "DaemonSet", namespaced: true}
field .hostNetwork: bool
field .containers: list<object>
each container in .containers {
  field container.image: string
}`;

const SETTINGS = `ruleset a for Settings
resource Settings {guarded: true, versions: ["v1"], kind: "ConfigMap", namespaced: true, root: "data"}
field data.port: int as text
field data["conf.json"]: object as json
field data["conf.json"].mtu: int`;

const lint = (text, crds = kindsOfCrd(SUBNET_CRD)) =>
  lintFiles([{ name: 'a.rule', text, origin: 'pack' }], undefined, crds).diagnostics;

test('the rules that each mistake starts from are clean, with a CRD or without', (t) =>
  t.deepEqual([...[SUBNET, AGENT, SETTINGS].flatMap((text) => lint(text)), ...lint(SUBNET, [])], []));

/** The mistake, the text that is marked, and the advice. */
const MISTAKES: [string, string, string, string, RegExp][] = [
  [SUBNET, '"kubeovn.io"', '"kubeovn.io/v1"', '"kubeovn.io/v1"', /group: "kubeovn.io", versions: \["v1"\]/],
  [SUBNET, '"v1"', '"kubeovn.io/v1"', '["kubeovn.io/v1"]', /group: "kubeovn.io", versions: \["v1"\]/],
  [SUBNET, '"kubeovn.io"', '"kube-ovn.io"', '"kube-ovn.io"', /group: "kubeovn.io"/],
  [SUBNET, 'group: "kubeovn.io", ', '', 'Net', /group: "kubeovn.io"/],
  [SUBNET, '"Subnet"', '"subnets"', '"subnets"', /kind: "Subnet"/],
  [SUBNET, '"v1"', '"v1beta1"', '["v1beta1"]', /versions: \["v1"\]/],
  [SUBNET, 'kind:', 'namespaced: true, kind:', 'true', /namespaced: false/],
  [SUBNET, 'kind:', 'namespace: "a", kind:', '"a"', /remove `namespace`/],
  [SUBNET, 'kind:', 'plural: "nets", kind:', '"nets"', /plural: "subnets"/],
  [SUBNET, 'cidrBlock', 'cidrblock', 'spec.cidrblock', /did you mean `cidrBlock`/],
  [SUBNET, 'list<string>', 'string', 'spec.excludeIps', /declare it as `list<…>`/],
  [SUBNET, 'list<string>', 'list<int>', 'spec.excludeIps', /declare it as `string`/],
  [SUBNET, 'cidrBlock: string', 'protocol: enum("ipv4")', 'spec.protocol', /its values are: IPv4, IPv6/],
  [AGENT, 'group: "apps", ', '', 'Agent', /group: "apps"/],
  [AGENT, '"DaemonSet"', '"Daemonset"', '"Daemonset"', /kind: "DaemonSet"/],
  [AGENT, ', namespaced: true', '', 'Agent', /namespaced: true/],
  [AGENT, 'spec.template.', 'spec.templates.', 'spec.templates.spec', /did you mean `template`/],
  [AGENT, 'container.image', 'container.imgae', 'container.imgae', /did you mean `image`/],
  [
    'ruleset a for A\nresource A {guarded: true, group: "apps", versions: ["v1"], kind: "DaemonSet", namespaced: true}\nfield spec.x: bool',
    'x:',
    'hostNetwork:',
    'spec.hostNetwork',
    /`spec.template.spec.hostNetwork`/,
  ],
  [SETTINGS, 'int as text', 'int', 'data.port', /`as text`/],
  [SETTINGS, 'object as json', 'object', 'data["conf.json"]', /`as json`/],
  [SETTINGS, 'versions', 'group: "core", versions', '"core"', /leave `group` out/],
  [SETTINGS.replaceAll('field data', 'field spec'), ', root: "data"', '', 'Settings', /root: "data"/],
];

for (const [sound, written, mistaken, marked, advice] of MISTAKES)
  test(`${JSON.stringify(written)} as ${JSON.stringify(mistaken)}`, (t) => {
    const found = lint(sound.replace(written, mistaken));
    t.deepEqual(
      found.map(({ code, text, column, endColumn }) => [code, text.slice(column - 1, endColumn - 1)]),
      [['bad-resource', marked]],
    );
    t.regex(found[0].advice, advice);
  });

test('a misdeclared field is reported before the errors that it causes', (t) =>
  t.like(lint(`${SUBNET.replace('cidrBlock', 'cidrblock')}\nfreeze spec.cidrBlock because "x"`), [
    { code: 'bad-resource', line: 3 },
    { code: 'unknown-field' },
  ]));

test('a plural in place of a kind is found without a CRD too', (t) =>
  t.regex(lint(SUBNET.replace('"Subnet"', '"subnets"'), [])[0].message, /`subnets` is not a kind/));
