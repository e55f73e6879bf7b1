/** The fields on which a rule's verdict rests, and the values that they must have for the verdict to stand. */
import omit from 'lodash/omit.js';
import uniqBy from 'lodash/uniqBy.js';
import { parentOf } from '../engine/prepared.js';
import { isBlank } from '../engine/reading.js';
import { mayShow, specPathOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import { conditionsIn, type Policy, type Reads, type Resource } from '../language/program.js';
import { readsOf } from '../language/reads.js';
import { fieldOf, isStructured, ITEM, typeAt, type Field, type Pattern } from '../language/types.js';
import { equal } from '../values/edits.js';
import { getPath, isObject, overlap, setPath, startsWith, type Json, type JsonObject } from '../values/json.js';

/** A field that must be written in one of these ways, where undefined omits it and `{}` stands for any object. */
export interface Pin {
  path: Pattern;
  values: (Json | undefined)[];
  ignoreCase?: boolean;
}

interface Inputs {
  /** The rule's own field comes first. */
  paths: Pattern[];
  /** The baseline, cut down to those fields. */
  baseline: JsonObject;
  readsNewValue: boolean;
}

/** The field at this path, if a document has it under just that name, outside any list or embedded text. */
export function plainField({ schema }: Resource, path: Pattern): Field | undefined {
  let field: Field | undefined;
  for (const [depth, name] of path.entries()) {
    const parent = typeAt(schema, path.slice(0, depth))!;
    if (field?.encoding || parent.kind !== 'object' || parent.ignoreCase) return undefined;
    field = fieldOf(parent, name);
    if (!field || field.alias || field.source) return undefined;
  }
  return field;
}

/** A value as a document writes it. */
export const spell = ({ encoding }: Field, value: Json | undefined): Json | undefined =>
  encoding && value !== undefined ? `${value as string}` : value;

/** Whatever else a rule can read, such as facts and other objects, changes without a new policy. */
const readsOnlyFields = (reads: Reads) =>
  reads.fields.every(({ world }) => world !== 'given') &&
  Object.values(omit(reads, 'fields', 'history')).every((each) => !each || isBlank(each));

/** Follows what the rule reads through the fills that write it. Gives the reason if that leads beyond the object. */
export function inputsOf({ program }: Rules, resource: Resource, rule: Policy, spec: JsonObject): Inputs | string {
  const own = rule.place.pattern;
  const written = (path: Pattern) => (isBlank(getPath(spec, path)) ? undefined : getPath(spec, path));
  const parent = parentOf(rule.place, resource.schema).pattern;
  const paths = [own, ...(written(own) === undefined && parent.length > 0 ? [parent] : [])];
  const unread = new Set(resource.fills);
  let readsNewValue = false;

  const follow = (reads: Reads) => {
    for (const { place, how, world } of reads.fields) {
      const { pattern } = place;
      // Of an object that the baseline has, only its presence can be pinned.
      if (how !== 'has' && typeof written(pattern) === 'object') return false;
      readsNewValue ||= how === 'value' && world === 'now' && startsWith(own, pattern);
      paths.push(pattern.includes(ITEM) ? pattern.slice(0, pattern.indexOf(ITEM)) : pattern);
    }
    return readsOnlyFields(reads);
  };

  let isPlain = follow(readsOf(program.definitions, rule.condition ? [rule.condition] : [], rule.within));
  for (const path of paths) {
    if (isObject(written(path))) continue;
    for (const fill of unread) {
      if (!overlap(fill.place.pattern, path)) continue;
      unread.delete(fill);
      const isCarried = fill.kind === 'carry' && written(fill.place.pattern) !== undefined;
      isPlain &&= follow(isCarried ? readsOf(program.definitions, conditionsIn(fill.within)) : fill.reads);
    }
  }
  if (!isPlain) return 'it reads more than plain values';
  const baseline: JsonObject = {};
  for (const path of paths)
    if (getPath(baseline, path) === undefined) setPath(baseline, path, isObject(written(path)) ? {} : written(path));
  return { paths: uniqBy(paths, String), baseline, readsNewValue };
}

/** `filled` gives the value that the engine ends with when a field is written so. */
export function pinsOf(
  resource: Resource,
  { paths, baseline }: Inputs,
  filled: (path: Pattern, value: Json | undefined) => Json | undefined,
): Pin[] | undefined {
  const pins = paths.map((path): Pin | undefined => {
    const field = plainField(resource, path);
    const written = getPath(baseline, path);
    if (!field || Array.isArray(written)) return undefined;
    if (isObject(written)) return { path, values: [{}] };
    if (written !== undefined && !mayShow(resource, [...specPathOf(resource), ...path], written)) return undefined;
    const value = filled(path, written);
    const spellings = [undefined, ...(isStructured(field.type) ? [] : [spell(field, value)])];
    const alike = spellings.filter((each) => each !== written && equal(filled(path, each), value));
    const ignoreCase = field.type.kind === 'enum' && field.type.ignoreCase;
    return { path, values: [...new Set([written, ...alike])].sort(), ignoreCase };
  });
  return pins.every((pin) => pin !== undefined) ? pins : undefined;
}
