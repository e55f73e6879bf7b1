/** The MTU of a pod's routes, which is below its link's while an MTU migrates, and always with some plugins. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { fragmentsMade, headersTo, isIPv6, SMALL } from './echo.js';

const DISCARD_PORT = 9;

/**
 * The largest packet that leaves for an address in one piece, or Infinity if the route allows all that the link does.
 * Only netlink tells a route's MTU, so this tries sizes. Nothing else in the pod may send fragments meanwhile.
 */
export async function routeMtuTo(address: string, linkMtu: number): Promise<number> {
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4');
  await once(socket.bind(), 'listening');
  // The first router drops these, so a narrow path beyond it cannot lower the result.
  socket.setTTL(1);
  let [whole, split] = [SMALL, linkMtu + 1];
  for (let size = linkMtu; split - whole > 1; size = Math.floor((whole + split) / 2)) {
    const before = fragmentsMade();
    await new Promise((sent) => socket.send(Buffer.alloc(size - headersTo(address)), DISCARD_PORT, address, sent));
    if (fragmentsMade() === before) whole = size;
    else split = size;
  }
  socket.close();
  return whole < linkMtu ? whole : Infinity;
}
