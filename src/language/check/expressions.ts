/** Types an expression and turns it into a term. Paths, calls and operators each have a file of their own. */
import { match } from 'ts-pattern';
import type { Binding, Expr, ExprOf, Span } from '../../../grammar/tree.js';
import { isTextKind, TEXT_TYPES, type TextKind } from '../../values/scalars.js';
import { nearest } from '../../values/spelling.js';
import { LIMITS } from '../limits.js';
import { checkString } from '../lints/foreign-syntax.js';
import type { Loop, Term } from '../program.js';
import {
  ANY,
  assignable,
  BOOL,
  ERROR,
  fieldOf,
  formatType,
  INT,
  ITEM,
  listOf,
  NEVER,
  STRING,
  unify,
} from '../types.js';
import type { Field, Type } from '../types.js';
import { checkCall } from './calls.js';
import { isFaulty } from './knowledge.js';
import { checkBinary } from './operators.js';
import { siteIn } from './blocks.js';
import { checkIndex, checkPath } from './paths.js';
import { binding, checked, faulty, knowing, literalText, quote, type Checked, type Scope } from './scope.js';

/** `hint` is the type that the context wants, which tells a string literal whether it is a CIDR, an enum value and so on. */
export function infer(expr: Expr, scope: Scope, hint?: Type): Checked {
  return match(expr)
    .with({ kind: 'int' }, ({ text }) => integer(text, expr, scope))
    .with({ kind: 'duration' }, ({ text }) => textLiteral('duration', text, expr, scope))
    .with({ kind: 'bool' }, ({ value }) =>
      checked(scope, expr, { op: 'value', value }, BOOL, String(value), value ? { ifTrue: [] } : { ifFalse: [] }),
    )
    .with({ kind: 'string' }, (each) => {
      checkString(each, scope);
      return string(each, scope, hint);
    })
    .with({ kind: 'list' }, (each) => list(each, scope, hint))
    .with({ kind: 'object' }, (each) => object(each, scope, hint))
    .with({ kind: 'name' }, { kind: 'here' }, { kind: 'member' }, (each) => checkPath(each, scope))
    .with({ kind: 'index' }, (each) => checkIndex(each, scope))
    .with({ kind: 'call' }, (each) => checkCall(each, scope))
    .with({ kind: 'loop' }, (each) => loop(each, scope))
    .with({ kind: 'binary' }, (each) => checkBinary(each, scope, hint))
    .with({ kind: 'if' }, (each) => conditional(each, scope, hint))
    .with({ kind: 'not' }, ({ operand }) => negated(demand(operand, scope, BOOL), expr, scope))
    .with({ kind: 'negate' }, ({ operand, start, end }) => {
      if (operand.kind === 'int') return integer(`-${operand.text}`, expr, scope);
      if (operand.kind === 'duration') return textLiteral('duration', `-${operand.text}`, expr, scope);
      return checkBinary(
        { kind: 'binary', operator: '*', left: operand, right: { kind: 'int', text: '-1', start, end }, start, end },
        scope,
      );
    })
    .exhaustive();
}

/** Checks an expression whose value is used, so that it must be present, and of this type if one is given. */
export function demand(expr: Expr, scope: Scope, type?: Type): Checked {
  return conform(infer(expr, scope, type), expr, scope, type);
}

/** For a string that is used as a value of another type. */
export function adviceOnText({ type, term, key }: Checked, { kind }: Type): string | undefined {
  const isReadable = kind === 'int' || kind === 'bool' || isTextKind(kind);
  if (type.kind !== 'string' || !isReadable) return undefined;
  if (term.op === 'value' && !isTextKind(kind))
    return /^"(-?\d+|true|false)"$/.test(key)
      ? 'write the value without quotes'
      : `write ${kind === 'int' ? 'a number' : '`true` or `false`'}`;
  return `declare the string as \`${kind}\`, or convert it with \`${kind}(…)\``;
}

function adviceOnType(value: Checked, wanted: Type): string {
  const isLiteral = value.term.op === 'value';
  if (wanted.kind === 'bool') {
    if (!isLiteral) return 'compare it with something, or test it with `has`';
    if (value.type.kind !== 'string' || !/^"(true|false)"$/.test(value.key))
      return 'write a whole comparison, or choose among values with `PATH in [A, B]`';
  }
  const onText = adviceOnText(value, wanted);
  if (onText) return onText;
  if (value.type.kind === 'any' && !('of' in wanted) && wanted.kind !== 'enum')
    return `convert it with \`${wanted.kind}(…)\``;
  if (wanted.kind === 'duration') return 'give it a unit, as in `30s` or `5m`';
  if (wanted.kind === 'string' && isLiteral) return `put it in quotes, or declare the field as \`${value.type.kind}\``;
  if (wanted.kind === 'list' && assignable(value.type, wanted.of)) return 'put it in square brackets';
  return `give ${formatType(wanted)}`;
}

