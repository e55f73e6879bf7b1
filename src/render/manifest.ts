/** Kubernetes objects as the renderer sees them: their identity, and the order in which they are applied. */
import { groupOf } from '../values/api-version.js';
import { getPath, type JsonObject } from '../values/json.js';

export interface Manifest extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: JsonObject & {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

interface Identified {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}

/** `DaemonSet.apps kube-system/lldp`: the same for every version of an object. */
export function identify({ apiVersion, kind, metadata: { namespace, name } }: Identified): string {
  return `${[kind, groupOf(apiVersion)].filter(Boolean).join('.')} ${namespace ? `${namespace}/` : ''}${name}`;
}

export const WORKLOADS = ['DaemonSet', 'Deployment', 'StatefulSet'];

export const containersOf = (workload: JsonObject): { name: string; image: string }[] =>
  ['initContainers', 'containers'].flatMap(
    (list) => (getPath(workload, ['spec', 'template', 'spec', list]) ?? []) as { name: string; image: string }[],
  );

/** A template says with this annotation that adding, changing or removing its object reboots nodes, and which. */
export const nodesRebootedBy = ({
  metadata,
}: {
  metadata: { annotations?: Record<string, string> };
}): string | undefined => metadata.annotations?.['netrule.io/reboots'];

/** Each phase needs only the ones before it. Any other kind goes where `*` stands. */
const PHASES = [
  ['Namespace', 'CustomResourceDefinition'],
  ['ServiceAccount', 'Role', 'ClusterRole', 'ConfigMap', 'Secret', 'Service'],
  ['*'],
  [...WORKLOADS, 'Job'],
  ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
];

export function phaseOf({ kind }: { kind: string }): number {
  const phase = PHASES.findIndex((kinds) => kinds.includes(kind));
  return phase < 0 ? PHASES.findIndex(([first]) => first === '*') : phase;
}
