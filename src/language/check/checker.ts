/** The state of one run of the checker. Blocks, definitions and fills are checked on first use, so their order is free. */
import type { Expr } from '../../../grammar/tree.js';
import { startsWith } from '../../values/json.js';
import { nearest } from '../../values/spelling.js';
import type { Reporter } from '../diagnostics.js';
import { LIMITS } from '../limits.js';
import { conditionsIn, type Definition, type Enclosure, type Program, type Resource, type Term } from '../program.js';
import { readsOf } from '../reads.js';
import type { Site } from '../source.js';
import { BOOL, fieldOf, formatType, ITEM, typeAt, type Pattern, type Type } from '../types.js';
import { reportRepeats, resolveType } from './declarations.js';
import { conform, demand, infer, variable } from './expressions.js';
import { conditionsFor, isFaulty, keyOfPattern, present, type Claims } from './knowledge.js';
import type { Outline } from './outline.js';
import { clauseOf, placeOf, siteIn, type Block, type Located, type Declared } from './blocks.js';
import { binding, knowing, type Checked, type Scope } from './scope.js';

/** A scope, with the conditions and loops that lead to it. */
export interface Setting {
  scope: Scope;
  within: Enclosure[];
}

interface Defined {
  index: number;
  value: Checked;
  parameters: Checked[];
  /** What must hold for it to have a value. */
  conditions: Claims;
  readsFields: boolean;
  readsObjects: boolean;
}

export class Checker {
  readonly resources: Map<string, Resource>;
  readonly facts = new Map<string, { type: Type; hasFallback: boolean; assumed: boolean; site: Site }>();
  readonly definitions: Definition[];
  readonly types = new Map<Term, Type>();
  readonly used = new Set<Declared>();
  slots = 0;

  private readonly settings = new Map<Block | Located, Setting>();
  private readonly defined = new Map<Declared, Defined | undefined>();
  private readonly active: (Declared | Block | Located)[] = [];
  /** By resource: its defaults and carries, by the key of each field that they make present. */
  private readonly fills = new Map<string | undefined, Map<string, (Located | Claims)[]>>();
  private readonly images = new Map<string | undefined, Set<string>>();

  /** `program` holds the modules that were checked before, and this run adds to it. */
  constructor(
    readonly outline: Outline,
    readonly reporter: Reporter,
    program: Program,
  ) {
    this.definitions = program.definitions;
    this.resources = new Map(program.resources.map((resource) => [resource.name, resource]));
    for (const { name, type, assumed, site, fallback } of program.facts)
      this.facts.set(name, { type, assumed, site, hasFallback: fallback !== undefined });
    for (const { statement, block } of outline.statements)
      if (statement.kind === 'image') this.imagesOf(block).add(statement.name.text);
  }

  /** Of a fill that was checked before, only its conditions are needed. */
  private fillsOf({ resource }: Block): Map<string, (Located | Claims)[]> {
    const fills = this.fills.get(resource) ?? new Map<string, (Located | Claims)[]>();
    if (this.fills.has(resource)) return fills;
    const add = (pattern: Pattern, fill: Located | Claims) => {
      for (let length = pattern.lastIndexOf(ITEM) + 2; length <= pattern.length; length++) {
        const key = keyOfPattern(pattern.slice(0, length));
        if (!fills.get(key)?.push(fill)) fills.set(key, [fill]);
      }
    };
    for (const fill of this.resources.get(resource ?? '')?.fills ?? [])
      if (fill.kind !== 'normalize' && !fill.override && !this.outline.isNew(fill)) add(fill.place.pattern, fill.known);
    for (const located of this.outline.statements) {
      const { statement, block } = located;
      if (block.resource === resource && (statement.kind === 'default' || statement.kind === 'carry'))
        add(this.meantBy(placeOf(statement.path, block)?.pattern ?? [], block), located);
    }
    this.fills.set(resource, fills);
    return fills;
  }

