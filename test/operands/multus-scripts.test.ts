/** The scripts around the Multus daemon, run on temporary folders. The lab's OVN tests run them with the real daemon. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { scratchFolder } from '../../tools/control-plane/processes.js';
import { eventually } from '../support/eventually.js';

function start(t, name, args) {
  const script = fileURLToPath(new URL(`../../templates/multus/common/${name}`, import.meta.url));
  const child = spawn('sh', [script, ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit').then(([status]) => status);
  const stop = () => (child.kill(), exited);
  t.teardown(stop);
  return { stop, exited, output: child.stdout };
}

const holds = (file, text) => eventually(() => readFileSync(file, 'utf8') === text);

/** As Multus does: it writes its config, and exits with 2 once the default network's is gone. */
const DAEMON = 'cp "$1" "$2"; while [ -e "$1" ]; do sleep 0.05; done; rm "$2"; exit 2';

test("the daemon waits for the default network's config, and starts again at once when that comes back", async (t) => {
  const folder = scratchFolder().path;
  const [config, output] = [join(folder, '10-ovn.conf'), join(folder, '00-multus.conf')];
  writeFileSync(join(folder, '05-other.conf'), 'other');
  writeFileSync(output, 'left by a crash');
  const daemon = ['sh', '-c', DAEMON, 'daemon', config, output];
  const pod = start(t, 'run-daemon.sh', [output, folder, '10-ovn.conf', join(folder, 'links'), ...daemon]);
  t.regex(String(await once(pod.output, 'data')), /^waiting/);

  for (const version of ['one', 'two', 'three']) {
    await eventually(() => !existsSync(output));
    writeFileSync(config, version);
    await holds(output, version);
    rmSync(config);
  }
  t.is(await pod.stop(), 0);
});

test('a daemon that fails for another reason fails its container', async (t) => {
  const folder = scratchFolder().path;
  writeFileSync(join(folder, '10-calico.conflist'), '{}');
  const args = [join(folder, 'output'), folder, '', join(folder, 'links'), 'sh', '-c', 'exit 3'];
  t.is(await start(t, 'run-daemon.sh', args).exited, 3);
});

test("the daemon's folder of links leads to the config that the runtime would choose without Multus", async (t) => {
  const folder = scratchFolder().path;
  const links = join(folder, 'links');
  for (const name of ['00-multus.conf', '05-old.conf.bak', '10-calico.conflist', '99-loopback.conf'])
    writeFileSync(join(folder, name), name);
  t.is(await start(t, 'run-daemon.sh', [join(folder, 'output'), folder, '', links, 'true']).exited, 0);
  t.deepEqual(readdirSync(links), ['10-calico.conflist', 'vendor-cni-chain']);
  writeFileSync(join(folder, '10-calico.conflist'), 'edited');
  t.is(readFileSync(join(links, '10-calico.conflist'), 'utf8'), 'edited');
});

function node(t) {
  const folder = scratchFolder().path;
  const [source, runtime] = [join(folder, 'source'), join(folder, 'net.d')];
  mkdirSync(runtime);
  writeFileSync(source, 'one');
  async function keeper(pod) {
    const leaving = join(folder, `leaving-${pod}`);
    const { stop } = start(t, 'keep-config.sh', [source, runtime, pod, leaving]);
    await holds(join(runtime, '.00-multus.owner'), `${pod}\n`);
    return { shutDown: stop, delete: () => (writeFileSync(leaving, ''), stop()) };
  }
  return { source, copy: join(runtime, '00-multus.conf'), keeper };
}

test("the runtime's copy follows Multus's config, and stays through Multus's exit and a reboot", async (t) => {
  const { source, copy, keeper } = node(t);
  const pod = await keeper('a');
  await holds(copy, 'one');
  writeFileSync(source, 'two');
  await holds(copy, 'two');
  rmSync(source);
  await pod.shutDown();
  await (await keeper('a')).shutDown();
  t.is(readFileSync(copy, 'utf8'), 'two');
});

test("the runtime's copy stays when a keeper is replaced, and goes with the last one", async (t) => {
  const { source, copy, keeper } = node(t);
  const old = await keeper('old');
  await holds(copy, 'one');
  rmSync(source);
  const next = await keeper('next');
  await old.delete();
  t.true(existsSync(copy));
  await next.delete();
  t.false(existsSync(copy));
});
