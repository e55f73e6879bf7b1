/** Folds failures into the smallest causes that explain them. It is pure. */
import groupBy from 'lodash/groupBy.js';
import max from 'lodash/max.js';
import min from 'lodash/min.js';
import sortBy from 'lodash/sortBy.js';
import uniq from 'lodash/uniq.js';
import { type Cause, type Failure, isBetweenPods, oversized, type Probe, PROBES, SUBJECTS } from './traffic.js';

/** A fault on this share of the nodes is the cluster's. */
const NEARLY_ALL = 0.9;
const MOST_NAMED = 5;

export interface Coverage {
  /** How many nodes have an agent that runs. */
  nodes: number;
  /** How many of those are failing too, and were not read. */
  unread: number;
  isDualStack: boolean;
  /** The nodes that this node's agent is trying. */
  peersOf(node: string): string[];
}

/** A cause in one IP family. */
interface Part extends Pick<Cause, 'scope' | 'nodes'> {
  lost?: Failure['lost'];
  failures: Failure[];
}

export function nameSome(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return `${names.slice(0, MOST_NAMED).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`;
}

const nodesOf = (failures: Failure[]) => uniq(failures.map(({ node }) => node)).sort();

/** The agents that were not read are taken to fail as those that were, if those all fail alike. */
function partOn(nodes: string[], failures: Failure[], all: Failure[], coverage: Coverage): Part {
  const alike = nodes.length === nodesOf(all).length ? coverage.unread : 0;
  const isEverywhere = nodes.length + alike >= NEARLY_ALL * coverage.nodes;
  return isEverywhere ? { scope: 'cluster', nodes: [], failures } : { scope: 'nodes', nodes, failures };
}

function foldBetweenPods(failures: Failure[], all: Failure[], coverage: Coverage): Part[] {
  const byNode = groupBy(failures, 'node');
  const cutOff = nodesOf(failures).filter((node) => {
    const peers = coverage.peersOf(node);
    return peers.length > 1 && peers.every((each) => byNode[node]!.some(({ peer }) => peer === each));
  });
  const isExplained = ({ node, peer }: Failure) => cutOff.includes(node) || cutOff.includes(peer!);
  const pairs = groupBy(
    failures.filter((failure) => !isExplained(failure)),
    ({ node, peer }) => [node, peer].sort().join(' '),
  );
  const parts = Object.values(pairs).map((pair): Part => {
    const { node, peer, lost } = pair[0]!;
    if (!lost) return { scope: 'pair', nodes: [node, peer!].sort(), failures: pair };
    return { scope: 'direction', nodes: lost === 'out' ? [node, peer!] : [peer!, node], failures: pair };
  });
  if (cutOff.length === 0) return parts;
  const part = partOn(cutOff, failures.filter(isExplained), all, coverage);
  if (part.scope === 'cluster') return [{ ...part, failures }];
  const ways = uniq(cutOff.flatMap((node) => byNode[node]!.map(({ lost }) => lost)));
  return [{ ...part, lost: ways.length === 1 ? ways[0] : undefined }, ...parts];
}

function describe(probe: Probe, { scope, nodes, lost }: Part, largest: number | undefined): string {
  const [named, [first, second]] = [nameSome(nodes), nodes];
  if (probe !== 'pod' && probe !== 'size') return `${SUBJECTS[probe]} on ${scope === 'cluster' ? 'any node' : named}`;
  const what = probe === 'size' ? oversized(largest) : 'pods’ packets';
  if (scope === 'cluster') return `${what} are lost between all nodes`;
  if (scope === 'pair') return `${what} are lost between ${first} and ${second}`;
  if (scope === 'direction') return `${what} are lost from ${first} to ${second}, and pass the other way`;
  if (!lost) return `${what} are lost between ${named} and all other nodes`;
  const way = lost === 'out' ? `from ${named} to all other nodes` : `from all other nodes to ${named}`;
  return `${what} are lost ${way}, and pass the other way`;
}

export function foldFailures(failures: Failure[], coverage: Coverage): Cause[] {
  const causes: Cause[] = [];
  // A node without a pod network has no Services, and without Services it has no DNS and no API server.
  const broken: Part[] = [];
  const follows = ({ node, family }: Failure) =>
    broken.some(
      ({ scope, nodes, failures: [one] }) =>
        (scope === 'cluster' || nodes.includes(node)) && (!family || family === one!.family),
    );
  for (const probe of PROBES) {
    const own = failures.filter((failure) => failure.probe === probe && (isBetweenPods(failure) || !follows(failure)));
    const parts = Object.values(groupBy(own, 'family')).flatMap((some) =>
      isBetweenPods({ probe })
        ? foldBetweenPods(some, failures, coverage)
        : [partOn(nodesOf(some), some, failures, coverage)],
    );
    const isWhole = ({ scope }: Part) => scope === 'cluster' || scope === 'nodes' || coverage.nodes === 2;
    if (probe === 'pod' || probe === 'service') broken.push(...parts.filter(isWhole));
    for (const same of Object.values(groupBy(parts, ({ scope, nodes, lost }) => [scope, lost, ...nodes].join(' ')))) {
      const [part] = same as [Part];
      const explained = same.flatMap((each) => each.failures);
      const { family } = explained[0]!;
      const over = family && coverage.isDualStack && same.length === 1 ? `over IPv${family}, ` : '';
      const text = over + describe(probe, part, max(explained.map(({ largest }) => largest)));
      causes.push({
        probe,
        scope: part.scope,
        nodes: part.nodes,
        since: min(explained.map(({ since }) => since))!,
        text,
      });
    }
  }
  return sortBy(causes, [({ probe }) => PROBES.indexOf(probe), ({ nodes }) => nodes.length === 2, 'text']);
}
