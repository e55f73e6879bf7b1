import type { X509Certificate } from 'node:crypto';
import { evaluate } from '../../../engine/evaluate.js';
import type { Rules } from '../../../engine/rules.js';
import { refusalIn } from '../../../kube/errors.js';
import {
  CONFIG_MAP,
  type ConfigMap,
  keyOf,
  type KubeObject,
  parseKey,
  type Ref,
  refOf,
  SECRET,
  type Secret,
} from '../../../kube/objects.js';
import { versionOf } from '../../../kube/shared-caches.js';
import { MINUTE, SECOND } from '../../../kube/time.js';
import { getPath } from '../../../values/json.js';
import { describeFindings } from '../../../report/summary.js';
import { type Context, type Controller, DONE, type PassResult, ownKey } from '../../runtime/controller.js';
import { WatchSet } from '../../runtime/watch-set.js';
import { BUNDLE_KEY, type KeyPair, readCertificates, readKeyPair } from './certificates.js';
import { assertWritable, bundleMap, ForeignObjectError, keyPairSecret, store } from './pki-objects.js';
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

const outputsOf = (key: string): Record<'authority' | 'bundle' | 'leaf', Ref> => ({
  authority: { ...SECRET, ...parseKey(`${key}-ca`) },
  bundle: { ...CONFIG_MAP, ...parseKey(`${key}-ca`) },
  leaf: { ...SECRET, ...parseKey(`${key}-cert`) },
});

/**
 * Keeps a CA, its bundle and one certificate for each OperatorPKI. OpenShift's service CA needs a pod network first.
 * Only the faults of one that `isOwn` degrade the cluster; those of any other are Events on it.
 */
export const pkiController = (rules: () => Rules, isOwn: (instance: Ref) => boolean): Controller => ({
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
    const outputs = new WatchSet(context, { metadataOnly: true, transform: versionOf }, ({ key }) => [
      key.replace(/-(ca|cert)$/, ''),
    ]);

    return async (key) => {
      await outputs.follow(instances.keys().flatMap((each) => Object.values(outputsOf(each))));
      const instance = instances.get(key);
      if (!instance) return DONE;
      const problem = await ensureAll(context, rules(), instance, isShortRotation() ? SHORT_LEAF : LEAF);
      if (problem === undefined) return CHECK_AGAIN;
      void context.events.warning(instance, 'PKIError', problem);
      if (!isOwn(refOf(instance))) return { kind: 'retry' };
      return { kind: 'failed', reason: 'PKIError', message: `OperatorPKI ${key}: ${problem}` };
    };
  },
});

/** Returns what stands in the way, if anything does. */
async function ensureAll(
  context: Context,
  rules: Rules,
  instance: KubeObject,
  schedule: Schedule,
): Promise<string | undefined> {
  const decision = evaluate(rules, { config: instance });
  if (decision.verdict === 'rejected') return describeFindings(decision);
  const hostname = getPath(decision.expressed, ['targetCert', 'commonName']) as string;
  const key = keyOf(instance.metadata);
  try {
    // In this order, no certificate is handed out before the bundle that vouches for it.
    const liveBundle = await context.client.get<ConfigMap>(outputsOf(key).bundle);
    const authority = await ensureAuthority(context, key, liveBundle);
    const bundle = await ensureBundle(context, key, liveBundle, authority.certificate);
    await ensureLeaf(context, key, { hostname, authority, bundle, schedule });
    return undefined;
  } catch (error) {
    const problem = error instanceof ForeignObjectError ? error.message : refusalIn(error);
    if (problem === undefined) throw error;
    return problem;
  }
}

async function ensureAuthority(context: Context, key: string, liveBundle: ConfigMap | undefined): Promise<KeyPair> {
  const { client, clock, log } = context;
  const place = parseKey(`${key}-ca`);
  const live = await client.get<Secret>(outputsOf(key).authority);
  const now = clock.now();
  let authority = keyPairIn(live);
  const kept = Boolean(authority?.certificate.ca && !isWornOut(authority.certificate, now));
  if (!authority || !kept) {
    for (const output of [live, liveBundle]) assertWritable(output);
    const { createAuthority } = await import('./issue.js');
    const commonName = `${place.namespace}_${place.name}@${Math.floor(now / SECOND)}`;
    authority = await createAuthority(commonName, { now, lifetimeMs: AUTHORITY.lifetimeMs });
  }
  await store(context, live, keyPairSecret(place, authority, { schedule: AUTHORITY, kept }));
  if (!kept) log.info({ secret: keyOf(place) }, 'created a CA');
  return authority;
}

async function ensureBundle(
  context: Context,
  key: string,
  live: ConfigMap | undefined,
  current: X509Certificate,
): Promise<X509Certificate[]> {
  const { certificates } = readCertificates(live?.data?.[BUNDLE_KEY] ?? '');
  if (!certificates.some(({ fingerprint256 }) => fingerprint256 === current.fingerprint256)) assertWritable(live);
  const bundle = bundleOf(current, certificates, context.clock.now());
  await store(context, live, bundleMap(parseKey(`${key}-ca`), bundle));
  return bundle;
}

async function ensureLeaf(
  context: Context,
  key: string,
  wanted: { hostname: string; authority: KeyPair; bundle: X509Certificate[]; schedule: Schedule },
): Promise<void> {
  const { client, clock, log } = context;
  const { hostname, authority, bundle, schedule } = wanted;
  const place = parseKey(`${key}-cert`);
  const live = await client.get<Secret>(outputsOf(key).leaf);
  const now = clock.now();
  const leaf = keyPairIn(live);
  const issuer = leaf && issuerIn(bundle, leaf.certificate);
  if (leaf && issuer && !isLeafDue(leaf.certificate, { hostname, authority: authority.certificate, schedule }, now)) {
    return store(context, live, keyPairSecret(place, leaf, { issuer, schedule, kept: true }));
  }
  assertWritable(live);
  const { createLeaf } = await import('./issue.js');
  const fresh = await createLeaf(hostname, authority, { now, lifetimeMs: schedule.lifetimeMs });
  await store(context, live, keyPairSecret(place, fresh, { issuer: authority.certificate, schedule, kept: false }));
  log.info({ secret: keyOf(place) }, 'issued a certificate');
}

function keyPairIn(secret: Secret | undefined): KeyPair | undefined {
  const pair = secret && readKeyPair(secret);
  return pair && !('broken' in pair) ? pair : undefined;
}
