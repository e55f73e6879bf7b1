/** What an agent costs, and what the collector does in a large, healthy cluster. Every address is on loopback. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { setTimeout } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import { NEAR, PLAN } from '../../src/operator/traffic/protocol.js';
import { scratchFolder } from '../../tools/control-plane/processes.js';
import { startAgent } from '../support/agents.js';
import { eventually } from '../support/eventually.js';
import { eightAtOnce, follow, nodeName, numbers, onNewCluster } from './cluster.js';
import { report } from './measure.js';

const NODES = 5000;
const WINDOW_MS = 20_000;
const PORT = 18090;
const namespace = 'netrule-guard';
const { spec: agentPod, metadata: agentMetadata } = parseAllDocuments(
  readFileSync('manifests/probes/agent.yaml', 'utf8'),
)
  .map((document) => document.toJS())
  .find(({ kind }) => kind === 'DaemonSet').spec.template;

/** Nine agents, each with the most peers that one can have, and as many targets as in a dual-stack cluster. */
async function agentCost() {
  const { path, remove } = scratchFolder();
  const hosts = numbers(2 * NEAR + 3).map((at) => `127.9.0.${at + 1}`);
  const env = Object.fromEntries(
    agentPod.containers[0].env.flatMap(({ name, value }) => (value ? [[name, value]] : [])),
  );
  const agents = await Promise.all(hosts.map((host) => startAgent(path, host, PORT, env)));
  const [first] = agents;
  // As the kubelet does.
  const readiness = setInterval(() => first.readiness(), 1000);
  try {
    for (const [at, agent] of agents.entries()) {
      const peers = hosts.filter((host) => host !== hosts[at]);
      agent.plan({ peers, targets: peers.slice(0, 6).map((host) => ({ probe: 'service', host, port: PORT + 1 })) });
    }
    first.write(
      'roster',
      numbers(NODES)
        .map((at) => `127.10.${at >> 8}.${at & 255}`)
        .join('\n'),
    );
    await first.says(({ ready }) => ready);
    const cpuMs = () => Number(readFileSync(`/proc/${first.child.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
    const before = cpuMs();
    await setTimeout(WINDOW_MS);
    report('an agent: CPU', (100 * (cpuMs() - before)) / WINDOW_MS, '%', { most: 1 });
    const status = readFileSync(`/proc/${first.child.pid}/status`, 'utf8');
    const mib = (name) => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)[1]) / 1024;
    report('an agent: resident memory', mib('VmRSS'), 'MiB', { most: 50 });
    report('an agent: of that, its own', mib('RssAnon'), 'MiB', { note: 'the rest is Node’s program file' });
  } finally {
    clearInterval(readiness);
    for (const { child } of agents) child.kill();
    remove();
  }
}

/** Stands in for every kubelet, with one healthy report. */
async function serveLogs({ certFile, keyFile }) {
  const server = createServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) }, (_, response) =>
    response.end(
      JSON.stringify({ at: 0, started: 0, awake: 0, ready: true, tried: [], proven: ['127.0.0.1'], misses: [] }),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.unref().address().port;
}

const collecting = (size) =>
  onNewCluster(async (cluster, start) => {
    const { admin } = cluster;
    for (const folder of ['guard', 'probes']) await cluster.kubectl(['apply', '-k', `manifests/${folder}`]);
    const conditions = [{ type: 'Ready', status: 'True' }];
    const daemonEndpoints = { kubeletEndpoint: { Port: await serveLogs(cluster.tls) } };
    await eightAtOnce(numbers(size), async (at) => {
      const [name, ip] = [nodeName(at), `127.10.${at >> 8}.${at & 255}`];
      const addresses = [{ type: 'InternalIP', address: '127.0.0.1' }];
      await admin.create({
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name },
        status: { addresses, conditions, daemonEndpoints },
      });
      const pod = { apiVersion: 'v1', kind: 'Pod' };
      await admin.create({
        ...pod,
        metadata: { ...agentMetadata, namespace, name },
        spec: { ...agentPod, nodeName: name },
      });
      const containerStatuses = [{ name: agentPod.containers[0].name, state: { running: {} } }];
      const status = {
        podIP: ip,
        podIPs: [{ ip }],
        hostIP: '127.0.0.1',
        hostIPs: [{ ip: '127.0.0.1' }],
        conditions,
        containerStatuses,
      };
      await admin.patch({ ...pod, namespace, name }, { status }, { subresource: 'status' });
    });
    const transform = ({ metadata }) => metadata.annotations?.[PLAN] ?? '';
    const plans = await follow(admin, { apiVersion: 'v1', kind: 'Pod', namespace, metadataOnly: true, transform });
    const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: { namespace, name: 'netrule' } });
    const guard = start(['--guard-only', '--admission=off'], { kubeconfig });
    let all;
    await plans.until((each) => (all = each).every((plan) => plan && !plan.includes('optional')));
    plans.stop();
    await eventually(() => guard.metric('netrule_traffic_state', 'passing'), { timeoutMs: 120_000 });
    const roster = await admin.get({ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: 'netrule-agent' });

    const requests = (labels) => guard.metric('netrule_api_requests_total', labels);
    const count = async () => {
      const writes = await Promise.all(
        ['create', 'update', 'patch', 'apply', 'delete'].map((verb) => requests(`verb="${verb}"`)),
      );
      const lease = await requests('verb="update",resource="leases"');
      return [
        writes.reduce((sum, each) => sum + each, -lease),
        await requests('verb="get",resource="pods"'),
        guard.cpuMs(),
      ];
    };
    const before = await count();
    await setTimeout(WINDOW_MS);
    const [writes, reads, cpuMs] = (await count()).map((each, at) => each - before[at]);
    const probes = Math.max(...all.map(JSON.parse).map(({ peers, targets }) => peers.length + targets.length));
    report(`${size} nodes: planned probes for a node`, probes, '', { note: 'and 2 distant peers' });
    report(`${size} nodes: writes in 20 s, Lease aside`, writes, '', { most: 0 });
    report(`${size} nodes: logs read in 20 s`, reads, '');
    report(`${size} nodes: the roster`, roster.data.roster.length / 1024, 'KiB');
    report(`${size} nodes: the guard’s CPU`, (100 * cpuMs) / WINDOW_MS, '%');
    report(`${size} nodes: the guard’s memory`, guard.residentMiB(), 'MiB');
  });

export async function run() {
  await agentCost();
  for (const size of [NODES / 100, NODES]) await collecting(size);
}
