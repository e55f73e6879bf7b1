/** JSON Schemas for editors: one for each config that netrule deploys from, and one for test files. */
import { apiVersionsOf } from '../../src/engine/rules.js';
import { programOf } from '../../src/language/compile.js';
import type { Resource } from '../../src/language/program.js';
import type { Type } from '../../src/language/types.js';
import { schemaOf } from '../../src/render/crd.js';
import type { CASE_KEYS, FILE_KEYS } from '../../src/rulebook/cases/read-cases.js';
import { readBuiltIn } from '../../src/rulebook/files.js';
import type { JsonObject } from '../../src/values/json.js';

const $schema = 'http://json-schema.org/draft-07/schema#';

/** Where other values are valid too, the known ones are only offered. */
const valuesOf = (type: Type): JsonObject =>
  type.kind === 'enum' ? { [type.open || type.ignoreCase ? 'examples' : 'enum']: type.values } : {};

const configSchema = (resource: Resource) => ({
  $schema,
  title: resource.kind,
  description: resource.doc,
  type: 'object',
  required: ['apiVersion', 'kind'],
  properties: {
    apiVersion: { enum: apiVersionsOf(resource) },
    kind: { const: resource.kind },
    spec: schemaOf(resource.schema, undefined, valuesOf),
  },
});

const map = (description: string) => ({ description, type: 'object' });
const mapOrFile = (description: string) => ({
  description: `${description} Or the path of a manifest.`,
  type: ['object', 'string'],
});
const closed = (properties: object) => ({ type: 'object', properties, additionalProperties: false });

const CASE: Record<(typeof CASE_KEYS)[number], object> = {
  applied: mapOrFile('Values by path, laid over the base, for the config that was applied before.'),
  config: mapOrFile('Values by path, laid over the base.'),
  removed: { description: 'Whether the object is removed.', type: 'boolean' },
  metadata: map('The metadata of a guarded object.'),
  others: {
    description: 'The other objects in the cluster, or paths of manifests.',
    type: ['object', 'array', 'string'],
  },
  othersBefore: {
    description: 'The same before the change, if it changes them too.',
    type: ['object', 'array', 'string'],
  },
  listed: { description: 'The resources that an API server has listed.', type: ['string', 'array'] },
  facts: map('Facts, laid over those of the file.'),
  verdict: { enum: ['accepted', 'rejected'] },
  fires: {
    description: 'Every rule that gives an error or a warning. In a map, each has words that its message holds.',
    type: ['string', 'array', 'object'],
  },
  expressed: map('By path, values of the expressed config.'),
  supplied: map('By path, facts that the rules supply.'),
  rendered: map('By object, the values at paths in it. An object with no value is not rendered.'),
};

const FILE: Record<(typeof FILE_KEYS)[number], object> = {
  ruleset: { description: 'By default, the one in the rule file of the same name.', type: 'string' },
  extends: { description: 'A file that holds a base and facts.', type: 'string' },
  base: mapOrFile('Values by path, which each case starts from.'),
  facts: map('Facts for each case.'),
  cases: { ...map('The cases, by title.'), additionalProperties: closed(CASE) },
};

export function schemas(): Record<string, string> {
  const configs = programOf(readBuiltIn()).resources.filter(({ crd }) => crd);
  const all: [string, object][] = [
    ['rule-cases', { $schema, title: 'Cases for a rule file', ...closed(FILE) }],
    ...configs.map((each): [string, object] => [`${each.plural}.${each.group}`, configSchema(each)]),
  ];
  return Object.fromEntries(all.map(([name, schema]) => [`schemas/${name}.json`, JSON.stringify(schema)]));
}
