/** NMState on a node with NetworkManager, from an image that you supply. */
import { findCondition } from '../../src/kube/conditions.js';
import { refOf } from '../../src/kube/objects.js';
import { routeToServices } from '../../tools/lab/services.js';
import { ADDONS, addonsSettled, createAddons } from './addons.js';
import { installWithImages, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { THIRD_PARTY } from './third-party.js';

/** Runs a command on the host at the other end of the node's eth1. */
const OUTSIDE = 'nsenter --net=/run/netns/outside';

const NETWORK_MANAGER = `[main]
auth-polkit=false
no-auto-default=*
rc-manager=unmanaged
[keyfile]
unmanaged-devices=except:interface-name:br1,except:interface-name:eth1
[global-dns-domain-*]
servers=127.0.0.1`;

async function startNetworkManager(node) {
  await node.writeFile('/etc/NetworkManager/NetworkManager.conf', NETWORK_MANAGER);
  await node.run('mkdir -p /run/dbus; dbus-daemon --config-file=/usr/share/dbus-1/system.conf --fork');
  // Where /sys is read-only, it does not wait for udev.
  const start = 'mount -o remount,bind,ro /sys; exec NetworkManager --debug';
  await node.startService('network-manager', ['unshare', '--mount', 'sh', '-ec', start]);
  // Before a change, the handler waits two minutes for this record.
  await node.startService('dns', 'dnsmasq --no-daemon --no-resolv --interface=lo --dns-rr=root-servers.net,2,016100');
  await node.waitFor('network-manager', () => node.run('nmcli general status'));
}

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven('NMSTATE_HANDLER_IMAGE'),
  nodes: 1,
  async setUp(lab) {
    const node = lab.node('node-1');
    await node.run(`ip netns add outside
      ip link add eth1 up type veth peer name eth0 netns outside
      ${OUTSIDE} ip address add 192.0.2.2/24 dev eth0
      ${OUTSIDE} ip link set eth0 up`);
    await startNetworkManager(node);
    await routeToServices(lab);
    await installWithImages(lab);
    await createAddons(lab, { nmstate: {} });
    await addonsSettled(lab, ['nmstate-cert-manager', 'nmstate-handler', 'nmstate-webhook']);
  },
});

const BRIDGE = {
  name: 'br1',
  type: 'linux-bridge',
  state: 'up',
  ipv4: { enabled: true, address: [{ ip: '192.0.2.1', 'prefix-length': 24 }] },
  bridge: { options: { stp: { enabled: false } }, port: [{ name: 'eth1', vlan: {} }] },
};
const POLICY = {
  apiVersion: 'nmstate.io/v1',
  kind: 'NodeNetworkConfigurationPolicy',
  metadata: { name: 'bridge' },
  spec: { desiredState: { interfaces: [BRIDGE] } },
};

const pingBridge = (lab) => lab.node('node-1').run(`${OUTSIDE} ping -c 3 -w 20 192.0.2.1`);

test("the handler reports the node's links", async (t, lab) => {
  const ref = { apiVersion: 'nmstate.io/v1beta1', kind: 'NodeNetworkState', name: 'node-1' };
  const { interfaces } = await lab.until('the state', async () => (await lab.admin.get(ref))?.status?.currentState);
  // It leaves out a veth that NetworkManager does not manage, as eth0 is.
  const [link] = JSON.parse(await lab.node('node-1').run('ip -json link show eth1'));
  t.is(interfaces.find(({ name }) => name === 'eth1')['mac-address'], link.address.toUpperCase());
});

test('the API server trusts the webhook, which stamps a policy', async (t, lab) => {
  // The API server passes over a webhook that it cannot reach yet.
  const annotations = await lab.until('the stamp', async () => {
    const create = ['create', '--dry-run=server', '--filename=-', '--output=json'];
    return JSON.parse(await lab.kubectl(create, JSON.stringify(POLICY))).metadata.annotations;
  });
  t.regex(annotations['nmstate.io/webhook-mutating-timestamp'], /^\d+$/);
});

test('a policy makes a bridge, which a host outside reaches', async (t, lab) => {
  await lab.apply(POLICY);
  await lab.until('the policy to be applied', async () => {
    const { status } = await lab.admin.get(refOf(POLICY));
    return findCondition(status?.conditions, 'Available')?.status === 'True';
  });
  t.regex(await pingBridge(lab), / 3 received/);
});

test('removing the addon leaves the bridge and its policy, and no webhook', async (t, lab) => {
  await lab.admin.patch(ADDONS, { spec: { nmstate: null } });
  await addonsSettled(lab, []);
  t.is(await lab.kubectl(['get', 'mutatingwebhookconfigurations', '--output=name']), '');
  t.truthy(await lab.admin.get(refOf(POLICY)));
  t.regex(await pingBridge(lab), / 3 received/);
});
