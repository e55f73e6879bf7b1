/** Config files that are no Kubernetes objects, such as those of k3s and Talos. Each stands for an object that holds it. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import { apiVersionOf, isMarked, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { getPath, isObject, type Json, type JsonObject, keysOfPointer, type Path, startsWith } from '../values/json.js';
import type { Config } from './configs.js';
import type { Document } from './documents.js';

/** Whether the path ends like one of the resource's `files`. A template's extension may follow. */
export const hasPathOf = ({ files = [] }: Resource, path: string): boolean =>
  files.some((pattern) =>
    new RegExp(`(^|[/:])${escapeRegExp(pattern).replaceAll('\\*', '[^/]*')}(\\.\\w+)?$`).test(path),
  );

/** One way in which a document may hold a config. What is at `from` in the document is at `to` in the config. */
interface Holding {
  from: Path;
  to: Path;
  /** What tells it from others in the file. */
  label?: string;
  fits: (resource: Resource, spec: JsonObject) => boolean;
}

function holdingsIn(value: JsonObject, file: string): Holding[] {
  const { op, path } = value;
  if (typeof path === 'string' && (op === 'add' || op === 'replace')) {
    // Nothing is known of a list's other items, so the one that is patched stands alone.
    const to = keysOfPointer(path).map((key) => (/^(\d+|-)$/.test(key) ? 0 : key));
    return [{ from: ['value'], to, label: path, fits: isMarked }];
  }
  const variables = Object.keys(value).map((key): Holding => ({
    ...{ from: [key], to: [], label: key },
    fits: (resource, spec) => !!resource.under?.some((start) => key.startsWith(start)) && isMarked(resource, spec),
  }));
  const whole = { from: [], to: [] };
  return [{ ...whole, fits: (resource) => hasPathOf(resource, file) }, { ...whole, fits: isMarked }, ...variables];
}

/** `name` is the same in both versions. `file` is empty where the file's path says nothing of this document. */
export function bareConfigIn(
  { program }: Rules,
  document: Document,
  name: string,
  file = document.file,
): Config | undefined {
  if (document.value.metadata !== undefined) return undefined;
  for (const { from, to, label, fits } of holdingsIn(document.value, file)) {
    const held = getPath(document.value, from) as Json;
    const spec = to.reduceRight<Json>((inner, key) => (key === 0 ? [inner] : { [key]: inner }), held);
    const resource = isObject(spec) && program.resources.find((each) => each.bare && fits(each, spec));
    if (!resource) continue;
    // One file can hold several documents.
    const metadata = {
      name: [name, label, spec.kind, spec.name]
        .filter((part): part is string => typeof part === 'string' && part !== '')
        .join(' '),
    };
    const root = ['spec', ...to];
    return {
      ...document,
      resource,
      value: { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata, spec },
      writtenAt: (path) => ({ document, path: [...from, ...path.slice(root.length)] }),
      octals: document.octals.flatMap((path) =>
        startsWith(path, from) ? [[...root, ...path.slice(from.length)]] : [],
      ),
    };
  }
  return undefined;
}
