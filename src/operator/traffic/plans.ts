/** What each agent should try. No plan grows with the cluster, and a node that joins changes only its neighbours'. */
import range from 'lodash/range.js';
import uniq from 'lodash/uniq.js';
import { type Agent, familyOf } from './fleet.js';
import { NEAR, type Plan, ROUND_MS, type Target } from './protocol.js';
import type { Family } from './traffic.js';

/** With more, every node's kube-proxy would hold a rule for every other node. */
export const MOST_SERVING = 64;
/** Up to this many agents try the shared targets in each round. */
const MOST_PER_ROUND = 128;

export interface Shared {
  service?: { addresses: string[]; port: number; nodePort?: number };
  /** The families in which a NodePort has been seen to answer. kube-proxy can be told not to use a node's address. */
  proven: ReadonlySet<Family>;
}

export const rosterLine = ({ addresses }: Agent): string => addresses.join(' ');

/** The peers' addresses in the families that the agent has too. */
export function addressesFor({ addresses: own }: Agent, peers: Agent[]): string[] {
  const families = own.map(familyOf);
  return peers.flatMap(({ addresses }) => addresses).filter((address) => families.includes(familyOf(address)));
}

function targetsOf({ addresses, nodeAddresses }: Agent, { service, proven }: Shared): Target[] {
  const { addresses: clusterIPs = [], port, nodePort } = service ?? {};
  const hosts = clusterIPs.filter((host) => addresses.map(familyOf).includes(familyOf(host)));
  const nodeHosts = nodePort ? nodeAddresses.filter((host) => hosts.map(familyOf).includes(familyOf(host))) : [];
  return [
    ...hosts.map((host): Target => ({ probe: 'service', host, port })),
    ...nodeHosts.map((host): Target => {
      return { probe: 'nodePort', host, port: nodePort, optional: !proven.has(familyOf(host)) || undefined };
    }),
    { probe: 'dns' },
    { probe: 'api' },
  ];
}

export function planOf(ring: Agent[], place: number, shared: Shared): Plan {
  const agent = ring[place]!;
  const near = uniq(range(-NEAR, NEAR + 1).map((step) => ring[(place + step + NEAR * ring.length) % ring.length]!));
  const peers = near.filter((peer) => peer !== agent);
  // It doubles, so that it seldom changes.
  const rounds = 2 ** Math.max(0, Math.ceil(Math.log2(ring.length / MOST_PER_ROUND)));
  return {
    self: rosterLine(agent),
    peers: addressesFor(agent, peers).sort(),
    targets: targetsOf(agent, shared),
    targetEveryMs: ROUND_MS * rounds,
  };
}

/** The families whose NodePorts an earlier leader has seen to answer. */
export function provenIn({ plan }: Agent): Family[] {
  try {
    const { targets } = JSON.parse(plan!) as Plan;
    return targets
      .filter(({ probe, optional }) => probe === 'nodePort' && !optional)
      .map(({ host }) => familyOf(host!));
  } catch {
    return []; // It has no plan yet, or someone has edited it.
  }
}
