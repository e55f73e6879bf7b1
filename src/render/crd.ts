/**
 * A resource's CRD, from its `field` statements. It is loose on purpose: it has no enums, defaults or required fields
 * and keeps unknown ones, so that every verdict is the engine's, and a site's new fields need no new CRD.
 */
import type { Resource } from '../language/program.js';
import { fieldOf, type Type } from '../language/types.js';
import type { JsonObject } from '../values/json.js';
import type { Manifest } from './manifest.js';

const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };

/** `more` adds keywords to the schema of each text. */
export function schemaOf(type: Type, description?: string, more?: (type: Type) => JsonObject): JsonObject {
  switch (type.kind) {
    case 'bool':
      return { description, type: 'boolean' };
    case 'int':
      return { description, type: 'integer' };
    case 'any':
      return { description, ...OPEN };
    case 'map':
      return { description, type: 'object', additionalProperties: schemaOf(type.of, undefined, more) };
    case 'list': {
      const list = { description, type: 'array', items: schemaOf(type.of, undefined, more) };
      // With a list key, several field managers can each apply their own items. A type with several spellings cannot
      // be the key.
      if (type.key === undefined || fieldOf(type.of, type.key)?.type.kind !== 'string') return list;
      return {
        ...list,
        items: { ...list.items, required: [type.key] },
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': [type.key],
      };
    }
    case 'object': {
      const properties = Object.fromEntries(
        type.fields.map((field) => [field.name, schemaOf(field.type, field.doc, more)]),
      );
      return { description, type: 'object', ...(type.fields.length > 0 && { properties }), ...OPEN };
    }
    default:
      return { description, type: 'string', ...more?.(type) };
  }
}

const condition = (type: string) => ({
  name: type,
  type: 'string',
  jsonPath: `.status.conditions[?(@.type=="${type}")].status`,
});

export function crdOf({ kind, group, versions, plural, namespaced, status, record, doc, schema }: Resource): Manifest {
  const openAPIV3Schema = {
    description: doc,
    type: 'object',
    properties: { spec: schemaOf(schema), status: { type: 'object', ...OPEN } },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, singular: kind.toLowerCase() },
      versions: versions.map((name, at) => ({
        name,
        served: true,
        storage: at === 0,
        schema: { openAPIV3Schema },
        subresources: status ? { status: {} } : undefined,
        additionalPrinterColumns: record ? ['Available', 'Progressing', 'Degraded'].map(condition) : undefined,
      })),
    },
  };
}
