/** The config files of Talos and k3s, in the forms in which repositories keep them. */
import test from 'ava';
import { folderWith, runNetrule } from '../support/command.js';
import { pool, repository } from '../support/repository.js';

test('it is read among a template’s own lines, and a change to those is a warning', async (t) => {
  const file = (pods, condition = 'vip', branch = '') => ({
    'talos/control.yaml.tftpl': `%{ if ${condition} }\nmachine:\n  kubelet:\n    image: x\n    \${indent(4, more)}\n${branch}%{ endif }\ncluster:\n  network:\n    podSubnets: [${pods}]\n`,
  });
  const repo = repository(t, file('10.244.0.0/16'));
  const moved = await repo.check(file('10.1.0.0/16'));
  t.is(moved.status, 1);
  t.regex(moved.output, /control.yaml.tftpl:9:.*podSubnets cannot move/);
  t.regex((await repo.check(file('10.244.0.0/16', 'other'))).output, /tftpl: warning.*each of its conditions/);
  t.regex((await repo.check(file('10.244.0.0/16', 'vip', '%{ else }\n'))).output, /tftpl: warning.*it is a template/);
});

test('a range that a placeholder stands for, before or after an edit, is never accepted', async (t) => {
  const file = (pods, more = '') => ({ 'k3s/config.yaml': `cluster-cidr: "${pods}"\n${more}` });
  const checked = (before, ...after) => repository(t, file(before)).check(file(...after), '--strict');
  t.like(await checked('{{ pods }}', '{{ pods }}', 'node-name: alder'), { status: 0 });
  const second = { 'west/k3s/config.yaml': 'cluster-cidr: "{{ pods }}"\n' };
  t.like(await repository(t, file('10.42.0.0/16')).check(second, '--strict'), { status: 0 });
  for (const [before, after] of [
    ['10.{{ site }}.0.0/16', '10.{{ site }}.0.0/18'],
    ['10.42.0.0/16', '{{ pods }}'],
    ['{{ pods }}', '10.1.0.0/16'],
  ]) {
    const { status, output } = await checked(before, after);
    t.is(status, 1);
    t.regex(output, /warning.*cluster-cidr.*not judged/);
  }
});

test('explain says where a value is written', async (t) => {
  const file = (pods) => folderWith(t, { 'k3s/config.yaml': `token: hunter2\ncluster-cidr: ${pods}\n` });
  const { stdout } = await runNetrule('.', ['explain', file('10.1.0.0/16'), '--applied', file('10.42.0.0/16')]);
  t.regex(stdout, /now: .*10\.1\.0\.0.*written at .*config.yaml:2/);
});

test('it is read among Ansible’s variables', async (t) => {
  const file = (key, pods) => ({
    'vars/all.yml': `user: pi\r\n${key}:\r\n  # The pods.\r\n\r\n  tls-san: ['{{ vip }}']\r\n  cluster-cidr: ${pods}\r\n`,
    'net/pool.yaml': pool('lan', '192.0.2.0/28'),
  });
  const checked = (key) => repository(t, file(key, '10.42.0.0/16')).check(file(key, '10.1.0.0/16'));
  const { status, output } = await checked('k3s_server');
  t.is(status, 1);
  t.regex(output, /vars\/all.yml:6:.*cluster-cidr cannot move/);
  t.like(await checked('extraArgs'), { status: 0 });
});

test('it is read from a JSON patch, in whatever order its operations stand', async (t) => {
  const vip = { op: 'add', path: '/machine/network/interfaces/0/vip', value: { ip: '192.0.2.9' } };
  const pods = (range) => ({ op: 'replace', path: '/cluster/network/podSubnets', value: [range] });
  const repo = repository(t, { 'talos/patch.json': JSON.stringify([vip, pods('10.244.0.0/16')]) });
  const checked = (range) =>
    repo.check({ 'talos/patch.json': JSON.stringify([pods(range), vip], null, 1) }, '--strict');
  t.like(await checked('10.244.0.0/16'), { status: 0 });
  const { status, output } = await checked('10.1.0.0/16');
  t.is(status, 1);
  t.regex(output, /patch.json:[56]:.*podSubnets cannot move/);
});

