/** The ways in which people keep a network, expanded by the real helm and kustomize. Each edit must be found at its line. */
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { stringify } from 'yaml';
import {
  application,
  chart,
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
  under,
} from '../support/repository.js';

const test = HELM && KUSTOMIZE ? ava : ava.skip;

const ROOT = { 'clusters/east/net.yaml': fluxKustomization('net', './net') };
const release = (more, version) => documents(helmRepository(), helmRelease(more, version));
const configMap = (name, data) => object('v1', 'ConfigMap', name, { data });
const published = (helm) => ({
  repoURL: 'https://charts.example.test',
  chart: 'cilium',
  targetRevision: '1.18.0',
  helm,
});
const replacing = (path, value, kind) => ({ target: { kind }, patch: stringify([{ op: 'add', path, value }]) });
const applicationSet = (generators, { spec }, more) =>
  object('argoproj.io/v1alpha1', 'ApplicationSet', 'all', {
    spec: { generators, template: { metadata: { name: 'cilium' }, spec }, ...more },
  });
const helmCharts = (more) => ({
  helmCharts: [{ name: 'cilium', repo: 'https://charts.example.test', version: '1.18.0', ...more }],
});

/** Each gives the files for an IPAM mode. */
const LAYOUTS = {
  'a patch of a Flux Kustomization': (mode) => ({
    'clusters/east/net.yaml': fluxKustomization('net', './net', {
      targetNamespace: 'kube-system',
      patches: [replacing('/spec/values', ipam(mode), 'HelmRelease')],
    }),
    'net/release.yaml': release(),
  }),
  'a component of a Flux Kustomization': (mode) => ({
    'clusters/east/net.yaml': fluxKustomization('net', './net', { components: ['../mode'] }),
    'net/release.yaml': release({ values: { debug: true } }),
    'mode/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      patches: [{ path: 'patch.yaml', target: { kind: 'HelmRelease' } }],
    },
    'mode/patch.yaml': object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'any', { spec: { values: ipam(mode) } }),
  }),
  'a variable from an env file in a folder of its own': (mode) => ({
    'clusters/east/all.yaml': documents(
      fluxKustomization('settings', './settings'),
      fluxKustomization('net', './net', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } }),
    ),
    'settings/kustomization.yaml': {
      configMapGenerator: [{ name: 'settings', envs: ['east.env'], options: { disableNameSuffixHash: true } }],
    },
    'settings/east.env': `ZONE=a\nMODE=${mode}\n`,
    'net/release.yaml': release({ values: ipam('${MODE:=multi-pool}') }),
  }),
  'valuesFrom with a targetPath, and a chartRef in another folder': (mode) => ({
    'clusters/east/all.yaml': documents(fluxKustomization('sources', './sources'), fluxKustomization('net', './net')),
    'sources/cni.yaml': object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'cni', {
      spec: { url: 'oci://charts.example.test/cilium', ref: { semver: '1.18.x' } },
    }),
    'net/mode.yaml': configMap('mode', { mode }),
    'net/release.yaml': object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'network', {
      spec: {
        chartRef: { kind: 'OCIRepository', name: 'cni' },
        valuesFrom: [{ kind: 'ConfigMap', name: 'mode', valuesKey: 'mode', targetPath: 'ipam.mode' }],
      },
    }),
  }),
  'a post-renderer': (mode) => ({
    ...ROOT,
    'net/release.yaml': release({
      postRenderers: [{ kustomize: { patches: [replacing('/data/ipam', mode, 'ConfigMap')] } }],
    }),
  }),
  'a chart of the repository that Flux installs': (mode) => ({
    ...ROOT,
    ...under('charts/network', chart('0.1.0', mode)),
    'net/release.yaml': object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'cni', {
      spec: {
        chart: { spec: { chart: './charts/network', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } },
      },
    }),
  }),
  'a folder that flux bootstrap made': (mode) => ({
    'fleet/east/flux-system/gotk-sync.yaml': fluxKustomization('flux-system', './fleet/east'),
    'fleet/east/flux-system/kustomization.yaml': { resources: ['gotk-sync.yaml'] },
    'fleet/east/cilium.yaml': release({ values: { debug: true, ...ipam(mode) } }),
  }),
  'a parameter of an Application below an app of apps': (mode) => ({
    'root.yaml': application('root', { path: 'apps', directory: { recurse: true } }),
    'apps/net/cilium.yaml': application(
      'cilium',
      published({ values: stringify(ipam('multi-pool')), parameters: [{ name: 'ipam.mode', value: mode }] }),
    ),
  }),
  'the values text of an Application': (mode) => ({
    'cilium.yaml': application('cilium', published({ values: stringify({ debug: true, ...ipam(mode) }) })),
  }),
  'an element of a list generator': (mode) => ({
    'set.yaml': applicationSet(
      [
        {
          list: {
            elements: [
              { name: 'east', mode: 'multi-pool' },
              { name: 'west', mode },
            ],
          },
        },
      ],
      application('', published({ valuesObject: ipam('{{ .mode }}') }), { name: '{{ .name }}' }),
      { goTemplate: true },
    ),
  }),
  'a file of a git generator in a matrix': (mode) => ({
    'set.yaml': applicationSet(
      [{ matrix: { generators: [{ git: { files: [{ path: 'sites/*/site.json' }] } }, { clusters: {} }] } }],
      application('', published({ valuesObject: ipam('{{net.mode}}') }), { name: '{{path.basename}}' }),
    ),
    'sites/east/site.json': { net: { mode } },
  }),
  'a wrapper chart that a git generator finds': (mode) => ({
    'set.yaml': applicationSet(
      [{ git: { directories: [{ path: 'system/*' }] } }],
      application('', { path: '{{path}}' }),
    ),
    'system/net/Chart.yaml': {
      apiVersion: 'v2',
      name: 'net',
      version: '0.0.0',
      dependencies: [
        { name: 'cilium', version: '1.18.0', repository: 'https://charts.example.test' },
        { name: 'blog', version: '1.0.0', repository: 'https://charts.example.test' },
      ],
    },
    'system/net/values.yaml': { cilium: ipam(mode) },
  }),
  'an Application that a chart renders': (mode) => ({
    'root.yaml': application('root', { path: 'apps' }),
    'apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '0.0.0' },
    'apps/values.yaml': { mode },
    'apps/templates/cilium.yaml': application('cilium', published({ valuesObject: ipam('{{ .Values.mode }}') })),
  }),
  'valuesInline of helmCharts': (mode) => ({
    'net/kustomization.yaml': helmCharts({ valuesFile: 'values.yaml', valuesInline: ipam(mode) }),
    'net/values.yaml': ipam('multi-pool'),
  }),
  'a patch over helmCharts': (mode) => ({
    'net/kustomization.yaml': { ...helmCharts(), patches: [{ path: 'patch.yaml' }] },
    'net/patch.yaml': configMap('cilium-config', { ipam: mode }),
  }),
  'the HelmChartConfig of a k3s HelmChart': (mode) => ({
    'manifests/chart.yaml': object('helm.cattle.io/v1', 'HelmChart', 'cilium', {
      spec: { chart: 'cilium', version: '1.18.0', valuesContent: stringify(ipam('multi-pool')) },
    }),
    'manifests/config.yaml': object('helm.cattle.io/v1', 'HelmChartConfig', 'cilium', {
      spec: { valuesContent: stringify(ipam(mode)) },
    }),
  }),
  'a variable of netrule.yaml': (mode) => ({
    'netrule.yaml': { clusters: { east: { paths: ['net'], variables: { MODE: mode } } } },
    'net/release.yaml': release({ values: ipam('${MODE}') }),
  }),
};

