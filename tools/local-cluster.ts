/** netrule installed on a private control plane, and its built command run against that. For the demo, tests and benchmarks. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PROBED_AT } from '../src/agents/measure-mtu.js';
import { OPERATOR_NAMESPACE } from '../src/operator/runtime/installation.js';
import { CONFIG_MAP } from '../src/kube/objects.js';
import { PACKAGE_ROOT } from '../src/rulebook/files.js';
import type { ControlPlane } from './control-plane/index.js';

export const NETRULE = join(PACKAGE_ROOT, 'dist', 'netrule.js');
export const ACCOUNT = { namespace: OPERATOR_NAMESPACE, name: 'netrule' };

/** Applies `manifests/` as docs/install.md says, and returns a kubeconfig for the operator's own ServiceAccount. */
export async function install(plane: ControlPlane): Promise<string> {
  await plane.kubectl(['apply', '--server-side', '-k', join(PACKAGE_ROOT, 'manifests')]);
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  return plane.kubeconfigFor({ serviceAccount: ACCOUNT });
}

/** Stands in for the probe's Job, since there is no node to run it. */
export async function answerProbe({ admin }: ControlPlane, mtu: number | string): Promise<void> {
  const metadata = {
    namespace: OPERATOR_NAMESPACE,
    name: 'mtu',
    annotations: { [PROBED_AT]: new Date().toISOString() },
  };
  await admin.apply({ ...CONFIG_MAP, metadata, data: { mtu: String(mtu) } }, { fieldManager: 'stand-in', force: true });
}

export interface OperatorProcess {
  pid: number;
  /** Its standard output and error so far. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

interface SpawnOptions {
  args?: string[];
  env?: Record<string, string>;
  /** The program and its first arguments; by default this checkout's build. */
  command?: string[];
  uid?: number;
}

export function spawnOperator(
  kubeconfig: string,
  { args = [], env, command = [process.execPath, NETRULE], uid }: SpawnOptions = {},
): OperatorProcess {
  const child = spawn(command[0]!, [...command.slice(1), 'operator', ...args], {
    env: { PATH: process.env.PATH, ...env, KUBECONFIG: kubeconfig },
    uid,
    gid: uid,
  });
  const closed = once(child, 'close');
  const kill = () => child.kill('SIGKILL');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => (output += chunk.toString()));
  process.once('exit', kill);
  return {
    pid: child.pid!,
    output: () => output,
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      await closed;
      process.off('exit', kill);
    },
  };
}
