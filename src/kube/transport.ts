import http from 'node:http';
import https from 'node:https';
import { createSecureContext, type SecureContext } from 'node:tls';
import isEqual from 'lodash/isEqual.js';
import { isObject } from '../values/json.js';
import type { Credentials } from './credentials.js';
import {
  AnswerTooLargeError,
  ApiError,
  ConnectionError,
  hasCode,
  isTransient,
  messageOf,
  type Status,
} from './errors.js';
import { type Backoff, backoffDelay, MINUTE, pause, SECOND } from './time.js';

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: object;
  contentType?: string;
  accept?: string;
  /** For metrics: the Kubernetes verb and the plural of the resource. */
  verb: string;
  resource: string;
  /** The deadline of one attempt, up to the last byte of the answer. */
  timeoutMs?: number;
  attempts?: number;
  /** About the longest answer that is read. */
  maxBytes?: number;
  signal?: AbortSignal;
  /** Runs just before each attempt goes out, and throws to stop it. */
  beforeSend?: () => void;
}

export interface RequestRecord {
  verb: string;
  resource: string;
  /** Zero when no answer came. */
  code: number;
  seconds: number;
}

export interface TransportOptions {
  timeoutMs?: number;
  attempts?: number;
  /** Hears of every attempt. */
  onRequest?: (record: RequestRecord) => void;
}

const RETRY: Backoff = { firstMs: 100, maxMs: 5 * SECOND };
const LONGEST_RETRY_AFTER = MINUTE;

/** How long to stay away after a failure: our own backoff, on top of what the server asked for. */
export function retryDelay(error: unknown, failures: number, backoff = RETRY): number {
  const asked = error instanceof ApiError ? (error.retryAfterMs ?? 0) : 0;
  return Math.min(asked, LONGEST_RETRY_AFTER) + backoffDelay(backoff, failures);
}

/**
 * Plain JSON over keep-alive connections. The typed API of @kubernetes/client-node is not used, because it drops the
 * fields that it does not know and opens a connection for each request.
 */
export class Transport {
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;
  #tls?: { material: object; context: SecureContext };
  #closed = false;

  constructor(
    private readonly credentials: Credentials,
    private readonly options: TransportOptions = {},
  ) {
    this.#protocol = credentials.server.protocol === 'http:' ? http : https;
    this.#agent = new this.#protocol.Agent({ keepAlive: true, maxFreeSockets: 16, timeout: MINUTE });
  }

  get server(): URL {
    return this.credentials.server;
  }

  /** Returns the answer's text, and retries what is likely to pass. */
  async text(request: Request): Promise<string> {
    const attempts = request.attempts ?? this.options.attempts ?? 5;
    for (let attempt = 1; ; attempt++) {
      try {
        let text = '';
        await this.#exchange(request, (chunk) => {
          text += chunk;
          if (text.length > (request.maxBytes ?? Infinity)) throw new AnswerTooLargeError(describe(request));
        });
        return text;
      } catch (error) {
        const newCredentialsMayHelp = hasCode(error, 401) && attempt === 1;
        if (attempt >= attempts || !(isTransient(error) || newCredentialsMayHelp)) throw error;
        await pause(retryDelay(error, attempt), request.signal);
      }
    }
  }

  async json<T>(request: Request): Promise<T> {
    return parseAnswer<T>(request, await this.text(request));
  }

  /** Hands over each line of a streamed answer as it comes, until the server ends it. Never retries. */
  async stream<T>(request: Request, onItem: (item: T) => void): Promise<void> {
    let partial = '';
    await this.#exchange(request, (chunk) => {
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      for (const line of lines) if (line) onItem(parseAnswer<T>(request, line));
    });
  }

  close(): void {
    this.#closed = true;
    this.#agent.destroy();
  }

  async #exchange(request: Request, onChunk: (chunk: string) => void): Promise<void> {
    const options = await this.#requestOptions(request);
    request.signal?.throwIfAborted();
    if (this.#closed) throw new Error(`${describe(request)}: the client has been closed`);
    request.beforeSend?.();

    const started = performance.now();
    const timeoutMs = request.timeoutMs ?? this.options.timeoutMs ?? 20 * SECOND;
    const outgoing = this.#protocol.request(this.#url(request), options);
    let code = 0;
    let deadline: NodeJS.Timeout | undefined;
    try {
      await new Promise<void>((resolve, reject) => {
        const fail = (error: Error) => {
          reject(error);
          outgoing.destroy();
        };
        const broke = (cause: unknown) => fail(new ConnectionError(`${describe(request)}: ${messageOf(cause)}`));
        deadline = setTimeout(broke, timeoutMs, `no full answer within ${timeoutMs / SECOND} s`);
        outgoing.on('error', broke).on('response', (response) => {
          code = response.statusCode!;
          response.setEncoding('utf8').on('error', broke);
          if (code >= 300) return readRefusal(request, response, reject);
          response.on('end', resolve).on('data', (chunk: string) => {
            try {
              if (!outgoing.destroyed) onChunk(chunk);
            } catch (error) {
              fail(error as Error);
            }
          });
        });
        outgoing.end(request.body && JSON.stringify(request.body));
      });
    } catch (error) {
      request.signal?.throwIfAborted();
      if (hasCode(error, 401)) this.credentials.reload();
      throw error;
    } finally {
      clearTimeout(deadline);
      const { verb, resource } = request;
      this.options.onRequest?.({ verb, resource, code, seconds: (performance.now() - started) / SECOND });
    }
  }

  async #requestOptions({
    method,
    body,
    accept,
    contentType,
    signal,
  }: Request): Promise<https.RequestOptions & { secureContext: SecureContext }> {
    const options = await this.credentials.requestOptions();
    const headers = {
      ...(options.headers as object),
      'User-Agent': 'netrule',
      Accept: accept ?? 'application/json',
      // Node would send the body of a DELETE with neither a length nor chunks.
      ...(body && { 'Content-Type': contentType ?? 'application/json', 'Transfer-Encoding': 'chunked' }),
    };
    return { agent: this.#agent, ...options, secureContext: this.#secureContext(options), method, headers, signal };
  }

  /** Every watch has a connection of its own, and each would otherwise parse and keep its own copy of the certificates. */
  #secureContext({ ca, cert, key }: https.RequestOptions): SecureContext {
    const material = { ca, cert, key };
    if (!this.#tls || !isEqual(material, this.#tls.material))
      this.#tls = { material, context: createSecureContext(material) };
    return this.#tls.context;
  }

  #url({ path, query = {} }: Request): URL {
    const url = new URL(this.credentials.server);
    url.pathname = url.pathname.replace(/\/$/, '') + path;
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }
}

function describe({ verb, path }: Request): string {
  return `${verb} ${path}`;
}

function parseAnswer<T>(request: Request, text: string): T {
  try {
    return JSON.parse(text) as T;
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new ConnectionError(`${describe(request)}: the answer is not JSON`);
  }
}

function readRefusal(request: Request, response: http.IncomingMessage, reject: (error: ApiError) => void): void {
  let text = '';
  response.on('data', (chunk: string) => (text += chunk));
  response.on('end', () => {
    const retryAfter = response.headers['retry-after'] ?? '';
    const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - Date.now();
    reject(new ApiError(describe(request), response.statusCode!, parseStatus(text), waitMs > 0 ? waitMs : undefined));
  });
}

/** Proxies and load balancers answer in plain text or HTML. */
function parseStatus(text: string): Status {
  const fallback = { message: text.trim().slice(0, 200) };
  try {
    const status: unknown = JSON.parse(text);
    return isObject(status) ? status : fallback;
  } catch {
    return fallback;
  }
}
