/** `field PATH: int in LOW..HIGH` is short for a `require`. */
import type { Bounds, Expr, StatementOf } from '../../../grammar/tree.js';
import { nameAfter, type Pattern } from '../types.js';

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
