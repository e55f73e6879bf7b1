/** Waivers that an object asks for by annotation. Each lets one change through, and is then used up. */
import type { Finding } from '../engine/decision.js';
import type { Rules } from '../engine/rules.js';
import type { Policy, Resource } from '../language/program.js';
import { parseEmbedded } from '../values/embedded.js';
import { formatPath, getKey, getPath, isObject } from '../values/json.js';
import { nearest } from '../values/spelling.js';

export const WAIVE_ANNOTATION = 'netrule.io/waive';

export const USED_UP = `${WAIVE_ANNOTATION} already named this rule before this edit; remove it there, and add it again with the change`;

/** The id of the judge's own finding on what has been removed. */
export const REMOVED = 'change.removed';

/** An API server that keeps its objects in a CRD may pack their metadata, as JSON, into an annotation that ends so. */
export const PACKED_METADATA = '/metadata';

/** The value of one of netrule's annotations, packed or not. */
export function annotationOf(metadata: unknown, name: string): string | undefined {
  const annotations = getKey(metadata, 'annotations');
  if (!isObject(annotations)) return undefined;
  const packed = Object.entries(annotations)
    .filter(([key, text]) => key.endsWith(PACKED_METADATA) && typeof text === 'string')
    .map(([, text]) => getPath(parseEmbedded('json', text as string).value, ['annotations', name]));
  return [getKey(annotations, name), ...packed].find((value) => typeof value === 'string');
}

/** The source of a pattern for one id in a list of waivers. The admission policies split the list by it too. */
export const WAIVER_PATTERN = '[^\\s,"\\\\]+';

/** The rule ids that an object's annotation lists. */
export const listedWaivers = (metadata: unknown): string[] =>
  annotationOf(metadata, WAIVE_ANNOTATION)?.match(new RegExp(WAIVER_PATTERN, 'g')) ?? [];

/** The waivers that are still good. `baseline` is metadata that lists those that are used up. */
export function addedWaivers(metadata: unknown, baseline: unknown): string[] {
  const used = listedWaivers(baseline);
  return listedWaivers(metadata).filter((id) => !used.includes(id));
}

/**
 * The waivers that are used up once a change is accepted, as the annotations of the next baseline. One that has waived
 * nothing yet stays good, so it can be annotated ahead of a change that cannot carry it.
 */
export function usedWaivers(
  metadata: unknown,
  baseline: unknown,
  decision: { findings: Finding[] },
): Record<string, string> {
  const used = [...listedWaivers(baseline), ...waivedIn(decision)];
  return annotationFor(listedWaivers(metadata).filter((id) => used.includes(id)));
}

const annotationFor = (ids: string[]): Record<string, string> =>
  ids.length > 0 ? { [WAIVE_ANNOTATION]: [...new Set(ids)].join(',') } : {};

/** The annotation that stands for those of several objects, such as a config and its sources. */
export function waiversOf(objects: readonly { metadata: unknown }[]): { annotations: Record<string, string> } {
  return { annotations: annotationFor(objects.flatMap(({ metadata }) => listedWaivers(metadata))) };
}

const waivable = ({ policies }: Resource): Policy[] => policies.filter(({ kind }) => kind !== 'mutable');

/** Why none of these resources has a rule of this id to waive, if none has. */
export function whyNotWaivable(resources: readonly Resource[], id: string): string | undefined {
  const ids = resources.flatMap(waivable).map((policy) => policy.id);
  if (ids.includes(id) || id === REMOVED) return undefined;
  if (resources.some(({ checks }) => checks.some((check) => check.id === id)))
    return `${id} checks the config itself, and only a rule on changes can be waived`;
  const near = nearest(id, ids) ?? ids.find((each) => each.endsWith(`.${id}`));
  return `no rule on changes has the id ${JSON.stringify(id)}${near ? `; did you mean ${near}?` : ''}`;
}

/** The findings, with a word on each waiver in the annotation that did not do what its author meant. */
export function withIdleWaivers<F extends Finding>(
  rules: Rules,
  resources: Resource[],
  { metadata, earlier }: { metadata: unknown; earlier: unknown },
  findings: F[],
): (F | (Finding & { resource: string }))[] {
  const [listed, added] = [listedWaivers(metadata), addedWaivers(metadata, earlier)];
  const isUsedUp = ({ rule, severity, change }: Finding) =>
    change && severity === 'error' && listed.includes(rule) && !added.includes(rule);
  const unknown = added.flatMap((id) => whyNotWaivable(resources, id) ?? []);
  const resource = resources[0]!;
  return [
    ...findings.map((finding) => (isUsedUp(finding) ? { ...finding, help: USED_UP } : finding)),
    ...unknown.map((cause) => ({
      severity: 'warning' as const,
      rule: 'input.waiver',
      path: formatPath(['metadata', 'annotations', WAIVE_ANNOTATION]),
      message: `this waives nothing: ${cause}`,
      help: 'write the id that the refusal gives in brackets',
      source: rules.locate(resource.site),
      resource: resource.name,
    })),
  ];
}

/** The ids of the rules that a waiver kept from refusing the change. */
export const waivedIn = ({ findings }: { findings: Finding[] }): string[] => [
  ...new Set(findings.filter(({ waived }) => waived).map(({ rule }) => rule)),
];
