/** Findings in one line each, as conditions and Events carry them. */
import type { Change } from '../change/guarded.js';
import { type KnownObject, metadataOf } from '../change/identity.js';
import { belowSpec, ownerOf, type Judgement, type PartFinding } from '../change/judge.js';
import type { Decision, Finding } from '../engine/decision.js';
import { formatIn } from '../engine/prepared.js';
import type { Resource } from '../language/program.js';
import { printable, showValue } from '../values/display.js';
import { keysOf } from '../values/edits.js';
import type { JsonObject } from '../values/json.js';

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

/** `network.config cluster`, as kubectl takes it. */
export const kubectlName = ({ kind, group, singleton }: Resource): string =>
  `${kind.toLowerCase()}.${group.split('.')[0]} ${singleton}`;

/** A finding in one line that names the object to edit: for a copied field, that is the source. */
export function describeFinding(judgement: Judgement, finding: PartFinding): string {
  const { target, sources } = judgement;
  const part = sources.find(({ resource }) => resource.name === finding.resource) ?? target;
  const field = part === target && belowSpec(target.resource, finding);
  if (!field) return `${kubectlName(part.resource)}: ${summarize(finding)}`;
  const { part: owner, path } = ownerOf(judgement, field);
  return `${kubectlName(owner.resource)}: ${summarize({ ...finding, path: formatIn(owner.resource, path) })}`;
}

/** `IPAddressPool metallb-system/lan`. */
export function describeObject(object: KnownObject): string {
  const { namespace, name } = metadataOf(object);
  return `${object.resource.kind} ${[namespace, name].filter((part) => typeof part === 'string').join('/')}`.trim();
}

/** `Node heron lost the label rack`. */
export function describeCause({ now, was }: Change): string {
  if (!now || !was) return `${describeObject((now ?? was)!)} was ${now ? 'added' : 'removed'}`;
  const [before, after] = [was, now].map((each) => (metadataOf(each).labels ?? {}) as JsonObject) as [
    JsonObject,
    JsonObject,
  ];
  const labels = keysOf(before, after).filter((key) => before[key] !== after[key]);
  const verb = labels.every((key) => after[key] === undefined) ? 'lost' : 'changed';
  const what = labels.length > 0 ? `${verb} the label ${labels.slice(0, 3).join(', ')}` : 'was changed';
  return `${describeObject(now)} ${what}`;
}
