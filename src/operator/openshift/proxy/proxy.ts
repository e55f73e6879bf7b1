import isEqual from 'lodash/isEqual.js';
import { parseDocument } from 'yaml';
import type { Decision } from '../../../engine/decision.js';
import { evaluate } from '../../../engine/evaluate.js';
import { supplied } from '../../../engine/outputs.js';
import type { Rules } from '../../../engine/rules.js';
import { applyObject } from '../../../kube/applier.js';
import { ApiError, isConflict, messageOf } from '../../../kube/errors.js';
import { CONFIG_MAP, type ConfigMap, keyOf, type KubeObject } from '../../../kube/objects.js';
import { versionOf } from '../../../kube/shared-caches.js';
import { type Cancel, MINUTE } from '../../../kube/time.js';
import { renderDeploys } from '../../../render/render-deploys.js';
import { getKey, getPath, type Json, type JsonObject } from '../../../values/json.js';
import { TRUSTED_BUNDLE } from '../ca-injector.js';
import { describeFindings } from '../../../report/summary.js';
import { BUNDLE_KEY } from '../pki/certificates.js';
import { type Context, type Controller, DONE, type PassResult } from '../../runtime/controller.js';
import { certificatesIn, type BundlePart, SYSTEM_BUNDLES, systemBundle } from './bundle.js';
import { type ReadinessOptions, whyUnready } from './readiness.js';

const KEY = 'cluster';
const config = (kind: string) => ({ apiVersion: 'config.openshift.io/v1', kind, name: KEY });

export const PROXY = config('Proxy');
export const INSTALL_CONFIG = { ...CONFIG_MAP, namespace: 'kube-system', name: 'cluster-config-v1' };
export const USER_BUNDLES = { ...CONFIG_MAP, namespace: 'openshift-config' };

const FIELD_MANAGER = 'cluster-network-operator/proxyconfig';
const STATUS_FIELDS = ['httpProxy', 'httpsProxy', 'noProxy'];

interface ProxyOptions extends Pick<ReadinessOptions, 'timeoutMs' | 'pauseMs'> {
  systemBundles?: readonly string[];
}

/** Validates the cluster's Proxy, publishes its status, and merges the trusted CA bundle. */
export const proxyController = (rules: () => Rules, options: ProxyOptions = {}): Controller => ({
  name: 'proxy-config',
  source: 'proxy',
  failureReason: 'StatusError',
  rules: [
    {
      apiGroups: ['config.openshift.io'],
      resources: ['proxies', 'infrastructures', 'networks'],
      verbs: ['list', 'watch'],
    },
    { apiGroups: ['config.openshift.io'], resources: ['proxies/status'], verbs: ['patch'] },
    { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'patch'] },
  ],
  setup(context) {
    const proxies = context.watch(PROXY, KEY);
    const clusterFacts = watchCluster(context);
    const trustedCA = () => getPath(proxies.get(KEY), ['spec', 'trustedCA', 'name']);
    context.watch({ ...USER_BUNDLES, metadataOnly: true, transform: versionOf }, ({ key }) =>
      key === `${USER_BUNDLES.namespace}/${trustedCA() as string}` ? [KEY] : [],
    );
    const outputs = context.watch(TRUSTED_BUNDLE, KEY);
    let systemCAs: ReturnType<typeof systemBundle> | undefined;
    const system = () => (systemCAs ??= systemBundle(options.systemBundles ?? SYSTEM_BUNDLES));
    const checkReadiness = readinessGate(context, options);

    return async () => {
      const proxy = proxies.get(KEY);
      if (!proxy) return DONE;
      const current = rules();
      const judge = (facts?: Record<string, unknown>) => evaluate(current, { config: proxy, facts });
      const decision = judge();
      if (decision.verdict === 'rejected') return invalid(describeFindings(decision));

      const trustedBundle = await mergeBundle(context, proxy, decision, system());
      if (typeof trustedBundle !== 'string') return trustedBundle;
      const unready = await checkReadiness(probesOf(current, decision), trustedBundle);
      if (unready) return invalid(unready);

      // The bundle goes first: whoever reads the new status may need it to reach the proxy.
      try {
        for (const { object } of renderDeploys(current, judge({ trustedBundle }), context.env)) {
          const live = object.kind === CONFIG_MAP.kind ? outputs.get(keyOf(object.metadata)) : undefined;
          await applyObject(context, object, { live, fieldManager: FIELD_MANAGER });
        }
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        return { kind: 'failed', reason: 'TrustBundleSyncFailure', message: messageOf(error) };
      }

      const derived = judge(clusterFacts());
      if (derived.verdict === 'rejected') {
        return { kind: 'refused', reason: 'StatusError', message: describeFindings(derived), debounced: true };
      }
      return writeStatus(context, proxy, supplied(current, derived).proxyStatus as JsonObject);
    };
  },
});

