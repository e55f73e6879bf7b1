/** Repositories for tests: the objects that install Cilium's chart, and git around them. */
import { execFile, execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { findProgram } from '../../tools/control-plane/programs.js';
import { chart, HELM } from './chart.js';
import { folderWith, NETRULE, writeFiles } from './command.js';

export { chart, HELM };
export const KUSTOMIZE = await findProgram('kustomize');
export const TOOLS = [...[HELM, KUSTOMIZE].map((path) => dirname(path ?? devNull)), process.env.PATH].join(delimiter);

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, each]) => [`${folder}/${name}`, each]));
export const documents = (...objects) => objects.map((each) => stringify(each)).join('---\n');

/** The later version has another default. */
const CHARTS = { ...under('cilium-1.18.0', chart('1.18.0')), ...under('cilium-1.19.0', chart('1.19.0', 'kubernetes')) };

export const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
export const ipam = (mode) => ({ ipam: { mode } });
export const pool = (name, ...addresses) =>
  object('metallb.io/v1beta1', 'IPAddressPool', name, { spec: { addresses } });

export const fluxKustomization = (name, path, more) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    spec: { path, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...more },
  });

export const helmRepository = (url = 'https://charts.example.test') =>
  object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'upstream', { spec: { url } });

export const helmRelease = (more, version = '1.18.0') =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'cilium', {
    spec: {
      chart: { spec: { chart: 'cilium', version, sourceRef: { kind: 'HelmRepository', name: 'upstream' } } },
      ...more,
    },
  });

export const application = (name, source, destination = { name: 'in-cluster' }) =>
  object('argoproj.io/v1alpha1', 'Application', name, {
    spec: { destination, source: { repoURL: 'https://git.example.test/fleet.git', ...source } },
  });

const GIT_ENV = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

/** The files are committed. `check` compares with that commit, and has the stand-in charts; `run` has no flags of its own. */
export function repository(t, files) {
  const [folder, charts, cache] = [files, CHARTS, {}].map((each) => folderWith(t, each));
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always', ...args],
      {
        ...{ cwd: folder, encoding: 'utf8', stdio: 'pipe' },
        env: { PATH: TOOLS, ...GIT_ENV },
      },
    );
  const commit = () =>
    ['add .', 'commit --quiet --allow-empty --message=Change'].forEach((line) => git(...line.split(' ')));
  git('init', '--quiet', '--initial-branch=main');
  commit();

  // It does not block, since a test's own server may have to answer.
  const run = (line, { cwd = '.', ...more } = {}) =>
    new Promise((resolve) => {
      const env = { PATH: TOOLS, KUBECONFIG: devNull, XDG_CACHE_HOME: cache, ...GIT_ENV, ...more };
      execFile(
        process.execPath,
        [NETRULE, 'check', ...line.trim().split(' ')],
        { cwd: join(folder, cwd), env },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, output: stdout + stderr }),
      );
    });
  const write = (more) => writeFiles(folder, more);
  function check(more = {}, flags = '', env = {}) {
    write(more);
    return run(`--against-git HEAD --offline --charts ${charts} ${flags}`, env);
  }
  return { folder, charts, git, commit, write, run, check };
}
