import test from 'ava';
import { connect } from '../../../src/kube/client.js';
import { CONFIG_MAP } from '../../../src/kube/objects.js';
import { SharedCaches } from '../../../src/kube/shared-caches.js';
import { startControlPlane } from '../../../tools/control-plane/index.js';
import { createNamespace, testLog as log } from '../../support/cluster.js';
import { startFaultProxy } from '../../support/fault-proxy.js';

export const plane = await startControlPlane({ audit: true });
export const { admin } = plane;
test.after.always(() => plane.stop());

export const MAP_RULES = [
  { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
];
let namespaces = 0;

/** A namespace of the test's own, and a client that reaches the server through a fault proxy. */
export async function scene(t, options = {}) {
  const namespace = await createNamespace(admin, `case-${++namespaces}`);
  const proxy = await startFaultProxy(plane);
  const kubeconfig = await plane.kubeconfigFor({ server: proxy.url });
  const client = await connect({ kubeconfig, ...options });
  await client.discovery.find(CONFIG_MAP);
  const caches = new SharedCaches(client, { log, ...options });
  t.teardown(() => [caches.stop(), client.close(), proxy.stop()]);
  const map = (name, data = {}, labels = {}) => ({ ...CONFIG_MAP, metadata: { namespace, name, labels }, data });
  const ref = (name) => ({ ...CONFIG_MAP, namespace, name });
  return { namespace, proxy, kubeconfig, client, caches, map, ref };
}
