/** A fragment often sets a provider's options, and leaves the choice of that provider to another file. */
import { formatIn } from '../engine/prepared.js';
import type { Rules } from '../engine/rules.js';
import { fieldsOf, ITEM, type Pattern } from '../language/types.js';
import { clone, getPath, isObject, setPath, startsWith, type JsonObject } from '../values/json.js';
import { isFragment, judge, type Case, type Judgement, type PartFinding } from './judge.js';

/** Judges a fragment, and an earlier one, with the choice that its options are for, where only one has rules for them. */
export function withChoiceAssumed(rules: Rules, judgement: Judgement): Judgement {
  const { target, merged, applied } = judgement;
  const { resource } = target;
  if (target.live !== undefined || !isFragment(resource, merged)) return judgement;
  for (const [pattern, { type, optional, site = resource.site }] of fieldsOf(resource.schema)) {
    const specs = [merged, applied?.spec];
    const isOpen =
      specs.every((spec) => getPath(spec, pattern) === undefined) &&
      specs.some((spec) => isObject(getPath(spec, pattern.slice(0, -1))));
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
  const { target, applied } = subject;
  const [spec, before] = [target.spec, applied?.spec].map((each) => {
    const chosen = isObject(each) ? clone(each) : {};
    setPath(chosen, choice, value);
    return chosen;
  }) as [JsonObject, JsonObject];
  const written = [...target.resource.checks, ...target.resource.policies].filter(
    ({ place: { pattern } }) =>
      startsWith(pattern, choice.slice(0, -1)) &&
      [target.spec, applied?.spec].some((each) => getPath(each, pattern) !== undefined),
  );
  let checked = 0;
  const judgement = judge(
    rules,
    { ...subject, target: { ...target, spec }, applied: applied && { ...applied, spec: before } },
    () =>
      (rule, { status }) => {
        if (status !== 'skipped' && written.some((each) => each === rule)) checked++;
      },
  );
  return { judgement, checked };
}
