/** Judges objects that others deploy: each against its baseline, and among the objects around it. */
import memoize from 'lodash/memoize.js';
import pick from 'lodash/pick.js';
import type { Neighbours, Question } from '../engine/neighbours.js';
import { nameOf } from '../engine/resources.js';
import { isForeign, type Reads, type Resource } from '../language/program.js';
import { readsObjectsOf } from '../language/reads.js';
import { equal } from '../values/edits.js';
import type { JsonObject } from '../values/json.js';
import { affectedBy, type Asked } from './asked.js';
import type { Cluster, Proposal } from './cluster.js';
import { identityOf, isFromFile, isJudged, type KnownObject, metadataOf, specIn } from './identity.js';
import { withTypos } from './input-mistakes.js';
import { errorsOf, judge, type Judgement, type PartFinding, withFindings } from './judge.js';
import { withRemovals } from './removal.js';
import { faultsIn, rulesNamed, withRepairs, withStanding } from './standing.js';

/** One object on both sides of a change. */
export interface Change {
  /** Absent if it is removed. */
  now?: KnownObject;
  /** Absent if it is added. */
  was?: KnownObject;
  /** The version that it is compared with. That is `was`, unless `was` is stored and has been refused. */
  baseline?: KnownObject;
}

interface Options extends Pick<Proposal, 'waive' | 'force'> {
  changes: Change[];
  facts: { before: JsonObject; now: JsonObject };
  /** The cluster holds the changes already. Otherwise they are proposed. */
  isStored?: boolean;
  /** Judges the objects that no change concerns too. */
  all?: boolean;
  /** Or only these of them, by identity. */
  also?: string[];
  /** And those whose answers are not remembered. */
  unknown?: boolean;
}

/** The cluster on one side of the change. */
interface Side {
  neighbours: Neighbours;
  facts: JsonObject;
}

/** Each suspect costs a judgement, and an index of the cluster without its change. */
const MOST_SUSPECTS = 20;

const objectOf = ({ now, was }: Change) => (now ?? was)!;
const isReal = ({ now, was }: Change) => !now || !was || !equal(now.value, was.value);
const isNews = ({ severity, standing }: PartFinding) => severity !== 'note' && !standing;

/** A judgement for each of the changes, in order, and then for the other objects that they concern. */
export const judgeGuarded = (cluster: Cluster, options: Options): Judgement[] =>
  new Comparison(cluster, options).judgements();

