/** Finds where a value of a built object was written. It only points: a value counts as found where it is the same. */
import once from 'lodash/once.js';
import { equal } from '../../values/edits.js';
import { getPath, isObject, startsWith, type Json, type JsonObject, type Path } from '../../values/json.js';
import { parseDocuments, type Document, type Written } from '../../input/documents.js';
import type { Kustomization, Kustomizations } from './kustomizations.js';
import { InputError } from '../../input/text.js';

/** A resource or a patch. One that is written inside a kustomization is pointed at as a whole. */
interface Layer {
  document: Document;
  inside?: Written;
}

const PATCH_LISTS = ['patchesStrategicMerge', 'patches', 'patchesJson6902'];

/** A kustomization also names files that are not YAML. */
function ifYaml(parse: () => Document[]): Document[] {
  try {
    return parse();
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

function inlinePatches({ document }: Kustomization): Layer[] {
  return PATCH_LISTS.flatMap((list) =>
    [document?.value[list] ?? []].flat().flatMap((item, at) => {
      const [text, path] = isObject(item) ? [item.patch, [list, at, 'patch']] : [item, [list, at]];
      const patches = typeof text === 'string' ? ifYaml(() => parseDocuments('', text)) : [];
      return patches.map((patch) => ({ document: patch, inside: { document: document!, path } }));
    }),
  );
}

/** Gives each document of an overlay's build its `writtenAt`. The sources are read only when that is called. */
export function withSources(all: Kustomizations, folder: string, built: Document[]): Document[] {
  const layers = once(() =>
    all.reachedFrom(folder).flatMap((each): Layer[] => {
      const documents = all.in(each).files.flatMap((file) => ifYaml(() => all.documentsIn(file)));
      return [...documents.map((document) => ({ document })), ...inlinePatches(all.in(each))];
    }),
  );
  return built.map((document) => ({ ...document, writtenAt: (path) => find(layers(), document.value, path) }));
}

function find(layers: Layer[], built: JsonObject, path: Path): Written | undefined {
  const wanted = getPath(built, path);
  if (wanted === undefined) return undefined;
  for (const { document, inside } of layers.toReversed()) {
    const { value } = document;
    const found = value.op === undefined ? inObject(value, built, path) : inOperation(value, built, path);
    // An object is merged from several layers, so none need hold all of it.
    const written: Json | undefined = found && getPath(value, found);
    if (found && (equal(written, wanted) || (isObject(written) && isObject(wanted))))
      return inside ?? { document, path: found };
  }
  return undefined;
}

function inObject(layer: JsonObject, built: JsonObject, path: Path): Path | undefined {
  const same = (...keys: string[]) => getPath(layer, keys) === getPath(built, keys);
  return same('kind') && same('apiVersion') && same('metadata', 'name') ? path : undefined;
}

/** An operation of a JSON patch (RFC 6902), in which `-` is the end of a list. */
function inOperation({ op, path: pointer, value }: JsonObject, built: JsonObject, path: Path): Path | undefined {
  if (typeof pointer !== 'string' || (op !== 'add' && op !== 'replace')) return undefined;
  const keys = pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    .map((key, at) => (key === '-' && equal(getPath(built, path.slice(0, at + 1)), value) ? String(path[at]) : key));
  return startsWith(path.map(String), keys) ? ['value', ...path.slice(keys.length)] : undefined;
}