test('it is read from the patches inside a generator’s file', async (t) => {
  const file = (pods, before = '') => ({
    'talconfig.yaml': `clusterName: home\npatches:\n${before}  - |-\n    ---\n    cluster:\n      secret: hunter2\n      network:\n        podSubnets: [${pods}]\n`,
  });
  const repo = repository(t, file('10.42.0.0/16'));
  t.like(await repo.check(file('10.42.0.0/16', '  - |-\n    machine:\n      install: {}\n'), '--strict'), {
    status: 0,
  });
  const { status, output } = await repo.check(file('10.1.0.0/16'));
  t.is(status, 1);
  t.regex(output, /talconfig.yaml:8:21:.*podSubnets cannot move/);
  const broken = await repo.check(file('10.42.0.0/16]]'));
  t.regex(broken.output, /talconfig.yaml:3: warning.*not valid YAML/);
  t.notRegex(output + broken.output, /hunter2/);
});

test('a generator’s file is known by its lists of ranges, and its variables are not taken for it', async (t) => {
  const check = (before, after) => repository(t, before).check(after, '--strict');
  t.like(await check({}, { 'talos/talenv.yaml': { clusterPodNets: '10.42.0.0/16' } }), { status: 0 });
  for (const list of [(range) => `[${range}]`, (range) => `\n  - ${range}`]) {
    const file = (range) => ({ 'talos/home.yaml': `clusterPodNets: ${list(range)}\n` });
    t.regex((await check(file('10.42.0.0/16'), file('10.1.0.0/16'))).output, /clusterPodNets cannot move/);
  }
});

test('a file that is added or removed is reported once, if it changes what is in force', async (t) => {
  const talos = {
    'talos/a.yaml': { version: 'v1alpha1', machine: { kubelet: {} } },
    'talos/b.yaml': { machine: { kubelet: {} } },
  };
  const k3s = { 'k3s/config.yaml': { 'tls-san': ['api'] }, 'k3s/config.yaml.d/a.yaml': { 'node-name': 'alder' } };
  const rke2 = { 'rke2/config.yaml': { cni: 'calico' } };
  for (const [files, name, patch, harmful, harmless] of [
    [talos, 'talos/new.yaml', (name) => ({ cluster: { network: { cni: { name } } } }), 'none', 'flannel'],
    [talos, 'talos/new.yaml', (disabled) => ({ cluster: { proxy: { disabled } } }), true, false],
    [k3s, 'k3s/config.yaml.d/new.yaml', (backend) => ({ 'flannel-backend': backend }), 'host-gw', 'vxlan'],
    [k3s, 'k3s/config.yaml.d/new.yaml', (domain) => ({ 'cluster-domain': domain }), 'lan', 'cluster.local'],
    [rke2, 'rke2/config.yaml.d/new.yaml', (cni) => ({ cni }), 'cilium', 'calico'],
  ]) {
    const [without, withIt] = [folderWith(t, files), (value) => folderWith(t, { ...files, [name]: patch(value) })];
    const warnings = async (now, before) =>
      (await runNetrule('.', ['check', now, '--applied', before])).stdout.match(/warning\[.*/g) ?? [];
    const [added, removed, same] = await Promise.all([
      warnings(withIt(harmful), without),
      warnings(without, withIt(harmful)),
      warnings(withIt(harmless), without),
    ]);
    for (const found of [added, removed]) t.regex(found.join('\n'), /^warning.*adding or removing a file.*$/, name);
    t.deepEqual(same, []);
  }
});

test('a new patch that moves the ranges of a node’s config is a warning', async (t) => {
  const talos = (range) => ({ 'talos/ranges.yaml': { cluster: { network: { podSubnets: [range] } } } });
  const k3s = (range) => ({ 'k3s/config.yaml.d/ranges.yaml': { 'cluster-cidr': range } });
  for (const [files, patch] of [
    [{ 'talos/control.yaml': { version: 'v1alpha1', machine: { kubelet: {} } } }, talos],
    [{ 'talos/talconfig.yaml': { clusterName: 'home' } }, talos],
    [{ 'k3s/config.yaml': { 'cluster-cidr': '10.244.0.0/16' } }, k3s],
  ]) {
    const repo = repository(t, files);
    t.regex((await repo.check(patch('10.1.0.0/16'))).output, /warning.*patchedRanges.*10\.244\.0\.0.* to 10\.1\.0\.0/);
    t.like(await repo.check(patch('10.244.0.0/16'), '--strict'), { status: 0 });
  }
});
