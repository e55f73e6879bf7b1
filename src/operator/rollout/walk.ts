/** The order in which a step reaches the nodes: one first, and then more at once. This only computes. */
import uniq from 'lodash/uniq.js';
import { SECOND } from '../../kube/time.js';
import { newWalk, type NodeProgress, type Walk } from './progress.js';

const LARGEST_BATCH = 100;
/** In a hurry, a node that takes longer than this no longer keeps the others waiting. */
const TURN_MS = 15 * SECOND;

export interface WalkNode {
  name: string;
  /** Workers come first, zone by zone, and the control plane last. */
  rank: string;
  zone: string;
  controlPlane: boolean;
  ready: boolean;
}

export const rankOf = ({ name, zone, controlPlane }: Omit<WalkNode, 'rank' | 'ready'>): string =>
  `${Number(controlPlane)} ${zone} ${name}`;

export const nodesDone = ({ cursor, batch, early }: Walk, nodes: WalkNode[]): number =>
  nodes.filter(
    ({ name, rank }) => (rank <= cursor || early.includes(name)) && !batch.some((each) => each.name === name),
  ).length;

/** The last node that can have the step's config. */
export const furthest = ({ cursor, reached }: Walk): string => (cursor > reached ? cursor : reached);

/** The walk that takes a step back. It begins with the nodes that were being changed, and those that the failure names. */
export function walkBack(walk: Walk, suspects: string[], drain: boolean, since: number): Walk {
  const early = uniq([...walk.batch.map(({ name }) => name), ...suspects]).slice(0, 2 * LARGEST_BATCH);
  const batch = early.map((name): NodeProgress => {
    const node = walk.batch.find((each) => each.name === name);
    // A node that has stayed cordoned has no pod to repair.
    const exposed = !node || node.exposed === true || walk.reached !== '';
    const isUntouched = node?.stage === 'check' && !exposed;
    return { name, stage: 'check', since, cordoned: node?.cordoned, drain: isUntouched ? undefined : drain && exposed };
  });
  return { ...newWalk(furthest(walk)), batch, early };
}

export interface Pace {
  now: number;
  /** On the way back, and when the network is down, no node waits for a slow one and those that are not ready are tried too. */
  hurry: boolean;
  /** Whether this node's pods must be recreated. */
  drains(node: WalkNode): boolean;
}

/** The nodes that the walk has yet to begin with. Those that were down come last, if they are back. */
export function nodesAhead({ cursor, early, skipped }: Walk, nodes: WalkNode[]): WalkNode[] {
  const ahead = nodes.filter(({ name, rank }) => rank > cursor && !early.includes(name));
  return ahead.length > 0 ? ahead : nodes.filter(({ name, ready }) => ready && skipped.includes(name));
}

/** Fills the batch. It holds one zone, and at most a tenth of the nodes; a control-plane node goes alone. */
export function takeNodes(walk: Walk, nodes: WalkNode[], pace: Pace): Walk {
  const { now, hurry } = pace;
  const largest = Math.min(Math.ceil(nodes.length / 10), LARGEST_BATCH);
  const size = hurry ? largest : Math.min(largest, walk.proved + 1);
  const busy = walk.batch
    .filter(({ since }) => !hurry || now - since < TURN_MS)
    .flatMap(({ name }) => nodes.find((node) => node.name === name) ?? []);
  const next = { ...walk, batch: [...walk.batch], skipped: [...walk.skipped] };
  for (const node of nodesAhead(walk, nodes)) {
    const { name, rank, ready, zone, controlPlane } = node;
    const clashes = (other: WalkNode) => controlPlane || other.controlPlane || (!hurry && other.zone !== zone);
    if (!ready && !hurry) next.skipped.push(name);
    else if (busy.length >= size || busy.some(clashes)) break;
    else {
      busy.push(node);
      next.batch.push({ name, stage: 'check', since: now, drain: pace.drains(node) || undefined });
      next.skipped = next.skipped.filter((each) => each !== name);
    }
    if (rank > next.cursor) next.cursor = rank;
  }
  return next;
}
