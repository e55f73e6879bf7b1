/** The grammar of a rule file. */
import type { IParserErrorMessageProvider, IToken } from 'chevrotain';
import * as t from './tokens.js';
import { keyword as k } from './tokens.js';
import type { GrammarRule } from './tree-parser.js';
import { CLAUSES } from './tree.js';
import type { Action, Bounds, Clause, ClauseWord, Header, Modifier } from './tree.js';
import type { Statement, StatementBody, Step } from './tree.js';
import { TypeParser } from './type-parser.js';

/** Each error says only what was expected; `parse.ts` words the rest. */
const EXPECTED: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => expected.LABEL ?? expected.name,
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? 'something else',
  buildEarlyExitMessage: ({ customUserDescription }) => customUserDescription ?? 'something else',
  buildNotAllInputParsedMessage: () => 'a statement',
};

export class RuleParser extends TypeParser {
  /** `validate` runs Chevrotain's check of the grammar itself, which is slow and is left to a test. */
  constructor(validate = false) {
    super(t.vocabulary, { maxLookahead: 2, skipValidations: !validate, errorMessageProvider: EXPECTED });
    this.performSelfAnalysis();
  }

  load(tokens: IToken[]): this {
    this.input = tokens;
    this.nesting = 0;
    return this;
  }

  file = this.RULE('file', () => ({ header: this.SUBRULE(this.header), statements: this.SUBRULE(this.statements) }));

  private header: GrammarRule<Header> = this.RULE('header', () => {
    const word = this.OR({
      DEF: [{ ALT: () => this.CONSUME(k.ruleset) }, { ALT: () => this.CONSUME(k.mixin) }],
      ERR_MSG: '`ruleset`',
    });
    const name = this.SUBRULE(this.dottedName);
    const parameters = this.OPTION(() => this.SUBRULE(this.signature)) ?? [];
    const resource = this.OPTION2(() => this.CONSUME(k.for) && this.name(this.CONSUME(t.Name)));
    const at = this.OPTION3(() => this.CONSUME(k.at) && this.SUBRULE(this.anchor));
    const when = this.OPTION4(() => this.CONSUME(k.when) && this.SUBRULE(this.expression));
    const kind = word.image as Header['kind'];
    return this.ACTION(() => this.spanned(word.startOffset, { kind, name, parameters, resource, at, when }));
  });

  private statements: GrammarRule<Statement[]> = this.RULE('statements', () => {
    const statements: Statement[] = [];
    this.MANY({ MAX_LOOKAHEAD: 1, DEF: () => statements.push(this.SUBRULE(this.statement)) });
    return statements;
  });

  private statement: GrammarRule<Statement> = this.RULE('statement', () => {
    const start = this.here();
    const clauses: Clause[] = [];
    const body = this.OR<StatementBody>({
      MAX_LOOKAHEAD: 1,
      DEF: [
        { ALT: () => this.SUBRULE(this.each, { ARGS: [clauses] }) },
        ...[this.resource, this.field, this.fact, this.definition, this.function, this.fill, this.carry, this.check]
          .concat([
            this.freeze,
            this.disruptive,
            this.guard,
            this.claim,
            this.mutable,
            this.waiver,
            this.deploy,
            this.include,
            this.copy,
            this.route,
          ])
          .map((rule) => ({ ALT: () => this.SUBRULE(rule) })),
      ],
    });
    this.MANY({ MAX_LOOKAHEAD: 1, DEF: () => clauses.push(this.SUBRULE(this.clause)) });
    return this.ACTION(() => this.spanned(start, { ...body, clauses }));
  });

  private oneOf<W extends keyof typeof k>(...words: W[]): W {
    return this.OR9(words.map((word) => ({ ALT: () => this.CONSUME(k[word]) }))).image as W;
  }

  private clause: GrammarRule<Clause> = this.RULE('clause', () => {
    const start = this.here();
    const word: ClauseWord = this.oneOf(...CLAUSES);
    const value = this.SUBRULE(this.expression);
    return this.ACTION(() => this.spanned(start, { word, value }));
  });

  private resource = this.RULE('resource', (): StatementBody => {
    this.CONSUME(k.resource);
    const name = this.name(this.CONSUME(t.Name));
    this.CONSUME(t.LBrace);
    const properties = this.SUBRULE(this.entries);
    this.CONSUME(t.RBrace);
    return { kind: 'resource', name, properties };
  });

  private field = this.RULE('field', (): StatementBody => {
    this.CONSUME(k.field);
    const path = this.SUBRULE(this.path);
    this.CONSUME(t.Colon);
    const type = this.SUBRULE(this.type);
    const bounds = this.OPTION(() => this.SUBRULE(this.bounds));
    const modifiers: Modifier[] = [];
    this.MANY(() => modifiers.push(this.SUBRULE(this.modifier)));
    return { kind: 'field', path, type, bounds, modifiers };
  });

