/** One object, as the rules of other objects see it. Each part is worked out once, when it is first needed. */
import type { Claim, Resource } from '../language/program.js';
import { STATUS } from '../language/types.js';
import type { Json, JsonObject, Path } from '../values/json.js';
import { express, metadataOf, type Metadata } from './express.js';
import { pathOf, type World } from './frame.js';
import type { Neighbours } from './neighbours.js';
import type { Pass } from './pass.js';
import { fieldsIn, type Rules } from './rules.js';
import { itemsOf, plain } from './values.js';
import { runPhase } from './walk.js';

/** A document, and the resource that it counts as. One document can count as several. */
export interface Member {
  resource: Resource;
  value: JsonObject;
}

/** One value that an object claims. */
export interface Claimed {
  value: Json;
  holder: Neighbour;
  rule: Claim;
  /** The field that it comes from, below `spec`. */
  path: Path;
  details: JsonObject;
}

export const keyOf = ({ name, namespace = '' }: Metadata): string => `${namespace}/${name}`;

const known = new WeakMap<object, WeakMap<JsonObject, Neighbour>>();

export class Neighbour {
  readonly metadata: Metadata;
  readonly key: string;
  #expressed?: { world?: World; object?: JsonObject; claims: Claimed[] };

  private constructor(
    private readonly rules: Rules,
    readonly resource: Resource,
    readonly document: JsonObject,
  ) {
    this.metadata = metadataOf(document, resource);
    this.key = keyOf(this.metadata);
  }

  /** The same for as long as the document lives, in whichever cluster it stands. */
  static of(rules: Rules, { resource, value }: Member): Neighbour {
    const phases = rules.prepare(resource);
    const ofResource = known.get(phases) ?? known.set(phases, new WeakMap()).get(phases)!;
    if (!ofResource.has(value)) ofResource.set(value, new Neighbour(rules, resource, value));
    return ofResource.get(value)!;
  }

  /** How a message names it. */
  get title(): string {
    const { name, namespace } = this.metadata;
    return `the ${this.resource.bare ? 'file' : this.resource.kind} ${namespace ? `${namespace}/` : ''}${name}`.trim();
  }

  /** Absent if it has a value that cannot be read, since it then lacks the type that rules rely on. */
  get object(): JsonObject | undefined {
    return this.#parts.object;
  }

  /** Of a guarded object. */
  get world(): World | undefined {
    return this.#parts.world;
  }

  get claims(): Claimed[] {
    return this.#parts.claims;
  }

  /** Its claims, with the details that depend on other objects. */
  claimsAmong(neighbours: Neighbours): Claimed[] {
    return this.#claimsIn(this.#express(neighbours));
  }

  is({ resource, metadata }: Partial<World>): boolean {
    return (
      resource === this.resource.name &&
      metadata?.name === this.metadata.name &&
      metadata.namespace === this.metadata.namespace
    );
  }

  get #parts() {
    if (this.#expressed) return this.#expressed;
    const { resource, metadata } = this;
    const pass = this.#express();
    const world = pass.frame.now;
    const object = { metadata, [resource.root ?? 'spec']: world.spec, status: world.spec[STATUS] };
    return (this.#expressed = {
      world: resource.guarded ? world : undefined,
      object: pass.invalid.length === 0 ? object : undefined,
      claims: this.#claimsIn(pass),
    });
  }

  #express(neighbours?: Neighbours): Pass {
    const { rules, resource, document, metadata } = this;
    return express(
      rules,
      rules.prepare(resource),
      fieldsIn(resource, document),
      {},
      { applied: false, metadata, neighbours },
    );
  }

  #claimsIn(pass: Pass): Claimed[] {
    const { frame } = pass;
    const claims: Claimed[] = [];
    runPhase(pass, this.rules.prepare(this.resource).claims, {
      compares: false,
      visit: (_, { rule }) => {
        const details = (plain(rule.details && pass.run(rule.details), frame) ?? NO_DETAILS) as JsonObject;
        const path = pathOf(frame, rule.place);
        for (const value of new Set(itemsOf(pass.run(rule.of))))
          claims.push({ value, holder: this, rule, path, details });
        return { status: 'held' };
      },
    });
    return claims;
  }
}

const NO_DETAILS = {};
