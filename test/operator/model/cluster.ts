/** A simulated cluster for the rollout model: nodes, one provider's DaemonSet, workloads under budgets, and the traffic agents. */
import { rankOf } from '../../../src/operator/rollout/walk.js';

const START_MS = 3000;
const CONFIRM_MS = 3000;
const NOT_READY_AFTER_MS = 16_000;

export class SimulatedCluster {
  now = 0;
  nodes = [];
  /** The nodes on which a faulty config has run. */
  reached = new Set();
  #uids = 0;
  #proofs = new Map();

  /** `template` is the DaemonSet's config. `fault` says which config is faulty, and how. */
  constructor(
    public template,
    private fault,
  ) {}

  onDelete = false;

  join({ name, zone = '', controlPlane = false }) {
    const node = { name, zone, controlPlane, rank: rankOf({ name, zone, controlPlane }), ready: true, upAt: 0 };
    Object.assign(node, { silentUntil: 0, cordoned: false, provider: this.#pod(this.template, START_MS) });
    node.workload = this.#pod(this.template);
    this.nodes = [...this.nodes, node].sort((a, b) => (a.rank < b.rank ? -1 : 1));
    return node;
  }

  #pod(config, startMs = 0) {
    const created = String(this.now).padStart(9, '0');
    return { uid: String(this.#uids++), config, created, readyAt: this.now + startMs };
  }

  /** With `losesPod`, the DaemonSet's pod is made anew, and so takes a config that may not have reached the node. */
  reboot(node, downMs, losesPod) {
    Object.assign(node, { downAt: this.now, upAt: this.now + downMs, hasRebooted: true });
    if (losesPod) node.provider = undefined;
  }

  isUp = (node) => node.upAt <= this.now;

  /** What the kubelets, the scheduler and the DaemonSet's controller do. */
  tick(ms) {
    this.now += ms;
    for (const node of this.nodes) {
      node.ready = this.isUp(node) || this.now - node.downAt < NOT_READY_AFTER_MS;
      if (!this.isUp(node)) continue;
      const isReplaced = node.provider?.deleting || (!this.onDelete && node.provider?.config !== this.template);
      if (!node.provider || isReplaced) node.provider = this.#pod(this.template, START_MS);
      if (this.fault?.hits(node.provider.config)) this.reached.add(node.name);
      // Each replica is pinned to its node, so it comes back only when that is not cordoned.
      if (!node.workload && !node.cordoned && this.#isReady(node)) node.workload = this.#pod(node.provider.config);
    }
  }

  #crashes = ({ provider }) => this.fault?.kind === 'crash' && this.fault.hits(provider?.config);
  #isReady = (node) => node.provider?.readyAt <= this.now && !this.#crashes(node) && this.isUp(node);

  podsOn(node) {
    const { provider, workload } = node;
    const view = ({ uid, created, deleting = false }, more) => ({
      namespace: 'a',
      name: uid,
      uid,
      created,
      deleting,
      ...more,
    });
    const crashes = this.#crashes(node) ? Math.floor((this.now - provider.readyAt) / 12_000) : 0;
    const daemonSet = { name: 'provider', outdated: provider?.config !== this.template, crashes, trouble: '' };
    return [
      ...(provider ? [view(provider, { ready: this.#isReady(node), daemonSet, drain: { kind: 'ignore' } })] : []),
      ...(workload ? [view(workload, { ready: true, drain: { kind: 'evict' }, refusal: workload.refusal })] : []),
    ];
  }

  act({ kind, pod }) {
    if (kind === 'warn') return;
    const node = this.nodes.find(({ provider, workload }) => [provider?.uid, workload?.uid].includes(pod.uid));
    if (kind === 'delete') node.provider.deleting = true;
    // One budget covers all replicas, and lets one be missing.
    else if (this.nodes.some(({ workload }) => !workload)) node.workload.refusal = 'a disruption budget blocks it';
    else node.workload = undefined;
  }

  /** The failures that have lasted this long. */
  failures(forMs = 0) {
    if (!this.fault) return [];
    const { kind, hits, delayMs, pair } = this.fault;
    const up = this.nodes.filter(this.isUp);
    return up.flatMap(({ name: node, provider }) => {
      const since = provider?.readyAt + delayMs;
      if (!hits(provider?.config) || since + forMs > this.now) return [];
      if (kind === 'dns' || up.length === 1) return [{ node, probe: 'dns', since }];
      const cut = ({ name }) => name !== node && (kind !== 'pair' || (pair.includes(name) && pair.includes(node)));
      return up.filter(cut).map(({ name: peer }) => ({ node, peer, probe: 'pod', since }));
    });
  }

  #isHeard = (node) => this.isUp(node) && node.silentUntil <= this.now;

  traffic = {
    current: () => ({
      state: 'passing',
      // By themselves, the agents may never try the one pair that is cut.
      failures: this.fault?.kind === 'pair' ? [] : this.failures(CONFIRM_MS),
      causes: [],
      down: this.nodes.filter((node) => !this.isUp(node)).map(({ name }) => name),
      silent: this.nodes
        .filter((node) => node.silentUntil > this.now)
        .map(({ name }) => ({ node: name, why: 'silent' })),
    }),
    prove: ({ id, node }) => {
      if (this.#proofs.get(node)?.id !== id) this.#proofs.set(node, { id, at: this.now });
      const isHeard = this.#isHeard(this.nodes.find(({ name }) => name === node));
      if (!isHeard || this.#proofs.get(node).at === this.now) return { state: 'pending', why: 'asked', agent: 'asked' };
      return { state: 'answered', failures: this.failures().filter((each) => [each.node, each.peer].includes(node)) };
    },
  };
}
