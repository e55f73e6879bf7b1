/** The traffic agent. It holds no credentials and loads no cluster client, since one runs on every node. */
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import type { Plan } from '../../operator/traffic/protocol.js';
import { Echo, plainAddress } from './echo.js';
import { Prober, TICK_MS } from './prober.js';
import { routeMtuTo } from './route-mtu.js';

const LINK_MTU = '/sys/class/net/eth0/mtu';
const LARGEST_PACKET = 65_000;

interface AgentOptions {
  /** Empty for every address. */
  host?: string;
  /** For HTTP and for other agents. */
  port: number;
  /** Where the Service leads. */
  servicePort?: number;
  /** Holds the files `plan` and `roster`, which the kubelet keeps current. */
  folder: string;
  node: string;
  print: (line: string) => void;
}

/** Reads a file again only when it has been replaced. One that is absent or empty gives undefined. */
function follow<T>(path: string, parse: (text: string) => T): () => T | undefined {
  let [version, content]: [string?, T?] = [];
  return () => {
    const { ino, mtimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {};
    if (`${ino} ${mtimeMs}` === version) return content;
    try {
      const text = ino === undefined ? '' : readFileSync(path, 'utf8');
      content = text ? parse(text) : undefined;
      version = `${ino} ${mtimeMs}`;
    } catch {
      content = undefined; // The agent turns unready, and the operator writes the plan again.
    }
    return content;
  };
}

/** Keeps to what TCP would send: fragments prove nothing about the MTU, and some networks drop them. */
async function mtuFollower(echo: Echo): Promise<() => void> {
  if (!existsSync(LINK_MTU)) return () => {};
  const linkMtu = () => Math.min(LARGEST_PACKET, Number(readFileSync(LINK_MTU, 'utf8')));
  // The only address beyond its node that every pod knows from its start.
  const beyond = process.env.KUBERNETES_SERVICE_HOST;
  const routeMtu = beyond ? await routeMtuTo(beyond, linkMtu()) : Infinity;
  return () => void (echo.mtu = Math.min(linkMtu(), routeMtu));
}

/** Returns where it listens. It runs until the process ends. */
export async function startAgent({ host, port, servicePort, folder, node, print }: AgentOptions): Promise<AddressInfo> {
  let isReady = false;
  const http = createHttpServer(({ url, socket }, response) => {
    if (url === '/ready') return void response.writeHead(isReady ? 200 : 503).end();
    const line = `${plainAddress(socket.remoteAddress)} reached ${plainAddress(socket.localAddress)} on node ${node}\n`;
    response.writeHead(200, { 'Content-Type': 'text/plain' }).end(line);
  });
  await once(http.listen(port, host), 'listening');
  const bound = http.address() as AddressInfo;
  // A NodePort exposes this port outside the cluster, so the answer reveals nothing.
  if (servicePort) await once(createServer((socket) => socket.destroy()).listen(servicePort, host), 'listening');
  const echo = new Echo(host || undefined, bound.port);
  const followMtu = await mtuFollower(echo);
  followMtu();
  await echo.serve(bound.family === 'IPv6' ? 'udp6' : 'udp4');

  const prober = new Prober(echo, (report) => print(JSON.stringify(report)));
  const readPlan = follow(join(folder, 'plan'), (text) => JSON.parse(text) as Plan);
  const readRoster = follow(join(folder, 'roster'), (text) => text.split('\n'));
  setInterval(() => {
    followMtu();
    const plan = readPlan();
    if (plan) prober.tick(plan, readRoster() ?? [], Date.now());
    isReady = plan !== undefined && prober.ready;
  }, TICK_MS);
  return bound;
}
