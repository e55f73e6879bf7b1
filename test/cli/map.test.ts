/** `netrule map` on files. */
import test from 'ava';
import { folderWith, runNetrule } from '../support/command.js';
import { network } from '../support/judging.js';

const KUBEADM = `apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
networking:
  podSubnet: 10.244.0.0/22
`;

const node = (name: string, at: number) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  spec: { podCIDRs: [`10.244.${at}.0/24`] },
  status: { addresses: [{ address: `192.0.2.${at + 1}` }], nodeInfo: { kubeletVersion: 'v1.33.4+k3s1' } },
});

const pool = (name: string, addresses: string[]) => ({
  apiVersion: 'metallb.io/v1beta1',
  kind: 'IPAddressPool',
  metadata: { name, namespace: 'lb' },
  spec: { addresses },
});

const SHOP = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'shop', namespace: 'web' },
  spec: { type: 'LoadBalancer', loadBalancerIP: '198.51.100.3' },
};

const CLUSTER = {
  'kubeadm.yaml': KUBEADM,
  'nodes.yaml': { apiVersion: 'v1', kind: 'List', items: [node('alder', 0), node('birch', 1)] },
  'pool.yaml': pool('lan', ['198.51.100.0/28']),
  'shop.yaml': SHOP,
};

const map = (t, files, args = '') => runNetrule(folderWith(t, files), `map ${args}`.trim());
const jsonOf = (t, files) => JSON.parse(map(t, files, '--format json').stdout).clusters[0];

test('it shows each range with its role, use, owner and line, in the order of addresses', (t) => {
  const { stdout, status } = map(t, CLUSTER);
  const rows = stdout.split('\n').map((line) => line.trim().split(/ {2,}/));
  const rowOf = (start: string) => rows.find(([first]) => first === start)?.slice(1);
  t.is(status, 0);
  t.deepEqual(rowOf('10.244.0.0/22'), [
    'podSubnet',
    'at least 2 of 4 node ranges',
    'ConfigMap kube-system/kubeadm-config',
    'kubeadm.yaml:4',
  ]);
  t.deepEqual(rowOf('198.51.100.0/28'), [
    'loadBalancers',
    'at least 1 of 16 addresses',
    'IPAddressPool lb/lan',
    'pool.yaml:7',
  ]);
  t.like(rowOf('10.96.0.0/12'), { 1: 'room for 1,048,576 addresses', 3: 'default; kubeadm.yaml:3' });
  t.deepEqual(rowOf('kubelet'), ['1.33.4', 'Node alder and 1 more']);
  t.regex(stdout, /10\.96\.0\.0.*\n.*10\.244\.0\.0.*\n.*198\.51\.100\.0/);
});

test('a finding is shown, and fails nothing', (t) => {
  const { stdout, status } = map(t, { ...CLUSTER, 'pool.yaml': pool('lan', ['192.0.2.0/28']) });
  t.is(status, 0);
  t.regex(stdout, /Findings\n {2}pool\.yaml:\d+.*error\[guarded\.metallb\.nodes\].*Node alder/);
});

test('it names the kinds that it would need to see', (t) => {
  const { missing } = jsonOf(t, { 'pool.yaml': CLUSTER['pool.yaml'] });
  t.true(missing.includes('Node') && missing.includes('Service'));
  t.false(jsonOf(t, CLUSTER).missing.includes('Node'));
});

test('a Network gives its provider, OVN’s own subnets, and only an MTU that is known', (t) => {
  const withOptions = (ovnKubernetesConfig) =>
    jsonOf(t, { 'network.yaml': network({ defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig } }) });
  const { providers, ranges, mtus } = withOptions({ mtu: 1400 });
  t.like(providers, [{ name: 'OVNKubernetes' }]);
  t.like(
    ranges.find(({ role }) => role === 'transit'),
    { ranges: ['100.88.0.0/16'], isDefault: true },
  );
  t.like(mtus, [
    { layer: 'tunnel', mtu: 1500 },
    { layer: 'pods', mtu: 1400 },
  ]);
  t.deepEqual(withOptions({}).mtus, []);
});

test('Markdown has a diagram, in which a name stays text', (t) => {
  const files = { 'kubeadm.yaml': KUBEADM, 'pool.yaml': pool('a"]|<b>`', ['10.244.1.0/28']) };
  const { stdout } = map(t, files, '--format markdown');
  const [, diagram] = /```mermaid\n([^`]*)```/.exec(stdout)!;
  t.regex(diagram!, /IPAddressPool lb\/a#34;#93;#124;#60;b#62;#96;/);
  t.regex(diagram!, /range1 -\. holds \.-> range2/);
  t.true(stdout.includes('| `` IPAddressPool lb/a"]\\|<b>` `` |'));
});

test('a folder with no network in it is an error that says so', (t) => {
  const { stderr, status } = map(t, { 'notes.yaml': { hello: 'world' } });
  t.is(status, 2);
  t.regex(stderr, /found no config/);
});

test('an installer’s default is shown only for a range that no file speaks of', (t) => {
  const rangesOf = (files) =>
    jsonOf(t, files).ranges.map(({ role, ranges, isDefault }) => `${role} ${ranges} ${isDefault}`);
  const patch = (network) => ({ 'patch.yaml': { cluster: { network } } });
  const plan = { 'talconfig.yaml': { clusterName: 'home' } };
  t.deepEqual(rangesOf(plan), ['services 10.96.0.0/12 true', 'podSubnet 10.244.0.0/16 true']);
  t.deepEqual(rangesOf({ ...plan, ...patch({ podSubnets: ['10.1.0.0/16'] }) }), [
    'podSubnet 10.1.0.0/16 false',
    'services 10.96.0.0/12 true',
  ]);
  t.deepEqual(rangesOf({ ...plan, ...patch({ podSubnets: ['${pods}'] }) }), ['services 10.96.0.0/12 true']);
});

test('a provider’s object that no rule reads is named', (t) => {
  const own = { apiVersion: 'cilium.io/v2', kind: 'CiliumNodeConfig', metadata: { name: 'fast' } };
  t.regex(map(t, { ...CLUSTER, 'own.yaml': own }).stdout, /Not seen[^]*no rule reads these kinds: CiliumNodeConfig/);
});

test('a template’s expression is no value, whichever delimiters it has', (t) => {
  for (const expression of ['"{{ pods }}"', '{{ pods }}', '"#{ pods }#"', '#{ pods }#', '${pods}']) {
    const { ranges, findings } = jsonOf(t, {
      'patch.yaml.j2': `cluster:\n  network:\n    podSubnets:\n      - ${expression}\n`,
    });
    t.deepEqual([ranges.map(({ role }) => role), findings], [['services'], []], expression);
  }
});
