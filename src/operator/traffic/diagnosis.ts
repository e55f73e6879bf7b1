/** Decides from the agents' reports which failures are real, and which nodes are down or silent. It is pure. */
import uniq from 'lodash/uniq.js';
import { SECOND } from '../../kube/time.js';
import { foldFailures } from './causes.js';
import { type Agent, familyOf, type Fleet, nodesByAddress, ringOf, whyNoPod } from './fleet.js';
import { type Miss, type Report, SETTLING_MS } from './protocol.js';
import { missOf, type Reading, type Readings, reportIn } from './reports.js';
import { type Failure, isBetweenPods, type TrafficState } from './traffic.js';

/** By then every agent that the same fault touches has confirmed it. */
const AGREED_MS = 6 * SECOND;
/** A Service with some of its pods out of reach loses some connections, so it gets more tries. */
const BALANCED_MS = 10 * SECOND;
/** A new Service takes a moment to reach a node. */
const NEW_TARGET_MS = 30 * SECOND;
const AFTER_STALL_MS = 3 * SECOND;

const UNREAD: Record<Exclude<Reading['kind'], 'report'>, string> = {
  stale: 'its agent has not reported lately',
  unreachable: 'its agent’s log cannot be read, because its kubelet does not answer',
  forbidden: 'its agent is not ready, and you may not read its log',
};

/** One agent's miss. `peer` is undefined for a shared target. */
interface Claim {
  agent: Agent;
  report: Report;
  miss: Miss;
  lasted: number;
  peer?: Agent;
}

export const failureOf = (node: string, { probe, host, since, largest }: Miss, peer?: string): Failure => ({
  node,
  probe,
  since,
  ...(peer && { peer }),
  ...(host && { family: familyOf(host) }),
  ...(largest && { largest }),
});

/** Whether some packets still come from the peer, which is then not down, whatever its kubelet does. */
const showsLife = ({ probe, heard }: Miss) => probe === 'size' || Boolean(heard);

/** A failed probe of an address that no running agent has is not a network fault. */
function claimsIn(ring: Agent[], { agents }: Fleet, readings: Readings): Claim[] {
  const nodes = nodesByAddress(ring);
  return ring.flatMap((agent) => {
    const report = reportIn(readings.get(agent.node));
    return (report?.misses ?? []).flatMap((miss) => {
      const claim = { agent, report: report!, miss, lasted: report!.at - miss.since };
      if (!isBetweenPods(miss)) return [claim];
      const peer = agents.get(nodes.get(miss.host!) ?? '');
      return peer ? [{ ...claim, peer }] : [];
    });
  });
}

/** A node that has just booted or joined gets its routes and Services a little after its first pods. */
function isSettling({ report, miss, lasted, peer }: Claim, readings: Readings): boolean {
  const theirs = peer && reportIn(readings.get(peer.node));
  const ages = [report, theirs].flatMap((each) => (each ? [each.at - each.started] : []));
  if (!peer && !miss.worked && lasted < NEW_TARGET_MS) return true;
  return ages.some((age) => age < SETTLING_MS && (!miss.worked || lasted >= age));
}

function needsMoreTime({ agent, miss, lasted, peer }: Claim, readings: Readings, isPartial: boolean): boolean {
  if (!miss.confirmed) return true;
  if (!peer) return isPartial && lasted < BALANCED_MS;
  const theirs = reportIn(readings.get(peer.node));
  if (theirs ? missOf(theirs, agent) : !peer.ready) return false;
  return lasted < AGREED_MS || (theirs !== undefined && theirs.at - theirs.awake < AFTER_STALL_MS);
}

/** Packets are lost on the way out if the peer's own still arrive. */
function directionOf({ agent, miss, peer }: Claim, readings: Readings): Pick<Failure, 'lost'> {
  const theirs = peer && missOf(reportIn(readings.get(peer.node)), agent);
  if (miss.probe !== 'pod' || Boolean(miss.heard) === Boolean(theirs?.heard)) return {};
  return { lost: miss.heard ? 'out' : 'in' };
}

