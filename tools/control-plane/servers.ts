import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Daemon, freePort } from './processes.js';
import type { ControlPlanePrograms } from './programs.js';

export interface ServerOptions {
  /** Records every write, with its body, for `auditEvents`. */
  audit?: boolean;
  apiServerFlags?: string[];
}

const START_TIMEOUT_MS = 120_000;

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', users: ['system:apiserver'] },
    { level: 'Request', verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'] },
  ],
};

export function etcdFlags(dataFolder: string, clientUrl: string, peerUrl: string): string[] {
  return [
    `--data-dir=${dataFolder}`,
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    // The data is thrown away, and a lone member has no one to wait for.
    '--unsafe-no-fsync',
    '--heartbeat-interval=20',
    '--election-timeout=100',
  ];
}

/** etcd and kube-apiserver on loopback, with their files in one folder. */
export class Servers {
  readonly adminToken = randomBytes(24).toString('hex');
  /** The API server makes these itself. The certificate file holds its CA too. */
  readonly certFile: string;
  readonly keyFile: string;
  readonly auditFile: string;
  url = '';

  #etcd: Daemon | undefined;
  #apiServer: Daemon | undefined;
  #flags: string[] = [];

  constructor(
    private readonly programs: ControlPlanePrograms,
    private readonly folder: string,
    private readonly options: ServerOptions,
  ) {
    this.certFile = join(folder, 'apiserver.crt');
    this.keyFile = join(folder, 'apiserver.key');
    this.auditFile = join(folder, 'audit.log');
  }

  async start(): Promise<void> {
    const [port, etcdPort, peerPort] = [await freePort(), await freePort(), await freePort()];
    const [etcdUrl, peerUrl] = [`http://127.0.0.1:${etcdPort}`, `http://127.0.0.1:${peerPort}`];
    const flags = etcdFlags(join(this.folder, `etcd-${etcdPort}`), etcdUrl, peerUrl);
    // Releases before 3.5 refuse to start on arm64 without this.
    const etcdEnv = process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {};
    this.#etcd = new Daemon(this.programs.etcd, flags, join(this.folder, 'etcd.log'), etcdEnv);
    this.url = `https://127.0.0.1:${port}`;
    this.#flags = this.#apiServerFlags(port, etcdUrl);
    await this.startApiServer();
  }

  async startApiServer(): Promise<void> {
    // Start-up is bound by the CPU, and much of that is Go collecting garbage.
    const env = { GOGC: '200' };
    const server = new Daemon(this.programs.apiServer, this.#flags, join(this.folder, 'kube-apiserver.log'), env);
    this.#apiServer = server;
    const deadline = performance.now() + START_TIMEOUT_MS;
    while (!(await this.#answers('/readyz')) || !(await this.#answers('/api/v1/namespaces/default'))) {
      this.#etcd?.assertRunning();
      server.assertRunning();
      if (performance.now() > deadline) throw server.failure('did not become ready');
      await delay(100);
    }
  }

  async stopApiServer(): Promise<void> {
    await this.#apiServer?.kill();
  }

  async stop(): Promise<void> {
    await Promise.all([this.stopApiServer(), this.#etcd?.kill()]);
  }

  #apiServerFlags(port: number, etcdUrl: string): string[] {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const signingKey = this.#write('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
    const audit = () => [
      `--audit-policy-file=${this.#write('audit-policy.json', JSON.stringify(AUDIT_POLICY))}`,
      `--audit-log-path=${this.auditFile}`,
      '--audit-log-maxsize=4096',
    ];
    return [
      `--etcd-servers=${etcdUrl}`,
      `--cert-dir=${this.folder}`,
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--authorization-mode=RBAC',
      `--token-auth-file=${this.#write('tokens.csv', `${this.adminToken},admin,admin,system:masters\n`)}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      '--service-cluster-ip-range=172.30.0.0/16',
      '--allow-privileged=true',
      // It would refuse every pod of a namespace until a controller manager had made its default account.
      '--disable-admission-plugins=ServiceAccount',
      '--enable-priority-and-fairness=false',
      '--profiling=false',
      ...(this.options.audit ? audit() : []),
      ...(this.options.apiServerFlags ?? []),
    ];
  }

  #write(name: string, content: string | Buffer): string {
    const file = join(this.folder, name);
    writeFileSync(file, content, { mode: 0o600 });
    return file;
  }

  #answers(path: string): Promise<boolean> {
    return new Promise<boolean>((resolve, reject) => {
      const headers = { Authorization: `Bearer ${this.adminToken}` };
      const options = { ca: readFileSync(this.certFile), headers, agent: false, signal: AbortSignal.timeout(5000) };
      get(this.url + path, options, (response) => resolve(response.resume().statusCode === 200)).on('error', reject);
    }).catch(() => false);
  }
}
