/** Every controller that the operator runs. Its RBAC is generated from this list. */
import type { Rules } from '../engine/rules.js';
import { admissionController, type AdmissionOptions } from './admission.js';
import { caInjectorController } from './ca-injector.js';
import { configController, type ConfigOptions } from './config/controller.js';
import { ADDONS, NETWORK } from './config/profiles.js';
import { Standings } from './config/standings.js';
import { connectivityController } from './connectivity/controller.js';
import { egressRouterController } from './egress-router.js';
import { ingressController } from './ingress.js';
import { pkiController } from './pki/controller.js';
import { proxyController } from './proxy/controller.js';
import type { Controller } from './runtime/controller.js';
import { signerController } from './signer/controller.js';
import { addonsStatusController } from './status/addons.js';
import { networkStatusController } from './status/network.js';

type OperatorOptions = ConfigOptions & AdmissionOptions;

export function allControllers(builtIn: Rules, options: OperatorOptions = {}): Controller[] {
  const standings = new Standings(builtIn);
  const rules = () => standings.rules;
  return [
    configController(NETWORK, standings, options),
    configController(ADDONS, standings),
    networkStatusController(standings),
    addonsStatusController(standings),
    pkiController(rules),
    admissionController(standings, options),
    signerController,
    caInjectorController,
    proxyController(rules),
    egressRouterController(rules),
    ingressController(rules),
    connectivityController(rules),
  ];
}
