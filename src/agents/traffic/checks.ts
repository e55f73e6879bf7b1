/** One thing that an agent tries again and again, and what it has seen of it. */
import { Resolver } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Miss, Request, Target } from '../../operator/traffic/protocol.js';
import { type Echo, SMALL, TIMEOUT_MS } from './echo.js';

/** Counts of tries, and not times, so that an agent which gets no CPU does not blame the network. */
const [LISTED_TRIES, CONFIRMING_TRIES] = [3, 7];
const RECENT_MS = 5000;
/** When a cut is repaired, the peer's packets arrive a moment before one's own pass. That is not a one-way fault. */
const ONE_WAY_MS = 1000;
const MEASURE = { sizes: 12, waitMs: 400, everyMs: 30_000 };

export abstract class Check {
  /** Since its last answer. */
  tries = 0;
  since = 0;
  triedAt = 0;
  worked = false;

  constructor(public target: Target) {}

  get confirmed(): boolean {
    return this.tries >= CONFIRMING_TRIES;
  }

  /** Whether its failure would count. */
  get matters(): boolean {
    return this.worked || !this.target.optional;
  }

  /** Does not wait for the tries before it. Any answer ends the failure. */
  try(now: number): void {
    if (this.tries++ === 0) this.since = now;
    this.triedAt = now;
    void this.attempt().then((passed) => {
      if (passed) [this.tries, this.worked] = [0, true];
    });
  }

  miss(): Miss | undefined {
    if (this.tries < LISTED_TRIES) return undefined;
    const { target, since, confirmed, worked } = this;
    return { probe: target.probe, host: target.host, since, confirmed, worked, optional: !this.matters || undefined };
  }

  protected abstract attempt(): Promise<boolean>;
}

/** A Service, a NodePort, DNS or the API server. */
export class TargetCheck extends Check {
  protected attempt(): Promise<boolean> {
    const { KUBERNETES_SERVICE_HOST: apiHost = '', KUBERNETES_SERVICE_PORT: apiPort } = process.env;
    const { probe, host = apiHost, port = Number(apiPort) } = this.target;
    return probe === 'dns' ? resolves(apiHost.includes(':') ? 'AAAA' : 'A') : connects(host, port);
  }
}

function connects(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: TIMEOUT_MS });
    const end = (passed: boolean) => () => {
      socket.destroy();
      resolve(passed);
    };
    socket.on('connect', end(true)).on('error', end(false)).on('timeout', end(false));
  });
}

let dns: { resolver: Resolver; name: string } | undefined;

/** Asks for the whole name of the API server's Service, so that no other server and no search path can answer. */
function resolves(type: 'A' | 'AAAA'): Promise<boolean> {
  dns ??= {
    resolver: new Resolver({ timeout: TIMEOUT_MS, tries: 1 }),
    name: `kubernetes.default.${/\s(svc\.\S+)/.exec(readFileSync('/etc/resolv.conf', 'utf8'))?.[1] ?? 'svc.cluster.local'}`,
  };
  return dns.resolver.resolve(dns.name, type).then(
    () => true,
    () => false,
  );
}

/** Another agent. It gets full-size packets, and small ones too while those are lost. */
export class PeerCheck extends Check {
  #heard = { since: 0, at: 0 };
  #mtu?: number;
  #smallPassedAt = 0;
  #measured?: { at: number; largest?: number };

  constructor(
    private readonly address: string,
    private readonly echo: Echo,
    private readonly sizes: Pick<Request, 'size' | 'replySize'> = {},
  ) {
    super({ probe: 'pod', host: address });
  }

  /** Notes that one of the peer's own probes has arrived. */
  hear(now: number): void {
    const { since, at } = this.#heard;
    this.#heard = { since: since > this.since && now - at < RECENT_MS ? since : now, at: now };
  }

  override miss(): Miss | undefined {
    const miss = super.miss();
    if (!miss) return undefined;
    const isRecent = (time: number) => time > Math.max(this.since, this.triedAt - RECENT_MS);
    if (isRecent(this.#smallPassedAt)) return { ...miss, probe: 'size', largest: this.#measured?.largest };
    return { ...miss, heard: isRecent(this.#heard.at) && this.triedAt - this.#heard.since >= ONE_WAY_MS };
  }

  protected async attempt(): Promise<boolean> {
    if (this.tries === 1) this.#measured = undefined;
    if (this.tries > 1 || this.#mtu === undefined) {
      const mtu = await this.echo.ask(this.address);
      if (mtu === undefined) return false;
      [this.#mtu, this.#smallPassedAt] = [Math.max(SMALL, mtu), Date.now()];
      const isDue = Date.now() - (this.#measured?.at ?? 0) > MEASURE.everyMs;
      if (this.tries >= LISTED_TRIES && isDue) void this.#measure();
    }
    return this.#passes(this.#fullSize());
  }

  /** Pods differ while an MTU migrates, and then TCP keeps to the smaller one. */
  #fullSize(): number {
    return this.sizes.size ?? Math.min(this.echo.mtu, this.#mtu!);
  }

  async #passes(size: number): Promise<boolean> {
    const { address, echo, sizes } = this;
    const replySize = Math.min(size, sizes.replySize ?? size);
    const mtu = await (sizes.size ? echo.askWhole(address, size, replySize) : echo.ask(address, size, replySize));
    if (mtu !== undefined) this.#mtu = Math.max(SMALL, mtu);
    return mtu !== undefined;
  }

  /** Finds the largest packet that passes. It tries several sizes at once, since each loss takes a wait to see. */
  async #measure(): Promise<void> {
    const measured = (this.#measured = { ...this.#measured, at: Date.now() });
    let [passes, fails] = [SMALL, this.#fullSize()];
    while (fails - passes > 1) {
      const step = Math.ceil((fails - passes) / MEASURE.sizes);
      for (let size = passes + step; size < fails; size += step)
        void this.#passes(size).then((passed) => (passes = passed ? Math.max(passes, size) : passes));
      await delay(MEASURE.waitMs);
      fails = Math.min(fails, passes + step);
    }
    measured.largest = passes;
  }
}
