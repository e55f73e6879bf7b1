/** Gives the agents their plans, and collects their reports. While no agent comes or goes, it writes nothing. */
import chunk from 'lodash/chunk.js';
import sortBy from 'lodash/sortBy.js';
import { hasCode } from '../../kube/errors.js';
import { CONFIG_MAP, type KubeObject } from '../../kube/objects.js';
import { SECOND } from '../../kube/time.js';
import { type Context, type Controller, DONE, type PassResult, type PolicyRule } from '../runtime/controller.js';
import type { TrafficBoard } from './board.js';
import { diagnose } from './diagnosis.js';
import {
  AGENT,
  type Agent,
  byNode,
  familyOf,
  type Fleet,
  POD,
  ringOf,
  SERVING,
  sourcesIn,
  withRefusal,
} from './fleet.js';
import { setTrafficGauges } from './gauges.js';
import { MOST_SERVING, planOf, provenIn, rosterLine, type Shared } from './plans.js';
import { NEAR, PLAN, RESEND_MS } from './protocol.js';
import { readReports, reportIn } from './reports.js';
import type { Family } from './traffic.js';

const [PLANS, REPORTS] = ['plans', 'reports'];
const PARALLEL_WRITES = 8;
/** The rest follow in the next pass, after any gate's request. */
const MOST_WRITES = 200;
const MOST_DOUBTED = 8;
const READ_EVERY_MS = { asked: SECOND / 2, troubled: SECOND, calm: 10 * SECOND };
/** Every kubelet fetches each version of the roster, so a larger cluster gets fewer. */
const ROSTER_MS_PER_NODE = 20;
const fieldManager = 'netrule/traffic';

/** What it needs in the agents' namespace. For the guard these come with the agents, in manifests/probes. */
export const AGENT_RULES: PolicyRule[] = [
  { apiGroups: [''], resources: ['pods'], verbs: ['list', 'watch', 'patch'] },
  { apiGroups: [''], resources: ['pods/log'], verbs: ['get'] },
  { apiGroups: [''], resources: ['events'], verbs: ['list'] },
  { apiGroups: [''], resources: ['services'], verbs: ['list', 'watch'] },
  { apiGroups: [''], resources: ['configmaps'], resourceNames: [AGENT], verbs: ['create', 'patch'] },
];

/** The agents are in `namespace`, or else beside this process, as they are for the guard. */
export const trafficController = (board: TrafficBoard, namespace?: string): Controller => ({
  name: 'traffic',
  concurrency: 2,
  rules: [
    { apiGroups: [''], resources: ['nodes'], verbs: ['list', 'watch'] },
    { apiGroups: ['apps'], resources: ['daemonsets'], verbs: ['list', 'watch'] },
    ...(namespace ? [...AGENT_RULES, { apiGroups: [''], resources: ['pods'], verbs: ['delete'] }] : []),
  ],
  setup(context) {
    const collector = new Collector(context, board, namespace ?? context.namespace);
    return (key) => (key === PLANS ? collector.plan() : collector.collect());
  },
});

function toService({ spec }: KubeObject): NonNullable<Shared['service']> {
  const { clusterIPs = [], ports = [] } = spec as { clusterIPs?: string[]; ports?: Record<string, number>[] };
  return { addresses: clusterIPs, port: ports[0]?.port ?? 0, nodePort: ports[0]?.nodePort };
}

const both = () => [PLANS, REPORTS];

function watchAgents(context: Context, namespace: string) {
  const { pods, nodes } = sourcesIn(namespace);
  const service = { apiVersion: 'v1', kind: 'Service', namespace, name: AGENT, transform: toService };
  return {
    pods: context.watch(pods, both),
    nodes: context.watch(nodes, both),
    services: context.watch(service, PLANS),
  };
}

class Collector {
  readonly #daemonSets;
  #watches?: ReturnType<typeof watchAgents>;
  #proven?: Set<Family>;
  #collectedAt = -Infinity;
  #roster = { text: '', at: 0 };

  constructor(
    private readonly context: Context,
    private readonly board: TrafficBoard,
    private readonly namespace: string,
  ) {
    const wake = () => both().forEach((key) => context.enqueue(key));
    this.#daemonSets = context.watch(sourcesIn(namespace).daemonSets, both);
    board.open(wake);
    wake();
  }

