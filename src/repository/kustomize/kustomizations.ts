/** Reads what kustomizations refer to. Only kustomize itself says what they build. */
import { dirname, join, relative } from 'node:path/posix';
import mapKeys from 'lodash/mapKeys.js';
import mapValues from 'lodash/mapValues.js';
import memoize from 'lodash/memoize.js';
import type { Document, Written } from '../../input/documents.js';
import { isKustomizationFile, KUSTOMIZATION_FILES } from '../../input/paths.js';
import { InputError } from '../../input/text.js';
import { isObject, type Json, type JsonObject } from '../../values/json.js';
import { listAt, textsAt } from '../fields.js';
import { isBelow } from '../tree.js';
import type { Version } from '../version.js';

export interface Kustomization {
  folder: string;
  /** Its file, or the folder if it was generated. */
  file: string;
  value: JsonObject;
  document?: Document;
  /** Why its file cannot be read. */
  fault?: InputError;
  /** Where the patches that Flux or Argo CD add to it are listed. */
  addedPatches?: Written;
  /** Objects that are in no file, such as those of a chart. */
  objects?: Document[];
}

/** The keys that can name a folder, in the order in which kustomize applies them. */
export const RESOURCE_KEYS = ['resources', 'bases'];
export const PLUGIN_KEYS = ['generators', 'transformers', 'validators'];
const INCLUDING_KEYS = [...RESOURCE_KEYS, 'components', ...PLUGIN_KEYS];

/** In a kustomization or the config of a built-in plugin: the keys that name files, and those that hold such keys. */
const FILE_KEYS = [
  'path',
  'paths',
  'files',
  'env',
  'envs',
  'targetFilePath',
  'crds',
  'configurations',
  'patchesStrategicMerge',
];
const HOLDING_KEYS = ['openapi', 'patches', 'patchesJson6902', 'replacements', 'configMapGenerator', 'secretGenerator'];

const fold = (key: string) => key.toUpperCase().toLowerCase();
const SPELLINGS = new Map(
  [...INCLUDING_KEYS, ...FILE_KEYS, ...HOLDING_KEYS, 'helmCharts'].map((key) => [fold(key), key]),
);

/** kustomize takes a key in any case, so `Resources` must not get past what is checked of `resources`. */
const respelt = (value: JsonObject): JsonObject => mapKeys(value, (_, key) => SPELLINGS.get(fold(key)) ?? key);