  /** A misspelt fill is reported once, and not again wherever the field that it meant is used. */
  private meantBy(written: Pattern, block: Block): Pattern {
    return written.reduce<Pattern>((above, name) => {
      const parent = this.typeAt(block, above);
      const isUnknown = parent?.kind === 'object' && !fieldOf(parent, name);
      return [
        ...above,
        (isUnknown &&
          nearest(
            name,
            parent.fields.map((field) => field.name),
          )) ||
          name,
      ];
    }, []);
  }

  typeAt(block: Block, pattern: Pattern): Type | undefined {
    const resource = this.resources.get(block.resource ?? '');
    return resource && typeAt(resource.schema, pattern);
  }

  imagesOf({ resource }: Block): Set<string> {
    if (!this.images.has(resource))
      this.images.set(resource, new Set(this.resources.get(resource ?? '')?.images.map(({ name }) => name)));
    return this.images.get(resource)!;
  }

  /** Rendered objects may depend only on the expressed config. Otherwise they would change again once it is applied. */
  forbidHistory(terms: Term[]): void {
    for (const term of terms) {
      const { history, fields } = readsOf(this.definitions, [term]);
      if (!history && fields.every(({ world }) => world === 'now')) continue;
      const message = 'what is rendered or supplied cannot depend on `previous`, `changed` or `given`';
      this.reporter.report('misplaced', term.site, message, 'keep the value in a field, with `carry` or `default`');
    }
  }

  private guarded<T>(subject: Declared | Block | Located, check: () => T): T {
    this.active.push(subject);
    const result = check();
    this.active.pop();
    return result;
  }

  /** Whether the block's conditions are being checked. */
  isActive(block: Block | undefined): boolean {
    return block !== undefined && (this.active.includes(block) || this.isActive(block.parent));
  }

  /** Whether a fill is sure to have run on this field, given what the scope knows. */
  isFilled({ pattern, world }: NonNullable<Checked['origin']>, key: string, scope: Scope): boolean {
    if (world === 'given' || this.active.length >= LIMITS.depth) return false;
    return (this.fillsOf(scope.block).get(keyOfPattern(pattern)) ?? []).some((fill) => {
      if ('block' in fill && (this.active.includes(fill) || this.isActive(fill.block))) return false;
      const known = 'block' in fill ? [...this.settingOf(fill).scope.known] : fill;
      const conditions = conditionsFor(known, pattern, key, world);
      // If the current item exists, so does every list that contains it.
      return conditions.every(
        (claim) =>
          scope.known.has(claim) ||
          isFaulty(claim) ||
          (claim.endsWith(ITEM) && claim.startsWith('has @') && !key.startsWith('@')),
      );
    });
  }

  /** The scope and conditions of one statement: those of its block, and its own `when`. */
  settingOf(located: Located): Setting {
    let setting = this.settings.get(located);
    if (!setting) {
      const outer = this.enter(located.block);
      setting = this.guarded(located, () => this.narrow(outer, clauseOf(located.statement, 'when'), true));
      this.settings.set(located, setting);
    }
    return setting;
  }

  enter(block: Block): Setting {
    let setting = this.settings.get(block);
    if (!setting) this.settings.set(block, (setting = this.guarded(block, () => this.open(block))));
    return setting;
  }

  bareScope(block: Block): Scope {
    return { checker: this, block, source: block.source, variables: new Map(), known: new Set(), world: 'now' };
  }

