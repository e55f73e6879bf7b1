/**
 * Values that are worked out partly now and partly in the API server, and the CEL that stands for them.
 * Absent is `null`. What CEL cannot say is an error at run time: `&&`, `||` and `?:` pass over it where it does not
 * matter, and elsewhere it reaches the top, where the policy's `failurePolicy: Ignore` lets the request through.
 */
import type { Value } from '../engine/values.js';

/** Settled ahead of time. */
export interface Known {
  is: 'known';
  value: Value;
}

/** Left to the engine. */
interface Unknown {
  is: 'unknown';
  reason: string;
}

export interface CelCode {
  is: 'code';
  parts: (string | CelCode)[];
  /** The loop variables that it uses and does not bind. A loop variable has no parts, and is its own. */
  free: ReadonlySet<CelCode>;
  binds?: CelCode;
  /** Why parts of it are left to the engine. */
  gaps: ReadonlySet<string>;
  /** Estimates, for the parser's limits. */
  size: number;
  depth: number;
  /** How deep its loops over input nest, apart from those that become variables and so run once. */
  loops: number;
  /** Whether it is a list that a user can make as long as they like. */
  unbounded?: boolean;
  /** Whether it can stand beside an operator without brackets. */
  tight: boolean;
  nullable?: boolean;
  /** Whether it is known to be no empty list, which would count as absent. */
  solid?: boolean;
  /** Set if it is `when ? value : null` and the value is never null, which spares testing the result. */
  optional?: { when: Expression; value: Expression };
  /** Of a condition with gaps: the answer that it can never give. */
  never?: boolean;
  /** What to call it, should it become one of the policy's variables. */
  name?: string;
}

export type Expression = Known | Unknown | CelCode;

const NOTHING = new Set<never>();

/** The API server parses 100,000 characters, nested 250 deep. */
const LIMIT = { size: 50_000, depth: 60 };

export const known = (value: Value): Known => ({ is: 'known', value: value ?? undefined });
export const unknown = (reason: string): Unknown => ({ is: 'unknown', reason });
export const TOO_LARGE = unknown('it is too large for a CEL expression');
export const [TRUE, FALSE, ABSENT, EMPTY] = [known(true), known(false), known(undefined), known([])];

/** Whether it must become a variable, so that what holds it stays within the limits. */
export const standsApart = ({ free, size, depth }: CelCode): boolean => free.size === 0 && (size > 2000 || depth > 20);

const union = <T>(sets: ReadonlySet<T>[]): ReadonlySet<T> => {
  const filled = sets.filter(({ size }) => size > 0);
  return filled.length > 1 ? new Set(filled.flatMap((set) => [...set])) : (filled[0] ?? NOTHING);
};

/** Trusted CEL, as it is. Users' text goes through `known`. */
export function verbatim(text: string): CelCode {
  return {
    is: 'code',
    parts: [text],
    free: NOTHING,
    gaps: NOTHING,
    size: text.length,
    depth: 0,
    loops: 0,
    tight: true,
  };
}

export const NO_ANSWER = verbatim('dyn(1 / 0)');

function assemble(pieces: (string | Expression)[]): CelCode | Unknown {
  const parts: CelCode['parts'] = [];
  for (const piece of pieces) {
    const part = typeof piece !== 'string' && piece.is === 'known' ? literal(piece.value) : piece;
    if (typeof part !== 'string' && part.is === 'unknown') return part;
    parts.push(part);
  }
  const operands = parts.filter((part) => typeof part !== 'string');
  const inline = operands.filter((operand) => !standsApart(operand));
  const text = parts.filter((part) => typeof part === 'string').join('');
  const size = inline.reduce((sum, each) => sum + each.size, text.length + 20 * (operands.length - inline.length));
  const depth = 1 + inline.reduce((deepest, each) => Math.max(deepest, each.depth), 0);
  if (size > LIMIT.size || depth > LIMIT.depth) return TOO_LARGE;
  const [free, gaps] = [union(operands.map((each) => each.free)), union(operands.map((each) => each.gaps))];
  const loops = Math.max(0, ...operands.map((each) => (each.free.size > 0 ? each.loops : 0)));
  return { is: 'code', parts, free, gaps, size, depth, loops, tight: isTight(text) };
}

function isTight(text: string): boolean {
  let level = 0;
  for (const character of text) {
    if ('([{'.includes(character)) level++;
    else if (')]}'.includes(character)) level--;
    else if (level === 0 && ' !'.includes(character)) return false;
  }
  return true;
}

/** CEL around operands, which get brackets where they need them. It is unknown if any of them is. */
export function cel(texts: TemplateStringsArray, ...operands: Expression[]): CelCode | Unknown {
  const pieces: (string | Expression)[] = [texts[0]!];
  for (const [at, operand] of operands.entries()) pieces.push(operand, texts[at + 1]!);
  return assemble(pieces);
}

export function joined(open: string, operands: Expression[], separator: string, close: string): CelCode | Unknown {
  return assemble([open, ...operands.flatMap((operand, at) => (at > 0 ? [separator, operand] : [operand])), close]);
}

/** For an operand that may not be needed: if it is unknown, that is an error only once it is reached. */
export function deferred(operand: Expression): CelCode {
  const code = operand.is === 'known' ? literal(operand.value) : operand;
  return code.is === 'code' ? code : { ...NO_ANSWER, gaps: new Set([code.reason]) };
}

