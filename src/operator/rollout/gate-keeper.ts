/** Checks gates against the live facts, and adds to each node's what only a rollout measures. */
import { createHash } from 'node:crypto';
import sortBy from 'lodash/sortBy.js';
import { checkGate, type Gate, type GateState, waitOf } from '../../change/gates.js';
import type { Rules } from '../../engine/rules.js';
import { type Clock, MINUTE, SECOND } from '../../kube/time.js';
import type { Resource } from '../../language/program.js';
import { readsOf } from '../../language/reads.js';
import type { JsonObject } from '../../values/json.js';
import { type NodeFact, nodesIn } from '../facts/nodes.js';
import type { ProbePods } from './probe-pods.js';

const AT_ONCE = 50;
const AGAIN_MS = 10 * SECOND;
const GIVE_UP_MS = 2 * MINUTE;
const DIGEST_BYTES = 6;

const bootOf = ({ name, bootID }: NodeFact) =>
  createHash('sha256').update(`${name} ${bootID}`).digest().subarray(0, DIGEST_BYTES);

/** Six bytes for each node, since 5,000 boot ids would not be small. */
export const bootsOf = (facts: JsonObject): string => Buffer.concat(nodesIn(facts).map(bootOf)).toString('hex');

export interface Checking {
  rules: Rules;
  resource: Resource;
  facts: JsonObject;
  pods: ProbePods;
  boots?: string;
}

export const readsNodes = ({ rules, resource }: Pick<Checking, 'rules' | 'resource'>, gate: Gate): boolean => {
  const until = waitOf(resource, gate)?.until;
  return until !== undefined && readsOf(rules.program.definitions, [until.condition]).facts.includes('nodes');
};

/** Measurements live in memory only: a new leader measures again, which is always safe. */
export class GateKeeper {
  readonly #measured = new Map<string, { mtu?: number; at: number; trouble: string }>();
  /** By node, when its probe was started. */
  readonly #running = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  /** The first gate that is not open, and its place among them. */
  async firstClosed(gates: Gate[], checking: Checking): Promise<(GateState & { index: number }) | undefined> {
    const { rules, resource, facts, boots } = checking;
    const before = new Set(boots?.match(new RegExp(`.{${2 * DIGEST_BYTES}}`, 'g')));
    const check = (gate: Gate, mtuOf: (name: string) => number | undefined) => {
      const nodes = nodesIn(facts).map((node) => ({
        ...node,
        mtu: mtuOf(node.name),
        rebooted: boots === undefined ? undefined : !before.has(bootOf(node).toString('hex')),
      }));
      return checkGate(rules, resource, gate, { ...facts, nodes });
    };
    for (const [index, gate] of gates.entries()) {
      const state = check(gate, (name) => this.#measured.get(name)?.mtu);
      if (state.until?.open) continue;
      // Nothing is measured for a gate that no MTU would open.
      if (!readsNodes(checking, gate) || !check(gate, () => 65536).until?.open) return { ...state, index };
      await this.#measure(checking);
      const [node, { trouble } = { trouble: '' }] = [...this.#measured].find(([, each]) => each.trouble) ?? [];
      return { ...state, index, text: node ? `${state.text}; ${node} cannot be measured: ${trouble}` : state.text };
    }
    this.forget();
    return undefined;
  }

  forget(): void {
    this.#measured.clear();
    this.#running.clear();
  }

  /** Every node once, and then again those with the least room. */
  async #measure({ facts, pods }: Checking): Promise<void> {
    const now = this.clock.now();
    const names = nodesIn(facts).flatMap(({ name, ready }) => (ready ? [name] : []));
    const mtuOf = (name: string) => this.#measured.get(name)?.mtu ?? 0;
    const age = (name: string) => now - (this.#measured.get(name)?.at ?? 0);
    const least = names.reduce((lowest, name) => Math.min(lowest, mtuOf(name)), Infinity);
    const due = names.filter((name) => !this.#running.has(name) && mtuOf(name) === least && age(name) >= AGAIN_MS);
    for (const name of sortBy(due, (each) => -age(each)).slice(0, AT_ONCE - this.#running.size))
      this.#running.set(name, now);
    for (const [node, since] of this.#running) {
      const { ended, ...answer } = await pods.measure(node, since);
      if (!ended && now - since < GIVE_UP_MS) continue;
      this.#measured.set(node, { ...answer, at: now });
      this.#running.delete(node);
    }
  }
}