  private bounds: GrammarRule<Bounds> = this.RULE('bounds', () => {
    const start = this.CONSUME(k.in).startOffset;
    const range = this.SUBRULE(this.expression);
    const name = this.OPTION(() => this.SUBRULE(this.named));
    return this.ACTION(() => this.spanned(start, { range, name }));
  });

  private named = this.RULE('named', () => this.CONSUME(k.named) && this.name(this.CONSUME(t.Word)));

  private modifier: GrammarRule<Modifier> = this.RULE('modifier', () => {
    const start = this.here();
    const modifier = this.OR<Pick<Modifier, 'word' | 'name'>>([
      { ALT: () => ({ word: this.oneOf('required', 'open') }) },
      { ALT: () => this.CONSUME(k.ignoring) && this.CONSUME(k.case) && { word: 'ignoring case' } },
      { ALT: () => this.CONSUME(k.alias) && { word: 'alias', name: this.name(this.CONSUME(t.Word)) } },
      { ALT: () => this.CONSUME(k.key) && { word: 'key', name: this.name(this.CONSUME2(t.Word)) } },
      { ALT: () => this.CONSUME(k.as) && { word: 'as', name: this.name(this.CONSUME(t.Name)) } },
      {
        ALT: () =>
          this.CONSUME(k.separated) &&
          this.CONSUME(k.by) && { word: 'separated by', name: this.SUBRULE(this.plainString) },
      },
    ]);
    return this.ACTION(() => this.spanned(start, modifier));
  });

  private fact = this.RULE('fact', (): StatementBody => {
    this.CONSUME(k.fact);
    const name = this.name(this.CONSUME(t.Word));
    this.CONSUME(t.Colon);
    const type = this.SUBRULE(this.type);
    let assumed = false;
    const fallback = this.OPTION(() => {
      this.OR([{ ALT: () => this.CONSUME(t.Equals) }, { ALT: () => (assumed = Boolean(this.CONSUME(k.assume))) }]);
      return this.SUBRULE(this.expression);
    });
    return { kind: 'fact', name, type, fallback, assumed };
  });

  private definition = this.RULE('definition', (): StatementBody => {
    const kind = this.oneOf('let', 'supply', 'image');
    const name = this.name(this.CONSUME(t.Name));
    this.CONSUME(t.Equals);
    return { kind, name, value: this.SUBRULE(this.expression) };
  });

  private function = this.RULE('function', (): StatementBody => {
    this.CONSUME(k.def);
    const name = this.name(this.CONSUME(t.Name));
    const parameters = this.SUBRULE(this.signature);
    this.CONSUME(t.Equals);
    return { kind: 'def', name, parameters, value: this.SUBRULE(this.expression) };
  });

  private fill = this.RULE('fill', (): StatementBody => {
    const kind = this.oneOf('default', 'normalize', 'override');
    const path = this.SUBRULE(this.path);
    this.CONSUME(t.Equals);
    return { kind, path, value: this.SUBRULE(this.expression) };
  });

  private carry = this.RULE('carry', (): StatementBody => {
    this.CONSUME(k.carry);
    const path = this.SUBRULE(this.path);
    this.CONSUME(k.else);
    return { kind: 'carry', path, value: this.SUBRULE(this.expression) };
  });

  private check = this.RULE('check', (): StatementBody => {
    const kind = this.oneOf('require', 'warn');
    const name = this.name(this.CONSUME(t.Word));
    this.CONSUME(t.Colon);
    return { kind, name, condition: this.SUBRULE(this.expression) };
  });

  private freeze = this.RULE('freeze', (): StatementBody => {
    this.CONSUME(k.freeze);
    return { kind: 'freeze', path: this.SUBRULE(this.path) };
  });

  private disruptive = this.RULE('disruptive', (): StatementBody => {
    this.CONSUME(k.disruptive);
    const path = this.SUBRULE(this.path);
    return { kind: 'disruptive', path, name: this.OPTION(() => this.SUBRULE(this.named)) };
  });

  private claim = this.RULE('claim', (): StatementBody => {
    this.CONSUME(k.claim);
    const role = this.name(this.CONSUME(t.Name));
    const value = this.SUBRULE(this.assigned);
    const details = this.OPTION(() => this.CONSUME(k.with) && this.SUBRULE(this.expression));
    return { kind: 'claim', role, value, details };
  });

  private guard = this.RULE('guard', (): StatementBody => {
    this.CONSUME(k.guard);
    const name = this.name(this.CONSUME(t.Word));
    this.CONSUME(k.on);
    const path = this.SUBRULE(this.path);
    this.CONSUME(t.Colon);
    return { kind: 'guard', name, path, condition: this.SUBRULE(this.expression) };
  });

  private mutable = this.RULE('mutable', (): StatementBody => {
    this.CONSUME(k.mutable);
    const start = this.here();
    return this.OR<StatementBody>({
      DEF: [
        {
          ALT: () =>
            this.CONSUME(t.Below) && { kind: 'mutable', path: { kind: 'here', start, end: start + 1 }, below: true },
        },
        {
          ALT: () => ({
            kind: 'mutable',
            path: this.SUBRULE(this.path),
            below: Boolean(this.OPTION(() => this.CONSUME2(t.Below))),
          }),
        },
      ],
      ERR_MSG: 'a field’s path',
    });
  });

