/**
 * kubectl lets a quoted text go on at any indentation, and published CNI configs close theirs at the margin. The YAML
 * library stops there. So such a text is masked, which keeps every offset, and is read by itself.
 */
import { isScalar, parseAllDocuments, parseDocument, visit, type Document, type Scalar } from 'yaml';

// The library parses only the structure. Scalars and merge keys are interpreted as kubectl does.
const OPTIONS = { schema: 'failsafe', merge: false, resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };

/** Each round masks one such text in each document. */
const ROUNDS = 20;

/** Matches up to the closing quote, which must end a line. Otherwise the author probably forgot the quote. */
const QUOTED = /(?:'(?:[^']|'')*'|"(?:[^"\\]|\\[^])*")(?=[ \t]*(?:#.*)?\r?$)/my;

export function parseStructure(original: string): Document.Parsed[] {
  const values = new Map<number, string>();
  let text = original;
  for (let round = 0; ; round++) {
    const documents = parseAllDocuments(text, OPTIONS);
    const before = values.size;
    for (const start of round < ROUNDS ? documents.flatMap(unclosedIn) : []) {
      QUOTED.lastIndex = start;
      const [quoted = ''] = QUOTED.exec(text) ?? [];
      const { contents, errors } = parseDocument(quoted, OPTIONS);
      if (!isScalar(contents) || errors.length > 0) continue;
      values.set(start, contents.value as string);
      text = `${text.slice(0, start)}'${'x'.repeat(quoted.length - 2)}'${text.slice(start + quoted.length)}`;
    }
    if (values.size > before) continue;
    for (const node of values.size > 0 ? documents.flatMap(quotedIn) : [])
      node.value = node.source = values.get(node.range![0]) ?? String(node.value);
    return documents;
  }
}

function quotedIn(document: Document): Scalar[] {
  const found: Scalar[] = [];
  visit(document, { Scalar: (_, node) => void (node.type?.startsWith('QUOTE') && found.push(node)) });
  return found;
}

function unclosedIn(document: Document): number[] {
  const [error] = document.errors;
  const node = error?.code === 'MISSING_CHAR' && quotedIn(document).find(({ range }) => range![1] === error.pos[0]);
  return node ? [node.range![0]] : [];
}
