import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import test from 'ava';
import { envtestPlatform } from '../../tools/control-plane/envtest.js';
import { freePort, scratchFolder } from '../../tools/control-plane/processes.js';
import { findControlPlane, findProgram } from '../../tools/control-plane/programs.js';
import { eventually } from '../support/eventually.js';

const PROGRAMS = ['etcd', 'kube-apiserver', 'kubectl'];

function putPrograms(folder, names, script = '') {
  mkdirSync(folder, { recursive: true });
  for (const name of names) writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}

/** A machine with a stray kubectl, an empty cache, and a local server in the place of the envtest releases. */
async function machine(t, { corrupt = false } = {}) {
  const scratch = scratchFolder();
  const root = realpathSync(scratch.path);
  putPrograms(join(root, 'controller-tools/envtest'), PROGRAMS, 'echo released');
  const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'controller-tools']);
  const hash = createHash('sha512').update(archive).digest('hex');
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    if (request.url !== '/index') return response.end(corrupt ? Buffer.concat([archive, Buffer.of(0)]) : archive);
    const releases = ['v1.34.2', 'v1.34.10', 'v1.35.0'].map((version) => [
      version,
      { [`envtest-${version}-${envtestPlatform()}.tar.gz`]: { hash, selfLink: `${url}/${version}` } },
    ]);
    response.end(JSON.stringify({ releases: Object.fromEntries(releases) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  t.teardown(() => [server.close(), server.closeAllConnections(), scratch.remove()]);
  const PATH = putPrograms(join(root, 'bin'), ['kubectl']);
  return { root, asked, env: { PATH, NETRULE_CACHE: join(root, 'cache'), NETRULE_ENVTEST_INDEX: `${url}/index` } };
}

test('programs that are already there are used, with the kubectl that lies beside them', async (t) => {
  const { root, env, asked } = await machine(t);
  const assets = putPrograms(join(root, 'assets'), [...PROGRAMS, 'kube-proxy']);
  t.is((await findControlPlane({ ...env, KUBEBUILDER_ASSETS: assets })).etcd, join(assets, 'etcd'));
  t.is((await findControlPlane({ ...env, PATH: `${env.PATH}:${assets}` })).kubectl, join(assets, 'kubectl'));
  t.is(await findProgram('kube-proxy', { ...env, KUBEBUILDER_ASSETS: assets }), join(assets, 'kube-proxy'));
  t.is(await findProgram('kube-proxy', env), undefined);
  t.deepEqual(asked, []);
});

test('conda-forge comes next, pinned, through the first installer that works, and only once', async (t) => {
  const { root, env, asked } = await machine(t);
  const released = join(root, 'controller-tools/envtest');
  const install = `echo "$*" >> ${root}/calls; while [ "$1" != --prefix ]; do shift; done
    /bin/mkdir "$2"; /bin/cp -R ${released} "$2/bin"`;
  putPrograms(env.PATH, ['micromamba'], 'exit 1');
  putPrograms(env.PATH, ['conda'], install);
  const { kubectl } = await findControlPlane(env);
  await findControlPlane(env);
  t.true(kubectl.startsWith(env.NETRULE_CACHE));
  const calls = readFileSync(join(root, 'calls'), 'utf8');
  t.regex(calls, /^create .* --override-channels --channel conda-forge .* kubernetes-server=1\.34 .* etcd\n$/);
  t.deepEqual(asked, []);
});

test('the newest fitting envtest release comes last, and callers at the same time share one copy', async (t) => {
  const { env, asked } = await machine(t);
  const [first, second] = await Promise.all([findControlPlane(env), findControlPlane(env)]);
  t.deepEqual(first, second);
  t.is(execFileSync(first.kubectl, { encoding: 'utf8' }), 'released\n');
  t.deepEqual(new Set(asked), new Set(['/index', '/v1.34.10']));
  t.is(readdirSync(env.NETRULE_CACHE).length, 2, 'one folder and the link to it');
});

test('a wrong checksum installs nothing, and the error says what to install', async (t) => {
  const { env } = await machine(t, { corrupt: true });
  const message = /conda are not on PATH\n.*does not match its SHA-512 checksum\nInstall micromamba/;
  await t.throwsAsync(findControlPlane(env), { message });
  t.deepEqual(readdirSync(env.NETRULE_CACHE), []);
});

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(socket.destroy())).on('error', () => resolve(false));
  });

for (const ending of ['exit', 'SIGINT', 'SIGKILL']) {
  test(`servers and files do not outlive a process that ends by ${ending}`, async (t) => {
    const port = await freePort();
    const script = `import { Daemon, scratchFolder } from './tools/control-plane/processes.ts';
      const { path } = scratchFolder();
      new Daemon(process.execPath, ['-e', 'net.createServer().listen(${port}, "127.0.0.1")'], path + '/log');
      console.log(path);
      process.stdin.resume();`;
    const owner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
    const folder = String((await once(owner.stdout, 'data'))[0]).trim();
    await eventually(() => isListening(port));
    t.true(existsSync(folder));
    if (ending === 'exit') owner.stdin.end();
    else owner.kill(ending);
    t.deepEqual(await once(owner, 'exit'), ending === 'exit' ? [0, null] : [null, ending]);
    await eventually(async () => !existsSync(folder) && !(await isListening(port)));
  });
}
