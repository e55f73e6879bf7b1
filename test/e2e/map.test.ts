/** `netrule map --cluster` on a real API server, with only some rights to read. */
import test from 'ava';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { createAccount, createNamespace, installOpenCrd } from '../support/cluster.js';
import { runNetrule } from '../support/command.js';

const plane = await startControlPlane();
test.after.always(() => plane.stop());

const POOL = { apiVersion: 'metallb.io/v1beta1', kind: 'IPAddressPool' };

test.before(async () => {
  const { admin } = plane;
  await installOpenCrd(admin, POOL);
  const namespace = await createNamespace(admin, 'lb');
  await admin.create({ ...POOL, metadata: { namespace, name: 'lan' }, spec: { addresses: ['192.0.2.0/28'] } });
  for (const [at, name] of ['alder', 'birch'].entries()) {
    const status = { addresses: [{ type: 'InternalIP', address: `192.0.2.${at + 15}` }] };
    await admin.create({ apiVersion: 'v1', kind: 'Node', metadata: { name }, status });
  }
});

const mapAs = (kubeconfig: string) => runNetrule('.', 'map --cluster', { KUBECONFIG: kubeconfig });

test('it shows the live ranges, how full they are, and standing findings', (t) => {
  const { stdout, status } = mapAs(plane.kubeconfig);
  t.is(status, 0);
  t.regex(stdout, /192\.0\.2\.0\/28 +loadBalancers +0 of 16 addresses +IPAddressPool lb\/lan\n/);
  t.regex(stdout, /services +1 of [\d,]+ addresses +ServiceCIDR kubernetes\n/);
  t.regex(stdout, /covers the address 192\.0\.2\.15 of the Node alder/);
  t.notRegex(stdout, /Not seen/);
});

test('with few rights it shows what it can, and names what it may not read', async (t) => {
  const rules = [{ apiGroups: ['metallb.io'], resources: ['ipaddresspools'], verbs: ['list'] }];
  const { stdout, status } = mapAs(await createAccount(plane, { namespace: 'lb', name: 'viewer' }, rules));
  t.is(status, 0);
  t.regex(stdout, /192\.0\.2\.0\/28 +loadBalancers +room for 16 addresses/);
  t.regex(stdout, /Not seen\n {2}you may not read these: .*, Node, Service/);
  t.notRegex(stdout, /alder/);
});
