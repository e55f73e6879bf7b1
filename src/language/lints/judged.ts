/** Whether a rule will ever be judged. */
import { overlap } from '../../values/json.js';
import type { Reporter } from '../diagnostics.js';
import type { Policy, Resource } from '../program.js';

/** If a resource copies into another, its other fields are compared with the stored object. */
const isJudged = ({ record, guarded, recognizedBy, copies }: Resource, { place }: Policy) =>
  record !== undefined ||
  guarded === true ||
  (!recognizedBy && copies.length > 0 && !copies.some(({ from }) => overlap(from, place.pattern)));

/** A mixin's policy is in order if any one of the resources that include it judges it. */
export function reportNeverJudged(checked: Resource[], all: Resource[], reporter: Reporter): void {
  const isJudgedAnywhere = ({ site }: Policy) =>
    all.some((each) => each.policies.some((policy) => policy.site.join() === site.join() && isJudged(each, policy)));
  for (const resource of checked) {
    const { name, policies, copies, recognizedBy } = resource;
    const target = copies[0]?.resource;
    const advice = target
      ? `move it to a ruleset for ${target}, which judges the copied fields`
      : recognizedBy
        ? `give the resource ${name} \`guarded: true\` and \`bare: true\`, and write \`markedBy\` for \`recognizedBy\``
        : `add \`guarded: true\` to the resource ${name}, so that each object is compared with its stored self`;
    const idle = policies.filter((each) => each.kind !== 'mutable' && !isJudged(resource, each));
    for (const { kind, site } of idle.filter((each) => !isJudgedAnywhere(each)))
      reporter.report(
        'never-judged',
        site,
        `this \`${kind}\` is never judged, since ${name} has no earlier version to compare with`,
        advice,
      );
  }
}

/** Each object is judged as only one resource. If two resources match it, one of them would do nothing. */
export function reportRivals(resources: Resource[], reporter: Reporter): void {
  const claimOf = ({ group, kind, guarded, singleton, namespace, markedBy }: Resource) =>
    [group, kind, guarded && singleton, namespace, markedBy?.join()].map((part) => part || '').join(' ');
  for (const guarded of resources.filter((each) => each.guarded)) {
    const rival = resources.find(
      (other) => other !== guarded && !other.readOnly && claimOf(other) === claimOf(guarded),
    );
    if (!rival) continue;
    const [first, second] = rival.site[0] < guarded.site[0] ? [rival, guarded] : [guarded, rival];
    const message = `${second.name} and ${first.name} are the same objects, and only one of them is judged`;
    const advice = `remove this statement, and write \`for ${first.name}\` in its rulesets`;
    reporter.report(rival.guarded ? 'duplicate' : 'never-judged', second.site, message, advice);
  }
}
