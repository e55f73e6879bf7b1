/** Tells documents apart by their content: configs, applied records, and everything else. */
import { apiVersionOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { fieldOf, patternOf, typeAt, type Type } from '../language/types.js';
import { formatPath, getPath, isObject, type Json, type JsonObject, type Path } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { holdsPassword } from '../values/passwords.js';
import type { Document } from './documents.js';
import { spanOf, type Span } from './positions.js';
import { InputError } from './text.js';

export interface Config extends Document {
  resource: Resource;
}

/** A resource as people name it: `Network.config`, where two share a kind. */
export function nameOf(rules: Rules, { name, kind, group, recognizedBy }: Resource): string {
  if (recognizedBy) return name;
  const shared = rules.program.resources.filter((other) => other.kind === kind).length > 1;
  return shared ? `${kind}.${group.split('.')[0]}` : kind;
}

/** Where a resource's documents keep what rules call `spec`. */
export const specPathOf = ({ recognizedBy }: Resource): Path => (recognizedBy ? [] : ['spec']);

/** The type of the value at a path below `spec`, if the rules declare it. */
export const declaredType = ({ schema }: Resource, path: Path): Type | undefined =>
  typeAt(schema, patternOf(schema, path));

/** A registry login, a private key, or a setting with a password in it. */
const CREDENTIALS = /"auths?"|PRIVATE KEY|passw(or)?d"?\s*[:=]/i;

/** Whether a value may be printed: only what the rules read as a single value is, and what names the object. */
export function mayShow(resource: Resource, path: Path, value?: unknown): boolean {
  if (typeof value === 'string' && (CREDENTIALS.test(value) || holdsPassword(value))) return false;
  if (['kind', 'apiVersion', 'metadata.name'].includes(formatPath(path))) return true;
  if (!resource.recognizedBy && path[0] !== 'spec') return false;
  const below = path.slice(specPathOf(resource).length);
  const type = declaredType(resource, below);
  // Where a map of objects is wanted, a text is something else that was indented wrongly.
  return type !== undefined && !(type.kind === 'object' && declaredType(resource, below.slice(0, -1))?.kind === 'map');
}

export const spanIn = (config: Config, path: Path, markKey = false): Span =>
  spanOf(config, path, markKey, (each, text) => mayShow(config.resource, each, text));

function refuse(document: Document, path: Path, cause: string): never {
  throw new InputError(
    document.file,
    cause,
    spanOf(document, path, true, () => false),
  );
}

/** Whether a file could hold a config. In a folder, the others need not even be YAML. */
export const mayHoldConfig = (rules: Rules, text: string): boolean =>
  rules.program.resources.some(({ kind, group, recognizedBy }) =>
    recognizedBy
      ? recognizedBy.some((key) => new RegExp(`(^|")${key}"?:`, 'm').test(text))
      : text.includes(group) || new RegExp(`kind["': ]+${kind}\\b`).test(text),
  );

/** Other kinds are passed over. One that is all but a known kind is refused, since passing it over would hide it. */
export function configsIn(rules: Rules, documents: readonly Document[]): Config[] {
  return documents.flatMap((document) => {
    const resource = rules.resourceOf(document.value);
    if (resource) return [{ ...document, resource }];
    const meant = rules.program.resources.filter((each) => resembles(document.value, each));
    if (meant.length === 0) return [];
    const headers = meant.map((each) => `kind: ${each.kind} with apiVersion: ${apiVersionOf(each)}`);
    return refuse(
      document,
      ['apiVersion'],
      `the kind or apiVersion is missing or misspelt; write ${headers.join(', or ')}`,
    );
  });
}

function resembles({ kind, apiVersion, spec }: JsonObject, resource: Resource): boolean {
  if (resource.recognizedBy) return false;
  const [group = ''] = typeof apiVersion === 'string' ? apiVersion.split('/') : [];
  const isGroup = nearest(group, [resource.group]) !== undefined;
  if (typeof kind !== 'string') return isGroup && isObject(spec);
  return nearest(kind, [resource.kind]) !== undefined && (isGroup || !group.includes('.'));
}

export interface AppliedRecord {
  resource: Resource;
  file: string;
  spec: JsonObject;
  /** The facts that it was applied with, where they are known. */
  facts?: JsonObject;
  /** The record was deleted to force a change, and this is the operator's copy. */
  forced?: boolean;
}

/** The records that a document is: a record's ConfigMap, or the bare spec that it holds. */
export function recordsIn(rules: Rules, document: Document): AppliedRecord[] {
  const { file, value } = document;
  const recorded = rules.program.resources.filter(({ record }) => record !== undefined);
  const named = recorded.filter(({ record }) => record === getPath(value, ['metadata', 'name']));
  const held = getPath(value, ['data', 'applied']);
  if (value.kind === 'ConfigMap' && (named.length > 0 || held !== undefined)) {
    const spec = parseRecord(held);
    if (!spec) refuse(document, ['data', 'applied'], 'the record must hold a JSON object under data.applied');
    return (named.length > 0 ? named : owners(recorded, spec)).map((resource) => ({ resource, file, spec }));
  }
  if (value.kind !== undefined || rules.resourceOf(value)) return [];
  return owners(recorded, value).map((resource) => ({ resource, file, spec: value }));
}

function parseRecord(text: Json | undefined): JsonObject | undefined {
  try {
    const spec: unknown = typeof text === 'string' ? JSON.parse(text) : undefined;
    return isObject(spec) ? spec : undefined;
  } catch {
    return undefined;
  }
}

/** A bare spec belongs to the resource that declares most of its keys. An empty one fits any that requires nothing. */
function owners(resources: Resource[], spec: JsonObject): Resource[] {
  const keys = Object.keys(spec);
  if (keys.length === 0) return resources.filter(({ schema }) => schema.fields.every(({ optional }) => optional));
  const known = resources.map(({ schema }) => keys.filter((key) => fieldOf(schema, key)).length);
  return resources.filter((_, at) => known[at] === Math.max(1, ...known));
}
