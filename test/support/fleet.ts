/** A cluster of agents on paper, and the reports that they would print under a fault. */
import range from 'lodash/range.js';
import { digestOf } from '../../src/kube/objects.js';
import { diagnose } from '../../src/operator/traffic/diagnosis.js';
import { byNode, nodesByAddress, ringOf } from '../../src/operator/traffic/fleet.js';
import { planOf } from '../../src/operator/traffic/plans.js';

export const NOW = Date.parse('2027-01-01T12:00:00Z');
export const SHARED = { service: { addresses: ['127.1.0.1'], port: 8081, nodePort: 30001 }, proven: new Set([4]) };

export const agentOn = (at) => ({
  name: `agent-${at}`,
  uid: `uid-${at}`,
  node: `n${at}`,
  order: digestOf(`n${at}`),
  addresses: [`127.2.${at >> 8}.${at & 255}`],
  nodeAddresses: [`127.3.${at >> 8}.${at & 255}`],
  ready: true,
  leaving: false,
  plan: '{}',
  serving: false,
});

export const fleetOf = (count) => ({
  namespace: 'agents',
  daemonSet: { name: 'agent', uid: 'agent', desired: count },
  nodes: range(count).map((at) => ({ name: `n${at}`, ready: true, linux: true })),
  agents: byNode(range(count).map(agentOn)),
});

/**
 * `loses(from, to)` says whether packets are lost that way, or only those above `largest`. `fails(node, probe)` is for
 * the shared targets, and `lasted(node)` says for how long each agent has seen its failures.
 */
export function readingsOf(fleet, { loses = () => false, largest, fails = () => false, lasted = () => 20_000 } = {}) {
  const ring = ringOf(fleet);
  const nodes = nodesByAddress(ring);
  const entries = ring.map((agent, place) => {
    const { node } = agent;
    const { peers, targets } = planOf(ring, place, SHARED);
    const common = { since: NOW - lasted(node), confirmed: lasted(node) >= 3000, worked: true };
    const toPeer = (host) => {
      const peer = nodes.get(host);
      if (!loses(node, peer) && !loses(peer, node)) return [];
      return {
        ...common,
        host,
        ...(largest ? { probe: 'size', largest } : { probe: 'pod', heard: !loses(peer, node) }),
      };
    };
    const misses = [
      ...peers.flatMap(toPeer),
      ...targets.filter(({ probe }) => fails(node, probe)).map(({ probe, host }) => ({ ...common, probe, host })),
    ];
    agent.ready = !misses.some(({ confirmed }) => confirmed);
    const old = NOW - 3_600_000;
    const report = { at: NOW, started: old, awake: old, ready: agent.ready, tried: peers, proven: [], misses };
    return [node, { kind: 'report', report }];
  });
  return new Map(entries);
}

/** `alter` may change the fleet and the readings first. */
export function diagnosed(count, fault, alter = () => {}) {
  const fleet = fleetOf(count);
  const readings = readingsOf(fleet, fault);
  alter(readings, fleet);
  const state = diagnose(fleet, readings);
  return { ...state, texts: state.causes.map(({ text }) => text) };
}
