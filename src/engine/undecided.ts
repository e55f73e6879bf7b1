/** A value that was unknown or invalid before a change must not let the change to another field pass in silence. */
import uniqBy from 'lodash/uniqBy.js';
import type { Check, Policy } from '../language/program.js';
import { editsBetween } from '../values/edits.js';
import { overlap, type Path } from '../values/json.js';
import type { Finding } from './decision.js';
import type { Pass } from './pass.js';

/** The first of the paths that the rule reads. A loop over a list counts as reading all of it. */
const readBy = ({ reads }: Check | Policy, paths: Path[]) =>
  paths.find((path) => reads.fields.some(({ place }) => overlap(place.pattern, path)));

/** One warning for each changed field that a skipped rule would have judged. */
export function undecidedIn(pass: Pass, record: Pass): Finding[] {
  const { resource, rules, unchecked, invalid, waive } = pass;
  if (unchecked.length === 0) return [];
  const unreadable = invalid.filter((path) => record.invalid.some((old) => overlap(old, path)));
  const changed = editsBetween(record.frame.now.spec, pass.frame.now.spec).map(({ path }) => path);
  const skipped = [...resource.policies, ...resource.checks].filter(
    ({ id, kind, reads, waiver }) =>
      unchecked.includes(id) && !waiver && !waive.includes(id) && (kind !== 'warn' || reads.history),
  );
  const findings = skipped.flatMap((rule): Finding[] => {
    const [field, needed] = [readBy(rule, changed), readBy(rule, unreadable)];
    if (!field || !needed) return [];
    const name = pass.format(needed);
    return [
      {
        severity: 'warning',
        rule: 'input.undecided',
        path: pass.format(field),
        message: `${field.at(-1)} has changed, and ${rule.id} was not decided: it needs ${name}, which is unknown or invalid`,
        help: `give ${name} a valid value; a variable can get one in netrule.yaml`,
        source: rules.locate(rule.site),
      },
    ];
  });
  return uniqBy(findings, 'path');
}
