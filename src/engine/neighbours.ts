/** The guarded objects of a cluster at one moment, as `others` and `conflict` read them. Each is read at most once. */
import type { Resource, TermOf } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import { express, metadataOf } from './express.js';
import { newFrame, type World } from './frame.js';
import { byEquality, byOverlap, type HolderSearch, type Holding } from './holders.js';
import { specOf, type Rules } from './rules.js';
import { Fault, spend, type Meter, type Value } from './values.js';

interface Neighbour {
  world: World;
  /** As rules see it. */
  object: JsonObject;
  isValid: boolean;
}

const itemsOf = (value: Value) => [value].flat().filter((item) => item !== undefined && item !== null) as Json[];

export class Neighbours {
  private readonly documents = new Map<string, JsonObject[]>();
  private readonly expressed = new Map<string, Neighbour[]>();
  /** By term, and then by namespace. */
  private readonly searches = new Map<TermOf<'conflict'>, Map<Json | undefined, HolderSearch>>();

  /** Objects that no guarded resource claims are passed over. */
  constructor(
    private readonly rules: Rules,
    objects: Iterable<JsonObject>,
  ) {
    for (const object of objects) {
      const resource = rules.resourceOf(object);
      if (resource?.guarded && !this.documents.get(resource.name)?.push(object))
        this.documents.set(resource.name, [object]);
    }
  }

  /** An object with a value that cannot be read is left out, since it does not have the type that rules rely on. */
  others(resource: string, self?: Pick<World, 'resource' | 'metadata'>, meter?: Meter): JsonObject[] {
    const all = this.of(resource);
    if (meter) spend(meter, all.length);
    const { name, namespace } = self?.metadata ?? {};
    const isSelf = ({ metadata }: World) =>
      resource === self?.resource && metadata!.name === name && metadata!.namespace === namespace;
    return all.filter(({ world, isValid }) => isValid && !isSelf(world)).map(({ object }) => object);
  }

  /** `own` is the term's value for the object that is judged. */
  conflict(term: TermOf<'conflict'>, own: Value, { metadata }: World, meter: Meter): JsonObject | undefined {
    if (!this.searches.has(term)) {
      const index = term.addresses ? byOverlap : byEquality;
      this.searches.set(term, new Map([...this.valuesOf(term)].map(([namespace, held]) => [namespace, index(held)])));
    }
    const search = this.searches.get(term)!.get(metadata?.namespace);
    for (const value of itemsOf(own)) {
      spend(meter, 1);
      const found = search?.(value, metadata?.name as string);
      if (found) return { ...found, own: value };
    }
    return undefined;
  }

  /** By namespace, the values that the argument of a `conflict` has in each object. */
  valuesOf({ resource, of }: TermOf<'conflict'>): Map<Json | undefined, Holding[]> {
    const holdings = new Map<Json | undefined, Holding[]>();
    for (const { world } of this.of(resource)) {
      const { name, namespace } = world.metadata!;
      if (!holdings.has(namespace)) holdings.set(namespace, []);
      try {
        for (const value of itemsOf(this.rules.terms.run(of, newFrame(world, {}))))
          holdings.get(namespace)!.push({ name: name as string, value });
      } catch (error) {
        // An invalid object holds nothing, and is refused for its own fault.
        if (!(error instanceof Fault || error instanceof TypeError)) throw error;
      }
    }
    return holdings;
  }

  private of(name: string): Neighbour[] {
    if (!this.expressed.has(name)) {
      const resource = this.rules.resource(name)!;
      this.expressed.set(
        name,
        (this.documents.get(name) ?? []).map((document) => this.read(resource, document)),
      );
    }
    return this.expressed.get(name)!;
  }

  private read(resource: Resource, document: JsonObject): Neighbour {
    const metadata = metadataOf(document);
    const spec = specOf(resource, document) ?? {};
    const { frame, invalid } = express(
      this.rules,
      this.rules.prepare(resource),
      spec,
      {},
      { applied: false, metadata },
    );
    const object = { metadata, [resource.root ?? 'spec']: frame.now.spec };
    return { world: frame.now, object, isValid: invalid.length === 0 };
  }
}
