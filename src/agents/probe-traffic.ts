/** The traffic by which a staged rollout proves a node, and the pod that answers it. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer, isIPv6 } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../kube/errors.js';

const ECHO_PORT = 8080;
const TRY_MS = 1000;
const SMALL = 100;

export interface Targets {
  peers: { node: string; address: string }[];
  services: string[];
  apiServer?: { host: string; port: number };
  /** Of the IP packets that are sent, and of those that are asked for in return. */
  size: number;
  replySize: number;
  /** How long a probe is tried before it has failed. A new Service takes a moment to reach a node. */
  patienceMs: number;
}

/** Returns the function that stops it. An answer is never larger than its question. */
export async function serveEcho(): Promise<() => void> {
  const tcp = createServer((socket) => socket.on('error', () => {}).end());
  await once(tcp.listen(ECHO_PORT), 'listening');
  const udp = createSocket((tcp.address() as { family: string }).family === 'IPv6' ? 'udp6' : 'udp4');
  udp.on('message', (message, { port, address }) => {
    if (message.length >= 2) udp.send(message.subarray(0, message.readUInt16BE()), port, address, () => {});
  });
  await once(udp.bind(ECHO_PORT), 'listening');
  return () => [tcp, udp].forEach((server) => server.close());
}

/** Node cannot forbid fragmentation, so a packet that the kernel had to fragment is noticed by its count. */
function fragmentsMade(): string {
  const [names = [], values = []] = (readFileSync('/proc/net/snmp', 'utf8').match(/^Ip:.*/gm) ?? []).map((line) =>
    line.split(' '),
  );
  const ipv6 = existsSync('/proc/net/snmp6') ? /Ip6FragCreates.*/.exec(readFileSync('/proc/net/snmp6', 'utf8')) : '';
  return `${values[names.indexOf('FragCreates')]} ${ipv6?.toString()}`;
}

let sending: Promise<unknown> = Promise.resolve();

async function exchange(address: string, size: number, replySize: number): Promise<void> {
  const headers = isIPv6(address) ? 48 : 28;
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4');
  const packet = Buffer.alloc(size - headers);
  packet.writeUInt16BE(replySize - headers);
  const answered = once(socket, 'message', { signal: AbortSignal.timeout(TRY_MS) }).then(
    () => true,
    () => false,
  );
  const send = async () => {
    const before = fragmentsMade();
    await new Promise((resolve) => socket.send(packet, ECHO_PORT, address, resolve));
    return fragmentsMade() !== before;
  };
  try {
    // One at a time, since the count is the whole pod's.
    if (await (sending = sending.then(send))) throw new Error('the path carries it only in fragments');
    if (!(await answered)) throw new Error('no answer');
  } finally {
    socket.close();
  }
}

async function reach(host: string, port: number): Promise<void> {
  const socket = connect({ host, port });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(TRY_MS) });
  } catch (cause) {
    throw new Error((cause as Error).name === 'AbortError' ? 'no answer' : (cause as NodeJS.ErrnoException).code, {
      cause,
    });
  } finally {
    socket.destroy();
  }
}

/** By probe, why it failed. A probe has the same name before a change and after it. */
export async function probeTraffic({
  peers,
  services,
  apiServer,
  size,
  replySize,
  patienceMs,
}: Targets): Promise<Record<string, string>> {
  const over = (address: string) => `over IPv${isIPv6(address) ? 6 : 4}`;
  const probes = new Map<string, () => Promise<void>>();
  for (const { node, address } of peers) {
    probes.set(`pod to pod on ${node} ${over(address)}`, () => exchange(address, SMALL, SMALL));
    probes.set(`full-size packet to a pod on ${node} ${over(address)}`, () => exchange(address, size, replySize));
  }
  for (const address of services) probes.set(`Service ${over(address)}`, () => reach(address, ECHO_PORT));
  if (apiServer) probes.set('API server', () => reach(apiServer.host, apiServer.port));

  const deadline = performance.now() + patienceMs;
  const outcomes = [...probes].map(async ([name, probe]): Promise<[string, string][]> => {
    for (;;) {
      const cause = await probe().then(() => undefined, messageOf);
      if (cause === undefined) return [];
      if (performance.now() > deadline) return [[name, cause]];
      await delay(200);
    }
  });
  return Object.fromEntries((await Promise.all(outcomes)).flat());
}
