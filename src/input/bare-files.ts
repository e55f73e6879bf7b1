/** Config files that are no Kubernetes objects, such as those of k3s and Talos. Each stands for an object that holds it. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import { apiVersionOf, isMarked, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { getPath, isObject, type JsonObject, type Path, startsWith } from '../values/json.js';
import type { Config } from './configs.js';
import type { Document } from './documents.js';

/** Whether the path ends like one of the resource's `files`. A template's extension may follow. */
export const hasPathOf = ({ files = [] }: Resource, path: string): boolean =>
  files.some((pattern) =>
    new RegExp(`(^|[/:])${escapeRegExp(pattern).replaceAll('\\*', '[^/]*')}(\\.\\w+)?$`).test(path),
  );

/** The document's resource, and the path at which the config stands in it. */
function placeIn(candidates: Resource[], { value, file }: Document): [Resource, string[]] | undefined {
  const whole = candidates.find((each) => hasPathOf(each, file)) ?? candidates.find((each) => isMarked(each, value));
  if (whole) return [whole, []];
  for (const [key, held] of Object.entries(value)) {
    const holds = (each: Resource) =>
      each.under?.some((start) => key.startsWith(start)) && isObject(held) && isMarked(each, held);
    const resource = candidates.find(holds);
    if (resource) return [resource, [key]];
  }
  return undefined;
}

/** `name` is the same in both versions of the file. */
export function bareConfigIn({ program }: Rules, document: Document, name: string): Config | undefined {
  const candidates = program.resources.filter(({ bare }) => bare);
  const [resource, at = []] = (document.value.metadata === undefined && placeIn(candidates, document)) || [];
  if (!resource) return undefined;
  const spec = getPath(document.value, at) as JsonObject;
  // One file can hold several documents.
  const parts = [name, ...at, spec.kind, spec.name].filter(
    (part): part is string => typeof part === 'string' && part !== '',
  );
  const value = { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata: { name: parts.join(' ') }, spec };
  const writtenAt = (path: Path) => ({ document, path: [...at, ...path.slice(1)] });
  const octals = document.octals
    .filter((path) => startsWith(path, at))
    .map((path) => ['spec', ...path.slice(at.length)]);
  return { ...document, resource, value, writtenAt, octals };
}
