/** manifests/probes: the agent as the operator deploys it, moved to the guard's namespace, and the guard's rights over it. */
import unset from 'lodash/unset.js';
import { evaluate } from '../../src/engine/evaluate.js';
import { GUARD_NAME } from '../../src/operator/runtime/installation.js';
import { AGENT_RULES } from '../../src/operator/traffic/collector.js';
import { AGENT, AGENT_NAMESPACE } from '../../src/operator/traffic/fleet.js';
import type { Manifest } from '../../src/render/manifest.js';
import { renderDeploys } from '../../src/render/render-deploys.js';
import { version } from '../../src/rulebook/version.js';
import { setPath } from '../../src/values/json.js';
import { granted } from '../../src/values/rbac.js';
import { IMAGES, rules } from '../../test/support/variants.js';
import { readManifest, yamlOf } from './manifests.js';

/** What only an operator reads, and the user, since OpenShift chooses its own. The image's is not root. */
const LEFT_OUT = [
  ['metadata', 'annotations'],
  ['metadata', 'labels', 'networkoperator.openshift.io/generates-operator-status'],
  ['spec', 'template', 'spec', 'securityContext', 'runAsUser'],
];

/** A PriorityClass is in no namespace. With the operator's name for it, removing the probes would remove the operator's. */
const PRIORITY_CLASS = `${GUARD_NAME}-agent`;

export function probes(): Record<string, string> {
  const decision = evaluate(rules, { config: readManifest('samples/network.yaml') });
  const rendered = renderDeploys(rules, decision, { ...IMAGES, NETWORK_CHECK_TARGET_IMAGE: `netrule:${version()}` });
  const text = JSON.stringify(rendered.filter(({ deploy }) => deploy.folder === 'agent').map(({ object }) => object));
  const moved = text.replaceAll(AGENT_NAMESPACE, GUARD_NAME).replace(/network-check-target(-container)?/g, AGENT);
  const objects = JSON.parse(moved) as Manifest[];
  for (const object of objects) {
    for (const path of LEFT_OUT) unset(object, path);
    if (object.kind === 'PriorityClass') object.metadata.name = PRIORITY_CLASS;
    if (object.kind === 'DaemonSet') setPath(object, ['spec', 'template', 'spec', 'priorityClassName'], PRIORITY_CLASS);
  }
  return {
    'manifests/probes/rbac.yaml': yamlOf(...granted(AGENT, GUARD_NAME, 'Role', AGENT_RULES)),
    'manifests/probes/agent.yaml': yamlOf(...objects),
    'manifests/probes/kustomization.yaml': yamlOf({
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      resources: ['rbac.yaml', 'agent.yaml'],
    }),
  };
}
