/** The layout of expressions and types. */
import { builders, printer } from 'prettier/doc';
import { match } from 'ts-pattern';
import { LOOPS } from '../../../grammar/tree.js';
import type { Binding, Entry, Expr, ExprOf, Parameter, Span, TypeExpr } from '../../../grammar/tree.js';
import type { Comments, Doc } from './comments.js';

const { fill, group, ifBreak, indent, join, line, softline } = builders;

/** From loosest to tightest, as in the grammar. */
const LEVELS = ['if', 'or', 'and', 'not', '==,!=,<,<=,>,>=,in,not in', '..', '??', '+,-', '*,/,%', 'negate'].map(
  (level) => level.split(','),
);
const levelOf = (word: string) => (LEVELS.findIndex((level) => level.includes(word)) + 1 || Infinity) - 1;
const wordOf = (expr: Expr) => (expr.kind === 'binary' ? expr.operator : expr.kind);
const COMPARISON = levelOf('==');

/** Whether an operand gets parentheses: where the grammar needs them, and where a reader would have to stop and think. */
function isWrapped(operand: Expr, under: string, first = false): boolean {
  const word = wordOf(operand);
  const [inner, outer] = [levelOf(word), levelOf(under)];
  if (inner === outer) return under !== 'not' && !(first && outer !== COMPARISON && under !== '..');
  if (under === '..' && first && operand.kind === 'here') return true;
  const unclear =
    (under === 'or' && word === 'and') ||
    (['not', '..', '??'].includes(under) && operand.kind === 'binary') ||
    (outer === COMPARISON && word === '??');
  return inner < outer || unclear;
}

/** What opens with a bracket stays on the line that introduces it. */
const hugs = ({ kind }: Expr) => ['list', 'object', 'call', 'loop'].includes(kind);
const isLiteral = ({ kind }: Expr) => ['int', 'duration', 'string', 'bool'].includes(kind);

