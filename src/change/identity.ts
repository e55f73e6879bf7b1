/** Objects are told apart by group, kind, namespace and name. A resource stands for the first two. */
import groupBy from 'lodash/groupBy.js';
import { specOf } from '../engine/rules.js';
import type { Config } from '../input/configs.js';
import type { Resource } from '../language/program.js';
import { getPath, isObject, type Json, type JsonObject } from '../values/json.js';

/** An object of a kind that the rules declare. */
export interface KnownObject {
  resource: Resource;
  value: JsonObject;
}

export const metadataOf = ({ value: { metadata } }: KnownObject): JsonObject => (isObject(metadata) ? metadata : {});

export const specIn = ({ resource, value }: KnownObject): Json => (specOf(resource, value) ?? {}) as Json;

export const isFromFile = (object: KnownObject): object is Config => 'file' in object;

/** Whether each object of the kind gets a verdict of its own against its baseline. */
export const isJudged = ({ guarded }: Resource): boolean => guarded === true;

/** A singleton's fragments may leave its name out. */
const nameOf = (object: KnownObject) => metadataOf(object).name ?? object.resource.singleton;

const namespaceOf = ({ resource, value }: KnownObject) =>
  (resource.namespaced && getPath(value, ['metadata', 'namespace'])) || undefined;

const nameKey = (object: KnownObject) => JSON.stringify([object.resource.name, nameOf(object)]);

const identities = new WeakMap<KnownObject, string>();

/** The same for every version of one object. */
export function identityOf(object: KnownObject): string {
  if (!identities.has(object)) identities.set(object, `${nameKey(object)} ${JSON.stringify(namespaceOf(object))}`);
  return identities.get(object)!;
}

/** A cluster ignores a singleton of another name. */
export const isStray = (object: KnownObject): boolean =>
  object.resource.singleton !== undefined && nameOf(object) !== object.resource.singleton;

/** Finds the other versions of an object. */
export class ObjectIndex<T extends KnownObject> {
  readonly #byIdentity: Record<string, T[]>;
  readonly #byName: Record<string, T[]>;

  constructor(objects: readonly T[]) {
    this.#byIdentity = groupBy(objects, identityOf);
    this.#byName = groupBy(objects, nameKey);
  }

  /** A manifest may leave its namespace to `kubectl apply -n`, and then matches its name in any namespace. */
  versionsOf(object: KnownObject): T[] {
    const loosely = (other: T) => namespaceOf(other) === undefined || namespaceOf(object) === undefined;
    return this.#byIdentity[identityOf(object)] ?? this.#byName[nameKey(object)]?.filter(loosely) ?? [];
  }
}
