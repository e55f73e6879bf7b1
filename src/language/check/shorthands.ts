/** Statements that are short for a `require` or a `warn`. */
import type { Bounds, Clause, Expr, StatementOf } from '../../../grammar/tree.js';
import { ITEM, nameAfter, writtenPath, type Pattern } from '../types.js';

/** `field PATH: int in LOW..HIGH`. */
export function boundsCheck(
  { path, start }: StatementOf<'field'>,
  { range, name, end }: Bounds,
  pattern: Pattern = [],
): StatementOf<'require'> {
  const span = { start: path.start, end: range.end };
  const field = nameAfter(pattern);
  const ends = range.kind === 'binary' && range.operator === '..' ? [range.left, '-', range.right] : ['its bounds'];
  const given: Expr = { ...span, kind: 'call', callee: { ...span, text: 'has' }, args: [path] };
  const message: Expr = { ...span, kind: 'string', raw: false, parts: [`${field} `, path, ' is outside ', ...ends] };
  return {
    kind: 'require',
    name: name ?? { ...span, text: `${field}Range` },
    condition: { ...span, kind: 'binary', operator: 'in', left: path, right: range },
    clauses: [
      { ...span, word: 'when', value: given },
      { ...span, word: 'message', value: message },
    ],
    start,
    end,
  };
}

/** `disruptive PATH` warns unless `not changed(PATH)`. `item` is the list item that it stands in: a new one disrupts nothing. */
export function disruptionCheck(
  { path, name, clauses, start, end }: StatementOf<'disruptive'>,
  pattern: Pattern = [],
  item?: { kind: 'name'; name: string } | { kind: 'here' },
): StatementOf<'warn'> {
  const span = { start: path.start, end: path.end };
  const call = (text: string, arg: Expr): Expr => ({ ...span, kind: 'call', callee: { ...span, text }, args: [arg] });
  const changed = call('changed', path);
  const wasThere = item && call('has', call('previous', { ...span, ...item }));
  const operand: Expr = wasThere
    ? { ...span, kind: 'binary', operator: 'and', left: changed, right: wasThere }
    : changed;
  const field = writtenPath(pattern).findLast((key) => key !== ITEM) ?? 'this object';
  const message: Expr = { ...span, kind: 'string', raw: false, parts: [`changing ${field} is disruptive`] };
  const usual: Clause[] = [
    { ...span, word: 'on', value: path },
    { ...span, word: 'message', value: message },
  ];
  return {
    kind: 'warn',
    name: name ?? { ...span, text: `${nameAfter(writtenPath(pattern) as Pattern)}Change` },
    condition: { ...span, kind: 'not', operand },
    clauses: [...clauses, ...usual.filter(({ word }) => !clauses.some((clause) => clause.word === word))],
    start,
    end,
  };
}
