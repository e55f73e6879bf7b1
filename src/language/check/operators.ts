/** Binary operators. Those on durations, MACs and addresses become arithmetic on their numeric values. */
import { dottedName, type Expr, type ExprOf } from '../../../grammar/tree.js';
import type { FunctionName } from '../functions.js';
import { checkWildcard } from '../lints/foreign-syntax.js';
import type { Arithmetic, Operation, Ordering } from '../program.js';
import { assignable, BOOL, formatType, INT, isAddresses, isText, listOf, STRING, unify, type Type } from '../types.js';
import { comparedBy } from './calls.js';
import { adviceOnText, conform, demand, infer, inferAlike, negated } from './expressions.js';
import { present } from './knowledge.js';
import { siteIn } from './blocks.js';
import { checked, faulty, knowing, literalText, quote, type Checked, type Scope } from './scope.js';

type Binary = ExprOf<'binary'>;

export function checkBinary(expr: Binary, scope: Scope, hint?: Type): Checked {
  const { operator } = expr;
  switch (operator) {
    case 'and':
    case 'or':
      return logical(operator, expr, scope);
    case '??':
      return fallback(expr, scope, hint);
    case '==':
      return equality(expr, scope);
    case '!=':
      return negated(equality(expr, scope), expr, scope);
    case '<':
    case '<=':
    case '>':
    case '>=':
      return ordering(operator, expr, scope);
    case 'in':
      return membership(expr, scope);
    case 'not in':
      return negated(membership(expr, scope), expr, scope);
    case '..':
      return range(expr, scope);
    default:
      return arithmetic(operator, expr, scope, hint);
  }
}

function result(expr: Binary, scope: Scope, operation: Operation, type: Type, left: Checked, right: Checked): Checked {
  return checked(scope, expr, operation, type, `(${left.key} ${expr.operator} ${right.key})`);
}

function unfit(expr: Binary, scope: Scope, left: Type, right: Type, advice: string): Checked {
  if (left.kind !== 'error' && right.kind !== 'error') {
    const message = `\`${expr.operator}\` does not take ${formatType(left)} and ${formatType(right)}`;
    scope.checker.reporter.report('type-mismatch', siteIn(scope, expr), message, advice);
  }
  return faulty(scope, expr);
}

function adviceOnComparison(left: Checked, right: Checked): string | undefined {
  const onText = adviceOnText(left, right.type) ?? adviceOnText(right, left.type);
  if (left.type.kind === 'cidr' && right.type.kind === 'int') return 'compare its `prefix(…)` or its `size(…)`';
  if (onText || right.term.op !== 'value') return onText;
  if (left.type.kind === 'duration' && right.type.kind === 'int') return 'give the number a unit, as in `30s` or `5m`';
  return left.type.kind === 'list'
    ? 'test each item, with `all(item in list: …)` or `any`, or count them with `count(…)`'
    : undefined;
}

function range(expr: Binary, scope: Scope): Checked {
  const ends = [demand(expr.left, scope, INT), demand(expr.right, scope, INT)] as const;
  const [low, high] = ends.map(({ term }) => (term.op === 'value' ? Number(term.value) : NaN)) as [number, number];
  if (low > high)
    scope.checker.reporter.report('no-effect', siteIn(scope, expr), 'this range is empty', `write ${high}..${low}`);
  return result(expr, scope, { op: 'list', items: ends.map(({ term }) => term) }, { kind: 'range' }, ...ends);
}

/** The operands of a comparison. */
function compared(expr: Binary, scope: Scope): [Checked, Checked] {
  const [left, right] = operands(expr, scope);
  if (left.type.kind !== 'error' && quote(scope, expr.left) === quote(scope, expr.right)) {
    const advice = 'compare it with another value, or with `previous(…)` of itself';
    scope.checker.reporter.report('no-effect', siteIn(scope, expr), 'this compares a value with itself', advice);
  }
  return [left, right];
}

