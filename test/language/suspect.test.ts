/** Mistakes that the cluster would find, or nobody. All are warnings, so a pack that has one still loads. */
import test from 'ava';
import { lintFiles } from '../../src/rulebook/lint.js';
import { filesOf } from '../support/rules.js';

const RULES = `ruleset a for Widget
  at spec.agent
field .port: int
default .port = 80
guard grows on .port: .port > (previous(.port) ?? 0) message "it shrinks"
require range: .port in 1..65535 message "{.port} is no port"
deploy "a"
`;

const TEMPLATE = `apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: agents
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent, tier: node }
    spec:
      hostNetwork: true
      containers:
        - name: agent
          image: agent:1
          command: [sh, -c, { $include: a/run.sh }]
          ports:
            - containerPort: \${{ .port }}
          env:
            - name: PORT
              value: \${{ string(.port) }}
`;

const SOUND = { 'a.rule': RULES, 'a/agent.yaml': TEMPLATE, 'a/run.sh': 'exec agent "$PORT"\n' };

function lintWith(written, mistaken) {
  const files = Object.entries(SOUND).map(([name, text]) => [name, text.replace(written, () => mistaken)]);
  const [builtIn, ...added] = filesOf(Object.fromEntries(files));
  return lintFiles([builtIn, ...added.map((file) => ({ ...file, origin: 'pack' }))]);
}

const MISTAKES = [
  ['kind: DaemonSet\n', '', 'bad-object', 'this object has no kind'],
  ['  name: agent\n  namespace', '  namespace', 'bad-object', 'this object has no metadata.name'],
  ['  namespace: agents\n', '', 'bad-object', 'this DaemonSet has no metadata.namespace'],
  ['hostNetwork', 'hostnetwork', 'bad-object', 'PodSpec has no field `hostnetwork`'],
  ['apps/v1', 'extensions/v1beta1', 'bad-object', 'Kubernetes does not serve DaemonSet as extensions/v1beta1'],
  [
    'app: agent, tier',
    'app: agnet, tier',
    'bad-object',
    "the selector's label `app` does not match the pod template's labels",
  ],
  ['namespace: agents', 'namespace: My_Agents', 'bad-object', 'this is not the name of a namespace'],
  ['          image: agent:1\n', '', 'bad-object', 'this container has no image'],
  [
    '          env:',
    '          volumeMounts: [{ name: run, mountPath: /run }]\n          env:',
    'bad-object',
    'the pod has no volume `run`',
  ],
  ['string(.port)', '.port', 'bad-object', '`value` must be a string, and is a number'],
  ['${{ string(.port) }}', '8080', 'bad-object', '`value` must be a string, and is a number'],
  ['agent:1', '"agent:{{ .port }}"', 'foreign-syntax', 'this is not replaced by a value'],
  ['agent:1', 'agent:${ .port }', 'foreign-syntax', 'this is not replaced by a value'],
  ['"$PORT"', '${{ .port }}', 'foreign-syntax', 'a file that is not YAML is included as it stands'],
  ['"{.port} is no port"', "'{.port} is no port'", 'foreign-syntax', 'single quotes take `{…}` as it stands'],
  ['deploy', 'warn low: .port not in 9..1 message "x"\ndeploy', 'no-effect', 'this range is empty'],
  ['.port in 1..65535', '.port == .port', 'no-effect', 'this compares a value with itself'],
  [
    '.port > (previous(.port) ?? 0)',
    'facts.size > 1',
    'no-effect',
    'this guard reads neither the field that changed nor what anything was',
  ],
  [
    'deploy',
    'field .name: string\nmutable .name\nfreeze .name because "x"\ndeploy',
    'no-effect',
    'this does not lift a.name, which also covers `spec.agent.name`',
  ],
  ['= 80', '= 0', 'bad-default', 'this default fails a.range'],
  ['deploy', 'fact zone: string\ndeploy', 'no-effect', 'nothing supplies the fact `zone`, so a cluster never has it'],
  [
    'deploy',
    'warn next: has(ip(int(address("10.0.0.0/8")) + 1)) message "x"\ndeploy',
    'no-effect',
    'this is always absent, since `ip` reads a text and is given int',
  ],
];

test('the rules that each mistake starts from are clean', (t) => t.deepEqual(lintWith('', '').diagnostics, []));

for (const narrowed of [
  'field .name: string\nmutable .name\nfreeze .name when .port == 1 because "x"',
  'field .tls.name: string\nfield .tls.key: string\nmutable .tls.*\nfreeze .tls.name because "x"',
  'mutable .port',
])
  test(`a mutable may be narrowed: ${JSON.stringify(narrowed)}`, (t) =>
    t.deepEqual(lintWith('deploy', `${narrowed}\ndeploy`).diagnostics, []));

for (const [written, mistaken, code, message] of MISTAKES)
  test(`${JSON.stringify(written)} as ${JSON.stringify(mistaken)}`, (t) => {
    const { program, diagnostics } = lintWith(written, mistaken);
    t.deepEqual(
      diagnostics.map((each) => [each.severity, each.code, each.message]),
      [['warning', code, message]],
    );
    t.truthy(program);
  });
