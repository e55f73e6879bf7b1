import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';

const ISOLATE = ['--net', '--mount', 'sh', '-ec'];
const MOUNT = 'mount -t sysfs sysfs /sys';
const link = (name, mtu, n) => `ip link add ${name} mtu ${mtu} type veth peer name ${name}-peer
  ip link set ${name} up; ip link set ${name}-peer up; ip address add 192.0.2.${4 * n + 1}/30 dev ${name}`;
const LINKS = [MOUNT, link('wide', 9000, 0), link('narrow', 1400, 1), link('unused', 1280, 2)].join('\n');
const IPV6 = 'ip address add 2001:db8:1::1/64 dev wide nodad; ip address add 2001:db8:2::1/64 dev narrow nodad';

/** Tests that need more than this machine allows are skipped, and say so. */
const where = (setup) => (spawnSync('unshare', [...ISOLATE, setup]).status === 0 ? test : test.skip);
const [withRoot, withIpv6] = [where(LINKS), where(`${LINKS}\n${IPV6}`)];

/** Measures in a new network namespace that has these routes. */
async function measure(routes, { path = '/nowhere' } = {}) {
  const script = `process.env.PATH = ${JSON.stringify(path)};
    const { measureHostMtu } = await import('./src/agents/measure-mtu.ts');
    console.log(await measureHostMtu().then(String, (error) => error.message));`;
  const node = [process.execPath, '--import=tsx', '--input-type=module', '-e', script];
  const { stdout } = await promisify(execFile)('unshare', [
    ...ISOLATE,
    `${LINKS}\n${routes}\nexec "$@"`,
    'sh',
    ...node,
  ]);
  return stdout.trim();
}

withRoot('takes the link of the default route, and no other (needs root)', async (t) => {
  const routes = 'ip route add default via 192.0.2.2; ip route add 0.0.0.0/1 via 192.0.2.10';
  t.is(await measure(routes), '9000');
});

withRoot('takes the smallest of several default routes (needs root)', async (t) => {
  t.is(await measure('ip route add default via 192.0.2.2; ip route add default via 192.0.2.6 metric 9'), '1400');
});

withRoot('counts each hop of an IPv4 multipath route, with iproute2 (needs root)', async (t) => {
  const routes = 'ip route add default nexthop via 192.0.2.2 nexthop via 192.0.2.6';
  t.is(await measure(routes, { path: process.env.PATH }), '1400');
});

withIpv6('counts IPv6 too, and each of its hops (needs root and IPv6)', async (t) => {
  const routes = `${IPV6}; ip route add default via 192.0.2.2
    ip -6 route add default nexthop via 2001:db8:1::2 nexthop via 2001:db8:2::2`;
  t.is(await measure(routes), '1400');
});

withRoot('a default route that leads nowhere does not count (needs root)', async (t) => {
  const routes = 'ip link set lo up; ip route add unreachable default; ip route add blackhole default metric 9';
  t.regex(await measure(routes), /has no default route/);
});
