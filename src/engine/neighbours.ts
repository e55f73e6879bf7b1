/** The objects of a cluster at one moment, as rules read them. It never changes: `with` gives another. */
import type { TermOf } from '../language/program.js';
import type { JsonObject } from '../values/json.js';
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

export class Neighbours {
  readonly #byResource = new Map<string, Siblings>();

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
    for (const [name, siblings] of this.#byResource) next.#byResource.set(name, siblings);
    next.#change(put, removed);
    return next;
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

  get all(): Neighbour[] {
    return [...this.#byResource.values()].flatMap(({ all }) => all);
  }

  others(resource: string, world: World, meter: Meter): JsonObject[] {
    const { objects, byKey } = this.of(resource);
    if (resource !== world.resource) return objects;
    spend(meter, objects.length);
    const own = byKey.get(keyOf(world.metadata!))?.object;
    return objects.filter((object) => object !== own);
  }

  /** `own` is the term's value for the object that is judged. */
  conflict(term: TermOf<'conflict'>, own: Value, world: World, meter: Meter): JsonObject | undefined {
    for (const value of itemsOf(own)) {
      spend(meter, 1);
      const holders = this.of(term.resource).holders(term, world.metadata!.namespace, value);
      const found = firstOf(holders, ({ holder }) => !holder.is(world));
      if (found) return { name: found.holder.metadata.name, value: found.value, own: value };
    }
    return undefined;
  }

  /** The claims of the other objects: all, or if the term has an argument, those that match `wanted`. */
  claims(term: TermOf<'claims'>, wanted: Value, world: World, meter: Meter): JsonObject[] {
    const found = new Set<Claimed>();
    for (const value of term.args.length > 0 ? itemsOf(wanted) : [undefined])
      for (const siblings of this.#byResource.values())
        for (const claimed of siblings.claims(term, value)) {
          spend(meter, 1);
          if (!claimed.holder.is(world)) found.add(claimed);
        }
    return [...found].map(({ value, holder, details }) => {
      const { name, namespace } = holder.metadata;
      const sibling = holder.resource.name === world.resource && namespace === world.metadata?.namespace;
      return { value, owner: holder.title, kind: holder.resource.kind, name, namespace, sibling, details };
    });
  }
}
