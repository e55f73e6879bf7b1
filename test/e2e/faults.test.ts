/**
 * Two real operator processes behind a proxy that injects faults, while safe and unsafe edits arrive.
 * NETRULE_FAULTS sets how many faults, and NETRULE_SEED their sequence.
 */
import { createHash } from 'node:crypto';
import test from 'ava';
import { evaluate, loadRules, render } from '../../src/index.js';
import { matches } from '../../src/kube/applier.js';
import { refOf } from '../../src/kube/objects.js';
import { isMarked } from '../../src/operator/manage/manifests.js';
import { PODS_HASH, withConfigCopies, withPodsHash } from '../../src/operator/manage/node-pods.js';
import { identify } from '../../src/render/manifest.js';
import { version } from '../../src/rulebook/version.js';
import { ACCOUNT, answerProbe, spawnOperator } from '../../tools/local-cluster.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { ADDONS, ADDONS_RECORD, NETWORK, OVN_CONFIG, RECORD, startCluster } from '../support/operator.js';

const FAULTS = Number(process.env.NETRULE_FAULTS ?? 12);
const SEED = process.env.NETRULE_SEED ?? '1';
const LEASE = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  namespace: ACCOUNT.namespace,
  name: 'network-operator-lock',
};

let draws = 0;
const below = (count) => createHash('sha256').update(`${SEED} ${draws++}`).digest().readUInt32BE() % count;
const ovn = (ovnKubernetesConfig) => ({ defaultNetwork: { ovnKubernetesConfig } });

const UNSAFE = [
  [NETWORK, ovn({ genevePort: 47474 })],
  [NETWORK, ovn({ mtu: 1313 })],
  [NETWORK, { serviceNetwork: ['172.19.0.0/16'] }],
  [ADDONS, { kubeMacPool: { rangeStart: '06:66:66:00:00:00', rangeEnd: '06:66:66:ff:ff:ff' } }],
];
const REFUSED = /\b47474\b|mtu\\*"?[:=]\\*"?1313\b|172\.19\.0\.0|06:66:66/;
const UNDO = [
  [NETWORK, { ...ovn({ genevePort: null, mtu: null }), serviceNetwork: ['172.30.0.0/16'] }],
  [ADDONS, { kubeMacPool: { rangeStart: null, rangeEnd: null } }],
];