export function conform(value: Checked, span: Span, scope: Scope, type?: Type, mayBeAbsent = false): Checked {
  const { reporter } = scope.checker;
  if (type && !assignable(value.type, type)) {
    const text = quote(scope, span);
    const alike = formatType(value.type) === formatType(type);
    const message = alike
      ? `\`${text}\` does not have the fields that are needed here`
      : `\`${text}\` is ${formatType(value.type)}, where ${formatType(type)} is needed`;
    reporter.report('type-mismatch', siteIn(scope, span), message, adviceOnType(value, type));
    return faulty(scope, span);
  }
  if (!value.optional || mayBeAbsent) return value;
  if ([value.key, ...scope.known].some(isFaulty)) return { ...value, optional: false };
  const text = quote(scope, span);
  reporter.report(
    'maybe-absent',
    siteIn(scope, span),
    `\`${text}\` may be absent`,
    value.type.kind === 'never'
      ? 'a value is needed here'
      : `test \`has(${text})\` first, or give a fallback with \`??\``,
    `${scope.block.ruleset} ${value.key.replaceAll('@previous', '@now')}`,
  );
  return { ...value, optional: false };
}

export function negated(value: Checked, span: Span, scope: Scope): Checked {
  return checked(scope, span, { op: 'not', of: value.term }, BOOL, `not(${value.key})`, {
    ifTrue: value.ifFalse,
    ifFalse: value.ifTrue,
  });
}

function integer(text: string, span: Span, scope: Scope): Checked {
  const value = Number(text) + 0;
  if (Number.isSafeInteger(value)) return checked(scope, span, { op: 'value', value }, INT, String(value));
  if (Math.abs(value) < 2 ** LIMITS.integerBits) {
    const digits = checked(scope, span, { op: 'value', value: text }, STRING, text).term;
    return checked(scope, span, { op: 'call', name: 'bigint', args: [digits] }, INT, text);
  }
  scope.checker.reporter.report(
    'limit',
    siteIn(scope, span),
    `this number has more than ${LIMITS.integerBits} bits`,
    'use a smaller one',
  );
  return faulty(scope, span);
}

export function textLiteral(kind: TextKind, text: string, span: Span, scope: Scope): Checked {
  const { canonical, noun, example } = TEXT_TYPES[kind];
  const value = canonical(text);
  if (value !== undefined) return checked(scope, span, { op: 'value', value }, { kind }, JSON.stringify(value));
  scope.checker.reporter.report(
    'bad-literal',
    siteIn(scope, span),
    `\`${text}\` is not ${noun}`,
    `write it like ${example}`,
  );
  return faulty(scope, span);
}

function string(expr: ExprOf<'string'>, scope: Scope, hint?: Type): Checked {
  const text = literalText(expr);
  if (text === undefined) return interpolate(expr.parts, expr, scope);
  if (hint && isTextKind(hint.kind)) return textLiteral(hint.kind, text, expr, scope);
  const literal = (type: Type) => checked(scope, expr, { op: 'value', value: text }, type, JSON.stringify(text));
  if (hint?.kind !== 'enum') return literal(STRING);
  if (hint.values.includes(text) || (hint.open && !nearest(text, hint.values))) return literal(hint);
  scope.checker.reporter.unknown(
    'unknown-value',
    siteIn(scope, expr),
    'value',
    text,
    hint.values,
    `it is one of: ${hint.values.join(', ')}`,
  );
  return faulty(scope, expr);
}

export function interpolate(parts: (string | Expr)[], span: Span, scope: Scope): Checked {
  const pieces = parts.map((value) =>
    typeof value === 'string'
      ? checked(scope, span, { op: 'value', value }, STRING, JSON.stringify(value))
      : demand(value, scope),
  );
  return checked(
    scope,
    span,
    { op: 'text', parts: pieces.map(({ term }) => term) },
    STRING,
    `text(${pieces.map(({ key }) => key).join()})`,
  );
}

/** Checks expressions that must be alike. Literals go last, so that they can take their type from the others. */
export function inferAlike(exprs: [Expr, Scope][], hint?: Type): { values: Checked[]; type: Type } {
  const isLiteral = (expr: Expr): boolean =>
    literalText(expr) !== undefined ||
    (expr.kind === 'list' && expr.items.every(isLiteral)) ||
    (expr.kind === 'if' && isLiteral(expr.then) && isLiteral(expr.else));
  const values: Checked[] = [];
  let type = NEVER;
  for (const [at, [expr, scope]] of [...exprs.entries()].sort(
    ([, [a]], [, [b]]) => Number(isLiteral(a)) - Number(isLiteral(b)),
  )) {
    const value = (values[at] = infer(expr, scope, hint ?? (isLiteral(expr) ? type : undefined)));
    const united =
      unify(type, value.type) ?? (hint && assignable(type, hint) && assignable(value.type, hint) ? hint : undefined);
    if (!united) {
      const message = `\`${quote(scope, expr)}\` is ${formatType(value.type)}, but it stands beside ${formatType(type)}`;
      scope.checker.reporter.report('type-mismatch', siteIn(scope, expr), message, 'make both the same type');
    }
    type = united ?? ERROR;
  }
  return { values, type };
}

