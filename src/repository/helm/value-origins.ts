/**
 * Finds the value that a rendered field came from. Only the chart's templates know that, so this goes by evidence: which
 * values changed with the field, which hold what it holds, and which are named like it.
 */
import maxBy from 'lodash/maxBy.js';
import words from 'lodash/words.js';
import type { Written } from '../../input/documents.js';
import { editsBetween, type Edit } from '../../values/edits.js';
import { getPath, type Json, type JsonObject, type Path } from '../../values/json.js';
import { follow } from '../origins.js';
import { mergedValues, type Layer } from './values.js';

export interface Evidence {
  layers: Layer[];
  /** The field, and what it holds. */
  field: Path;
  value: Json | undefined;
  /** Of the earlier version of the release, if there is one. */
  earlier?: { values: JsonObject; hasSameField: boolean; hasSameChart: boolean };
}

/** Words that so many names hold that they show nothing. */
const COMMON = /^(enabled?|spec|data|config|mode|v|\d+)$/;

const wordsOf = (path: Path) =>
  new Set(
    words(path.join(' '))
      .map((word) => word.toLowerCase().replace(/(?<=...)s$/, ''))
      .filter((word) => !COMMON.test(word)),
  );

function likeness({ path, value }: Edit, evidence: Evidence): number {
  const [ours, theirs] = [wordsOf(path), wordsOf(evidence.field)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  const held = new Set(JSON.stringify(evidence.value ?? '').split(/[^\w.:/-]+/));
  const items = [value ?? []]
    .flat()
    .filter((item) => typeof item !== 'object' && !/^(true|false|)$/.test(String(item)));
  const holdsIt = items.some((item) => held.has(JSON.stringify(item).replaceAll('"', '')));
  return (2 * shared) / (ours.size + theirs.size || 1) + Number(holdsIt);
}

/** Undefined if no value explains the field, which then has the chart's default. */
export function originAmongValues(evidence: Evidence): Written | undefined {
  const { layers, earlier } = evidence;
  const values = mergedValues(layers);
  const best = (edits: Edit[], least: number) =>
    maxBy(
      edits.filter((edit) => likeness(edit, evidence) >= least),
      (edit) => likeness(edit, evidence),
    );
  // A value that was removed is judged by its name, so each one below a removed map counts.
  const changed = editsBetween(earlier?.values ?? values, values).flatMap((edit) =>
    edit.value === undefined
      ? editsBetween({}, getPath(earlier?.values, edit.path), edit.path).map(({ path }) => ({ path }))
      : edit,
  );
  const unchanged = () => best(editsBetween({}, values), 0.6);
  // With the same chart, only a changed value can have changed the field.
  const found = !earlier
    ? unchanged()
    : earlier.hasSameChart
      ? (best(changed, 0) ?? unchanged())
      : (best(changed, 0.5) ?? (earlier.hasSameField ? unchanged() : undefined));
  if (!found) return undefined;
  const depthIn = (layer: Layer) =>
    found.path.findLastIndex((_, at) => getPath(layer.values, found.path.slice(0, at + 1)) !== undefined);
  return follow(maxBy(layers.toReversed(), depthIn)?.place(found.path));
}
