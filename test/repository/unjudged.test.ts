/** Never green on what changed and was not judged, and never red on what did not change. */
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ava from 'ava';
import { cilium } from '../support/admission.js';
import { folderWith } from '../support/command.js';
import {
  documents,
  fluxKustomization,
  HELM,
  helmRelease,
  helmRepository,
  ipam,
  KUSTOMIZE,
  object,
  pool,
  repository,
} from '../support/repository.js';

const test = HELM && KUSTOMIZE ? ava : ava.skip;

const release = (more, version) => ({ 'net/release.yaml': documents(helmRepository(), helmRelease(more, version)) });
const root = (more) => ({ 'clusters/east/net.yaml': fluxKustomization('net', './net', more) });
const lan = (...more) => ({ 'net/pool.yaml': pool('lan', '192.0.2.0/28', ...more) });
const secret = (stringData) => object('v1', 'Secret', 'private', { stringData });

test('a chart that is not at hand fails a change to its release, and is a warning for a network change beside it', async (t) => {
  const repo = repository(t, { ...root(), ...release({}, '1.7.0'), ...lan() });
  const beside = await repo.check(lan('192.0.2.32/28'));
  t.is(beside.status, 0);
  t.regex(beside.output, /net\/release.yaml:\d+: warning.*cilium 1.7.0 is needed to judge the change.*--offline/);
  t.like(await repo.check({}, '--strict'), { status: 1 });
  t.like(
    await repo.check(
      { ...lan(), 'net/role.yaml': object('rbac.authorization.k8s.io/v1', 'Role', 'reader') },
      '--strict',
    ),
    { status: 0 },
  );
  const { status, output } = await repo.check(release({ values: { debug: true } }, '1.7.0'));
  t.is(status, 2);
  t.regex(output, /net\/release.yaml:\d+: error.*has changed[^]*help: +put cilium-1.7.0.tgz/);
  t.regex((await repo.check(release({}, '1.18.0'))).output, /error.*the earlier version of the release cilium/);
});

test('a release that helm refuses fails without its values, and its repair passes', async (t) => {
  const repo = repository(t, { ...root(), ...release() });
  const { status, output } = await repo.check(release({ values: { token: 'hunter2' } }));
  t.is(status, 2);
  t.regex(output, /the token … is too short/);
  repo.commit();
  const repair = await repo.check(release());
  t.is(repair.status, 0);
  t.regex(repair.output, /warning.*the earlier version/);
});

test('helm is asked for only when a chart is to be rendered', async (t) => {
  const repo = repository(t, { ...root(), ...release() });
  const { status, output } = await repo.run(`. --charts ${repo.charts}`, { PATH: join(dirname(KUSTOMIZE), 'none') });
  t.is(status, 2);
  t.regex(output, /helm is not on the PATH[^]*helm.sh/);
  t.like(await repo.run('. --exclude net/release.yaml', { PATH: '' }), { status: 2 });
  repo.write(lan());
  t.like(await repo.run('. --exclude net/release.yaml', { PATH: '' }), { status: 0 });
});

test('without helm, an edit beside an unchanged release is not accepted', async (t) => {
  const repo = repository(t, { ...root(), ...release(), ...lan() });
  const old = folderWith(t, { ...root(), ...release(), ...lan() });
  const check = (env = {}) => repo.run(`. --applied ${old} --offline --charts ${repo.charts}`, env);
  t.like(await check({ PATH: '' }), { status: 0 });
  repo.write({ 'net/pool.yaml': pool('lan', '10.40.3.0/28') });
  t.regex((await check()).output, /error\[guarded.metallb.pods\]/);
  const { status, output } = await check({ PATH: '' });
  t.is(status, 2);
  t.regex(output, /the release cilium.* is needed to judge the change.*helm is not on the PATH/);
});

