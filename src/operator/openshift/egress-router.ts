import sortBy from 'lodash/sortBy.js';
import type { Decision } from '../../engine/decision.js';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { applyObject } from '../../kube/applier.js';
import { type Condition, findCondition, mergeConditions } from '../../kube/conditions.js';
import { hasCode, refusalIn, unlessUnserved } from '../../kube/errors.js';
import { keyOf, type KubeObject, type OwnerReference, parseKey, type Ref, refOf } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { giveWay, MINUTE } from '../../kube/time.js';
import { RenderError, renderDeploys } from '../../render/render-deploys.js';
import { describeFindings } from '../../report/summary.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';

export const EGRESS_ROUTER = { apiVersion: 'network.operator.openshift.io/v1', kind: 'EgressRouter' };
export const ROUTER_DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'egress-router-cni-deployment' };
export const ROUTER_ATTACHMENT = {
  apiVersion: 'k8s.cni.cncf.io/v1',
  kind: 'NetworkAttachmentDefinition',
  name: 'egress-router-cni-nad',
};

const SCC = { apiVersion: 'security.openshift.io/v1', kind: 'SecurityContextConstraints' };
const FIELD_MANAGER = 'cluster-network-operator/egress_router';
const CHECK_AGAIN: PassResult = { kind: 'requeue', afterMs: 5 * MINUTE };

interface Router extends KubeObject {
  status?: { conditions?: Condition[] };
}

interface Deployment extends KubeObject {
  status?: Partial<Record<'observedGeneration' | 'replicas' | 'updatedReplicas' | 'availableReplicas', number>> & {
    conditions?: Condition[];
  };
}

interface Cause {
  reason: string;
  message: string;
}

/** The state of one router, and what that means for the pass. */
interface RouterState {
  degraded?: Cause;
  progressing?: Cause;
  outcome?: PassResult;
}

interface Scene {
  context: Context;
  rules: Rules;
  hasMultus: boolean;
}

/**
 * Runs each EgressRouter. The outputs' names are fixed, so the key is the namespace, and one router in it holds them.
 * A router's own faults go on that router: a tenant cannot degrade the cluster.
 */
