/**
 * Finds where a value of a built object was written. The result is a best guess: a source counts if it holds the same
 * value.
 */
import { basename, join } from 'node:path/posix';
import once from 'lodash/once.js';
import { parseDocuments, type Document, type Written } from '../../input/documents.js';
import { equal } from '../../values/edits.js';
import {
  getPath,
  isObject,
  keysOfPointer,
  startsWith,
  type Json,
  type JsonObject,
  type Path,
} from '../../values/json.js';
import { listAt, nameIn, textAt, textsAt } from '../fields.js';
import { at, below, follow, ifYaml, valueAt } from '../origins.js';
import type { Version } from '../version.js';
import { entriesOf, isInline, RESOURCE_KEYS, type Kustomization } from './kustomizations.js';

/** A resource, a patch, or one key of a generator. */
interface Layer {
  value: JsonObject;
  place: (path: Path) => Written | undefined;
  /** A patch with a target can be for an object of any name. */
  hasTarget?: boolean;
  isGenerated?: boolean;
}

const layerOf = (document: Document): Layer => ({ value: document.value, place: (path) => ({ document, path }) });

/** Gives each built document its `writtenAt`. The sources are read only when that is called. */
export function withOrigins(
  version: Version,
  reached: Kustomization[],
  rendered: ReadonlyMap<Kustomization, Document[]>,
  built: Document[],
): Document[] {
  const layers = once(() =>
    reached.flatMap((each) => [...(rendered.get(each) ?? []).map(layerOf), ...layersOf(version, each)]).reverse(),
  );
  return built.map((document) => ({ ...document, writtenAt: (path) => find(layers(), document.value, path) }));
}

function layersOf(version: Version, each: Kustomization): Layer[] {
  const { document, addedPatches, value, folder } = each;
  const targeted = listAt(value, 'patches').flatMap((patch) =>
    getPath(patch, ['target']) ? join(folder, textAt(patch, 'path') ?? '') : [],
  );
  const resources = new Set(entriesOf(each, RESOURCE_KEYS).map((entry) => join(folder, entry)));
  const files = version.kustomizations
    .filesOf(each)
    .filter((file) => !resources.has(file) || version.signs.neededIn(version.tree.text(file)))
    .flatMap((file) =>
      ifYaml(() => version.documentsIn(file)).map((one) => ({ ...layerOf(one), hasTarget: targeted.includes(file) })),
    );
  const lists = ['patchesStrategicMerge', 'patches', 'patchesJson6902'].flatMap((key) =>
    document ? at(document, key) : [],
  );
  return [
    ...files,
    ...generated(version, each),
    ...[...lists, ...(addedPatches ? [addedPatches] : [])].flatMap(inlinePatches),
  ];
}

const inlinePatches = (list: Written): Layer[] =>
  listAt(list.document.value, ...list.path).flatMap((item, index) => {
    const place = isObject(item) ? below(list, index, 'patch') : below(list, index);
    const text = textAt(list.document.value, ...place.path) ?? '';
    return ifYaml(() => (isObject(item) || isInline(text) ? parseDocuments('', text) : [])).map(
      ({ value, prefix }) => ({
        value,
        hasTarget: getPath(item, ['target']) !== undefined,
        place: (path: Path) => below(place, ...prefix, ...path),
      }),
    );
  });

function generated(version: Version, { document, folder }: Kustomization): Layer[] {
  const first = (parse: () => Document[], path: Path) => ifYaml(parse).map((one) => at(one, ...path))[0];
  return Object.entries({ configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' }).flatMap(([list, kind]) =>
    listAt(document?.value, list).flatMap((generator, index) => {
      const layer = (key: string, place: Layer['place']): Layer => ({
        value: { kind, metadata: { name: textAt(generator, 'name') }, data: { [key]: '' } },
        isGenerated: true,
        place,
      });
      const files = textsAt(generator, 'files').map((entry) => {
        const [file, key = basename(file)] = entry.split('=').reverse() as [string, string?];
        return layer(key, (path) => first(() => version.documentsIn(join(folder, file)), path.slice(2)));
      });
      const variables = textsAt(generator, 'envs').flatMap((entry) => {
        const file = join(folder, entry);
        // As YAML with no values, each key keeps its line.
        const keys = version.tree.text(file).replace(/=.*/g, ': 0');
        const [parsed] = ifYaml(() => parseDocuments(version.tree.shown(file), keys));
        return Object.keys(parsed?.value ?? {}).map((key) => layer(key, () => at(parsed!, key)));
      });
      const literals = textsAt(generator, 'literals').map((entry, item) =>
        layer(entry.split('=')[0]!, () => at(document!, list, index, 'literals', item)),
      );
      return [...variables, ...literals, ...files];
    }),
  );
}

/** `layers` has the last one first. A field that is not set is found at the nearest one above it that is. */
function find(layers: Layer[], built: JsonObject, path: Path): Written | undefined {
  const name = nameIn(built);
  const ofKind = layers.filter(
    ({ value }) => value.kind === built.kind && (value.apiVersion ?? built.apiVersion) === built.apiVersion,
  );
  // A prefix, a suffix or a hash may have been added to its name.
  const isRenamed = !ofKind.some(({ value }) => nameIn(value) === name);
  const isOwn = (layer: Layer) =>
    ofKind.includes(layer) &&
    (layer.hasTarget || (isRenamed ? name.includes(nameIn(layer.value)) : nameIn(layer.value) === name));

  const generator = layers.find(
    (layer) => layer.isGenerated && isOwn(layer) && path.length > 1 && getPath(layer.value, path.slice(0, 2)) === '',
  );
  if (generator) return generator.place(path);
  const wanted = valueAt(built, path);
  if (wanted === undefined) return path.length > 0 ? find(layers, built, path.slice(0, -1)) : undefined;

  const candidates = layers.flatMap((layer) => {
    const found = layer.value.op === undefined ? isOwn(layer) && path : inOperation(layer.value, built, path);
    return found ? [{ layer, found, written: valueAt(layer.value, found) }] : [];
  });
  // An object or a list is merged from several layers, so none need hold all of it.
  const isMerged = (written: Json | undefined) => [written, wanted].every((each) => typeof each === 'object' && each);
  const best =
    candidates.find(({ written }) => equal(written, wanted)) ?? candidates.find(({ written }) => isMerged(written));
  return best && follow(best.layer.place(best.found));
}

/** An operation of a JSON patch (RFC 6902), in which `-` is the end of a list. */
function inOperation({ op, path: pointer, value }: JsonObject, built: JsonObject, path: Path): Path | undefined {
  if (typeof pointer !== 'string' || (op !== 'add' && op !== 'replace')) return undefined;
  const keys = keysOfPointer(pointer).map((key, depth) =>
    key === '-' && equal(getPath(built, path.slice(0, depth + 1)), value) ? String(path[depth]) : key,
  );
  return startsWith(path.map(String), keys) ? ['value', ...path.slice(keys.length)] : undefined;
}
