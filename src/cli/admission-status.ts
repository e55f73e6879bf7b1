/** The part of `netrule status` that says whether admission is in force, and which rules hold without netrule. */
import { BINDING, POLICY, POLICY_LABEL, rulesHeldIn } from '../admission/policy.js';
import { PROBE, PROBE_ANSWER, WEBHOOKS } from '../admission/webhook.js';
import type { KubeClient } from '../kube/client.js';
import { hasCode, messageOf, unlessUnserved } from '../kube/errors.js';
import { CONFIG_MAP } from '../kube/objects.js';

export interface AdmissionStatus {
  /** `unknown` is for a user who may not read the policies. */
  mode: string;
  /** `untried` is for a user who may not create a ConfigMap, even as a dry run. */
  webhook: 'answers' | 'silent' | 'untried' | 'absent';
  /** The ids of the rules that hold while netrule is down. */
  floor: string[];
  protection: boolean;
}

export async function readAdmission(client: KubeClient, namespace: string): Promise<AdmissionStatus> {
  const list = async (kind: typeof POLICY) =>
    (await unlessUnserved(client.list({ ...kind, labelSelector: POLICY_LABEL }))) ?? [];
  try {
    const [policies, bindings, webhooks] = await Promise.all([list(POLICY), list(BINDING), list(WEBHOOKS)]);
    const bound = policies.filter((policy) => bindings.some(({ metadata }) => metadata.name === policy.metadata.name));
    const onChanges = bound.filter(({ spec }) => rulesHeldIn(spec).length > 0);
    const [first] = [...webhooks, ...onChanges];
    return {
      mode: first?.metadata.labels![POLICY_LABEL] ?? (bound.length > 0 ? 'deletion only' : 'off'),
      webhook: webhooks.length > 0 ? await tryWebhook(client, namespace) : 'absent',
      floor: [...new Set(onChanges.flatMap(({ spec }) => rulesHeldIn(spec)))].sort(),
      protection: bound.some(({ metadata }) => metadata.name.endsWith('.protection')),
    };
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    return { mode: 'unknown', webhook: 'untried', floor: [], protection: false };
  }
}

/** The webhook fails open, so only a denial shows that the API server reaches it. */
const tryWebhook = (client: KubeClient, namespace: string): Promise<AdmissionStatus['webhook']> =>
  client.create({ ...CONFIG_MAP, metadata: { namespace, name: PROBE } }, { dryRun: true }).then(
    () => 'silent',
    (error) => (messageOf(error).includes(PROBE_ANSWER) ? 'answers' : 'untried'),
  );

/** A webhook that is registered was meant to be in force. */
export const isAdmissionFailing = ({ webhook }: AdmissionStatus): boolean => webhook === 'silent';

const WEBHOOK_STATES = {
  answers: 'is in force: the webhook answers',
  untried: 'is registered; you may not create ConfigMaps, so the webhook was not tried',
  silent: 'is NOT in force: the webhook does not answer. Check that netrule runs, and that the API server can reach it',
  absent: 'has no webhook: netrule is not running, or has no --webhook-url',
};

export function describeAdmission({ mode, webhook, floor, protection }: AdmissionStatus): string[] {
  if (mode === 'unknown') return ['admission is unknown: you may not list its policies'];
  if (mode === 'off') return ['admission is off: edits are judged only once they are stored'];
  const held = [...(protection ? ['protection from deletion'] : []), ...floor];
  return [`admission (${mode}) ${WEBHOOK_STATES[webhook]}`, `  holds without netrule: ${held.join(', ') || 'nothing'}`];
}
