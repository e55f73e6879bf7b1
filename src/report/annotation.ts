/** A message about a place in a file. Findings and rule diagnostics both become this, and every format draws it. */

export interface Annotation {
  severity: 'error' | 'warning' | 'note';
  code: string;
  message: string;
  file: string;
  /** Lines and columns count from 1. Without a line, it is about the file as a whole. */
  line?: number;
  column?: number;
  /** Exclusive. */
  endColumn?: number;
  /** The source line. Without it, no snippet is drawn. */
  text?: string;
  /** Written after the underline. */
  label?: string;
  /** Drawn as `= help: …`. Several texts stand one below the other. */
  notes: Note[];
}

export type Note = [name: string, ...texts: string[]];

// Control characters, line separators, and the marks that reorder text or hide in it.
// eslint-disable-next-line no-control-regex -- they are what it looks for
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

/** One line that a terminal only shows. The escapes are JSON's, so a line of JSON keeps its meaning. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Indented JSON that is safe on a terminal. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

export const locationOf = ({ file, line, column }: Pick<Annotation, 'file' | 'line' | 'column'>): string =>
  [file, line, line && column].filter(Boolean).join(':');