/** The line that the one error points at. */
function lineOf({ folder }, stdout) {
  const errors = [JSON.parse(stdout)]
    .flat()
    .flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'error'));
  return errors.map(({ location: { file, line } }) =>
    readFileSync(join(folder, file), 'utf8').split('\n')[line - 1]?.trim(),
  );
}

for (const [name, filesFor] of Object.entries(LAYOUTS))
  test(`an unsafe edit is found in ${name}`, async (t) => {
    const repo = repository(t, filesFor('cluster-pool'));
    const { status, stdout, output } = await repo.check(filesFor('kubernetes'), '--format json');
    t.is(status, 1, output);
    t.regex(lineOf(repo, stdout).join('\n'), /^.*kubernetes"?$/, output);
  });

test('a new default points at the version, and one of several edits at its own value', async (t) => {
  const repo = repository(t, { ...ROOT, 'net/release.yaml': release({ values: { debug: false } }) });
  const lineAfter = async (values, version) =>
    lineOf(repo, (await repo.check({ 'net/release.yaml': release({ values }, version) }, '--format json')).stdout);
  t.deepEqual(await lineAfter({ debug: true }, '1.19.0'), ['version: 1.19.0']);
  t.deepEqual(await lineAfter({ debug: true, ipam: { ranges: ['10.41.0.0/16'] } }), ['ranges:']);
});

const CALICO = (name, cidr) => object('crd.projectcalico.org/v1', 'IPPool', name, { spec: { cidr } });
const folderOf = (name, content) =>
  under(name, { 'kustomization.yaml': { resources: ['all.yaml'] }, 'all.yaml': content });

test('kustomizations that hold different kinds are one cluster, unless their paths name two', async (t) => {
  const clustersOf = async (first, second) => {
    const repo = repository(t, {
      ...folderOf(first, CALICO('pods', '10.48.0.0/16')),
      ...folderOf(second, pool('lan', '192.0.2.0/28')),
    });
    return JSON.parse((await repo.run('. --format json')).stdout).map(({ cluster }) => cluster);
  };
  t.deepEqual(await clustersOf('calico', 'metallb'), ['.', '.']);
  t.deepEqual(await clustersOf('calico/overlays/prod', 'metallb/overlays/prod'), Array(2).fill('calico/overlays/prod'));
  t.deepEqual(await clustersOf('clusters/east', 'clusters/west'), ['clusters/east', 'clusters/west']);
});

test('a node’s config joins the only cluster, and is followed when it moves', async (t) => {
  const config = (range) => ({ 'cluster-cidr': range, 'service-cidr': '10.43.0.0/16' });
  const repo = repository(t, {
    ...ROOT,
    'net/release.yaml': release(),
    'nodes/k3s/config.yaml': config('10.40.0.0/16'),
  });
  renameSync(join(repo.folder, 'nodes'), join(repo.folder, 'hosts'));
  const { status, output } = await repo.check({ 'hosts/k3s/config.yaml': config('10.44.0.0/16') });
  t.is(status, 1);
  t.regex(output, /of clusters\/east\)\nhosts\/k3s\/config.yaml:1:15: error/);
});

