/** What the benchmarks on a control plane share. */
import { readFileSync } from 'node:fs';
import { WatchCache } from '../../src/kube/watch-cache.js';
import { spawnOperator } from '../../tools/local-cluster.js';
import { testLog } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { startCluster } from '../support/operator.js';
import { repeat, reportScale } from './measure.js';

export const numbers = (count) => Array.from({ length: count }, (_, at) => at);

export const nodeName = (at) => `node-${String(at).padStart(4, '0')}`;

/** No kubelet stands behind it. */
export const readyNode = (at) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name: nodeName(at), labels: { [`node-role.kubernetes.io/${at < 3 ? 'control-plane' : 'worker'}`]: '' } },
  status: {
    addresses: [{ type: 'InternalIP', address: `192.168.${at >> 8}.${at & 255}` }],
    conditions: [{ type: 'Ready', status: 'True' }],
  },
});

/** Gives `measure` a new control plane, and a way to start the operator that ends with it. */
export async function onNewCluster(measure, options) {
  const cluster = await startCluster(options);
  let operator;
  try {
    return await measure(cluster, (...args) => (operator = startOperator(cluster, ...args)));
  } finally {
    await operator?.stop();
    await cluster.stop();
  }
}

/** Runs `measure` at each size, and reports each figure that it returns by its `name (unit)`. */
export async function compare(what, sizes, measure) {
  const [small, large] = await repeat(2, (at) => measure(sizes[at]));
  for (const figure of Object.keys(small)) {
    const [, name, unit] = /(.*) \((.*)\)/.exec(figure);
    reportScale(`${sizes[1]} ${what}: ${name}`, unit, [small[figure], large[figure]]);
  }
}

export async function eightAtOnce(items, work) {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}

/** Follows objects by watch, so that waiting for a change neither loads the server nor lags behind it. */
export async function follow(admin, selection) {
  const cache = new WatchCache(admin, selection, { log: testLog });
  await cache.synced;
  return {
    stop: () => cache.stop(),
    until(holds) {
      let cancel;
      return new Promise((resolve) => (cancel = cache.subscribe(() => holds(cache.values()) && resolve()))).finally(
        () => cancel(),
      );
    },
  };
}

export const isJudged = ([network]) => network && network.status?.observedGeneration === network.metadata.generation;

/** The built operator, as its own process. */
export function startOperator(cluster, args = [], { kubeconfig = cluster.operatorKubeconfig, env } = {}) {
  const operator = spawnOperator(kubeconfig, { args: ['--metrics-address=0', ...args], env });
  async function metric(name, labels = '') {
    const url = await eventually(() => /"metrics":"([^"]+)"/.exec(operator.output())?.[1]);
    const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
    return lines
      .filter((line) => line.startsWith(`${name}{`) && line.includes(labels))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }
  const passes = () => metric('netrule_reconciles_total', 'controller="network"');
  return {
    ...operator,
    metric,
    passes,
    cpuMs: () => Number(readFileSync(`/proc/${operator.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6,
    residentMiB: () => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${operator.pid}/status`, 'utf8'))[1]) / 1024,
    /** Resolves once it has led and made its first pass. */
    started: () => eventually(passes, { timeoutMs: 300_000 }),
    /** Provokes one pass with nothing to do, and waits for it. */
    async idlePass() {
      const before = await passes();
      const mtu = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'openshift-network-operator', name: 'mtu' };
      await cluster.admin.patch(mtu, { metadata: { annotations: { poke: `${Math.random()}` } } });
      await eventually(async () => (await passes()) > before, { intervalMs: 5 });
    },
  };
}
