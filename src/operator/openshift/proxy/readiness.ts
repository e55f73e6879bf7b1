/** Fetches a readiness endpoint through a proxy. */
import { once } from 'node:events';
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import tls from 'node:tls';
import { messageOf } from '../../../kube/errors.js';
import { pause, SECOND } from '../../../kube/time.js';

const TRIES = 3;

export interface ReadinessOptions {
  /** The CAs to trust, for the proxy and the endpoint alike. */
  ca: string;
  signal: AbortSignal;
  /** The deadline of one try, and the pause before the next. */
  timeoutMs?: number;
  pauseMs?: number;
}

/** Says why the endpoint is not ready, or nothing if it is. The answer holds no user name, password or query. */
export async function whyUnready(
  url: string,
  proxyUrl: string,
  options: ReadinessOptions,
): Promise<string | undefined> {
  const { ca, timeoutMs = 10 * SECOND, pauseMs = SECOND } = options;
  if (!URL.canParse(url) || !URL.canParse(proxyUrl)) return 'a readiness endpoint or its proxy is not a URL';
  const [endpoint, proxy] = [new URL(url), new URL(proxyUrl)];
  let problem = '';
  for (let tries = 0; tries < TRIES; tries++) {
    if (tries > 0) await pause(pauseMs, options.signal);
    options.signal.throwIfAborted();
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      const status = await get(endpoint, proxy, ca, AbortSignal.any([options.signal, deadline]));
      if (status >= 200 && status < 400) return undefined;
      problem = `the answer was ${status}`;
    } catch (error) {
      problem = deadline.aborted ? `no answer within ${timeoutMs / SECOND} s` : messageOf(error);
    }
  }
  return `${endpoint.origin}${endpoint.pathname} is not ready through ${proxy.origin}: ${problem}`;
}

async function get(endpoint: URL, proxy: URL, ca: string, signal: AbortSignal): Promise<number> {
  const toProxy = ({ headers, ...request }: RequestOptions) =>
    (proxy.protocol === 'https:' ? https : http)
      .request({
        ...request,
        ...peer(proxy),
        port: proxy.port,
        headers: { ...(headers as object), ...credentials('Proxy-Authorization', proxy) },
        agent: false,
        ca,
        signal,
      })
      .end();
  const path = endpoint.pathname + endpoint.search;
  const headers = { Host: endpoint.host, ...credentials('Authorization', endpoint) };
  if (endpoint.protocol === 'http:') return statusOf(toProxy({ path: endpoint.origin + path, headers }));

  const authority = `${endpoint.hostname}:${endpoint.port || 443}`;
  const tunnel = toProxy({ method: 'CONNECT', path: authority, headers: { Host: authority } });
  const [{ statusCode }, socket] = (await once(tunnel, 'connect')) as [IncomingMessage, Socket];
  try {
    if (statusCode !== 200) throw new Error(`the proxy answered ${statusCode}`);
    const createConnection = () => tls.connect({ socket, ca, ...peer(endpoint) });
    return await statusOf(http.request({ createConnection, path, headers, signal }).end());
  } finally {
    socket.destroy();
  }
}

async function statusOf(request: http.ClientRequest): Promise<number> {
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  request.on('error', () => {}).destroy();
  return response.statusCode!;
}

/** Whom a certificate must name. Left unsaid, Node would take it from the Host header, which is the endpoint's. */
function peer({ hostname }: URL): { host: string; servername: string } {
  const host = hostname.replace(/^\[|\]$/g, '');
  return { host, servername: isIP(host) ? '' : host };
}

function credentials(header: string, { username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { [header]: `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64')}` };
}
