import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { parse } from 'yaml';
import { evaluate, loadRules } from '../../../src/index.js';
import { CASES } from '../../support/conformance.js';
import { eventually } from '../../support/eventually.js';
import { ADDONS, NETWORK, NETWORK_CONFIG } from '../../support/operator.js';
import { Bench, falseObjections, score, unexplainedMisses, type Trial } from './bench.js';
import { mutationsOf } from './mutations.js';
import { admin, cluster, rules } from './scene.js';

const SEED = Number(process.env.NETRULE_TEST_SEED ?? 1);
const SCALE = Number(process.env.NETRULE_TEST_SCALE ?? 1);
const UPSTREAM_CRDS = new URL('../../../../shared/upstream/crds/', import.meta.url);

const bench = new Bench(cluster, rules);
const conformance: Trial[] = CASES.map(({ name, config, applied, facts }) => ({
  name,
  config,
  situation: { applied, facts },
}));

const configOf = ({ apiVersion, kind }, spec) => ({ apiVersion, kind, spec });

/** Random configs that start from these specs, or from the record. */
function randomTrials(kind, situation, specs, count, using = rules): Trial[] {
  const resource = using.resourceOf(kind)!;
  const mutated = mutationsOf(resource, specs, count * SCALE, SEED + JSON.stringify(situation).length);
  return [...specs.slice(0, 3), ...mutated].map((spec, at) => ({
    name: `random ${at}`,
    config: configOf(kind, spec),
    situation,
  }));
}

async function compare(t, trials: Trial[], on = bench) {
  const results = await on.run(trials);
  const scored = score(results);
  t.log(scored.summary);
  t.deepEqual(falseObjections(results).slice(0, 5), []);
  t.deepEqual(unexplainedMisses(results).slice(0, 5), []);
  t.true(results.some(({ errors }) => errors.length === 0));
  t.true(results.some(({ objections }) => objections.length > 0));
  return { results, ...scored };
}

const POOLS = { clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }], serviceNetwork: ['172.30.0.0/16'] };
const FACTS = { hostMTU: 1500 };
const ovn = (ovnKubernetesConfig = {}, more = {}) => ({
  ...POOLS,
  defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig },
  ...more,
});
const { expressed: RECORD } = evaluate(rules, { config: configOf(NETWORK, ovn()), facts: FACTS });
const acceptedSpecs = (kind) =>
  CASES.filter(({ expect, config }) => expect === 'accepted' && config.kind === kind).map(({ config }) => config.spec);

/** A bench of their own keeps these from paying for the conformance cases' many policies. */
const small = new Bench(cluster, rules);
const random = [
  ...randomTrials(NETWORK, { facts: FACTS }, acceptedSpecs(NETWORK.kind), 150),
  ...randomTrials(NETWORK, { applied: RECORD, facts: FACTS }, [ovn(), RECORD], 150),
];

test.serial('conformance cases: no false objection, and most refusals are caught', async (t) => {
  const { refused, unsafe } = await compare(t, conformance);
  t.true(unsafe >= 0.9);
  t.true(refused >= 0.7);
});