export const egressRouterController = (rules: () => Rules): Controller => ({
  name: 'egress-router',
  source: 'egressRouter',
  failureReason: 'EgressRouterError',
  concurrency: 4,
  rules: [
    { apiGroups: ['network.operator.openshift.io'], resources: ['egressrouters'], verbs: ['list', 'watch'] },
    { apiGroups: ['network.operator.openshift.io'], resources: ['egressrouters/status'], verbs: ['patch'] },
    { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get', 'list', 'watch', 'create', 'patch'] },
    {
      apiGroups: ['k8s.cni.cncf.io'],
      resources: ['network-attachment-definitions'],
      verbs: ['get', 'list', 'watch', 'create', 'patch'],
    },
  ],
  setup(context) {
    const routers = context.watch<Router>(EGRESS_ROUTER, ({ key }) => [parseKey(key).namespace!]);
    const routersIn = (namespace: string | undefined) =>
      routers.values().filter(({ metadata }) => metadata.namespace === namespace && !metadata.deletionTimestamp);
    // Anyone can make an object of these names, so nothing is kept of one, and it is read only beside a router.
    const watchOutput = (output: Ref) =>
      context.watch({ ...output, metadataOnly: true, transform: versionOf }, ({ key }) =>
        [parseKey(key).namespace!].filter((namespace) => routersIn(namespace).length > 0),
      );
    watchOutput(ROUTER_DEPLOYMENT);
    const attachments = watchOutput(ROUTER_ATTACHMENT);
    attachments.onState(() => routers.values().forEach(({ metadata }) => context.enqueue(metadata.namespace!)));

    return (namespace) => {
      const here = routersIn(namespace);
      return here.length > 0 ? settle({ context, rules: rules(), hasMultus: attachments.served }, here) : DONE;
    };
  },
});

async function settle(scene: Scene, routers: Router[]): Promise<PassResult> {
  const { client, release } = scene.context;
  const facts = { release, openshift: Boolean(await client.discovery.find(SCC)) };
  const namespace = routers[0]!.metadata.namespace;
  const deployment = await client.get<Deployment>({ ...ROUTER_DEPLOYMENT, namespace });
  const attachment = await unlessUnserved(client.get({ ...ROUTER_ATTACHMENT, namespace }));
  const outputs = [deployment, attachment].filter((output) => output !== undefined);

  const judged: { router: Router; decision: Decision }[] = [];
  for (const router of sortBy(routers, ['metadata.creationTimestamp', 'metadata.name'])) {
    await giveWay();
    judged.push({ router, decision: evaluate(scene.rules, { config: router, facts }) });
  }
  // A router that runs is never displaced, not even while an edit of it is refused.
  const holder =
    judged.find(({ router }) => outputs.some((output) => ownerOf(output)?.uid === router.metadata.uid)) ??
    judged.find(({ decision }) => decision.verdict === 'accepted');

  let outcome = CHECK_AGAIN;
  for (const { router, decision } of judged) {
    const state: RouterState =
      obstacle(router, decision, holder?.router, outputs) ?? (await deploy(scene, router, decision, outputs));
    const running = deployment && ownerOf(deployment)?.uid === router.metadata.uid ? deployment : undefined;
    const reported = await report(scene.context, router, conditionsOf(state, running, decision));
    outcome = state.outcome ?? (reported ? outcome : { kind: 'retry' });
  }
  return outcome;
}

const ownerOf = ({ metadata }: KubeObject): OwnerReference | undefined =>
  metadata.ownerReferences?.find(({ kind }) => kind === EGRESS_ROUTER.kind);

const degraded = (reason: string, message: string): RouterState => ({ degraded: { reason, message } });

function obstacle(router: Router, decision: Decision, holder: Router | undefined, outputs: KubeObject[]) {
  if (decision.verdict === 'rejected') return degraded('EgressRouterError', describeFindings(decision));
  if (holder && holder !== router) {
    return degraded('Conflict', `a namespace can have one EgressRouter, and this one has ${holder.metadata.name}`);
  }
  const foreign = outputs.find((output) => !ownerOf(output));
  return foreign && degraded('Conflict', `${foreign.kind} ${foreign.metadata.name} belongs to no router; delete it`);
}

async function deploy(scene: Scene, router: Router, decision: Decision, outputs: KubeObject[]): Promise<RouterState> {
  const { context } = scene;
  if (!scene.hasMultus) {
    const message = 'the cluster does not serve NetworkAttachmentDefinitions; a router needs Multus';
    return { progressing: { reason: 'WaitingForMultus', message } };
  }
  const { name, namespace, uid } = router.metadata;
  const ownerReferences = [{ ...EGRESS_ROUTER, name, uid: uid!, controller: true }];
  try {
    for (const { object } of renderDeploys(scene.rules, decision, context.env)) {
      const desired = { ...object, metadata: { ...object.metadata, namespace, ownerReferences } };
      const live = outputs.find(({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name);
      await applyObject(context, desired, { live, fieldManager: FIELD_MANAGER });
    }
    return {};
  } catch (error) {
    // A template or an image is the operator's own fault. A quota, a policy or a damaged object of the namespace is not.
    if (error instanceof RenderError) {
      const cause = { reason: 'EgressRouterError', message: error.message };
      return { degraded: cause, outcome: { kind: 'failed', ...cause } };
    }
    const refusal = refusalIn(error);
    if (refusal === undefined) throw error;
    return { ...degraded('NotApplied', refusal), outcome: { kind: 'retry' } };
  }
}

function conditionsOf(state: RouterState, deployment: Deployment | undefined, decision: Decision): Condition[] {
  const { degraded = stalled(deployment) } = state;
  const starting = { reason: 'Deploying', message: 'waiting for the router pod' };
  const { progressing = degraded || isRolledOut(deployment) ? undefined : starting } = state;
  const fine = { reason: 'AsExpected' };
  return [
    deployment?.status?.availableReplicas
      ? { type: 'Available', status: 'True', ...fine }
      : { type: 'Available', status: 'False', reason: 'NoPod', message: 'no router pod is available' },
    { type: 'Progressing', status: progressing ? 'True' : 'False', ...(progressing ?? fine) },
    degraded
      ? { type: 'Degraded', status: 'True', ...degraded }
      : { type: 'Degraded', status: 'False', ...fine, message: describeFindings(decision, 'warning') || undefined },
  ];
}

function isRolledOut(deployment: Deployment | undefined): boolean {
  const { observedGeneration, replicas = 0, updatedReplicas, availableReplicas } = deployment?.status ?? {};
  const current = observedGeneration === deployment?.metadata.generation;
  return current && replicas > 0 && updatedReplicas === replicas && availableReplicas === replicas;
}

function stalled(deployment: Deployment | undefined): Cause | undefined {
  const progress = findCondition(deployment?.status?.conditions, 'Progressing');
  return progress?.status === 'False' ? { reason: 'RolloutHung', message: progress.message ?? '' } : undefined;
}

/** Returns false if it must be tried again. */
async function report({ client, clock, log }: Context, router: Router, wanted: Condition[]): Promise<boolean> {
  const { conditions, changed } = mergeConditions(router.status?.conditions, wanted, clock.now());
  if (!changed) return true;
  const patch = { metadata: { resourceVersion: router.metadata.resourceVersion }, status: { conditions } };
  try {
    await client.patch(refOf(router), patch, { subresource: 'status', fieldManager: FIELD_MANAGER });
  } catch (error) {
    if (hasCode(error, 404)) return true;
    const refusal = refusalIn(error);
    if (refusal === undefined) throw error;
    log.warn({ router: keyOf(router.metadata), error: refusal }, 'could not write the status');
    return false;
  }
  return true;
}
