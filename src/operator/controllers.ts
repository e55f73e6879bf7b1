/** Every controller that the operator runs. Its RBAC is generated from this list. */
import type { Rules } from '../engine/rules.js';
import { changesController } from './changes/controller.js';
import { clusterController, LiveCluster } from './cluster/live-cluster.js';
import { PackLoader } from './facts/packs.js';
import { admissionController } from './guard/admission-publisher.js';
import type { AdmissionOptions } from './guard/publication.js';
import { guardController } from './guard/stored-guard.js';
import { caInjectorController } from './openshift/ca-injector.js';
import { configController, type ConfigOptions } from './manage/pipeline.js';
import { ADDONS, NETWORK } from './manage/profiles.js';
import { AppliedStateStore } from './manage/applied-state.js';
import { connectivityController } from './openshift/connectivity/connectivity.js';
import { egressRouterController } from './openshift/egress-router.js';
import { ingressController } from './openshift/ingress.js';
import { monitoringController } from './openshift/monitoring.js';
import { pkiController } from './openshift/pki/pki.js';
import { proxyController } from './openshift/proxy/proxy.js';
import type { Controller } from './runtime/controller.js';
import { signerController } from './openshift/signer/signer.js';
import { addonsStatusController } from './manage/status/addons-status.js';
import { networkStatusController } from './manage/status/network-status.js';
import { TrafficBoard } from './traffic/board.js';
import { trafficController } from './traffic/collector.js';
import { AGENT_NAMESPACE } from './traffic/fleet.js';
import { webhookController } from './webhook/controller.js';

/** `traffic` stands in for the agents at a rollout's gates, where there are no kubelets. */
type OperatorOptions = Partial<ConfigOptions> & AdmissionOptions;

export function allControllers(builtIn: Rules, options: OperatorOptions = {}): Controller[] {
  const states = new AppliedStateStore(builtIn);
  const live = new LiveCluster(states.packs);
  const rules = () => states.rules;
  const board = new TrafficBoard();
  const gated = { traffic: board, ...options };
  return [
    clusterController(live),
    configController(NETWORK, states, gated),
    configController(ADDONS, states, { traffic: gated.traffic }),
    networkStatusController(states),
    addonsStatusController(states),
    pkiController(rules, (instance) => states.deploys(instance)),
    admissionController(live, options),
    webhookController(live, options),
    guardController(live, (ref) => states.deploys(ref)),
    trafficController(board, AGENT_NAMESPACE),
    changesController(live, board),
    signerController,
    caInjectorController,
    proxyController(rules),
    egressRouterController(rules),
    ingressController(rules),
    connectivityController(rules),
    monitoringController(rules),
  ];
}

/** With `--guard-only`. These write nothing but admission's objects, their own ConfigMaps, the agents' plans and Events. */
export function guardControllers(builtIn: Rules, options: AdmissionOptions = {}): Controller[] {
  const live = new LiveCluster(new PackLoader(builtIn));
  const board = new TrafficBoard();
  return [
    clusterController(live, { guardOnly: true }),
    admissionController(live, { ...options, guardOnly: true }),
    webhookController(live, { ...options, guardOnly: true }),
    guardController(live),
    trafficController(board),
    changesController(live, board, { guardOnly: true }),
  ];
}