function logical(op: 'and' | 'or', expr: Binary, scope: Scope): Checked {
  const [goesOn, stops] = op === 'and' ? (['ifTrue', 'ifFalse'] as const) : (['ifFalse', 'ifTrue'] as const);
  const first = infer(expr.left, scope, BOOL);
  if (op === 'or' && !assignable(first.type, BOOL)) {
    scope.checker.reporter.report(
      'type-mismatch',
      siteIn(scope, expr),
      '`or` joins two conditions',
      'give a fallback with `??`, or test for a value with `has(…)`',
    );
    return faulty(scope, expr);
  }
  const left = conform(first, expr.left, scope, BOOL);
  const right = demand(expr.right, knowing(scope, left[goesOn]), BOOL);
  const both = result(expr, scope, { op, left: left.term, right: right.term }, BOOL, left, right);
  const shared = left[stops].filter((claim) => right[stops].includes(claim));
  return { ...both, [goesOn]: [...new Set([...left[goesOn], ...right[goesOn]])], [stops]: [...both[stops], ...shared] };
}

function fallback(expr: Binary, scope: Scope, hint?: Type): Checked {
  const { values, type } = inferAlike(
    [
      [expr.left, scope],
      [expr.right, scope],
    ],
    hint,
  );
  const [left, right] = values as [Checked, Checked];
  const value = result(expr, scope, { op: '??', left: left.term, right: right.term }, type, left, right);
  const mayFallBack = left.optional || left.type.kind === 'list';
  return { ...value, optional: mayFallBack && right.optional && !scope.known.has(present(value.key)) };
}

/** Both operands, present. A literal is read as the type of the other side. */
function operands(
  { left, right }: Binary,
  scope: Scope,
  hintFor: (other: Type, side: Expr) => Type | undefined = (other) => other,
): [Checked, Checked] {
  const swap = literalText(left) !== undefined || left.kind === 'list';
  const [firstExpr, secondExpr] = swap ? [right, left] : [left, right];
  const first = demand(firstExpr, scope);
  const second = conform(infer(secondExpr, scope, hintFor(first.type, secondExpr)), secondExpr, scope);
  return swap ? [second, first] : [first, second];
}

function equality(expr: Binary, scope: Scope): Checked {
  if ([expr.left, expr.right].some((side) => dottedName(side) === 'null')) {
    scope.checker.reporter.report(
      'type-mismatch',
      siteIn(scope, expr),
      'nothing can be compared with `null`',
      'test it with `has(…)`',
    );
    return faulty(scope, expr);
  }
  checkWildcard(expr.right, scope);
  const [left, right] = compared(expr, scope);
  const type = unify(left.type, right.type);
  if (!type)
    return unfit(
      expr,
      scope,
      left.type,
      right.type,
      adviceOnComparison(left, right) ?? 'these can never be equal; convert one of them',
    );
  const keys = left.term.op === 'value' ? [right.key, left.key] : [left.key, right.key];
  return checked(
    scope,
    expr,
    { op: 'equal', left: left.term, right: right.term, by: comparedBy(type) },
    BOOL,
    `(${keys.join(' == ')})`,
  );
}

function call(name: FunctionName, args: Checked[], type: Type, expr: Expr, scope: Scope): Checked {
  return checked(
    scope,
    expr,
    { op: 'call', name, args: args.map(({ term }) => term) },
    type,
    `${name}(${args.map(({ key }) => key).join()})`,
  );
}

const ranked = (value: Checked, expr: Expr, scope: Scope) =>
  value.type.kind === 'int' ? value : call('rank', [value], INT, expr, scope);

function ordering(op: Ordering, expr: Binary, scope: Scope): Checked {
  const [left, right] = compared(expr, scope);
  const { kind } = left.type;
  if (kind !== right.type.kind || !['int', 'duration', 'mac', 'ip'].includes(kind)) {
    return unfit(
      expr,
      scope,
      left.type,
      right.type,
      adviceOnComparison(left, right) ?? 'it compares two numbers, durations, MACs or IP addresses',
    );
  }
  const operation = { op, left: ranked(left, expr.left, scope).term, right: ranked(right, expr.right, scope).term };
  return result(expr, scope, operation, BOOL, left, right);
}

