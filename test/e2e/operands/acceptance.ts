/** The real API server takes every rendered object, with strict field validation. */
import test from 'ava';
import uniq from 'lodash/uniq.js';
import uniqBy from 'lodash/uniqBy.js';
import { identify } from '../../../src/render/manifest.js';
import { groupOf } from '../../../src/values/api-version.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { admin, apply, crdsIn, installCrd, OUR_CRDS, RENDERED } from './scene.js';

const UPSTREAM_CRDS = crdsIn('../shared/upstream/crds');

const objects = uniqBy(
  RENDERED.flatMap((variant) => variant.objects),
  (object) => JSON.stringify(object),
);
const defines = ({ spec }, { apiVersion, kind }) => spec.group === groupOf(apiVersion) && spec.names.kind === kind;
const usedOf = (crds) => crds.filter((crd) => objects.some((object) => defines(crd, object)));

/** Dry runs, so that each is judged as a new object, and no webhook takes effect. */
async function refusals(candidates) {
  const refused = [];
  for (const object of candidates) {
    await apply(object, { dryRun: true }).catch((error) => refused.push(`${identify(object)}: ${error.message}`));
  }
  return refused;
}

/** Shows that the checks are strict. */
async function refusesMisspelt(kind) {
  const object = objects.find((each) => each.kind === kind);
  return (await refusals([{ ...object, spec: { ...object.spec, misspelt: 1 } }])).join().includes('misspelt');
}

test.serial('every object is accepted, on our CRDs', async (t) => {
  const namespaces = uniq(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
  await Promise.all(namespaces.map((name) => createNamespace(admin, name)));

  // The kinds that other operators define are checked only as far as their metadata.
  const optional = RENDERED.flatMap(({ facts }) => facts?.apis ?? []);
  const foreign = uniqBy(
    objects.filter(({ apiVersion }) => optional.includes(apiVersion)),
    'kind',
  );
  await Promise.all(
    foreign.map((object) => installOpenCrd(admin, object, { namespaced: 'namespace' in object.metadata })),
  );

  const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  t.deepEqual(await refusals(crds), []);
  await Promise.all(usedOf(uniqBy([...OUR_CRDS, ...crds], 'metadata.name')).map(installCrd));
  t.deepEqual(await refusals(objects.filter((object) => !crds.includes(object))), []);
  t.true(await refusesMisspelt('DaemonSet'));
});

(UPSTREAM_CRDS.length > 0 ? test.serial : test.serial.skip)(
  "every object is accepted, on upstream's CRDs",
  async (t) => {
    const crds = usedOf(UPSTREAM_CRDS);
    await Promise.all(crds.map(installCrd));
    t.true(await refusesMisspelt('OperatorPKI'));
    t.deepEqual(await refusals(objects.filter((object) => crds.some((crd) => defines(crd, object)))), []);
  },
);
