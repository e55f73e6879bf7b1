/** Edits whose path may lead into a list, or on into the JSON or YAML that a string holds. */
import { applyEdits, modify } from 'jsonc-parser';
import type { Edit } from './edits.js';
import { parseEmbedded, yamlOf } from './embedded.js';
import { getKey, isObject, type Json, setKey } from './json.js';

/** A document keeps its comments and its layout. Without a value, an item of a list is taken out. */
export function withEdit(target: Json | undefined, { path, value }: Edit): Json | undefined {
  const [key, ...below] = path;
  if (key === undefined) return value;
  if (typeof target === 'string') return editText(target, { path, value });
  const child = withEdit(getKey(target, key), { path: below, value });
  if (typeof key === 'number') {
    if (!Array.isArray(target) || key > target.length) throw new Error(`there is no item ${key}`);
    return target.toSpliced(key, 1, ...(child === undefined ? [] : [child]));
  }
  if (target === undefined && value === undefined) return undefined;
  const copy = isObject(target) ? { ...target } : {};
  if (child === undefined) delete copy[key];
  else setKey(copy, key, child);
  return copy;
}

function editText(text: string, { path, value }: Edit): string {
  if (isObject(parseEmbedded('json', text).value)) return applyEdits(text, modify(text, [...path], value, {}));
  if (!isObject(parseEmbedded('yaml', text).value)) throw new Error('the text that it leads into is not JSON or YAML');
  const document = yamlOf(text);
  if (value === undefined) document.deleteIn(path);
  else document.setIn(path, value);
  return document.toString({ lineWidth: 0 });
}
