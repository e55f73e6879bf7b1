/** The shared cases, sent to a real API server. A denial counts only if it names a rule that the engine names. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import groupBy from 'lodash/groupBy.js';
import isEqual from 'lodash/isEqual.js';
import once from 'lodash/once.js';
import partition from 'lodash/partition.js';
import uniqBy from 'lodash/uniqBy.js';
import { parseAllDocuments } from 'yaml';
import { admitted } from '../../src/admission/policy.js';
import { judgeCluster } from '../../src/change/cluster.js';
import { identityOf, specIn } from '../../src/change/identity.js';
import { errorsOf } from '../../src/change/judge.js';
import { readAdmission } from '../../src/cli/admission-status.js';
import { keyOf, refOf } from '../../src/kube/objects.js';
import { clusterController, LiveCluster } from '../../src/operator/cluster/live-cluster.js';
import { trimmed } from '../../src/operator/cluster/objects.js';
import { MEASURED_FACTS } from '../../src/operator/facts/host-mtu.js';
import { PackLoader } from '../../src/operator/facts/packs.js';
import { webhookController } from '../../src/operator/webhook/controller.js';
import { MOST_LISTED } from '../../src/report/summary.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { answerProbe } from '../../tools/local-cluster.js';
import { crowd, pool } from '../support/admission.js';
import { installOpenCrd } from '../support/cluster.js';
import { CASES as CONFORMANCE } from '../support/conformance.js';
import { eventually } from '../support/eventually.js';
import { ADDONS_RECORD, RECORD } from '../support/operator.js';
import { admin, denialOf, plane, rules, serveKinds, startGuard, upstream } from './guard/scene.js';

const APPLY = { fieldManager: 'test', force: true };
const INFRASTRUCTURE = { apiVersion: 'config.openshift.io/v1', kind: 'Infrastructure' };
const ENGINE = 'denied the request: ';

/** Runs the webhook without the policies, which would speak first, and without baselines that would outlast a case. */
async function startWebhook(t) {
  const live = new LiveCluster(new PackLoader(rules));
  const options = { admission: 'deny', guardOnly: true } as const;
  await startGuard(t, 'deny', { controllers: [clusterController(live, options), webhookController(live, options)] });
  await eventually(async () => (await readAdmission(admin, 'default')).webhook === 'answers');
  return live;
}

const known = (value) => ({ resource: rules.resourceOf(value), value });
const until = (live, holds) => eventually(() => holds(live.current()), { intervalMs: 5 });

/** Compares admission with the judge on the same cluster. Gives the verdict, unless the API server refuses the object. */
async function verdictOn(t, live, name, { object, removed }) {
  const proposal = { [removed ? 'removed' : 'objects']: [known(object)], stale: MEASURED_FACTS };
  const errors = judgeCluster(live.current(), proposal).flatMap(({ decision }) => errorsOf(decision));
  const denial = removed
    ? await admin.delete(refOf(object), { dryRun: true }).then(() => '', String)
    : await denialOf(object);
  if (denial && !denial.includes(ENGINE)) return undefined;
  const named = denial ? denial.split(ENGINE)[1].match(/^[\w.]+(?=: )/gm) : [];
  t.deepEqual(
    named,
    errors.slice(0, MOST_LISTED).map(({ rule }) => rule),
    name,
  );
  return denial ? 'rejected' : 'accepted';
}

async function sendConformance(t, live, cases) {
  const verdicts = new Map();
  // Two of the addons' facts come from other objects, which a case does not give.
  const sendable = cases.filter(({ facts }) => !facts.network);
  for (const group of Object.values(
    groupBy(sendable, ({ config, applied, facts }) => JSON.stringify([config.kind, applied, facts])),
  )) {
    const [{ config, applied, facts }] = group;
    const { apiVersion, kind, ...metadata } = config.kind === 'Network' ? RECORD : ADDONS_RECORD;
    const record = { apiVersion, kind, metadata, data: { applied: JSON.stringify(applied) } };
    if (applied) await admin.create(record);
    await answerProbe(plane, facts.hostMTU ?? 1500);
    const type = facts.platform ?? 'None';
    await admin.apply(
      { ...INFRASTRUCTURE, metadata: { name: 'cluster' }, status: { platformStatus: { type } } },
      APPLY,
    );
    await until(
      live,
      ({ records, facts: { hostMTU, platform } }) =>
        isEqual(
          records.map(({ spec }) => spec),
          applied ? [applied] : [],
        ) &&
        hostMTU === (facts.hostMTU ?? 1500) &&
        platform === type,
    );
    for (const each of group) verdicts.set(each, await verdictOn(t, live, each.name, { object: each.config }));
    await admin.delete(refOf(record));
  }
  await until(live, ({ records }) => records.length === 0);
  return verdicts;
}

const ADMITTED = admitted(rules);
const isJudged = (object) => ADMITTED.includes(rules.resourceOf(object));

/** The objects of one version of a case. Calico's API server shows its CRDs under another group, and is not here. */
function objectsIn(files, version) {
  const documents = Object.entries(files)
    .filter(([path]) => path.startsWith(version))
    .flatMap(([, file]) =>
      typeof file === 'string' ? parseAllDocuments(file, { version: '1.1' }).map((each) => each.toJS()) : [file],
    );
  return documents
    .flatMap((document) => document?.items ?? [document])
    .map((object) => {
      const apiVersion = object?.apiVersion?.replace('projectcalico.org/v3', 'crd.projectcalico.org/v1');
      const namespace =
        object?.metadata?.namespace ??
        (isJudged(object) && known(object).resource.namespaced ? 'kube-system' : undefined);
      return { ...object, apiVersion, metadata: { ...object?.metadata, namespace } };
    });
}

const idOf = (object) => `${object.kind} ${keyOf(object.metadata)}`;

