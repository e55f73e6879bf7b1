/** A whole cluster, and the one function that judges a change to it. Every command and controller gets its verdict here. */
import groupBy from 'lodash/groupBy.js';
import isEqual from 'lodash/isEqual.js';
import { Neighbours } from '../engine/neighbours.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import type { AppliedRecord } from '../input/configs.js';
import { isForeign, type Resource } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import { affectedBy, type Asked } from './asked.js';
import { type Change, judgeGuarded } from './guarded.js';
import { identityOf, type KnownObject } from './identity.js';
import type { Judgement } from './judge.js';
import { judgeManaged, type Managed } from './managed.js';
import { withAdded } from './object-facts.js';
import { type Baseline, settle, type Settled } from './settle.js';
import { documentOf } from './written.js';

export interface ClusterState {
  /** The objects as the API server stores them, or as a dump shows them. */
  live?: readonly KnownObject[];
  /** An earlier version of the files. It stands for what is stored and was accepted. */
  earlier?: readonly KnownObject[];
  /** The baselines of managed resources. */
  records?: readonly AppliedRecord[];
  /**
   * The baselines of the other objects, by identity. An object with no entry was already running, and is its own
   * baseline.
   */
  baselines?: ReadonlyMap<string, Baseline>;
  facts?: JsonObject;
  /** The facts that differ from one managed resource to the next, by its name. */
  ownFacts?: Record<string, JsonObject>;
  /** Whether the objects are all that it has, and not files that were named one by one. */
  whole?: boolean;
  /** By name, the resources that an API server has listed, and those that it would not. */
  listed?: ReadonlySet<string>;
  unlisted?: readonly string[];
}

export interface Proposal {
  objects?: readonly KnownObject[];
  removed?: readonly KnownObject[];
  /** The facts that the proposed Nodes and the like give. They add to the cluster's. */
  facts?: JsonObject;
  /** The facts that the user gave, which override all others. */
  given?: JsonObject;
  /** The ids of the rules that the user waived. */
  waive?: readonly string[];
  /** Judges as if the applied record had been deleted. */
  force?: boolean;
  /** The facts that the operator measures again once the change is stored. */
  stale?: readonly string[];
}

/** It never changes, so each index is built once, when it is first needed. */
export class Cluster {
  readonly live: readonly KnownObject[];
  readonly earlier: readonly KnownObject[];
  readonly records: readonly AppliedRecord[];
  readonly baselines: ReadonlyMap<string, Baseline>;
  readonly facts: JsonObject;
  readonly ownFacts: Record<string, JsonObject>;
  readonly whole: boolean;
  readonly listed: ReadonlySet<string>;
  readonly unlisted: readonly string[];
  /** By identity, for the objects that have been judged as they are stored. The judge fills it. */
  readonly asked: Map<string, Asked> = new Map();
  #stored?: ReadonlyMap<string, KnownObject>;
  #byResource?: ReadonlyMap<Resource, readonly KnownObject[]>;
  #neighbours?: Neighbours;
  #managed?: Managed;
  #settled?: Settled;