const invalid = (message: string): PassResult => ({ kind: 'refused', reason: 'InvalidProxyConfig', message });

function watchCluster(context: Context): () => Record<string, unknown> {
  const infrastructures = context.watch(config('Infrastructure'), KEY);
  const networks = context.watch(config('Network'), KEY);
  const installs = context.watch({ ...INSTALL_CONFIG, transform: networkingOf }, KEY);
  return () => ({
    networkStatus: networks.get(KEY)?.status,
    proxyInputs: {
      networking: installs.get(keyOf(INSTALL_CONFIG)),
      infrastructure: infrastructures.get(KEY)?.status,
      proxiesInternalAPI: context.env.PROXY_INTERNAL_APISERVER_ADDRESS === 'true',
    },
  });
}

/** Null if it cannot be read. The rest of the file, and the parser's errors which quote it, may hold secrets. */
function networkingOf({ data }: ConfigMap): Json {
  const document = parseDocument(data?.['install-config'] ?? '');
  if (document.errors.length > 0 || !document.contents) return null;
  try {
    return getKey(document.toJS(), 'networking') ?? {};
  } catch {
    return null; // An alias with no anchor, or too many.
  }
}

async function mergeBundle(
  { client, events }: Context,
  proxy: KubeObject,
  { expressed }: Decision,
  system: BundlePart,
): Promise<string | PassResult> {
  if ('problem' in system) return { kind: 'refused', reason: 'ProxyCAMergeFailure', message: system.problem };
  const name = getPath(expressed, ['trustedCA', 'name']) as string | undefined;
  if (name === undefined) return system.pem;

  const ref = { ...USER_BUNDLES, name };
  const source = await client.get<ConfigMap>(ref);
  const where = `${BUNDLE_KEY} of ConfigMap ${keyOf(ref)}`;
  const user = source ? certificatesIn(source.data?.[BUNDLE_KEY] ?? '') : { problem: 'does not exist' };
  if ('problem' in user) {
    const message = `trustedCA: ${where} ${user.problem}`;
    return { kind: 'refused', reason: 'TrustBundleValidationFailure', message, debounced: true };
  }
  if (user.dropped > 0) {
    const message = `${where} holds something that is not a certificate, such as a private key; it was left out`;
    await events.warning(proxy, 'TrustBundleFiltered', message);
  }
  return `${user.pem}\n${system.pem}`;
}

interface Probe {
  url: string;
  proxy: string;
}

function probesOf(rules: Rules, decision: Decision): Probe[] {
  const probes = (supplied(rules, decision).proxyProbes ?? []) as { url: string; through: string }[];
  return probes.map(({ url, through }) => ({ url, proxy: decision.expressed[through] as string }));
}

/** Says why the probes fail, and then has them tried again in a minute. Those that have passed are not repeated. */
function readinessGate(context: Context, options: ProxyOptions) {
  const { clock, signal } = context;
  let passed: unknown;
  let cancelRetry: Cancel | undefined;
  signal.addEventListener('abort', () => cancelRetry?.());

  return async (probes: Probe[], ca: string): Promise<string> => {
    cancelRetry?.();
    if (isEqual(passed, { probes, ca })) return '';
    const answers = await Promise.all(
      probes.map(({ url, proxy }) => whyUnready(url, proxy, { ...options, ca, signal })),
    );
    signal.throwIfAborted();
    const problems = answers.filter(Boolean).join('\n');
    if (problems) cancelRetry = clock.after(MINUTE, () => context.enqueue(KEY));
    else passed = { probes, ca };
    return problems;
  };
}

async function writeStatus({ client }: Context, proxy: KubeObject, wanted: JsonObject): Promise<PassResult> {
  if (STATUS_FIELDS.every((field) => (getKey(proxy.status, field) || undefined) === wanted[field])) return DONE;
  const status = Object.fromEntries(STATUS_FIELDS.map((field) => [field, wanted[field] ?? null]));
  const patch = { metadata: { resourceVersion: proxy.metadata.resourceVersion }, status };
  try {
    await client.patch(PROXY, patch, { subresource: 'status', fieldManager: FIELD_MANAGER });
    return DONE;
  } catch (error) {
    if (!(error instanceof ApiError) || isConflict(error)) throw error;
    // The server's own words may quote the value that it refused.
    const message = `the status of the Proxy was not written: ${error.status.reason ?? 'refused'} (${error.code})`;
    return { kind: 'failed', reason: 'StatusError', message };
  }
}
