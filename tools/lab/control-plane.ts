/** The machine that runs Kubernetes's control plane and cluster DNS. It has no kubelet, so any node may be stopped. */
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import range from 'lodash/range.js';
import { kubeconfigText } from '../control-plane/index.js';
import { freePort } from '../control-plane/processes.js';
import { etcdFlags } from '../control-plane/servers.js';
import {
  API_PORT,
  API_SERVICE_ADDRESS,
  CONTROL_PLANE,
  type Family,
  MAX_NODES,
  POD_POOLS,
  SERVICE_POOLS,
} from './addresses.js';
import type { Machine } from './machine.js';

const CERTIFICATE = '/lab/api.crt';
const KEY = '/etc/kubernetes/api.key';
const ACCOUNT_KEY = '/etc/kubernetes/accounts.key';
const TOKENS = '/etc/kubernetes/tokens.csv';
const ETCD = 'http://127.0.0.1:2379';

/** Where every machine finds the kubeconfig of `admin`, or of a node. */
export const kubeconfigOf = (user: string) => `/lab/${user}.kubeconfig`;

/** Also writes `folder`/kubeconfig, which reaches the API server from outside the lab through a loopback port. */
export async function startControlPlane(machine: Machine, folder: string, families: readonly Family[]): Promise<void> {
  const adminToken = await makeCredentials(machine, folder);
  await machine.startService('etcd', ['etcd', ...etcdFlags('/var/lib/etcd', ETCD, 'http://127.0.0.1:2380')]);
  await machine.startService('kube-apiserver', [
    ...['env', 'GOGC=200', 'kube-apiserver'],
    `--etcd-servers=${ETCD}`,
    `--advertise-address=${CONTROL_PLANE[4]}`,
    `--secure-port=${API_PORT}`,
    `--tls-cert-file=${CERTIFICATE}`,
    `--tls-private-key-file=${KEY}`,
    `--token-auth-file=${TOKENS}`,
    '--authorization-mode=Node,RBAC',
    '--enable-admission-plugins=NodeRestriction',
    '--allow-privileged=true',
    '--kubelet-preferred-address-types=InternalIP',
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${ACCOUNT_KEY}`,
    `--service-account-signing-key-file=${ACCOUNT_KEY}`,
    `--service-cluster-ip-range=${families.map((family) => SERVICE_POOLS[family]).join(',')}`,
  ]);
  const ready = ['curl', '--fail', '--silent', `--cacert`, CERTIFICATE, `https://127.0.0.1:${API_PORT}/readyz`];
  await machine.waitFor('kube-apiserver', () => machine.run(ready));

  const common = [`--kubeconfig=${kubeconfigOf('admin')}`, '--leader-elect=false', '--secure-port=0'];
  await machine.startService('kube-scheduler', ['kube-scheduler', ...common]);
  await machine.startService('kube-controller-manager', [
    ...['kube-controller-manager', ...common, '--kube-api-qps=200', '--kube-api-burst=400'],
    `--root-ca-file=${CERTIFICATE}`,
    `--service-account-private-key-file=${ACCOUNT_KEY}`,
    // Type-checking the admission policies would take a core from the nodes, and decides nothing.
    '--controllers=*,-validatingadmissionpolicy-status-controller',
    '--node-monitor-grace-period=30s',
    '--allocate-node-cidrs',
    `--cluster-cidr=${families.map((family) => POD_POOLS[family].cidr).join(',')}`,
    ...families.map((family) => `--node-cidr-mask-size-ipv${family}=${POD_POOLS[family].hostPrefix}`),
  ]);
  await machine.writeFile(
    '/etc/Corefile',
    `. {\n  errors\n  kubernetes cluster.local {\n    kubeconfig ${kubeconfigOf('admin')} netrule\n  }\n}\n`,
  );
  await machine.startService('coredns', ['coredns', '-conf', '/etc/Corefile']);

  const server = `https://127.0.0.1:${await forwardApi(machine)}`;
  const kubeconfig = kubeconfigText(server, join(folder, 'shared', 'api.crt'), { token: adminToken });
  writeFileSync(join(folder, 'kubeconfig'), kubeconfig, { mode: 0o600 });
}

/** Returns the administrator's token. */
async function makeCredentials(machine: Machine, folder: string): Promise<string> {
  const nodes = range(1, MAX_NODES + 1).map((n) => [`node-${n}`, `system:node:node-${n}`, 'system:nodes'] as const);
  const users = [['admin', 'admin', 'system:masters'] as const, ...nodes].map(([file, user, group]) => ({
    file,
    user,
    group,
    token: randomBytes(24).toString('hex'),
  }));
  await machine.writeFile(
    TOKENS,
    users.map(({ token, user, group }) => `${token},${user},${user},${group}\n`).join(''),
  );
  for (const { file, token } of users) {
    const kubeconfig = kubeconfigText(`https://${CONTROL_PLANE[4]}:${API_PORT}`, CERTIFICATE, { token });
    writeFileSync(join(folder, 'shared', `${file}.kubeconfig`), kubeconfig);
  }

  const names = [
    'DNS:kubernetes.default.svc',
    ...['127.0.0.1', CONTROL_PLANE[4], API_SERVICE_ADDRESS].map((ip) => `IP:${ip}`),
  ];
  await machine.run(['openssl', 'ecparam', '-genkey', '-name', 'prime256v1', '-noout', '-out', ACCOUNT_KEY]);
  await machine.run([
    ...['openssl', 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-noenc'],
    ...[
      '-subj',
      '/CN=netrule-lab',
      '-addext',
      `subjectAltName=${names.join(',')}`,
      '-keyout',
      KEY,
      '-out',
      CERTIFICATE,
    ],
  ]);
  return users[0]!.token;
}

/** No link joins the lab to the outside, so two relays pass connections through a Unix socket. */
async function forwardApi(machine: Machine): Promise<number> {
  const port = await freePort();
  await machine.startService('api-inside', [
    'socat',
    'UNIX-LISTEN:/run/api.sock,fork,backlog=128',
    `TCP:127.0.0.1:${API_PORT},nodelay`,
  ]);
  const listen = `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128`;
  await machine.startService('api-outside', ['socat', listen, 'UNIX-CONNECT:/run/api.sock'], 'net');
  const ready = ['curl', '--fail', '--silent', '--cacert', CERTIFICATE, `https://127.0.0.1:${port}/readyz`];
  await machine.waitFor('api-outside', () => machine.run(ready, { outside: 'net' }));
  return port;
}
