/** Carries out an agent's plan: which checks there are, when each is tried, and what is reported. */
import {
  HEARTBEAT_MS,
  type Miss,
  type Plan,
  type Report,
  type Request,
  ROUND_MS,
  SETTLING_MS,
  type Target,
} from '../../operator/traffic/protocol.js';
import { type Check, PeerCheck, TargetCheck } from './checks.js';
import type { Echo } from './echo.js';
import { distantPeers } from './rotation.js';

/** The time between two tries of a probe that has had no answer. */
export const TICK_MS = 500;
const STALL_MS = 2000;
/** Distant peers that are kept after their turn, because they fail. */
const MOST_KEPT = 8;
/** For this long after a change a failure is tried and reported often, so that the operator sees it age. */
const NEWS_MS = SETTLING_MS + 10_000;

const keyOf = ({ probe, host, port }: Target) => `${probe} ${host} ${port}`;
const missesOf = (checks: Check[]) => checks.flatMap((check) => check.miss() ?? []);

export class Prober {
  ready = false;
  #peers = new Map<string, PeerCheck>();
  #targets = new Map<string, TargetCheck>();
  #proof?: { request: Request; checks: Check[]; ticks: number; misses?: Miss[] };
  #ticks = 0;
  #hasPassed = false;
  #times?: { started: number; awake: number; ticked: number };
  #printed = { news: '', changed: 0, at: 0 };

  constructor(
    private readonly echo: Echo,
    private readonly print: (report: Report) => void,
  ) {
    echo.onQuestion = (address) => this.#peers.get(address)?.hear(Date.now());
  }

  /** `roster` has a line of addresses for each agent. */
  tick(plan: Plan, roster: readonly string[], now: number): void {
    const times = (this.#times ??= { started: now, awake: now, ticked: now });
    if (Math.abs(now - times.ticked) > STALL_MS) times.awake = now;
    times.ticked = now;
    const isRound = this.#ticks++ % (ROUND_MS / TICK_MS) === 0;
    this.#choosePeers(plan, roster, now);
    this.#chooseTargets(plan);
    const isRetried = ({ tries, since }: Check) => tries > 0 && now - since < NEWS_MS;
    for (const check of this.#peers.values()) if (isRound || isRetried(check)) check.try(now);
    for (const check of this.#targets.values()) {
      // Once a shared target is known to fail, a whole cluster of agents must not hammer it.
      const waitMs = !isRetried(check) ? plan.targetEveryMs : check.confirmed ? plan.targetEveryMs / 4 : 0;
      if (Math.abs(now - check.triedAt) > waitMs - TICK_MS / 2) check.try(now);
    }
    this.#prove(plan, now);
    this.#report(now);
  }

  #choosePeers({ self, peers }: Plan, roster: readonly string[], now: number): void {
    const distant = distantPeers(roster.indexOf(self), roster.length, now).flatMap((at) => roster[at]!.split(' '));
    const wanted = new Set([...peers, ...distant]);
    const kept = [...this.#peers]
      .filter(([address, { tries }]) => tries > 0 && !wanted.has(address))
      .filter(([address]) => roster.some((line) => line.includes(address) && line.split(' ').includes(address)))
      .slice(0, MOST_KEPT);
    const checkOf = (address: string) => this.#peers.get(address) ?? new PeerCheck(address, this.echo);
    this.#peers = new Map([...kept, ...[...wanted].map((address) => [address, checkOf(address)] as const)]);
  }

  #chooseTargets({ targets }: Plan): void {
    const checkOf = (target: Target) =>
      Object.assign(this.#targets.get(keyOf(target)) ?? new TargetCheck(target), { target });
    this.#targets = new Map(targets.map((target) => [keyOf(target), checkOf(target)]));
  }

  /** A request has checks of its own, so that no packet from before it counts. */
  #prove({ request }: Plan, now: number): void {
    if (request?.id !== this.#proof?.request.id) {
      const targets = [...this.#targets.values()].filter(({ matters }) => matters);
      this.#proof = request && {
        request,
        ticks: 0,
        checks: [
          ...request.peers.map((address) => new PeerCheck(address, this.echo, request)),
          ...targets.map(({ target }) => new TargetCheck({ ...target, optional: false })),
        ],
      };
    }
    const proof = this.#proof;
    if (!proof || proof.misses) return;
    const open = proof.checks.filter(({ worked }) => !worked);
    const isOver = proof.ticks++ * TICK_MS >= proof.request.patienceMs && open.every(({ confirmed }) => confirmed);
    if (open.length === 0 || isOver) proof.misses = missesOf(open);
    else for (const check of open) check.try(now);
  }

  #report(now: number): void {
    const targets = [...this.#targets.values()];
    const checks = [...this.#peers.values(), ...targets];
    const counted = checks.filter(({ matters }) => matters);
    this.#hasPassed ||= counted.every(({ worked }) => worked);
    this.ready = this.#hasPassed && !counted.some(({ confirmed }) => confirmed);
    const { request, misses: found } = this.#proof ?? {};
    const content = {
      ready: this.ready,
      proven: targets.filter(({ target, worked }) => target.optional && worked).map(({ target }) => target.host!),
      misses: missesOf(checks),
      answer: found && { id: request!.id, misses: found },
    };
    const news = JSON.stringify(content);
    const changed = news === this.#printed.news ? this.#printed.changed : now;
    const isEventful = now - changed < NEWS_MS && content.misses.some(({ optional }) => !optional);
    const waitMs = changed === now ? 0 : isEventful ? 2 * TICK_MS : HEARTBEAT_MS;
    if (Math.abs(now - this.#printed.at) <= waitMs - TICK_MS / 2) return;
    this.#printed = { news, changed, at: now };
    const { started, awake } = this.#times!;
    this.print({ at: now, started, awake, tried: [...this.#peers.keys()], ...content });
  }
}
