/** The layout of a file and its statements. */
import { builders } from 'prettier/doc';
import { match } from 'ts-pattern';
import type { Action, Clause, Expr, Header, RuleFile, Span } from '../../../grammar/tree.js';
import type { Statement, StatementOf, Step } from '../../../grammar/tree.js';
import type { Doc } from './comments.js';
import { ExpressionLayout, quoted } from './format-expressions.js';

const { group, hardline, ifBreak, indent, line } = builders;

export class FileLayout extends ExpressionLayout {
  file({ header, statements }: RuleFile): Doc {
    const head = this.lines([header], 0, (each) => this.header(each));
    const body = this.lines(statements, Infinity, (each) => this.statement(each));
    return [head, hardline, body.length > 0 ? [hardline, body, hardline] : ''];
  }

  /** One below the other, among the comments up to `end`, and with a blank line wherever the author left any. */
  private lines<T extends Span>(items: T[], end: number, layOut: (item: T) => Doc): Doc[] {
    const docs: Doc[] = [];
    let last: Span | undefined;
    const add = (span: Span, doc: Doc) => {
      docs.push(last ? [hardline, this.comments.apart(last, span) ? hardline : ''] : '', doc);
      last = span;
    };
    const addComments = (offset: number) => this.comments.before(offset).forEach((each) => add(each, each.text));
    for (const item of items) {
      addComments(item.start);
      add(item, [layOut(item), this.comments.beside(item.end)]);
    }
    addComments(end);
    return docs;
  }

  /** A new line for what starts at the offset, after the comment that ends this one. */
  private newLine(offset: number): Doc {
    return [this.comments.endOfLine(offset), hardline, this.comments.above(offset)];
  }

  private header({ kind, name, parameters, resource, at, when }: Header): Doc {
    return [
      `${kind} ${name.text}`,
      parameters.length > 0 ? this.parameters('()', parameters) : '',
      resource ? ` for ${resource.text}` : '',
      indent([
        at ? [this.newLine(at.start), 'at ', this.expression(at)] : '',
        when ? [this.newLine(when.start), this.introduced('when', when)] : '',
      ]),
    ];
  }

  private introduced(word: string, value: Expr): Doc {
    return [word, value.kind === 'if' ? this.ownLine(value) : [' ', indent(this.expression(value))]];
  }

  private clause({ word, value }: Clause): Doc {
    return this.introduced(word, value);
  }

  private statement(statement: Statement): Doc {
    if (statement.kind === 'each') return this.each(statement);
    const head = [statement.kind, ' ', this.head(statement)];
    return [head, indent(statement.clauses.map((clause) => [this.newLine(clause.start), this.clause(clause)]))];
  }

