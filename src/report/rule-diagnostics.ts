/** Faults in rules, templates and test cases, as people read them. */
import type { Diagnostic } from '../language/diagnostics.js';
import type { Annotation } from './annotation.js';
import { drawSnippet } from './snippet.js';

export const annotateDiagnostic = ({ advice, ...rest }: Diagnostic): Annotation => ({
  ...rest,
  notes: [['help', advice]],
});

/** Each block is followed by a blank line. */
export const drawDiagnostics = (diagnostics: readonly Diagnostic[], colour = false): string =>
  diagnostics.map((diagnostic) => `${drawSnippet(annotateDiagnostic(diagnostic), { colour })}\n\n`).join('');
