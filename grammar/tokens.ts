/** The lexer. A string is a mode of its own, so that `{expr}` inside it is lexed as code, with true spans. */
import { createToken, Lexer, type ITokenConfig, type TokenType } from 'chevrotain';

const category = (name: string, label: string) => createToken({ name, label, pattern: Lexer.NA });

/** Any word at all, reserved or not: what may name a rule or an object's key. */
export const Word = category('Word', 'a name');
/** A word that may name a value. */
export const Name = category('Name', 'a name');
export const StatementStart = category('StatementStart', 'a statement');
export const Comparison = category('Comparison', 'a comparison');
export const Additive = category('Additive', '`+` or `-`');
export const Multiplicative = category('Multiplicative', '`*`, `/` or `%`');
export const LBrace = category('LBrace', '`{`');
export const RBrace = category('RBrace', '`}`');

const Identifier = createToken({ name: 'Identifier', pattern: /[A-Za-z_]\w*/, categories: [Name, Word] });

export const STATEMENT_WORDS = [
  ...['resource', 'field', 'fact', 'let', 'def', 'default', 'carry', 'normalize', 'require', 'warn', 'freeze'],
  ...['guard', 'mutable', 'each', 'image', 'deploy', 'include', 'copy', 'supply', 'route'],
] as const;
export const RESERVED_WORDS = [
  ...['ruleset', 'mixin', 'for', 'at', 'when', 'on', 'message', 'help', 'because', 'step', 'set', 'unset', 'wait'],
  ...['expect', 'and', 'or', 'not', 'in', 'if', 'then', 'else', 'true', 'false'],
] as const;
/** These mean something in one place only, and are ordinary names elsewhere. */
export const SOFT_WORDS = [
  'enum',
  'required',
  'open',
  'ignoring',
  'case',
  'alias',
  'key',
  'assume',
  'as',
  'to',
  'until',
  'within',
  'drain',
  'separated',
  'by',
  'forbid',
  'waiving',
  'waive',
  'override',
  'patch',
  'named',
  'disruptive',
  'claim',
  'with',
] as const;

/** The soft words that start a statement. */
export const SOFT_STATEMENT_WORDS = ['disruptive', 'claim', 'override', 'waive', 'forbid', 'patch'] as const;

type Keyword = (typeof STATEMENT_WORDS | typeof RESERVED_WORDS | typeof SOFT_WORDS)[number];

const keywords = (words: readonly string[], ...categories: TokenType[]) =>
  words.map((word) => {
    const config = { name: `_${word}`, label: `\`${word}\``, pattern: word, longer_alt: Identifier };
    return [word, createToken({ ...config, categories: [Word, ...categories] })] as const;
  });

export const keyword = Object.fromEntries([
  ...keywords(STATEMENT_WORDS, StatementStart),
  ...keywords(RESERVED_WORDS),
  ...keywords(SOFT_WORDS, Name),
]) as Record<Keyword, TokenType>;

const mark = (name: string, pattern: string, more?: Partial<ITokenConfig>) =>
  createToken({ name, pattern, label: `\`${pattern}\``, ...more });

export const Duration = createToken({
  name: 'Duration',
  label: 'a duration',
  // Any letters, so that `7d` is reported as a bad duration instead of a number beside a name.
  pattern: /\d+(?:\.\d+)?[A-Za-z]\w*(?:\.\d\w*)*/,
});
export const Int = createToken({ name: 'Int', label: 'a number', pattern: /\d+/ });
export const RawString = createToken({ name: 'RawString', label: 'a string', pattern: /'[^'\n]*'/ });
export const Member = createToken({ name: 'Member', label: '`.name`', pattern: /\.[A-Za-z_]\w*/ });
export const Range = mark('Range', '..');
export const Below = mark('Below', '.*');
export const Dot = mark('Dot', '.');
export const Coalesce = mark('Coalesce', '??');
export const Question = mark('Question', '?');
export const Less = mark('Less', '<', { categories: Comparison });
export const Greater = mark('Greater', '>', { categories: Comparison });
export const Equals = mark('Equals', '=');
export const Minus = mark('Minus', '-', { categories: Additive });
export const Colon = mark('Colon', ':');
export const Comma = mark('Comma', ',');
export const LParen = mark('LParen', '(');
export const RParen = mark('RParen', ')');
export const LBracket = mark('LBracket', '[');
export const RBracket = mark('RBracket', ']');
export const OpenQuote = mark('OpenQuote', '"', { label: 'a string', push_mode: 'string' });
export const CloseQuote = mark('CloseQuote', '"', { label: 'a closing `"`', pop_mode: true });
export const Text = createToken({ name: 'Text', label: 'text', pattern: /(?:[^"{\\\n]|\\["{}\\nt])+/ });
/** A line ends any string that is still open, so that one missing quote breaks only one statement. */
export const Unclosed = createToken({ name: 'Unclosed', pattern: /\n/, pop_mode: true, line_breaks: true });
const Stray = createToken({ name: 'Stray', pattern: /\\.?|&&|\|\||[^\n]/, line_breaks: false });

const NestedLBrace = mark('NestedLBrace', '{', { categories: LBrace, push_mode: 'hole' });

const code = [
  ...Object.entries(keyword)
    .sort(([a], [b]) => b.length - a.length)
    .map(([, token]) => token),
  ...[Identifier, Duration, Int, RawString, OpenQuote, Range, Below, Member, Dot, Coalesce, Question],
  ...Object.entries({ Same: '==', Differs: '!=', AtMost: '<=', AtLeast: '>=' }).map(([name, text]) =>
    mark(name, text, { categories: Comparison }),
  ),
  ...[Less, Greater, Equals, Minus, mark('Plus', '+', { categories: Additive })],
  ...Object.entries({ Times: '*', Over: '/', Modulo: '%' }).map(([name, text]) =>
    mark(name, text, { categories: Multiplicative }),
  ),
  ...[Colon, Comma, LParen, RParen, LBracket, RBracket],
];

const modes = {
  top: [
    createToken({ name: 'Space', pattern: /[ \t\r\n\uFEFF]+/, group: Lexer.SKIPPED, line_breaks: true }),
    createToken({ name: 'Comment', pattern: /#[^\r\n]*/, group: 'comments', line_breaks: false }),
    ...code,
    mark('TopLBrace', '{', { categories: LBrace }),
    mark('TopRBrace', '}', { categories: RBrace }),
    Stray,
  ],
  string: [CloseQuote, Text, NestedLBrace, Unclosed, Stray],
  hole: [
    createToken({ name: 'Blank', pattern: /[ \t\r]+/, group: Lexer.SKIPPED }),
    ...code,
    NestedLBrace,
    mark('NestedRBrace', '}', { categories: RBrace, pop_mode: true }),
    Unclosed,
    Stray,
  ],
};

export const vocabulary = [
  ...new Set([
    Word,
    Name,
    StatementStart,
    Comparison,
    Additive,
    Multiplicative,
    LBrace,
    RBrace,
    ...Object.values(modes).flat(),
  ]),
];

export const createLexer = (validate = false): Lexer =>
  new Lexer({ modes, defaultMode: 'top' }, { positionTracking: 'onlyOffset', skipValidations: !validate });
