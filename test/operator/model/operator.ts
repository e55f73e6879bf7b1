/** The operator's part of the rollout model. Its decisions are the real ones, and its routes those of examples/routed. */
import memoize from 'lodash/memoize.js';
import { expressedOn, isPlain, stepsTo } from '../../../src/change/staging.js';
import { documentOf } from '../../../src/change/written.js';
import { evaluate } from '../../../src/engine/evaluate.js';
import { loadRules } from '../../../src/index.js';
import { afterApply, isUnbegun, planOf, replan } from '../../../src/operator/rollout/plan.js';
import { isActive, isMilestone, resumedFrom } from '../../../src/operator/rollout/progress.js';
import { advance } from '../../../src/operator/rollout/stages.js';
import { equal } from '../../../src/values/edits.js';

const rules = await loadRules({ extra: ['examples/routed'] });
const resource = rules.resource('Network');
const facts = { hostMTU: 9000 };

// The engine is asked once for each pair of configs, however many rollouts meet it.
const known = new WeakMap();
const ids = new Map();
function idOf(spec) {
  if (spec && !known.has(spec)) {
    const text = JSON.stringify(spec);
    known.set(spec, ids.get(text) ?? ids.set(text, ids.size).get(text));
  }
  return known.get(spec);
}
const ofPairs = (work) => memoize(work, (spec, applied) => `${idOf(spec)} ${idOf(applied)}`);
export const expressed = ofPairs((spec, applied) => expressedOn(rules, resource, spec, { applied, facts }));
const steps = ofPairs((spec, applied) => stepsTo(rules, resource, spec, { applied, facts }));
const isSafe = ofPairs(
  (spec, applied) => evaluate(rules, { config: documentOf(resource, spec), applied, facts }).verdict === 'accepted',
);

/** What a node runs: the mode, the pack's version, and the MTUs of pods' interfaces and routes. */
export function configOf({ defaultNetwork: { routedConfig }, migration }, pack) {
  const { from = routedConfig.mtu, to = routedConfig.mtu } = migration?.mtu.network ?? {};
  return `${routedConfig.mode} v${pack} ${Math.max(from, to)}/${Math.min(from, to)}`;
}

export class SimulatedOperator {
  pack = 1;
  startsAt = 0;
  /** The two ConfigMaps. */
  progress;
  kept = {};

  constructor(
    private cluster,
    public applied,
  ) {}

  edit(spec) {
    Object.assign(this, { spec, wanted: String(idOf(spec)) });
  }

  /** `dies` is asked between the writes of a pass. */
  pass(dies) {
    const { cluster } = this;
    const stored = this.progress ?? (this.kept.milestone && resumedFrom(this.kept.milestone));
    let progress = replan(stored, this, this);
    if (progress?.mixed) this.kept.template = undefined;
    else if (isUnbegun(progress) && !planOf(stored, this.applied).restores) this.kept.template = cluster.template;
    this.#write(stored, progress);
    if (dies()) return;

    const plan = planOf(progress, this.applied);
    const spec = plan.kind === 'direct' ? this.spec : plan.step?.spec;
    const isRefused = spec && !plan.step?.undoes && !isSafe(spec, this.applied);
    if (spec && !isRefused) this.applied = expressed(spec, this.applied);
    if (dies()) return;
    cluster.template = (plan.restores && this.kept.template) || configOf(this.applied, this.pack);
    cluster.onDelete = Boolean(plan.staged);
    if (dies()) return;

    let actions = [];
    const before = progress;
    if (isActive(progress) && progress.stage === 'apply')
      progress = afterApply(progress, this, { kind: isRefused ? 'refused' : 'accepted' }, true);
    else if (isActive(progress)) ({ progress, actions } = advance(progress, this.#observe(progress)));
    this.#write(before, progress);
    if (dies()) return;
    const batch = progress?.walk?.batch ?? [];
    for (const node of cluster.nodes)
      node.cordoned = batch.some(({ name, cordoned }) => cordoned && name === node.name);
    if (!dies()) for (const action of actions) cluster.act(action);
  }

  #write(before, progress) {
    if (progress && isMilestone(before, progress)) this.kept.milestone = progress;
    this.progress = progress;
  }

  // It is its own Request and Planner.
  owner = 'a';
  mode = 'staged';
  waive = [];
  get isInterrupted() {
    return this.cluster.onDelete;
  }
  get isAccepted() {
    return isSafe(this.spec, this.applied);
  }
  get route() {
    const route = this.stepsTo(this.spec);
    return route?.length && !(this.isAccepted && route.every(isPlain)) ? route : undefined;
  }
  get now() {
    return this.cluster.now;
  }
  get hasLastGood() {
    return this.kept.template !== undefined;
  }
  restartsPods = (what) =>
    configOf(what === 'spec' ? expressed(this.spec, this.applied) : this.applied, this.pack) !== this.cluster.template;
  stepsTo = (goal) => steps(goal, this.applied);
  gives = (spec, from, to) => equal(expressed(spec, from), expressed(to, to));
  podsOf = (spec) => configOf(expressed(spec, undefined), this.pack);

  #observe({ walk }) {
    const { nodes, traffic, template } = this.cluster;
    const inBatch = nodes.filter((node) => walk?.batch.some(({ name }) => name === node.name));
    const pods = new Map(inBatch.map((node) => [node.name, this.cluster.podsOn(node)]));
    const daemonSets = { pods: template, areDown: false };
    return { planner: this, annotations: {}, listeningSince: this.startsAt, sizes, nodes, traffic, daemonSets, pods };
  }
}

const sizes = () => ({});
