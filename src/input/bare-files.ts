/** Config files that are no Kubernetes objects, such as those of k3s and Talos. Each stands for an object that holds it. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import { apiVersionOf, isMarked, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { Path } from '../values/json.js';
import type { Config } from './configs.js';
import type { Document } from './documents.js';

/** Whether the path ends like one of the resource's `files`. A template's extension may follow. */
export const hasPathOf = ({ files = [] }: Resource, path: string): boolean =>
  files.some((pattern) =>
    new RegExp(`(^|[/:])${escapeRegExp(pattern).replaceAll('\\*', '[^/]*')}(\\.\\w+)?$`).test(path),
  );

/** `name` is the same in both versions of the file. */
export function bareConfigIn({ program }: Rules, document: Document, name: string): Config | undefined {
  const { value: spec, file, octals } = document;
  if (spec.metadata !== undefined) return undefined;
  const candidates = program.resources.filter(({ bare }) => bare);
  const resource = candidates.find((each) => hasPathOf(each, file)) ?? candidates.find((each) => isMarked(each, spec));
  if (!resource) return undefined;
  // One file can hold several documents.
  const parts = [name, spec.kind, spec.name].filter((part): part is string => typeof part === 'string' && part !== '');
  const value = { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata: { name: parts.join(' ') }, spec };
  const writtenAt = (path: Path) => ({ document, path: path.slice(1) });
  return { ...document, resource, value, writtenAt, octals: octals.map((path) => ['spec', ...path]) };
}
