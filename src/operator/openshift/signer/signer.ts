import isEqual from 'lodash/isEqual.js';
import { type Condition, isTrue, mergeConditions } from '../../../kube/conditions.js';
import { messageOf, refusalIn } from '../../../kube/errors.js';
import { keyOf, type KubeObject, SECRET, type Secret } from '../../../kube/objects.js';
import { versionOf } from '../../../kube/shared-caches.js';
import { DAY, HOUR } from '../../../kube/time.js';
import { isExpired, type KeyPair, readKeyPair } from '../pki/certificates.js';
import { FEATURE_GATE_RULE, watchShortRotation } from '../pki/rotation.js';
import { type Context, type Controller, DONE, type PassResult, ownKey } from '../../runtime/controller.js';
import type { Denial, IpsecRequest } from './request.js';

export const SIGNER_NAME = 'network.openshift.io/signer';
export const SIGNING_REQUEST = { apiVersion: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest' };

/** The account of the IPsec pods, and the only one that is signed for. */
const IPSEC_USER = 'system:serviceaccount:openshift-ovn-kubernetes:ovn-kubernetes-node';
const IPSEC_USAGE = 'ipsec tunnel';
const AUTHORITY = { ...SECRET, namespace: 'openshift-ovn-kubernetes', name: 'signer-ca' };

/** The API server adds this to a request that was made with a pod's token. */
const NODE_NAME = 'authentication.kubernetes.io/node-name';
/** Where ovnkube-node publishes its host's Open vSwitch system ID. */
const CHASSIS_ID = 'k8s.ovn.org/node-chassis-id';

interface SigningRequest extends KubeObject {
  spec: { signerName: string; request: string; username?: string; usages?: string[]; extra?: Record<string, string[]> };
  status?: { conditions?: Condition[]; certificate?: string };
}

const certificates = (resources: string[], verbs: string[]) => ({
  apiGroups: ['certificates.k8s.io'],
  resources,
  verbs,
});

/** Approves and signs the certificate requests of the IPsec pods, and denies all others that name our signer. */
export const signerController: Controller = {
  name: 'signer',
  source: 'signer',
  failureReason: 'UpdateFailure',
  concurrency: 4,
  rules: [
    certificates(['certificatesigningrequests'], ['get', 'list', 'watch']),
    certificates(['certificatesigningrequests/approval', 'certificatesigningrequests/status'], ['update']),
    { ...certificates(['signers'], ['approve', 'sign']), resourceNames: [SIGNER_NAME] },
    { apiGroups: [''], resources: ['secrets'], resourceNames: [AUTHORITY.name], verbs: ['get', 'list', 'watch'] },
    { apiGroups: [''], resources: ['nodes'], verbs: ['get'] },
    FEATURE_GATE_RULE,
  ],
  setup(context) {
    const open = context.watch(
      { ...SIGNING_REQUEST, fieldSelector: `spec.signerName=${SIGNER_NAME}`, transform: isOpen },
      ownKey,
    );
    context.watch({ ...AUTHORITY, metadataOnly: true, transform: versionOf }, () =>
      open.keys().filter((key) => open.get(key)),
    );
    const isShortRotation = watchShortRotation(context);

    return async (name) => {
      const csr = open.get(name) && (await context.client.get<SigningRequest>({ ...SIGNING_REQUEST, name }));
      // The name may have been reused, for another signer, since the cache saw it.
      if (!csr || !isOpen(csr) || csr.spec.signerName !== SIGNER_NAME) return DONE;
      const verdict = await judge(context, csr);
      if ('reason' in verdict) return deny(context, csr, verdict);
      return issue(context, csr, verdict, isShortRotation() ? 3 * HOUR : 1825 * DAY);
    };
  },
};

function isOpen({ status }: SigningRequest): boolean {
  return !status?.certificate && !isTrue(status?.conditions, 'Denied') && !isTrue(status?.conditions, 'Failed');
}

/** An approval by someone else changes nothing: every request is held to the same checks. */
async function judge({ client }: Context, { spec }: SigningRequest): Promise<IpsecRequest | Denial> {
  if (spec.username !== IPSEC_USER) {
    return { reason: 'CSRInvalidUser', message: `only ${IPSEC_USER} may use this signer, not ${spec.username}` };
  }
  if (!isEqual(spec.usages, [IPSEC_USAGE])) {
    return { reason: 'CSRInvalidUsage', message: `the only usage must be "${IPSEC_USAGE}"` };
  }
  const { readRequest } = await import('./request.js');
  const request = await readRequest(Buffer.from(spec.request, 'base64').toString());
  const nodeName = spec.extra?.[NODE_NAME]?.[0];
  if ('reason' in request || !nodeName) return request;

  const node = await client.get({ apiVersion: 'v1', kind: 'Node', name: nodeName });
  if (!node)
    return { reason: 'CSRInvalidUser', message: `the request comes from node ${nodeName}, which does not exist` };
  const chassis = node.metadata.annotations?.[CHASSIS_ID];
  if (!chassis || chassis === request.dnsName) return request;
  return {
    reason: 'CSRInvalidSubject',
    message: `the system ID of node ${nodeName} is ${chassis}, not ${request.dnsName}`,
  };
}

async function deny(context: Context, csr: SigningRequest, denial: Denial): Promise<PassResult> {
  // Clients of the Cluster Network Operator look for Failed. The server allows no Denied beside an Approved.
  const types = isTrue(csr.status?.conditions, 'Approved') ? ['Failed'] : ['Denied', 'Failed'];
  const fields = { request: csr.metadata.name, reason: denial.reason, detail: denial.message };
  try {
    await decide(
      context,
      csr,
      types.map((type) => ({ type, status: 'True', ...denial })),
    );
  } catch (error) {
    // Whoever may make a request can make one that cannot be updated. It stays unsigned, which is all that matters.
    if (refusalIn(error) === undefined) throw error;
    context.log.warn({ ...fields, error: messageOf(error) }, 'could not deny a request');
    return { kind: 'retry' };
  }
  context.log.warn(fields, 'denied a request');
  return DONE;
}

/** A fault of ours leaves the request open, because Failed is for ever and the CA may be back in a moment. */
async function issue(
  context: Context,
  csr: SigningRequest,
  request: IpsecRequest,
  lifetimeMs: number,
): Promise<PassResult> {
  const { client, clock, log } = context;
  const authority = await loadAuthority(context);
  if ('kind' in authority) return authority;

  const { certify } = await import('../pki/issue.js');
  let certificate: string;
  try {
    const signed = await certify(request, authority, { now: clock.now(), lifetimeMs });
    certificate = Buffer.from(signed.toString()).toString('base64');
  } catch (error) {
    return {
      kind: 'failed',
      reason: 'SigningFailure',
      message: `cannot sign ${csr.metadata.name}: ${messageOf(error)}`,
    };
  }
  const approval: Condition = {
    type: 'Approved',
    status: 'True',
    reason: 'AutoApproved',
    message: 'from an IPsec pod',
  };
  const approved = isTrue(csr.status?.conditions, 'Approved') ? csr : await decide(context, csr, [approval]);
  await client.replace({ ...approved, status: { ...approved.status, certificate } }, { subresource: 'status' });
  log.info({ request: csr.metadata.name, systemId: request.dnsName }, 'signed a request');
  return DONE;
}

async function loadAuthority({ client, clock }: Context): Promise<KeyPair | PassResult> {
  const failed = (reason: string, problem: string): PassResult => {
    return { kind: 'failed', reason, message: `Secret ${keyOf(AUTHORITY)} ${problem}` };
  };
  const secret = await client.get<Secret>(AUTHORITY);
  if (!secret) return failed('CAFailure', 'does not exist yet');
  const pair = readKeyPair(secret);
  if ('broken' in pair) {
    return failed(pair.broken === 'key' ? 'CorruptCAKey' : 'CorruptCACert', `has no usable ${pair.broken}`);
  }
  if (!pair.certificate.ca) return failed('CorruptCACert', 'holds a certificate that is not a CA');
  return isExpired(pair.certificate, clock.now()) ? failed('CAFailure', 'holds an expired CA') : pair;
}

function decide({ client, clock }: Context, csr: SigningRequest, decision: Condition[]): Promise<SigningRequest> {
  const { conditions } = mergeConditions(csr.status?.conditions, decision, clock.now());
  return client.replace({ ...csr, status: { ...csr.status, conditions } }, { subresource: 'approval' });
}