class Comparison {
  readonly #real: Change[];
  readonly #before: Side;
  readonly #now: Side;
  readonly #reverted = new Map<Change, Side>();
  readonly #isAffected: (asked: Asked) => boolean;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: Options,
  ) {
    const { changes, facts, isStored } = options;
    const { neighbours } = cluster;
    this.#real = changes.filter(isReal);
    const other = this.#moved(this.#real.map(({ now, was }) => (isStored ? [now, was] : [was, now])));
    const merged = this.#real.flatMap(({ was }) => (was && !isForeign(was.resource) ? was : []));
    this.#before = { neighbours: isStored ? other : neighbours.with(merged), facts: facts.before };
    this.#now = { neighbours: isStored ? neighbours : other, facts: facts.now };
    const versions = (of: (change: Change) => KnownObject | undefined) => this.#real.flatMap((each) => of(each) ?? []);
    // What is stored of a managed config is neither version: they have its fragments merged in.
    const unmerged = (each: Change) =>
      isForeign(objectOf(each).resource) ? undefined : cluster.stored.get(identityOf(objectOf(each)));
    this.#isAffected = affectedBy(
      cluster.rules,
      versions(({ now }) => now),
      versions(({ was }) => was),
      versions(unmerged),
    );
  }

  #moved(moves: [KnownObject | undefined, KnownObject | undefined][]): Neighbours {
    const put = moves.flatMap(([, to]) => (to ? [to] : []));
    const removed = moves.flatMap(([from, to]) => (to ? [] : [from!]));
    return moves.length === 0 ? this.cluster.neighbours : this.cluster.neighbours.with(put, removed);
  }

  judgements(): Judgement[] {
    const { changes, isStored } = this.options;
    // A managed resource has its own judge, which cannot see that it has gone.
    const own = changes.filter((change) => isJudged(objectOf(change).resource) || this.#isManagedRemoval(change));
    const others = this.#concerned().map((object) => ({ now: object, was: object, baseline: object }));
    const judged = new Map([...own, ...others].map((change) => [change, this.#judge(change)]));

    // Two objects that clash each break a rule. The clash is reported once, on the object that changed.
    const says = (cause: Change, { severity }: PartFinding) =>
      judged.get(cause)?.decision.findings.some((each) => each.severity === severity && this.#isClash(cause, each));
    const isEcho = (finding: PartFinding) => finding.causes?.every((cause) => says(cause, finding));
    const all = [...judged].map(([change, judgement]) => {
      const { findings } = judgement.decision;
      const kept = findings.filter((finding) => isReal(change) || !isEcho(finding));
      return withFindings(judgement, kept);
    });
    return all.filter(({ decision }, at) => at < own.length || isStored || decision.findings.some(isNews));
  }

  #isManagedRemoval = ({ now, was }: Change) => !now && was!.resource.record !== undefined;

  #isClash = (change: Change, finding: PartFinding) =>
    isNews(finding) && readsOfOthers(objectOf(change).resource, finding).length > 0;

  /** The objects that do not change, and whose rules read something that does. */
  #concerned(): KnownObject[] {
    const { changes, facts, all, unknown, isStored, also = [] } = this.options;
    const kinds = [...new Set(this.#real.map((change) => objectOf(change).resource))];
    const isMoved = (name: string) => facts.before[name] !== facts.now[name];
    // Where a proposed object's claims clash with a sibling's, its own judgement says so.
    const sees = (reads: Reads, reader: Resource, kind: Resource) =>
      kind === reader && !isStored ? reads.objects?.includes(kind.name) : readsObjectsOf(reads, kind);
    const isConcerned = (reader: Resource) =>
      all ||
      unknown ||
      reader.checks.some(({ reads }) => kinds.some((kind) => sees(reads, reader, kind)) || reads.facts.some(isMoved));
    const readers = [...this.cluster.byResource].filter(([resource]) => isJudged(resource) && isConcerned(resource));
    const changed = new Set(changes.map((change) => identityOf(objectOf(change))));
    const isUnaffected = (object: KnownObject, read: JsonObject) => {
      const asked = this.cluster.asked.get(identityOf(object));
      return asked && equal(asked.facts, read) && !this.#isAffected(asked);
    };
    const objects = [
      ...readers.flatMap(([reader, each]) => {
        const read = factsFor(reader, facts.now);
        return all || Object.keys({ ...read, ...factsFor(reader, facts.before) }).some(isMoved)
          ? each
          : each.filter((object) => !isUnaffected(object, read));
      }),
      ...also.flatMap((each) => this.cluster.stored.get(each) ?? []),
    ];
    return [...new Set(objects)].filter((object) => !changed.has(identityOf(object)));
  }

  #judge(change: Change): Judgement {
    const { now, baseline } = change;
    const { rules, neighbours } = this.cluster;
    let judgement = this.#withUnlisted(withRemovals(rules, this.#noted(change)), change);
    if (!judgement.decision.findings.some(isNews)) return judgement;
    if (now && baseline) {
      const unchanged = { now: baseline, baseline };
      const asItWas = this.#once(unchanged, this.#before, this.#before);
      const stored = { ...this.#before, neighbours };
      judgement = withStanding(judgement, asItWas);
      if (errorsOf(judgement.decision).some(({ change }) => change))
        judgement = withRepairs(judgement, this.#once(unchanged, stored, stored));
    }
    const blamed = judgement.decision.findings.map((finding) => {
      const causes = isNews(finding) ? this.#causesOf(change, finding) : [];
      return causes.length > 0 ? { ...finding, causes } : finding;
    });
    return withFindings(judgement, blamed);
  }

  /** Judges an object, and remembers its questions if they are those of the cluster as it is stored. */
  #noted(change: Change): Judgement {
    const object = objectOf(change);
    if (change.now !== change.baseline || this.cluster.stored.get(identityOf(object)) !== object)
      return this.#once(change, this.#now);
    const questions: Question[] = [];
    const noting = (side: Side) => ({ ...side, neighbours: side.neighbours.noting(questions) });
    const judgement = this.#once(change, noting(this.#now), noting(this.#before));
    const asked = { facts: factsFor(object.resource, this.#now.facts), questions, faults: faultsIn(judgement) };
    if (!this.#isAffected(asked)) this.cluster.asked.set(identityOf(object), asked);
    return judgement;
  }

  /** A change gets a warning if its rules read a kind that could not be listed. */
  #withUnlisted(judgement: Judgement, change: Change): Judgement {
    const { rules, unlisted } = this.cluster;
    const { resource } = judgement.target;
    const read = unlisted.filter((name) =>
      resource.checks.some(({ reads }) => readsObjectsOf(reads, rules.resource(name)!)),
    );
    if (read.length === 0 || !isReal(change)) return judgement;
    const finding: PartFinding = {
      severity: 'warning',
      rule: 'input.unlisted',
      path: 'metadata.name',
      message: `this was not compared with these kinds, which may not be listed: ${read.map((name) => nameOf(rules, rules.resource(name)!)).join(', ')}`,
      help: 'grant the right to list them',
      source: rules.locate(resource.site),
      resource: resource.name,
    };
    return withFindings(judgement, [...judgement.decision.findings, finding]);
  }

  #once({ now, baseline, was }: Change, { neighbours, facts }: Side, before = this.#before): Judgement {
    const { rules } = this.cluster;
    const object = now ?? baseline ?? was!;
    const previous = now ? baseline : object;
    const { resource } = object;
    const judgement = judge(rules, {
      target: { resource, metadata: metadataOf(object), spec: specIn(object), layers: [object].filter(isFromFile) },
      sources: [],
      object,
      removed: !now,
      applied: previous && {
        file: isFromFile(previous) ? previous.file : 'the last accepted version',
        spec: specIn(previous) as JsonObject,
        metadata: metadataOf(previous),
        object: previous,
        forced: this.options.force,
      },
      facts: factsFor(resource, facts),
      given: {},
      waive: this.options.waive,
      neighbours: { now: neighbours, before: before.neighbours },
    });
    return now ? withTypos(rules, judgement) : judgement;
  }

  /** The changes to other objects without which this finding would not be there. */
  #causesOf(change: Change, finding: PartFinding): Change[] {
    const reads = readsOfOthers(objectOf(change).resource, finding);
    // An object that is new answers for its own faults.
    if (reads.length === 0 || !change.baseline) return [];
    const isSuspect = (each: Change) =>
      each !== change && reads.some((read) => readsObjectsOf(read, objectOf(each).resource));
    const suspects = this.#real.filter(isSuspect).slice(0, MOST_SUSPECTS);
    const isInnocent = !isReal(change);
    if (isInnocent && suspects.length <= 1) return suspects;
    const isSame = ({ rule, path }: PartFinding) => rule === finding.rule && path === finding.path;
    const causes = suspects.filter(
      (suspect) => !this.#once(change, this.#without(suspect)).decision.findings.some(isSame),
    );
    // If several changes each cause the finding, undoing only one of them does not reveal it as a cause.
    return causes.length === 0 && isInnocent ? suspects : causes;
  }

  #without(change: Change): Side {
    if (!this.#reverted.has(change)) {
      const rest = this.options.isStored ? [] : this.#real.filter((each) => each !== change);
      const moves = rest.map(({ now, was }): [KnownObject | undefined, KnownObject | undefined] => [was, now]);
      const neighbours = this.#moved(this.options.isStored ? [[change.now, change.was]] : moves);
      this.#reverted.set(change, { ...this.#now, neighbours });
    }
    return this.#reverted.get(change)!;
  }
}

const factsReadBy = memoize(({ fills, checks, policies }: Resource) => [
  ...new Set([fills, checks, policies].flat().flatMap(({ reads }) => reads.facts)),
]);
factsReadBy.cache = new WeakMap();

/** Facts are read again for each object, so a large one that no rule needs is left out. */
const factsFor = (resource: Resource, facts: JsonObject): JsonObject => pick(facts, factsReadBy(resource));

const readsOfOthers = (resource: Resource, finding: PartFinding): Reads[] =>
  rulesNamed(resource, finding).flatMap(({ reads }) => (reads.objects ? [reads] : []));
