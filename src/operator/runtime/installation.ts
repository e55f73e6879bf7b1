/** Where and as what the operator is installed. */
import { version } from '../../rulebook/version.js';
import type { Services } from './controller.js';

export const OPERATOR_NAMESPACE = 'openshift-network-operator';

/** The guard's namespace. Its policies and ClusterRole have this name too, so that it can run beside the operator. */
export const GUARD_NAME = 'netrule-guard';

export type Installation = Pick<Services, 'namespace' | 'env' | 'release'>;

export const installationOf = (env: Installation['env']): Installation => ({
  env,
  namespace: env.OPERATOR_NAMESPACE || OPERATOR_NAMESPACE,
  release: env.RELEASE_VERSION || version(),
});

export const operandNamespace = ({ env }: Pick<Installation, 'env'>): string =>
  env.OPERAND_NAMESPACE || 'cluster-network-addons';
