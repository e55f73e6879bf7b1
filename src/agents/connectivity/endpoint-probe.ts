/** One attempt to reach an endpoint. */
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../../kube/errors.js';
import { timestamp } from '../../kube/objects.js';
import { type Clock, SECOND } from '../../kube/time.js';
import type { LogEntry } from '../../operator/openshift/connectivity/check-api.js';

export interface Target {
  /** What messages call it. */
  name: string;
  /** host:port. */
  endpoint: string;
  clientCertificate?: { cert: Buffer; key: Buffer };
}

export interface ProbeOptions {
  clock: Clock;
  signal: AbortSignal;
  /** The deadline of each step. */
  timeoutMs?: number;
  resolve?: (host: string) => Promise<LookupAddress[]>;
}

const resolveAll = (host: string) => lookup(host, { all: true });

/** What happened, oldest first. The last entry says whether the target was reached. */
export async function probe(target: Target, options: ProbeOptions): Promise<LogEntry[]> {
  const { clock, signal, timeoutMs = 10 * SECOND, resolve = resolveAll } = options;
  const { name, endpoint } = target;
  const colon = endpoint.lastIndexOf(':');
  const [host, port] = [endpoint.slice(0, colon).replace(/^\[|\]$/g, ''), Number(endpoint.slice(colon + 1))];
  const entries: LogEntry[] = [];

  async function step<T>(kind: 'DNS' | 'TCP', action: () => Promise<T>): Promise<T | undefined> {
    const [time, started] = [timestamp(clock.now()), performance.now()];
    const log = (success: boolean, reason: LogEntry['reason'], text: string) => {
      const latency = `${(performance.now() - started).toFixed(3)}ms`;
      entries.push({ time, success, reason, message: `${name}: ${text}`, latency });
    };
    try {
      const result = await within(timeoutMs, signal, action());
      if (kind === 'DNS') log(true, 'DNSResolve', `resolved ${host}`);
      else log(true, 'TCPConnect', `connected to ${endpoint}`);
      return result;
    } catch (error) {
      const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
      if (kind === 'DNS') log(false, 'DNSError', `cannot resolve ${host}: ${cause}`);
      else log(false, 'TCPConnectError', `cannot connect to ${endpoint}: ${cause}`);
      return undefined;
    }
  }

  const addresses = isIP(host) ? [] : await step('DNS', () => resolve(host));
  if (!addresses) return entries;
  const socket = connect({ host, port, autoSelectFamily: true, lookup: (_host, _how, done) => done(null, addresses) });
  socket.on('error', () => {});
  try {
    if (await step('TCP', () => once(socket, 'connect'))) {
      await within(timeoutMs, signal, handshake(socket, host, target)).catch(() => {});
    }
  } finally {
    socket.destroy();
  }
  return entries;
}

/** The result is ignored. The handshake only stops a TLS server from logging an error every minute. */
async function handshake(socket: Socket, host: string, { clientCertificate }: Target): Promise<void> {
  const servername = isIP(host) ? undefined : host;
  const secured = tls.connect({ socket, servername, rejectUnauthorized: false, ...clientCertificate });
  secured.on('error', () => {});
  await once(secured, 'secureConnect');
  await once(secured.end(), 'finish');
}

function within<T>(ms: number, signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const settle = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    };
    const giveUp = () => {
      settle();
      reject(new Error(`no answer within ${ms / SECOND} s`));
    };
    const timer = setTimeout(giveUp, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', giveUp);
    work.finally(settle).then(resolve, reject);
  });
}