  private head(statement: Exclude<Statement, { kind: 'each' }>): Doc {
    // A condition is indented further than the clauses below it, to tell them apart.
    const condition = (expr: Expr) => [':', indent(this.ownLine(expr))];
    const value = (word: string, expr: Expr) => [
      ` ${word}`,
      statement.clauses.length > 0 ? indent(this.value(expr)) : this.value(expr),
    ];
    return match(statement)
      .returnType<Doc>()
      .with({ kind: 'resource' }, ({ name, properties, end }) => [
        `${name.text} `,
        this.entries('{}', properties, { end, broken: properties.length > 1 }),
      ])
      .with({ kind: 'field' }, ({ path, type, bounds, modifiers }) => [
        [this.expression(path), ': ', this.type(type)],
        bounds ? [' in ', this.expression(bounds.range), bounds.name ? ` named ${bounds.name.text}` : ''] : '',
        modifiers.map(({ word, name }) => [
          ` ${word}`,
          name ? [' ', word === 'separated by' ? quoted(name.text) : name.text] : '',
        ]),
      ])
      .with({ kind: 'fact' }, ({ name, type, fallback, assumed }) => [
        [name.text, ': ', this.type(type)],
        fallback ? value(assumed ? 'assume' : '=', fallback) : '',
      ])
      .with({ kind: 'let' }, { kind: 'supply' }, { kind: 'image' }, (each) => [each.name.text, value('=', each.value)])
      .with({ kind: 'def' }, (each) => [
        [each.name.text, this.parameters('()', each.parameters), ' ='],
        each.value.kind === 'object' ? this.value(each.value) : this.ownLine(each.value),
      ])
      .with({ kind: 'default' }, { kind: 'carry' }, { kind: 'normalize' }, { kind: 'override' }, (each) => [
        this.expression(each.path),
        value(each.kind === 'carry' ? 'else' : '=', each.value),
      ])
      .with({ kind: 'require' }, { kind: 'warn' }, (each) => [each.name.text, condition(each.condition)])
      .with({ kind: 'guard' }, (each) => [
        each.name.text,
        ' on ',
        this.expression(each.path),
        condition(each.condition),
      ])
      .with({ kind: 'mutable', below: true }, ({ path }) => [path.kind === 'here' ? '' : this.expression(path), '.*'])
      .with({ kind: 'freeze' }, { kind: 'mutable' }, ({ path }) => this.expression(path))
      .with({ kind: 'disruptive' }, ({ path, name }) => [this.expression(path), name ? ` named ${name.text}` : ''])
      .with({ kind: 'claim' }, (each) => [
        [each.role.text, value('=', each.value)],
        each.details ? indent([this.newLine(each.details.start), this.introduced('with', each.details)]) : '',
      ])
      .with({ kind: 'forbid' }, ({ rule }) => `waiving ${rule.text}`)
      .with({ kind: 'waive' }, ({ rule }) => rule.text)
      .with({ kind: 'deploy' }, { kind: 'patch' }, ({ folder }) => quoted(folder.text))
      .with({ kind: 'include' }, (each) => this.include(each))
      .with({ kind: 'copy' }, ({ path, target, resource }) => [
        [this.expression(path), ' to ', this.expression(target)],
        ` in ${resource.text}`,
      ])
      .with({ kind: 'route' }, (each) => [
        [each.name.text, condition(each.condition)],
        this.actions(each.before),
        indent(each.steps.map((step) => [this.newLine(step.start), this.step(step)])),
      ])
      .exhaustive();
  }

  private each({ binding, clauses, body, end }: StatementOf<'each'>): Doc {
    const head = ['each ', this.binding(binding)];
    const conditions = clauses.map((clause) => [line, this.clause(clause)]);
    const opening = conditions.length > 0 ? group([head, indent(conditions), line, '{']) : [head, ' {'];
    const beside = this.comments.endOfLine(body[0]?.start ?? end);
    const inner = this.lines(body, end, (each) => this.statement(each));
    return [opening, beside, inner.length > 0 ? indent([hardline, inner]) : '', hardline, '}'];
  }

  /** If the line is too long, `as` and `at` move to their own line before the arguments are wrapped. */
  private include({ mixin, args, as, at }: StatementOf<'include'>): Doc {
    const id = Symbol('arguments');
    const call = [mixin.text, args.length > 0 ? this.entries('()', args, { id }) : ''];
    const place = [as ? `as ${as.text}` : '', as && at ? ' ' : '', at ? ['at ', this.expression(at)] : ''];
    const gap = args.length > 0 ? ifBreak(' ', indent(line), { groupId: id }) : ' ';
    return as || at ? group([call, gap, place]) : call;
  }

  private step({ title, actions }: Step): Doc {
    return [this.introduced('step', title), this.actions(actions)];
  }

  private actions(actions: Action[]): Doc {
    return indent(actions.map((action) => [this.newLine(action.start), this.action(action)]));
  }

  private wait({ value, when, until }: Action & { kind: 'wait' }): Doc {
    const part = (word: string, expr?: Expr) => (expr ? [this.newLine(expr.start), this.introduced(word, expr)] : '');
    const head = this.introduced('wait', value);
    return [head, indent([part('when', when), part('until', until?.condition), part('within', until?.deadline)])];
  }

  private action(action: Action): Doc {
    return match(action)
      .returnType<Doc>()
      .with({ kind: 'set' }, ({ path, value }) => ['set ', this.expression(path), ' =', this.value(value)])
      .with({ kind: 'unset' }, ({ path }) => ['unset ', this.expression(path)])
      .with({ kind: 'drain' }, () => 'drain')
      .with({ kind: 'wait' }, (each) => this.wait(each))
      .with({ kind: 'expect' }, ({ name, value }) => [`expect ${name.text} =`, this.value(value)])
      .exhaustive();
  }
}
