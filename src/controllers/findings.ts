import type { Decision, Finding } from '../engine/decision.js';
import { summarize } from '../explain/summary.js';

const MOST_SHOWN = 10;

/** A decision's findings of one severity, as the message of a condition. Empty when there are none. */
export function describeFindings({ findings }: Decision, severity: Finding['severity'] = 'error'): string {
  const lines = findings.filter((finding) => finding.severity === severity).map(summarize);
  const rest = lines.length - MOST_SHOWN;
  return [...lines.slice(0, MOST_SHOWN), ...(rest > 0 ? [`and ${rest} more`] : [])].join('\n');
}
