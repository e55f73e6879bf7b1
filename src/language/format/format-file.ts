/** The one layout of a rule file. */
import { parseRuleFile } from '../../../grammar/parse.js';
import type { RuleFile } from '../../../grammar/tree.js';
import { diagnose, type Diagnostic } from '../diagnostics.js';
import { oversized } from '../limits.js';
import type { Source } from '../source.js';
import { Comments } from './comments.js';
import { print } from './format-expressions.js';
import { FileLayout } from './format-statements.js';

const WIDTH = 110;

/** Without a text, the file must be left as it is, and the diagnostics say why. */
export type Formatted = { text: string; diagnostics?: undefined } | { text?: undefined; diagnostics: Diagnostic[] };

const meaningOf = (tree: RuleFile | undefined) =>
  JSON.stringify(tree, (key, value: unknown) => (key === 'start' || key === 'end' ? undefined : value));

export function format(source: Source): Formatted {
  const refuse = (message: string, advice: string, code: Diagnostic['code'] = 'limit', start = 0, end = 1) =>
    diagnose([source], code, [0, start, end], message, advice);
  const tooLarge = oversized(source.text);
  if (tooLarge) return { diagnostics: [refuse(tooLarge, 'split it')] };
  const { tree, faults } = parseRuleFile(source.text);
  if (!tree) {
    return {
      diagnostics: faults.map(({ code, span, message, advice }) => refuse(message, advice, code, span.start, span.end)),
    };
  }
  const text = print(new FileLayout(new Comments(source.text, tree.comments)).file(tree), WIDTH);
  // The result is read back, so that no fault in the layout can ever change a rule or lose a comment.
  if (meaningOf(parseRuleFile(text).tree) === meaningOf(tree)) return { text };
  const advice = 'move comments out of the middle of statements, and report this as a bug';
  return { diagnostics: [refuse('this file cannot be laid out without changing it', advice, 'syntax')] };
}
