/** The objects of a cluster at one moment, as rules read them. It never changes: `with` gives another. */
import type { TermOf } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import type { World } from './frame.js';
import { firstOf, grouped } from './indexes.js';
import { keyOf, Neighbour, type Claimed, type Member } from './neighbour.js';
import type { Rules } from './rules.js';
import { Siblings } from './siblings.js';
import { itemsOf, spend, type Meter, type Value } from './values.js';

/** How much of the cluster the objects are, which tells whether an object that is not among them does not exist. */
export interface Sight {
  /** They are a folder, a git version or a cluster, and not files that were named one by one. */
  whole?: boolean;
  /** The resources whose objects an API server has listed. */
  listed?: readonly string[];
}

/** One look at other objects. It says whether any of the given objects would have a part in its answer. */
export type Question = (among: Neighbours) => boolean;

export class Neighbours {
  #byResource = new Map<string, Siblings>();
  #questions?: Question[];
  #claimants = new Map<TermOf<'claims'>, Siblings[]>();

  constructor(
    private readonly rules: Rules,
    members: Iterable<Member>,
    readonly sight: Sight = {},
  ) {
    this.#change(members, []);
  }

  /** The cluster after a change. It shares the work that was done on every object, and on each kind that is untouched. */
  with(put: Iterable<Member>, removed: Iterable<Member> = []): Neighbours {
    const next = new Neighbours(this.rules, [], this.sight);
    next.#byResource = new Map(this.#byResource);
    next.#change(put, removed);
    return next;
  }

  /** The same cluster, which adds what it is asked to `questions`. */
  noting(questions: Question[]): Neighbours {
    const same = new Neighbours(this.rules, [], this.sight);
    [same.#byResource, same.#claimants, same.#questions] = [this.#byResource, this.#claimants, questions];
    return same;
  }

  /** `witness` is an object that settles the question by itself, whatever becomes of the others. */
  note(question: Question, witness?: Neighbour): void {
    this.#questions?.push(witness ? holds(witness.resource.name, witness.key) : question);
  }

  #change(put: Iterable<Member>, removed: Iterable<Member>): void {
    const byResource = (members: Iterable<Member>) =>
      grouped([...members].map((member) => [member.resource.name, Neighbour.of(this.rules, member)]));
    const [added, gone] = [byResource(put), byResource(removed)];
    for (const name of new Set([...added.keys(), ...gone.keys()])) {
      const byKey = new Map(this.#byResource.get(name)?.byKey);
      for (const { key } of gone.get(name) ?? []) byKey.delete(key);
      for (const each of added.get(name) ?? []) byKey.set(each.key, each);
      this.#byResource.set(name, new Siblings(this.rules, byKey));
    }
  }

  of(resource: string): Siblings {
    return this.#byResource.get(resource) ?? new Siblings(this.rules, new Map());
  }

  /** Whether any object of the resource may be in the namespace. */
  reaches(resource: string, namespace: string | undefined): boolean {
    this.note(holds(resource));
    return this.of(resource).reach(namespace);
  }

  get all(): Neighbour[] {
    return [...this.#byResource.values()].flatMap(({ all }) => all);
  }

  others(resource: string, world: World, meter: Meter): JsonObject[] {
    this.note(holds(resource));
    const { objects, byKey } = this.of(resource);
    if (resource !== world.resource) return objects;
    spend(meter, objects.length);
    const own = byKey.get(keyOf(world.metadata!))?.object;
    return objects.filter((object) => object !== own);
  }

  hasOthers(resource: string, world: World): boolean {
    const found = this.of(resource).all.find((each) => each.object && !each.is(world));
    this.note(holds(resource), found);
    return found !== undefined;
  }

  /** `own` is the term's value for the object that is judged. */
  conflict(term: TermOf<'conflict'>, own: Value, world: World, meter: Meter): JsonObject | undefined {
    for (const value of itemsOf(own)) {
      spend(meter, 1);
      const { namespace } = world.metadata!;
      this.note(conflictsWith(term, namespace, value));
      const holders = this.of(term.resource).holders(term, namespace, value);
      const found = firstOf(holders, ({ holder }) => !holder.is(world));
      if (found) return { name: found.holder.metadata.name, value: found.value, own: value };
    }
    return undefined;
  }

  /** The claims of the other objects: all, or if the term has an argument, those that match `wanted`. */
  claims(term: TermOf<'claims'>, wanted: Value, world: World, meter: Meter): JsonObject[] {
    this.note(claimsAny(term, wanted));
    const found = new Set<Claimed>();
    for (const claimed of this.claimed(term, wanted)) {
      spend(meter, 1);
      if (!claimed.holder.is(world)) found.add(claimed);
    }
    return [...found].map(({ value, holder, details }) => {
      const { name, namespace } = holder.metadata;
      const sibling = holder.resource.name === world.resource && namespace === world.metadata?.namespace;
      return { value, owner: holder.title, kind: holder.resource.kind, name, namespace, sibling, details };
    });
  }

  hasClaims(term: TermOf<'claims'>, wanted: Value, world: World, meter: Meter): boolean {
    spend(meter, itemsOf(wanted).length);
    const found = firstOf(this.claimed(term, wanted), ({ holder }) => !holder.is(world));
    this.note(claimsAny(term, wanted), found?.holder);
    return found !== undefined;
  }

  /** The kinds that have any claim in the role. */
  claimants(term: TermOf<'claims'>): Siblings[] {
    const hasAny = (siblings: Siblings) => firstOf(siblings.claims(term));
    if (!this.#claimants.has(term)) this.#claimants.set(term, [...this.#byResource.values()].filter(hasAny));
    return this.#claimants.get(term)!;
  }

  *claimed(term: TermOf<'claims'>, wanted: Value): Iterable<Claimed> {
    for (const value of term.args.length > 0 ? itemsOf(wanted) : [undefined])
      for (const siblings of this.claimants(term)) yield* siblings.claims(term, value);
  }
}

// Questions are kept for a long time. They are created here so that their closures do not keep the config in memory.
const holds =
  (resource: string, key?: string): Question =>
  (among) =>
    key === undefined ? among.of(resource).byKey.size > 0 : among.of(resource).byKey.has(key);

const claimsAny =
  (term: TermOf<'claims'>, wanted: Value): Question =>
  (among) =>
    among.claimants(term).length > 0 && firstOf(among.claimed(term, wanted)) !== undefined;

const conflictsWith =
  (term: TermOf<'conflict'>, namespace: string | undefined, value: Json): Question =>
  (among) =>
    firstOf(among.of(term.resource).holders(term, namespace, value)) !== undefined;
