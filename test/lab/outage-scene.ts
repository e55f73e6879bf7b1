/** What the tests of outages share: a cluster with kubeadm's kube-proxy, the guard, and faults. */
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { API_PORT, CONTROL_PLANE, POD_POOLS } from '../../tools/lab/addresses.js';
import { IMAGES } from '../../tools/lab/index.js';
import { installNetrule, runNetrule, startRoutedNetwork } from '../../tools/lab/netrule.js';

const metadata = { namespace: 'kube-system', name: 'kube-proxy' };

export const proxyConfig = (more) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata,
  data: {
    'config.conf': stringify({
      apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
      kind: 'KubeProxyConfiguration',
      clusterCIDR: `${POD_POOLS[4].cidr},${POD_POOLS[6].cidr}`,
      ...more,
    }),
  },
});

/** As kubeadm deploys it: it reads its ConfigMap when its pods start. */
function proxyObjects() {
  const [rbac, labels] = ['rbac.authorization.k8s.io', { 'k8s-app': metadata.name }];
  const container = {
    name: 'kube-proxy',
    image: IMAGES.tools,
    command: ['sh', '-ec', 'cp /config/config.conf /tmp/own.conf; exec kube-proxy --config=/tmp/own.conf'],
    env: [
      { name: 'KUBERNETES_SERVICE_HOST', value: CONTROL_PLANE[4] },
      { name: 'KUBERNETES_SERVICE_PORT', value: `${API_PORT}` },
    ],
    securityContext: { privileged: true },
    volumeMounts: [{ name: 'config', mountPath: '/config' }],
  };
  const pod = {
    hostNetwork: true,
    serviceAccountName: metadata.name,
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
    volumes: [{ name: 'config', configMap: { name: metadata.name } }],
  };
  return [
    proxyConfig(),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: metadata.name },
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'system:node-proxier' },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata,
      spec: {
        selector: { matchLabels: labels },
        updateStrategy: { rollingUpdate: { maxUnavailable: '100%' } },
        template: { metadata: { labels }, spec: pod },
      },
    },
  ];
}

export async function operatorBesideProxy(lab) {
  await lab.apply(...proxyObjects());
  await installNetrule(lab, { env: { NETRULE_ADMISSION: 'off' } });
  await startRoutedNetwork(lab, { deployKubeProxy: false });
}

export async function installGuard(lab) {
  const apply = (...args) => lab.kubectl(['apply', ...args]);
  await apply('--filename', join(PACKAGE_ROOT, 'manifests/guard/namespace.yaml'));
  const env = { namespace: 'netrule-guard', name: 'netrule-env' };
  await lab.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: env, data: { NETRULE_ADMISSION: 'off' } });
  for (const folder of ['guard', 'probes']) await apply('--kustomize', join(PACKAGE_ROOT, 'manifests', folder));
}

export const status = (lab) => runNetrule(lab, ['status']).catch(({ message }) => message);

/** Waits until `netrule status` prints this, and returns all that it printed. */
export const statusSays = (lab, pattern) =>
  lab.until(
    `netrule status to say ${pattern}`,
    async () => {
      const text = await status(lab);
      if (pattern.test(text)) return text;
      throw new Error(text);
    },
    120_000,
  );

/** The messages of the Events with this reason. */
export async function eventsOf(lab, reason, namespace) {
  const events = await lab.admin.list({
    apiVersion: 'v1',
    kind: 'Event',
    namespace,
    fieldSelector: `reason=${reason}`,
  });
  return events.map(({ message }) => message);
}

/** Drops what matches at one hook of some machines, and returns the repair. */
export async function drop(machines, family, hook, match) {
  const nft = (rules) => Promise.all(machines.map((each) => each.run(['nft', '--file', '-'], { stdin: `${rules}\n` })));
  await nft(`table ${family} outage {\n chain it {\n type filter hook ${hook} priority -300\n ${match} drop\n }\n}`);
  return () => nft(`delete table ${family} outage`);
}
