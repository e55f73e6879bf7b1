/**
 * The floor: the few verdicts that the API server can give while netrule is down. No rule is translated. The engine is
 * asked ahead of time which changes to one plain field it refuses, and a policy only has to recognize them.
 */
import { documentOf } from '../change/written.js';
import { evaluate } from '../engine/evaluate.js';
import type { Finding } from '../engine/decision.js';
import { specPathOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import { conditionsIn, type Policy, type Resource } from '../language/program.js';
import type { Field, Pattern } from '../language/types.js';
import {
  clone,
  getPath,
  mergeObjects,
  overlap,
  parsePath,
  setPath,
  type Json,
  type JsonObject,
} from '../values/json.js';
import { inputsOf, pinsOf, plainField, spell, type Pin } from './inputs.js';
import { wordsOf, type Words } from './words.js';

/** One rule in a policy. It objects only while each pinned field has its baseline value. */
export interface Hold {
  rule: Policy;
  path: Pattern;
  field: Field;
  /** The field's value in the baseline. Without it, the stored value stands for that. */
  from?: Json;
  /** The values that are refused, where undefined is an omitted field. Without the list, every other value is. */
  to?: (Json | undefined)[];
  /** The value that the field gets when it is omitted. */
  omitted?: Json;
  pins: Pin[];
  /** Whether a staged rollout may get past the rule. */
  stageable?: boolean;
  words: Words;
}

export interface Floor {
  holds: Hold[];
  omissions: { rule: string; reason: string }[];
}

/** The last accepted version of the one object of a resource, and what the rules find wrong with it. */
export interface Running {
  spec: JsonObject;
  faults: Finding[];
}

/** Two values of each type that a policy can compare, so that one of them is a change. */
const SAMPLES: Partial<Record<Field['type']['kind'], Json[]>> = {
  int: [1, 2],
  string: ['a', 'b'],
  enum: ['a', 'b'],
  bool: [true, false],
  ip: ['192.0.2.1', '192.0.2.2'],
  cidr: ['192.0.2.0/24', '198.51.100.0/24'],
};

export const hasManyObjects = ({ guarded, singleton }: Resource): boolean => !!guarded && singleton === undefined;

export function floorOf(rules: Rules, resource: Resource, running?: Running): Floor {
  const floor: Floor = { holds: [], omissions: [] };
  for (const rule of resource.policies) {
    if ((rule.kind !== 'freeze' && rule.kind !== 'guard') || rule.waiver || rule.removal) continue;
    const hold = holdOf(rules, resource, rule, running);
    if (typeof hold === 'string') floor.omissions.push({ rule: rule.id, reason: hold });
    else floor.holds.push(hold);
  }
  return floor;
}

/** Gives the reason instead, if the rule is left to the engine. */
function holdOf(rules: Rules, resource: Resource, rule: Policy, running?: Running): Hold | string {
  const path = rule.place.pattern;
  const field = plainField(resource, path);
  const isRewritten = resource.fills.some(({ kind, place }) => kind === 'normalize' && overlap(place.pattern, path));
  if (!field || !SAMPLES[field.type.kind] || isRewritten) return 'the field is not a plain value';
  const words = wordsOf(rule, field);
  if (!words) return 'its message needs the engine';
  const hold = { rule, path, field, words };
  if (hasManyObjects(resource))
    return rule.condition || conditionsIn(rule.within).length > 0 ? 'it has a condition' : { ...hold, pins: [] };
  if (!running) return 'there is no baseline to compare with';
  if (running.faults.some((fault) => concerns(resource, fault, path))) return 'the value may need a repair';
  const asked = ask(rules, resource, hold, running.spec);
  return typeof asked === 'string' ? asked : { ...hold, ...asked };
}

/** Whether a fault may be repaired by changing this field. */
export const concerns = (resource: Resource, { path }: Finding, field: Pattern): boolean =>
  overlap(parsePath(path), [...specPathOf(resource), ...field]);

/** Tries changes to one field of the baseline on the engine. */
function ask(
  rules: Rules,
  resource: Resource,
  { rule, path, field }: Pick<Hold, 'rule' | 'path' | 'field'>,
  spec: JsonObject,
): Omit<Hold, 'rule' | 'path' | 'field' | 'words'> | string {
  const inputs = inputsOf(rules, resource, rule, spec);
  if (typeof inputs === 'string') return inputs;
  const sets = resource.routes.flatMap(({ steps }) => steps.flatMap((step) => step.sets));
  const stageable = sets.some(({ pattern }) => inputs.paths.some((each) => overlap(each, pattern)));
  const trial = trialsOn(rules, resource, rule, mergeObjects(marksIn(resource, spec), inputs.baseline));
  const filled = (at: Pattern, value?: Json) => getPath(trial(at, value).expressed, at);
  const pins = pinsOf(resource, inputs, filled);
  if (!pins) return 'it reads more than plain values';
  const { type } = field;
  const everyValue = type.kind === 'enum' && !type.open ? type.values : type.kind === 'bool' && [true, false];
  const isRefused = (value?: Json) => trial(path, spell(field, value)).failed;
  const common = { from: filled(path, getPath(spec, path)), omitted: filled(path), pins, stageable };
  if (everyValue) {
    // Deeper down, an omitted field may have gone with its parent, which is another change.
    const to = [...everyValue, ...(path.length === 1 ? [undefined] : [])].filter(isRefused);
    return to.length > 0 ? { ...common, to: to.map((value) => spell(field, value)) } : 'it refuses no change today';
  }
  if (inputs.readsNewValue) return 'it depends on the new value';
  return SAMPLES[type.kind]!.some(isRefused) ? common : 'it refuses no change today';
}

/** The fields that a trial object needs for the engine to recognize its resource. */
function marksIn({ markedBy = [] }: Resource, spec: JsonObject): JsonObject {
  const marks: JsonObject = {};
  for (const mark of markedBy) {
    const path = parsePath(mark.split('=')[0]!).slice(1);
    if (path.length > 0) setPath(marks, path, getPath(spec, path));
  }
  return marks;
}

/** Returns a function that judges the baseline with one field set or omitted. */
function trialsOn(rules: Rules, resource: Resource, rule: Policy, baseline: JsonObject) {
  return (path: Pattern, value: Json | undefined) => {
    const spec = clone(baseline);
    setPath(spec, path, value);
    let failed = false;
    const config = documentOf(resource, spec, { name: resource.singleton ?? '' });
    const { expressed } = evaluate(rules, { config, applied: baseline }, ({ id }, { status }) => {
      failed ||= id === rule.id && status === 'failed';
    });
    return { expressed, failed };
  };
}

/** Moves the holds on fields that `source` overwrites to its own fields. It has no others to pin. */
export const copiedFrom = (source: Resource, target: Resource, holds: Hold[]): Hold[] =>
  holds.flatMap((hold) => {
    const copy = source.copies.find(({ resource, to }) => resource === target.name && to.join() === hold.path.join());
    if (!copy || copy.within.length > 0 || hold.pins.length > 1 || hold.stageable) return [];
    return [{ ...hold, path: copy.from, pins: hold.pins.map((pin) => ({ ...pin, path: copy.from })) }];
  });
