/** A short account of an accepted config: what it changes, and what the rules filled in. */
import uniq from 'lodash/uniq.js';
import type { Origin } from '../engine/decision.js';
import { applies, resume } from '../engine/outputs.js';
import type { Rules } from '../engine/rules.js';
import type { Justified, Resource } from '../language/program.js';
import { fieldsOf, patternOf } from '../language/types.js';
import { formatPath, getKey, getPath, isObject, type Json, type Path } from '../values/json.js';
import type { Note } from './annotation.js';
import { equal, keysOf } from '../values/edits.js';
import { declaredType } from '../engine/resources.js';
import { HIDDEN, visibleAt } from '../change/free-text.js';
import { belowSpec, fieldName, type Judgement, restored } from '../change/judge.js';
import { locationOf, showValue } from '../values/display.js';

export interface Change {
  path: string;
  from?: Json;
  to?: Json;
}

const WIDTH = 100;

export function changesOf(rules: Rules, judgement: Judgement): Change[] {
  const before = restored(rules, judgement);
  const { resource } = judgement.target;
  const isHollow = hollowTest(resource);
  const shown = (from: Json | undefined, to: Json | undefined, field: Path) =>
    visibleChanges(visibleAt(resource, field, from), visibleAt(resource, field, to), field).map((change) => ({
      ...change,
      path: fieldName(judgement, change.path),
    }));
  const compare = (from: Json | undefined, to: Json | undefined, field: Path): Change[] => {
    if (equal(from, to) || (isHollow(from, field) && isHollow(to, field))) return [];
    if (isObject(from) && isObject(to))
      return keysOf(from, to).flatMap((key) => compare(getKey(from, key), getKey(to, key), [...field, key]));
    const type = declaredType(resource, field);
    const key = type?.kind === 'list' ? type.key : undefined;
    if (key === undefined || !Array.isArray(from) || !Array.isArray(to)) return shown(from, to, field);
    // Keyed items are matched by their key, so that reordering is no change.
    const twin = (item: Json, list: Json[]) => list.find((other) => getKey(other, key) === getKey(item, key));
    return [
      ...from
        .filter((item) => !twin(item, to))
        .map((item) => ({ path: fieldName(judgement, field), from: visibleAt(resource, [...field, 0], item) })),
      ...to.flatMap((item, at) => compare(twin(item, from), item, [...field, at])),
    ];
  };
  return before ? compare(before.expressed, judgement.decision.expressed, []) : [];
}

/** Of two values that differ, and have had their free text taken out. If nothing else differs, that is what changed. */
export function visibleChanges(
  from: Json | undefined,
  to: Json | undefined,
  path: Path,
): (Omit<Change, 'path'> & { path: Path })[] {
  const inside = (key: string) =>
    equal(getKey(from, key), getKey(to, key)) || key === HIDDEN
      ? []
      : visibleChanges(getKey(from, key), getKey(to, key), [...path, key]);
  const changes =
    isObject(from) && isObject(to) ? keysOf(from, to).flatMap(inside) : equal(from, to) ? [] : [{ path, from, to }];
  return changes.length > 0 ? changes : [{ path, from: HIDDEN, to: HIDDEN }];
}

/** Go writes `{}` for an omitted object. The two differ only where a rule asks whether the object is there. */
function hollowTest({ schema, fills, deploys }: Resource): (value: Json | undefined, field: Path) => boolean {
  const reads = [...fills, ...deploys].flatMap((rule) => rule.reads.fields);
  const asked = new Set(reads.filter(({ how }) => how === 'has').map(({ place }) => formatPath(place.pattern)));
  return function isHollow(value, field): boolean {
    if (!isObject(value)) return value === undefined;
    if (typeof field.at(-1) !== 'string' || asked.has(formatPath(patternOf(schema, field)))) return false;
    return Object.entries(value).every(([key, child]) => isHollow(child, [...field, key]));
  };
}

export function describeChange({ path, from, to }: Change): string {
  if (from === HIDDEN && to === HIDDEN) return `${path} changed`;
  if (from === undefined) return `${path}: added ${showValue(to)}`;
  return to === undefined ? `${path}: removed ${showValue(from)}` : `${path}: ${showValue(from)} -> ${showValue(to)}`;
}

export function accountOf(rules: Rules, judgement: Judgement): Note[] {
  const { applied, decision, target } = judgement;
  const patterns = [...fieldsOf(target.resource.schema)].map(([pattern]) => pattern);
  const filled = (origin: Origin['from']) =>
    Object.entries(decision.origins)
      .filter(([, { from }]) => from === origin)
      .map(([path]) => belowSpec(target.resource, { path })!)
      .map(
        (field) =>
          `${shortName(field, patterns)} ${showValue(visibleAt(target.resource, field, getPath(decision.expressed, field)))}`,
      );
  const changes = changesOf(rules, judgement).map(describeChange);
  const notes: Note[] = [
    ['changed', ...(applied && changes.length === 0 ? ['nothing'] : changes)],
    ['carried', ...wrap(filled('carried'))],
    ['defaulted', ...wrap(filled('default'))],
    ['rewritten', ...wrap(filled('normalized'))],
    ['site', ...siteChangesOf(rules, judgement)],
  ];
  return notes.filter((note) => note.length > 1);
}

/** What the site's rules have replaced, waived or patched for this config. */
function siteChangesOf(rules: Rules, { target, decision }: Judgement): string[] {
  const { fills, checks, policies, deploys } = target.resource;
  const used = new Set(Object.values(decision.origins).map(({ rule }) => rule));
  const frame = decision.verdict === 'accepted' && resume(rules, decision).frame;
  const line = (what: string, why: Justified | false | undefined) =>
    why ? [`${what}, because ${why.reason} (${locationOf(rules.locate(why.site))})`] : [];
  return uniq([
    ...fills.flatMap(({ id, place, override }) =>
      line(`overrides the default of ${place.pattern.at(-1)}`, used.has(id) && override),
    ),
    ...[...checks, ...policies].flatMap(({ id, waiver }) => line(`waives ${id}`, waiver)),
    ...deploys.flatMap((each) =>
      line(`patches from ${each.folder}`, each.patch && frame && applies(rules, each, frame) && each.patch),
    ),
  ]);
}

/** The end of a path, just long enough to be no other field's. */
function shortName(field: Path, patterns: Path[]): string {
  const isUnique = (length: number) =>
    patterns.filter((pattern) => field.slice(-length).every((key, at) => key === pattern.at(at - length))).length === 1;
  const length = field.findIndex((_, at) => isUnique(at + 1)) + 1;
  return formatPath(field.slice(-length));
}

function wrap(items: string[]): string[] {
  const lines: string[] = [];
  for (const [at, item] of items.entries()) {
    const text = at < items.length - 1 ? `${item},` : item;
    const last = lines.at(-1);
    if (last !== undefined && last.length + text.length < WIDTH) lines[lines.length - 1] = `${last} ${text}`;
    else lines.push(text);
  }
  return lines;
}
