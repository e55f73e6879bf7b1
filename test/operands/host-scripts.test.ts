/** The scripts with which Multus and the addons change a node, run on temporary folders. */
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { scratchFolder } from '../../tools/control-plane/processes.js';
import { eventually } from '../support/eventually.js';

const script = (path) => fileURLToPath(new URL(`../../templates/${path}`, import.meta.url));
const run = (shell, path, args, env = {}) =>
  spawnSync(shell, [script(path), ...args], { env: { ...process.env, ...env }, encoding: 'utf8' });
const contents = (folder) =>
  Object.fromEntries(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(join(folder, name), 'utf8')]));

function folderWith(files = {}) {
  const folder = scratchFolder().path;
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
  return folder;
}

test('binaries are installed from folders and files, and a running one is not written to', (t) => {
  const image = folderWith({ 'bin/a': 'new', 'bin/rhel9/a': 'nested', b: 'b', 'c-cni': 'c' });
  const host = folderWith({ a: 'old' });
  const running = fs.openSync(join(host, 'a'));
  t.is(run('sh', 'shared/install-binaries.sh', [host, `${image}/bin`, `${image}/b`, `${image}/c-cni=c`]).status, 0);
  t.deepEqual(contents(host), { a: 'new', b: 'b', c: 'c' });
  t.truthy(fs.statSync(join(host, 'c')).mode & 0o100);
  t.is(fs.readFileSync(running, 'utf8'), 'old');
  t.not(run('sh', 'shared/install-binaries.sh', [host, `${image}/missing`]).status, 0);
});

test("KEEP_EXISTING leaves the host's own binaries", (t) => {
  const [image, host] = [folderWith({ a: 'new', b: 'new' }), folderWith({ a: 'own' })];
  t.is(run('sh', 'shared/install-binaries.sh', [host, image], { KEEP_EXISTING: 'true' }).status, 0);
  t.deepEqual(contents(host), { a: 'own', b: 'new' });
});

function installBridge(host, text, checked = text) {
  const checksum = `${createHash('sha256').update(checked).digest('hex')}  /build/bridge\n`;
  const image = folderWith({ bridge: text, 'bridge.checksum': checksum });
  return run('bash', 'addons/linux-bridge/install.sh', [image, host, 'bridge']).status;
}

test('the bridge plugin is installed and upgraded under both names, unless it is damaged', (t) => {
  const host = folderWith();
  for (const version of ['one', 'two']) {
    t.is(installBridge(host, version), 0);
    t.deepEqual(contents(host), { bridge: version, 'cnv-bridge': version });
  }
  t.not(installBridge(host, 'thr', 'three'), 0);
  t.like(contents(host), { bridge: 'two', 'cnv-bridge': 'two' });
});

test("the host's own bridge plugin stays, be it a file or a link", (t) => {
  const [plain, linked] = [folderWith({ bridge: 'own' }), folderWith({ cni: 'own' })];
  fs.symlinkSync('cni', join(linked, 'bridge'));
  for (const host of [plain, linked]) {
    t.is(installBridge(host, 'ours'), 0);
    t.like(contents(host), { bridge: 'own', 'cnv-bridge': 'own' });
  }
});

test("the policy daemon gets a link to the node's runtime, or a reason", async (t) => {
  const folder = folderWith({ 'containerd/lock': '' });
  const link = () => run('sh', 'multus/policy/link-runtime.sh', [folder, 'cri.sock']);
  t.like(link(), { status: 1, stderr: 'this node has no socket of CRI-O or containerd under /run\n' });

  const runtime = createServer().listen(join(folder, 'containerd/containerd.sock'));
  t.teardown(() => runtime.close());
  await once(runtime, 'listening');
  t.is(link().status, 0);
  t.true(fs.statSync(join(folder, 'cri.sock')).isSocket());
});

test('whereabouts gets a private copy of the token, which follows the original', async (t) => {
  const pod = folderWith({ token: 'first', 'bin/sleep': '#!/bin/sh\nexec /bin/sleep 0.05\n' });
  const shared = join(folderWith(), 'whereabouts.d');
  const env = { PATH: `${pod}/bin:${process.env.PATH}`, NODENAME: 'node-1' };
  const child = spawn('bash', [script('multus/plugins/share-credentials.sh'), shared, `${pod}/token`], { env });
  t.teardown(() => child.kill());
  const holds = (text) => eventually(() => fs.readFileSync(join(shared, 'token'), 'utf8') === text);

  await holds('first');
  fs.writeFileSync(join(pod, 'token'), 'second');
  await holds('second');
  t.is(fs.statSync(join(shared, 'token')).mode & 0o077, 0);
  t.is(fs.readFileSync(join(shared, 'nodename'), 'utf8'), 'node-1\n');
  child.kill();
  t.deepEqual(await once(child, 'exit'), [0, null]);
});
