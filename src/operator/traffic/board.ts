/** Holds what the collector has learned and what gates have asked for, between the controllers. */
import { randomUUID } from 'node:crypto';
import isEqual from 'lodash/isEqual.js';
import { digestOf } from '../../kube/objects.js';
import { MINUTE, SECOND } from '../../kube/time.js';
import { failureOf } from './diagnosis.js';
import { type Agent, type Fleet, nodesByAddress, ringOf, whyNoPod } from './fleet.js';
import { addressesFor } from './plans.js';
import { type Request, RESEND_MS } from './protocol.js';
import { type Readings, reportIn } from './reports.js';
import { isBetweenPods, type Proof, type ProofRequest, type Traffic, type TrafficState } from './traffic.js';

const FORGET_AFTER_MS = MINUTE;
const PATIENCE_MS = 8 * SECOND;
const MOST_PEERS = 200;
const UNKNOWN: TrafficState = { state: 'uncertain', failures: [], causes: [], down: [], silent: [] };

interface Asked {
  request: ProofRequest;
  repeatedAt: number;
  /** So that no answer to an earlier leader is taken for this one's. */
  nonce: string;
  /** The pod to replace. It is null if there was none, and undefined until the collector has looked. */
  oldPod?: string | null;
  peers?: string[];
  sent?: { request: Request; peers: Agent[]; since: number };
  isUnreachable?: boolean;
  answer?: Extract<Proof, { state: 'answered' }>;
}

const spread = <T>(items: T[], most: number): T[] =>
  items.filter((_, at) => Math.floor((at * most) / items.length) !== Math.floor(((at - 1) * most) / items.length));

export class TrafficBoard implements Traffic {
  #state = UNKNOWN;
  #fleet?: Fleet;
  #wake = () => {};
  readonly #asked = new Map<string, Asked>();
  readonly #listeners = new Set<() => void>();

  current(): TrafficState {
    return this.#state;
  }

  subscribe(listener: () => void, signal: AbortSignal): void {
    this.#listeners.add(listener);
    signal.addEventListener('abort', () => this.#listeners.delete(listener));
  }

  prove(request: ProofRequest): Proof {
    const { id, node } = request;
    if (this.#asked.get(node)?.request.id !== id) {
      this.#asked.set(node, { request, repeatedAt: 0, nonce: randomUUID() });
      this.#wake();
    }
    const asked = this.#asked.get(node)!;
    asked.repeatedAt = performance.now();
    if (!asked.answer) return { state: 'pending', ...this.#whyPending(asked) };
    const isUp = (peer: string | undefined) => !this.#state.down.includes(peer!);
    const { failures, peers } = asked.answer;
    return { state: 'answered', failures: failures.filter(({ peer }) => isUp(peer)), peers: peers.filter(isUp) };
  }

  #whyPending({ request, oldPod, isUnreachable }: Asked): Omit<Extract<Proof, { state: 'pending' }>, 'state'> {
    if (!this.#fleet) return { agent: 'starting', why: 'the traffic agents are being listed' };
    const agent = this.#fleet.agents.get(request.node);
    if (!this.#fleet.daemonSet) return { agent: 'absent', why: 'the traffic agent is not deployed' };
    if (agent ? agent.uid === oldPod : oldPod) return { agent: 'starting', why: 'its traffic agent is being replaced' };
    if (!agent) return { agent: 'absent', why: whyNoPod(this.#fleet) };
    if (agent.trouble) return { agent: 'starting', why: `its traffic agent is not running (${agent.trouble})` };
    if (isUnreachable) return { agent: 'unreachable', why: 'its kubelet does not give out its traffic agent’s log' };
    return { agent: 'asked', why: 'its traffic is being probed' };
  }

  /** A new leader knows nothing yet. `wake` is called when a gate asks for something new. */
  open(wake: () => void): void {
    [this.#state, this.#fleet, this.#wake] = [UNKNOWN, undefined, wake];
    this.#asked.clear();
  }

  /** The nodes whose answers are awaited. */
  awaited(): string[] {
    for (const [node, { repeatedAt }] of this.#asked)
      if (performance.now() - repeatedAt > FORGET_AFTER_MS) this.#asked.delete(node);
    return [...this.#asked].filter(([, { answer }]) => !answer).map(([node]) => node);
  }

  /** What to put into the plans, by node, and which pods to replace first. */
  requests(fleet: Fleet): { requests: Map<string, Request>; replace: Agent[] } {
    const ring = ringOf(fleet);
    const [requests, replace] = [new Map<string, Request>(), new Array<Agent>()];
    for (const node of this.awaited()) {
      const [asked, agent] = [this.#asked.get(node)!, fleet.agents.get(node)];
      const { newPod, size, replySize, patienceMs = PATIENCE_MS } = asked.request;
      if (asked.oldPod === undefined) asked.oldPod = (newPod && agent?.uid) || null;
      if (agent?.uid === asked.oldPod && !agent.leaving) replace.push(agent);
      if (!agent || agent.trouble || agent.uid === asked.oldPod) continue;
      const others = ring.filter((peer) => peer !== agent);
      // The choice stays, or every node that joins would start the proof again.
      const chosen = new Set(
        (asked.peers ??= asked.request.peers ?? spread(others, MOST_PEERS).map(({ node }) => node)),
      );
      const peers = others.filter((peer) => chosen.has(peer.node));
      const addresses = addressesFor(agent, peers);
      const id = digestOf([asked.nonce, addresses]);
      const since = asked.sent?.since ?? performance.now();
      const resent = Math.round((performance.now() - since) / RESEND_MS);
      asked.sent = { request: { id, peers: addresses, size, replySize, patienceMs, resent }, peers, since };
      requests.set(node, asked.sent.request);
    }
    return { requests, replace };
  }

  update(fleet: Fleet, readings: Readings, state: TrafficState): void {
    const proofs = () => [...this.#asked.values()].map((asked) => asked.answer ?? this.#whyPending(asked));
    const before = [this.#state, proofs()];
    [this.#fleet, this.#state] = [fleet, state];
    for (const [node, asked] of this.#asked) {
      const reading = readings.get(node);
      const { answer } = reportIn(reading) ?? {};
      asked.isUnreachable = reading?.kind === 'unreachable' || reading?.kind === 'forbidden';
      if (asked.answer || !answer || answer.id !== asked.sent?.request.id) continue;
      const nodes = nodesByAddress(asked.sent.peers);
      asked.answer = {
        state: 'answered',
        failures: answer.misses.map((miss) => failureOf(node, miss, isBetweenPods(miss) ? nodes.get(miss.host!) : '')),
        peers: asked.sent.peers.map((peer) => peer.node),
      };
      this.#wake();
    }
    if (!isEqual(before, [state, proofs()])) for (const listener of this.#listeners) listener();
  }
}
