/** Statements with a syntax error are left out, and the rest is checked. This hides the errors that their absence causes. */
import { SOFT_STATEMENT_WORDS, STATEMENT_WORDS } from '../../grammar/tokens.js';
import { CLAUSES } from '../../grammar/tree.js';
import { nearest } from '../values/spelling.js';
import type { Diagnostic } from './diagnostics.js';

/** The word that a syntax error is about may be a misspelt keyword. */
export function adviceOnKeyword(message: string): string | undefined {
  const word = /^`(\w+)` does not start a statement/.exec(message)?.[1];
  const meant = word && nearest(word, [...STATEMENT_WORDS, ...SOFT_STATEMENT_WORDS, ...CLAUSES]);
  // `immutable` and `required` are close to keywords, and mean something else.
  return meant && !word.endsWith(meant) && word !== 'required' ? `did you mean \`${meant}\`?` : undefined;
}

/** Whether a diagnostic may only be due to one of these texts having been left out. */
export function followsFrom(lost: readonly string[]): (diagnostic: Diagnostic) => boolean {
  const words = new Set(lost.flatMap((text) => text.match(/\w+/g) ?? []));
  // These state a condition, and declare and fill nothing.
  const declares = lost.some((text) => !/^(require|warn|freeze|guard|mutable|deploy|copy|route)\b/.test(text));
  // What a mixin would have declared is not written here.
  const hidesNames = words.has('include');
  return ({ code, message }) => {
    if (!declares || code === 'syntax' || code === 'limit') return false;
    if (!code.startsWith('unknown-')) return code === 'maybe-absent';
    const name = /`([^`]*)`/.exec(message)?.[1] ?? '';
    return hidesNames || name.split(/\W/).some((part) => words.has(part));
  };
}
