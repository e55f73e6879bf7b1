/** Draws an annotation as a block with its source line underlined. */
import { type Annotation, type Note } from './annotation.js';
import { locationOf, printable } from '../values/display.js';

const COLOURS = { error: '1;31', warning: '1;33', note: '1;36', good: '1;32', frame: '34', strong: '1' };

export type Paint = (colour: keyof typeof COLOURS, text: string) => string;

export const painter = (colour = false): Paint =>
  colour ? (name, text) => `\x1b[${COLOURS[name]}m${text}\x1b[0m` : (_, text) => text;

/** Of a longer line, such as one-line JSON, only the part around the mark is shown. */
const WIDTH = 120;
const LEAD = 40;

/** The block has no newline at its end. */
export function drawSnippet(annotation: Annotation, { colour = false } = {}): string {
  const { severity, code, message, line, text, label, notes } = annotation;
  const paint = painter(colour);
  const gutter = ' '.repeat(Math.max(2, String(line ?? '').length));
  const lines = [
    `${paint(severity, `${severity}[${printable(code)}]`)}: ${paint('strong', printable(message))}`,
    `${gutter}${paint('frame', '┌─')} ${printable(locationOf(annotation))}`,
  ];
  if (line !== undefined && text !== undefined) {
    const [before, marked, after] = split(text, annotation);
    const mark = `${'^'.repeat(Math.max(1, [...marked].length))}${label ? ` ${printable(label)}` : ''}`;
    lines.push(
      `${paint('frame', `${String(line).padStart(gutter.length)}│`)} ${before}${marked}${after}`.trimEnd(),
      `${gutter}${paint('frame', '│')} ${' '.repeat([...before].length)}${paint(severity, mark)}`,
    );
  } else if (label) lines.push(`${gutter}${paint('frame', '│')} ${paint(severity, printable(label))}`);
  return [...lines, ...drawNotes(notes, gutter, paint)].join('\n');
}

export function drawNotes(notes: readonly Note[], indent: string, paint: Paint): string[] {
  const width = Math.max(0, ...notes.map(([name]) => name.length)) + 1;
  return notes.flatMap(([name, ...texts]) =>
    texts.map((text, at) => {
      const lead = at === 0 ? `${paint('frame', '=')} ${`${name}:`.padEnd(width)}` : ' '.repeat(width + 2);
      return `${indent}${lead} ${printable(text)}`;
    }),
  );
}

function split(text: string, { column = 1, endColumn = column + 1 }: Annotation): [string, string, string] {
  const start = column - 1;
  const from = text.length > WIDTH ? Math.max(0, start - LEAD) : 0;
  const to = from + WIDTH;
  const end = Math.min(endColumn - 1, to);
  const show = (part: string) => printable(part.replaceAll('\t', '  '));
  return [
    `${from > 0 ? '…' : ''}${show(text.slice(from, start))}`,
    show(text.slice(start, end)),
    `${show(text.slice(end, to))}${text.length > to ? '…' : ''}`,
  ];
}