export const marked = (
  value: Expression,
  marks: Pick<CelCode, 'nullable' | 'solid' | 'optional' | 'never' | 'name' | 'unbounded'>,
): Expression => (value.is === 'code' && value.parts.length > 0 ? { ...value, ...marks } : value);

export const mayBeAbsent = (value: Expression): boolean =>
  value.is === 'code' ? value.nullable === true : value.is === 'unknown' || value.value === undefined;

/** Kubernetes wants the items of a literal to be of one type, so each is made `dyn`. */
export function listOf(items: Expression[]): Expression {
  if (items.every((item) => item.is === 'known')) return known(items.map(({ value }) => value ?? null) as Value);
  return joined('[dyn(', items, '), dyn(', ')]');
}

/** An object with those of the entries that are present. */
export function mapOf(entries: { name: string; present: Expression; value: Expression }[]): Expression {
  const kept = entries.filter(({ present }) => present.is !== 'known' || present.value);
  const settled = kept.flatMap(({ name, value }) => (value.is === 'known' ? [[name, value.value] as const] : []));
  if (settled.length === kept.length) return known(Object.fromEntries(settled) as Value);
  // An entry's value must not be an operand: were it made a variable, and so `dyn`, CEL's checker would panic.
  const pieces = kept.flatMap(({ name, present, value }, at) => {
    const key = [at > 0 ? ', ?' : '?', known(name), ': '];
    return [...key, present, ' ? optional.of(dyn(', value, ')) : optional.none()'];
  });
  return assemble(['{', ...pieces, '}']);
}

function literal(value: Value): CelCode | Unknown {
  if (value === undefined || value === null) return verbatim('null');
  if (typeof value === 'string') {
    // JSON's escapes are CEL's too, except for half a surrogate pair.
    if (/\p{Surrogate}/u.test(value)) return unknown('a text is not valid Unicode');
    const quoted = JSON.stringify(value);
    return quoted.length > LIMIT.size ? TOO_LARGE : verbatim(quoted);
  }
  if (typeof value === 'boolean') return verbatim(String(value));
  if (typeof value !== 'object') {
    const fits = value < 2 ** 63 && value > -(2 ** 63);
    return fits ? { ...verbatim(String(value)), tight: value >= 0 } : unknown('a number needs more than 64 bits');
  }
  if (Array.isArray(value)) {
    const alike = value.every((item) => typeof item === 'string') || value.every(Number.isSafeInteger);
    return alike ? joined('[', value.map(known), ', ', ']') : joined('[dyn(', value.map(known), '), dyn(', ')]');
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  const pieces = entries.flatMap(([key, item], at) => [at > 0 ? ', ' : '', known(key), ': dyn(', known(item), ')']);
  return assemble(['{', ...pieces, '}']);
}

export function loopVariable(): CelCode {
  const free = new Set<CelCode>();
  const variable: CelCode = { ...verbatim('x0'), parts: [], free };
  free.add(variable);
  return variable;
}

type Macro = 'all' | 'exists' | 'exists_one' | 'filter' | 'map';

/**
 * All of a policy's rules share one cost budget, and the API server drops every objection once that is spent.
 * So a loop gives no answer on a longer list than this, and the limit falls as loops nest.
 */
export const LONGEST_LIST = 64;

/** For a loop whose loops nest this deep, itself included. */
export const longestFor = (loops: number): number => (loops <= 2 ? LONGEST_LIST : loops === 3 ? 16 : 8);

function macroCall(macro: Macro, source: Expression, variable: CelCode, body: Expression): CelCode | Unknown {
  const code = assemble([source, `.${macro}(`, variable, ', ', body, ')']);
  if (code.is === 'unknown') return code;
  return { ...code, binds: variable, free: new Set([...code.free].filter((each) => each !== variable)) };
}

export function comprehension(
  macro: Macro,
  source: Expression,
  variable: CelCode,
  body: Expression,
): CelCode | Unknown {
  if (source.is !== 'code') return macroCall(macro, source, variable, body);
  const inner = body.is === 'code' && body.free.size > 0 ? body.loops : 0;
  const longest = longestFor(inner + 1);
  const limited = (list: Expression) => cel`size(${list}) <= ${known(longest)} ? ${list} : ${NO_ANSWER}`;
  const items = source.unbounded || longest < LONGEST_LIST ? bind(source, limited) : source;
  const code = macroCall(macro, items, variable, body);
  return code.is === 'code' ? { ...code, loops: Math.max(code.loops, inner + 1) } : code;
}

/** The body, with a value for its variable. */
export const letIn = (variable: CelCode, value: Expression, body: Expression): Expression =>
  cel`${macroCall('map', cel`[${value}]`, variable, body)}[0]`;

export function loop(macro: Macro, source: Expression, body: (item: CelCode) => Expression): CelCode | Unknown {
  const variable = loopVariable();
  return comprehension(macro, source, variable, body(variable));
}

/** Works a value out once for a body that names it often. Outside loops the policy's variables see to that. */
export function bind(value: Expression, body: (value: Expression) => Expression): Expression {
  if (value.is !== 'code' || value.free.size === 0 || value.size < 40) return body(value);
  const variable = Object.assign(loopVariable(), { nullable: value.nullable, unbounded: value.unbounded });
  const result = body(variable);
  if (result.is !== 'code') return result;
  const { nullable, never, unbounded } = result;
  return marked(letIn(variable, value, result), { nullable, never, unbounded });
}
