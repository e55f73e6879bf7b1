/**
 * Checked rules: every name resolved, every type known, fills in the order in which they run.
 * It is plain JSON, so the built-in rules are checked once, at build time. Each back end starts from here.
 */
import type { LoopName } from '../../grammar/tree.js';
import type { Json } from '../values/json.js';
import type { Claims } from './check/knowledge.js';
import type { FunctionName } from './functions.js';
import type { Site, SourceFile } from './source.js';
import type { ObjectType, Pattern, Type } from './types.js';

/** A field, as a statement names it. With `cursor`, it lies in the item of the `each` at that depth. */
export interface Place {
  pattern: Pattern;
  cursor?: number;
  /** By position in the pattern: that step is a list's item, and this field of the item has that value. */
  keyed?: Record<number, string>;
}

export type Ordering = '<' | '<=' | '>' | '>=';
export type Arithmetic = '+' | '-' | '*' | '/' | '%';

/** Variables live in numbered slots. Nothing is recursive, so each needs only one. */
export interface Loop {
  source: Term;
  item: number;
  key?: number;
}

export type Operation =
  /** Without a value, this is `null`. */
  | { op: 'value'; value?: Json }
  | { op: 'field'; place: Place }
  /** The index or key of the item of an `each`. */
  | { op: 'cursorKey'; cursor: number }
  | { op: 'variable'; slot: number }
  | { op: 'fact'; name: string; fresh?: boolean }
  | { op: 'image'; name: string }
  /** The name, namespace, labels and annotations of a guarded object. */
  | { op: 'metadata' }
  /** The cluster's objects of a resource, apart from the one that is judged; and whether an API server listed them. */
  | { op: 'others'; resource: string }
  | { op: 'listed'; resource: string }
  /** What other objects claim in a role: all of it, or what matches the one argument. */
  | { op: 'claims'; role: string; addresses: boolean; args: Term[] }
  /** `named` or `selected`. The arguments are the name or the selector, and perhaps a namespace. */
  | { op: 'link'; resource: string; kind: string; byName: boolean; args: Term[] }
  | { op: 'broken'; of: TermOf<'link'> }
  /** A sibling for which `of` has an equal value, or with `addresses`, an overlapping one. */
  | { op: 'conflict'; resource: string; of: Term; addresses: boolean }
  /** A `let`, or with arguments a `def`: an index into the program's definitions. */
  | { op: 'definition'; index: number; args: Term[] }
  /** With `mixin`, it is that mixin's `inclusions`. */
  | { op: 'call'; name: FunctionName; args: Term[]; mixin?: string }
  | { op: 'index'; of: Term; index: Term }
  | { op: 'text'; parts: Term[] }
  | { op: 'list'; items: Term[] }
  | { op: 'object'; entries: [string, Term][] }
  | { op: 'loop'; name: LoopName; loop: Loop; body: Term }
  | { op: 'if'; condition: Term; then: Term; else: Term }
  | { op: 'not' | 'has' | 'previous' | 'given'; of: Term }
  /** `by` is the type of structured values, whose lists may be keyed. */
  | { op: 'changed'; of: Term; by?: Type }
  | { op: 'equal'; left: Term; right: Term; by?: Type }
  | { op: 'and' | 'or' | '??' | Ordering | Arithmetic; left: Term; right: Term };

export type Term = Operation & { site: Site; type: Type['kind'] };

export type TermOf<Op extends Term['op']> = Term & { op: Op };

export interface Definition {
  id: string;
  parameters: number[];
  /** The conditions of the blocks around it. Unless all hold, its value is absent. */
  when: Term[];
  body: Term;
  /** Whether it has one value for a whole config: it takes no arguments and is in no `each`. */
  constant: boolean;
}

/** One of the conditions and loops around a statement, outermost first. */
export type Enclosure =
  /** `own` marks the statement's own `when`, which a change policy tests on the new config alone. */
  { when: Term; own?: boolean } | { each: Place; cursor: number };