test('whatever fails, nothing unsafe is written, no carried value moves, and the end state is what render gives', async (t) => {
  t.timeout(300_000 + FAULTS * 15_000);
  const cluster = await startCluster({ audit: true });
  const { admin } = cluster;
  const proxy = await startFaultProxy(cluster);
  const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: ACCOUNT, server: proxy.url });
  const start = () => spawnOperator(kubeconfig, { args: ['--lease-seconds=8', '--request-seconds=5'] });
  const replicas = [start(), start()];
  t.teardown(async () => {
    if (!t.passed) for (const replica of replicas) t.log(replica.output().slice(-4000));
    await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
    proxy.stop();
    await cluster.stop();
  });

  const patch = ([ref, spec]) => admin.patch(ref, { spec });
  const leader = () =>
    eventually(async () => {
      const { holderIdentity } = (await admin.get(LEASE)).spec;
      return holderIdentity && replicas.find((replica) => replica.output().includes(holderIdentity));
    });
  let pokes = 0;
  /** Makes the leader write: an edit of one of its objects has to be repaired, whatever the config's state. */
  const provoke = () => admin.patch(OVN_CONFIG, { data: { 'ovnkube.conf': `poke ${pokes++}` } }).catch(() => {});

  /** Spoils the nth next request that matches, and returns once that has happened. */
  async function strike(fault, when = ({ watch }) => !watch, nth = 1 + below(6)) {
    const end = proxy.intercept((request) => (nth > 0 && when(request) && --nth === 0 ? fault : undefined));
    await eventually(async () => nth === 0 || void (await provoke()), { intervalMs: 100, timeoutMs: 120_000 });
    end();
  }
  const isWrite = ({ method, path }) => method !== 'GET' && !path.includes('/leases');
  const faults = {
    429: () => strike({ kind: 'status', code: 429, retryAfterSeconds: 1 }),
    500: () => strike({ kind: 'status', code: [500, 502, 503][below(3)] }),
    conflict: () => strike({ kind: 'status', code: 409 }, isWrite),
    drop: () => strike({ kind: 'drop' }),
    'lost answer': () => strike({ kind: 'dropAnswer' }, isWrite),
    stall: () => strike({ kind: 'stall' }),
    'failed read': () =>
      strike(
        { kind: 'status', code: 403 },
        ({ method, path }) => method === 'GET' && path.includes('applied-cluster'),
        1,
      ),
    410: () => Promise.all([strike({ kind: 'status', code: 410 }, ({ watch }) => watch), proxy.dropWatches()]),
    'stalled watches': async () => proxy.stallWatches(),
    async kill() {
      const victim = await leader();
      await strike({ kind: below(2) ? 'stall' : 'dropAnswer' }, isWrite);
      await victim.stop('SIGKILL');
      replicas[replicas.indexOf(victim)] = start();
    },
    async sigterm() {
      const victim = await leader();
      await victim.stop('SIGTERM');
      replicas[replicas.indexOf(victim)] = start();
    },
    async 'server restart'() {
      await cluster.restartApiServer();
      // It reports ready before it has loaded the admission policies, and takes no write until it has.
      await eventually(() => admin.patch(NETWORK, {}));
    },
  };

  for (const sample of ['network', 'addons'])
    await cluster.kubectl(['apply', '-f', `manifests/samples/${sample}.yaml`]);
  await Promise.all([RECORD, ADDONS_RECORD].map(cluster.exists));
  await faults.kill();
  // A default worked out again would now differ.
  await answerProbe(cluster, 9000);

  // Each kind of fault is dealt once before any is dealt again.
  let deck = [];
  for (let round = 0; round < FAULTS; round++) {
    if (deck.length === 0) deck = Object.keys(faults);
    await Promise.all((below(3) === 0 ? [UNSAFE[below(UNSAFE.length)]] : UNDO).map(patch));
    await patch([NETWORK, ovn({ policyAuditConfig: { rateLimit: 100 + round } })]);
    await patch([ADDONS, { linuxBridge: below(2) ? {} : null }]);
    await faults[deck.splice(below(deck.length), 1)[0]]();
  }

  await Promise.all(UNDO.map(patch));
  const rules = await loadRules();
  const { hostname: host, port } = new URL(proxy.url);
  const facts = { hostMTU: 9000, release: version(), apiServer: { host, port: Number(port) } };
  const decide = async (ref, record, more) =>
    evaluate(rules, {
      config: await admin.get(ref),
      applied: await cluster.applied(record),
      facts: { ...facts, ...more },
    });
  const expected = [await decide(NETWORK, RECORD), await decide(ADDONS, ADDONS_RECORD, { network: {} })].flatMap(
    (decision) =>
      withConfigCopies(render(rules, decision, {}).map(withPodsHash), (each) => !isMarked(each, 'createOnly')),
  );
  // The operator takes this digest after it has added its labels.
  for (const { metadata } of expected) delete metadata.annotations?.[PODS_HASH];
  const kinds = new Map(
    expected.map(({ apiVersion, kind }) => [kind, { apiVersion, kind, labelSelector: 'netrule.io/managed' }]),
  );
  await eventually(
    async () => {
      for (const object of expected)
        if (!matches(await admin.get(refOf(object)), object)) throw new Error(`${identify(object)} differs`);
      const live = (await Promise.all([...kinds.values()].map((kind) => admin.list(kind)))).flat().map(identify);
      const extra = live.find((id) => !expected.some((object) => identify(object) === id));
      if (extra) throw new Error(`${extra} is left over`);
      return true;
    },
    { timeoutMs: 120_000, intervalMs: 200 },
  );

  // Status, Events and the admission policy quote what they refuse; nothing else may hold it.
  const writes = cluster
    .writes()
    .filter(({ objectRef }) => !objectRef.subresource && !/^(events|validating)/.test(objectRef.resource));
  const bodies = writes.map(({ requestObject }) => JSON.stringify(requestObject ?? {}));
  t.deepEqual(
    bodies.filter((body) => REFUSED.test(body)),
    [],
  );
  const distinct = (pattern) => [
    ...new Set(bodies.flatMap((body) => [...body.matchAll(pattern)].map(([, value]) => value))),
  ];
  t.deepEqual(distinct(/\bmtu\\*"?[:=]\\*"?(\d+)/g), ['1400']);
  t.is(distinct(/(02:..:..):(?:00:00:00|ff:ff:ff)/g).length, 1);
  t.true(distinct(/rateLimit\\":(\d+)/g).length > 2, 'safe edits got through meanwhile');
  t.log(`${FAULTS} faults, seed ${SEED}: ${writes.length} writes checked`);
});
