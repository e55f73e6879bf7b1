/**
 * Free text is text whose shape no rule declares, so it can hold a password. It is never printed or stored. Of a
 * document inside a string, only the declared paths are.
 */
import { isCredential } from '../engine/resources.js';
import type { Resource } from '../language/program.js';
import { ANY, type Field, type ObjectType, type Type } from '../language/types.js';
import { parseEmbedded } from '../values/embedded.js';
import { getKey, isObject, type Json, type JsonObject, setKey } from '../values/json.js';

export const HIDDEN = '(hidden)';

const fieldFor = ({ fields, ignoreCase }: ObjectType, key: string): Field | undefined =>
  fields.find(
    ({ name, alias }) => name === key || alias === key || (ignoreCase && name.toLowerCase() === key.toLowerCase()),
  );

/** The format and the type of the document that a field's string holds, if it holds one. */
export function documentIn(parent: ObjectType, { name, type, encoding }: Field) {
  const view = parent.views?.find(({ source }) => source === name);
  if (view) return { format: 'json', type: view.type } as const;
  return encoding?.format === 'json' || encoding?.format === 'yaml' ? { format: encoding.format, type } : undefined;
}

const isSelector = (value: JsonObject) =>
  Object.keys(value).every((key) => key === 'matchLabels' || key === 'matchExpressions');

/**
 * A value without its free text, and with its documents parsed. An object that has lost keys gets the key `HIDDEN`.
 * In what others deploy (`foreign`), text of the type `any` is free text too, unless it is a label selector.
 */
export function withoutFreeText(type: Type, value: Json | undefined, foreign: boolean): Json | undefined {
  if (typeof value === 'string') return isCredential(value) || (foreign && type.kind === 'any') ? HIDDEN : value;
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

export function fieldWithoutFreeText(parent: ObjectType, field: Field, value: Json | undefined, foreign: boolean) {
  const document = typeof value === 'string' && value !== '' && documentIn(parent, field);
  if (!document) return withoutFreeText(field.type, value, foreign);
  const parsed = parseEmbedded(document.format, value).value;
  return isObject(parsed) ? withoutFreeText(document.type, parsed, true) : HIDDEN;
}

export const visibleSpec = ({ schema, record }: Resource, spec: Json | undefined): Json =>
  withoutFreeText(schema, spec, record === undefined) ?? {};

/** The reverse: writes the documents back into their strings, and takes each hidden value from `current`. */
export function withFreeText(type: Type, visible: Json | undefined, current: Json | undefined): Json | undefined {
  if (visible === HIDDEN) return current;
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
  return Object.fromEntries(Object.entries(visible).map(([key, child]) => [key, restore(key, child)]));
}
