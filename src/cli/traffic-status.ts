/** The part of `netrule status` that is about traffic. "Healthy" needs a live operator and fresh results from every node. */
import groupBy from 'lodash/groupBy.js';
import maxBy from 'lodash/maxBy.js';
import type { KubeClient } from '../kube/client.js';
import { hasCode } from '../kube/errors.js';
import { getPath } from '../values/json.js';
import { SECOND } from '../kube/time.js';
import { describeEntry, type Entry, readLog } from '../operator/changes/change-log.js';
import { describeOutage, MOST_SUSPECTS, withOnset } from '../operator/changes/outage.js';
import { findSuspects, LOOK_BACK_MS, type Suspect } from '../operator/changes/suspects.js';
import { GUARD_NAME, type Installation } from '../operator/runtime/installation.js';
import { LEASE_NAME } from '../operator/runtime/run-controllers.js';
import { nameSome } from '../operator/traffic/causes.js';
import { AGENT_NAMESPACE } from '../operator/traffic/fleet.js';
import { readTraffic } from '../operator/traffic/read-traffic.js';
import type { TrafficState } from '../operator/traffic/traffic.js';
import type { Paint } from '../report/snippet.js';
import { printable } from '../values/display.js';

export interface TrafficStatus extends Omit<TrafficState, 'failures'> {
  /** Whether the operator, or else the guard, has renewed its Lease in time. */
  operator: 'running' | 'not running' | 'not readable';
  suspects: Suspect[];
  /** The end of the last outage, if that was recent. */
  recovery?: Entry;
}

const unlessForbidden = <T>(reading: Promise<T>): Promise<T | undefined> =>
  reading.catch((error: unknown) => {
    if (!hasCode(error, 403)) throw error;
    return undefined;
  });

async function readOperator(client: KubeClient, namespace: string, name: string): Promise<TrafficStatus['operator']> {
  const lease = await client.get({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', namespace, name });
  const field = (key: string) => getPath(lease, ['spec', key]) as string;
  const left = Date.parse(field('renewTime')) + Number(field('leaseDurationSeconds')) * SECOND - Date.now();
  return field('holderIdentity') && left > 0 ? 'running' : 'not running';
}

/** The log of the operator or that of the guard, whichever was saved last. */
export async function readEitherLog(client: KubeClient, { namespace }: Installation): Promise<Entry[]> {
  const logs = await Promise.all([namespace, GUARD_NAME].map((each) => unlessForbidden(readLog(client, each))));
  return maxBy(logs, 'savedAt')?.entries ?? [];
}

export async function readTrafficStatus(client: KubeClient, installation: Installation): Promise<TrafficStatus> {
  const places = [
    { home: installation.namespace, lease: LEASE_NAME, agents: AGENT_NAMESPACE },
    { home: GUARD_NAME, lease: GUARD_NAME, agents: GUARD_NAME },
  ].map(async ({ home, lease, agents }) => {
    const [operator = 'not readable', traffic] = await Promise.all([
      unlessForbidden(readOperator(client, home, lease)),
      unlessForbidden(readTraffic(client, agents)),
    ]);
    const notes = [`you may not list the agent’s pods in ${agents}`];
    const unread: TrafficState = { state: 'unchecked', failures: [], causes: [], down: [], silent: [], notes };
    return { operator, ...(traffic ?? unread) } as const;
  });
  const [log, ...found] = await Promise.all([readEitherLog(client, installation), ...places]);
  const { operator, state, down, silent, notes, ...rest } =
    found.find((each) => each.state !== 'unchecked') ?? found.find((each) => each.operator === 'running') ?? found[0]!;
  const causes = withOnset(rest.causes, log);
  const suspects = causes.length > 0 ? findSuspects(causes, log).slice(0, MOST_SUSPECTS) : [];
  const last = log.findLast(({ kind }) => kind === 'Traffic');
  const isRecent = state !== 'failing' && last?.action === 'recovered' && Date.now() - last.at < LOOK_BACK_MS;
  return { operator, state, causes, suspects, down, silent, notes, recovery: isRecent ? last : undefined };
}

/** The state of a cluster in which nothing else is wrong or under way. */
export function earnedState({ operator, state }: TrafficStatus): 'healthy' | 'failing' | 'unknown' | 'unchecked' {
  if (state === 'failing') return state;
  if (operator !== 'running' || state === 'uncertain') return 'unknown';
  return state === 'passing' ? 'healthy' : state;
}

const HEADS = {
  passing: 'passes',
  failing: 'is failing',
  uncertain: 'is not known to pass',
  unchecked: 'is not being checked',
};

const OPERATOR = {
  running: [],
  'not running': ['no netrule operator or guard is running: none has renewed its Lease in time'],
  'not readable': ['you may not read the Lease that shows whether netrule is running'],
};

export function drawTraffic(status: TrafficStatus, paint: Paint): string[] {
  const { operator, state, causes, suspects, down, silent, notes = [], recovery } = status;
  const reasons = Object.entries(groupBy(silent, 'why'));
  const lines = [
    ...(state === 'failing' ? describeOutage(causes, suspects) : []),
    ...(state === 'unchecked' && notes.length === 0
      ? ['no agent is deployed; beside the guard, run kubectl apply -k manifests/probes']
      : []),
    ...(down.length > 0 ? [`down or not ready: ${nameSome(down)}`] : []),
    ...reasons.map(([why, nodes]) => `no result from ${nameSome(nodes.map(({ node }) => node))}: ${why}`),
    ...notes,
    ...(recovery ? [describeEntry(recovery)] : []),
    ...OPERATOR[operator],
  ];
  const head = state === 'failing' ? paint('error', HEADS[state]) : HEADS[state];
  return [`${paint('strong', 'traffic')} ${head}`, ...lines.map((line) => `  ${printable(line)}`)];
}
