import { once } from 'node:events';
import { refOf } from '../../../src/kube/objects.js';
import { crdOf } from '../../../src/render/crd.js';
import { eventually } from '../../support/eventually.js';
import { rules } from '../../support/variants.js';
import { admin } from '../trust/scene.js';

export const builtIn = () => rules;

export const apply = (object) => admin.apply(object, { fieldManager: 'test', force: true });

/** Installs the CRD that netrule ships for a resource. */
export async function installCrd(name) {
  const resource = rules.resource(name);
  await apply(crdOf(resource));
  await eventually(() => admin.list({ apiVersion: `${resource.group}/${resource.versions[0]}`, kind: resource.kind }));
}

export const setStatus = (ref, status) => admin.patch(ref, { status }, { subresource: 'status' });

/** Creates an object that the end of the test deletes, and returns a reference to it. */
export async function temporary(t, { name, namespace, ...kind }, content = {}) {
  const ref = refOf(await admin.create({ ...kind, ...content, metadata: { name, namespace, ...content.metadata } }));
  t.teardown(() => admin.delete(ref));
  return ref;
}

export const faultsOf = ({ health }) => [...health.pending(), ...health.entries('Degraded')];

/** Has a server listen on loopback until the test ends, and returns its port. */
export async function serve(t, server, port = 0) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  t.teardown(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}
