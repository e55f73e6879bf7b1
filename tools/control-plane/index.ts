import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, type KubeClient } from '../../src/kube/client.js';
import { messageOf } from '../../src/kube/errors.js';
import type { KubeObject } from '../../src/kube/objects.js';
import { Daemon, runToEnd, scratchFolder } from './processes.js';
import { findControlPlane, findProgram } from './programs.js';
import { type ServerOptions, Servers } from './servers.js';

interface ControlPlaneOptions extends ServerOptions {
  /** Garbage collection, namespace deletion, and pods for workloads. Ask `findProgram` first, to skip without it. */
  controllerManager?: boolean;
  scheduler?: boolean;
}

/** Who a kubeconfig speaks as (the administrator by default), and through which address. */
interface Access {
  /** It must exist already. */
  serviceAccount?: { namespace: string; name: string };
  /** Impersonated by the administrator. */
  user?: string;
  /** A proxy's URL, in place of the API server's. */
  server?: string;
}

interface AuditEvent {
  verb: string;
  requestURI: string;
  user: { username: string };
  impersonatedUser?: { username: string };
  objectRef?: { resource: string; subresource?: string; apiGroup?: string; namespace?: string; name?: string };
  responseStatus?: { code: number };
  requestObject?: unknown;
}

export interface ControlPlane {
  url: string;
  /** Holds its files and logs, and is removed with it. */
  folder: string;
  /** The serving certificate, followed by its CA, and the key. */
  tls: { certFile: string; keyFile: string };
  /** The administrator's kubeconfig file and client. */
  kubeconfig: string;
  admin: KubeClient;
  /** Writes a kubeconfig and returns its path. */
  kubeconfigFor(access: Access): Promise<string>;
  kubectlPath: string;
  /** Runs kubectl as the administrator and returns its output. Throws with its complaint if it fails. */
  kubectl(args: readonly string[], stdin?: string): Promise<string>;
  /** The writes so far, oldest first. Needs the `audit` option. */
  auditEvents(): AuditEvent[];
  /** Kills the API server and starts it again on the same port and data. */
  restartApiServer(whileDown?: () => unknown): Promise<void>;
  stop(): Promise<void>;
}

const CONTROLLERS =
  'garbagecollector,namespace,serviceaccount,daemonset,deployment,replicaset,statefulset,job,disruption';

/** A private, real control plane on loopback, with no nodes. It reads and writes nothing under ~/.kube. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const programs = await findControlPlane();
  const scratch = scratchFolder();
  const folder = scratch.path;
  const servers = new Servers(programs, folder, options);
  const components: Daemon[] = [];
  let client: KubeClient | undefined;
  let kubeconfigs = 0;

  async function stop(): Promise<void> {
    client?.close();
    await Promise.all([servers.stop(), ...components.map((component) => component.kill())]);
    scratch.remove();
  }

  async function kubeconfigFor({ serviceAccount, user, server = servers.url }: Access): Promise<string> {
    const token = serviceAccount ? await requestToken(client!, serviceAccount) : servers.adminToken;
    const file = join(folder, kubeconfigs++ === 0 ? 'kubeconfig' : `kubeconfig-${kubeconfigs}`);
    writeFileSync(file, kubeconfigText(server, servers.certFile, { token, as: user }), { mode: 0o600 });
    return file;
  }

  async function startComponent(name: 'kube-controller-manager' | 'kube-scheduler', flags: string[]): Promise<void> {
    const program = await findProgram(name);
    if (!program) throw new Error(`${name} is needed: put it on PATH, or install micromamba, mamba or conda`);
    const common = ['--leader-elect=false', '--secure-port=0', '--kube-api-qps=200', '--kube-api-burst=400'];
    components.push(new Daemon(program, [...common, ...flags], join(folder, `${name}.log`)));
  }

  try {
    await startOnFreePorts(servers);
    const kubeconfig = await kubeconfigFor({});
    const asAdmin = `--kubeconfig=${kubeconfig}`;
    if (options.controllerManager)
      await startComponent('kube-controller-manager', [asAdmin, `--controllers=${CONTROLLERS}`]);
    if (options.scheduler) await startComponent('kube-scheduler', [asAdmin]);
    client = await connect({ kubeconfig });
    return {
      url: servers.url,
      folder,
      tls: { certFile: servers.certFile, keyFile: servers.keyFile },
      kubeconfig,
      admin: client,
      kubeconfigFor,
      kubectlPath: programs.kubectl,
      kubectl: (args, stdin) =>
        runToEnd(programs.kubectl, args, {
          stdin,
          env: { PATH: process.env.PATH, HOME: folder, KUBECONFIG: kubeconfig },
        }),
      auditEvents() {
        if (!options.audit) throw new Error('the control plane was started without the audit option');
        const lines = existsSync(servers.auditFile) ? readFileSync(servers.auditFile, 'utf8').split('\n') : [];
        return lines.slice(0, -1).map((line) => JSON.parse(line) as AuditEvent);
      },
      async restartApiServer(whileDown) {
        await servers.stopApiServer();
        try {
          await whileDown?.();
        } finally {
          await servers.startApiServer();
        }
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

export function kubeconfigText(server: string, caFile: string, user: { token: string; as?: string }): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'netrule', cluster: { server, 'certificate-authority': caFile } }],
    users: [{ name: 'netrule', user }],
    contexts: [{ name: 'netrule', context: { cluster: 'netrule', user: 'netrule' } }],
    'current-context': 'netrule',
  });
}

/** Another process can take a port between our look at it and the server's bind. */
async function startOnFreePorts(servers: Servers): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await servers.start();
    } catch (error) {
      if (attempt === 3 || !messageOf(error).includes('address already in use')) throw error;
      await servers.stop();
    }
  }
}

async function requestToken(
  admin: KubeClient,
  { namespace, name }: { namespace: string; name: string },
): Promise<string> {
  const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: { expirationSeconds: 86_400 } };
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', namespace, name };
  return (await admin.post<KubeObject & { status: { token: string } }>(account, 'token', request)).status.token;
}