const ESCAPES: Record<string, string> = { '\n': '\\n', '\t': '\\t' };
const escaped = (text: string) => text.replace(/["{\\\n\t]/g, (char) => ESCAPES[char] ?? `\\${char}`);
export const quoted = (text: string): string => `"${escaped(text)}"`;

export const print = (doc: Doc, printWidth: number): string =>
  printer.printDocToString(doc, { printWidth, tabWidth: 2, useTabs: false }).formatted;

interface Brackets {
  /** Where the closing bracket stands, if that is known. */
  end?: number;
  /** Puts as many items on a line as fit. */
  packed?: boolean;
  broken?: boolean;
  id?: symbol;
}

export class ExpressionLayout {
  constructor(protected readonly comments: Comments) {}

  protected expression(expr: Expr): Doc {
    return [this.comments.above(expr.start), this.bare(expr)];
  }

  private bare(expr: Expr): Doc {
    return match(expr)
      .returnType<Doc>()
      .with({ kind: 'int' }, { kind: 'duration' }, ({ text }) => text)
      .with({ kind: 'bool' }, ({ value }) => String(value))
      .with({ kind: 'name' }, ({ name }) => name)
      .with({ kind: 'here' }, () => '.')
      .with({ kind: 'string' }, (each) => this.string(each))
      .with({ kind: 'list' }, ({ items, end }) =>
        this.bracketed('[]', items, (item) => this.item(item), { end, packed: items.every(isLiteral) }),
      )
      .with({ kind: 'object' }, ({ entries, end }) => this.entries('{}', entries, { end }))
      .with({ kind: 'member' }, ({ of, name }) => [of.kind === 'here' ? '' : this.subject(of), '.', name.text])
      .with({ kind: 'index' }, ({ of, index }) => [this.subject(of), '[', this.expression(index), ']'])
      .with({ kind: 'call' }, (each) => this.call(each))
      .with({ kind: 'loop' }, ({ name, binding, body }) =>
        group([
          name,
          '(',
          indent([group([softline, this.binding(binding), ':']), line, this.expression(body)]),
          softline,
          ')',
        ]),
      )
      .with({ kind: 'not' }, ({ operand }) => ['not ', this.operand(operand, 'not')])
      .with({ kind: 'negate' }, ({ operand }) => ['-', this.operand(operand, 'negate')])
      .with({ kind: 'binary' }, (each) => this.binary(each))
      .with({ kind: 'if' }, (each) => group(this.branches(each)))
      .exhaustive();
  }

  /** A string ends on its own line, so nothing in it may break. */
  private string({ parts, raw }: ExprOf<'string'>): string {
    const text = parts.map((part) => {
      if (typeof part !== 'string') return `{${print(this.bare(part), Number.MAX_SAFE_INTEGER)}}`;
      return raw ? part : escaped(part);
    });
    return raw ? `'${text.join('')}'` : `"${text.join('')}"`;
  }

  private wrapped(expr: Expr): Doc {
    return group(['(', indent([softline, this.expression(expr)]), softline, ')']);
  }

  private operand(expr: Expr, under: string, first = false): Doc {
    return isWrapped(expr, under, first) ? this.wrapped(expr) : this.expression(expr);
  }

  private subject(expr: Expr): Doc {
    return levelOf(wordOf(expr)) < Infinity ? this.wrapped(expr) : this.expression(expr);
  }

  private call({ callee, args, end }: ExprOf<'call'>): Doc {
    const [first] = args;
    // Without parentheses of its own, such an argument would be read as the head of a loop.
    const misleads = LOOPS.some((name) => name === callee.text) && first && (args[1] || wordOf(first) === 'in');
    if (first && args.length === 1 && hugs(first)) return [callee.text, '(', this.expression(first), ')'];
    const argument = (arg: Expr) => (misleads && arg === first ? this.wrapped(arg) : this.item(arg));
    return [callee.text, this.bracketed('()', args, argument, { end })];
  }

  /** A run of operators of one level breaks before each of them. */
  private binary(expr: ExprOf<'binary'>): Doc {
    const { operator } = expr;
    const links = [expr];
    for (let { left } = expr; left.kind === 'binary'; { left } = left) {
      if (levelOf(left.operator) !== levelOf(operator) || isWrapped(left, operator, true)) break;
      links.unshift(left);
    }
    const first = this.operand(links[0]!.left, operator, true);
    if (operator === '..') return [first, '..', this.operand(expr.right, operator)];
    if (levelOf(operator) === COMPARISON) return [first, ` ${operator} `, this.operand(expr.right, operator)];
    const rest = links.map(({ left, operator, right }) => [
      this.comments.beside(left.end),
      line,
      this.comments.above(right.start),
      `${operator} `,
      this.operand(right, operator),
    ]);
    return group([first, rest]);
  }

  private branches({ condition, then, else: otherwise }: ExprOf<'if'>): Doc {
    const outcome = (expr: Expr) => indent([line, expr.kind === 'if' ? this.wrapped(expr) : this.expression(expr)]);
    return [
      group(['if ', indent(indent(this.expression(condition))), ' then', outcome(then)]),
      this.comments.beside(then.end),
      line,
      this.comments.above(otherwise.start),
      otherwise.kind === 'if' ? ['else ', this.branches(otherwise)] : group(['else', outcome(otherwise)]),
    ];
  }

  /** An item's later lines are indented, so that they do not look like items. */
  private item(expr: Expr): Doc {
    const isChain = expr.kind === 'binary' && levelOf(expr.operator) !== COMPARISON;
    return isChain ? indent(this.expression(expr)) : this.expression(expr);
  }

  protected binding({ key, item, source }: Binding): Doc {
    return [key ? `${key.text}, ` : '', item.text, ' in ', this.item(source)];
  }

  /** What follows `=` or `:`. */
  protected value(expr: Expr): Doc {
    return hugs(expr) || isLiteral(expr) ? [' ', this.expression(expr)] : this.ownLine(expr);
  }

  /** On the same line if all of it fits, and otherwise below. */
  protected ownLine(expr: Expr): Doc {
    return group(indent([line, this.expression(expr)]));
  }

  protected entries(brackets: string, entries: Entry[], options?: Brackets): Doc {
    const keyOf = (text: string) => (/^[A-Za-z_]\w*$/.test(text) ? text : quoted(text));
    return this.bracketed(brackets, entries, ({ key, value }) => [keyOf(key.text), ':', this.value(value)], options);
  }

  protected parameters(brackets: string, parameters: Parameter[], options?: Brackets): Doc {
    const parameter = ({ name, optional, type }: Parameter) => [name.text, optional ? '?: ' : ': ', this.type(type)];
    return this.bracketed(brackets, parameters, parameter, options);
  }

  protected type(type: TypeExpr): Doc {
    const { end } = type;
    if (type.kind === 'record') return this.parameters('{}', type.fields, { end });
    if (type.kind === 'named') return [type.name.text, type.of ? ['<', this.type(type.of), '>'] : ''];
    if (type.kind === 'included') return `enum(${type.from.text})`;
    return ['enum', this.bracketed('()', type.values, ({ text }) => quoted(text), { end, packed: true })];
  }

  private bracketed<T extends Span>(
    [open = '', close = '']: string,
    items: T[],
    layOut: (item: T) => Doc,
    { end = 0, packed, broken, id }: Brackets = {},
  ): Doc {
    const { comments } = this;
    const passed = comments.passed;
    const docs = items.map((item, at) => [
      comments.above(item.start),
      layOut(item),
      at < items.length - 1 ? ',' : '',
      comments.beside(item.end),
    ]);
    const below = comments.below(end);
    if (docs.length + below.length === 0) return open + close;
    const lines = join(line, docs);
    const body =
      docs.length > 0 ? [softline, packed && comments.passed === passed ? fill(lines) : lines, ifBreak(',')] : '';
    return group([open, indent([body, below]), softline, close], { shouldBreak: broken, id });
  }
}
