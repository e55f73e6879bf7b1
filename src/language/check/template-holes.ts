import type { Span } from '../../../grammar/tree.js';

export interface Hole {
  code: string;
  /** Where the code starts in the file. */
  offset: number;
}

/** The offset of the `}}` that closes a hole, passing over strings and braces in its code. */
function endOfHole(text: string, from: number): number | undefined {
  const open: string[] = [];
  for (let at = from; at < text.length; at++) {
    const char = text[at]!;
    const inside = open.at(-1);
    if (inside === "'") {
      if (char === "'") open.pop();
    } else if (inside === '"') {
      if (char === '\\') at++;
      else if (char === '"') open.pop();
      else if (char === '{') open.push(char);
    } else if (`{"'`.includes(char)) open.push(char);
    else if (char === '}' && !open.pop() && text[at + 1] === '}') return at;
  }
  return undefined;
}

/** Splits a YAML scalar's value into text and `${{ … }}` holes. `span` is where the scalar is written in `file`. */
export function splitHoles(value: string, file: string, span: Span): (string | Hole)[] | undefined {
  const pieces: (string | Hole)[] = [];
  let done = 0;
  let inFile = span.start;
  for (let start = value.indexOf('${{'); start >= 0; start = value.indexOf('${{', done)) {
    const end = endOfHole(value, start + 3);
    if (end === undefined) return undefined;
    inFile = Math.max(inFile, file.indexOf('${{', inFile) + 3);
    pieces.push(value.slice(done, start), { code: value.slice(start + 3, end), offset: inFile });
    done = end + 2;
  }
  return [...pieces, value.slice(done)].filter((piece) => piece !== '');
}