test('a folder that moved is the same cluster', async (t) => {
  const site = (name, cidr) => folderOf(`clusters/${name}`, CALICO('pods', cidr));
  const repo = repository(t, {
    ...site('a', '10.48.0.0/16'),
    ...site('b', '10.49.0.0/16'),
    ...site('c', '10.50.0.0/16'),
  });
  renameSync(join(repo.folder, 'clusters/a'), join(repo.folder, 'clusters/z'));
  renameSync(join(repo.folder, 'clusters/b'), join(repo.folder, 'clusters/y'));
  t.like(await repo.check(), { status: 0 });
  const { status, output } = await repo.check(site('z', '10.51.0.0/16'));
  t.is(status, 1);
  t.regex(output, /clusters\/z\/all.yaml:\d+[^]*from 10.48.0.0\/16 to 10.51.0.0\/16/);
});

test('only the cluster that a change reaches is rendered, and a change that reaches none needs no program', async (t) => {
  const site = (name, debug) => ({
    [`clusters/${name}/net.yaml`]: fluxKustomization('net', `./net/${name}`),
    [`net/${name}/release.yaml`]: release({ values: { debug } }),
  });
  const blog = (replicas) => ({
    'net/east/blog.yaml': object('apps/v1', 'Deployment', 'blog', { spec: { replicas } }),
  });
  const repo = repository(t, { ...site('east', false), ...site('west', false), ...blog(1) });
  const quiet = await repo.check({ ...blog(2), LICENSE: 'none' }, '--format markdown', { PATH: process.env.PATH });
  t.like(quiet, { status: 0, output: 'netrule: nothing changes for the network.\n' });
  const { stdout } = await repo.check(site('west', true), '--format json');
  t.deepEqual([...new Set([JSON.parse(stdout)].flat().map(({ cluster }) => cluster))], ['clusters/west']);
});

test('a branch that is only behind is not blamed, and annotations start at the top', async (t) => {
  const repo = repository(t, folderOf('net', CALICO('pods', '10.48.0.0/16')));
  repo.git('branch', 'topic');
  repo.write(folderOf('net', CALICO('pods', '10.49.0.0/16')));
  repo.commit();
  repo.git('checkout', '--quiet', 'topic');
  t.like(await repo.run('--against-git main'), { status: 0 });
  repo.write(folderOf('net', CALICO('pods', '10.50.0.0/16')));
  t.regex(
    (await repo.run('--against-git main --format github', { cwd: 'net' })).stdout,
    /^::error file=net\/all.yaml,line=6.*10\.48\.0\.0/m,
  );
});
