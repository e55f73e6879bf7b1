/** Finds a field in the text of a document. */
import { isAlias, isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { positionAt } from '../language/source.js';
import { startsWith, type Path } from '../values/json.js';
import { isMergeKey, keyOf, type Document } from './documents.js';

interface Entry {
  key?: ParsedNode;
  value: ParsedNode | null;
}

export interface LineSpan {
  line: number;
  column: number;
  endColumn: number;
  text: string;
}

function childOf(document: Document, node: ParsedNode | null, key: string | number): Entry | undefined {
  if (isAlias(node)) return childOf(document, document.aliases.get(node) ?? null, key);
  if (isSeq(node) && typeof key === 'number') return node.items[key] && { value: node.items[key] };
  if (!isMap(node)) return undefined;
  const own = node.items.find((pair) => keyOf(pair) === key);
  if (own) return own;
  const merged = node.items.filter(isMergeKey).flatMap(({ value }) => (isSeq(value) ? value.items : [value]));
  return merged.map((each) => childOf(document, each, key)).find(Boolean);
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

/** Marks a value that fits its line, or else its key. Text is blanked unless `mayShow` knows that it is no secret. */
export function spanOf(
  document: Document,
  path: Path,
  markKey: boolean,
  mayShow: (path: Path, text: string) => boolean,
): LineSpan {
  const { text, root, prefix } = document;
  const { key, value, depth } = findEntry(document, path);
  const written = value ? text.slice(value.range[0], value.range[1]) : '';
  const isInline = written !== '' && !written.includes('\n');
  const [start, end] = (key && (markKey || !isInline || depth < path.length) ? key : (value ?? root)).range;

  const { line, column } = positionAt(text, start);
  const from = start - column + 1;
  const to = from + `${text.slice(from)}\n`.indexOf('\n');
  let shown = '';
  let at = from;
  for (const [below, { range, value: scalar }] of scalarsIn(root, [], from, to)) {
    const isSafe =
      typeof scalar !== 'string' || (startsWith(below, prefix) && mayShow(below.slice(prefix.length), scalar));
    const [first, last] = [Math.max(range[0], from), Math.min(range[1], to)];
    shown += isSafe ? text.slice(at, last) : `${text.slice(at, first)}${'…'.padEnd(last - first)}`;
    at = last;
  }
  shown += text.slice(at, to).replace(/\s+#.*/, '');
  return { line, column, endColumn: Math.max(column + 1, Math.min(end, to) - from + 1), text: shown.trimEnd() };
}

function* scalarsIn(
  node: ParsedNode | null,
  path: Path,
  from: number,
  to: number,
): Generator<[Path, { range: ParsedNode['range']; value: unknown }]> {
  if (!node || node.range[1] <= from || node.range[0] >= to) return;
  if (isScalar(node)) yield [path, node];
  if (isSeq(node)) for (const [at, item] of node.items.entries()) yield* scalarsIn(item, [...path, at], from, to);
  if (isMap(node)) for (const pair of node.items) yield* scalarsIn(pair.value, [...path, keyOf(pair)], from, to);
}
