/** What one field manager last applied to an object, from the API server's own account of it. */
import isMatch from 'lodash/isMatch.js';
import { getKey, isObject, type Json, type JsonObject } from '../values/json.js';
import type { KubeObject } from './objects.js';

function ownedPart(value: Json, fields: JsonObject): Json {
  const entries = Object.entries(fields).filter(([name]) => name !== '.') as [string, JsonObject][];
  if (entries.length === 0) return value;
  if (Array.isArray(value))
    return value.flatMap((item) => {
      const matches = (id: Json) => (isObject(id) ? isMatch(item as object, id) : id === item);
      const entry = entries.find(([name]) => matches(JSON.parse(name.slice('k:'.length)) as Json));
      return entry ? [ownedPart(item, entry[1])] : [];
    });
  const owned = entries.flatMap(([name, below]): [string, Json][] => {
    const key = name.slice('f:'.length);
    const child = getKey(value, key);
    return child === undefined ? [] : [[key, ownedPart(child, below)]];
  });
  return Object.fromEntries(owned);
}

/** Undefined if this manager has applied nothing to it. */
export function appliedBy(live: KubeObject, fieldManager: string): KubeObject | undefined {
  const { apiVersion, kind, metadata } = live;
  const { fieldsV1 } =
    metadata.managedFields?.find(({ manager, operation }) => manager === fieldManager && operation === 'Apply') ?? {};
  if (!fieldsV1) return undefined;
  const owned = ownedPart(live as JsonObject, fieldsV1 as JsonObject) as KubeObject;
  return {
    ...owned,
    apiVersion,
    kind,
    metadata: { ...owned.metadata, name: metadata.name, namespace: metadata.namespace },
  };
}
