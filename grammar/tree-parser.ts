/** What the grammar's rules share: spans, limits on nesting, and the shapes that recur. */
import { EmbeddedActionsParser, type IToken, type ParserMethod, type TokenType } from 'chevrotain';
import * as t from './tokens.js';
import { childrenOf, type BinaryOperator, type Expr, type Name, type Span } from './tree.js';

export const MAX_NESTING = 64;

/** A syntax error that is found by code, because the grammar's rules cannot express it. */
export class SyntaxFault extends Error {
  constructor(
    message: string,
    readonly span: Span,
    readonly advice: string,
    readonly code: 'syntax' | 'limit' = 'syntax',
  ) {
    super(message);
  }
}

export const spanOf = (token: IToken): Span => ({
  start: token.startOffset,
  end: token.startOffset + token.image.length,
});
const nameOf = (token: IToken): Name => ({ text: token.image, ...spanOf(token) });
const tooDeep = (span: Span) =>
  new SyntaxFault(`this is nested more than ${MAX_NESTING} deep`, span, 'name its parts with `let`', 'limit');

export type GrammarRule<T> = ParserMethod<[], T>;

export abstract class TreeParser extends EmbeddedActionsParser {
  protected nesting = 0;
  private readonly heights = new WeakMap<Expr, number>();

  /** Gives a node the span from `start` to the last token read. */
  protected spanned<T extends object>(start: number, node: T): T & Span {
    return Object.assign(node, { start, end: spanOf(this.LA(0)).end });
  }

  protected here(): number {
    return this.ACTION(() => this.LA(1).startOffset);
  }

  /** Bounds the parser's own recursion. */
  protected nested<T>(parse: () => T): T {
    this.ACTION(() => {
      if (++this.nesting > MAX_NESTING) throw tooDeep(spanOf(this.LA(1)));
    });
    const result = parse();
    this.ACTION(() => this.nesting--);
    return result;
  }

  /** Bounds the tree's height, which a long chain of operators raises without any recursion here. */
  protected node(start: number, make: () => object): Expr {
    return this.ACTION(() => {
      const expr = this.spanned(start, make()) as Expr;
      const height = 1 + childrenOf(expr).reduce((most, child) => Math.max(most, this.heights.get(child) ?? 1), 0);
      if (height > MAX_NESTING) throw tooDeep(expr);
      this.heights.set(expr, height);
      return expr;
    });
  }

  protected binary(start: number, left: Expr, operator: IToken, right: Expr): Expr {
    return this.node(start, () => ({ kind: 'binary', operator: operator.image as BinaryOperator, left, right }));
  }

  protected chain(name: string, operator: TokenType, operand: () => GrammarRule<Expr>): GrammarRule<Expr> {
    return this.RULE(name, () => {
      const start = this.here();
      let left = this.SUBRULE(operand());
      this.MANY(() => (left = this.binary(start, left, this.CONSUME(operator), this.SUBRULE2(operand()))));
      return left;
    });
  }

  /** Items between commas, with an optional one after the last. */
  protected commaList<T>(name: string, item: () => GrammarRule<T>): GrammarRule<T[]> {
    return this.RULE(name, () => {
      const items: T[] = [];
      this.OPTION(() => {
        items.push(this.SUBRULE(item()));
        this.MANY(() => {
          this.CONSUME(t.Comma);
          items.push(this.SUBRULE2(item()));
        });
        this.OPTION2(() => this.CONSUME2(t.Comma));
      });
      return items;
    });
  }

  protected name(token: IToken): Name {
    return this.ACTION(() => nameOf(token));
  }
}
