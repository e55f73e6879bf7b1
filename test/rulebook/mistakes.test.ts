/** Ordinary mistakes of a pack's author, each with the words that name its cause. */
import test from 'ava';
import { BrokenRules } from '../../src/language/diagnostics.js';
import { Rules } from '../../src/engine/rules.js';
import { runCases } from '../../src/rulebook/cases/run-cases.js';
import { lintWorkspace, openWorkspace } from '../../src/rulebook/workspace.js';
import { folderWith, runNetrule } from '../support/command.js';

const PACK = {
  'rules/net.rule': `ruleset site.net for Settings
resource Settings {guarded: true, kind: "ConfigMap", versions: ["v1"], namespaced: true, root: "data"}
field data["routing-mode"]: string
field data.ports: list<int> as json
freeze data["routing-mode"] because "pods keep theirs"
require high: all(port in data.ports: port > 1024) message "{data.ports} holds a low port"
warn known: has(data["routing-mode"]) message "no mode is set"
`,
  'rules/net.test.yaml': `base: { data.routing-mode: native }
cases:
  frozen:
    applied: {}
    config: { data.routing-mode: tunnel }
    others: { KubeNode: { a: { spec: { podCIDR: 10.0.0.0/24 } } } }
    fires: routingMode
`,
  'rules/mine.rule': `ruleset mine.provider
include provider.declare(type: "Mine", workloads: ["DaemonSet.apps mine/agent"])
`,
  'rules/agent.rule': `ruleset mine for Network
  when spec.defaultNetwork.type == "Mine"
let namespace = "mine"
deploy "mine"
`,
  'templates/mine/_labels.yaml': 'app: ${{ app }}\n',
  'templates/mine/agent.yaml': `apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: \${{ namespace }}
  labels: { $include: mine/_labels.yaml, $with: { app: agent } }
`,
};

/** What `lint`, and then `test`, would say. */
function complaints(t, written, mistaken) {
  const files = Object.entries(PACK).map(([name, text]) =>
    [name, text].map((each) => each.replace(written, () => mistaken)),
  );
  const workspace = openWorkspace(folderWith(t, Object.fromEntries(files)));
  const { program, diagnostics } = lintWorkspace(workspace);
  try {
    return diagnostics.length > 0 ? diagnostics : runCases(new Rules(program), workspace).failures;
  } catch (error) {
    if (error instanceof BrokenRules) return error.diagnostics;
    throw error;
  }
}

test('the pack that each mistake starts from is sound', (t) => t.deepEqual(complaints(t, '', ''), []));

test('a file of cases may end its lines with CR, and its no-break spaces are reported', (t) => {
  t.deepEqual(complaints(t, 'cases:\n', 'cases:\r'), []);
  t.throws(() => complaints(t, 'applied: {}', 'applied:\u00a0{}'), { message: /:4:13: this is a no-break/ });
});

// The string’s own end is then lost too, which is a second error.
test('a brace that is left open in a string is named first', (t) =>
  t.like(complaints(t, '{data.ports} holds', '{data.ports holds'), [{ advice: 'close the `{…}` in this string' }]));