/** What a statement reads, through every `let` and `def`. */
export interface Reads {
  /** `has` reads only whether a field is there, and `items` only how many it has. */
  fields: { place: Place; world: 'now' | 'previous' | 'given'; how: 'value' | 'has' | 'items' }[];
  facts: string[];
  /** Whether it looks at the applied record. */
  history: boolean;
  /** The resources whose other objects it reads, if any. */
  objects?: string[];
  /** The roles whose claims it reads. It then has `objects` too, which leaves out the resources that make them. */
  roles?: string[];
  metadata?: boolean;
}

export interface Rule {
  id: string;
  site: Site;
  /** The name of the ruleset that holds or includes it. */
  ruleset: string;
  /** Its statement's number in that ruleset, with mixins written out. */
  ordinal: number;
  within: Enclosure[];
  reads: Reads;
  /** What is true wherever it applies. Later modules are checked against this. */
  known: Claims;
}

/** Where a pack overrides or waives a rule, and why. */
export interface Justified {
  site: Site;
  reason: string;
}

export interface Fill extends Rule {
  kind: 'default' | 'carry' | 'normalize';
  place: Place;
  value: Term;
  /**
   * What the config is compared with is filled too, except where that could hide a change. A pack's `normalize`, and its
   * fill of a field that is not its own, never touch an applied record; `written` ones still fill an earlier config.
   */
  fillsPast?: 'written' | 'never';
  /** Of an `override`: why it runs ahead of the fill that it replaces. */
  override?: Justified;
}

export interface Wording {
  message?: Term;
  help?: Term;
  because?: Term;
}

export interface Check extends Rule, Wording {
  kind: 'require' | 'warn';
  place: Place;
  condition: Term;
  /** It is judged when its object is removed, and only then. */
  removal?: boolean;
  /** The `waive` statement that names it. */
  waiver?: Justified;
}

export interface Policy extends Rule, Wording {
  kind: 'freeze' | 'guard' | 'mutable';
  place: Place;
  condition?: Term;
  /** It is judged when its object is removed, and only then. */
  removal?: boolean;
  /** Whether it covers the fields below its own. */
  below: boolean;
  /** The `forbid waiving` statement that names it. */
  unwaivable?: Justified;
  waiver?: Justified;
}

export interface Claim extends Rule {
  kind: 'claim';
  role: string;
  /** The field that the values come from. */
  place: Place;
  of: Term;
  /** Whether the values are addresses, and not texts. */
  addresses: boolean;
  details?: Term;
}

export type TemplateNode =
  | { kind: 'term'; term: Term }
  | { kind: 'list'; items: TemplateNode[] }
  | { kind: 'map'; entries: [key: Term, value: TemplateNode][] }
  | { kind: 'merge'; parts: TemplateNode[] }
  | { kind: 'if'; condition: Term; then: TemplateNode; else?: TemplateNode }
  | { kind: 'for'; loop: Loop; body: TemplateNode };

export interface Deploy extends Rule {
  folder: string;
  documents: { site: Site; node: TemplateNode }[];
  /** Of a `patch`, whose documents are laid over the objects that others render. */
  patch?: Justified;
}

/** An `image` or a `supply`. */
export interface Named extends Rule {
  name: string;
  value: Term;
}

export interface Copy extends Rule {
  from: Pattern;
  resource: string;
  to: Pattern;
}

export interface Wait {
  text: Term;
  when?: Term;
  /** Without it, only a person can tell that the wait is over. */
  until?: { condition: Term; deadline: Term };
}

export interface Waiting {
  waits: Wait[];
  /** The facts that hold once the waits are over. */
  expects: { name: string; value: Term }[];
}

export interface RouteStep extends Waiting {
  title: Term;
  /** An absent value unsets the field. */
  sets: { pattern: Pattern; value: Term }[];
  /** Whether running pods must be recreated to take it up. */
  drain: boolean;
}

