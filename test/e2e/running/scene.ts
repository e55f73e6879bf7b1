/** An OVN cluster with addons. Its operator has the shipped RBAC, and every request of it is seen. */
import { join } from 'node:path';
import test from 'ava';
import { pino } from 'pino';
import { ACCOUNT } from '../../../tools/local-cluster.js';
import { TestClock } from '../../support/clock.js';
import { eventually } from '../../support/eventually.js';
import { startFaultProxy } from '../../support/fault-proxy.js';
import { ADDONS, configMap, NETWORK, NETWORK_CONFIG, OVN_CONFIG, startCluster } from '../../support/operator.js';
import { createTenant } from '../../support/tenant.js';
import { findPrometheus } from '../../support/prometheus.js';

export const programs = await findPrometheus();
export const cluster = await startCluster();
export const { admin } = cluster;
export const proxy = await startFaultProxy(cluster);
export const clock = new TestClock();
export const logged = [];
export const tokenFile = join(cluster.folder, 'scrape-token');

await cluster.kubectl(['apply', '-f', 'manifests/samples']);
const { clusterNetwork, serviceNetwork } = (await admin.get(NETWORK)).spec;
const { name, ...kind } = NETWORK_CONFIG;
const spec = { clusterNetwork, serviceNetwork, networkType: 'OVNKubernetes' };
await admin.create({ ...kind, metadata: { name }, spec });

export const operator = await cluster.startOperator({
  kubeconfig: await cluster.kubeconfigFor({ serviceAccount: ACCOUNT, server: proxy.url }),
  clock,
  lease: false,
  log: pino({}, { write: (line) => logged.push(JSON.parse(line)) }),
  scrapeAddress: { port: 0, tokenFile },
});
await cluster.exists({ ...OVN_CONFIG, kind: 'Secret', name: 'signer-cert' });
await cluster.rollOutAll();
for (const ref of [NETWORK, ADDONS]) await cluster.condition(ref, 'Available', 'True');

// Only now, since AVA takes no test that is declared after a later `await`.
test.after.always(async () => {
  await cluster.stop();
  proxy.stop();
});

export async function tenant(t, namespace, rules) {
  const client = await createTenant(cluster, namespace, rules);
  t.teardown(() => client.close());
  return client;
}

export async function passes(controller = 'network') {
  const { values } = await operator.metrics.reconciles.get();
  return values.filter(({ labels }) => labels.controller === controller).reduce((sum, { value }) => sum + value, 0);
}

/** Provokes a pass of Network that has nothing to do, and waits for it. */
export async function idlePass() {
  const before = await passes();
  await admin.patch(configMap('mtu'), { metadata: { annotations: { poke: `${before}` } } });
  await eventually(async () => (await passes()) > before);
}

/** What degrades the cluster, or will if it lasts. */
export const faults = () => [...operator.health.pending(), ...operator.health.entries('Degraded')];

export const eventsIn = (namespace, reason) =>
  admin.list({ apiVersion: 'v1', kind: 'Event', namespace, fieldSelector: `reason=${reason}` });

/** Waits for an Event whose message matches, and returns it. */
export const event = (reason, pattern, namespace = 'default') =>
  eventually(async () => (await eventsIn(namespace, reason)).find(({ message }) => pattern.test(message)));

export const scraped = (line) =>
  eventually(async () => (await operator.metrics.registry.metrics()).includes(`${line}\n`));
