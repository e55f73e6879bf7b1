import type { Decision, Finding } from '../engine/decision.js';
import { summarize } from './summary.js';

/** How many lines a condition or a burst of Events may have. */
export const MOST_LISTED = 10;

/** The first lines, and a count of the rest. */
export function listSome(lines: string[], whereToSeeAll = ''): string {
  const rest = lines.length - MOST_LISTED;
  return [...lines.slice(0, MOST_LISTED), ...(rest > 0 ? [`and ${rest} more${whereToSeeAll}`] : [])].join('\n');
}

/** A decision's findings of one severity, as the message of a condition. Empty when there are none. */
export const describeFindings = ({ findings }: Decision, severity: Finding['severity'] = 'error'): string =>
  listSome(findings.filter((finding) => finding.severity === severity).map(summarize));
