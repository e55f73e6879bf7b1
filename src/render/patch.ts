/** Lays a `patch` document over a rendered object. */
import { getKey, isObject, setKey, type Json, type JsonObject } from '../values/json.js';

/** Maps are merged, and null removes a key. A list's items are merged by `name`, and any others are appended. */
export function patched(below: Json | undefined, above: Json): Json {
  if (Array.isArray(above)) return above.reduce(withItem, Array.isArray(below) ? below : []);
  if (!isObject(above)) return above;
  const merged: JsonObject = isObject(below) ? { ...below } : {};
  for (const [key, value] of Object.entries(above)) {
    if (value === null || value === undefined) delete merged[key];
    else setKey(merged, key, patched(getKey(merged, key), value));
  }
  return merged;
}

function withItem(items: Json[], item: Json): Json[] {
  const name = getKey(item, 'name');
  const at = name === undefined ? -1 : items.findIndex((each) => getKey(each, 'name') === name);
  return at < 0 ? [...items, item] : items.with(at, patched(items[at], item));
}
