/** JSON and YAML documents that are held in a string. */
import { findNodeAtLocation, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Json, Path } from './json.js';

export type DocumentFormat = 'json' | 'yaml';

/** It never quotes the text, which may hold a secret. */
export interface SyntaxMistake {
  cause: string;
  offset: number;
}

export type Embedded = { value: Json; mistake?: undefined } | { value?: undefined; mistake: SyntaxMistake };

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'expected a quoted key',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected `:`',
  CommaExpected: 'expected `,` or the closing bracket',
  CloseBraceExpected: 'expected `,` or the closing bracket',
  CloseBracketExpected: 'expected `,` or the closing bracket',
  EndOfFileExpected: 'expected the end',
  InvalidCommentToken: 'a comment, which JSON does not allow',
  InvalidSymbol: 'text that is not in double quotes',
  UnexpectedEndOfString: 'a string that is not closed',
};

/** Node's own messages differ between its versions, and quote the text. */
function jsonMistake(text: string): SyntaxMistake {
  let found: SyntaxMistake | undefined;
  let comma = -1;
  const onError = (code: number, offset: number) => {
    const isTrailing = comma >= 0 && /^,\s*[\]}]$/.test(text.slice(comma, offset + 1));
    found ??= isTrailing
      ? { cause: 'a comma with nothing after it', offset: comma }
      : { cause: CAUSES[printParseErrorCode(code)] ?? 'a malformed string or number', offset };
  };
  const onSeparator = (separator: string, offset: number) => void (comma = separator === ',' ? offset : -1);
  try {
    visit(text, { onError, onSeparator }, { disallowComments: true });
  } catch {
    found ??= { cause: 'too many levels of nesting', offset: 0 };
  }
  return found ?? { cause: 'expected a value', offset: 0 };
}

/** As Kubernetes components read their files: YAML 1.1, in which the last of two equal keys counts. */
export const yamlOf = (text: string) => parseDocument(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' });

export function parseEmbedded(format: DocumentFormat, text: string): Embedded {
  try {
    if (format === 'json') return { value: JSON.parse(text) as Json };
    const document = yamlOf(text);
    const [error] = document.errors;
    if (!error) return { value: document.toJS() as Json };
    return { mistake: { cause: error.code.toLowerCase().replaceAll('_', ' '), offset: error.pos[0] } };
  } catch {
    return { mistake: format === 'json' ? jsonMistake(text) : { cause: 'an alias that cannot be used', offset: 0 } };
  }
}

const sameKey = (written: unknown, key: string | number) => String(written).toLowerCase() === `${key}`.toLowerCase();

/** The offset of a field's key or an item, or else of the nearest one above it that is written. */
export function offsetIn(format: DocumentFormat, text: string, path: Path): number | undefined {
  let offset: number | undefined;
  if (format === 'json') {
    let node = parseTree(text);
    for (const key of path) {
      const entry =
        node?.type === 'object'
          ? node.children?.findLast((each) => sameKey(each.children?.[0]?.value, key))
          : undefined;
      node = entry ? entry.children?.[1] : node && findNodeAtLocation(node, [key]);
      offset = (entry ?? node)?.offset ?? offset;
    }
    return offset;
  }
  let node: unknown = yamlOf(text).contents;
  for (const key of path) {
    const entry = isMap(node) ? node.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : entry?.value;
    const marked = entry?.key ?? node;
    offset = (isNode(marked) ? marked.range?.[0] : undefined) ?? offset;
  }
  return offset;
}