export const isInline = (entry: string): boolean => /\n|^\s*\{/.test(entry);
export const isRemote = (entry: string): boolean => /^([a-z+]+:\/\/|git@|git::|github\.com[/:])/i.test(entry);

/** A copy in which each name of a file is replaced. */
export function mapFiles(value: JsonObject, replace: (file: string) => string): JsonObject {
  const each = (held: Json | undefined, map: (item: Json | undefined) => Json | undefined) =>
    Array.isArray(held) ? held.map((item) => map(item) ?? null) : map(held);
  return mapValues(respelt(value), (held, key) => {
    if (HOLDING_KEYS.includes(key)) return each(held, (item) => (isObject(item) ? mapFiles(item, replace) : item));
    if (!FILE_KEYS.includes(key)) return held;
    return each(held, (item) => {
      if (typeof item !== 'string' || item === '') return item;
      if ((key === 'patchesStrategicMerge' || key === 'paths') && isInline(item)) return item;
      const [prefix = ''] = (key === 'files' && /^[^=]*=/.exec(item)) || [];
      return prefix + replace(item.slice(prefix.length));
    });
  });
}

export class Kustomizations {
  constructor(private readonly version: Version) {}

  /** The folder's own kustomization, if it has one. */
  readonly in = memoize((path: string): Kustomization | undefined => {
    const { tree } = this.version;
    const folder = tree.resolve(path) ?? path;
    if (folder !== path) return this.in(folder);
    const file = KUSTOMIZATION_FILES.map((name) => join(folder, name)).find((each) => tree.isFile(each));
    if (!file) return undefined;
    try {
      const [document] = this.version.documentsIn(file);
      return { folder, file, document, value: respelt(document?.value ?? {}) };
    } catch (fault) {
      if (fault instanceof InputError) return { folder, file, value: {}, fault };
      throw fault;
    }
  });

  /** As Flux makes one for a folder that has none: every manifest below it, and each folder that has its own. */
  forFolder(folder: string, isChosen: (file: string) => boolean = () => true): Kustomization {
    const own = this.in(folder);
    if (own) return own;
    const files = this.version.tree.filesIn(folder).filter((file) => isChosen(relative(folder, file)));
    const folders = files.filter(isKustomizationFile).map((file) => dirname(file));
    const isInside = (path: string) => folders.some((each) => each !== path && isBelow(each, path));
    const entries = [
      ...files.filter((file) => !isInside(file) && this.version.isManifest(file)),
      ...folders.filter((each) => !isInside(each) && this.in(each)?.value.kind !== 'Component'),
    ];
    return { folder, file: folder, value: { resources: entries.map((entry) => `./${relative(folder, entry)}`) } };
  }

  /** The kustomization that an entry of another names. */
  named({ folder }: Kustomization, entry: string): Kustomization | undefined {
    const path = `${folder}/${entry}`;
    return !isRemote(entry) && this.version.tree.isFolder(path) ? this.in(this.version.tree.resolve(path)!) : undefined;
  }

  readonly #includedBy = memoize((each: Kustomization) =>
    entriesOf(each).flatMap((entry) => this.named(each, entry) ?? []),
  );

  /** Those that a kustomization is built from, in order. It is the last itself. */
  reachedFrom(top: Kustomization, seen = new Set<Kustomization>()): Kustomization[] {
    if (seen.has(top)) return [];
    seen.add(top);
    return [...this.#includedBy(top).flatMap((each) => this.reachedFrom(each, seen)), top];
  }

  /** The files that one kustomization names, its resources first. */
  readonly filesOf = memoize((each: Kustomization): string[] => {
    const named = entriesOf(each);
    mapFiles(each.value, (file) => (named.push(file), file));
    for (const chart of listAt(each.value, 'helmCharts'))
      named.push(...textsAt([isObject(chart) && chart.valuesFile]), ...textsAt(chart, 'additionalValuesFiles'));
    return [...new Set(named.map((entry) => join(each.folder, entry)))].filter((path) =>
      this.version.tree.isFile(path),
    );
  });

  /** Of those among the files, the ones that no other uses. A component is never built by itself. */
  overlaysAmong(files: readonly string[]): Kustomization[] {
    const all = [...new Set(files.filter(isKustomizationFile).flatMap((file) => this.in(dirname(file)) ?? []))];
    const used = new Set(all.flatMap((each) => this.#includedBy(each)));
    return all.filter((each) => !used.has(each) && each.value.kind !== 'Component');
  }
}

export const entriesOf = ({ value }: Kustomization, keys = INCLUDING_KEYS): string[] =>
  keys.flatMap((key) => textsAt(value, key));

export function placeOfEntry({ document, value }: Kustomization, entry: string): Written | undefined {
  const key = INCLUDING_KEYS.find((each) => listAt(value, each).includes(entry))!;
  return document && { document, path: [key, listAt(value, key).indexOf(entry)] };
}

/** With the settings of a Flux Kustomization or an Argo CD source. Lists are added to. */
export function withSettings(base: Kustomization, settings: JsonObject, addedPatches: Written): Kustomization {
  const value = { ...base.value };
  for (const [key, setting] of Object.entries(settings))
    if (Array.isArray(setting) ? setting.length > 0 : setting)
      value[key] = Array.isArray(setting) ? [...listAt(value, key), ...setting] : setting;
  return { ...base, value, addedPatches };
}
