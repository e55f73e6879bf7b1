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