test('a variable with no value is unknown, and a change to an encrypted one is a warning', async (t) => {
  const variables = (ciphertext) => ({
    'clusters/east/private.yaml': secret({ RANGE: `ENC[AES256_GCM,data:${ciphertext},type:str]` }),
  });
  const repo = repository(t, {
    ...root({ postBuild: { substituteFrom: [{ kind: 'Secret', name: 'private' }] } }),
    ...variables('one'),
    ...lan('${RANGE}', '${ELSEWHERE}'),
  });
  const first = await repo.run('.');
  t.is(first.status, 0, first.output);
  t.notRegex(first.output, /error/);
  const { status, output } = await repo.check(variables('two'), '--strict');
  t.is(status, 1);
  t.regex(output, /private.yaml:\d+: warning.*spec.addresses\[1\] of the IPAddressPool lan has changed/);
  t.notRegex(output, /error|ELSEWHERE/);
});

test('an edit that cannot be judged for a variable’s sake is a warning, and other edits are not', async (t) => {
  const config = (more) => ({
    'net/cilium.yaml': cilium({ 'enable-ipv6': 'false', 'cluster-pool-ipv4-cidr': '10.${SITE}.0.0/16', ...more }),
  });
  const variables = root({ postBuild: { substituteFrom: [{ kind: 'Secret', name: 'private' }] } });
  const repo = repository(t, { ...variables, ...config() });
  t.like(await repo.check(config({ debug: 'true' }), '--strict'), { status: 0 });
  const mask = await repo.check(config({ 'cluster-pool-ipv4-mask-size': '25' }), '--strict');
  t.is(mask.status, 1);
  t.regex(mask.output, /cilium.yaml:\d+:\d+: warning.*mask-size has changed.*it needs data.cluster-pool-ipv4-cidr/);
  const narrowed = await repo.check(config({ 'cluster-pool-ipv4-cidr': '10.${SITE}.0.0/18' }));
  t.regex(narrowed.output, /^partly judged\n[^]*warning.*cluster-pool-ipv4-cidr.* has changed/);
});

test('adding a HelmChartConfig for a plugin that comes with the distribution is a warning', async (t) => {
  const config = (name, values) => ({
    [`manifests/${name}.yaml`]: object('helm.cattle.io/v1', 'HelmChartConfig', name, { spec: { values } }),
  });
  const repo = repository(t, lan());
  t.like(await repo.check(config('traefik', { replicas: 2 }), '--strict'), { status: 0 });
  const added = await repo.check(config('cilium', ipam('kubernetes')));
  t.regex(added.output, /cilium.yaml:\d+: warning.*HelmChartConfig cilium has changed.*the distribution/);
  repo.commit();
  // RKE2 numbers some charts only as pre-releases.
  renameSync(join(repo.charts, 'cilium-1.19.0'), join(repo.charts, 'cilium-v1.19.0-build1'));
  rmSync(join(repo.charts, 'cilium-1.18.0'), { recursive: true });
  t.like(await repo.check(config('cilium', { ...ipam('kubernetes'), debug: true }), '--strict'), { status: 0 });
});

test('a change to encrypted values is a warning', async (t) => {
  const values = (ciphertext) => ({
    'net/private.yaml': secret({ 'values.yaml': `ENC[AES256_GCM,data:${ciphertext}]` }),
  });
  const repo = repository(t, {
    ...root(),
    ...values('one'),
    ...release({ valuesFrom: [{ kind: 'Secret', name: 'private' }] }),
  });
  t.notRegex((await repo.check(lan())).output, /input.unjudged/);
  t.regex(
    (await repo.check(values('two'))).output,
    /warning\[input.unjudged\]: the Secret private for the release cilium has changed/,
  );
});