  /** `previous` is the cluster a moment ago, whose indexes are used again where nothing has changed. */
  constructor(
    readonly rules: Rules,
    state: ClusterState = {},
    previous?: Cluster,
  ) {
    this.live = state.live ?? [];
    this.earlier = state.earlier ?? [];
    this.records = state.records ?? [];
    this.baselines = state.baselines ?? new Map();
    this.facts = state.facts ?? {};
    this.ownFacts = state.ownFacts ?? {};
    this.whole = state.whole ?? false;
    this.listed = state.listed ?? new Set();
    this.unlisted = state.unlisted ?? [];
    if (previous?.rules !== rules) return;
    if (previous.records === this.records && previous.ownFacts === this.ownFacts) this.#managed = previous.managed;
    if (previous.live === this.live) [this.#stored, this.#byResource] = [previous.stored, previous.byResource];
    if (!previous.#neighbours || !isEqual(previous.listed, this.listed)) return;
    const [put, replaced] = [onlyIn(this, previous), onlyIn(previous, this)];
    const removed = replaced.filter((was) => !this.stored.has(identityOf(was)));
    this.#neighbours = previous.#neighbours.with(put, removed);
    const isAffected = affectedBy(rules, put, replaced);
    if (put.length + replaced.length === 0) this.asked = previous.asked;
    else for (const [identity, asked] of previous.asked) if (!isAffected(asked)) this.asked.set(identity, asked);
    for (const was of replaced) this.asked.delete(identityOf(was));
  }

  /** Every object, by identity. */
  get stored(): ReadonlyMap<string, KnownObject> {
    return (this.#stored ??= new Map([...this.live, ...this.earlier].map((object) => [identityOf(object), object])));
  }

  get byResource(): ReadonlyMap<Resource, readonly KnownObject[]> {
    const groups = () => Object.values(groupBy([...this.stored.values()], 'resource.name'));
    return (this.#byResource ??= new Map(groups().map((group) => [group[0]!.resource, group])));
  }

  get neighbours(): Neighbours {
    return (this.#neighbours ??= new Neighbours(this.rules, this.stored.values(), {
      whole: this.whole,
      listed: [...this.listed],
    }));
  }

  /** The live managed resources as they are judged, and the facts that they supply to other kinds. */
  get managed(): Managed {
    return (this.#managed ??= judgeManaged(this, {}));
  }

  /** The facts that the rules of guarded kinds see. */
  get guardedFacts(): JsonObject {
    return { ...this.facts, ...this.managed.supplied };
  }

  /** What has changed since the baselines, judged; and the baselines that stay in force because of it. */
  get settled(): Settled {
    return (this.#settled ??= settle(this, this.guardedFacts));
  }
}

/** The objects that the other cluster lacks, or has in another version. */
const onlyIn = ({ stored }: Cluster, other: Cluster) =>
  stored === other.stored ? [] : [...stored.values()].filter((each) => other.stored.get(identityOf(each)) !== each);

/** Judges the objects whose questions are not known yet, so that the next proposal need not wait for that. */
export function prepare(cluster: Cluster): void {
  const facts = cluster.guardedFacts;
  judgeGuarded(cluster, { changes: [], unknown: true, facts: { before: facts, now: facts } });
}

/** Judges a proposal against the cluster. Without one, it judges every stored object against its baseline. */
export function judgeCluster(cluster: Cluster, proposal: Proposal = {}): Judgement[] {
  const { objects = [], removed = [], given } = proposal;
  if (objects.length + removed.length === 0) {
    const { judgements, supplied } = judgeManaged(cluster, proposal);
    const facts = { ...cluster.facts, ...supplied, ...given };
    return [...judgements, ...settle(cluster, facts, { ...proposal, all: true }).judgements];
  }

  const unread = [...objects, ...removed].find(({ resource }) =>
    [resource.name, ...resource.copies.map((copy) => copy.resource)].some((name) => cluster.unlisted.includes(name)),
  );
  if (unread)
    throw new Error(
      `${nameOf(cluster.rules, unread.resource)} cannot be compared with the cluster's: you may not read that kind`,
    );

  const isManaged = objects.some(({ resource }) => !isForeign(resource));
  const managed = isManaged ? judgeManaged(cluster, proposal) : { ...cluster.managed, judgements: [] };
  const changeOf = (object: KnownObject, now: KnownObject | undefined): Change => {
    const was = cluster.stored.get(identityOf(object));
    const held = cluster.baselines.size > 0 ? cluster.settled.baselines.get(identityOf(object)) : undefined;
    return { now, was, baseline: held ? held.accepted : was };
  };
  // Other kinds see a managed config with its fragments and sources merged in.
  const merged = managed.judgements.map(({ target: { resource, metadata }, merged, applied }): Change => {
    const objectOf = (spec: Json) => ({ resource, value: documentOf(resource, spec, metadata) as JsonObject });
    return { now: objectOf(merged), was: applied && objectOf(applied.spec) };
  });
  const isMerged = ({ resource }: KnownObject) => merged.some(({ now }) => now!.resource === resource);
  const guarded = judgeGuarded(cluster, {
    ...proposal,
    changes: [
      ...merged,
      ...objects.flatMap((each) => (isMerged(each) ? [] : changeOf(each, each))),
      ...removed.flatMap((each) => (isMerged(each) ? [] : changeOf(each, undefined))),
    ],
    facts: {
      before: { ...cluster.guardedFacts, ...given },
      now: { ...withAdded(cluster.facts, proposal.facts), ...managed.supplied, ...given },
    },
  });
  return [...managed.judgements, ...guarded];
}
