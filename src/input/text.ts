/** From a file's bytes to its text, however an editor or a shell saved it. */
import { positionAt } from '../language/source.js';
import { locationOf, printable } from '../values/display.js';

export const INPUT_LIMITS = {
  /** Bytes in one file. The API server takes no larger request. */
  bytes: 3 * 1024 * 1024,
  /** Bytes in a kustomization's build or a folder's file, of which only the objects that matter are parsed. */
  generatedBytes: 256 * 1024 * 1024,
  /** Lines, commas, dashes and opening brackets in one file. Parsing takes its time over these, so they are counted first. */
  marks: 200_000,
  /** Values in one file once its aliases are expanded. A text counts as one more for every 16 characters. */
  values: 500_000,
  /** Levels of nesting. */
  depth: 100,
  /** Files in one folder and below it. */
  files: 10_000,
} as const;

/** Input that cannot be judged at all. Its message quotes no value, since the file may hold a secret. */
export class InputError extends Error {
  override name = 'InputError';

  constructor(file: string, cause: string, position?: { line: number; column: number }) {
    super(printable(`${locationOf({ file, ...position })}: ${cause}`));
  }
}

/** Without a byte order mark, UTF-16 shows by the zero half of its first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : 'utf-8';
}

/** The text, with plain newlines. Bytes that are not text become U+FFFD, which `checkCharacters` refuses. */
export function decode(file: string, bytes: Uint8Array): string {
  if (bytes.length > INPUT_LIMITS.bytes)
    throw new InputError(file, `it is larger than the limit of ${INPUT_LIMITS.bytes / 2 ** 20} MiB`);
  // Files that were joined with `cat` have a mark at the start of each.
  return new TextDecoder(encodingOf(bytes))
    .decode(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^\uFEFF/gm, '');
}

const STRAY_CHARACTERS: [RegExp, string][] = [
  [/[\0\uFFFD]/, 'this is not UTF-8 or UTF-16 text; save the file as UTF-8'],
  [
    /(?<=^[ -]{0,200}(?:[\w"./-]{1,100}:)?)[\u00a0\u2000-\u200b\u202f\u3000]/m,
    'this is a no-break or other special space, as web pages and word processors write; use a plain space',
  ],
];

export function checkCharacters(file: string, text: string): void {
  if (
    text.length > INPUT_LIMITS.marks &&
    text.split(/[\n,[{]|[-?] /, INPUT_LIMITS.marks + 1).length > INPUT_LIMITS.marks
  )
    throw new InputError(file, `it has more than the limit of ${INPUT_LIMITS.marks} lines, items and brackets`);
  if (!/[^\t\n -~]/.test(text)) return;
  for (const [pattern, cause] of STRAY_CHARACTERS) {
    const at = text.search(pattern);
    if (at >= 0) throw new InputError(file, cause, positionAt(text, at));
  }
  const at = /^\s*\{\s*"/.test(text) ? -1 : text.search(/[\u0085\u2028\u2029]/);
  if (at >= 0)
    throw new InputError(
      file,
      'in YAML, kubectl takes this special character for the end of a line; remove it',
      positionAt(text, at),
    );
}
