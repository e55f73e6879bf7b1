/** Names what a command was given and did not judge. */
import groupBy from 'lodash/groupBy.js';
import type { Skipped } from '../input/units.js';
import { printable } from '../values/display.js';
import { MOST_LISTED } from './summary.js';

/** One line for each reason. */
export function listSkipped(skipped: readonly Skipped[], most = MOST_LISTED): string[] {
  return Object.entries(groupBy(skipped, ({ why }) => why)).map(([why, group]) => {
    const names = [...new Set(group.map(({ what }) => what))];
    const rest = names.length - most;
    return printable(`${why}: ${names.slice(0, most).join(', ')}${rest > 0 ? `, and ${rest} more` : ''}`);
  });
}

export const drawSkipped = (skipped: readonly Skipped[]): string =>
  skipped.length > 0 ? ['not judged:', ...listSkipped(skipped)].join('\n  ') : '';
