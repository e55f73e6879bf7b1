/** The lab's control plane is no node, so it has no service proxy with which to call a webhook behind a Service. */
import { CONTROL_PLANE, SERVICE_POOLS } from './addresses.js';
import type { Lab } from './lab.js';

/** Sends its traffic for Services through the first node, until the returned function is called. */
export async function routeToServices(lab: Lab): Promise<() => Promise<unknown>> {
  const node = lab.nodes[0]!;
  const route = (verb: string) =>
    lab.controlPlane.run(['ip', 'route', verb, SERVICE_POOLS[4], 'via', node.addresses[4], 'mtu', '1280']);
  // A pod on another node must answer by the same way.
  const rule = `ip saddr ${CONTROL_PLANE[4]} ct status dnat masquerade`;
  const table = `table ip lab {\n chain services {\n type nat hook postrouting priority 99\n ${rule}\n }\n}\n`;
  await node.run(['nft', '--file', '-'], { stdin: table });
  await route('replace');
  return () => Promise.all([route('delete'), node.run(['nft', 'delete table ip lab'])]);
}
