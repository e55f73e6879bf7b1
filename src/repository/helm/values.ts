/** The layers that a release's values are merged from. */
import set from 'lodash/set.js';
import { parseDocuments, type Written } from '../../input/documents.js';
import { parseEmbedded } from '../../values/embedded.js';
import { isObject, mergeObjects, type JsonObject, type Path } from '../../values/json.js';
import { at, below, ifYaml, valueAt } from '../origins.js';
import type { Version } from '../version.js';

export interface Layer {
  values: JsonObject;
  /** How helm gets it. A chart's own values.yaml has neither, since helm reads that by itself. */
  text?: string;
  flag?: string;
  place: (path: Path) => Written | undefined;
}

export const mergedValues = (layers: readonly Layer[]): JsonObject =>
  layers.reduce((all, { values }) => mergeObjects(all, values), {});

/** helm gets the text as it is, and reports what is wrong with it. */
function layerOfText(text: string, place: Layer['place']): Layer {
  const { value } = parseEmbedded('yaml', text);
  return { values: isObject(value) ? value : {}, text, place };
}

export const layerOfFile = (file: string, text: string): Layer =>
  layerOfText(
    text,
    (path) =>
      ifYaml(() => parseDocuments(file, text, { lastKeyCounts: true })).map((document) => at(document, ...path))[0],
  );

export function layerInTree({ tree, used }: Version, path: string): Layer {
  used.add(path);
  return layerOfFile(tree.shown(path), tree.text(path));
}

/** Values that an object holds, as a map or as text. */
export function layersAt(written: Written, held = valueAt(written.document.value, written.path)): Layer[] {
  const place = (path: Path) => below(written, ...path);
  if (typeof held === 'string') return [layerOfText(held, place)];
  return isObject(held) ? [{ values: held, text: JSON.stringify(held), place }] : [];
}

/** One value, as `--set` takes it. As in Argo CD and k3s, a comma is part of the value unless that is a list in braces. */
export function layerOfSetting(name: string, value: string, written: Written, isString = false): Layer {
  const escaped = /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
  const flag = `${isString ? '--set-string' : '--set'}=${name}=${escaped}`;
  // These values only show where a field came from, so a list can stand as one item.
  return { values: set({}, name.replace(/\[\d+\]/g, ''), value), flag, place: () => written };
}
