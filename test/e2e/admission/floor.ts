/** The policies by themselves, as when netrule is down, against the judge. */
import test from 'ava';
import fc from 'fast-check';
import { resourceFloor } from '../../../src/admission/cluster-floor.js';
import { policyOf } from '../../../src/admission/policy.js';
import { Cluster, judgeCluster } from '../../../src/change/cluster.js';
import { identityOf } from '../../../src/change/identity.js';
import { errorsOf } from '../../../src/change/judge.js';
import { refOf } from '../../../src/kube/objects.js';
import { fieldsOf, ITEM, typeAt } from '../../../src/language/types.js';
import { setPath } from '../../../src/values/json.js';
import { cilium, POOL, pool } from '../../support/admission.js';
import { installOpenCrd } from '../../support/cluster.js';
import { network, ovn, recordOf } from '../../support/judging.js';
import { admin, denialOf, policiesInForce, rules } from './scene.js';

const SEED = Number(process.env.NETRULE_TEST_SEED ?? 1);
const SCALE = Number(process.env.NETRULE_TEST_SCALE ?? 1);
/** The policies let this field manager write anything. */
const STORE = { fieldManager: 'store' };
const publication = { mode: 'deny', name: 'floor', operator: { users: [], fieldManagers: [STORE.fieldManager] } };

const BASELINES = {
  'OVN-Kubernetes': network(),
  'a hybrid overlay': network(ovn({ genevePort: 7000, hybridOverlayConfig: {} })),
  OpenShiftSDN: network({ defaultNetwork: { type: 'openshiftsdn' } }),
  'Cilium with its defaults': cilium({ 'cluster-pool-ipv4-cidr': '10.0.0.0/8', 'enable-ipv6': 'false' }),
  'Cilium as it once was': cilium({ ipam: 'kubernetes', tunnel: 'disabled', 'enable-ipv4-masquerade': 'false' }),
  'an IPv4 pool': pool('floor', { cidr: '10.1.0.0/16', blockSize: 26 }),
  'an IPv6 pool': pool('floor', { cidr: 'fd01::/48' }),
};

const CIDRS = ['10.1.0.0/16', '10.0.0.0/8', '10.1.0.1/16', 'fd01::/48', 'FD01:0::/48', 'fd02::/48', '10.1'];
const NUMBERS = [24, 25, 26, 112, 122, 255, 511, 4789, 6081, 7000, 70000];

/** Values at the edges of a field's type, and other spellings of them. */
function valuesOf({ type, encoding }) {
  const plain = { bool: [true, false], int: NUMBERS, object: [{}], enum: [...(type.values ?? []), 'Other'] }[type.kind];
  const values =
    plain ?? (type.kind === 'string' ? ['disabled', 'vxlan'] : type.kind === 'list' && !encoding ? [[]] : CIDRS);
  if (encoding) return [...values.flatMap((value) => [`${value}`, `0${value}`]), '', undefined];
  return [...values, ...(type.ignoreCase ? values.map((value) => value.toLowerCase()) : []), undefined, undefined];
}

/** Seeded edits, most of them to the fields that the floor reads. */
function editsOf(resource, holds) {
  const read = holds.flatMap(({ path, pins }) => [path, ...pins.map((pin) => pin.path)]).map(String);
  const fields = [...fieldsOf(resource.schema)].filter(
    ([path]) => !path.includes(ITEM) && typeAt(resource.schema, path),
  );
  const near = fields.filter(([path]) => read.includes(String(path)));
  const one = fc
    .oneof({ arbitrary: fc.constantFrom(...near), weight: 6 }, fc.constantFrom(...fields))
    .chain(([path, field]) => fc.tuple(fc.constant(path), fc.constantFrom(...valuesOf(field))));
  return fc.array(one, { minLength: 1, maxLength: 2 });
}

function edited(object, { root = 'spec' }, edits) {
  const copy = structuredClone(object);
  for (const [path, value] of edits) setPath(copy, [root, ...path], structuredClone(value));
  return copy;
}

/** The cluster once netrule has accepted `baseline`, and then finds `stored`. */
function clusterOf(resource, baseline, stored) {
  const [accepted, now] = [baseline, stored].map((value) => ({ resource, value }));
  if (resource.guarded)
    return new Cluster(rules, { live: [now], baselines: new Map([[identityOf(now), { accepted }]]) });
  const records = [{ resource, file: 'record', spec: recordOf(baseline), metadata: baseline.metadata }];
  return new Cluster(rules, { live: [now], records, facts: { hostMTU: 1500 } });
}

