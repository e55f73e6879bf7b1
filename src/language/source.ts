export interface Source {
  /** As it is shown to people. */
  name: string;
  text: string;
  /** The folder or pack that added it. A built-in file has none. */
  origin?: string;
}

/** A stretch of one source: its index among the program's sources, then offsets, the end being exclusive. */
export type Site = readonly [source: number, start: number, end: number];

/** Lines and columns count from 1. */
export interface Position {
  line: number;
  column: number;
}

export function positionAt(text: string, offset: number): Position {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return { line, column: offset - lineStart + 1 };
}

/** A rule file, or with `template`, its path below `templates/`, a template. */
export interface SourceFile extends Source {
  template?: string;
}
