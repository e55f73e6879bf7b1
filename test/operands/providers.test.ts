/** That values land where each provider reads them. */
import { spawn } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { parse } from 'yaml';
import { evaluate } from '../../src/index.js';
import { scratchFolder } from '../../tools/control-plane/processes.js';
import { eventually } from '../support/eventually.js';
import { containerOf, named } from '../support/operands.js';
import { configOf, DUAL_STACK, network, objectsOf, OPENSHIFT, OVN, rules, SDN, under } from '../support/variants.js';

const ovn = (options = {}, facts = {}) => objectsOf({ base: network('OVNKubernetes'), options, facts });
const sdn = (options = {}, facts = {}) => objectsOf({ base: network('OpenShiftSDN'), options, facts });
const ovnLines = (objects) => named(objects, 'ConfigMap', 'ovnkube-config').data['ovnkube.conf'].split('\n');
const onNode = (objects, name) => containerOf(named(objects, 'DaemonSet', 'ovnkube-node'), name);
const proxyConfig = (objects, name) => parse(named(objects, 'ConfigMap', name).data['kube-proxy-config.yaml']);
const migration = (from, to) => ({ 'migration.mtu': { network: { from, to }, machine: { to: 9000 } } });

test('while the MTU moves either way, interfaces take the larger and routes the smaller', (t) => {
  const mtus = (objects) => ovnLines(objects).filter((line) => /^(routable-)?mtu=/.test(line));
  t.deepEqual(mtus(ovn()), ['mtu=1400']);
  for (const [from, to] of [
    [1400, 8000],
    [8000, 1400],
  ]) {
    t.deepEqual(mtus(ovn(migration(from, to))), ['mtu=8000', 'routable-mtu=1400']);
    const objects = sdn(migration(from, to));
    t.deepEqual(parse(named(objects, 'ConfigMap', 'sdn-config-mtu-migration').data['mtu.yaml']), {
      mtu: 8000,
      'routable-mtu': 1400,
    });
    t.is(named(objects, 'ClusterNetwork', 'default').mtu, to);
  }
});

test('ovnkube.conf has both families, and an IPv6 API server in brackets', (t) => {
  const lines = ovnLines(ovn(DUAL_STACK, { apiServer: { host: 'fd00::1', port: 443 } }));
  t.true(lines.includes('cluster-subnets="10.128.0.0/14/23,fd01::/48/64"'));
  t.true(lines.includes('service-cidrs="172.30.0.0/16,fd02::/112"'));
  t.true(lines.includes('apiserver="https://[fd00::1]:443"'));
});

test('an egress IP timeout of 0 is passed on, to both workloads', (t) => {
  const objects = ovn({ [`${OVN}.egressIPConfig.reachabilityTotalTimeoutSeconds`]: 0 });
  const manager = containerOf(named(objects, 'Deployment', 'ovnkube-control-plane'), 'ovnkube-cluster-manager');
  for (const { args } of [manager, onNode(objects, 'ovnkube-controller')]) {
    t.true(args.includes('--egressip-reachability-total-timeout=0'));
  }
});

test('an audit destination stays text, to the kubelet too', (t) => {
  const { args } = onNode(ovn({ [`${OVN}.policyAuditConfig.destination`]: 'unix:/$(K8S_NODE);x' }), 'ovn-controller');
  t.is(args[0], '--syslog-method=unix:/$$(K8S_NODE);x');
});

test('ESP is always wrapped on IBM Cloud', (t) => {
  const wrapped = (facts) => onNode(ovn({ [`${OVN}.ipsecConfig`]: {} }, facts), 'nbdb').args.at(-1);
  t.is(wrapped({}), 'options:ipsec_encapsulation=false');
  t.is(wrapped({ platform: 'IBMCloud' }), 'options:ipsec_encapsulation=true');
});

test('the audit log is rotated when it is too large, and only the newest are kept', async (t) => {
  const { path, remove } = scratchFolder();
  const { command, args } = onNode(
    ovn(under(`${OVN}.policyAuditConfig`, { maxFileSize: 1, maxLogFiles: 2 })),
    'ovn-acl-logging',
  );
  for (const year of [2001, 2002]) writeFileSync(join(path, `acl-audit-log.${year}.log`), '');
  writeFileSync(join(path, 'acl-audit-log.log'), Buffer.alloc(1_000_001));
  // The stand-in keeps the script away from any ovn-controller on this machine.
  writeFileSync(join(path, 'ovs-appctl'), '#!/bin/sh\n', { mode: 0o755 });
  const env = { PATH: `${path}:${process.env.PATH}` };
  const script = spawn('bash', [...command.slice(1), path, ...args.slice(1)], { env, stdio: 'ignore', detached: true });
  t.teardown(remove);
  t.teardown(() => process.kill(-script.pid, 'SIGKILL'));

  const logs = () =>
    readdirSync(path)
      .filter((name) => name.endsWith('.log'))
      .sort();
  await eventually(() => !logs().includes('acl-audit-log.2001.log'));
  t.regex(logs().join(), /^acl-audit-log.2002.log,acl-audit-log.\d{4}-[\dT-]+.log$/);
});

test("SDN's proxy gives way to unidling, and to a kube-proxy beside it", (t) => {
  const mode = (options) => proxyConfig(sdn(options), 'sdn-config').mode;
  const noUnidling = { [`${SDN}.enableUnidling`]: false };
  t.is(mode({}), 'unidling+iptables');
  t.is(mode({ ...noUnidling, 'kubeProxyConfig.proxyArguments': { 'proxy-mode': ['ipvs'] } }), 'ipvs');
  t.is(mode({ ...noUnidling, deployKubeProxy: true }), 'disabled');
});

test("an argument that SDN's older proxy lacks is refused", (t) => {
  const options = { 'kubeProxyConfig.proxyArguments': { 'nftables-sync-period': ['1s'] } };
  const { findings } = evaluate(rules, { config: configOf({ base: network('OpenShiftSDN'), options }) });
  t.like(
    findings.find(({ severity }) => severity === 'error'),
    { rule: 'sdn.deploy.olderProxy' },
  );
});

test('in Multitenant mode, every pod can reach the cluster DNS', (t) => {
  const netid = (facts, name) => named(sdn({ [`${SDN}.mode`]: 'Multitenant' }, facts), 'NetNamespace', name).netid;
  t.deepEqual(
    [netid({}, 'kube-system'), netid(OPENSHIFT, 'openshift-dns'), netid(OPENSHIFT, 'kube-system')],
    [0, 0, 1],
  );
});

test("kube-proxy: the last value wins over the spec's, an empty list says nothing, and the metrics port is forced", (t) => {
  const proxyArguments = {
    'iptables-sync-period': ['1s', '2s'],
    'proxy-mode': [],
    'metrics-port': ['9101'],
    'node-port-addresses': ['10.0.0.0/8,fd00::/8'],
    'conntrack-tcp-timeout-established': ['0s'],
  };
  const objects = objectsOf({
    base: network('Calico', { kubeProxyConfig: { iptablesSyncPeriod: '9s', proxyArguments } }),
  });
  t.deepEqual(proxyConfig(objects, 'proxy-config'), {
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    bindAddress: '0.0.0.0',
    healthzBindAddress: '0.0.0.0:10255',
    metricsBindAddress: '0.0.0.0:29102',
    clusterCIDR: '10.128.0.0/14',
    mode: 'iptables',
    nodePortAddresses: ['10.0.0.0/8', 'fd00::/8'],
    iptables: { syncPeriod: '2s' },
  });
});