const errorsIn = (cluster, resource, value) =>
  judgeCluster(cluster, { objects: [{ resource, value }] }).flatMap(({ decision }) => errorsOf(decision));

test.serial('no policy objects to what the engine accepts, and each frozen plain field holds', async (t) => {
  await installOpenCrd(admin, POOL, { namespaced: false });
  for (const [title, baseline] of Object.entries(BASELINES)) {
    const resource = rules.resourceOf(baseline)!;
    const floor = resourceFloor(clusterOf(resource, baseline, baseline), resource);
    const { policy, binding } = policyOf(floor, publication);
    for (const object of [policy, binding]) await admin.create(object);
    await policiesInForce();

    const denied = new Set();
    const edits = editsOf(resource, floor.holds);
    // The stored object moves on while the policy stays as it is. One of many objects relies on a newer policy for that.
    const drifts = floor.except || !resource.singleton ? [] : fc.sample(edits, { seed: SEED, numRuns: 8 * SCALE });
    for (const [round, drift] of [[], ...drifts].entries()) {
      const stored = await admin
        .update(
          refOf(baseline),
          (live) => ({ ...edited(baseline, resource, drift), metadata: live?.metadata ?? baseline.metadata }),
          STORE,
        )
        .catch(() => undefined);
      if (!stored) continue;
      const cluster = clusterOf(resource, baseline, stored);
      const trials = fc.sample(edits, { seed: SEED + round + 1, numRuns: round === 0 ? 120 * SCALE : 10 });
      const proposals = [
        { ...baseline, metadata: stored.metadata },
        ...trials.map((each) => edited(stored, resource, each)),
      ];
      for (const proposal of proposals) {
        const [, rule] = /ValidatingAdmissionPolicy .* denied request: ([\w.]+): /.exec(await denialOf(proposal)) ?? [];
        if (!rule) continue;
        denied.add(rule);
        t.notDeepEqual(
          errorsIn(cluster, resource, proposal),
          [],
          `${title}: ${rule} on ${JSON.stringify({ stored, proposal })}`,
        );
      }
    }
    const held = floor.holds
      .filter(({ path }) => resource.singleton || path[0] in baseline.spec)
      .map(({ rule }) => rule.id);
    t.log(`${title}: ${held.join(', ')}`);
    t.true(held.length > 0);
    t.deepEqual([...denied].sort(), held.sort(), title);
    for (const object of [binding, policy, baseline]) await admin.delete(refOf(object));
  }
});

for (const title of ['OVN-Kubernetes', 'Cilium with its defaults', 'an IPv4 pool'])
  test.serial(
    `${title}: a waiver that is used up stays so while netrule is down, until it is added again`,
    async (t) => {
      await installOpenCrd(admin, POOL, { namespaced: false });
      const plain = BASELINES[title];
      const resource = rules.resourceOf(plain)!;
      const [id, path, value] = {
        Network: ['ovn.overlay.genevePort', ['defaultNetwork', 'ovnKubernetesConfig', 'genevePort'], 7001],
        ConfigMap: ['guarded.cilium.ipam', ['ipam'], 'kubernetes'],
        IPPool: ['guarded.calico.cidr', ['cidr'], '10.2.0.0/16'],
      }[plain.kind];
      const waiving = (object) => ({
        ...object,
        metadata: { ...object.metadata, annotations: { 'netrule.io/waive': id } },
      });
      const stored = await admin.create(waiving(plain), STORE);
      const { policy, binding } = policyOf(resourceFloor(clusterOf(resource, stored, stored), resource), publication);
      for (const object of [policy, binding]) await admin.create(object);
      t.teardown(() => Promise.all([binding, policy, plain].map((object) => admin.delete(refOf(object)))));
      await policiesInForce();

      t.regex(await denialOf(edited(stored, resource, [[path, value]])), /Policy .* denied .* already named this rule/);
      const bare = await admin.patch(refOf(plain), { metadata: { annotations: null } });
      t.notRegex(await denialOf(edited(bare, resource, [[path, value]])), /already named this rule|^$/);
      t.falsy(await denialOf(waiving(edited(bare, resource, [[path, value]]))));
    },
  );
