/** Hands out a file's comments in order, as the layout passes the places where they stood. */
import { builders } from 'prettier/doc';
import type { Comment, Span } from '../../../grammar/tree.js';

const { breakParent, hardline, lineSuffix } = builders;

export type Doc = builders.Doc;

export class Comments {
  /** How many have been handed out. */
  passed = 0;

  constructor(
    private readonly text: string,
    private readonly comments: readonly Comment[],
  ) {}

  /** Takes those that start before an offset. */
  before(offset: number): Comment[] {
    const from = this.passed;
    while ((this.comments[this.passed]?.start ?? Infinity) < offset) this.passed++;
    return this.comments.slice(from, this.passed);
  }

  /** Lines to go above whatever starts at the offset. */
  above(offset: number): Doc {
    return this.before(offset).map(({ text }) => [text, hardline]);
  }

  /** Lines to go below the last item of a bracket that closes at the offset. */
  below(offset: number): Doc[] {
    return this.before(offset).map(({ text }) => [hardline, text]);
  }

  /** The comment that follows on the line where something ends. */
  beside(end: number): Doc {
    const comment = this.comments[this.passed];
    if (!comment || comment.start < end || !/^[ \t,]*$/.test(this.text.slice(end, comment.start))) return '';
    return this.endOfLine(comment.end);
  }

  /** The next comment, if it starts before the offset and shares its line with code. */
  endOfLine(offset: number): Doc {
    const comment = this.comments[this.passed];
    if (!comment || comment.start >= offset) return '';
    if (!this.text.slice(this.text.lastIndexOf('\n', comment.start) + 1, comment.start).trim()) return '';
    this.passed++;
    return [lineSuffix(` ${comment.text}`), breakParent];
  }

  /** Whether the author set two things apart. A comment that trailed code must not become the next statement's comment. */
  apart(above: Span, below: Span): boolean {
    const between = this.text.slice(above.end, Math.max(above.end, below.start));
    return /\n\s*\n/.test(between) || ('text' in above && /\S/.test(between));
  }
}
