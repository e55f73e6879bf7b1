/** Text to syntax tree, with errors in the author's words. */
import { EOF, tokenMatcher, type IToken, type Lexer } from 'chevrotain';
import { adviceOnHabit } from './habits.js';
import { RuleParser } from './rule-parser.js';
import * as t from './tokens.js';
import { spanOf, SyntaxFault } from './tree-parser.js';
import type { Binding, Comment, Expr, RuleFile } from './tree.js';

export type Parsed<T> = { tree: T; faults?: undefined } | { tree?: undefined; faults: SyntaxFault[] };

const MAX_FAULTS = 20;

let tools: { lexer: Lexer; parser: RuleParser } | undefined;

function tokenize(text: string): { tokens: IToken[]; comments: Comment[]; parser: RuleParser } {
  tools ??= { lexer: t.createLexer(), parser: new RuleParser() };
  const { tokens, groups } = tools.lexer.tokenize(text);
  const comments = (groups.comments ?? []).map((token) => ({ text: token.image.trimEnd(), ...spanOf(token) }));
  return { tokens, comments, parser: tools.parser };
}

/** The token's column if only white space precedes it on its line. */
function indentOf(text: string, offset: number): number | undefined {
  let start = offset;
  while (start > 0 && /[ \t\uFEFF]/.test(text.charAt(start - 1))) start--;
  return start === 0 || text[start - 1] === '\n' ? offset - start : undefined;
}

