/** Takes a step to the nodes: one first, and then in batches that grow. */
import clamp from 'lodash/clamp.js';
import uniq from 'lodash/uniq.js';
import type { NodeFact } from '../facts/nodes.js';
import { uncordonAll } from './cordons.js';
import { type Change, NodeChange, type NodeOutcome } from './node-change.js';
import type { Walk } from './progress.js';

const LARGEST_BATCH = 100;
const FIRST_NODES_PEERS = 4;
const MOST_NAMED = 50;

export const newWalk = (since: number, reached?: string): Walk => ({
  cursor: '',
  batch: [],
  batches: 0,
  peers: [],
  since,
  reached,
  skipped: [],
});

export const nodesDone = ({ cursor }: Walk, nodes: NodeFact[]): number =>
  nodes.filter(({ name }) => name <= cursor).length;

/** Undefined when no node is left. Batches double, up to a tenth of the nodes. */
export function nextBatch(walk: Walk, nodes: NodeFact[], since: number): Walk | undefined {
  const size = clamp(2 ** walk.batches, 1, Math.min(Math.ceil(nodes.length / 10), LARGEST_BATCH));
  const [changed, ahead] = [false, true].map((isAhead) =>
    nodes.filter(({ name, ready }) => ready && name > walk.cursor === isAhead).map(({ name }) => name),
  ) as [string[], string[]];
  if (!nodes.some(({ name }) => name > walk.cursor)) return undefined;
  const unchanged = ahead.slice(size);
  const last = unchanged.length > 0 ? ahead[size - 1]! : nodes.at(-1)!.name;
  // The first node is tried against several others, since a fault may lie between some nodes only.
  const wanted = changed.length === 0 ? FIRST_NODES_PEERS : 1;
  const spread = Array.from({ length: wanted }, (_, at) =>
    unchanged.at(-1 - Math.floor((at * unchanged.length) / wanted)),
  );
  const down = nodes.filter(({ name, ready }) => !ready && name > walk.cursor && name <= last).map(({ name }) => name);
  return {
    ...withSkipped(walk, down),
    batch: ahead.slice(0, size).map((name) => ({ name, stage: 'baseline', since })),
    last,
    peers: uniq([changed[0], ...spread].flatMap((name) => name ?? [])),
    since,
  };
}

const withSkipped = (walk: Walk, names: string[]): Walk => ({
  ...walk,
  skipped: uniq([...walk.skipped, ...names]).slice(0, MOST_NAMED),
});

/** Moves each of the batch's nodes on by a stage, where it can. When all are done, the batch is empty. */
export async function advanceBatch(
  walk: Walk,
  nodes: Map<string, NodeFact>,
  change: Change,
): Promise<{ walk: Walk; outcomes: NodeOutcome[] }> {
  if (walk.batch.every(({ stage }) => stage === 'done')) {
    if (change.drain) await uncordonAll(change.context.client, change.by);
    return {
      walk: { ...walk, cursor: walk.last!, last: undefined, batch: [], batches: walk.batches + 1 },
      outcomes: [],
    };
  }
  await change.traffic?.targets();
  const outcomes: NodeOutcome[] = [];
  for (const node of walk.batch) outcomes.push(await new NodeChange(node, nodes.get(node.name), change).advance());
  const skipped = outcomes.flatMap((each) => (each.skipped ? [each.name] : []));
  return { walk: { ...withSkipped(walk, skipped), batch: outcomes }, outcomes };
}
