/** `npm start`: the operator on a private control plane, shown accepting one edit and refusing another. */
import { spawnSync } from 'node:child_process';
import countBy from 'lodash/countBy.js';
import { Records } from '../src/operator/manage/records.js';
import { NETWORK } from '../src/operator/manage/profiles.js';
import { installationOf } from '../src/operator/runtime/installation.js';
import { singletonRef } from '../src/operator/manage/stored.js';
import type { WithStatus } from '../src/operator/manage/status/health-conditions.js';
import { findCondition } from '../src/kube/conditions.js';
import { messageOf } from '../src/kube/errors.js';
import { loadRules } from '../src/rulebook/load.js';
import { eventually } from '../test/support/eventually.js';
import { type ControlPlane, startControlPlane } from './control-plane/index.js';
import { answerProbe, install, NETRULE, type OperatorProcess, spawnOperator } from './local-cluster.js';
import { show, step } from './narration.js';

const resource = (await loadRules()).resource(NETWORK.resource)!;

/** Waits for the operator's verdict on the config as it stands. */
async function verdict({ admin }: ControlPlane): Promise<string> {
  const { status } = await eventually(async () => {
    const network = await admin.get<WithStatus>(singletonRef(resource));
    return network?.status?.observedGeneration === network?.metadata.generation ? network : undefined;
  });
  const degraded = findCondition(status?.conditions, 'Degraded');
  return degraded?.status === 'True' ? `Degraded=True (${degraded.reason})` : 'Degraded=False';
}

async function edit(plane: ControlPlane, ovnKubernetesConfig: object): Promise<void> {
  const patch = JSON.stringify({ spec: { defaultNetwork: { ovnKubernetesConfig } } });
  show(`$ kubectl patch network.operator cluster --type=merge -p '${patch}'`);
  const generations = async () =>
    (await plane.admin.list({ apiVersion: 'apps/v1', kind: 'DaemonSet' })).map(({ metadata }) => metadata);
  const before = await generations();
  await plane.kubectl(['patch', 'network.operator', 'cluster', '--type=merge', '-p', patch]);
  const condition = await verdict(plane);
  const updated = (await generations()).filter(
    ({ uid, generation }) => !before.some((old) => old.uid === uid && old.generation === generation),
  );
  show(`${condition}; DaemonSets updated: ${updated.map(({ name }) => name).join(', ') || 'none'}`);
}

async function tour(plane: ControlPlane): Promise<void> {
  step('Applying manifests/samples/network.yaml (no node runs here, so the host MTU is given as 1500)');
  await answerProbe(plane, 1500);
  await plane.kubectl(['apply', '-f', 'manifests/samples/network.yaml']);
  await verdict(plane);
  const { inventory } = (await Records.read(plane.admin, resource, NETWORK, installationOf({}))).state;
  const kinds = Object.entries(countBy(inventory, 'kind')).map(([kind, count]) => `${count}\u00a0${kind}`);
  show(
    `${inventory.length} objects created: ${kinds.join(', ')}`
      .replace(/(.{1,100})( |$)/g, '$1\n')
      .replaceAll('\u00a0', ' '),
  );

  step('A safe edit');
  await edit(plane, { policyAuditConfig: { rateLimit: 50 } });
  step('An unsafe edit');
  await edit(plane, { genevePort: 6082 });
  show('$ netrule explain --cluster');
  const { stdout, stderr } = spawnSync(process.execPath, [NETRULE, 'explain', '--cluster'], {
    env: { KUBECONFIG: plane.kubeconfig },
    encoding: 'utf8',
  });
  show(stdout + stderr);
}

let plane: ControlPlane | undefined;
let operator: OperatorProcess | undefined;
try {
  step('Starting etcd and kube-apiserver on loopback, then the operator');
  plane = await startControlPlane();
  operator = spawnOperator(await install(plane));
  await tour(plane);
  step('No packet moved here. `npm run lab` runs three real nodes, with traffic between their pods. It needs root.');
  if (process.stdout.isTTY && process.stdin.isTTY) {
    step('Still running. Try it from another terminal, and press Ctrl-C here to stop.');
    show(`export KUBECONFIG=${plane.kubeconfig}\n${plane.kubectlPath} get network.operator cluster -o yaml`);
    // The control plane stops itself and removes its files on a signal.
    await new Promise(() => setInterval(() => {}, 2 ** 30));
  }
} catch (error) {
  console.error(`\nerror: ${messageOf(error)}\n${operator?.output().split('\n').slice(-10).join('\n') ?? ''}`);
  process.exitCode = 1;
} finally {
  await operator?.stop();
  await plane?.stop();
}
