/** All the objects of one resource, with their indexes. It never changes, so clusters that differ elsewhere share it. */
import type { TermOf } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import type { Selector } from '../values/selector.js';
import { newFrame } from './frame.js';
import { byEquality, byLabels, byOverlap, grouped, type Search } from './indexes.js';
import type { Claimed, Neighbour } from './neighbour.js';
import type { Rules } from './rules.js';
import { attempt, itemsOf } from './values.js';

/** A live cluster's Nodes can stay as they are for weeks, while every edit may ask something new of them. */
const MOST_ANSWERS = 256;

interface Holding {
  value: Json;
  holder: Neighbour;
}

export class Siblings {
  readonly #memory = new Map<unknown, unknown>();
  readonly #answers = new Map<string, JsonObject[]>();

  constructor(
    private readonly rules: Rules,
    readonly byKey: ReadonlyMap<string, Neighbour>,
  ) {}

  #once<T>(key: unknown, make: () => T): T {
    if (!this.#memory.has(key)) this.#memory.set(key, make());
    return this.#memory.get(key) as T;
  }

  get all(): readonly Neighbour[] {
    return this.#once('all', () => [...this.byKey.values()]);
  }

  /** As rules see them. */
  get objects(): JsonObject[] {
    return this.#once('objects', () => this.all.flatMap(({ object }) => (object ? [object] : [])));
  }

  /** Whether any may be in the namespace. One whose file gives no namespace may be in any. */
  reach(namespace: string | undefined): boolean {
    const namespaces = this.#once('namespaces', () => new Set(this.all.map(({ metadata }) => metadata.namespace)));
    return namespace === undefined ? namespaces.size > 0 : namespaces.has(namespace) || namespaces.has(undefined);
  }

  named(name: string): Iterable<Neighbour> {
    return this.#once('names', () => grouped(this.all.map((each) => [each.metadata.name, each]))).get(name) ?? [];
  }

  selected(selector: Selector): Iterable<Neighbour> {
    return this.#once('labels', () => byLabels(this.all, ({ metadata }) => metadata.labels))(selector);
  }

  /** Many objects ask the same question, such as which nodes `all()` selects. */
  answer(question: string, find: () => JsonObject[]): JsonObject[] {
    if (this.#answers.size >= MOST_ANSWERS) this.#answers.clear();
    if (!this.#answers.has(question)) this.#answers.set(question, find());
    return this.#answers.get(question)!;
  }

  /** Every claim in the role, or those that match a value. */
  claims({ role, addresses }: TermOf<'claims'>, value?: Json): Iterable<Claimed> {
    const fits = (rule: Claimed['rule']) => rule.role === role && rule.addresses === addresses;
    const all = this.#once(`claims ${role} ${addresses}`, () =>
      this.all[0]?.resource.claims.some(fits)
        ? this.all.flatMap(({ claims }) => claims.filter(({ rule }) => fits(rule)))
        : [],
    );
    return value === undefined || all.length === 0 ? all : this.#once(all, () => indexOf(all, addresses))(value);
  }

  /** The objects of a namespace for which the argument of a `conflict` matches a value. */
  holders(term: TermOf<'conflict'>, namespace: string | undefined, value: Json): Iterable<Holding> {
    const searches = this.#once(term, () => {
      const holdings = this.all.flatMap((holder) => {
        // An invalid object conflicts with no other object. It is refused for its own fault.
        const values = itemsOf(attempt(() => this.rules.terms.run(term.of, newFrame(holder.world!, {}))));
        return values.map((value) => [holder.metadata.namespace, { value, holder }] as const);
      });
      return new Map([...grouped(holdings)].map(([key, held]) => [key, indexOf(held, term.addresses)]));
    });
    return searches.get(namespace)?.(value) ?? [];
  }
}

const indexOf = <Item extends Holding>(items: Item[], addresses: boolean): Search<Json, Item> =>
  addresses ? byOverlap(items) : byEquality(items);
