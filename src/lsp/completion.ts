/** What may be typed at a place: fields, facts, names and functions. */
import uniqBy from 'lodash/uniqBy.js';
import { type CompletionItem, CompletionItemKind as Kind } from 'vscode-languageserver';
import { SOFT_STATEMENT_WORDS, STATEMENT_WORDS } from '../../grammar/tokens.js';
import { LOOPS } from '../../grammar/tree.js';
import { FUNCTIONS, OBJECT_FORMS, SPECIAL_FORMS } from '../language/functions.js';
import { formatType, type Type } from '../language/types.js';
import { type Cursor, signaturesOf, termsOf } from './symbols.js';

const CLOSERS: Record<string, string> = { '(': ')', '[': ']' };

/** Half a path is a syntax error. This finishes the line, so that the checker gives a type to what is there. */
export function finished(text: string, offset: number): string {
  const [before, after] = [text.slice(0, offset), text.slice(offset)];
  const open: string[] = [];
  const line = /^[ \t]*(\r?\n|$)/.test(after) ? before.slice(before.lastIndexOf('\n') + 1) : '';
  for (const letter of line) {
    if (letter === open[0]) open.shift();
    else if (CLOSERS[letter]) open.unshift(CLOSERS[letter]);
  }
  return `${before}x${open.join('')}${after}`;
}

const typed = (kind: Kind) => (each: { name: string; type: Type; doc?: string }) => ({
  label: each.name,
  kind,
  detail: formatType(each.type),
  documentation: each.doc,
});

const words = (kind: Kind, labels: Iterable<string>) => [...labels].map((label) => ({ label, kind }));

/** The cursor is in a `finished` text. */
export function completionsAt(cursor: Cursor): CompletionItem[] {
  const { program, checker, source, offset } = cursor;
  const before = program.sources[source]!.text.slice(0, offset);
  const path = /[\w.]*$/.exec(before)![0];
  const prefix = path.slice(0, path.lastIndexOf('.') + 1);
  const blocks = checker.outline.blocks.filter((block) => block.source === source);
  const qualified = [...checker.outline.qualified.keys(), ...checker.outline.mixins.keys()]
    .filter((name) => name.startsWith(prefix))
    .map((name) => name.slice(prefix.length).split('.')[0]!);

  if (prefix === 'facts.') return program.facts.map(typed(Kind.Property));
  if (prefix === 'images.')
    return words(Kind.Constant, new Set(program.resources.flatMap(({ images }) => images.map(({ name }) => name))));
  if (prefix) {
    const dot = offset - path.length + prefix.length - 1;
    const [, type] = termsOf(cursor).findLast(([{ site }, { kind }]) => site[2] === dot && kind === 'object') ?? [];
    return type?.kind === 'object' ? type.fields.map(typed(Kind.Field)) : words(Kind.Variable, new Set(qualified));
  }
  if (/(^|\n)[ \t]*\w*$/.test(before) && blocks.length > 0)
    return words(Kind.Keyword, [
      ...STATEMENT_WORDS,
      ...SOFT_STATEMENT_WORDS,
      'when',
      'on',
      'message',
      'help',
      'because',
    ]);
  const functions = (Object.keys(FUNCTIONS) as (keyof typeof FUNCTIONS)[]).map((label) => ({
    label,
    kind: Kind.Function,
    detail: signaturesOf(label).join('\n'),
  }));
  const names = blocks.flatMap(({ names, root, each }) => [root, ...names.keys(), ...(each ? [each.item.text] : [])]);
  return uniqBy(
    [
      ...words(Kind.Variable, [...names, 'facts']),
      ...functions,
      ...words(Kind.Function, [...SPECIAL_FORMS, ...OBJECT_FORMS, ...LOOPS]),
      ...words(Kind.Module, qualified),
    ],
    'label',
  );
}