function whySilent(agent: Agent, reading: Reading | undefined): string | undefined {
  if (agent.trouble) return `its agent is not running (${agent.trouble})`;
  if (!agent.plan) return 'its agent has had no plan from the operator';
  if (!reading || (reading.kind === 'forbidden' && agent.ready)) return undefined;
  if (reading.kind !== 'report') return UNREAD[reading.kind];
  const { ready, misses } = reading.report;
  return ready || misses.some(({ optional }) => !optional) ? undefined : 'its agent is starting';
}

export function diagnose(fleet: Fleet, readings: Readings): TrafficState {
  const { daemonSet, nodes, agents } = fleet;
  if (!daemonSet) return { state: 'unchecked', failures: [], causes: [], down: [], silent: [] };
  const ring = ringOf(fleet);
  const all = claimsIn(ring, fleet, readings);
  const kindOf = (agent: Agent | undefined) => agent && readings.get(agent.node)?.kind;
  const lost = all.filter(({ miss, peer }) => miss.confirmed && !showsLife(miss) && kindOf(peer) === 'unreachable');
  const down = new Set([
    ...nodes.filter(({ ready, linux }) => linux && !ready).map(({ name }) => name),
    ...lost.map(({ peer }) => peer!.node),
  ]);

  const silent = new Map<string, string>();
  for (const { name } of nodes.filter(({ name, linux }) => linux && !down.has(name))) {
    const agent = agents.get(name);
    const why = agent ? whySilent(agent, readings.get(name)) : daemonSet.desired > agents.size && whyNoPod(fleet);
    if (why) silent.set(name, why);
  }

  const isHeard = (node: string) => !down.has(node) && (readings.get(node)?.kind ?? 'report') === 'report';
  const isPartial = all.some(({ peer }) => peer);
  const real: Claim[] = [];
  let isEarly = false;
  for (const claim of all.filter(
    ({ miss, peer }) => !miss.optional && (!peer || showsLife(miss) || isHeard(peer.node)),
  )) {
    if (isSettling(claim, readings)) silent.set(claim.agent.node, 'some probes have yet to pass for the first time');
    else if (!needsMoreTime(claim, readings, isPartial)) real.push(claim);
    else {
      silent.set(claim.agent.node, 'a failure is being confirmed');
      isEarly ||= claim.peer !== undefined || !isPartial;
    }
  }
  // Agents notice a fault at different moments, and the first of them would give too small a cause.
  const counted = isEarly && real.every(({ lasted }) => lasted < AGREED_MS) ? [] : real;
  for (const { agent } of real) {
    if (counted.length > 0) silent.delete(agent.node);
    else silent.set(agent.node, 'a failure is being confirmed');
  }
  const failures = counted.map((claim) => ({
    ...failureOf(claim.agent.node, claim.miss, claim.peer?.node),
    ...directionOf(claim, readings),
  }));

  const live = ring.filter(({ node }) => isHeard(node));
  const unread = live.filter(({ node, ready }) => !ready && !readings.has(node) && !silent.has(node));
  const liveNodes = nodesByAddress(live);
  const causes = foldFailures(failures, {
    nodes: live.length,
    unread: unread.length,
    isDualStack: live.some(({ addresses }) => addresses.length > 1),
    peersOf: (node) => uniq(reportIn(readings.get(node))?.tried.flatMap((host) => liveNodes.get(host) ?? [])),
  });
  if (causes.length === 0) for (const { node } of unread) silent.set(node, 'its agent is not ready');
  const unproven = all.filter(({ miss }) => miss.optional && miss.confirmed).map(({ miss }) => familyOf(miss.host!));
  return {
    state: causes.length > 0 ? 'failing' : silent.size > 0 || live.length === 0 ? 'uncertain' : 'passing',
    failures,
    causes,
    down: [...down].sort(),
    silent: [...silent].sort().map(([node, why]) => ({ node, why })),
    notes: uniq(unproven.sort()).map(
      (family) => `NodePorts have never answered on the nodes’ own IPv${family} addresses, so they are not counted`,
    ),
  };
}
