import type { X509Certificate } from 'node:crypto';
import { evaluate } from '../../../engine/evaluate.js';
import type { Rules } from '../../../engine/rules.js';
import {
  CONFIG_MAP,
  type ConfigMap,
  keyOf,
  type KubeObject,
  parseKey,
  SECRET,
  type Secret,
} from '../../../kube/objects.js';
import { versionOf } from '../../../kube/shared-caches.js';
import { MINUTE, SECOND } from '../../../kube/time.js';
import { getPath } from '../../../values/json.js';
import { describeFindings } from '../../../report/summary.js';
import { type Context, type Controller, DONE, type PassResult, ownKey } from '../../runtime/controller.js';
import { BUNDLE_KEY, type KeyPair, readCertificates, readKeyPair } from './certificates.js';
import { bundleMap, CERTIFICATE_TYPE, isManaged, keyPairSecret, store } from './pki-objects.js';
import {
  AUTHORITY,
  bundleOf,
  FEATURE_GATE_RULE,
  isLeafDue,
  issuerIn,
  isWornOut,
  LEAF,
  type Schedule,
  SHORT_LEAF,
  watchShortRotation,
} from './rotation.js';

export const OPERATOR_PKI = { apiVersion: 'network.operator.openshift.io/v1', kind: 'OperatorPKI' };

const CHECK_AGAIN: PassResult = { kind: 'requeue', afterMs: 5 * MINUTE };

/** Keeps a CA, its bundle and one certificate for each OperatorPKI. OpenShift's service CA needs a pod network first. */
export const pkiController = (rules: () => Rules): Controller => ({
  name: 'pki',
  source: 'pki',
  failureReason: 'PKIError',
  rules: [
    { apiGroups: ['network.operator.openshift.io'], resources: ['operatorpkis'], verbs: ['list', 'watch'] },
    { apiGroups: [''], resources: ['secrets', 'configmaps'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
    FEATURE_GATE_RULE,
  ],
  setup(context) {
    const instances = context.watch(OPERATOR_PKI, ownKey);
    const isShortRotation = watchShortRotation(context);
    for (const kind of [SECRET, CONFIG_MAP]) {
      context.watch({ ...kind, labelSelector: CERTIFICATE_TYPE, metadataOnly: true, transform: versionOf }, ({ key }) =>
        [key.replace(/-(ca|cert)$/, '')].filter((owner) => instances.get(owner)),
      );
    }

    return async (key) => {
      const instance = instances.get(key);
      if (!instance) return DONE;
      const decision = evaluate(rules(), { config: instance });
      if (decision.verdict === 'rejected') return refuse(context, instance, describeFindings(decision));
      const hostname = getPath(decision.expressed, ['targetCert', 'commonName']) as string;
      try {
        // In this order, no certificate is handed out before the bundle that vouches for it.
        const authority = await ensureAuthority(context, key);
        const bundle = await ensureBundle(context, key, authority.certificate);
        await ensureLeaf(context, key, {
          hostname,
          authority,
          bundle,
          schedule: isShortRotation() ? SHORT_LEAF : LEAF,
        });
        return CHECK_AGAIN;
      } catch (error) {
        if (!(error instanceof ForeignSecretError)) throw error;
        // Retried, because an unlabelled Secret is not watched and its removal would go unnoticed.
        return { ...refuse(context, instance, error.message), kind: 'failed' };
      }
    };
  },
});

class ForeignSecretError extends Error {}

function refuse({ events }: Context, instance: KubeObject, problem: string): PassResult & { kind: 'refused' } {
  void events.warning(instance, 'PKIError', problem);
  return {
    kind: 'refused',
    reason: 'PKIError',
    message: `OperatorPKI ${keyOf(instance.metadata)}: ${problem}`,
    debounced: true,
  };
}

async function ensureAuthority({ client, clock, log }: Context, key: string): Promise<KeyPair> {
  const place = parseKey(`${key}-ca`);
  const live = await client.get<Secret>({ ...SECRET, ...place });
  const now = clock.now();
  let authority = keyPairIn(live);
  const kept = Boolean(authority?.certificate.ca && !isWornOut(authority.certificate, now));
  if (!authority || !kept) {
    assertReplaceable(live);
    const { createAuthority } = await import('./issue.js');
    const commonName = `${place.namespace}_${place.name}@${Math.floor(now / SECOND)}`;
    authority = await createAuthority(commonName, { now, lifetimeMs: AUTHORITY.lifetimeMs });
  }
  await store(client, live, keyPairSecret(place, authority, { schedule: AUTHORITY, kept }));
  if (!kept) log.info({ secret: keyOf(place) }, 'created a CA');
  return authority;
}

async function ensureBundle(
  { client, clock }: Context,
  key: string,
  current: X509Certificate,
): Promise<X509Certificate[]> {
  const place = parseKey(`${key}-ca`);
  const live = await client.get<ConfigMap>({ ...CONFIG_MAP, ...place });
  const bundle = bundleOf(current, readCertificates(live?.data?.[BUNDLE_KEY] ?? '').certificates, clock.now());
  await store(client, live, bundleMap(place, bundle));
  return bundle;
}

async function ensureLeaf(
  { client, clock, log }: Context,
  key: string,
  wanted: { hostname: string; authority: KeyPair; bundle: X509Certificate[]; schedule: Schedule },
): Promise<void> {
  const { hostname, authority, bundle, schedule } = wanted;
  const place = parseKey(`${key}-cert`);
  const live = await client.get<Secret>({ ...SECRET, ...place });
  const now = clock.now();
  const leaf = keyPairIn(live);
  const issuer = leaf && issuerIn(bundle, leaf.certificate);
  if (leaf && issuer && !isLeafDue(leaf.certificate, { hostname, authority: authority.certificate, schedule }, now)) {
    return store(client, live, keyPairSecret(place, leaf, { issuer, schedule, kept: true }));
  }
  assertReplaceable(live);
  const { createLeaf } = await import('./issue.js');
  const fresh = await createLeaf(hostname, authority, { now, lifetimeMs: schedule.lifetimeMs });
  await store(client, live, keyPairSecret(place, fresh, { issuer: authority.certificate, schedule, kept: false }));
  log.info({ secret: keyOf(place) }, 'issued a certificate');
}

function keyPairIn(secret: Secret | undefined): KeyPair | undefined {
  const pair = secret && readKeyPair(secret);
  return pair && !('broken' in pair) ? pair : undefined;
}

function assertReplaceable(live: Secret | undefined): void {
  if (!live || isManaged(live)) return;
  throw new ForeignSecretError(
    `Secret ${keyOf(live.metadata)} belongs to something else; delete it or rename the OperatorPKI`,
  );
}
