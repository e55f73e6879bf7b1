/** Records what could not be expanded. change/unjudged.ts decides what that means for the verdict. */
import type { Document, Written } from '../input/documents.js';
import { spanOf } from '../input/positions.js';
import { InputError } from '../input/text.js';
import type { Gap } from '../input/units.js';
import { follow } from './origins.js';
import { MissingProgram, Unexpanded } from './programs.js';

/** What an expander gives. */
export interface Contents {
  documents: Document[];
  gaps: Gap[];
}

export const joined = (all: readonly Contents[]): Contents => ({
  documents: all.flatMap(({ documents }) => documents),
  gaps: all.flatMap(({ gaps }) => gaps),
});

/** `place` is a field, or the name of a file. */
export function gapAt(place: Written | string, gap: Omit<Gap, 'file' | 'line'>): Gap {
  if (typeof place === 'string') return { ...gap, file: place };
  const written = follow(place);
  const line = written && spanOf(written.document, written.path, true).line;
  return { ...gap, file: (written ?? place).document.file, line };
}

/** Any other error is a fault in netrule, and is thrown again. */
export function gapFrom(error: unknown, place: Written | string, gap: Pick<Gap, 'severity' | 'what' | 'content'>): Gap {
  if (!(error instanceof Unexpanded || error instanceof InputError)) throw error;
  const cure = error instanceof Unexpanded ? error.cure : undefined;
  return gapAt(place, { ...gap, cause: error.message, cure, lacksProgram: error instanceof MissingProgram });
}