function list(expr: ExprOf<'list'>, scope: Scope, hint?: Type): Checked {
  const { values, type } = inferAlike(
    expr.items.map((item) => [item, scope]),
    hint?.kind === 'list' ? hint.of : undefined,
  );
  const items = values.map((value, at) => conform(value, expr.items[at]!, scope).term);
  return checked(scope, expr, { op: 'list', items }, listOf(type), `[${values.map(({ key }) => key).join()}]`);
}

/** An entry whose value is absent is left out, so values here need no `has`. */
function object(expr: ExprOf<'object'>, scope: Scope, hint?: Type): Checked {
  const { reporter } = scope.checker;
  const fields: Field[] = [];
  const entries: [string, Term][] = [];
  const keys: string[] = [];
  const allowed = hint?.kind === 'object' && hint.fields.length > 0 ? hint.fields.map(({ name }) => name) : undefined;
  for (const { key, value: written } of expr.entries) {
    const site = siteIn(scope, key);
    if (allowed && !allowed.includes(key.text)) {
      reporter.unknown('unknown-field', site, 'field', key.text, allowed, `the fields here are: ${allowed.join(', ')}`);
      return faulty(scope, expr);
    }
    if (fields.some(({ name }) => name === key.text))
      reporter.report('duplicate', site, `\`${key.text}\` is given twice`, 'remove one');
    const value = infer(written, scope, hint?.kind === 'map' ? hint.of : hint && fieldOf(hint, key.text)?.type);
    fields.push({ name: key.text, type: value.type, optional: value.optional });
    entries.push([key.text, value.term]);
    keys.push(`${JSON.stringify(key.text)}:${value.key}`);
  }
  return checked(scope, expr, { op: 'object', entries }, { kind: 'object', fields }, `{${keys.join()}}`);
}

function conditional(expr: ExprOf<'if'>, scope: Scope, hint?: Type): Checked {
  const condition = demand(expr.condition, scope, BOOL);
  const branches: [Expr, Scope][] = [
    [expr.then, knowing(scope, condition.ifTrue)],
    [expr.else, knowing(scope, condition.ifFalse)],
  ];
  const { values, type } = inferAlike(branches, hint);
  const [then, otherwise] = values as [Checked, Checked];
  const operation = { op: 'if', condition: condition.term, then: then.term, else: otherwise.term } as const;
  return checked(scope, expr, operation, type, `if(${condition.key},${then.key},${otherwise.key})`, {
    optional: then.optional || otherwise.optional,
  });
}

export function variable(scope: Scope, span: Span, type: Type, more: Partial<Checked> = {}): [number, Checked] {
  const slot = scope.checker.slots++;
  return [slot, checked(scope, span, { op: 'variable', slot }, type, `$${slot}`, more)];
}

/** Opens a loop over a list or a map. */
export function bind(
  { key, item, source: written }: Binding,
  scope: Scope,
): { loop: Loop; inner: Scope; source: Checked; of: Type } {
  const source = demand(written, scope);
  const of = 'of' in source.type ? source.type.of : ERROR;
  if (!('of' in source.type) && source.type.kind !== 'error') {
    const message = `\`${quote(scope, written)}\` is ${formatType(source.type)}, which has no items`;
    scope.checker.reporter.report(
      'type-mismatch',
      siteIn(scope, written),
      message,
      source.type === ANY ? 'convert it with `list(…)`' : 'loop over a list or a map',
    );
  }
  const origin = source.origin && { ...source.origin, pattern: [...source.origin.pattern, ITEM] };
  const [slot, value] = variable(scope, item, of, { origin });
  let inner = knowing(binding(scope, item.text, value), value.ifPresent);
  const loop: Loop = { source: source.term, item: slot };
  if (key) {
    const [keySlot, keyValue] = variable(
      scope,
      key,
      source.type.kind === 'map' ? STRING : source.type.kind === 'list' ? INT : ERROR,
    );
    loop.key = keySlot;
    inner = binding(inner, key.text, keyValue);
  }
  return { loop, inner, source, of };
}

function loop(expr: ExprOf<'loop'>, scope: Scope): Checked {
  const { name } = expr;
  const { loop, inner, source } = bind(expr.binding, scope);
  // `map` leaves out what is absent, which makes it the way to pick optional fields from a list.
  const body = name === 'map' ? infer(expr.body, inner) : demand(expr.body, inner, name === 'sum' ? INT : BOOL);
  const type = { all: BOOL, any: BOOL, sum: INT, count: INT, filter: source.type, map: listOf(body.type) }[name];
  const key = `${name}(${source.key}:${body.key.replace(new RegExp(`\\$${loop.item}\\b`, 'g'), () => `$d${scope.variables.size}`)})`;
  return checked(
    scope,
    expr,
    { op: 'loop', name, loop, body: body.term },
    type,
    key,
    name === 'filter' ? { origin: source.origin } : {},
  );
}
