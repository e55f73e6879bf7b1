/** Finds a field in the text of a document. Each look-up costs the same however large the document is. */
import sortedIndexBy from 'lodash/sortedIndexBy.js';
import sortedLastIndex from 'lodash/sortedLastIndex.js';
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar } from 'yaml';
import { offsetIn } from '../values/embedded.js';
import { startsWith, type Path } from '../values/json.js';
import { isMergeKey, keyOf, type Document, type Pair } from './documents.js';
import { InputError } from './text.js';
import { scalarValue } from './yaml-scalars.js';

interface Entry {
  key?: ParsedNode;
  value: ParsedNode | null;
}

export interface LineSpan {
  line: number;
  column: number;
  endColumn: number;
}

const pairsByKey = new WeakMap<ParsedNode, Map<string, Pair>>();

/** The pairs that count in a map, merged ones included. */
function pairsOf(document: Document, node: ParsedNode | null | undefined): Map<string, Pair> {
  if (isAlias(node)) return pairsOf(document, document.aliases.get(node));
  if (!isMap(node)) return new Map();
  const merged = ({ value }: Pair) => (isSeq(value) ? value.items.toReversed() : [value]);
  const entriesOf = (pair: Pair): [string, Pair][] =>
    isMergeKey(pair)
      ? merged(pair).flatMap((each) => [...pairsOf(document, each)])
      : [[keyOf(pair, document.aliases), pair]];
  if (!pairsByKey.has(node)) pairsByKey.set(node, new Map(node.items.flatMap(entriesOf)));
  return pairsByKey.get(node)!;
}

function childOf(document: Document, node: ParsedNode | null, key: string | number): Entry | undefined {
  if (isAlias(node)) return childOf(document, document.aliases.get(node) ?? null, key);
  if (typeof key === 'string') return pairsOf(document, node).get(key);
  return isSeq(node) ? node.items[key] && { value: node.items[key] } : undefined;
}

/** The field, or else the nearest one above it that is written. `depth` is how much of the path was found. */
export function findEntry(document: Document, path: Path): Entry & { depth: number } {
  let found: Entry & { depth: number } = { value: document.root, depth: -document.prefix.length };
  for (const key of [...document.prefix, ...path]) {
    const child = childOf(document, found.value, key);
    if (!child) break;
    found = { key: child.key, value: child.value, depth: found.depth + 1 };
  }
  return found;
}

/** By `aliases`, which the documents of one file share. */
const lineStarts = new WeakMap<object, number[]>();

/** The line that holds an offset, and the offsets at which it starts and ends. */
function lineAt({ text, aliases }: Document, offset: number): { line: number; from: number; to: number } {
  if (!lineStarts.has(aliases))
    lineStarts.set(aliases, [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]);
  const starts = lineStarts.get(aliases)!;
  const line = sortedLastIndex(starts, offset);
  return { line, from: starts[line - 1]!, to: (starts[line] ?? text.length + 1) - 1 };
}

/** Finds a word in JSON or YAML inside a string. It counts occurrences, because quoting and indenting change offsets. */
function markInside({ text }: Document, { source, range: [from, to] }: Scalar.Parsed, path: Path) {
  const offset = offsetIn(/^\s*[{[]/.test(source) ? 'json' : 'yaml', source, path);
  const found = offset === undefined ? null : /\w[\w.-]*/.exec(source.slice(offset));
  if (!found) return undefined;
  const [word] = found;
  const earlier = source.slice(0, offset! + found.index).split(word).length;
  const start = from + text.slice(from, to).split(word).slice(0, earlier).join(word).length;
  return start < to ? { start, end: start + word.length } : undefined;
}

function markOf(document: Document, path: Path, markKey: boolean) {
  const { key, value, depth } = findEntry(document, path);
  const inside = isScalar(value) && depth < path.length ? markInside(document, value, path.slice(depth)) : undefined;
  if (inside) return { ...inside, ...lineAt(document, inside.start) };
  const isInline = value && value.range[1] > value.range[0] && value.range[1] <= lineAt(document, value.range[0]).to;
  const [start, end] = (key && (markKey || !isInline || depth < path.length) ? key : (value ?? document.root)).range;
  return { start, end, ...lineAt(document, start) };
}

/** Marks a value that fits its line, or else its key. */
export function spanOf(document: Document, path: Path, markKey: boolean): LineSpan {
  const { start, end, line, from, to } = markOf(document, path, markKey);
  const column = start - from + 1;
  return {
    line: line + (document.firstLine ?? 1) - 1,
    column,
    endColumn: Math.max(column + 1, Math.min(end, to) - from + 1),
  };
}

export const mistakeAt = (document: Document, path: Path, cause: string): InputError =>
  new InputError(document.file, cause, spanOf(document, path, true));

/** How far from the mark a line is quoted. It is more than a snippet shows. */
const REACH = 200;

/** The line of `spanOf`, without its comment. Text is blanked unless `mayShow` knows that it is no secret. */
export function quoteLine(
  document: Document,
  path: Path,
  markKey: boolean,
  mayShow: (path: Path, text: string) => boolean,
): string {
  const { text, root, prefix } = document;
  const mark = markOf(document, path, markKey);
  const [from, to] = [Math.max(mark.from, mark.start - REACH), Math.min(mark.to, mark.start + REACH)];
  let shown = ' '.repeat(from - mark.from);
  let at = from;
  for (const [below, node] of scalarsIn(document, root, [], [from, to])) {
    const scalar = scalarValue(node);
    const isSafe =
      typeof scalar !== 'string' || (startsWith(below, prefix) && mayShow(below.slice(prefix.length), scalar));
    const [first, last] = [Math.max(node.range[0], from), Math.min(node.range[1], to)];
    shown += isSafe ? text.slice(at, last) : `${text.slice(at, first)}${'…'.padEnd(last - first)}`;
    at = last;
  }
  return (shown + text.slice(at, to).replace(/\s+#.*/, '')).trimEnd();
}

function* scalarsIn(
  document: Document,
  node: ParsedNode | null,
  path: Path,
  [from, to]: [number, number],
): Generator<[Path, Scalar.Parsed]> {
  if (!node || node.range[1] <= from || node.range[0] >= to) return;
  if (isScalar(node)) yield [path, node];
  if (!isSeq(node) && !isMap(node)) return;
  const items: (ParsedNode | Pair)[] = node.items;
  const startOf = (item: ParsedNode | Pair | number) =>
    typeof item === 'number' ? item : ('key' in item ? item.key : item).range[0];
  const first = Math.max(0, sortedIndexBy<ParsedNode | Pair | number>(items, from, startOf) - 1);
  for (let at = first; at < items.length && startOf(items[at]!) < to; at++) {
    const item = items[at]!;
    const [key, child] = 'key' in item ? [keyOf(item, document.aliases), item.value] : [at, item];
    yield* scalarsIn(document, child, [...path, key], [from, to]);
  }
}
