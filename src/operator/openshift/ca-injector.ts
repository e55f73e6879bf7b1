import { createHash } from 'node:crypto';
import { hasCode, refusalIn } from '../../kube/errors.js';
import { CONFIG_MAP, type ConfigMap, keyOf, parseKey } from '../../kube/objects.js';
import { BUNDLE_KEY, OWNING_COMPONENT, readCertificates } from './pki/certificates.js';
import { type Context, type Controller, DONE, type PassResult, ownKey } from '../runtime/controller.js';

export const TRUSTED_BUNDLE = { ...CONFIG_MAP, namespace: 'openshift-config-managed', name: 'trusted-ca-bundle' };
export const INJECT_LABEL = 'config.openshift.io/inject-trusted-cabundle';

const SOURCE_KEY = keyOf(TRUSTED_BUNDLE);

/** A target holds a few hundred kilobytes, so a list of them is read in small pages. */
const PAGE_SIZE = 5;

interface Source {
  bundle: string;
  digest: string;
  component: string | undefined;
  problem: string | undefined;
}

/** All that is kept of a target. There may be thousands. */
interface Target {
  uid: string | undefined;
  resourceVersion: string | undefined;
  digest: string;
  hasComponent: boolean;
  immutable: boolean;
}

/** Copies the cluster's trusted CA bundle into every ConfigMap that asks for it by label. */
export const caInjectorController: Controller = {
  name: 'ca-injector',
  source: 'caInjector',
  failureReason: 'ConfigmapUpdateFailure',
  concurrency: 8,
  rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'watch', 'patch'] }],
  setup(context) {
    const labelSelector = `${INJECT_LABEL}=true`;
    const targets = context.watch({ ...CONFIG_MAP, labelSelector, pageSize: PAGE_SIZE, transform: toTarget }, ownKey);
    const sources = context.watch({ ...TRUSTED_BUNDLE, transform: toSource }, () => [SOURCE_KEY, ...targets.keys()]);

    return (key) => {
      const source = sources.get(SOURCE_KEY);
      if (key === SOURCE_KEY && source?.problem) {
        return { kind: 'refused', reason: 'InvalidInjectorConfig', message: `ConfigMap ${key}: ${source.problem}` };
      }
      const target = targets.get(key);
      return source && !source.problem && target ? inject(context, key, source, target) : DONE;
    };
  },
};

async function inject({ client, events }: Context, key: string, source: Source, target: Target): Promise<PassResult> {
  const component = target.hasComponent ? undefined : source.component;
  if (target.digest === source.digest && !component) return DONE;

  const place = parseKey(key);
  // Any user can create a target that cannot be written, so this is reported to its owner and does not degrade the cluster.
  const tellOwner = (problem: string) => {
    const subject = { ...CONFIG_MAP, metadata: { ...place, uid: target.uid } };
    return events.warning(subject, 'CABundleNotInjected', `the trusted CA bundle cannot be written here: ${problem}`);
  };
  if (target.immutable && target.digest !== source.digest) {
    await tellOwner('the ConfigMap is immutable');
    return DONE;
  }
  // The version keeps the patch off a target that has since dropped its label or named its own component.
  const patch = {
    metadata: { resourceVersion: target.resourceVersion, annotations: component && { [OWNING_COMPONENT]: component } },
    data: { [BUNDLE_KEY]: source.bundle },
  };
  try {
    await client.patch({ ...CONFIG_MAP, ...place }, patch, { fieldManager: 'cluster-network-operator/configmap_ca' });
    return DONE;
  } catch (error) {
    if (hasCode(error, 404)) return { kind: 'retry' }; // Deleted; the cache is about to hear of it.
    const refusal = refusalIn(error);
    if (refusal === undefined) throw error;
    await tellOwner(refusal);
    return hasCode(error, 413, 422) ? DONE : { kind: 'retry' };
  }
}

function toSource({ data, metadata }: ConfigMap): Source {
  const bundle = data?.[BUNDLE_KEY] ?? '';
  const component = metadata.annotations?.[OWNING_COMPONENT] || undefined;
  return { bundle, digest: digestOf(bundle), component, problem: problemWith(bundle) };
}

function problemWith(bundle: string): string | undefined {
  const { certificates, others } = readCertificates(bundle);
  if (others > 0) return `${BUNDLE_KEY} holds something that is not a valid certificate`;
  return certificates.length === 0 ? `${BUNDLE_KEY} holds no certificate` : undefined;
}

function toTarget({ data, immutable = false, metadata: { uid, resourceVersion, annotations } }: ConfigMap): Target {
  const hasComponent = Boolean(annotations?.[OWNING_COMPONENT]);
  return { uid, resourceVersion, digest: digestOf(data?.[BUNDLE_KEY] ?? ''), hasComponent, immutable };
}

function digestOf(bundle: string): string {
  return createHash('sha256').update(bundle).digest('base64');
}
