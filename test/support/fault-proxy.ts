import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import type { ControlPlane } from '../../tools/control-plane/index.js';

export type Fault =
  /** Cuts the connection before the server hears of the request. */
  | { kind: 'drop' }
  /** Lets the server act, then cuts the connection instead of answering. */
  | { kind: 'dropAnswer' }
  /** Keeps the connection open and says nothing. */
  | { kind: 'stall' }
  /** Answers in the server's place. A watch gets 410 the way it really does, as an event. */
  | { kind: 'status'; code: number; retryAfterSeconds?: number };

interface SeenRequest {
  method: string;
  path: string;
  query: URLSearchParams;
  watch: boolean;
  /** By `performance.now()`. */
  at: number;
}

const REASONS = { 409: 'Conflict', 410: 'Expired', 429: 'TooManyRequests', 500: 'InternalError' };

/** A loopback proxy in front of the real API server. Reach it with `plane.kubeconfigFor({ server: proxy.url })`. */
export async function startFaultProxy(plane: ControlPlane) {
  const [cert, key] = [readFileSync(plane.tls.certFile), readFileSync(plane.tls.keyFile)];
  const agent = new https.Agent({ keepAlive: true, ca: cert });
  const rules = new Set<(request: SeenRequest) => Fault | undefined>();
  const watches = new Set<{ freeze(): void; cut(): void }>();
  const requests: SeenRequest[] = [];

  function faultFor(request: SeenRequest) {
    for (const rule of rules) {
      const fault = rule(request);
      if (fault) return fault;
    }
  }

  const server = https.createServer({ cert, key, keepAliveTimeout: 120_000 }, (incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url!, plane.url);
    const watch = searchParams.get('watch') === 'true';
    const seen = { method: incoming.method!, path: pathname, query: searchParams, watch, at: performance.now() };
    requests.push(seen);
    const fault = faultFor(seen);
    if (fault?.kind === 'drop') return void response.destroy();
    if (fault?.kind === 'stall') return;
    if (fault?.kind === 'status') return refuse(response, fault, watch);

    let frozen = false;
    const cut = () => void (frozen || response.destroy());
    const upstream = https.request(plane.url, {
      agent,
      path: incoming.url,
      method: seen.method,
      headers: incoming.headers,
    });
    upstream.on('error', cut).on('response', (answer) => {
      if (fault) return cut();
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.on('error', cut);
      answer.on('data', (chunk) => frozen || response.write(chunk)).on('end', () => frozen || response.end());
    });
    const open = { freeze: () => (frozen = true), cut: () => response.destroy() };
    if (watch) watches.add(open);
    response.on('close', () => {
      watches.delete(open);
      if (!response.writableFinished) upstream.destroy();
    });
    incoming.pipe(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  /** Asks `rule` about each request from now on. Returns a function that ends this. */
  function intercept(rule: (request: SeenRequest) => Fault | undefined) {
    rules.add(rule);
    return () => void rules.delete(rule);
  }

  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Every request so far, faulted or not. */
    requests,
    intercept,
    /** Spoils the next `times` requests that match. Returns a function that ends this early. */
    inject(fault: Fault, { times = 1, when = (request: SeenRequest): boolean => Boolean(request) } = {}) {
      return intercept((request) => (times > 0 && when(request) && times-- ? fault : undefined));
    },
    openWatches: () => watches.size,
    /** The watches that are open stay open, and never deliver or end. */
    stallWatches: () => watches.forEach((watch) => watch.freeze()),
    dropWatches: () => watches.forEach((watch) => watch.cut()),
    stop() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  };
}

function refuse(response: ServerResponse, { code, retryAfterSeconds }: Fault & { kind: 'status' }, watch: boolean) {
  const status = {
    apiVersion: 'v1',
    kind: 'Status',
    status: 'Failure',
    code,
    reason: REASONS[code],
    message: 'injected',
  };
  const asEvent = watch && code === 410;
  response.writeHead(asEvent ? 200 : code, {
    'Content-Type': 'application/json',
    ...(retryAfterSeconds && { 'Retry-After': retryAfterSeconds }),
  });
  response.end(`${JSON.stringify(asEvent ? { type: 'ERROR', object: status } : status)}\n`);
}
