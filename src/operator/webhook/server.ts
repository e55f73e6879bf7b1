/** The webhook's HTTPS server. Its keys are made in this process and never leave it, so no Secret holds them. */
import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { createServer, type Server } from 'node:https';
import { json } from 'node:stream/consumers';
import type { Answer } from '../../admission/answer.js';
import { type Clock, HOUR } from '../../kube/time.js';
import type { KeyPair } from '../openshift/pki/certificates.js';
import { AUTHORITY, isWornOut, LEAF } from '../openshift/pki/rotation.js';
import { type ListenAddress, type Listener, listenOn } from '../runtime/listeners.js';
import type { Request } from './reviewer.js';

/** A review holds two versions of an object, and the API server takes none over 3 MiB. */
const LARGEST_REVIEW = 8 * 1024 * 1024;

/** The API server's clock may be behind this one. */
const CLOCK_SKEW_MS = HOUR;

export class WebhookServer {
  readonly #server: Server;
  /** Only a client that may read the registration knows this, so no other can learn of the cluster from the answers. */
  readonly #secret = `/${randomBytes(16).toString('hex')}`;
  #authority?: KeyPair;
  #leaf?: KeyPair;
  #listener?: Listener;

  constructor(
    private readonly clock: Clock,
    private readonly review: (request: Request) => Promise<Answer>,
    /** The paths of the other replicas, whose requests a shared Service may bring here. */
    private readonly otherPaths: () => string[],
  ) {
    this.#server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      this.#answer(request).then(
        (review) => response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(review)),
        () => response.writeHead(400, { Connection: 'close' }).end(),
      );
    });
  }

  /** Listens from the first call on, and renews the certificate when it is due. The CA lasts as long as the process. */
  async serve(address: ListenAddress, hostname: string): Promise<{ url: string; ca: string }> {
    if (!this.#leaf || isWornOut(this.#leaf.certificate, this.clock.now())) {
      const { createAuthority, createLeaf } = await import('../openshift/pki/issue.js');
      const now = this.clock.now() - CLOCK_SKEW_MS;
      const name = `netrule-webhook-${randomBytes(4).toString('hex')}`;
      this.#authority ??= await createAuthority(name, { ...AUTHORITY, now });
      this.#leaf = await createLeaf(hostname, this.#authority, { ...LEAF, now });
      const { key, certificate } = this.#leaf;
      this.#server.setSecureContext({
        key: key.export({ type: 'pkcs8', format: 'pem' }),
        cert: certificate.toString(),
      });
    }
    this.#listener ??= await listenOn(this.#server, address);
    const host = address.host!.includes(':') ? `[${address.host}]` : address.host;
    const url = `https://${host}:${this.#listener.port}${this.#secret}`;
    return { url, ca: this.#authority!.certificate.toString() };
  }

  close(): void {
    this.#listener?.close();
  }

  async #answer(message: IncomingMessage): Promise<object> {
    const isExpected = [this.#secret, ...this.otherPaths()].includes(message.url!.split('?')[0]!);
    if (!isExpected || !(Number(message.headers['content-length']) <= LARGEST_REVIEW)) throw new Error('not a review');
    const { apiVersion, kind, request } = (await json(message)) as {
      apiVersion: string;
      kind: string;
      request: Request;
    };
    const { denial, warnings } = await this.review(request);
    const status = denial === undefined ? undefined : { code: 422, reason: 'Invalid', message: denial };
    return { apiVersion, kind, response: { uid: request.uid, allowed: !status, status, warnings } };
  }
}
