/** The blocks that statements stand in, and how names, paths and clauses are looked up from one. */
import type { Expr, Parameter, Span, Statement, StatementOf } from '../../../grammar/tree.js';
import { literalText } from '../../../grammar/tree.js';
import type { Reporter } from '../diagnostics.js';
import type { Justified, Place } from '../program.js';
import type { Site } from '../source.js';
import { ITEM, STATUS, viewOf } from '../types.js';

/** A ruleset's body, an `each` block, or one inclusion of a mixin. */
export interface Block {
  source: number;
  ruleset: string;
  /** What its rules' ids start with. */
  prefix: string;
  resource?: string;
  /** The name that paths start from: `spec`, unless its resource has another `root`. */
  root: string;
  /** The block around it at run time. */
  parent?: Block;
  /**
   * The block whose names it sees. A mixin sees its includer's names only in qualified form; without `as`, they need
   * no prefix.
   */
  lexical?: Block;
  at?: { place: Place; written: Expr; in: Block };
  when?: Expr;
  each?: StatementOf<'each'>['binding'] & { place: Place };
  /** How many `each` blocks enclose its statements. */
  depth: number;
  names: Map<string, Declared>;
}

/** A `let`, a `def`, or an argument of an `include`. */
export interface Declared {
  id: string;
  kind: 'let' | 'def' | 'argument';
  site: Site;
  /** Where its value is written. */
  block: Block;
  value: Expr;
  parameters: Parameter[];
  /** For an argument: the mixin's parameter, and the source that declares it. */
  declared?: { parameter: Parameter; source: number };
}

export interface Located<S extends Statement = Statement> {
  statement: S;
  block: Block;
  ordinal: number;
  doc?: string;
}

export const byRuleset = (a: { ruleset: string }, b: { ruleset: string }): number =>
  Number(a.ruleset > b.ruleset) - Number(a.ruleset < b.ruleset);

export const siteIn = (block: { source: number }, { start, end }: Span): Site => [block.source, start, end];

export const clauseOf = (statement: Statement, word: string): Expr | undefined =>
  statement.clauses.find((clause) => clause.word === word)?.value;

/** The `because` of a statement that overrides or waives another rule. It is shown without a config, so it is plain text. */
export function justificationOf({ statement, block }: Located, reporter: Reporter): Justified | undefined {
  const because = clauseOf(statement, 'because');
  const reason = because && literalText(because);
  if (because && reason === undefined)
    reporter.report(
      'misplaced',
      siteIn(block, because),
      'this reason must be plain text',
      'write it in quotes, with no `{…}`',
    );
  return reason === undefined ? undefined : { site: siteIn(block, statement), reason };
}

export function lookUp<T>(from: Block, find: (block: Block) => T | undefined): T | undefined {
  return find(from) ?? (from.lexical && lookUp(from.lexical, find));
}

/** The field that a path names, by its spelling alone. */
export function placeOf(path: Expr, block: Block): Place | undefined {
  if (path.kind === 'here') return block.at?.place;
  if (path.kind === 'name') {
    if (path.name === block.root) return { pattern: [] };
    const item = lookUp(block, ({ each }) => (each?.item.text === path.name ? each.place : undefined));
    return item ?? (path.name === 'status' ? { pattern: [STATUS] } : undefined);
  }
  if (path.kind !== 'member' && path.kind !== 'index') return undefined;
  const [parent, name] = [placeOf(path.of, block), path.kind === 'member' ? path.name.text : literalText(path.index)];
  return parent && name !== undefined ? { ...parent, pattern: [...parent.pattern, name] } : undefined;
}

/** The place that follows `at`, which may be `json(path)`: the view of that string field. */
export function anchorOf(written: Expr, block: Block): Place | undefined {
  if (written.kind !== 'call') return placeOf(written, block);
  const text = written.callee.text === 'json' ? placeOf(written.args[0]!, block) : undefined;
  const name = text?.pattern.at(-1);
  if (!text || name === undefined || name === ITEM) return undefined;
  return { ...text, pattern: [...text.pattern.slice(0, -1), viewOf(name)] };
}
