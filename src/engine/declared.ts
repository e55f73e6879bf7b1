/** The part of a document that rules can read. It is all that a watch keeps, so that a heartbeat changes nothing. */
import pick from 'lodash/pick.js';
import type { Resource } from '../language/program.js';
import { fieldOf, ITEM, STATUS, typeAt, type Type } from '../language/types.js';
import { getKey, isObject, type Json, type JsonObject } from '../values/json.js';
import { metadataOf } from './express.js';

const keys = new WeakMap<Resource, Map<Type, Set<Json | undefined>>>();

/**
 * The lists that rules read only by key, each with those keys. The other items of such a list, such as a container's
 * other environment variables, are nobody's business.
 */
export function keysReadIn(resource: Resource): Map<Type, Set<Json | undefined>> {
  if (keys.has(resource)) return keys.get(resource)!;
  const { schema, checks, policies, claims, fills } = resource;
  const byList = new Map<Type, Set<Json | undefined>>();
  const whole = new Set<Type | undefined>();
  for (const { place, how } of [checks, policies, claims, fills].flat().flatMap(({ reads }) => reads.fields)) {
    const { pattern, keyed } = place;
    if (how === 'value') whole.add(typeAt(schema, pattern));
    for (const [at, key] of pattern.entries()) {
      const above = typeAt(schema, pattern.slice(0, at))!;
      if (keyed?.[at] !== undefined) byList.set(above, new Set(byList.get(above)).add(key));
      else if (key === ITEM) whole.add(above);
    }
  }
  keys.set(resource, new Map([...byList].filter(([list]) => !whole.has(list))));
  return keys.get(resource)!;
}

export function declaredPart(resource: Resource, document: JsonObject): JsonObject {
  const { root = 'spec', schema } = resource;
  const keysRead = keysReadIn(resource);
  // A value of the wrong shape is kept, so that it is reported.
  const trim = (value: Json | undefined, type: Type): Json | undefined => {
    if (type.kind === 'list' && Array.isArray(value)) {
      const isRead = (item: Json) => keysRead.get(type)?.has(getKey(item, type.key!)) ?? true;
      return value.filter(isRead).map((item) => trim(item, type.of)!);
    }
    if (!isObject(value) || (type.kind !== 'object' && type.kind !== 'map')) return value;
    const entries = Object.entries(value).flatMap(([key, child]) => {
      const inner =
        type.kind === 'map' ? type.of : type.fields.find(({ name, alias }) => key === name || key === alias)?.type;
      return inner ? [[key, trim(child, inner)] as const] : [];
    });
    return Object.fromEntries(entries);
  };
  const status = fieldOf(schema, STATUS);
  return {
    ...pick(document, 'apiVersion', 'kind'),
    metadata: metadataOf(document, resource),
    [root]: trim(document[root], schema),
    ...(status && { status: trim(document.status, status.type) }),
  };
}
