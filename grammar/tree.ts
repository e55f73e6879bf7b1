/** The syntax tree: what the author wrote, before any name is resolved. Every node has a span. */

/** Offsets into one source text; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface Name extends Span {
  text: string;
}

export type BinaryOperator =
  'or' | 'and' | '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in' | '??' | '..' | '+' | '-' | '*' | '/' | '%';

export const LOOPS = ['all', 'any', 'filter', 'map', 'sum', 'count'] as const;
export type LoopName = (typeof LOOPS)[number];

/** `item in source`, or `key, item in source`. */
export interface Binding extends Span {
  key?: Name;
  item: Name;
  source: Expr;
}

export interface Entry extends Span {
  key: Name;
  value: Expr;
}

export type Expr = Span &
  (
    | { kind: 'int' | 'duration'; text: string }
    | { kind: 'bool'; value: boolean }
    | { kind: 'string'; parts: (string | Expr)[]; raw: boolean }
    | { kind: 'list'; items: Expr[] }
    | { kind: 'object'; entries: Entry[] }
    | { kind: 'name'; name: string }
    /** A lone or leading dot, which stands for the ruleset's `at`. */
    | { kind: 'here' }
    | { kind: 'member'; of: Expr; name: Name }
    | { kind: 'index'; of: Expr; index: Expr }
    | { kind: 'call'; callee: Name; args: Expr[] }
    | { kind: 'loop'; name: LoopName; binding: Binding; body: Expr }
    | { kind: 'not' | 'negate'; operand: Expr }
    | { kind: 'binary'; operator: BinaryOperator; left: Expr; right: Expr }
    | { kind: 'if'; condition: Expr; then: Expr; else: Expr }
  );

export type ExprOf<K extends Expr['kind']> = Expr & { kind: K };

export interface Parameter extends Span {
  name: Name;
  optional: boolean;
  type: TypeExpr;
}

export type TypeExpr = Span &
  (
    | { kind: 'named'; name: Name; of?: TypeExpr }
    | { kind: 'enum'; values: Name[] }
    /** `enum(MIXIN.PARAMETER)`. */
    | { kind: 'included'; from: Name }
    | { kind: 'record'; fields: Parameter[] }
  );

/** A word that follows a field's type, such as `required` or `alias oldName`. */
export interface Modifier extends Span {
  word: 'required' | 'open' | 'ignoring case' | 'alias' | 'key' | 'as' | 'separated by';
  name?: Name;
}

/** `in LOW..HIGH` after a field's type, and the name of the rule that checks it. */
export interface Bounds extends Span {
  range: Expr;
  name?: Name;
}

export const CLAUSES = ['when', 'on', 'message', 'help', 'because'] as const;
export type ClauseWord = (typeof CLAUSES)[number];

export interface Clause extends Span {
  word: ClauseWord;
  value: Expr;
}

export type Action = Span &
  (
    | { kind: 'set'; path: Expr; value: Expr }
    | { kind: 'unset'; path: Expr }
    | { kind: 'drain' }
    | { kind: 'wait'; value: Expr; when?: Expr; until?: { condition: Expr; deadline: Expr } }
    | { kind: 'expect'; name: Name; value: Expr }
  );

export interface Step extends Span {
  title: Expr;
  actions: Action[];
}

export type StatementBody =
  | { kind: 'resource'; name: Name; properties: Entry[] }
  | { kind: 'field'; path: Expr; type: TypeExpr; bounds?: Bounds; modifiers: Modifier[] }
  | { kind: 'fact'; name: Name; type: TypeExpr; fallback?: Expr; assumed: boolean }
  | { kind: 'let' | 'supply' | 'image'; name: Name; value: Expr }
  | { kind: 'def'; name: Name; parameters: Parameter[]; value: Expr }
  | { kind: 'default' | 'carry' | 'normalize' | 'override'; path: Expr; value: Expr }
  | { kind: 'require' | 'warn'; name: Name; condition: Expr }
  | { kind: 'freeze'; path: Expr }
  | { kind: 'disruptive'; path: Expr; name?: Name }
  | { kind: 'claim'; role: Name; value: Expr; details?: Expr }
  | { kind: 'guard'; name: Name; path: Expr; condition: Expr }
  | { kind: 'forbid' | 'waive'; rule: Name }
  | { kind: 'mutable'; path: Expr; below: boolean }
  | { kind: 'each'; binding: Binding; body: Statement[] }
  | { kind: 'deploy' | 'patch'; folder: Name }
  | { kind: 'include'; mixin: Name; args: Entry[]; at?: Expr; as?: Name }
  | { kind: 'copy'; path: Expr; resource: Name; target: Expr }
  | { kind: 'route'; name: Name; condition: Expr; before: Action[]; steps: Step[] };

export type Statement = Span & StatementBody & { clauses: Clause[] };
export type StatementOf<K extends Statement['kind']> = Statement & { kind: K };

export interface Header extends Span {
  kind: 'ruleset' | 'mixin';
  name: Name;
  resource?: Name;
  parameters: Parameter[];
  at?: Expr;
  when?: Expr;
}

export interface Comment extends Span {
  /** With its `#` or `##`. */
  text: string;
}

export interface RuleFile {
  header: Header;
  statements: Statement[];
  comments: Comment[];
}

export function childrenOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'string':
      return expr.parts.filter((part) => typeof part !== 'string');
    case 'list':
      return expr.items;
    case 'object':
      return expr.entries.map(({ value }) => value);
    case 'member':
      return [expr.of];
    case 'index':
      return [expr.of, expr.index];
    case 'call':
      return expr.args;
    case 'loop':
      return [expr.binding.source, expr.body];
    case 'not':
    case 'negate':
      return [expr.operand];
    case 'binary':
      return [expr.left, expr.right];
    case 'if':
      return [expr.condition, expr.then, expr.else];
    default:
      return [];
  }
}

/** `a.b.c` as one name, if that is all that the expression is. */
export function dottedName(expr: Expr): string | undefined {
  if (expr.kind === 'name') return expr.name;
  const prefix = expr.kind === 'member' ? dottedName(expr.of) : undefined;
  return prefix && expr.kind === 'member' ? `${prefix}.${expr.name.text}` : undefined;
}

/** The text of a string that has no `{…}` in it. */
export function literalText(expr: Expr): string | undefined {
  return expr.kind === 'string' && expr.parts.every((part) => typeof part === 'string')
    ? expr.parts.join('')
    : undefined;
}
