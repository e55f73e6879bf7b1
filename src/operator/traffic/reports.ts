/** Reads agents' reports from their logs. However large the cluster is, it reads only a few. */
import sampleSize from 'lodash/sampleSize.js';
import uniq from 'lodash/uniq.js';
import type { KubeClient } from '../../kube/client.js';
import { hasCode } from '../../kube/errors.js';
import { SECOND } from '../../kube/time.js';
import { type Agent, type Fleet, nodesByAddress, POD, ringOf } from './fleet.js';
import { HEARTBEAT_MS, type Miss, type Report } from './protocol.js';

const MOST_READ = 24;
const WITNESSES = 8;
const READ_WITHIN_MS = 3 * SECOND;
const FRESH_MS = 1.5 * HEARTBEAT_MS;
const LONGEST_REPORT = 256 * 1024;

export type Reading =
  | { kind: 'report'; report: Report }
  /** The kubelet answers, and the agent has printed nothing lately. */
  | { kind: 'stale' }
  | { kind: 'unreachable' }
  | { kind: 'forbidden' };

/** By node. */
export type Readings = Map<string, Reading>;

export const reportIn = (reading: Reading | undefined): Report | undefined =>
  reading?.kind === 'report' ? reading.report : undefined;

/** What a report has confirmed of its way to an agent. */
export const missOf = (report: Report | undefined, { addresses }: Agent): Miss | undefined =>
  report?.misses.find(({ host, confirmed }) => confirmed && addresses.includes(host!));

function parseReport(line: string): Report | undefined {
  try {
    const report = JSON.parse(line) as Report;
    return [report.misses, report.tried, report.proven].every(Array.isArray) ? report : undefined;
  } catch {
    return undefined;
  }
}

/** The kubelet measures the age, so it does not matter whether the node's clock is right. */
async function read(client: KubeClient, namespace: string, { name }: Agent, withinMs: number): Promise<Reading> {
  const query = { tailLines: 1, limitBytes: LONGEST_REPORT, sinceSeconds: Math.floor(withinMs / SECOND) };
  try {
    const line = await client.with({ attempts: 1, timeoutMs: READ_WITHIN_MS }).log({ ...POD, namespace, name }, query);
    const report = parseReport(line);
    return report ? { kind: 'report', report } : { kind: 'stale' };
  } catch (error) {
    return { kind: hasCode(error, 403) ? 'forbidden' : hasCode(error, 400, 404) ? 'stale' : 'unreachable' };
  }
}

/**
 * Reads the agents that are unready, those on the `wanted` nodes, and some witnesses: a few while anything fails, and
 * otherwise `samples` of them. Then it reads the newer reports of the agents that those reports name as failing.
 */
export async function readReports(
  client: KubeClient,
  fleet: Fleet,
  { wanted = [], samples = WITNESSES }: { wanted?: string[]; samples?: number } = {},
): Promise<Readings> {
  const readings: Readings = new Map();
  const readInto = async (agent: Agent, withinMs: number) =>
    readings.set(agent.node, await read(client, fleet.namespace, agent, withinMs));
  const ring = ringOf(fleet).filter(({ plan }) => plan);
  const unready = ring.filter(({ ready }) => !ready).slice(0, MOST_READ);
  const witnesses = sampleSize(
    ring.filter(({ ready }) => ready),
    unready.length > 0 ? WITNESSES : samples,
  );
  const named = new Set(wanted);
  const first = uniq([...unready, ...ring.filter(({ node }) => named.has(node)), ...witnesses]);
  await Promise.all(first.map((agent) => readInto(agent, FRESH_MS)));

  const nodes = nodesByAddress(ring);
  const accused = new Map<Agent, number>();
  for (const agent of first) {
    const { misses = [], at = 0 } = reportIn(readings.get(agent.node)) ?? {};
    for (const { host, since } of misses.filter(({ confirmed }) => confirmed)) {
      const peer = fleet.agents.get(nodes.get(host!) ?? '');
      if (!peer) continue;
      const reading = readings.get(peer.node);
      const isInDoubt = reading ? reading.kind === 'report' && !missOf(reading.report, agent) : peer.ready;
      // An agent that died as the failure began has printed nothing in this time.
      const withinMs = Math.min(FRESH_MS, Math.max(2 * SECOND, at - since - SECOND));
      if (isInDoubt) accused.set(peer, Math.max(withinMs, accused.get(peer) ?? 0));
    }
  }
  await Promise.all([...accused].slice(0, MOST_READ).map(([peer, withinMs]) => readInto(peer, withinMs)));
  return readings;
}
