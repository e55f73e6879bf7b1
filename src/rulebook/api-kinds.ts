/** What an API server knows of a kind: from a CRD, or from the Kubernetes models that the build stores. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import mapValues from 'lodash/mapValues.js';
import once from 'lodash/once.js';
import { getPath, type JsonObject } from '../values/json.js';
import { PACKAGE_ROOT } from './files.js';

export const SCHEMAS = join(PACKAGE_ROOT, 'dist', 'kubernetes-schemas.json');

/** The part of an OpenAPI schema that matters to rules. With no `type`, any value may do. */
export interface ApiSchema {
  type?: string;
  /** Of a Kubernetes model: its name. */
  title?: string;
  description?: string;
  properties?: Record<string, ApiSchema>;
  required?: string[];
  items?: ApiSchema;
  additionalProperties?: ApiSchema | boolean;
  enum?: unknown[];
  default?: unknown;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
}

/** One version of one kind. */
export interface ApiKind {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  schema: ApiSchema;
}

export interface KubernetesSchemas {
  kinds: (Omit<ApiKind, 'schema'> & { model: string })[];
  /** By model, each field's type as TypeScript writes it. */
  models: Record<string, Record<string, string>>;
}

export const kubernetesKinds = once((): ApiKind[] => {
  const { kinds, models } = JSON.parse(readFileSync(SCHEMAS, 'utf8')) as KubernetesSchemas;
  const schemaOf = (type: string): ApiSchema => {
    const item = /^Array<(.*)>$/.exec(type)?.[1];
    const entry = /^\{ \[key: string\]: (.*); \}$/.exec(type)?.[1];
    if (item) return { type: 'array', items: schemaOf(item) };
    if (entry) return { type: 'object', additionalProperties: schemaOf(entry) };
    if (!models[type])
      return ['string', 'boolean'].includes(type) ? { type } : type === 'number' ? { type: 'integer' } : {};
    return {
      type: 'object',
      title: type.replace(/^\w*?V\d+((alpha|beta)\d+)?/, ''),
      // Some models are recursive, so this is lazy.
      get properties() {
        return mapValues(models[type], schemaOf);
      },
    };
  };
  return kinds.map(({ model, ...kind }) => ({ ...kind, schema: schemaOf(model) }));
});

interface CrdSpec {
  group: string;
  scope: string;
  names: { kind: string; plural: string };
  versions: { name: string; served?: boolean; storage?: boolean; schema?: { openAPIV3Schema?: ApiSchema } }[];
}

/** The versions that a CRD serves, the stored one first. Any other object has none. */
export function kindsOfCrd(object: JsonObject): ApiKind[] {
  const hasText = (...path: string[]) => typeof getPath(object, ['spec', ...path]) === 'string';
  const isSound = hasText('group') && hasText('names', 'kind') && hasText('names', 'plural');
  if (object.kind !== 'CustomResourceDefinition' || !isSound || !Array.isArray(getPath(object, ['spec', 'versions'])))
    return [];
  const { group, scope, names, versions } = object.spec as unknown as CrdSpec;
  return versions
    .filter((version) => version?.served)
    .sort((a, b) => Number(b.storage ?? false) - Number(a.storage ?? false))
    .map(({ name, schema }) => ({
      ...{ group, version: name, kind: names.kind, plural: names.plural },
      namespaced: scope === 'Namespaced',
      schema: schema?.openAPIV3Schema ?? {},
    }));
}