function describe(expected: string, found: IToken, previous: IToken | undefined, text: string): SyntaxFault {
  const last = previous ? spanOf(previous) : { start: 0, end: 0 };
  if (found.tokenType === t.Unclosed || (found.tokenType === EOF && expected === t.CloseQuote.LABEL)) {
    return new SyntaxFault(
      'this string is not closed',
      last,
      'close each `{` and `"` on the line that opens it; `\\{` is a plain brace',
    );
  }
  if (found.image.startsWith('\\')) {
    return new SyntaxFault(
      `\`${found.image}\` is not an escape`,
      spanOf(found),
      'write `\\\\` for a backslash, or use single quotes, which take text as it is',
    );
  }
  if (expected === '`}`' && found.tokenType === EOF)
    return new SyntaxFault('a `{` is never closed', last, 'add `}` where its block or object ends');
  const resource = text.lastIndexOf('\nresource ', found.startOffset);
  if (resource >= 0 && /^\nresource \w+ *\{[^}]*\n[a-z]+ $/.test(text.slice(resource, found.startOffset))) {
    const start = text.indexOf('{', resource);
    return new SyntaxFault('this `{` is never closed', { start, end: start + 1 }, 'add `}` after the last property');
  }
  if (expected === '`ruleset`') {
    const span = found.tokenType === EOF ? last : spanOf(found);
    return new SyntaxFault('a rule file starts with `ruleset`', span, 'begin with `ruleset NAME for RESOURCE`');
  }
  if (/^(ruleset|mixin)$/.test(found.image) && indentOf(text, found.startOffset) === 0)
    return new SyntaxFault(
      'a file holds only one ruleset or mixin',
      spanOf(found),
      'move this one to a file of its own',
    );
  const onNewLine = found.tokenType === EOF || indentOf(text, found.startOffset) !== undefined;
  const habit = adviceOnHabit(text, found.startOffset);
  const startsEntry = /^["\w][^\s:]*:|^"/.test(text.slice(found.startOffset, found.startOffset + 100));
  if (/^`[)\]}]`$/.test(expected) && onNewLine && startsEntry && !habit)
    return new SyntaxFault(`expected \`,\` after \`${previous?.image}\``, last, 'put a comma between the entries');
  const wantsStatement = expected === 'a statement' || (expected === '`}`' && onNewLine && tokenMatcher(found, t.Name));
  if (wantsStatement && onNewLine) {
    const advice = `a statement starts with one of: ${[...t.STATEMENT_WORDS, ...t.SOFT_STATEMENT_WORDS].join(', ')}`;
    return new SyntaxFault(`\`${found.image}\` does not start a statement`, spanOf(found), habit ?? advice);
  }
  if (onNewLine && previous) {
    return new SyntaxFault(
      `expected ${expected} after \`${previous.image}\``,
      last,
      adviceOnHabit(text, last.end) ?? 'finish the statement',
    );
  }
  const reserved = tokenMatcher(found, t.Word) && !tokenMatcher(found, t.Name) && /name|value/.test(expected);
  const onWord =
    found.image === 'in' && expected === 'a value'
      ? 'write a value before `in`'
      : `\`${found.image}\` is a reserved word`;
  const advice = reserved ? onWord : habit;
  if (wantsStatement)
    return new SyntaxFault(
      `unexpected \`${found.image}\``,
      spanOf(found),
      advice ?? 'remove it, or put an operator before it',
    );
  const what = found.tokenType === EOF ? 'nothing' : `\`${found.image}\``;
  return new SyntaxFault(
    `expected ${expected}, found ${what}`,
    found.tokenType === EOF ? last : spanOf(found),
    advice ?? `write ${expected} here`,
  );
}

function attempt<T>(parser: RuleParser, tokens: IToken[], text: string, rule: () => T): Parsed<T> {
  try {
    parser.load(tokens);
    const tree = rule();
    const [error] = parser.errors;
    if (!error) return { tree };
    const previous = error.token.tokenType === EOF ? tokens.at(-1) : tokens[tokens.indexOf(error.token) - 1];
    return { faults: [describe(error.message, error.token, previous, text)] };
  } catch (error) {
    if (error instanceof SyntaxFault) return { faults: [error] };
    throw error;
  }
}

/**
 * The tokens of the statement that holds a fault, going by indentation. Chevrotain's own recovery resumes at the next
 * keyword or brace, and here those can be a field's name or the end of an object.
 */
function statementAt(offset: number, tokens: IToken[], text: string): [from: number, to: number] | undefined {
  const opens = (index: number) =>
    tokenMatcher(tokens[index]!, t.StatementStart) &&
    tokens[index + 1]?.tokenType !== t.Colon &&
    indentOf(text, tokens[index]!.startOffset) !== undefined;
  const at = tokens.findLastIndex((token) => token.startOffset <= offset);
  const startsLine = at >= 0 && tokenMatcher(tokens[at]!, t.Name) && indentOf(text, tokens[at]!.startOffset) === 0;
  const from = startsLine ? at : tokens.findLastIndex((_, index) => index <= at && opens(index));
  if (from <= 0) return undefined;
  const indent = indentOf(text, tokens[from]!.startOffset)!;
  const to = tokens.findIndex((token, index) => {
    if (index <= at) return false;
    const column = indentOf(text, token.startOffset) ?? Infinity;
    if (tokenMatcher(token, t.RBrace)) return column < indent;
    return (opens(index) || tokenMatcher(token, t.Name)) && column <= indent;
  });
  return [from, to < 0 ? tokens.length : to];
}

/** After faults: the statements that could be read, if any, and the text of what was left out. */
export interface Recovered {
  partial?: RuleFile;
  lost?: string[];
}

export function parseRuleFile(text: string): Parsed<RuleFile> & Recovered {
  const { tokens, comments, parser } = tokenize(text);
  const faults: SyntaxFault[] = [];
  const lost: string[] = [];
  while (faults.length < MAX_FAULTS) {
    const parsed = attempt(parser, tokens, text, () => parser.file());
    if (!parsed.faults) {
      const tree = { ...parsed.tree, comments };
      return faults.length > 0 ? { faults, partial: tree, lost } : { tree };
    }
    const fault = parsed.faults[0]!;
    // A fault at or before the last one was made by the recovery itself.
    if (faults.length > 0 && fault.span.start <= faults.at(-1)!.span.start) break;
    faults.push(fault);
    // A line break inside `{…}` leaves the lexer in a string, so nothing after it can be trusted.
    const unclosed = tokens.findIndex(
      (token) => token.tokenType === t.Unclosed && token.startOffset >= fault.span.start,
    );
    const derailed = unclosed >= 0 && tokens[unclosed + 1]?.tokenType === t.Text;
    const range = derailed ? undefined : statementAt(fault.span.start, tokens, text);
    if (!range) break;
    const dropped = tokens.splice(range[0], range[1] - range[0]);
    lost.push(text.slice(dropped[0]!.startOffset, spanOf(dropped.at(-1)!).end));
  }
  return { faults, lost: [text] };
}

/** Parses code that is embedded in another file, at `offset`. */
function parseEmbedded<T>(text: string, offset: number, rule: (parser: RuleParser) => T): Parsed<T> {
  const { tokens, parser } = tokenize(text);
  for (const token of tokens) token.startOffset += offset;
  // Advice is chosen by the text around a fault. The padding keeps the code from looking like the start of a line.
  const parsed = attempt(parser, tokens, '{'.repeat(offset) + text, () => rule(parser));
  if (tokens.length > 0 || !parsed.faults) return parsed;
  return {
    faults: [new SyntaxFault('expected a value', { start: offset, end: offset + 1 }, 'write an expression here')],
  };
}

export const parseExpression = (text: string, offset = 0): Parsed<Expr> =>
  parseEmbedded(text, offset, (parser) => parser.expression());

export function parseBinding(text: string, offset = 0): Parsed<Binding> {
  const parsed = parseEmbedded(text, offset, (parser) => parser.binding());
  if (!parsed.faults || /^\s*\w+(, *\w+)? in /.test(text)) return parsed;
  return { faults: parsed.faults.map(({ message, span }) => new SyntaxFault(message, span, 'write `ITEM in LIST`')) };
}
