/** Which requests the API server sends to the webhook, and how long it waits for an answer. */
import uniq from 'lodash/uniq.js';
import { WAIVE_ANNOTATION } from '../change/waivers.js';
import type { Rules } from '../engine/rules.js';
import { valueAt } from './cel.js';
import {
  admitted,
  isSelected,
  selectionOf,
  notTheOperator,
  POLICY,
  resourceRulesOf,
  uniqueRules,
  type Publication,
} from './policy.js';

export const WEBHOOKS = { apiVersion: POLICY.apiVersion, kind: 'ValidatingWebhookConfiguration' };

/** A dry run that creates a ConfigMap of this name is always denied, which shows that the webhook is reached. */
export const PROBE = 'netrule-admission-probe';
export const PROBE_ANSWER = 'the webhook answers';

const METADATA = '(object == null ? dyn(oldObject) : dyn(object)).metadata';

/** All of a webhook but its name and address. Every field that the API server would default is written out. */
export function webhookFor(rules: Rules, publication: Publication) {
  const resources = admitted(rules);
  const judged = [
    ...uniq(resources.map(({ root = 'spec' }) => root)).map((root) => [root]),
    ['metadata', 'labels'],
    ['metadata', 'annotations', WAIVE_ANNOTATION],
  ];
  const changes = judged.map((path) => `${valueAt('dyn(object)', path)} != ${valueAt('dyn(oldObject)', path)}`);
  const matched = resources.flatMap((resource) => {
    const operations = ['CREATE', 'UPDATE', ...(resource.guarded ? ['DELETE'] : [])];
    return resourceRulesOf(resource).map((rule) => ({ ...rule, operations, scope: '*' }));
  });
  return {
    admissionReviewVersions: ['v1'],
    failurePolicy: 'Ignore',
    timeoutSeconds: 2,
    // It remembers what it has admitted, but not from a dry run.
    sideEffects: 'NoneOnDryRun',
    matchPolicy: 'Equivalent',
    namespaceSelector: {},
    objectSelector: {},
    rules: uniqueRules(matched),
    matchConditions: [
      isSelected([...resources.map(selectionOf), { plural: 'configmaps', name: PROBE }], METADATA),
      ...notTheOperator(publication),
      { name: 'changes', expression: ['request.operation != "UPDATE"', ...changes].join(' || ') },
    ],
  };
}