function membership(expr: Binary, scope: Scope): Checked {
  const [left, right] = operands(expr, scope, (other, side) => {
    if (side === expr.right)
      return side.kind === 'list'
        ? listOf(other)
        : isAddresses(other)
          ? { kind: literalText(side)?.includes('-') ? 'iprange' : 'cidr' }
          : undefined;
    if (other.kind === 'iprange') return /[/-]/.test(literalText(side) ?? '') ? other : { kind: 'ip' };
    if (other.kind === 'cidr') return { kind: literalText(side)?.includes('/') ? 'cidr' : 'ip' };
    return other.kind === 'list' ? other.of : undefined;
  });
  const { type } = right;
  if (type.kind === 'range' && left.type.kind === 'int') return call('inRange', [left, right], BOOL, expr, scope);
  if (type.kind === 'list' && unify(left.type, type.of)) return call('inList', [left, right], BOOL, expr, scope);
  if ((type.kind === 'map' || type.kind === 'object') && isText(left.type))
    return call('inMap', [left, right], BOOL, expr, scope);
  if (type.kind === 'cidr' && ['ip', 'cidr'].includes(left.type.kind))
    return call('contains', [right, left], BOOL, expr, scope);
  if (isAddresses(type) && type.kind !== 'ip' && isAddresses(left.type))
    return call('rangeContains', [right, left], BOOL, expr, scope);
  return unfit(expr, scope, left.type, type, adviceOnMembership(left, right));
}

function adviceOnMembership(item: Checked, whole: Checked): string {
  const { type } = whole;
  if (item.type.kind === 'list' && unify(item.type.of, type)) return 'write the item first, and the list after `in`';
  if (item.type.kind === 'list') return 'test each item, with `all(item in list: item in …)` or `any`';
  if (type.kind === 'ip' && isAddresses(item.type)) return 'write the address first, and the range after `in`';
  if (type.kind === 'list' && type.of.kind === 'range') return 'write a range without square brackets';
  if (type.kind === 'int') return 'a range is written `LOW..HIGH`';
  if (type.kind === 'string' && item.type.kind === 'string') return 'for texts, write `includes(TEXT, PART)`';
  const itemType: Type = 'of' in type ? type.of : type.kind === 'range' ? INT : { kind: 'ip' };
  return (
    adviceOnText(item, itemType) ??
    (isAddresses(item.type) ? adviceOnText(whole, { kind: 'cidr' }) : undefined) ??
    'it finds an item in a list, a key in a map, a number in a range, or an address in a CIDR'
  );
}

/** The result's type, by operand types and operator. */
const ARITHMETIC = new Map<string, 'int' | 'duration' | 'mac' | 'ip'>([
  ...['+', '-', '*', '/', '%'].map((op) => [`int ${op} int`, 'int'] as const),
  ...['duration + duration', 'duration - duration', 'duration * int', 'int * duration', 'duration / int'].map(
    (form) => [form, 'duration'] as const,
  ),
  ['mac + int', 'mac'],
  ['mac - int', 'mac'],
  ['mac - mac', 'int'],
  ['ip + int', 'ip'],
  ['ip - int', 'ip'],
  ['ip - ip', 'int'],
]);

function arithmetic(op: Arithmetic, expr: Binary, scope: Scope, hint?: Type): Checked {
  const [left, right] = operands(expr, scope, (other) =>
    other.kind === 'list'
      ? (hint ?? other)
      : other.kind === 'mac' || (other.kind === 'ip' && op === '-')
        ? other
        : undefined,
  );
  if (
    op === '+' &&
    isText(left.type) &&
    isText(right.type) &&
    [left, right].some(({ type }) => type.kind === 'string')
  ) {
    return result(expr, scope, { op: 'text', parts: [left.term, right.term] }, STRING, left, right);
  }
  const joined =
    op === '+' && left.type.kind === 'list' && right.type.kind === 'list' && unify(left.type.of, right.type.of);
  if (joined) return call('concat', [left, right], listOf(joined), expr, scope);

  const kind = ARITHMETIC.get(`${left.type.kind} ${op} ${right.type.kind}`);
  if (!kind)
    return unfit(
      expr,
      scope,
      left.type,
      right.type,
      op === '+' && [left, right].some(({ type }) => type.kind === 'string')
        ? 'put the value inside the string: "text {value}"'
        : 'arithmetic is for numbers, durations, MACs and IP addresses; `+` also joins two strings or two lists',
    );
  const value = result(
    expr,
    scope,
    { op, left: ranked(left, expr.left, scope).term, right: ranked(right, expr.right, scope).term },
    INT,
    left,
    right,
  );
  if (kind === 'ip') return call('unrankIp', [value, call('family', [left], INT, expr, scope)], { kind }, expr, scope);
  return kind === 'int' ? value : call(kind === 'mac' ? 'unrankMac' : 'unrankDuration', [value], { kind }, expr, scope);
}
