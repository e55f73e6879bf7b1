/** The files that `netrule new` starts a pack with: a kind's fields, one rule, and its cases. */
import camelCase from 'lodash/camelCase.js';
import { stringify } from 'yaml';
import { format } from '../language/format/format-file.js';
import { nameAfter } from '../language/types.js';
import { guessPlural } from '../values/api-version.js';
import { formatPath } from '../values/json.js';
import type { ApiKind, ApiSchema } from './api-kinds.js';

/** Objects that lie deeper are declared without their fields. */
const DEPTH = 2;
const SCALARS: Record<string, string> = { string: 'string', integer: 'int', boolean: 'bool' };
const SAMPLES: Record<string, unknown[]> = { string: ['first', 'second'], integer: [1, 2], boolean: [false, true] };

interface Starting {
  path: string[];
  schema: ApiSchema;
  isRequired: boolean;
}

const quoted = (text: unknown) => JSON.stringify(text).replaceAll('{', '\\{');

const pathText = (path: string[]) =>
  path.map((key) => (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${quoted(key)}]`)).join('');

function typeOf({ type = '', items, additionalProperties: entry }: ApiSchema): string {
  if (type === 'array') return `list<${typeOf(items ?? {})}>`;
  if (type === 'object') return typeof entry === 'object' ? `map<${typeOf(entry)}>` : 'object';
  return SCALARS[type] ?? 'any';
}

function fieldsIn({ properties = {}, required = [] }: ApiSchema, above: string[] = []): Starting[] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const path = [...above, name];
    return [
      { path, schema, isRequired: required.includes(name) },
      ...(path.length < DEPTH ? fieldsIn(schema, path) : []),
    ];
  });
}

/** Two values that the field can change between, if it holds a single value or a list of them. */
function samplesOf({ type = '', items, enum: values = [] }: ApiSchema): unknown[] | undefined {
  if (type === 'array') return items?.type === 'array' ? undefined : samplesOf(items ?? {})?.map((item) => [item]);
  return SAMPLES[type] && values.length > 1 ? values.slice(0, 2) : SAMPLES[type];
}

function declaration({ path, schema }: Starting): string[] {
  const [summary] = (schema.description ?? '')
    .replace(/\s+/g, ' ')
    .trim()
    .split(/(?<=\.) /);
  // The API server fills a default, so a file that leaves the field out has not changed it.
  const isFilled =
    path.length === 1 &&
    schema.default !== undefined &&
    schema.default !== '' &&
    Object.hasOwn(SCALARS, schema.type ?? '');
  return [
    '',
    ...(summary ? [`## ${summary}`] : []),
    `field spec${pathText(path)}: ${typeOf(schema)}`,
    ...(isFilled ? [`default spec${pathText(path)} = ${quoted(schema.default)}`] : []),
  ];
}

/** `versions` are those of one kind. The rule freezes the field at the path `frozen`, or else a likely one. */
export function starterFiles(versions: ApiKind[], resource: string, frozen?: string): Record<string, string> {
  const { group, kind, plural, namespaced, schema } = versions[0]!;
  const fields = fieldsIn(schema.properties?.spec ?? {});
  const nameOf = ({ path }: Starting) => formatPath(['spec', ...path]);
  const simple = fields.filter((field) => samplesOf(field.schema));
  const chosen =
    frozen === undefined
      ? (simple.find(({ path, isRequired }) => isRequired && path.length === 1) ?? simple[0])
      : simple.find((field) => nameOf(field) === frozen);
  if (simple.length === 0) throw new Error(`the schema of ${kind} has no simple field under spec to start from`);
  if (!chosen) throw new Error(`${frozen} is not among the simple fields of ${kind}: ${simple.map(nameOf).join(', ')}`);

  const properties = {
    ...{ guarded: true, group: group || undefined, versions: versions.map(({ version }) => version), kind },
    ...{ plural: plural === guessPlural(kind) ? undefined : plural, namespaced: namespaced || undefined },
  };
  const written = Object.entries(properties).flatMap(([key, value]) =>
    value ? `  ${key}: ${JSON.stringify(value)},` : [],
  );
  const text = [
    `ruleset site.${camelCase(kind)} for ${resource}`,
    ...['', `resource ${resource} {`, ...written, '}'],
    ...['', '# A first rule. Say what breaks if this field changes, or freeze another one.'],
    ...[`freeze spec${pathText(chosen.path)}`, '  because "running workloads depend on it"'],
    ...['', '# Delete the fields that no rule needs. A field that is not declared may change freely.'],
    ...fields.flatMap(declaration),
  ].join('\n');

  const [before, after] = samplesOf(chosen.schema)!.map((value) => ({ [nameOf(chosen)]: value }));
  const cases = {
    'a new object is accepted': { verdict: 'accepted' },
    'the field may keep its value': { applied: before, config: before, verdict: 'accepted' },
    'the field may not change': { applied: before, config: after, verdict: 'rejected', fires: nameAfter(chosen.path) },
  };
  const file = `rules/${kind.toLowerCase()}`;
  return {
    [`${file}.rule`]: format({ name: file, text }).text ?? text,
    [`${file}.test.yaml`]: stringify({ cases }, { aliasDuplicateObjects: false }),
  };
}
