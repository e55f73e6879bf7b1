/** A rule, made ready to run. */
import type { Check, Claim, Enclosure, Fill, Place, Policy, Program, Resource, Term } from '../language/program.js';
import { readsOf } from '../language/reads.js';
import { documentPath, fieldOf, ITEM, typeAt, writtenPath, type Type } from '../language/types.js';
import { formatPath, type Json, type JsonObject, type Path } from '../values/json.js';
import type { Frame } from './frame.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';
import { spend, type Collection } from './values.js';

/** A rule that is about one field. */
export type Placed = Fill | Check | Policy | Claim;

type Condition = Extract<Enclosure, { when: Term }>;

/** An `each` around a rule. */
export class Each {
  /** Whether null is a valid item. In any other list it stands for one that the reader refused. */
  readonly takesNull: boolean;
  /** The field by which the list's items are matched, if it has one. */
  private readonly keyField: string | undefined;

  constructor(
    readonly list: Place,
    readonly cursor: number,
    type: Type | undefined,
  ) {
    this.keyField = type?.kind === 'list' ? type.key : undefined;
    this.takesNull = type?.kind === 'list' && type.of.kind === 'any';
  }

  /** Puts the frame at one item, and gives it. */
  enter(frame: Frame, items: Collection, key: string | number): Json {
    const item = (items as JsonObject)[key]!;
    spend(frame, 1);
    frame.cursors[this.cursor] = { list: this.list, keyField: this.keyField, key, item };
    return item;
  }
}

export class Prepared<R extends Placed = Placed> {
  /** What lies around it, outermost first. */
  readonly steps: (Condition | Each)[];
  readonly type: Type;
  private parentPlace?: Place;
  private reader?: Reader;
  private formatted?: string;
  private constant?: boolean;

  constructor(
    readonly rule: R,
    readonly resource: Resource,
    private readonly program: Program,
  ) {
    this.steps = rule.within.map((enclosure) => stepOf(enclosure, resource.schema));
    this.type = typeAt(resource.schema, rule.place.pattern)!;
  }

  get parent(): Place {
    return (this.parentPlace ??= parentOf(this.rule.place, this.resource.schema));
  }

  /** Reads a value as one of the rule's field. */
  get read(): Reader {
    return (this.reader ??= readerOf(this.type));
  }

  /** Whether it is a fill whose value reads no field and no fact. */
  get isConstant(): boolean {
    const rule: Placed = this.rule;
    if (this.constant === undefined && 'value' in rule) {
      const { fields, facts } = readsOf(this.program.definitions, [rule.value]);
      this.constant = fields.length + facts.length === 0;
    }
    return this.constant ?? false;
  }

  /** The field's path as findings give it, if it is in no `each`. */
  get path(): string {
    return (this.formatted ??= formatIn(this.resource, this.rule.place.pattern));
  }
}

function stepOf(enclosure: Enclosure, schema: Type): Condition | Each {
  if ('when' in enclosure) return enclosure;
  return new Each(enclosure.each, enclosure.cursor, typeAt(schema, enclosure.each.pattern));
}

/** A path below `spec`, as findings give it. */
export const formatIn = ({ recognizedBy, root }: Resource, path: Path): string =>
  formatPath(recognizedBy ? writtenPath(path) : documentPath(path, root));

/**
 * The nearest declared object or item above a field. An object with no `field` statement has no change policy of its
 * own, so it does not count: removing it would otherwise lift a freeze on what it holds.
 */
export function parentOf({ pattern, cursor, keyed }: Place, schema: Type): Place {
  for (let length = pattern.length - (pattern.at(-1) === ITEM ? 0 : 1); length > 0; length--) {
    const name = pattern[length - 1]!;
    if (name === ITEM || fieldOf(typeAt(schema, pattern.slice(0, length - 1))!, name)?.site)
      return { pattern: pattern.slice(0, length), cursor, keyed };
  }
  return { pattern: [] };
}
