/** Tells documents apart by their content: configs, applied records, and everything else. */
import { apiVersionOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { fieldOf } from '../language/types.js';
import { groupOf } from '../values/api-version.js';
import { getPath, isObject, type Json, type JsonObject, type Path } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import type { Document } from './documents.js';
import { mistakeAt } from './positions.js';

export interface Config extends Document {
  resource: Resource;
}

function refuse(document: Document, path: Path, cause: string): never {
  const written = document.writtenAt?.(path) ?? { document, path };
  throw mistakeAt(written.document, written.path, cause);
}

/** Unknown kinds are skipped. A misspelling of a known kind is refused, since skipping it would hide the mistake. */
export function configsIn(rules: Rules, documents: readonly Document[]): Config[] {
  return documents.flatMap((document) => {
    const resource = rules.resourceOf(document.value);
    if (resource) return [{ ...document, resource }];
    const held = standingFor(rules, document);
    if (held) return [held];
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

/** A bare config file, such as kubeadm's, stands for the object that would hold it. */
function standingFor({ program }: Rules, document: Document): Config | undefined {
  const { kind, apiVersion } = document.value;
  const group = typeof apiVersion === 'string' ? groupOf(apiVersion) : undefined;
  const resource = program.resources.find(({ standalone }) => standalone?.kind === kind && standalone?.group === group);
  if (!resource?.standalone) return undefined;
  const { singleton: name, namespace, root = 'spec', standalone } = resource;
  const header = { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata: { name, namespace } };
  const value = { ...header, [root]: { [standalone.key]: JSON.stringify(document.value) } };
  const writtenAt = (path: Path) =>
    document.writtenAt ? document.writtenAt(path.slice(2)) : { document, path: path.slice(2) };
  return { ...document, resource, value, octals: [], writtenAt };
}

function resembles({ kind, apiVersion, metadata, spec }: JsonObject, resource: Resource): boolean {
  if (resource.recognizedBy || resource.readOnly || resource.bare) return false;
  const [group = ''] = typeof apiVersion === 'string' ? apiVersion.split('/') : [];
  // A guarded resource's group can have other kinds with similar names, and its kind can have other objects.
  if (resource.guarded)
    return (
      (resource.singleton === undefined ||
        (kind !== resource.kind && getPath(metadata, ['name']) === resource.singleton)) &&
      typeof kind === 'string' &&
      kind.toLowerCase() === resource.kind.toLowerCase() &&
      (group === '' || apiVersion === apiVersionOf(resource) || nearest(group, [resource.group]) !== undefined)
    );
  const isGroup = nearest(group, [resource.group]) !== undefined;
  if (typeof kind !== 'string') return isGroup && isObject(spec);
  return nearest(kind, [resource.kind]) !== undefined && (isGroup || !group.includes('.'));
}

export interface AppliedRecord {
  resource: Resource;
  file: string;
  spec: JsonObject;
  /** Its annotations list the waivers that are used up. */
  metadata?: JsonObject;
  /** The facts that it was applied with, where they are known. */
  facts?: JsonObject;
  /** The record was deleted to force a change, and this is the operator's copy. */
  forced?: boolean;
}

/** The records that a document is: a record's ConfigMap or, with `bare`, anything that holds only a spec. */
export function recordsIn(rules: Rules, document: Document, bare = true): AppliedRecord[] {
  const { file, value } = document;
  const recorded = rules.program.resources.filter(({ record }) => record !== undefined);
  const named = recorded.filter(({ record }) => record === getPath(value, ['metadata', 'name']));
  const held = getPath(value, ['data', 'applied']);
  if (value.kind === 'ConfigMap' && (named.length > 0 || (bare && held !== undefined))) {
    const spec = parseRecord(held);
    if (!spec) refuse(document, ['data', 'applied'], 'the record must hold a JSON object under data.applied');
    const metadata = isObject(value.metadata) ? value.metadata : undefined;
    return (named.length > 0 ? named : owners(recorded, spec)).map((resource) => ({ resource, file, spec, metadata }));
  }
  if (!bare || value.kind !== undefined || rules.resourceOf(value)) return [];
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

/**
 * A bare spec belongs to the resource that declares most of its keys. An empty spec fits any resource with no required
 * field.
 */
function owners(resources: Resource[], spec: JsonObject): Resource[] {
  const keys = Object.keys(spec);
  if (keys.length === 0) return resources.filter(({ schema }) => schema.fields.every(({ optional }) => optional));
  const known = resources.map(({ schema }) => keys.filter((key) => fieldOf(schema, key)).length);
  return resources.filter((_, at) => known[at] === Math.max(1, ...known));
}
