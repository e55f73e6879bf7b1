/** Ways to look into rendered objects. */
import { WORKLOADS } from '../../src/render/manifest.js';

export const workloadsIn = (objects) => objects.filter(({ kind }) => WORKLOADS.includes(kind));
export const podOf = (workload) => workload.spec.template.spec;
export const containersOf = (workload) => [...(podOf(workload).initContainers ?? []), ...podOf(workload).containers];

export const named = (objects, kind, name) => objects.find((each) => each.kind === kind && each.metadata.name === name);
export const containerOf = (workload, name) => containersOf(workload).find((each) => each.name === name);

/** Whether the pod network waits for this workload, which therefore cannot wait for it. */
export const precedesNetwork = ({ metadata: { namespace, name } }) =>
  ['openshift-ovn-kubernetes', 'openshift-sdn', 'openshift-kube-proxy', 'openshift-frr-k8s'].includes(namespace) ||
  (namespace === 'openshift-multus' &&
    ['multus', 'multus-config-keeper', 'multus-additional-cni-plugins'].includes(name));

/** Every object at or below a value. */
export function* objectsBelow(value) {
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value)) yield value;
  for (const child of Object.values(value)) yield* objectsBelow(child);
}

/** The shell source in an object: in commands, probes and hooks (`inCommand`), and in a ConfigMap's files. */
export function* scriptsIn(object) {
  for (const { command, args = [] } of objectsBelow(object.spec?.template)) {
    const words = Array.isArray(command) ? [...command, ...args] : [];
    for (const [at, word] of words.entries()) {
      const shell = /(?:^|\/)(bash|sh)$/.exec(word)?.[1];
      if (shell && /^-[a-z]*c[a-z]*$/.test(words[at + 1])) yield { shell, text: words[at + 2], inCommand: true };
    }
  }
  for (const [name, text] of Object.entries<string>(object.kind === 'ConfigMap' ? (object.data ?? {}) : {})) {
    const shell = /^#!.*\b(bash|sh)\b/.exec(text)?.[1] ?? (name.endsWith('.sh') && 'bash');
    if (shell) yield { shell, text, inCommand: false };
  }
}

/** The fact that the operator would observe once these objects had been applied at `release` and had rolled out. */
export function liveWorkloads(objects, release) {
  const entries = workloadsIn(objects).map(({ kind, metadata }) => [
    `${kind}.apps ${metadata.namespace}/${metadata.name}`,
    {
      annotations: { ...metadata.annotations, 'release.openshift.io/version': release },
      ...{ rolledOut: true, hung: false, desired: 3, updated: 3, available: 3 },
    },
  ]);
  return Object.fromEntries(entries);
}
