/** The grammar of types and parameters. */
import { ExpressionParser } from './expression-parser.js';
import * as t from './tokens.js';
import { keyword as k } from './tokens.js';
import type { GrammarRule } from './tree-parser.js';
import type { Name, Parameter, TypeExpr } from './tree.js';

export abstract class TypeParser extends ExpressionParser {
  protected dottedName: GrammarRule<Name> = this.RULE('dottedName', () => {
    const first = this.CONSUME(t.Name);
    let text = first.image;
    this.MANY(() => (text += this.CONSUME(t.Member).image));
    return this.ACTION(() => this.spanned(first.startOffset, { text }));
  });

  protected type: GrammarRule<TypeExpr> = this.RULE('type', () => {
    const start = this.here();
    const type = this.nested(() =>
      this.OR<object>({
        DEF: [
          { ALT: () => this.SUBRULE(this.enumType) },
          { ALT: () => this.SUBRULE(this.namedType) },
          { ALT: () => this.SUBRULE(this.recordType) },
        ],
        ERR_MSG: 'a type',
      }),
    );
    return this.ACTION(() => this.spanned(start, type) as TypeExpr);
  });

  private enumType = this.RULE('enumType', () => {
    this.CONSUME(k.enum);
    this.CONSUME(t.LParen);
    const type = this.OR<object>([
      { ALT: () => ({ kind: 'included', from: this.SUBRULE(this.dottedName) }) },
      { ALT: () => ({ kind: 'enum', values: this.SUBRULE(this.plainStrings) }) },
    ]);
    this.CONSUME(t.RParen);
    return type;
  });

  private namedType = this.RULE('namedType', () => {
    const name = this.name(this.CONSUME(t.Name));
    const of = this.OPTION(() => {
      this.CONSUME(t.Less);
      const inner = this.SUBRULE(this.type);
      this.CONSUME(t.Greater);
      return inner;
    });
    return { kind: 'named', name, of };
  });

  private recordType = this.RULE('recordType', () => {
    this.CONSUME(t.LBrace);
    const fields = this.SUBRULE(this.parameters);
    this.CONSUME(t.RBrace);
    return { kind: 'record', fields };
  });

  protected signature: GrammarRule<Parameter[]> = this.RULE('signature', () => {
    this.CONSUME(t.LParen);
    const parameters = this.SUBRULE(this.parameters);
    this.CONSUME(t.RParen);
    return parameters;
  });

  private parameter: GrammarRule<Parameter> = this.RULE('parameter', () => {
    const name = this.name(this.CONSUME(t.Word));
    const optional = Boolean(this.OPTION(() => this.CONSUME(t.Question)));
    this.CONSUME(t.Colon);
    const type = this.SUBRULE(this.type);
    return this.ACTION(() => this.spanned(name.start, { name, optional, type }));
  });

  private parameters = this.commaList('parameters', () => this.parameter);
  private plainStrings = this.commaList('plainStrings', () => this.plainString);
}
