/** netrule and examples/routed in a lab, installed as an administrator would. */
import { join } from 'node:path';
import { type Condition, findCondition } from '../../src/kube/conditions.js';
import { CONFIG_MAP, type KubeObject } from '../../src/kube/objects.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { runToEnd } from '../control-plane/processes.js';
import { ACCOUNT, NETRULE } from '../local-cluster.js';
import { type Family, POD_POOLS, SERVICE_POOLS } from './addresses.js';
import type { Lab } from './lab.js';
import { isReady, type Pod } from './pods.js';
import { IMAGES, ROUTED_PACK } from './set-up.js';

export const NETWORK = { apiVersion: 'operator.openshift.io/v1', kind: 'Network', name: 'cluster' };
export const NETWORK_CONFIG = { ...NETWORK, apiVersion: 'config.openshift.io/v1' };

interface Network extends KubeObject {
  status?: { observedGeneration?: number; conditions?: Condition[] };
}

interface Installation {
  /** Folders of rules, which are in place before the operator starts. */
  packs?: string[];
  /** For ConfigMap netrule-env, such as operand images. */
  env?: Record<string, string>;
}

/** Applies `manifests/`, and waits until the operator's pod is ready. */
export async function installNetrule(lab: Lab, { packs = [ROUTED_PACK], env }: Installation = {}): Promise<void> {
  const manifests = join(PACKAGE_ROOT, 'manifests');
  await lab.kubectl(['apply', '--server-side', '--filename', join(manifests, 'operator', 'namespace.yaml')]);
  await setOperatorEnv(lab, env);
  for (const pack of packs) await loadPack(lab, pack);
  await lab.kubectl(['apply', '--server-side', '--kustomize', manifests]);
  await lab.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  await operatorPod(lab);
}

/** The operator reads these when its pod starts. */
export function setOperatorEnv(lab: Lab, env: Record<string, string> = {}): Promise<void> {
  const metadata = { namespace: ACCOUNT.namespace, name: 'netrule-env' };
  return lab.apply({ ...CONFIG_MAP, metadata, data: { KUBE_PROXY_IMAGE: IMAGES.tools, ...env } });
}

export async function loadPack(lab: Lab, folder: string): Promise<void> {
  await lab.kubectl(['apply', '--server-side', '--filename=-'], await runNetrule(lab, ['pack', folder]));
}

/** Runs this checkout's build against the lab. Throws with its output unless it exits with 0. */
export function runNetrule(lab: Lab, args: readonly string[]): Promise<string> {
  return runToEnd(process.execPath, [NETRULE, ...args], { name: 'netrule', env: lab.env, timeoutMs: 120_000 });
}

/** Waits until it is ready. */
export function operatorPod(lab: Lab): Promise<Pod> {
  const pods = () => lab.pods(ACCOUNT.namespace, 'app.kubernetes.io/name=netrule');
  return lab.until("the operator's pod to be ready", async () => (await pods()).find(isReady));
}

/** Sends SIGKILL to the operator's process. The kubelet restarts it, after a delay that grows with each kill. */
export async function killOperator(lab: Lab): Promise<void> {
  const { spec, status } = await operatorPod(lab);
  const container = status.containerStatuses![0]!.containerID!.replace('containerd://', '');
  await lab.node(spec.nodeName!).run(['ctr', '--namespace=k8s.io', 'tasks', 'kill', '--signal=SIGKILL', container]);
}

/** Has the Deployment replace the operator's pod, and waits for the new one. */
export async function replaceOperator(lab: Lab): Promise<void> {
  const { metadata } = await operatorPod(lab);
  await lab.kubectl(['delete', 'pod', `--namespace=${metadata.namespace}`, metadata.name]);
  await operatorPod(lab);
}

/** The pools from which the lab gives out addresses, as both Network resources write them. */
export function poolsOf(families: readonly Family[]) {
  return {
    clusterNetwork: families.map((family) => POD_POOLS[family]),
    serviceNetwork: families.map((family) => SERVICE_POOLS[family]),
  };
}

/** A Network with the lab's pools of these families, and more of `spec`. */
export function networkOf(families: readonly Family[], spec: object) {
  const { name, ...kind } = NETWORK;
  return { ...kind, metadata: { name }, spec: { ...poolsOf(families), ...spec } };
}

/** Creates a Network for examples/routed with more of `spec`, and waits until it runs and the nodes are Ready. */
export async function startRoutedNetwork(lab: Lab, spec: object = {}): Promise<void> {
  await lab.apply(networkOf(lab.families, { defaultNetwork: { type: 'Routed' }, ...spec }));
  await networkSettled(lab);
  await lab.nodesReady();
}

/** A merge patch of the Network's spec. */
export function editNetwork(lab: Lab, spec: object): Promise<string> {
  return lab.kubectl([
    'patch',
    'network.operator',
    NETWORK.name,
    '--type=merge',
    `--patch=${JSON.stringify({ spec })}`,
  ]);
}

/** A condition of the Network, or undefined while the operator has not seen its latest edit. */
export async function networkCondition(lab: Lab, type: string): Promise<Condition | undefined> {
  const network = await lab.admin.get<Network>(NETWORK);
  const isCurrent = network?.status?.observedGeneration === network?.metadata.generation;
  return isCurrent ? findCondition(network?.status?.conditions, type) : undefined;
}

/** Waits until the Network's latest edit has been accepted and has rolled out. */
export async function networkSettled(lab: Lab): Promise<void> {
  await lab.until('the Network to roll out', async () => {
    for (const [type, wanted] of Object.entries({ Degraded: 'False', Progressing: 'False', Available: 'True' })) {
      const condition = await networkCondition(lab, type);
      if (condition?.status !== wanted)
        throw new Error(`${type} is ${condition?.status ?? 'not set'}. ${condition?.message ?? ''}`);
    }
    return true;
  });
}
