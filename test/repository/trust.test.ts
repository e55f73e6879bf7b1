/** A pull request is not trusted. Charts and bases are served from loopback, by a server that counts its requests. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import ava from 'ava';
import { folderWith } from '../support/command.js';
import {
  chart,
  documents,
  HELM,
  helmRelease,
  helmRepository,
  ipam,
  KUSTOMIZE,
  object,
  pool,
  repository,
  TOOLS,
  under,
} from '../support/repository.js';

const test = HELM && KUSTOMIZE ? ava : ava.skip;

/** git's own protocol over HTTP: a GET lists the refs, and a POST asks for objects. */
function serveGit(folder, request, response) {
  const lists = request.method === 'GET';
  response.setHeader('content-type', `application/x-git-upload-pack-${lists ? 'advertisement' : 'result'}`);
  if (lists) response.write('001e# service=git-upload-pack\n0000');
  const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(lists ? ['--advertise-refs'] : []), folder]);
  request.pipe(git.stdin);
  git.stdout.pipe(response);
}

async function serve(t, folder = folderWith(t, {})) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const file = join(folder, request.url);
    if (request.url.startsWith('/base.git/')) serveGit(folder, request, response);
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const release = (url, values) => ({ 'release.yaml': documents(helmRepository(url), helmRelease({ values })) });
const calico = (cidr) => object('crd.projectcalico.org/v1', 'IPPool', 'pods', { spec: { cidr } });

test('a chart is fetched once, from a source that the earlier version names, and from no other', async (t) => {
  const folder = folderWith(t, under('source', chart('1.18.0')));
  for (const line of ['package source', 'repo index .'])
    execFileSync(HELM, line.split(' '), { cwd: folder, env: { HOME: folder } });
  const [known, other] = [await serve(t, folder), await serve(t, folder)];
  const repo = repository(t, {
    ...release(known.url),
    'probe.yaml': object('example.test/v1', 'Probe', 'a', { url: other.url }),
  });
  repo.write(release(known.url, ipam('kubernetes')));
  t.like(await repo.run('--against-git HEAD --offline'), { status: 2 });
  t.deepEqual(known.requests, []);

  const first = await repo.run('--against-git HEAD');
  t.is(first.status, 1);
  t.true(first.output.includes(`fetched the chart cilium 1.18.0 from ${known.url}`));
  t.like(await repo.run('--against-git HEAD'), { status: 1 });
  t.deepEqual(known.requests, ['/index.yaml', '/cilium-1.18.0.tgz']);

  repo.write(release(other.url));
  const moved = await repo.run('--against-git HEAD');
  t.is(moved.status, 2);
  t.regex(moved.output, /no earlier version or rule file names its source/);
  t.deepEqual(other.requests, []);
});

test('a bump of a remote base is judged, be it a file or a git repository', async (t) => {
  const base = repository(t, {});
  for (const [version, cidr] of Object.entries({ 'v1.0.0': '10.48.0.0/16', 'v1.1.0': '10.49.0.0/16' })) {
    base.write({
      [`${version}/pool.yaml`]: calico(cidr),
      'net/pool.yaml': calico(cidr),
      'net/kustomization.yaml': { resources: ['pool.yaml'] },
    });
    base.commit();
    base.git('tag', version);
  }
  const { url } = await serve(t, base.folder);
  for (const entry of [`${url}/VERSION/pool.yaml`, `${url}/base.git//net?ref=VERSION`]) {
    const overlay = (version) => ({ 'east/kustomization.yaml': { resources: [entry.replace('VERSION', version)] } });
    const repo = repository(t, overlay('v1.0.0'));
    repo.write(overlay('v1.1.0'));
    t.regex((await repo.run('--against-git HEAD --offline')).output, /warning.*the remote base .* has changed/);
    t.regex(
      (await repo.run('--against-git HEAD')).output,
      /^east\/kustomization.yaml:2:5: error[^]*from 10.48.0.0\/16 to 10.49.0.0\/16/m,
    );
  }
});

test('no URL that a change adds to a kustomization or a chart is asked for', async (t) => {
  const { url, requests } = await serve(t);
  const file = `${url}/a.yaml`;
  const additions = [
    { resources: ['pool.yaml', file, `${url}/a/b//c`] },
    { resources: undefined, Resources: ['pool.yaml', file] },
    { components: [file], crds: [file] },
    { patches: [{ Path: file }] },
    { configMapGenerator: [{ name: 'cilium-config', files: [`{=${file}`] }] },
    { transformers: [documents(object('builtin', 'PatchTransformer', 'a', { path: file }))] },
    { helmCharts: [{ name: 'cilium', repo: url, version: '1.0.0', valuesFile: file }] },
  ];
  const repo = repository(t, {});
  for (const [at, more] of additions.entries())
    repo.write(
      under(`clusters/${at}`, {
        'pool.yaml': calico('10.48.0.0/16'),
        'kustomization.yaml': { resources: ['pool.yaml'], ...more },
      }),
    );
  repo.write(under('chart', { ...chart('1.0.0'), 'values.schema.json': { $ref: file } }));
  const { status, output } = await repo.run('--against-git HEAD');
  t.is(status, 2);
  t.regex(output, /count as new: .*chart$/m);
  t.deepEqual(requests, []);
});

test('no file outside the repository is read, nor git’s own', async (t) => {
  const outside = folderWith(t, {
    'pool.yaml': pool('lan', 'hunter2'),
    'kustomization.yaml': { resources: ['pool.yaml'] },
  });
  const repo = repository(t, { 'pool.yaml': pool('lan', '192.0.2.0/28') });
  repo.write({
    '.git/pool.yaml': pool('lan', 'hunter2'),
    ...Object.fromEntries(
      [outside, `../../../../../../..${outside}/pool.yaml`, '../../linked.yaml', '../../.git/pool.yaml'].map(
        (path, at) => [`clusters/${at}/kustomization.yaml`, { resources: ['../../pool.yaml', path] }],
      ),
    ),
  });
  symlinkSync(join(outside, 'pool.yaml'), join(repo.folder, 'linked.yaml'));
  symlinkSync(outside, join(repo.folder, 'folder'));
  for (const line of ['--against-git HEAD', '.', 'linked.yaml --against-git HEAD', 'folder --against-git HEAD']) {
    const { status, output } = await repo.run(line);
    t.is(status, 2, line);
    t.notRegex(output, /hunter2/);
  }
});

test('links that loop add no config', async (t) => {
  const repo = repository(t, { 'a/pool.yaml': calico('10.48.0.0/16'), 'b/none.txt': '' });
  for (const [target, path] of Object.entries({ '..': 'a/up', '../a': 'b/a', '../b': 'a/b', self: 'self' }))
    symlinkSync(target, join(repo.folder, path));
  t.like(JSON.parse((await repo.run('. --format json')).stdout), { files: ['a/pool.yaml'] });
});

test('helm gets no secret from the environment', async (t) => {
  const bin = folderWith(t, { helm: `#!/bin/sh\nenv > "$0.env"\nexec '${HELM}' "$@"\n` });
  chmodSync(join(bin, 'helm'), 0o755);
  const repo = repository(t, release());
  const env = { PATH: `${bin}${delimiter}${TOOLS}`, GITHUB_TOKEN: 'hunter2' };
  t.like(await repo.check(release(undefined, { debug: true }), '', env), { status: 0 });
  t.notRegex(readFileSync(join(bin, 'helm.env'), 'utf8'), /hunter2/);
});
