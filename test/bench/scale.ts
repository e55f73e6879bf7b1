/** Each kind of work at one and at ten times its size. */
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { INJECT_LABEL, TRUSTED_BUNDLE } from '../../src/operator/openshift/ca-injector.js';
import { CHECK } from '../../src/operator/openshift/connectivity/check-api.js';
import { createNamespace } from '../support/cluster.js';
import { CASES } from '../support/conformance.js';
import { NETWORK } from '../support/operator.js';
import { compare, eightAtOnce, follow, isJudged, nodeName, numbers, onNewCluster, readyNode } from './cluster.js';
import { evaluationTime, library } from './engine.js';
import { median, medians, repeat, reportScale, timed } from './measure.js';

/** Gives `measure` a new cluster that has the sample Network, and a way to start the operator on it. */
const onCluster = (measure) => (size) =>
  onNewCluster(async (cluster, start) => {
    await cluster.kubectl(['apply', '-f', 'manifests/samples/network.yaml']);
    const network = await follow(cluster.admin, NETWORK);
    let operator;
    try {
      const figures = await measure(size, cluster, async () => {
        operator = start(['--admission=off']);
        await network.until(isJudged);
        return { operator, network };
      });
      return { ...figures, 'memory (MiB)': operator.residentMiB() };
    } finally {
      network.stop();
    }
  });

async function additionalNetworks(size, { admin }, start) {
  const { operator, network } = await start();
  const additionalNetworks = numbers(size).map((at) => ({
    name: `net-${at}`,
    type: 'SimpleMacvlan',
    simpleMacvlanConfig: { master: `eth${at}` },
  }));
  const applied = network.until((objects) => isJudged(objects) && objects[0].spec.additionalNetworks);
  const time = await timed(() => Promise.all([admin.patch(NETWORK, { spec: { additionalNetworks } }), applied]));
  return { 'apply (ms)': time, 'idle pass (ms)': median(await repeat(9, () => timed(operator.idlePass))) };
}

const JOINS = 110;

/** A join is a Node, and its endpoint for the connectivity checks. They span the longest that a pass is put off. */
async function nodes(size, { admin, exists }, start) {
  const namespace = 'openshift-network-diagnostics';
  await eightAtOnce(numbers(size), (at) => admin.create(readyNode(at)));
  let operator;
  const install = await timed(async () => ({ operator } = await start()));

  const slice = (first, count) => ({
    ...{ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', addressType: 'IPv4', ports: [{ port: 8080 }] },
    metadata: { namespace, name: `slice-${first}`, labels: { 'kubernetes.io/service-name': 'network-check-target' } },
    endpoints: numbers(count)
      .map((at) => first + at)
      .map((at) => ({ nodeName: nodeName(at), addresses: [`10.128.${at >> 8}.${at & 255}`] })),
  });
  const { spec } = await exists({ apiVersion: 'apps/v1', kind: 'Deployment', namespace, name: 'network-check-source' });
  const metadata = { ...spec.template.metadata, namespace, name: 'source' };
  await admin.create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { ...spec.template.spec, nodeName: nodeName(0) },
  });
  const checks = await follow(admin, { ...CHECK, namespace, metadataOnly: true, transform: () => true });
  const checked = checks.until((all) => all.length >= size);
  for (const at of numbers(size / 100)) await admin.create(slice(100 * at, 100));
  await checked;
  checks.stop();

  const before = operator.cpuMs();
  for (const at of numbers(JOINS)) {
    await admin.create(readyNode(size + at));
    await admin.apply(slice(size, at + 1), { fieldManager: 'bench' });
    await setTimeout(500);
  }
  return { 'install (ms)': install, 'CPU for a join (ms)': (operator.cpuMs() - before) / JOINS };
}

async function caTargets(size, { admin, tls }, start) {
  const configMap = (metadata, data) => admin.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
  const namespace = await createNamespace(admin, 'targets');
  await eightAtOnce(numbers(2 * size), (at) =>
    configMap({ namespace, name: `map-${at}`, labels: { [INJECT_LABEL]: String(at % 2 === 0) } }),
  );
  await createNamespace(admin, TRUSTED_BUNDLE.namespace);
  await start();
  const transform = ({ data }) => Boolean(data);
  const targets = await follow(admin, {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    labelSelector: `${INJECT_LABEL}=true`,
    transform,
  });
  const bundle = configMap(
    { namespace: TRUSTED_BUNDLE.namespace, name: TRUSTED_BUNDLE.name },
    { 'ca-bundle.crt': readFileSync(tls.certFile, 'utf8') },
  );
  const time = await timed(() => Promise.all([bundle, targets.until((filled) => filled.every(Boolean))]));
  targets.stop();
  return { 'inject (ms)': time };
}

const ruleFile = (at) => ({
  name: `site${at}.rule`,
  text: `ruleset site${at} for Network at spec.site${at}
    field .port: int  carry .port else ${at + 1}  freeze .port because "it is in use"
    require range: .port in 1..65535 message "{.port} is not a port"`,
});

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function heapMiB() {
  collectGarbage();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

/** These need no cluster, so the sizes take turns, and a slow spell of the machine falls on both alike. */
async function ruleFiles(sizes) {
  const inTurn = async (times, measure) => medians(await repeat(times, () => repeat(sizes.length, measure)));
  const load = (at) => library.loadRules({ files: numbers(sizes[at]).map(ruleFile) });
  const inputs = CASES.filter(({ config, applied }) => applied && config.kind === 'Network').slice(0, 20);
  reportScale(`${sizes[1]} rule files: load`, 'ms', await inTurn(3, (at) => timed(() => load(at))));

  const loaded = [];
  const memory = await repeat(sizes.length, async (at) => {
    const before = heapMiB();
    evaluationTime((loaded[at] = await load(at)), inputs);
    return heapMiB() - before;
  });
  reportScale(`${sizes[1]} rule files: evaluate`, 'µs', await inTurn(3, (at) => evaluationTime(loaded[at], inputs)));
  reportScale(`${sizes[1]} rule files: heap`, 'MiB', memory);
}

export async function run() {
  await ruleFiles([100, 1000]);
  await compare('additional networks', [100, 1000], onCluster(additionalNetworks));
  await compare('Nodes', [500, 5000], onCluster(nodes));
  await compare('CA bundle targets', [500, 5000], onCluster(caTargets));
}
