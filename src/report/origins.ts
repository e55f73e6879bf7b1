/** Where values came from, in words. */
import { originOf } from '../engine/decision.js';
import { evaluate } from '../engine/evaluate.js';
import type { Rules } from '../engine/rules.js';
import { getPath, type Json, type Path } from '../values/json.js';
import { equal } from '../values/edits.js';
import { fieldName, ownerOf, type Judgement } from '../change/judge.js';
import { locationOf, showValue } from '../values/display.js';
import { locateField } from './verdict.js';
import { documentOf, without } from '../change/written.js';

/** How the expressed config got its value of a field. */
export function originNow(judgement: Judgement, field: Path): string {
  const { from, rule } = originOf(judgement.decision, fieldName(judgement, field));
  if (from === 'default') return `omitted, so the default of ${rule}`;
  if (from === 'carried') return `omitted, so carried from the applied config by ${rule}`;
  if (from === 'normalized') return `worked out by ${rule}`;
  const location = locateField(judgement, field);
  if (getPath(judgement.decision.expressed, field) === undefined) return location.exact ? 'empty' : 'omitted';
  if (location.exact) return `written at ${locationOf({ ...location, column: undefined })}`;
  const { part } = ownerOf(judgement, field);
  if (part !== judgement.target) return `omitted, so the default of ${location.file}`;
  if (getPath(part.spec, field) === undefined) return 'filled in by the rules';
  return judgement.applied ? 'kept from the applied config' : 'assumed';
}

/** `6081 (the default, applied earlier)`. A record does not say who wrote a value, only whether a default would give it. */
export function valueBefore(rules: Rules, judgement: Judgement, field: Path, value?: Json): string {
  const { applied, target, known } = judgement;
  if (!applied || value === undefined) return 'unset';
  const isEarlierFile = applied.written !== undefined;
  if (isEarlierFile && getPath(applied.spec, field) !== undefined) return `${showValue(value)} (in ${applied.file})`;
  const config = documentOf(target.resource, without(applied.spec, field));
  const fresh = evaluate(rules, { config, facts: known });
  const isDefault =
    originOf(fresh, fieldName(judgement, field)).from === 'default' && equal(getPath(fresh.expressed, field), value);
  return `${showValue(value)} (${isDefault ? 'the default, ' : ''}applied earlier)`;
}
