/** What passes between the parts of the expression checker. */
import type { Span } from '../../../grammar/tree.js';
import { LIMITS } from '../limits.js';
import type { Operation, Term } from '../program.js';
import type { Site } from '../source.js';
import { ERROR, type Pattern, type Type } from '../types.js';
import type { Checker } from './checker.js';
import { FAULTY, isFaulty, present, type Claims, type ConfigVersion } from './knowledge.js';
import { siteIn, type Block } from './blocks.js';

export interface Scope {
  checker: Checker;
  block: Block;
  /** The file that the expression is written in: the block's, or a template. */
  source: number;
  /** Loop variables and parameters. */
  variables: ReadonlyMap<string, Checked>;
  known: ReadonlySet<string>;
  world: ConfigVersion;
  inTemplate?: boolean;
  /** The `$include` that led to this template. */
  includedAt?: Site;
  /** In the `with` of a claim, which can read other objects whatever its resource is. */
  inDetails?: boolean;
}

export interface Checked {
  term: Term;
  type: Type;
  /** Whether it may be absent. */
  optional: boolean;
  key: string;
  /** What is known if it is true, or false. Knowing all of a list also proves that outcome. */
  ifTrue: Claims;
  ifFalse: Claims;
  /** What is known if it is present. */
  ifPresent: Claims;
  /** Where in the config it comes from, if it does, so that the fills of that field count. */
  origin?: { pattern: Pattern; world: ConfigVersion };
}

const LONGEST_KEY = 400;

/** A digest is the same in every run, so keys from modules that were checked apart can be compared. */
const digestOf = (key: string) => process.getBuiltinModule('node:crypto').hash('sha256', key).slice(0, 16);

const sizes = new WeakMap<Type, number>();

function sizeOf(type: Type): number {
  if ('of' in type) return 1 + sizeOf(type.of);
  if (type.kind !== 'object') return 1;
  if (!sizes.has(type))
    sizes.set(
      type,
      type.fields.reduce((size, field) => size + sizeOf(field.type), 1),
    );
  return sizes.get(type)!;
}

export function checked(
  scope: Scope,
  span: Span,
  operation: Operation,
  type: Type,
  key: string,
  more: Partial<Checked> = {},
): Checked {
  // Types are compared as trees, so one that doubles with each `let` would take for ever.
  if (operation.op !== 'field' && sizeOf(type) > LIMITS.typeSize) {
    const message = `this value has more than ${LIMITS.typeSize} parts`;
    const site = siteIn(scope, span);
    scope.checker.reporter.report('limit', site, message, 'keep its parts in a list or a map', `${site[0]} parts`);
    return faulty(scope, span);
  }
  // Written out without spreads, which took a fifth of the checker's time here.
  const term = Object.assign({}, operation) as Term;
  term.site = siteIn(scope, span);
  term.type = type.kind;
  scope.checker.types.set(term, type);
  if (key.length > LONGEST_KEY) key = isFaulty(key) ? FAULTY : `#${digestOf(key)}@${scope.world}`;
  const optional = Boolean(more.optional) && type.kind !== 'error' && !scope.known.has(present(key));
  const ifPresent = [present(key), ...(more.ifPresent ?? [])];
  const { ifTrue = [key], ifFalse = [`!${key}`], origin } = more;
  return { term, type, key, optional, ifTrue, ifFalse, ifPresent, origin };
}

/** Replaces an expression whose error has been reported, so that it causes no further errors. */
export const faulty = (scope: Scope, span: Span): Checked => checked(scope, span, { op: 'value' }, ERROR, FAULTY);

export function knowing(scope: Scope, claims: Claims): Scope {
  return claims.length === 0 ? scope : { ...scope, known: new Set([...scope.known, ...claims]) };
}

export function binding(scope: Scope, name: string, value: Checked): Scope {
  return { ...scope, variables: new Map([...scope.variables, [name, value]]) };
}

/** The author's own words for an expression, cut to fit a message. */
export function quote(scope: Scope, { start, end }: Span): string {
  const text = scope.checker.reporter.sources[scope.source]!.text.slice(start, end).replace(/\s+/g, ' ');
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}

export { literalText } from '../../../grammar/tree.js';