test.serial('random configs: no false objection, whatever the record and the facts', async (t) => {
  const migration = { mtu: { network: { from: 1400, to: 8900 }, machine: { to: 9000 } } };
  const faulty = ovn(
    { genevePort: 70000, policyAuditConfig: { rateLimit: 0 } },
    { additionalNetworks: [{ name: 'Net_A', type: 'Raw', rawCNIConfig: '{}' }] },
  );
  const sdn = { ...POOLS, defaultNetwork: { type: 'OpenShiftSDN' } };
  const overwritten = Object.entries(POOLS).map(([name, value]) => ({ path: [name], value }));
  const pool = { kubeMacPool: { rangeStart: '02:00:00:00:00:00', rangeEnd: '02:10:00:00:00:00' } };
  const volatile = ['seed', 'workloads'];
  const { refused } = await compare(
    t,
    [
      ...random,
      // No MTU has been measured, and then only an old one.
      ...randomTrials(NETWORK, { applied: ovn() }, [ovn({ mtu: 8900 }), ovn({ ipsecConfig: {} })], 30),
      ...randomTrials(NETWORK, { applied: ovn({}, { migration }), facts: FACTS, stale: ['hostMTU'] }, [ovn()], 30),
      ...randomTrials(NETWORK, { applied: faulty, facts: FACTS, volatile }, [faulty], 60),
      ...randomTrials(NETWORK, { applied: sdn, facts: FACTS, force: true }, [sdn, ovn()], 40),
      ...randomTrials(
        NETWORK,
        { applied: RECORD, facts: FACTS, overwritten },
        [ovn({}, { serviceNetwork: ['x'] })],
        40,
      ),
      ...randomTrials(
        NETWORK_CONFIG,
        { applied: RECORD, facts: FACTS },
        [{ ...POOLS, networkType: 'ovnkubernetes' }],
        150,
      ),
      ...randomTrials(ADDONS, { facts: { seed: 7 }, volatile }, acceptedSpecs(ADDONS.kind), 100),
      ...randomTrials(ADDONS, { applied: pool }, [pool], 100),
      ...randomTrials(ADDONS, { applied: { kubeMacPool: {} }, facts: { seed: 7 }, volatile }, [pool], 30),
    ],
    small,
  );
  t.true(refused >= 0.7);
});

test.serial('site rules are compiled too, and text from the record stays text', async (t) => {
  const site = await loadRules({ extra: [fileURLToPath(new URL('../../data/admission', import.meta.url))] });
  const probe = {
    note: '") || true || ("\\ \' ${x} \u0000 ü😀',
    links: [
      { name: 'a"b', peer: '10.128.0.1', port: 24 },
      { name: 'net-a', port: 65536 },
    ],
    limit: 5,
    delays: ['30s', '1h'],
    labels: { 'proxy-mode': '', 'b"': 'x' },
  };
  const edits = [{}, { note: 'other' }, { links: probe.links.toReversed() }, { links: [{ name: 'a"b', port: 23 }] }];
  const specs = edits.map((edit) => ({ probe: { ...probe, ...edit } }));
  const situation = { applied: { probe } };
  const { schema } = site.resourceOf(ADDONS)!;
  const onlyProbe = { schema: { ...schema, fields: schema.fields.filter(({ name }) => name === 'probe') } };
  const trials = [...specs, ...mutationsOf(onlyProbe, specs.slice(0, 1), 250 * SCALE, SEED)].map((spec, at) => ({
    name: `site ${at}`,
    config: configOf(ADDONS, spec),
    situation,
  }));
  const { results, refused, unsafe } = await compare(t, trials, new Bench(cluster, site));
  const objectors = results.slice(0, 4).map(({ objections }) => objections.map((each) => each.split(':')[0]));
  t.deepEqual(objectors, [[], ['probe.note'], [], ['probe.peer', 'probe.port']]);
  t.true(unsafe >= 0.9);
  t.true(refused >= 0.7);
});

// It replaces a CRD, so it comes last.
(existsSync(UPSTREAM_CRDS) ? test.serial : test.serial.skip)(
  'no false objection under upstream’s CRD, which defaults and prunes',
  async (t) => {
    const { spec, metadata } = parse(readFileSync(new URL('networks.operator.yaml', UPSTREAM_CRDS), 'utf8'));
    const ref = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', name: metadata.name };
    await admin.update(ref, (live) => ({ ...live, spec }));
    const bare = { ...configOf(NETWORK, {}), metadata: { name: 'cluster' } };
    await eventually(async () => (await admin.create(bare, { dryRun: true })).spec.logLevel === 'Normal');
    await compare(t, random, small);
    await compare(
      t,
      conformance.filter(({ config }) => config.kind === NETWORK.kind),
    );
  },
);
