/** Conditions with three answers: true, false, and left to the engine. What is known is folded away. */
import { cel, deferred, FALSE, joined, known, marked, mayBeAbsent, NO_ANSWER, TRUE, type Expression } from './cel.js';

/** Whether a condition can ever give this answer. */
export function canBe(condition: Expression, answer: boolean): boolean {
  if (condition.is === 'known') return Boolean(condition.value) === answer;
  return condition.is === 'code' && condition.never !== answer;
}

/** `decisive` is the answer that one operand gives for all. */
function connective(operator: string, decisive: boolean, operands: Expression[]): Expression {
  if (operands.some((each) => each.is === 'known' && Boolean(each.value) === decisive)) return known(decisive);
  const open = [...new Set(operands)].filter((each) => each.is !== 'known');
  if (open.length === 1 || open.every((each) => each.is === 'unknown')) return open[0] ?? known(!decisive);
  const code = joined('', open.map(deferred), operator, '');
  if (!open.some((each) => canBe(each, decisive))) return marked(code, { never: decisive });
  return open.every((each) => canBe(each, !decisive)) ? code : marked(code, { never: !decisive });
}

export const and = (...operands: Expression[]): Expression => connective(' && ', false, operands);
export const or = (...operands: Expression[]): Expression => connective(' || ', true, operands);

const opposites = new WeakMap<Expression, Expression>();

export function not(operand: Expression): Expression {
  if (operand.is !== 'code') return operand.is === 'known' ? known(!operand.value) : operand;
  const never = operand.never === undefined ? undefined : !operand.never;
  const result = opposites.get(operand) ?? marked(cel`!${operand}`, { never });
  if (result.is === 'code') opposites.set(result, operand);
  return result;
}

export function either(condition: Expression, then: Expression, otherwise: Expression): Expression {
  if (condition.is === 'known') return condition.value ? then : otherwise;
  if (then.is === 'unknown' && otherwise.is === 'unknown') return then;
  if (then.is === 'known' && otherwise.is === 'known' && then.value === otherwise.value) return then;
  const nullable = [then, otherwise].some(mayBeAbsent);
  const isOptional = otherwise.is === 'known' && otherwise.value === undefined;
  if (isOptional && then.is === 'code' && then.optional)
    return either(and(condition, then.optional.when), then.optional.value, otherwise);
  const optional = isOptional && !mayBeAbsent(then) ? { when: condition, value: then } : undefined;
  const solid = [then, otherwise].every(isSolid);
  const unbounded = [then, otherwise].some((branch) => branch.is === 'code' && branch.unbounded);
  // The branches must be of one type, and `dyn` is of any.
  const code = cel`${condition} ? dyn(${deferred(then)}) : ${deferred(otherwise)}`;
  return marked(code, { nullable, optional, solid, unbounded });
}

const isSolid = (value: Expression) =>
  value.is === 'known' ? !Array.isArray(value.value) : 'solid' in value && value.solid;

/** The value for input on which CEL agrees with the engine, and for other input no answer. */
export function provided(condition: Expression, value: Expression): Expression {
  if (condition.is === 'known' && condition.value) return value;
  return marked(cel`${condition} ? ${value} : ${NO_ANSWER}`, { nullable: mayBeAbsent(value) });
}

/** Equality of scalars. */
export function equal(a: Expression, b: Expression): Expression {
  if (a.is === 'known' && b.is === 'known') return known(a.value === b.value);
  if (a.is === 'known') return equal(b, a);
  if (b.is !== 'known') return a === b && a.is === 'code' ? TRUE : cel`${a} == ${b}`;
  if (a.is === 'code' && a.optional)
    return b.value === undefined ? not(a.optional.when) : and(a.optional.when, equal(a.optional.value, b));
  return b.value === undefined && !mayBeAbsent(a) ? FALSE : cel`${a} == ${b}`;
}
