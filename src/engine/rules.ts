/** Loaded rules: a checked program, whose resources are compiled when they are first used. */
import type { Check, Enclosure, Fill, Place, Policy, Program, Resource, Rule, Term } from '../language/program.js';
import { readsOf } from '../language/reads.js';
import { positionAt, type Site } from '../language/source.js';
import { fieldOf, ITEM, typeAt, type Type } from '../language/types.js';
import { getKey, getPath, isObject } from '../values/json.js';
import { readerOf, type Reader } from './read.js';
import { TermCompiler, type Compiled } from './terms.js';

export type Step =
  /** `slot` is where a block's condition is cached, or -1. */
  | { each: undefined; when: Term; own: boolean; test: Compiled; slot: number }
  | { each: Place; cursor: number; items: Compiled; keyField?: string };

export interface Prepared<R extends Rule & { place: Place }> {
  rule: R;
  steps: Step[];
  type: Type;
  /** Reads the rule's own field. */
  current: Compiled;
  /** A fill's value, or a check's or guard's condition. */
  body: Compiled;
}

export interface PreparedFill extends Prepared<Fill> {
  read: Reader;
  /** Whether its value reads nothing. */
  isConstant: () => boolean;
  /** Its path as findings give it, once that is known; only for a fill in no `each`. */
  path?: string;
}

export interface PreparedPolicy extends Prepared<Policy> {
  /** Reads the nearest declared object or item above its field. */
  parent: Compiled;
}

export interface PreparedResource {
  resource: Resource;
  read: Reader;
  fills: PreparedFill[];
  checks: Prepared<Check>[];
  policies: PreparedPolicy[];
}

export class Rules {
  readonly terms: TermCompiler;
  private readonly prepared = new Map<Resource, PreparedResource>();
  private readonly lines = new Map<Site, { file: string; line: number }>();
  private factsReader?: Reader;

  constructor(readonly program: Program) {
    this.terms = new TermCompiler(program);
  }

  resource(name: string): Resource | undefined {
    return this.program.resources.find((resource) => resource.name === name);
  }

  /** The resource that a document is, going by its content. */
  resourceOf(document: unknown): Resource | undefined {
    if (!isObject(document)) return undefined;
    const { kind, apiVersion } = document;
    return this.program.resources.find((resource) =>
      resource.recognizedBy
        ? kind === undefined && resource.recognizedBy.some((key) => getKey(document, key) !== undefined)
        : kind === resource.kind && resource.versions.some((version) => apiVersion === apiVersionOf(resource, version)),
    );
  }

  locate(site: Site): { file: string; line: number } {
    if (!this.lines.has(site)) {
      const { name, text } = this.program.sources[site[0]]!;
      this.lines.set(site, { file: name, line: positionAt(text, site[1]).line });
    }
    return { ...this.lines.get(site)! };
  }

  /** The author's own text. */
  textAt([source, start, end]: Site): string {
    return this.program.sources[source]!.text.slice(start, end);
  }

  get readFacts(): Reader {
    const fields = () => this.program.facts.map(({ name, type, site }) => ({ name, type, site, optional: true }));
    return (this.factsReader ??= readerOf({ kind: 'object', fields: fields(), open: true }));
  }

  prepare(resource: Resource): PreparedResource {
    let prepared = this.prepared.get(resource);
    if (!prepared) this.prepared.set(resource, (prepared = this.build(resource)));
    return prepared;
  }

  private build(resource: Resource): PreparedResource {
    const { terms } = this;
    const { schema } = resource;
    const stepOf = (enclosure: Enclosure): Step => {
      if ('when' in enclosure) {
        const { when, own = false } = enclosure;
        return {
          each: undefined,
          when,
          own,
          test: terms.lazily(when),
          slot: when.op === 'definition' ? terms.slotOf(when.index) : -1,
        };
      }
      const list = typeAt(schema, enclosure.each.pattern);
      return {
        each: enclosure.each,
        cursor: enclosure.cursor,
        items: terms.place(enclosure.each),
        keyField: list?.kind === 'list' ? list.key : undefined,
      };
    };
    const common = <R extends Fill | Check | Policy>(rule: R): Prepared<R> => {
      const body = 'value' in rule ? rule.value : rule.condition;
      const type = typeAt(schema, rule.place.pattern)!;
      return {
        rule,
        steps: rule.within.map(stepOf),
        type,
        current: terms.place(rule.place),
        body: body ? terms.lazily(body) : () => false,
      };
    };
    const fills = resource.fills.map((rule): PreparedFill => {
      const prepared = common(rule);
      let constant: boolean | undefined;
      const readsNothing = ({ fields, facts } = readsOf(this.program.definitions, [rule.value])) =>
        fields.length + facts.length === 0;
      return {
        ...prepared,
        read: readerOf(prepared.type),
        path: undefined,
        isConstant: () => (constant ??= readsNothing()),
      };
    });
    const policies = resource.policies
      .filter(({ kind }) => kind !== 'mutable')
      .map((rule) => ({ ...common(rule), parent: terms.place(parentOf(rule.place, schema)) }));
    return { resource, read: readerOf(schema, resource.site), fills, checks: resource.checks.map(common), policies };
  }
}

export const apiVersionOf = (
  { group, versions }: Pick<Resource, 'group' | 'versions'>,
  version = versions[0]!,
): string => (group ? `${group}/${version}` : version);

/** The part of a document that rules call `spec`. */
export const specOf = (resource: Resource, document: unknown): unknown =>
  resource.recognizedBy ? document : getPath(document, ['spec']);

/**
 * An object with no `field` statement has no change policy of its own, so it does not count as a parent:
 * removing it would otherwise lift a freeze on what it holds.
 */
export function parentOf({ pattern, cursor }: Place, schema: Type): Place {
  for (let length = pattern.length - (pattern.at(-1) === ITEM ? 0 : 1); length > 0; length--) {
    const name = pattern[length - 1]!;
    if (name === ITEM || fieldOf(typeAt(schema, pattern.slice(0, length - 1))!, name)?.site)
      return { pattern: pattern.slice(0, length), cursor };
  }
  return { pattern: [] };
}
