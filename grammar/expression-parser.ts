/** The grammar of expressions. `rule-parser.ts` builds the statements on it. */
import type { IToken } from 'chevrotain';
import * as t from './tokens.js';
import { keyword as k } from './tokens.js';
import { spanOf, SyntaxFault, TreeParser, type GrammarRule } from './tree-parser.js';
import {
  childrenOf,
  dottedName,
  LOOPS,
  type Binding,
  type Entry,
  type Expr,
  type LoopName,
  type Name,
} from './tree.js';

const unescape = (text: string) => text.replace(/\\(.)/g, (_, char: string) => ({ n: '\n', t: '\t' })[char] ?? char);

export abstract class ExpressionParser extends TreeParser {
  expression: GrammarRule<Expr> = this.RULE('expression', () =>
    this.nested(() =>
      this.OR<Expr>({
        DEF: [{ ALT: () => this.SUBRULE(this.conditional) }, { ALT: () => this.SUBRULE(this.disjunction) }],
        ERR_MSG: 'a value',
      }),
    ),
  );

  private conditional: GrammarRule<Expr> = this.RULE('conditional', () => {
    const start = this.CONSUME(k.if).startOffset;
    const condition = this.SUBRULE(this.expression);
    this.CONSUME(k.then);
    const then = this.SUBRULE2(this.expression);
    this.CONSUME(k.else);
    const otherwise = this.SUBRULE3(this.expression);
    return this.node(start, () => ({ kind: 'if', condition, then, else: otherwise }));
  });

  private disjunction = this.chain('disjunction', k.or, () => this.conjunction);
  private conjunction = this.chain('conjunction', k.and, () => this.negation);

  private negation: GrammarRule<Expr> = this.RULE('negation', () =>
    this.OR<Expr>({
      DEF: [
        {
          ALT: () => {
            const start = this.CONSUME(k.not).startOffset;
            const operand = this.nested(() => this.SUBRULE(this.negation));
            return this.node(start, () => ({ kind: 'not', operand }));
          },
        },
        { ALT: () => this.SUBRULE(this.comparison) },
      ],
      ERR_MSG: 'a value',
    }),
  );

  private comparison: GrammarRule<Expr> = this.RULE('comparison', () => {
    const start = this.here();
    const left = this.SUBRULE(this.range);
    const compared = this.OPTION(() => {
      const operator = this.OR([
        { ALT: () => this.CONSUME(t.Comparison) },
        { ALT: () => this.CONSUME(k.in) },
        { ALT: () => this.CONSUME(k.not) && { ...this.CONSUME2(k.in), image: 'not in' } },
      ]);
      return this.binary(start, left, operator, this.SUBRULE2(this.range));
    });
    return compared ?? left;
  });

  private range = this.chain('range', t.Range, () => this.fallback);
  private fallback = this.chain('fallback', t.Coalesce, () => this.addition);
  private addition = this.chain('addition', t.Additive, () => this.product);
  private product = this.chain('product', t.Multiplicative, () => this.signed);

  private signed: GrammarRule<Expr> = this.RULE('signed', () => {
    const minus = this.OPTION(() => this.CONSUME(t.Minus));
    const operand = this.SUBRULE(this.access);
    return minus ? this.node(minus.startOffset, () => ({ kind: 'negate', operand })) : operand;
  });

  private member(start: number, of: Expr, token: IToken): Expr {
    return this.node(start, () => {
      const { start: dot, end } = spanOf(token);
      return { kind: 'member', of, name: { text: token.image.slice(1), start: dot + 1, end } };
    });
  }

  private access: GrammarRule<Expr> = this.RULE('access', () => {
    const start = this.here();
    let of = this.SUBRULE(this.primary);
    this.MANY(() =>
      this.OR([
        { ALT: () => (of = this.member(start, of, this.CONSUME(t.Member))) },
        {
          ALT: () => {
            this.CONSUME(t.LBracket);
            const index = this.SUBRULE(this.expression);
            this.CONSUME(t.RBracket);
            of = this.node(start, () => ({ kind: 'index', of, index }));
          },
        },
        {
          ALT: () => {
            const open = this.CONSUME(t.LParen);
            const args = this.SUBRULE(this.expressions);
            this.CONSUME(t.RParen);
            of = this.node(start, () => ({ kind: 'call', callee: calleeOf(of, open), args }));
          },
        },
      ]),
    );
    return of;
  });

  protected path: GrammarRule<Expr> = this.RULE('path', () => {
    const start = this.here();
    let of = this.OR<Expr>({ DEF: [{ ALT: () => this.SUBRULE(this.root) }], ERR_MSG: 'a field’s path' });
    this.MANY(() =>
      this.OR2([
        { ALT: () => (of = this.member(start, of, this.CONSUME(t.Member))) },
        {
          ALT: () => {
            this.CONSUME(t.LBracket);
            const index = this.SUBRULE(this.string);
            this.CONSUME(t.RBracket);
            of = this.node(start, () => ({ kind: 'index', of, index }));
          },
        },
      ]),
    );
    return of;
  });

  /** What follows `at`: a path, or `json(path)`. */
  protected anchor: GrammarRule<Expr> = this.RULE('anchor', () =>
    this.OR<Expr>({
      DEF: [
        {
          ALT: () => {
            const callee = this.name(this.CONSUME(t.Name));
            this.CONSUME(t.LParen);
            const of = this.SUBRULE(this.path);
            this.CONSUME(t.RParen);
            return this.ACTION(() => this.node(callee.start, () => ({ kind: 'call', callee, args: [of] })));
          },
        },
        { ALT: () => this.SUBRULE2(this.path) },
      ],
      ERR_MSG: 'a field’s path',
    }),
  );

