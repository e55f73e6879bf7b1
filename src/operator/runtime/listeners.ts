import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../kube/errors.js';

export interface ListenAddress {
  /** Loopback by default: the pod is on the host's network, where any other address is open to the outside. */
  host?: string;
  /** Zero picks a free one. */
  port: number;
}

interface Reply {
  status: number;
  body: string;
  contentType?: string;
}

export type Routes = Record<string, () => Reply | Promise<Reply>>;

export interface Listener {
  url: string;
  close(): void;
}

export async function listen({ host = '127.0.0.1', port }: ListenAddress, routes: Routes): Promise<Listener> {
  const answer = async (path: string): Promise<Reply> =>
    Object.hasOwn(routes, path) ? routes[path]!() : { status: 404, body: 'not found\n' };
  const server = createServer((request, response) => {
    void answer(request.url!.split('?')[0]!)
      .catch((error): Reply => ({ status: 500, body: `${messageOf(error)}\n` }))
      .then(({ status, body, contentType = 'text/plain' }) =>
        response.writeHead(status, { 'Content-Type': contentType }).end(body),
      );
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Error(`cannot listen on port ${port} of ${host}: ${messageOf(error)}`, { cause: error });
  }
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
