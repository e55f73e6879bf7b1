/** Findings in one line each, as conditions and Events carry them. */
import type { Decision, Finding } from '../engine/decision.js';
import { printable, showValue } from '../values/display.js';

/** The rule, the field, its values, the message and the help. */
export function summarize({ rule, path, message, help, change, value, previous }: Finding): string {
  const [now, before] = [showValue(value), showValue(previous)];
  const moved = change || (previous !== undefined && now !== before);
  const values = moved ? ` (${before} -> ${now})` : value === undefined ? '' : ` (${now})`;
  return printable(`[${rule}] ${path}${values}: ${message}${help ? `; help: ${help}` : ''}`);
}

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