  private waiver = this.RULE('waiver', (): StatementBody => {
    const kind = this.OR<'forbid' | 'waive'>([
      { ALT: () => this.CONSUME(k.forbid) && this.CONSUME(k.waiving) && 'forbid' },
      { ALT: () => this.CONSUME(k.waive) && 'waive' },
    ]);
    return { kind, rule: this.SUBRULE(this.dottedName) };
  });

  private each = this.RULE('each', (clauses: Clause[]): StatementBody => {
    this.CONSUME(k.each);
    const binding = this.SUBRULE(this.binding);
    this.MANY(() => {
      const clause = this.SUBRULE(this.clause);
      this.ACTION(() => clauses.push(clause));
    });
    this.CONSUME(t.LBrace);
    const body = this.nested(() => this.SUBRULE(this.statements));
    this.CONSUME(t.RBrace);
    return { kind: 'each', binding, body };
  });

  private deploy = this.RULE('deploy', (): StatementBody => {
    const kind = this.oneOf('deploy', 'patch');
    return { kind, folder: this.SUBRULE(this.plainString) };
  });

  private include = this.RULE('include', (): StatementBody => {
    this.CONSUME(k.include);
    const mixin = this.SUBRULE(this.dottedName);
    const args = this.OPTION(() => {
      this.CONSUME(t.LParen);
      const entries = this.SUBRULE(this.entries);
      this.CONSUME(t.RParen);
      return entries;
    });
    const as = this.OPTION2(() => this.CONSUME(k.as) && this.name(this.CONSUME(t.Name)));
    const at = this.OPTION3(() => this.CONSUME(k.at) && this.SUBRULE(this.anchor));
    return { kind: 'include', mixin, args: args ?? [], at, as };
  });

  private copy = this.RULE('copy', (): StatementBody => {
    this.CONSUME(k.copy);
    const path = this.SUBRULE(this.path);
    this.CONSUME(k.to);
    const target = this.SUBRULE2(this.path);
    this.CONSUME(k.in);
    return { kind: 'copy', path, target, resource: this.name(this.CONSUME(t.Name)) };
  });

  private route = this.RULE('route', (): StatementBody => {
    this.CONSUME(k.route);
    const name = this.name(this.CONSUME(t.Word));
    this.CONSUME(t.Colon);
    const condition = this.SUBRULE(this.expression);
    const before: Action[] = [];
    this.MANY({ MAX_LOOKAHEAD: 1, DEF: () => before.push(this.SUBRULE(this.action)) });
    const steps: Step[] = [];
    this.AT_LEAST_ONE({ DEF: () => steps.push(this.SUBRULE(this.step)), ERR_MSG: '`step`', MAX_LOOKAHEAD: 1 });
    return { kind: 'route', name, condition, before, steps };
  });

  private step: GrammarRule<Step> = this.RULE('step', () => {
    const start = this.CONSUME(k.step).startOffset;
    const title = this.SUBRULE(this.string);
    const actions: Action[] = [];
    this.MANY({ MAX_LOOKAHEAD: 1, DEF: () => actions.push(this.SUBRULE(this.action)) });
    return this.ACTION(() => this.spanned(start, { title, actions }));
  });

  private assigned = this.RULE('assigned', () => this.CONSUME(t.Equals) && this.SUBRULE(this.expression));

  private action: GrammarRule<Action> = this.RULE('action', () => {
    const start = this.here();
    const action = this.OR<object>({
      MAX_LOOKAHEAD: 1,
      DEF: [
        {
          ALT: () =>
            this.CONSUME(k.set) && { kind: 'set', path: this.SUBRULE(this.path), value: this.SUBRULE(this.assigned) },
        },
        { ALT: () => this.CONSUME(k.unset) && { kind: 'unset', path: this.SUBRULE2(this.path) } },
        { ALT: () => this.CONSUME(k.drain) && { kind: 'drain' } },
        { ALT: () => this.SUBRULE(this.wait) },
        {
          ALT: () =>
            this.CONSUME(k.expect) && {
              kind: 'expect',
              name: this.name(this.CONSUME(t.Name)),
              value: this.SUBRULE2(this.assigned),
            },
        },
      ],
    });
    return this.ACTION(() => this.spanned(start, action) as Action);
  });

  private wait = this.RULE('wait', () => {
    this.CONSUME(k.wait);
    const value = this.SUBRULE(this.expression);
    const when = this.OPTION(() => this.CONSUME(k.when) && this.SUBRULE2(this.expression));
    const until = this.OPTION2(() => ({
      condition: this.CONSUME(k.until) && this.SUBRULE3(this.expression),
      deadline: this.CONSUME(k.within) && this.SUBRULE4(this.expression),
    }));
    return { kind: 'wait', value, when, until };
  });
}