export interface Route extends Rule {
  condition: Term;
  /** What comes before the first step. */
  before: Waiting;
  steps: RouteStep[];
}

/** The properties of a `resource` statement. */
export interface ResourceInfo {
  /** What rulesets call it. */
  name: string;
  kind: string;
  group: string;
  /** The first is the stored one. */
  versions: string[];
  plural: string;
  namespaced: boolean;
  /** Whether status is a subresource. */
  status: boolean;
  /** Whether netrule ships its CRD. */
  crd: boolean;
  /** The name of the only object that counts. */
  singleton?: string;
  /** The ConfigMap that holds its applied record, against which changes are judged. */
  record?: string;
  /** Others deploy it. Each of its objects is judged against its baseline, and only declared fields are read. */
  guarded?: boolean;
  /** Its objects get no verdict. They are there for other resources' rules to read. */
  readOnly?: boolean;
  /** Of a resource that is only read: the annotations that rules can see. */
  annotations?: string[];
  /** Of a resource that is only read: a cluster has too many to watch. */
  filesOnly?: boolean;
  /** Paths in a document, each perhaps followed by `=VALUE`. An object counts only if it has one of them. */
  markedBy?: string[];
  /** Of a guarded resource: it is a config file, and no object of a cluster. `spec` stands for the whole of it. */
  bare?: boolean;
  /** Of a bare file: patterns for the end of its path. A file that matches one needs no mark. */
  files?: string[];
  /** Of a bare file: how the top-level keys start under which another file may hold it, as Ansible's variables do. */
  under?: string[];
  /** Of a guarded resource: its owner fills in `{{ … }}` or `${…}`, so such a text can stand for a value of any type. */
  placeholders?: boolean;
  /** Of a guarded resource: the only namespace in which it counts. */
  namespace?: string;
  /** Of a guarded resource: the top-level key that holds its fields, where that is not `spec`. */
  root?: string;
  /** Of a guarded resource: API versions of other groups that show the same objects. */
  alsoServedAs?: string[];
  /** Of a guarded resource: a document of this group and kind stands for the object that holds it under `key`. */
  standalone?: { key: string; group: string; kind: string };
  /** The Helm charts that can render it, each as `REPOSITORY/NAME`, or as `NAME` if it has no known source. */
  charts?: string[];
  /** The API groups of its provider. A change to one of their objects is a warning if no rule is for it. */
  providerGroups?: string[];
  /** For a document with no kind and no `spec`: top-level keys, any of which marks it. */
  recognizedBy?: string[];
  /** A file that has none of these fields is a fragment. */
  fragmentWithout?: string[];
}

export interface Resource extends ResourceInfo {
  site: Site;
  doc?: string;
  schema: ObjectType;
  fills: Fill[];
  checks: Check[];
  policies: Policy[];
  claims: Claim[];
  deploys: Deploy[];
  images: Named[];
  supplies: Named[];
  copies: Copy[];
  routes: Route[];
}

/** Whether another program owns its objects. */
export const isForeign = ({ guarded, readOnly }: Pick<ResourceInfo, 'guarded' | 'readOnly'>): boolean =>
  guarded === true || readOnly === true;

export interface Fact {
  name: string;
  type: Type;
  site: Site;
  doc?: string;
  fallback?: Json;
  /** Whether the fallback is only a guess. No config is rejected because of a guess. */
  assumed: boolean;
}

export interface Ruleset {
  name: string;
  source: number;
  resource?: string;
  at?: Pattern;
}

export interface Program {
  sources: SourceFile[];
  rulesets: Ruleset[];
  resources: Resource[];
  facts: Fact[];
  definitions: Definition[];
}

export const ruleListsOf = (resource: Resource): Rule[][] =>
  Object.values(resource).filter((part): part is Rule[] => Array.isArray(part) && typeof part[0] === 'object');

export const conditionsIn = (within: readonly Enclosure[]): Term[] =>
  within.flatMap((each) => ('when' in each ? [each.when] : []));
