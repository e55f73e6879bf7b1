import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../kube/errors.js';

export interface ListenAddress {
  /** Loopback by default: the pod is on the host's network, where any other address is open to the outside. */
  host?: string;
  /** Zero picks a free one. */
  port: number;
  /** Holds the bearer token that every request must have. */
  tokenFile?: string;
}

interface Reply {
  status: number;
  body: string;
  contentType?: string;
}

export type Routes = Record<string, () => Reply | Promise<Reply>>;

export interface Listener {
  url: string;
  port: number;
  close(): void;
}

/** The file is read each time: a Secret that is mounted can arrive late, or change. Without it no request passes. */
async function hasToken(authorization: string | undefined, tokenFile: string): Promise<boolean> {
  const token = (await readFile(tokenFile, 'utf8').catch(() => '')).trim();
  const digest = (text = '') => createHash('sha256').update(text).digest();
  return token !== '' && timingSafeEqual(digest(authorization), digest(`Bearer ${token}`));
}

export function listen(address: ListenAddress, routes: Routes): Promise<Listener> {
  const { tokenFile } = address;
  const answer = async (path: string, authorization: string | undefined): Promise<Reply> => {
    if (tokenFile && !(await hasToken(authorization, tokenFile))) return { status: 401, body: 'unauthorized\n' };
    return Object.hasOwn(routes, path) ? routes[path]!() : { status: 404, body: 'not found\n' };
  };
  const server = createServer((request, response) => {
    void answer(request.url!.split('?')[0]!, request.headers.authorization)
      .catch((error): Reply => ({ status: 500, body: `${messageOf(error)}\n` }))
      .then(({ status, body, contentType = 'text/plain' }) =>
        response.writeHead(status, { 'Content-Type': contentType }).end(body),
      );
  });
  return listenOn(server, address);
}

export async function listenOn(server: Server, { host = '127.0.0.1', port }: ListenAddress): Promise<Listener> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Error(`cannot listen on port ${port} of ${host}: ${messageOf(error)}`, { cause: error });
  }
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    port: bound.port,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