test('what is unrelated and broken stops nothing', async (t) => {
  const repo = repository(t, {
    ...root(),
    ...release(),
    'net/kustomization.yaml': {
      resources: ['release.yaml', 'broken.yaml', 'https://git.example.test/far//base?ref=v1'],
      generators: ['plugin.yaml'],
      patches: [{ path: 'patch.yaml' }],
    },
    'net/broken.yaml': 'kind: Role\n\trules: [',
    'net/patch.yaml': object('apps/v1', 'Deployment', 'far', { spec: { replicas: 2 } }),
    'net/plugin.yaml': object('viaduct.ai/v1', 'ksops', 'secrets', { files: ['secret.enc.yaml'] }),
    'blog/kustomization.yaml': { resources: ['missing.yaml'] },
    'ansible/pool.yaml': 'apiVersion: metallb.io/v1beta1\nkind: IPAddressPool\n{% for each in pools %}\n',
  });
  symlinkSync('nowhere', join(repo.folder, 'dangling.yaml'));
  t.like(await repo.check(release({ values: { debug: true } }), '--strict'), { status: 0 });
  t.like(await repo.check(release({ values: ipam('kubernetes') })), { status: 1 });
});

test('a changed template, and changed values that nothing uses, are warnings', async (t) => {
  const files = (mode) => ({
    'ansible/pool.yaml.j2': `apiVersion: metallb.io/v1beta1\nkind: IPAddressPool\n{% if ${mode} %}\n`,
    'terraform/cilium/values.yaml': ipam(mode),
  });
  const { status, output } = await repository(t, files('cluster-pool')).check(files('kubernetes'));
  t.is(status, 0);
  t.regex(output, /^ansible\/pool.yaml.j2: warning.*template/m);
  t.regex(output, /^terraform\/cilium\/values.yaml: warning.*--chart/m);
});

test('a file that a kustomization still names cannot be deleted unseen', async (t) => {
  const repo = repository(t, { ...lan(), 'net/kustomization.yaml': { resources: ['pool.yaml'] } });
  rmSync(join(repo.folder, 'net/pool.yaml'));
  const { status, output } = await repo.check();
  t.is(status, 2);
  t.regex(output, /net\/kustomization.yaml:2: error.*pool.yaml/);
});

test('a bump of a submodule is judged, and fails if the submodule cannot be read', async (t) => {
  const values = (mode) => ({ 'release.yaml': release({ values: ipam(mode) })['net/release.yaml'] });
  const [inner, repo] = [repository(t, values('cluster-pool')), repository(t, root())];
  repo.git('submodule', 'add', inner.folder, 'net');
  repo.commit();
  inner.write(values('kubernetes'));
  inner.commit();
  repo.git('submodule', 'update', '--remote');
  t.regex((await repo.check()).output, /^net\/release.yaml:\d+:\d+: error.*ipam/m);
  repo.git('add', 'net');
  repo.git('submodule', 'deinit', '--force', 'net');
  const { status, output } = await repo.check();
  t.is(status, 2);
  t.regex(output, /the submodule net has changed[^]*git submodule update/);
});

test('netrule.yaml excludes paths, but not in the change that adds the exclusion', async (t) => {
  const repo = repository(t, { ...root(), ...release() });
  const hidden = (mode) => ({ ...release({ values: ipam(mode) }), 'netrule.yaml': { exclude: ['net/**'] } });
  t.like(await repo.check(hidden('kubernetes')), { status: 1 });
  repo.commit();
  t.like(await repo.check(hidden('cluster-pool')), { status: 0 });
  t.regex((await repo.check({ 'netrule.yaml': { cluster: {} } })).output, /netrule.yaml:1:1: there is no such setting/);
});

test('a missing --- does not hide the second object', async (t) => {
  const joined = documents(object('v1', 'ServiceAccount', 'lb'), pool('lan', '192.0.2.0/28')).replace('---\n', '');
  const { status, output } = await repository(t, {}).check({ 'all.yaml': joined });
  t.is(status, 2);
  t.regex(output, /all.yaml:5:1: duplicate key/);
});

test('a no-break space hides neither a Flux Kustomization nor the files of a kustomization', async (t) => {
  const pasted = (text) => text.replace(': ', ':\u00a0');
  for (const files of [
    { 'clusters/east/net.yaml': pasted(documents(fluxKustomization('net', './net'))) },
    { 'net/kustomization.yaml': pasted('resources: [pool.yaml]\n') },
  ]) {
    const { status, output } = await repository(t, { ...lan(), ...files }).run('.');
    t.is(status, 2, output);
    t.regex(output, /no-break/);
  }
});