const MISTAKES: [string, string, RegExp][] = [
  ['field data["routing-mode"]', 'field data.routing-mode', /write `\["routing-mode"\]`/],
  ['has(data["routing-mode"])', 'has(data.routing-mode)', /write `\["routing-mode"\]`/],
  ['port in data.ports:', 'data.ports, port =>', /a loop is written `all\(item in list: condition\)`/],
  ['data.ports: port >', 'data.ports => port >', /a loop is written/],
  ['warn known', 'ruleset site.more for Settings\nwarn known', /a file holds only one ruleset/],
  ['"{data.ports}', '"${data.ports}', /the `\$` before `\{…\}` is printed too/],
  ['    applied: {}\n', '', /did not fire, since the case has no `applied`/],
  ['podCIDR:', 'podCidr:', /unknown field `podCidr`\ndid you mean `podCIDR`/],
  [
    'mine/agent"',
    'kube-system/agent"',
    /no workload has the name .*\nthe templates render: DaemonSet.apps mine\/agent/,
  ],
  ['DaemonSet.apps', 'DaemonSet', /no workload has the name/],
  ['for Settings', 'for ConfigMap', /that is a kind; write the name of its resource: .*Settings/],
  ['require high:', 'deny high:', /write `require NAME: CONDITION`/],
  ['warn known: has(', 'warn has(', /give the rule a name/],
  ['message "no', 'message: "no', /with no `:`/],
  ['warn known', 'wran known', /did you mean `warn`/],
  ['"no mode is set"', 'no mode is set', /put the text in double quotes/],
  ['port > 1024', 'port in 1024-65535', /a range is written/],
  ['port > 1024', 'size(data.ports) > 1', /count items with/],
  ['list<int>', 'int[]', /write `list<TYPE>`/],
  ['port > 1024', 'port <> 1024', /write `!=`/],
  ['port > 1024', 'port in (80, 443)', /square brackets/],
  ['port > 1024', 'port > oldSelf.port', /write `previous\(PATH\)`/],
  ['port > 1024', 'port > hostMTU', /did you mean `facts.hostMTU`/],
  ['"{data.ports} holds a low port"', '"of " + count(data.ports)', /inside the string/],
  ['== "Mine"', '== Mine', /a text needs quotes/],
  ['deploy "mine"', 'deploy "templates/mine"', /write "mine"/],
  [', $with: { app: agent }', '', /_labels.yaml uses `app`, which is not given\nadd `\$with/],
  ['freeze data', 'immutable data', /write `freeze PATH/],
  ['freeze data', 'freeze mode: data', /only the field’s path/],
  ['list<int>', 'array<int>', /did you mean `list`/],
  ['list<int>', 'list<int>, required', /write `field PATH: TYPE`/],
  ['"]: string', '"]: string default "native"', /a statement of its own/],
  ['guarded: true, ', '\n  guarded: true\n  ', /put a comma between the entries/],
  ['namespaced: true', 'scope: "Namespaced"', /did you mean `namespaced`/],
  ['has(data["routing-mode"])', 'has("data.ports")', /without quotes/],
  ['has(data["routing-mode"])', 'data.ports is not null', /test for a value with `has/],
  ['port > 1024', 'contains(data.ports, 80)', /write `ITEM in LIST`/],
  ['port > 1024', 'port == "80"', /without quotes/],
  ['port > 1024', 'port == 80 or 443', /`PATH in \[A, B\]`/],
  ['port > 1024', 'isEmpty(data.ports)', /did you mean `count`/],
  ['"{data.ports} holds', '"%s holds', /placeholder is printed as it is/],
  ['applied: {}', 'before: {}', /did you mean `applied`/],
  ['fires: routingMode', 'verdict: denied', /did you mean `rejected`/],
  ['data.routing-mode: tunnel', 'data.routing-mode: native', /give its field the same value/],
  ['fires: routingMode', 'fires: [routingMode, high]', /high did not fire, since its condition is true/],
  ['${{ namespace }}', '${{ namespace | quote }}', /there are no pipes/],
  ['rules/net.test.yaml', 'rules/net_test.yaml', /not read\nend its name with `.test.yaml`/],
  ['rules/net.test.yaml', 'tests/net.test.yaml', /not read\nmove it into rules/],
  ['root: "data"}', 'root: "data",', /this `\{` is never closed/],
  ['field data[', 'required field data[', /`required` follows its type/],
  ['list<int> as', 'int >= 1 as', /write bounds as/],
  ['list<int>', 'list<string>', /declare the string as `int`/],
  ['port > 1024', 'port > 1_024', /digits only/],
  ['port > 1024', 'port > /24', /without the slash/],
  ['port > 1024', '(port or 1) > 1024', /give a fallback with `\?\?`/],
  ['port > 1024', 'join(",", data.ports) != "80"', /swap the arguments/],
  ['port > 1024', 'metadata.name == "net-*"', /no wildcard/],
  ['port > 1024', 'has(metadata.labels.example.com/team)', /write `\["example.com\/team"\]`/],
  ['"no mode is set"', '"no "mode" is set"', /a quote inside a string/],
  ['fires: routingMode', 'fires: routingMode, high', /square brackets/],
  ['data.routing-mode: tunnel', 'data.routing-mode=tunnel', /with a colon and a space/],
  ['data.routing-mode: tunnel', 'data.ports: ', /has no value/],
  ['data.routing-mode: tunnel', 'data.ports.name: a', /a list has no field `name`/],
  ['  frozen:', '  frozen', /has no colon/],
  ['fires: routingMode', 'fires: routingMode\n    verdict: accepted', /since site.net.routingMode gives an error/],
  ['app: ${{ app }}', 'app: ${{ app }}\nlog: at-{spec.logLevel}', /not replaced by a value/],
  ['app: ${{ app }}', 'app: ${{ app }}\nimage: $AGENT', /write `\$\{\{ images.AGENT/],
  ['guarded: true,', 'guarded: true;', /put a comma between the entries/],
  ['port > 1024', 'port in [1..9]', /without square brackets/],
  ['port > 1024', 'yes', /write `true` or `false`/],
  ['"]: string', '"]: enum', /has no values/],
  ['"] because', '"] unless has(data.ports) because', /put `when CONDITION` after it/],
  ['port > 1024', 'port > port.previous', /`previous\(value\)`/],
  ['app: ${{ app }}', "app: { $if: 'true', $then: a, else: b }", /`\$else` with its dollar sign/],
  ['"no mode is set"', 'the mode is missing', /put the text in double quotes/],
  ['"pods keep theirs"', '“pods keep theirs”', /straight quotes/],
  ['"{data.ports} holds a low port"', '"%s holds a low port", data.ports', /between braces/],
  ['port > 1024', 'matches(string(port), /^8/)', /with no slashes/],
  ['port > 1024', '[80, 443] in port', /the item first/],
  ['let namespace', 'image my-agent = "a"\nlet namespace', /like an environment variable/],
  ['port in data.ports: port > 1024', 'port > 1024 for port in data.ports', /the item comes first/],
  ['port > 1024', 'if port > 1 then true elif port > 2 then true else false', /`else if`/],
  ['  name: agent', '\tname: agent', /use spaces/],
  ['rules/mine.rule', 'mine.rule', /not read\nmove it into rules/],
];

test('netrule test fails on a file of cases that it would not run', (t) => {
  const folder = folderWith(t, { ...PACK, 'rules/more.test.yml': PACK['rules/net.test.yaml'] });
  const { status, stdout } = runNetrule(folder, 'test .');
  t.is(status, 1);
  t.regex(stdout, /more\.test\.yml[^]*end its name with `\.test\.yaml`/);
});

test('a template that no rule deploys is reported', (t) => {
  const folder = folderWith(t, { ...PACK, 'templates/spare/account.yaml': 'kind: ServiceAccount\n' });
  t.like(lintWorkspace(openWorkspace(folder)).diagnostics, [{ advice: 'add `deploy "spare"` to a rule file' }]);
});

for (const [written, mistaken, cause] of MISTAKES)
  test(`${JSON.stringify(written)} as ${JSON.stringify(mistaken)}`, (t) => {
    const said = complaints(t, written, mistaken).map(({ message, advice }) => `${message}\n${advice}`);
    t.is(said.length, 1, said.join('\n\n'));
    t.regex(said[0], cause);
  });
