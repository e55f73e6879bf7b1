/** Turns the judge's findings on one write into what its author is told. */
import { identityOf, specIn, type KnownObject } from '../change/identity.js';
import type { Cluster } from '../change/cluster.js';
import { belowSpec, type Judgement, ownerOf, type PartFinding } from '../change/judge.js';
import { REMOVED, whyNotWaivable } from '../change/waivers.js';
import { describeObject, listSome, MOST_LISTED } from '../report/summary.js';
import { printable } from '../values/display.js';
import { equal } from '../values/edits.js';
import { plainField } from './inputs.js';
import { policyName, type Publication } from './policy.js';
import { waiverAdvice, wordsOf } from './words.js';

/** A write to one object. `object` is the last version, if it is removed. */
export interface Write {
  object: KnownObject;
  removed: boolean;
}

export interface Answer {
  denial?: string;
  warnings: string[];
}

export interface Said {
  judgement: Judgement;
  finding: PartFinding;
}

const isOwn = ({ object, target, sources }: Judgement, written: KnownObject) =>
  object
    ? identityOf(object) === identityOf(written)
    : [target, ...sources].some((part) => part.resource === written.resource);

const findingsOf = (judgements: Judgement[]): Said[] =>
  judgements.flatMap((judgement) => judgement.decision.findings.map((finding) => ({ judgement, finding })));

/** The resource in which a finding's field is written. For a copied field, that is the source. */
function writtenIn({ judgement, finding }: Said): string {
  const field = finding.resource === judgement.target.resource.name && belowSpec(judgement.target.resource, finding);
  return field ? ownerOf(judgement, field).part.resource.name : finding.resource;
}

/** The findings that this write causes. `others` are the writes that were judged together with it. */
export function newsOf(cluster: Cluster, judgements: Judgement[], { object, removed }: Write, others: Write[]): Said[] {
  const stored = cluster.stored.get(identityOf(object));
  const editsSpec = removed || !stored || !equal(specIn(stored), specIn(object));
  const isOld = ({ rule, path, message }: PartFinding) =>
    findingsOf([...cluster.managed.judgements, ...cluster.settled.judgements]).some(
      ({ finding }) => finding.rule === rule && finding.path === path && finding.message === message,
    );
  const isCaused = ({ causes = [] }: PartFinding) =>
    causes.some(({ now, was }) => identityOf((now ?? was)!) === identityOf(object));
  return findingsOf(judgements).filter((said) => {
    const { judgement, finding } = said;
    if (finding.severity === 'note' || finding.standing) return false;
    if (!isOwn(judgement, object))
      return others.length === 0 || (isCaused(finding) && !others.some((other) => isOwn(judgement, other.object)));
    // The policy on deletion says this, also while netrule is down.
    if (removed && finding.rule === REMOVED && object.resource.singleton) return false;
    // If the stored object is already refused, that does not block an edit to its labels, or to the other object of a pair.
    return (editsSpec && writtenIn(said) === object.resource.name) || !isOld(finding);
  });
}

function sentenceOf({ judgement, finding }: Said, { object, removed }: Write): string {
  const { rule, message, help, path, severity, change, waived } = finding;
  const resources = [judgement.target, ...judgement.sources].map(({ resource }) => resource);
  const isForbidden = resources.some(({ policies }) =>
    policies.some(({ id, unwaivable }) => id === rule && unwaivable),
  );
  const own = isOwn(judgement, object);
  const mayWaive = own && severity === 'error' && change && !isForbidden && !whyNotWaivable(resources, rule);
  // A collection is deleted without a name, and a finding may be on another object.
  const subject = (removed || !own) && judgement.object;
  const place = subject ? describeObject(subject) : path;
  const text = waived ? `this edit waives ${rule}: ${message}` : `${rule}: ${message}${help ? `; ${help}` : ''}`;
  return printable(`${text}${mayWaive ? waiverAdvice(rule) : ''} (${place})`);
}

/** The API server drops duplicate warnings, so a warning that a policy may also give uses the policy's exact words. */
function asPolicyWarning({ judgement, finding }: Said, policy: string): string | undefined {
  const { resource } = judgement.target;
  const rule = resource.policies.find(({ id }) => id === finding.rule);
  const field = rule && plainField(resource, rule.place.pattern);
  const holes = { new: finding.value, old: finding.previous };
  const text = (field && wordsOf(rule, field))?.map((word) =>
    typeof word === 'string' ? word : (holes[word.hole] as string),
  );
  return (
    text && `Validation failed for ValidatingAdmissionPolicy '${policy}' with binding '${policy}': ${text.join('')}`
  );
}

/** `rulesHeldBy` gives the ids of the rules in a published policy. */
export function answerOf(
  news: Said[],
  write: Write,
  publication: Publication,
  rulesHeldBy: (policy: string) => string[],
): Answer {
  const errors = news.filter(({ finding }) => finding.severity === 'error');
  const warnings = news.filter(({ finding }) => finding.severity !== 'error').map((said) => sentenceOf(said, write));
  const some = (lines: string[]) => (lines.length > MOST_LISTED ? listSome(lines).split('\n') : lines);
  if (publication.mode === 'deny' && errors.length > 0)
    return { denial: listSome(errors.map((said) => sentenceOf(said, write))), warnings: some(warnings) };
  const policy = policyName(write.object.resource, publication);
  const held = errors.length > 0 ? rulesHeldBy(policy) : [];
  const refusals = errors.map(
    (said) => (held.includes(said.finding.rule) && asPolicyWarning(said, policy)) || sentenceOf(said, write),
  );
  return { warnings: some([...refusals, ...warnings]) };
}
