/** A fragment often gives the options of a choice, and leaves the choice itself to another file. */
import { formatIn } from '../engine/prepared.js';
import type { Rules } from '../engine/rules.js';
import { fieldsOf, ITEM, type Pattern } from '../language/types.js';
import { clone, getPath, isObject, setPath, startsWith } from '../values/json.js';
import { isFragment, judge, type Case, type Judgement, type PartFinding } from './judge.js';

/** Judges a lone fragment with the choice that its options are for, where only one has rules for them. */
export function withChoiceAssumed(rules: Rules, judgement: Judgement): Judgement {
  const { target, merged } = judgement;
  const { resource } = target;
  if (target.live !== undefined || !isFragment(resource, merged)) return judgement;
  for (const [pattern, { type, optional, site = resource.site }] of fieldsOf(resource.schema)) {
    const isOpen = getPath(merged, pattern) === undefined && isObject(getPath(merged, pattern.slice(0, -1)));
    if (type.kind !== 'enum' || optional || pattern.includes(ITEM) || !isOpen) continue;
    const [best, next] = type.values
      .map((value) => ({ value, ...tryChoice(rules, judgement, pattern, value) }))
      .sort((a, b) => b.checked - a.checked);
    if (!best || best.checked === next?.checked) continue;
    const note: PartFinding = {
      severity: 'note',
      rule: 'input.assumed',
      path: formatIn(resource, pattern),
      message: `${pattern.at(-1)} is taken to be ${best.value}, since the fragment sets its options`,
      source: rules.locate(site),
      resource: resource.name,
    };
    best.judgement.decision.findings.push(note);
    return best.judgement;
  }
  return judgement;
}

/** `checked` counts the checks that ran on what the fragment wrote beside the choice. */
function tryChoice(rules: Rules, subject: Case, choice: Pattern, value: string) {
  const { target } = subject;
  const spec = isObject(target.spec) ? clone(target.spec) : {};
  setPath(spec, choice, value);
  const written = target.resource.checks.filter(
    ({ place }) => startsWith(place.pattern, choice.slice(0, -1)) && getPath(target.spec, place.pattern) !== undefined,
  );
  let checked = 0;
  const judgement = judge(rules, { ...subject, target: { ...target, spec } }, () => (rule, { status }) => {
    if (status !== 'skipped' && written.some((each) => each === rule)) checked++;
  });
  return { judgement, checked };
}