  private root: GrammarRule<Expr> = this.RULE('root', () => {
    const start = this.here();
    return this.OR<Expr>([
      { ALT: () => this.leaf(this.CONSUME(t.Name), (name) => ({ kind: 'name', name })) },
      { ALT: () => this.leaf(this.CONSUME(t.Dot), () => ({ kind: 'here' })) },
      { ALT: () => this.member(start, { kind: 'here', start, end: start }, this.CONSUME(t.Member)) },
    ]);
  });

  private leaf(token: IToken, make: (text: string) => object): Expr {
    return this.node(token.startOffset, () => make(token.image));
  }

  private atLoop(): boolean {
    const afterName = this.LA(4).tokenType;
    // A comma before the closing parenthesis is only the end of a call's arguments.
    const binds = afterName === k.in || (afterName === t.Comma && this.LA(5).tokenType !== t.RParen);
    return binds && (LOOPS as readonly string[]).includes(this.LA(1).image);
  }

  private primary: GrammarRule<Expr> = this.RULE('primary', () => {
    const start = this.here();
    return this.OR<Expr>({
      DEF: [
        { GATE: () => this.atLoop(), ALT: () => this.SUBRULE(this.loop) },
        { ALT: () => this.SUBRULE(this.root) },
        { ALT: () => this.leaf(this.CONSUME(t.Int), (text) => ({ kind: 'int', text })) },
        { ALT: () => this.leaf(this.CONSUME(t.Duration), (text) => ({ kind: 'duration', text })) },
        { ALT: () => this.leaf(this.CONSUME(k.true), () => ({ kind: 'bool', value: true })) },
        { ALT: () => this.leaf(this.CONSUME(k.false), () => ({ kind: 'bool', value: false })) },
        { ALT: () => this.SUBRULE(this.string) },
        {
          ALT: () => {
            this.CONSUME(t.LBracket);
            const items = this.SUBRULE(this.expressions);
            this.CONSUME(t.RBracket);
            return this.node(start, () => ({ kind: 'list', items }));
          },
        },
        {
          ALT: () => {
            this.CONSUME(t.LBrace);
            const entries = this.SUBRULE(this.entries);
            this.CONSUME(t.RBrace);
            return this.node(start, () => ({ kind: 'object', entries }));
          },
        },
        {
          ALT: () => {
            this.CONSUME(t.LParen);
            const inner = this.SUBRULE(this.expression);
            this.CONSUME(t.RParen);
            return inner;
          },
        },
      ],
      ERR_MSG: 'a value',
    });
  });

  private loop: GrammarRule<Expr> = this.RULE('loop', () => {
    const name = this.CONSUME(t.Name);
    this.CONSUME(t.LParen);
    const binding = this.SUBRULE(this.binding);
    this.CONSUME(t.Colon);
    const body = this.SUBRULE(this.expression);
    this.CONSUME(t.RParen);
    return this.node(name.startOffset, () => ({ kind: 'loop', name: name.image as LoopName, binding, body }));
  });

  binding: GrammarRule<Binding> = this.RULE('binding', () => {
    const first = this.name(this.CONSUME(t.Name));
    const second = this.OPTION(() => {
      this.CONSUME(t.Comma);
      return this.name(this.CONSUME2(t.Name));
    });
    this.CONSUME(k.in);
    const source = this.SUBRULE(this.expression);
    return this.ACTION(() => this.spanned(first.start, { key: second && first, item: second ?? first, source }));
  });

  protected string: GrammarRule<Expr> = this.RULE('string', () => {
    const start = this.here();
    const parts: (string | Expr)[] = [];
    return this.OR<Expr>({
      DEF: [
        {
          ALT: () => {
            this.CONSUME(t.OpenQuote);
            this.MANY(() =>
              this.OR2([
                { ALT: () => parts.push(unescape(this.CONSUME(t.Text).image)) },
                {
                  ALT: () => {
                    this.CONSUME(t.LBrace);
                    parts.push(this.SUBRULE(this.expression));
                    this.CONSUME(t.RBrace);
                  },
                },
              ]),
            );
            this.CONSUME(t.CloseQuote);
            return this.node(start, () => ({ kind: 'string', parts, raw: false }));
          },
        },
        {
          ALT: () =>
            this.leaf(this.CONSUME(t.RawString), (text) => ({ kind: 'string', parts: [text.slice(1, -1)], raw: true })),
        },
      ],
      ERR_MSG: 'a string',
    });
  });

  /** A string that is known before anything runs. */
  protected plainString: GrammarRule<Name> = this.RULE('plainString', () => {
    const expr = this.SUBRULE(this.string);
    return this.ACTION(() => {
      const [hole] = childrenOf(expr);
      if (hole) throw new SyntaxFault('this string cannot hold a `{…}`', hole, 'write `\\{` for a brace');
      const { parts, start, end } = expr as Expr & { parts: string[] };
      return { text: parts.join(''), start, end };
    });
  });

  private entry: GrammarRule<Entry> = this.RULE('entry', () => {
    const key = this.OR([
      { ALT: () => this.name(this.CONSUME(t.Word)) },
      { ALT: () => this.SUBRULE(this.plainString) },
    ]);
    this.CONSUME(t.Colon);
    const value = this.SUBRULE(this.expression);
    return this.ACTION(() => this.spanned(key.start, { key, value }));
  });

  private expressions = this.commaList('expressions', () => this.expression);
  protected entries = this.commaList('entries', () => this.entry);
}

function calleeOf(expr: Expr, open: IToken): Name {
  const text = dottedName(expr);
  if (text) return { text, start: expr.start, end: expr.end };
  throw new SyntaxFault(
    'only a function can be called',
    spanOf(open),
    'write `function(value)`, not `value.function()`',
  );
}
