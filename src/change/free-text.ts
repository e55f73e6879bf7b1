/**
 * Free text is text whose shape no rule declares, so it can hold a password. It is never printed or stored. Of a
 * document inside a string, only the declared paths are.
 */
import mapValues from 'lodash/mapValues.js';
import { keysReadIn } from '../engine/declared.js';
import { isCredential, mayShow, specPathOf } from '../engine/resources.js';
import { isForeign, type Resource } from '../language/program.js';
import { ANY, type Field, type ObjectType, type Pattern, patternOf, type Type, typeAt } from '../language/types.js';
import { parseEmbedded } from '../values/embedded.js';
import { getKey, isObject, type Json, type JsonObject, type Path, setKey, startsWith } from '../values/json.js';
import { maskPasswords } from '../values/passwords.js';

export const HIDDEN = '(hidden)';

const fieldFor = ({ fields, ignoreCase }: ObjectType, key: string): Field | undefined =>
  fields.find(
    ({ name, alias }) => name === key || alias === key || (ignoreCase && name.toLowerCase() === key.toLowerCase()),
  );

/** The format and the type of the document that a field's string holds, if it holds one. */
function documentIn(parent: ObjectType, { name, type, encoding }: Field) {
  const view = parent.views?.find(({ source }) => source === name);
  if (view) return { format: 'json', type: view.type } as const;
  return encoding?.format === 'json' || encoding?.format === 'yaml' ? { format: encoding.format, type } : undefined;
}

