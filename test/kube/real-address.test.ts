import test from 'ava';
import { useRealApiServer } from '../../src/kube/real-address.js';

const inPod = (more) => ({ KUBERNETES_SERVICE_HOST: '172.30.0.1', KUBERNETES_SERVICE_PORT: '443', ...more });

test('the address that is given takes the place of the Service', (t) => {
  const env = inPod({ NETRULE_API_SERVER: 'https://[2001:db8::1]:6443', NETRULE_NODE_IP: '192.0.2.1' });
  useRealApiServer(env);
  t.like(env, { KUBERNETES_SERVICE_HOST: '2001:db8::1', KUBERNETES_SERVICE_PORT: '6443' });
});

test('an address with no scheme is refused', (t) => {
  t.throws(() => useRealApiServer(inPod({ NETRULE_API_SERVER: 'api.example:6443' })), { message: /is not a URL/ });
});