  private open(block: Block): Setting {
    const outer = block.parent && this.enter(block.parent);
    let scope = knowing(this.bareScope(block), [...(outer?.scope.known ?? [])]);
    let within = outer?.within ?? [];
    const { at, each } = block;
    if (at && at !== block.parent?.at)
      infer(at.written, this.bareScope({ ...at.in, at: at.in === block ? undefined : at.in.at }));
    if (each && outer) {
      const { type, term } = infer(each.source, outer.scope);
      const site = siteIn(block, each.source);
      if (
        term.op === 'field' &&
        within.some((other) => 'each' in other && startsWith(other.each.pattern, term.place.pattern))
      ) {
        this.reporter.report(
          'misplaced',
          site,
          'an enclosing `each` already runs over this',
          'compare items with `all` or `any` instead',
        );
      } else if (!('of' in type) && type.kind !== 'error') {
        this.reporter.report(
          'type-mismatch',
          site,
          `this is ${formatType(type)}, which has no items`,
          '`each` runs over a list or a map',
        );
      }
      if (term.op === 'field') within = [...within, { each: term.place, cursor: each.place.cursor! }];
      scope = knowing(scope, [present(keyOfPattern(each.place.pattern))]);
    }
    return this.narrow({ scope, within }, block.when, false);
  }

  private narrow({ scope, within }: Setting, when: Expr | undefined, own: boolean): Setting {
    if (!when) return { scope, within };
    const { term, ifTrue } = demand(when, scope, BOOL);
    // Every statement of a block tests this, so it becomes a definition, which the engine works out once.
    const shared: Term = { op: 'definition', index: this.definitions.length, args: [], site: term.site, type: 'bool' };
    if (!own)
      this.definitions.push({
        id: `${scope.block.prefix} when`,
        parameters: [],
        when: [],
        body: term,
        constant: scope.block.depth === 0,
      });
    return { scope: knowing(scope, ifTrue), within: [...within, own ? { when: term, own } : { when: shared }] };
  }

  /** Checks a `let` or `def`, once. `from` is the use that asks for it. */
  define(named: Declared, from?: Site): Defined | undefined {
    if (from) this.used.add(named);
    if (this.defined.has(named)) return this.defined.get(named);
    const inOwnCondition = this.isActive(named.block);
    if (this.active.includes(named) || inOwnCondition) {
      const advice = inOwnCondition
        ? 'a `when` cannot use a `let` that it governs; move the `let` out'
        : 'nothing may be defined through itself';
      this.reporter.report('cycle', from ?? named.site, `\`${named.id}\` depends on itself`, advice);
      return undefined;
    }
    if (this.active.length >= LIMITS.depth) {
      this.reporter.report(
        'limit',
        from ?? named.site,
        `definitions are chained more than ${LIMITS.depth} deep`,
        'shorten the chain',
        named.block.ruleset,
      );
      this.defined.set(named, undefined);
      return undefined;
    }
    const defined = this.guarded(named, () => this.checkDefinition(named));
    this.defined.set(named, defined);
    return defined;
  }

  private checkDefinition(named: Declared): Defined {
    const { id, block, value: written, parameters: declaredParameters, declared } = named;
    const setting = this.enter(block);
    let { scope } = setting;
    const slots: number[] = [];
    reportRepeats(
      declaredParameters.map(({ name }) => name),
      block.source,
      this.reporter,
    );
    const parameters = declaredParameters.map(({ name, type, optional }) => {
      const [slot, parameter] = variable(scope, name, resolveType(type, block.source, this), { optional });
      scope = binding(scope, name.text, parameter);
      slots.push(slot);
      return parameter;
    });
    const wanted = declared && resolveType(declared.parameter.type, declared.source, this);
    let value = conform(infer(written, scope, wanted), written, scope, wanted, declared?.parameter.optional ?? true);
    if (wanted && value.type.kind !== 'error') value = { ...value, type: wanted };

    const when = conditionsIn(setting.within);
    const body = value.term;
    const constant = slots.length === 0 && block.depth === 0;
    const index = this.definitions.push({ id, parameters: slots, when, body, constant }) - 1;
    const reads = readsOf(this.definitions, [body, ...when]);
    return {
      index,
      value,
      parameters,
      conditions: [...setting.scope.known],
      readsFields: reads.fields.length > 0 || reads.metadata === true,
      readsObjects: reads.objects !== undefined,
    };
  }
}