/** A URL loses only its password. */
function withoutCredentials(text: string): string {
  if (!isCredential(text)) return text;
  const masked = JSON.parse(maskPasswords(JSON.stringify(text))) as string;
  return masked === text || /[\s{]/.test(masked) ? HIDDEN : masked;
}

const isSelector = (value: JsonObject) =>
  Object.keys(value).every((key) => key === 'matchLabels' || key === 'matchExpressions');

/**
 * A value without its free text, and with its documents parsed. An object that has lost keys gets the key `HIDDEN`.
 * In what others deploy (`foreign`), text of the type `any` is free text too, unless it is a label selector.
 */
function withoutFreeText(type: Type, value: Json | undefined, foreign: boolean): Json | undefined {
  if (typeof value === 'string') return foreign && type.kind === 'any' ? HIDDEN : withoutCredentials(value);
  if (typeof value !== 'object' || value === null) return value;
  const item = 'of' in type ? type.of : ANY;
  if (Array.isArray(value))
    return value.map((each) => withoutFreeText(item, each, foreign || !('of' in type || type.kind === 'any'))!);
  const kept: JsonObject = {};
  for (const [key, child] of Object.entries(value)) {
    const field = type.kind === 'object' ? fieldFor(type, key) : undefined;
    if (type.kind === 'map' || type.kind === 'any')
      setKey(kept, key, withoutFreeText(item, child, foreign && !isSelector(value)));
    else if (type.kind === 'object' && field) setKey(kept, key, fieldWithoutFreeText(type, field, child, foreign));
    else kept[HIDDEN] = true;
  }
  return kept;
}

function fieldWithoutFreeText(parent: ObjectType, field: Field, value: Json | undefined, foreign: boolean) {
  const document = typeof value === 'string' && value !== '' && documentIn(parent, field);
  if (!document) return withoutFreeText(field.type, value, foreign);
  const parsed = parseEmbedded(document.format, value).value;
  return isObject(parsed) ? withoutFreeText(document.type, parsed, true) : HIDDEN;
}

export const visibleSpec = (resource: Resource, spec: Json | undefined): Json =>
  withoutFreeText(resource.schema, withoutUnreadItems(resource, resource.schema, spec), isForeign(resource)) ?? {};

/** Of a list that rules read by key, such as a container's environment, the other items keep only their key. */
function withoutUnreadItems(resource: Resource, type: Type, value: Json | undefined): Json | undefined {
  const keysRead = keysReadIn(resource);
  if (keysRead.size === 0) return value;
  if (type.kind === 'list' && Array.isArray(value))
    return value.map((item) => {
      const key = getKey(item, type.key ?? '');
      const isRead = keysRead.get(type)?.has(key) ?? true;
      return isRead ? withoutUnreadItems(resource, type.of, item)! : { [type.key!]: key, [HIDDEN]: true };
    });
  if (type.kind !== 'object' || !isObject(value)) return value;
  return mapValues(value, (child, key) => withoutUnreadItems(resource, fieldFor(type, key)?.type ?? ANY, child));
}

/** The value of one field, by its path below `spec`. */
export function visibleAt(resource: Resource, path: Path, value: Json | undefined): Json | undefined {
  const pattern = patternOf(resource.schema, path);
  const isInKeyedList = pattern.some((_, at) =>
    keysReadIn(resource).has(typeAt(resource.schema, pattern.slice(0, at))!),
  );
  if (isInKeyedList && value !== undefined) return HIDDEN;
  const parent = typeAt(resource.schema, pattern.slice(0, -1));
  const field = parent?.kind === 'object' && path.length > 0 && fieldFor(parent, pattern.at(-1)!);
  if (field)
    return fieldWithoutFreeText(parent, field, withoutUnreadItems(resource, field.type, value), isForeign(resource));
  const type = typeAt(resource.schema, pattern);
  return withoutFreeText(type ?? ANY, value, type !== undefined && isForeign(resource));
}

/** Whether a value may be printed as it is written, by its path from the top of its object. */
export function isVisible(resource: Resource, path: Path, value: Json | undefined): boolean {
  const root = specPathOf(resource);
  if (!mayShow(resource, path, value)) return false;
  return (
    typeof value !== 'string' ||
    !startsWith(path, root) ||
    visibleAt(resource, path.slice(root.length), value) === value
  );
}

/** Whether what is worked out from this field may hold free text. */
export function mayHoldFreeText(resource: Resource, pattern: Pattern): boolean {
  const holds = (type: Type): boolean =>
    type.kind === 'object'
      ? type.views !== undefined || type.fields.some((field) => holds(field.type))
      : 'of' in type
        ? holds(type.of)
        : type.kind === 'any' && isForeign(resource);
  const [parent, type] = [pattern.slice(0, -1), pattern].map((each) => typeAt(resource.schema, each));
  const isSource = parent?.kind === 'object' && parent.views?.some(({ source }) => source === pattern.at(-1));
  return isSource || (type !== undefined && holds(type));
}

/** A spec in which each string that holds free text is `HIDDEN`, so that every value keeps its type. */
export function maskedSpec(resource: Resource, spec: Json): Json {
  const mask = (value: Json | undefined, visible: Json | undefined): Json | undefined => {
    if (typeof value !== 'object' || value === null) return typeof visible === typeof value ? visible : HIDDEN;
    if (Array.isArray(value)) return value.map((item, at) => mask(item, getKey(visible, at))!);
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mask(child, getKey(visible, key))]));
  };
  return mask(spec, visibleSpec(resource, spec))!;
}

/** The reverse: writes the documents back into their strings, and takes each hidden value from `current`. */
export function withFreeText(type: Type, visible: Json | undefined, current: Json | undefined): Json | undefined {
  if (visible === HIDDEN || (typeof current === 'string' && visible === withoutCredentials(current))) return current;
  if (typeof visible !== 'object' || visible === null) return visible;
  const item = 'of' in type ? type.of : ANY;
  if (Array.isArray(visible)) return visible.map((each, at) => withFreeText(item, each, getKey(current, at)) ?? null);
  const restore = (key: string, child: Json | undefined) => {
    const field = type.kind === 'object' ? fieldFor(type, key) : undefined;
    const document = type.kind === 'object' && field && isObject(child) && documentIn(type, field);
    const now = getKey(current, key);
    if (!document) return withFreeText(field?.type ?? item, child, now);
    const parsed = typeof now === 'string' ? parseEmbedded(document.format, now).value : undefined;
    return JSON.stringify(withFreeText(document.type, child, parsed));
  };
  const entries = Object.entries(visible).map(([key, child]) => [key, restore(key, child)] as const);
  if (!(HIDDEN in visible) || type.kind !== 'object' || !isObject(current)) return Object.fromEntries(entries);
  const undeclared = Object.entries(current).filter(([key]) => !fieldFor(type, key));
  return Object.fromEntries([...undeclared, ...entries.filter(([key]) => key !== HIDDEN || undeclared.length === 0)]);
}
