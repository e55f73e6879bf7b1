/** The real traffic agent, in a network namespace whose routes may be narrower than its link. */
import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import anyTest from 'ava';
import { folderWith } from '../support/command.js';

const ISOLATE = ['--net', '--mount', 'sh', '-ec'];
const LINK = `mount -t sysfs sysfs /sys; ip link add eth0 mtu 1400 type veth peer name peer
  for link in lo eth0 peer; do ip link set $link up; done
  ip address add 192.0.2.1/30 dev eth0; ip address add 2001:db8::1/64 dev eth0 nodad`;
const test = spawnSync('unshare', [...ISOLATE, LINK]).status === 0 ? anyTest : anyTest.skip;

/** The size of packet that the agent tells its peers to use, and uses itself. */
async function fullSize(t, route, apiServer) {
  const script = `const { startAgent } = await import('./src/agents/traffic/agent.ts');
    const { Echo } = await import('./src/agents/traffic/echo.ts');
    const { port } = await startAgent({ host: '127.0.0.1', port: 0, folder: ${JSON.stringify(folderWith(t, {}))} });
    console.log(await new Echo(undefined, port).ask('127.0.0.1'));
    process.exit();`;
  const node = [process.execPath, '--import=tsx', '--input-type=module', '-e', script];
  const setUp = `${LINK}\n${route}\nexport KUBERNETES_SERVICE_HOST=${apiServer}; exec "$@"`;
  return Number((await promisify(execFile)('unshare', [...ISOLATE, setUp, 'sh', ...node])).stdout);
}

test('an agent keeps to the MTU of its routes, as while an MTU migrates (needs root and IPv6)', async (t) => {
  t.is(await fullSize(t, 'ip route add default via 192.0.2.2 mtu 1301', '198.51.100.1'), 1301);
  t.is(await fullSize(t, 'ip route add default via 2001:db8::2 mtu 1333', '2001:db8:1::1'), 1333);
});

test('an agent with no such route keeps to the MTU of its link (needs root and IPv6)', async (t) => {
  t.is(await fullSize(t, 'ip route add default via 192.0.2.2', '198.51.100.1'), 1400);
  t.is(await fullSize(t, '', '198.51.100.1'), 1400);
});
