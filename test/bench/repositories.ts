/** `check --against-git` on a generated Flux repository, at one and ten times the size, against `check` of one file. */
import assert from 'node:assert/strict';
import { network } from '../support/judging.js';
import {
  documents,
  fluxKustomization,
  helmRelease,
  helmRepository,
  ipam,
  object,
  pool,
  repository,
  under,
} from '../support/repository.js';
import { numbers } from './cluster.js';
import { median, repeat, report, reportScale, timed } from './measure.js';

const [CLUSTERS, APPS] = [2, 40];

const appRelease = (name, version) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { chart: { spec: { chart: name, version, sourceRef: { kind: 'HelmRepository', name: 'upstream' } } } },
  });

const ciliumOf = (cluster, mode) => ({
  [`network/${cluster}/cilium.yaml`]: documents(helmRepository(), helmRelease({ values: ipam(mode) })),
});

function fleet(apps) {
  const names = numbers(apps).map((at) => `app${at}`);
  const clusters = numbers(CLUSTERS).map((at) => ({
    [`clusters/c${at}/all.yaml`]: documents(
      fluxKustomization('network', `./network/c${at}`, { targetNamespace: 'kube-system' }),
      ...names.map((name) => fluxKustomization(name, `./apps/${name}`)),
    ),
    [`network/c${at}/pool.yaml`]: pool('lan', '192.0.2.0/28'),
    ...ciliumOf(`c${at}`, 'cluster-pool'),
  }));
  const folders = names.map((name) =>
    under(`apps/${name}`, {
      'kustomization.yaml': { resources: ['release.yaml'] },
      'release.yaml': appRelease(name, '1.0.0'),
    }),
  );
  return Object.assign({ '.plain/network.yaml': network() }, ...clusters, ...folders);
}

const timeOf = async (run, status) =>
  median(await repeat(5, () => timed(async () => assert.equal((await run()).status, status))));

export async function run() {
  const scope = { teardown: (remove) => process.once('exit', remove) };
  const rows = [];
  for (const apps of [APPS, 10 * APPS]) {
    const repo = repository(scope, fleet(apps));
    const plain = await timeOf(() => repo.run('.plain/network.yaml'), 0);
    const baseline = { name: 'one file', value: plain };
    const far = await timeOf(() => repo.check({ 'apps/app1/release.yaml': appRelease('app1', '1.0.1') }), 0);
    const near = await timeOf(() => repo.check(ciliumOf('c1', 'kubernetes')), 1);
    report(`${apps} apps: an edit far from the network`, far, 'ms', { baseline, most: 5 * plain });
    report(`${apps} apps: an edit of Cilium's values`, near, 'ms', { baseline, most: 15 * plain });
    rows.push(near);
  }
  reportScale("an edit of Cilium's values", 'ms', rows);
}
