import test from 'ava';
import { render } from '../../src/index.js';
import { decide, rulesOf } from '../support/rules.js';

const RULES = `field spec.text: string field spec.ports: list<int> field spec.labels: map<string> mutable spec.*
default spec.text = "hello"
image AGENT = "agent:1"
deploy "a"`;

const object = (name, rest = '', kind = 'ConfigMap') =>
  `apiVersion: v1\nkind: ${kind}\nmetadata: { name: '${name}' }\n${rest}\n`;

function rendered(files, spec = {}, environment = {}) {
  const rules = rulesOf({ 'a.rule': RULES, ...files });
  return render(rules, decide(rules, spec), environment);
}

const data = (yaml, spec?, files = {}) => rendered({ 'a/a.yaml': object('a', `data:${yaml}`), ...files }, spec)[0].data;

test('a whole hole keeps its type, and text stays one string', (t) => {
  const text = 'a"\nkind: Secret\n${{ 1 }} $if';
  const yaml = `
  list: \${{ spec.ports }}
  text: <\${{ spec.text }}>
  \${{ spec.text }}: \${{ count(spec.ports) > 0 }}
  mode: 0644`;
  t.deepEqual(data(yaml, { text, ports: [1] }), { list: [1], text: `<${text}>`, [text]: true, mode: 0o644 });
});

test('$if drops a key or an item, or chooses', (t) => {
  const yaml = `
  gone: { $if: has(spec.ports), a: 1 }
  list: [1, { $if: false, $then: 2 }, { $if: true, $then: [3, 4] }]
  chosen: { $if: has(spec.ports), $then: some, $else: none }`;
  t.deepEqual(data(yaml), { list: [1, 3, 4], chosen: 'none' });
});

test('$for repeats keys or $do, over a map in the order of its keys, and before $if', (t) => {
  const yaml = `
  - { $for: port in spec.ports, $if: port > 1, port: '\${{ port }}' }
  - { $for: 'key, value in spec.labels ?? {}', $do: '\${{ key }}=\${{ value }}' }`;
  t.deepEqual(data(yaml, { ports: [1, 2], labels: { b: '2', a: '1' } }), [{ port: 2 }, 'a=1', 'b=2']);
});

test('$include merges under its siblings, sees $with, and takes a script as it is', (t) => {
  const files = { 'a/_base.yaml': 'deep: { kept: "${{ n + 1 }}", lost: 1 }\nlist: [1]', 'a/run.sh': 'echo ${{ x }}\n' };
  const yaml = `
  $include: a/_base.yaml
  $with: { n: '\${{ length(spec.text) }}' }
  deep: { lost: 2 }
  list: [2]
  script: { $include: a/run.sh }`;
  t.deepEqual(data(yaml, {}, files), { deep: { kept: 6, lost: 2 }, list: [2], script: 'echo ${{ x }}\n' });
});

test('a key named __proto__ is an ordinary key', (t) => {
  t.is(JSON.stringify(data('\n  ${{ spec.text }}: { a: 1 }', { text: '__proto__' })), '{"__proto__":{"a":1}}');
});

test('the environment wins over an image’s default', (t) => {
  const files = { 'a/a.yaml': object('a', 'image: ${{ images.AGENT }}') };
  t.deepEqual([rendered(files)[0].image, rendered(files, {}, { AGENT: 'mine' })[0].image], ['agent:1', 'mine']);
});

test('objects come in apply order, once each, and must agree', (t) => {
  const files = { 'a/a.yaml': [object('a', '', 'DaemonSet'), object('a'), object('a', '', 'Namespace')].join('---\n') };
  t.deepEqual(
    rendered({ ...files, 'a/b.yaml': object('a') }).map(({ kind }) => kind),
    ['Namespace', 'ConfigMap', 'DaemonSet'],
  );
  t.throws(() => rendered({ ...files, 'a/b.yaml': object('a', 'data: {}') }), {
    message: /^templates\/a\/b.yaml:1: ConfigMap a is also/,
  });
});

test('a pod template changes with the ConfigMap that it uses', (t) => {
  const pod = object('a', 'spec: { template: { spec: { volumes: [{ configMap: { name: a } }] } } }', 'DaemonSet');
  const files = { 'a/a.yaml': `${pod}---\n${object('a', 'data: { text: "${{ spec.text }}" }')}` };
  const [one, same, other] = ['1', '1', '2'].map((text) => rendered(files, { text })[1].spec.template);
  t.deepEqual(one, same);
  t.notDeepEqual(one, other);
});

test('a rejected config, and an object with no name, are not rendered', (t) => {
  t.throws(() => rendered({ 'a/a.yaml': object('a') }, { text: 1 }), {
    message: 'a rejected config cannot be rendered',
  });
  t.throws(() => rendered({ 'a/a.yaml': object('') }), { message: /no metadata.name$/ });
});
