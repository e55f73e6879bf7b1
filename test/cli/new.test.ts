/** `netrule new` gives a pack that works as it stands. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { folderWith, runNetrule } from '../support/command.js';
import { SUBNET_CRD } from '../support/subnets.js';

const subnet = (spec) => ({ apiVersion: 'kubeovn.io/v1', kind: 'Subnet', metadata: { name: 'a' }, spec });
const renamed = (kind, plural, group = 'kubeovn.io') => ({
  ...SUBNET_CRD,
  spec: { ...SUBNET_CRD.spec, group, names: { kind, plural } },
});

function passesItsChecks(t, cwd) {
  for (const line of ['lint pack', 'fmt pack --check', 'test pack --coverage']) {
    const { status, stdout, stderr } = runNetrule(cwd, line);
    t.is(status, 0, stdout + stderr);
  }
}

test('a pack from a CRD refuses a real edit, and a second run overwrites nothing', (t) => {
  const cwd = folderWith(t, {
    'crd.yaml': SUBNET_CRD,
    'old.yaml': subnet({ cidrBlock: '10.1.0.0/16', 'gateway-port': 80 }),
    'new.yaml': subnet({ cidrBlock: '10.2.0.0/16', 'gateway-port': 'http' }),
  });
  t.like(runNetrule(cwd, 'new pack --crd crd.yaml'), { status: 0, stderr: '' });
  passesItsChecks(t, cwd);
  const rule = () => readFileSync(join(cwd, 'pack/rules/subnet.rule'), 'utf8');
  const first = rule();
  t.true(first.includes('## The range that pods get their addresses from.\nfield spec.cidrBlock: string\n'));
  t.regex(
    runNetrule(cwd, 'check new.yaml --applied old.yaml --rules pack').stdout,
    /^rejected: 1 unsafe change\n.*site.subnet.cidrBlock/,
  );
  t.regex(runNetrule(cwd, 'new pack --crd crd.yaml --freeze spec.protocol').stderr, /exists already/);
  t.is(rule(), first);
});

test('a kind of Kubernetes needs no cluster, and its rights name the right plural', (t) => {
  const cwd = folderWith(t, {});
  t.like(runNetrule(cwd, 'new pack --kind networkpolicy --freeze spec.policyTypes'), { status: 0, stderr: '' });
  passesItsChecks(t, cwd);
  t.regex(runNetrule(cwd, 'pack pack --rbac').stdout, /- networkpolicies\n/);
});

test('what cannot be started from is named', (t) => {
  const items = [SUBNET_CRD, renamed('Vpc', 'vpcs'), renamed('IPAddressPool', 'ipaddresspools', 'metallb.io')];
  const cwd = folderWith(t, { 'all.yaml': { kind: 'List', items }, 'one.yaml': subnet({}) });
  for (const [flags, message] of [
    ['--crd all.yaml', /choose one with --kind: subnets.kubeovn.io, vpcs/],
    ['--crd all.yaml --kind Subent', /has no CRD for Subent; did you mean Subnet\?/],
    ['--crd all.yaml --kind Vpc --freeze spec.cidr', /spec.cidr is not among .*spec.cidrBlock/],
    ['--crd all.yaml --kind IPAddressPool', /guarded already.*for MetalLBPool/],
    ['--crd one.yaml', /one.yaml has no CRD/],
  ] as const) {
    const { status, stderr } = runNetrule(cwd, `new pack ${flags}`);
    t.is(status, 2);
    t.regex(stderr, message);
  }
});

test('cases take real manifests, so a resource that matches no real object fails them', (t) => {
  const settings = (mtu) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'net' },
    data: { conf: `{"mtu": ${mtu}, "x": 1}` },
  });
  const rule = `ruleset site.net for Settings
    resource Settings {guarded: true, kind: "ConfigMap", versions: ["v1"], namespaced: true, singleton: "net", root: "data"}
    field data.conf: object as json
    field data.conf.mtu: int
    freeze data.conf.mtu because "pods keep theirs"
    warn alone: not has(others(KubeNode)) message "{metadata.name} has nodes"`;
  const cases = {
    'two files': { applied: 'files/old.yaml', config: 'files/new.json', fires: 'mtu' },
    'an edit inside the text': { applied: {}, config: { 'data.conf.mtu': 9000 }, fires: { mtu: 'cannot change' } },
    'no edit': { applied: 'files/old.yaml', fires: [] },
    'other objects': { others: ['files/node.yaml'], fires: { alone: 'net has nodes' } },
  };
  const testWith = (text) =>
    runNetrule(
      folderWith(t, {
        'pack/net.rule': text,
        'pack/net.test.yaml': { base: 'files/old.yaml', cases },
        'pack/files/old.yaml': settings(1400),
        'pack/files/new.json': { kind: 'List', items: [subnet({}), settings(1500)] },
        'pack/files/node.yaml': { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } },
      }),
      'test pack',
    );
  t.like(testWith(rule), { stdout: '4 of 4 cases passed\n', stderr: '' });
  t.regex(
    testWith(rule.replace('"net"', '"nets"')).stderr,
    /no object in files.old.yaml matches the resource Settings/,
  );
});
