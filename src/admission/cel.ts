/** Writes the floor's rules as CEL. If an expression fails, as on a value of the wrong type, the write is allowed. */
import isEmpty from 'lodash/isEmpty.js';
import { ROLLOUT_ANNOTATION } from '../change/staging.js';
import { PACKED_METADATA, USED_UP, WAIVE_ANNOTATION, WAIVER_PATTERN } from '../change/waivers.js';
import type { Field, Pattern } from '../language/types.js';
import { isObject, type Json } from '../values/json.js';
import type { Hold } from './floor.js';
import type { Pin } from './inputs.js';

export interface Validation {
  expression: string;
  message: string;
  messageExpression?: string;
}

export const quote = (value: Json): string => JSON.stringify(value);

/** What `from` has at a path, and otherwise `absent`. */
export const valueAt = (from: string, path: Pattern, absent: Json = ''): string =>
  `${from}${path.map((key) => `[?${quote(key)}]`).join('')}.orValue(dyn(${quote(absent)}))`;

export const annotationsOf = (object: string): string => valueAt(`dyn(${object})`, ['metadata', 'annotations'], {});

/** The texts of the annotation `name`, and of those that pack other annotations, as one. */
export const textsOf = (annotations: string, name: string): string =>
  `${annotations}.filter(k, k == ${quote(name)} || k.endsWith(${quote(PACKED_METADATA)})).map(k, string(${annotations}[k])).join(" ")`;

const [NOW, BEFORE, ANNOTATIONS] = ['variables.now', 'variables.before', 'variables.annotations'];

const waiversIn = (annotations: string) =>
  `${textsOf(annotations, WAIVE_ANNOTATION)}.findAll(${quote(WAIVER_PATTERN)})`;

/** By the uid of each object, the ids of its waivers that are used up. */
export type UsedWaivers = Record<string, string[]>;

/** What the validations share. A waiver that the edit itself adds is a new one, whatever netrule last saw. */
export function variablesFor(root: Pattern, used: UsedWaivers): { name: string; expression: string }[] {
  const spent = `dyn(${quote(used)})[?dyn(oldObject).metadata.uid].orValue([])`;
  const isKept = `id in ${waiversIn(annotationsOf('oldObject'))}`;
  return [
    { name: 'now', expression: valueAt('dyn(object)', root, {}) },
    { name: 'before', expression: valueAt('dyn(oldObject)', root, {}) },
    { name: 'annotations', expression: annotationsOf('object') },
    { name: 'used', expression: isEmpty(used) ? '[]' : `${spent}.filter(id, ${isKept})` },
    { name: 'waived', expression: `${waiversIn(ANNOTATIONS)}.filter(id, !(id in variables.used))` },
  ];
}

function matches(spec: string, { path, values, ignoreCase }: Pin): string {
  if (isObject(values[0])) return `type(${valueAt(spec, path)}) == map`;
  const list = values.map((each) => `dyn(${quote(each ?? '')})`).join(', ');
  return ignoreCase
    ? `${valueAt(spec, path)}.lowerAscii() in [${list.toLowerCase()}]`
    : `${valueAt(spec, path)} in [${list}]`;
}

/** Two spellings of one value come out equal. */
function meaningOf({ type }: Field, value: string): string {
  if (type.kind === 'enum' && type.ignoreCase) return `${value}.lowerAscii()`;
  return type.kind === 'enum' || type.kind === 'string' ? value : `${type.kind}(${value})`;
}

function changeOf({ path, field, from, to, pins }: Hold): string[] {
  if (to) return [matches(NOW, { ...pins[0]!, values: to })];
  const [now, before] = [valueAt(NOW, path), valueAt(BEFORE, path)];
  const isGiven = (value: string) => `${value} != "" && ${value} != null`;
  const differsFrom = (old: string) => `${meaningOf(field, now)} != ${meaningOf(field, old)}`;
  if (pins.length > 0) return [isGiven(now), ...(from === undefined ? [] : [differsFrom(quote(from))])];
  // A range with host bits is a common mistake. It may have been stored while netrule was down, so its repair is allowed.
  const isTidy = field.type.kind === 'cidr' ? [`cidr(${before}) == cidr(${before}).masked()`] : [];
  return [isGiven(now), isGiven(before), ...isTidy, differsFrom(before)];
}

export function validationOf(hold: Hold, used: UsedWaivers): Validation {
  const { rule, path, from, omitted, pins, stageable, words } = hold;
  const objects = [
    ...changeOf(hold),
    // The policy applies only if the stored object matches the baseline. Otherwise the edit may be an undo.
    ...pins.map((pin) => matches(BEFORE, pin)),
    ...pins.slice(1).map((pin) => matches(NOW, pin)),
    ...(stageable ? [`${valueAt(ANNOTATIONS, [ROLLOUT_ANNOTATION])} != "staged"`] : []),
    ...(rule.unwaivable ? [] : [`!(${quote(rule.id)} in variables.waived)`]),
  ];
  const holes = { new: valueAt(NOW, path, omitted), old: from === undefined ? valueAt(BEFORE, path) : quote(from) };
  const parts = words.map((word) => (typeof word === 'string' ? quote(word) : `string(${holes[word.hole]})`));
  const isUsedUp = Object.values(used).some((ids) => ids.includes(rule.id));
  if (isUsedUp) parts.push(`(${quote(rule.id)} in variables.used ? ${quote(`; ${USED_UP}`)} : "")`);
  return {
    expression: `!(${objects.join(' && ')})`,
    message: words.map((word) => (typeof word === 'string' ? word : '…')).join(''),
    ...((isUsedUp || words.some((word) => typeof word !== 'string')) && { messageExpression: parts.join(' + ') }),
  };
}
