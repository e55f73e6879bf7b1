/** Lets a case write a value as rules see it, where an object holds it inside a string. */
import { fieldOf, viewOf, type Encoding, type Type } from '../../language/types.js';
import { isObject, type Json } from '../../values/json.js';

function asText(value: Json, encoding: Encoding): Json {
  if (typeof value === 'string' || value === null) return value;
  // JSON is YAML too, and it writes a number or a flag as Go reads them.
  return encoding.format === 'separated' && Array.isArray(value)
    ? (value as string[]).join(encoding.separator)
    : JSON.stringify(value);
}

/** A string is left as it is, so a case can also give the text itself. */
export function encoded(value: Json, type: Type | undefined): Json {
  const itemType = type && 'of' in type ? type.of : undefined;
  if (Array.isArray(value)) return value.map((item) => encoded(item, itemType));
  if (!type || !isObject(value)) return value;
  const entries = Object.entries(value).map(([name, child = null]) => {
    const field = fieldOf(type, name);
    const encoding = field?.encoding ?? fieldOf(type, viewOf(name))?.encoding;
    const inner = encoded(child, itemType ?? field?.type);
    return [name, encoding ? asText(inner, encoding) : inner] as const;
  });
  return Object.fromEntries(entries);
}