/** A case that does not give its namespace takes it for granted that the namespace suits its objects. */
async function provideNamespace(name) {
  const labels = { 'k8s.ovn.org/primary-user-defined-network': '' };
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
  if (!(await admin.get(refOf(namespace)))) await admin.create(namespace);
}

/** Stores an object past admission, or deletes it, and waits until netrule has seen that. Says whether it could. */
async function settle(live, object, removed = false) {
  if (object.metadata.namespace) await provideNamespace(object.metadata.namespace);
  const before = live.current();
  const write = removed
    ? upstream.delete(refOf(object))
    : upstream.update(refOf(object), (old) => ({
        ...object,
        metadata: { ...object.metadata, uid: old?.metadata.uid },
      }));
  const result = await write.then(
    (value) => ({ value }),
    () => undefined,
  );
  if (!result) return false;
  if (isJudged(object)) {
    const identity = identityOf(known(object));
    await until(live, ({ stored }) =>
      removed ? !stored.has(identity) : stored.get(identity) && shows(stored.get(identity), result.value),
    );
  } else {
    const isIt = ({ value }) => idOf(value) === idOf(object);
    const isWatched = rules.readAs(object).some(({ name }) => live.current().listed.has(name));
    // The cluster drops an object that no rule can read, so this wait may run out.
    const isSeen = () => (isWatched ? live.current().live.some(isIt) !== removed : live.current() !== before);
    await eventually(isSeen, { intervalMs: 5, timeoutMs: isWatched ? 5000 : 300 }).catch(() => {});
  }
  return true;
}

const shows = (seen, object) =>
  isEqual(specIn(seen), specIn(seen.resource.guarded ? trimmed(seen.resource, object) : known(object)));

/** Applies a case object by object. It has no verdict if it holds what is no object, or changes what is never delayed. */
async function sendCase(t, live, { name, files, args }) {
  const [before, after] = [objectsIn(files, 'old'), objectsIn(files, 'new')];
  const [judged, context] = partition(after, isJudged);
  const changed = judged.filter((object) => !before.some((old) => isEqual(old, object)));
  const gone = args.includes('old') ? before.filter((old) => !after.some((object) => idOf(object) === idOf(old))) : [];
  const isSendable =
    /^check new\S*( --applied old\S*)?$/.test(args.join(' ')) &&
    [...before, ...after].every((object) => object.kind && object.metadata.name) &&
    gone.every(isJudged) &&
    context.every((object) => before.every((old) => idOf(old) !== idOf(object) || isEqual(old, object))) &&
    // A managed object's baseline is a record, which the conformance cases bring.
    !changed.some((object) => !known(object).resource.guarded && before.length > 0);
  if (!isSendable || changed.length + gone.length === 0) return undefined;

  const verdicts = [];
  for (const object of uniqBy([...before, ...context], idOf))
    if (!(await settle(live, object))) verdicts.push(undefined);
  for (const write of [
    ...changed.map((object) => ({ object })),
    ...gone.map((object) => ({ object, removed: true })),
  ]) {
    verdicts.push(await verdictOn(t, live, name, write));
    await settle(live, write.object, write.removed);
  }
  for (const object of uniqBy([...before, ...after], idOf).filter(({ kind }) => kind !== 'Namespace'))
    await settle(live, object, true);
  return verdicts.includes('rejected') ? 'rejected' : verdicts.includes(undefined) ? undefined : 'accepted';
}

const casesIn = (file) =>
  existsSync(file)
    ? readFileSync(file, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
const WHOLE = [
  ...casesIn(join(PACKAGE_ROOT, 'test/data/guarded.jsonl')),
  ...casesIn(join(PACKAGE_ROOT, 'test/data/cluster.jsonl')),
];

/** Each case that could be sent, with its verdict. */
async function sendAll(t, live, conformance, whole) {
  const verdicts = await sendConformance(t, live, conformance);
  for (const each of whole) verdicts.set(each, await sendCase(t, live, each));
  const sent = [...verdicts].filter(([, verdict]) => verdict);
  const all = conformance.length + whole.length;
  t.log(
    `${sent.length} of ${all} cases were sent, and ${sent.filter(([, verdict]) => verdict === 'rejected').length} denied`,
  );
  t.true(sent.length > all / 2);
  return sent;
}

const prepare = once(async () => {
  await serveKinds();
  await installOpenCrd(admin, INFRASTRUCTURE, { namespaced: false, status: false });
});

test.serial('admission gives the engine’s verdict and rule on every case that it can be sent', async (t) => {
  await prepare();
  const sent = await sendAll(t, await startWebhook(t), CONFORMANCE, WHOLE);
  t.true(sent.length > 450);
  const isExpected = ([{ expect }, verdict]) =>
    [expect].flat().some((each) => (each === 'rejected') === (verdict === 'rejected'));
  // These two end a migration, which is judged on a measurement that only the stored edit starts.
  const measured = ['migration/ovn-raised-before-the-hosts', 'migration/sdn-raised-before-the-hosts'];
  t.deepEqual(
    sent.filter((each) => !isExpected(each)).map(([{ name }]) => name),
    measured,
  );
});

test.serial('so it does among 1,000 pools and 5,000 nodes', async (t) => {
  await prepare();
  await crowd(upstream);
  const live = await startWebhook(t);
  t.regex(await denialOf(pool('late', { cidr: 'fd77:999::/80' })), /guarded.calico.overlap: .*crowd-998/);
  // Among so many objects all the cases take minutes, so only NETRULE_TEST_SCALE sends them.
  const some = (cases, every) => cases.filter((_, at) => process.env.NETRULE_TEST_SCALE || at % every === 0);
  await sendAll(t, live, some(CONFORMANCE, 60), some(WHOLE, 20));
});
