/** Plain data, and paths into it. Every key is ordinary here, `__proto__` and `constructor` included. */

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Keys and list indexes, from the top of a document. */
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function getKey(container: unknown, key: string | number): Json | undefined {
  if (typeof key === 'number') return Array.isArray(container) ? (container[key] as Json | undefined) : undefined;
  return isObject(container) && Object.hasOwn(container, key) ? container[key] : undefined;
}

export function setKey<T>(object: Record<string, T>, key: string, value: T): T {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  return value;
}

export function getPath(root: unknown, path: Path): Json | undefined {
  let node = root as Json | undefined;
  for (const key of path) node = getKey(node, key);
  return node;
}

/** Writes in place, creating objects on the way. `undefined` removes the key. */
export function setPath(root: JsonObject, path: Path, value: Json | undefined): void {
  let node: Json = root;
  for (let depth = 0; depth < path.length - 1; depth++) {
    let child = getKey(node, path[depth]!);
    if (typeof child !== 'object' || child === null) {
      if (value === undefined) return;
      setKey(node as JsonObject, String(path[depth]), (child = {}));
    }
    node = child;
  }
  const last = String(path.at(-1));
  if (value === undefined) delete (node as JsonObject)[last];
  else setKey(node as JsonObject, last, value);
}

/** The keys of a JSON Pointer, such as a JSON patch has for its path. */
export const keysOfPointer = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));

export function clone<T extends Json | undefined>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(clone) as T;
  const copy: JsonObject = {};
  const object: JsonObject = value;
  for (const key in object) setKey(copy, key, clone(object[key]));
  return copy as T;
}

const PLAIN_KEY = /^[A-Za-z_][\w-]*$/;

/** `spec.clusterNetwork[0].cidr`; a key that is no plain word is quoted: `nodeSelector["a.b/c"]`. */
export function formatPath(path: Path): string {
  let text = '';
  for (const key of path) {
    if (typeof key === 'number') text += `[${key}]`;
    else if (!PLAIN_KEY.test(key)) text += `[${JSON.stringify(key)}]`;
    else text += text ? `.${key}` : key;
  }
  return text;
}

export function parsePath(text: string): Path {
  return [...text.matchAll(/\[(\d+)\]|\[("(?:[ !#-[\]-\uffff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\]|([^.[\]]+)/g)].map(
    ([, index, quoted, word]) => {
      if (index !== undefined) return Number(index);
      return quoted === undefined ? word! : (JSON.parse(quoted) as string);
    },
  );
}

export function startsWith(path: Path, prefix: Path): boolean {
  for (let depth = 0; depth < prefix.length; depth++) if (prefix[depth] !== path[depth]) return false;
  return true;
}

/** Whether one path lies at or under the other. */
export function overlap(a: Path, b: Path): boolean {
  return startsWith(a, b) || startsWith(b, a);
}

/** `over` laid on `under`: objects merge at every depth, and anything else is replaced. */
export function mergeObjects(under: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...under };
  for (const [key, value] of Object.entries(over)) {
    const below = getKey(under, key);
    setKey(merged, key, isObject(below) && isObject(value) ? mergeObjects(below, value) : value);
  }
  return merged;
}

/** Every text in a value, with its path. */
export function* textsIn(value: Json | undefined, path: Path = []): Generator<[Path, string]> {
  if (typeof value === 'string') yield [path, value];
  const entries = Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : [];
  for (const [key, child] of entries) yield* textsIn(child, [...path, key]);
}