  /** The pods are watched only while the agent is deployed, since the guard has no right to before. */
  async #fleet(): Promise<Fleet> {
    const { context, namespace } = this;
    const [daemonSet] = this.#daemonSets.values();
    if (!daemonSet) for (const cache of Object.values(this.#watches ?? {})) context.unwatch(cache);
    const watches = (this.#watches = daemonSet && (this.#watches ?? watchAgents(context, namespace)));
    const failures = await Promise.all(Object.values(watches ?? {}).map((cache) => cache.firstAnswer()));
    if (failures.some(Boolean)) context.log.warn({ error: failures.find(Boolean) }, 'the agents cannot be listed');
    return { namespace, daemonSet, nodes: watches?.nodes.values() ?? [], agents: byNode(watches?.pods.values() ?? []) };
  }

  async plan(): Promise<PassResult> {
    const { context, namespace } = this;
    const fleet = await this.#fleet();
    const { requests, replace } = this.board.requests(fleet);
    for (const { name, uid } of replace) await context.client.delete({ ...POD, namespace, name }, { uid });
    const ring = ringOf(fleet);
    if (ring.length === 0) return DONE;
    const shared = {
      service: this.#watches?.services.values()[0],
      proven: (this.#proven ??= new Set(ring.flatMap(provenIn))),
    };
    const wanted = ring.map((agent, place) => ({
      agent,
      plan: JSON.stringify({ ...planOf(ring, place, shared), request: requests.get(agent.node) }),
      serving: place < MOST_SERVING,
    }));
    const inRing = new Set(ring);
    const gone = [...fleet.agents.values()].filter((agent) => !inRing.has(agent));
    const changes = [...wanted, ...gone.map((agent) => ({ agent, plan: agent.plan, serving: false }))].filter(
      ({ agent, plan, serving }) => agent.plan !== plan || agent.serving !== serving,
    );
    const first = sortBy(changes, ({ agent }) => !requests.has(agent.node)).slice(0, MOST_WRITES);
    for (const batch of chunk(first, PARALLEL_WRITES))
      await Promise.all(batch.map(({ agent, plan, serving }) => this.#assign(agent, plan, serving)));
    const result = await this.#writeRoster(fleet, ring);
    return requests.size > 0 ? { kind: 'requeue', afterMs: RESEND_MS } : result;
  }

  async #assign({ name, uid }: Agent, plan: string | undefined, serving: boolean): Promise<void> {
    const metadata = { uid, annotations: { [PLAN]: plan }, labels: { [SERVING]: serving ? 'true' : null } };
    try {
      await this.context.client.patch({ ...POD, namespace: this.namespace, name }, { metadata }, { fieldManager });
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
    }
  }

  /** In a small cluster every peer is near, and the roster is empty. */
  async #writeRoster({ daemonSet }: Fleet, ring: Agent[]): Promise<PassResult> {
    const { client, clock } = this.context;
    const roster = ring.length > 2 * NEAR + 1 ? ring.map(rosterLine).join('\n') : '';
    const text = `${daemonSet!.uid} ${roster}`;
    if (text === this.#roster.text) return DONE;
    const afterMs = this.#roster.at + ring.length * ROSTER_MS_PER_NODE - clock.now();
    if (afterMs > 0) return { kind: 'requeue', afterMs };
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: daemonSet!.name, uid: daemonSet!.uid }];
    const metadata = { namespace: this.namespace, name: AGENT, ownerReferences };
    await client.apply({ ...CONFIG_MAP, metadata, data: { roster } }, { fieldManager, force: true });
    this.#roster = { text, at: clock.now() };
    return DONE;
  }

  async collect(): Promise<PassResult> {
    const { context, board } = this;
    // In a large outage the pods change without a pause.
    const afterMs = this.#collectedAt + READ_EVERY_MS.asked - performance.now();
    if (afterMs > 0) return { kind: 'requeue', afterMs };
    this.#collectedAt = performance.now();
    const fleet = await withRefusal(context.client, await this.#fleet());
    const { silent, failures } = board.current();
    const doubted = [...failures, ...silent].map(({ node }) => node).filter((node) => fleet.agents.get(node)?.ready);
    const wanted = [...board.awaited(), ...[...new Set(doubted)].slice(0, MOST_DOUBTED)];
    const readings = await readReports(context.client, fleet, { wanted, samples: 1 });
    for (const family of [...readings.values()].flatMap((each) => reportIn(each)?.proven.map(familyOf) ?? []))
      if (this.#proven?.has(family) === false && this.#proven.add(family)) context.enqueue(PLANS);
    const state = diagnose(fleet, readings);
    board.update(fleet, readings, state);
    setTrafficGauges(context.metrics, fleet, state);
    if (!fleet.daemonSet) return DONE;
    const isCalm = wanted.length === 0 && readings.size <= 1 && state.state !== 'failing';
    return {
      kind: 'requeue',
      afterMs: READ_EVERY_MS[board.awaited().length > 0 ? 'asked' : isCalm ? 'calm' : 'troubled'],
    };
  }
}
