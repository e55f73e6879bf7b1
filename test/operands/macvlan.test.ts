/** The reference CNI plugins attach rendered networks, between network namespaces that the test makes. */
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import test from 'ava';
import { findCniPlugins } from '../../tools/control-plane/programs.js';
import { named } from '../support/operands.js';
import { network, objectsOf } from '../support/variants.js';

const MASTER =
  'ip link add ens4 mtu 9000 type veth peer name switch mtu 9000 && ip link set switch up && ip link set ens4 up';
const allowed =
  spawnSync('unshare', ['--net', 'sh', '-c', `${MASTER} && ip link add link ens4 type macvlan`]).status === 0;
const plugins = allowed && (await findCniPlugins());
const withPlugins = (title, body) =>
  plugins ? test(title, body) : test.skip(`${title} (needs root, macvlan and the CNI plugins)`, body);

const SERVER = `net.createServer((peer) => peer.end(peer.remoteAddress)).listen(7000, '0.0.0.0', () => console.log('up'))`;
const CLIENT = `net.connect(7000, process.argv[1]).pipe(process.stdout)`;

/** A new network namespace, kept by a server that tells each caller its address. */
async function namespace(t) {
  const keeper = spawn('unshare', ['--net', process.execPath, '-e', SERVER], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.teardown(() => keeper.kill());
  await once(keeper.stdout, 'data');
  const path = `/proc/${keeper.pid}/ns/net`;
  const run = (command, options = {}) =>
    execFileSync('nsenter', [`--net=${path}`, ...command], { encoding: 'utf8', stdio: 'pipe', ...options });
  // A pod learns that a peer is unreachable through its loopback.
  run(['ip', 'link', 'set', 'lo', 'up']);
  return { path, run, ip: (...words) => JSON.parse(run(['ip', '-json', '-details', ...words])) };
}

/** Two pods on one host, each with the network rendered for its address. */
async function attachPair(t, mode) {
  const [host, ...pods] = await Promise.all([namespace(t), namespace(t), namespace(t)]);
  host.run(['sh', '-c', MASTER]);
  return pods.map((pod, index) => {
    const staticIPAMConfig = {
      addresses: [{ address: `192.0.2.${index + 10}/24`, gateway: '192.0.2.1' }],
      routes: [{ destination: '203.0.113.9/24', gateway: '192.0.2.2' }],
      dns: { nameservers: ['192.0.2.53'], domain: 'lab.example' },
    };
    const simpleMacvlanConfig = { master: 'ens4', mode, mtu: 4000, ipamConfig: { type: 'Static', staticIPAMConfig } };
    const base = network('Calico', {
      additionalNetworks: [{ name: 'lab', type: 'SimpleMacvlan', simpleMacvlanConfig }],
    });
    const { metadata, spec } = named(objectsOf({ base }), 'NetworkAttachmentDefinition', 'lab');
    const result = host.run([join(plugins, 'macvlan')], {
      // Multus gives the config the definition's name.
      input: JSON.stringify({ ...JSON.parse(spec.config), name: metadata.name }),
      env: {
        PATH: process.env.PATH,
        CNI_COMMAND: 'ADD',
        CNI_CONTAINERID: `pod${index}`,
        CNI_NETNS: pod.path,
        CNI_IFNAME: 'net1',
        CNI_PATH: plugins,
      },
    });
    return { ...pod, result: JSON.parse(result) };
  });
}

const call = (pod, address) => pod.run([process.execPath, '-e', CLIENT, address]);

withPlugins('two pods on a rendered network reach each other', async (t) => {
  const [first, second] = await attachPair(t, 'Bridge');
  t.is(call(first, '192.0.2.11'), '192.0.2.10');
  t.is(call(second, '192.0.2.10'), '192.0.2.11');
  t.like(first.ip('link', 'show', 'net1'), [{ mtu: 4000, linkinfo: { info_data: { mode: 'bridge' } } }]);
  t.like(first.ip('route', 'show', '203.0.113.0/24'), [{ gateway: '192.0.2.2', dev: 'net1' }]);
  t.like(first.result.ips, [{ address: '192.0.2.10/24', gateway: '192.0.2.1' }]);
});

withPlugins('in Private mode they do not', async (t) => {
  const [first] = await attachPair(t, 'Private');
  t.throws(() => call(first, '192.0.2.11'), { message: /EHOSTUNREACH/ });
});

withPlugins('an egress router answers a pod that it reaches only by the default route that it gave up', async (t) => {
  const [client, router, server] = await Promise.all([namespace(t), namespace(t), namespace(t)]);
  const ip = ({ run }, ...lines) => run(['ip', '-batch', '-'], { input: lines.join('\n') });
  const wire = (name, peer, [own, theirs]) => {
    ip(router, `link add ${name} up type veth peer name eth0 netns ${peer.path}`, `address add ${own} dev ${name}`);
    ip(peer, 'link set eth0 up', `address add ${theirs} dev eth0`);
  };
  wire('eth0', client, ['10.128.0.2/24', '10.128.0.1/24']);
  ip(client, 'address add 10.128.2.2/32 dev lo');
  ip(router, 'route add default via 10.128.0.1');

  const { data } = named(objectsOf({ base: network('Calico') }), 'ConfigMap', 'netrule-cni-plugins');
  const env = { PATH: process.env.PATH, CNI_COMMAND: 'ADD', CNI_NETNS: router.path, CNI_IFNAME: 'net1' };
  const result = client.run(['sh', '-c', data['netrule-return-path']], { input: '{}', env });
  t.deepEqual(JSON.parse(result), { cniVersion: '0.4.0' });

  // As the egress-router plugin does, but for its translation of addresses.
  wire('net1', server, ['192.0.2.7/24', '192.0.2.1/24']);
  ip(router, 'route replace default via 192.0.2.1');
  router.run(['sh', '-c', 'echo 1 >/proc/sys/net/ipv4/ip_forward']);
  ip(server, 'route add default via 192.0.2.7');
  ip(client, 'route add 192.0.2.1 via 10.128.0.2 src 10.128.2.2');
  t.is(call(client, '192.0.2.1'), '10.128.2.2');
});
