/**
 * Copies what a kustomization needs out of the repository, for kustomize to build. The copy names no URL and no file
 * outside itself, and leaves out the objects that cannot matter, so that they neither slow the build nor stop it.
 */
import { join, normalize, relative } from 'node:path/posix';
import escapeRegExp from 'lodash/escapeRegExp.js';
import omit from 'lodash/omit.js';
import { parseDocuments, type Document } from '../../input/documents.js';
import type { Gap } from '../../input/units.js';
import { partsOf } from '../../input/wanted.js';
import { isObject, type Json, type JsonObject } from '../../values/json.js';
import { listAt, nameIn, namespaceIn, textAt, textsAt } from '../fields.js';
import { gapAt } from '../gaps.js';
import { ifYaml } from '../origins.js';
import type { Files } from '../programs.js';
import type { Version } from '../version.js';
import {
  entriesOf,
  isInline,
  isRemote,
  mapFiles,
  placeOfEntry,
  PLUGIN_KEYS,
  RESOURCE_KEYS,
  type Kustomization,
} from './kustomizations.js';

/** With one of these, a kustomization gives something even if all its resources are left out. */
const GIVING_KEYS = [
  'resources',
  'generators',
  'configMapGenerator',
  'secretGenerator',
  'openapi',
  'crds',
  'configurations',
];

export interface StagingOptions {
  /** The objects of each kustomization's charts and remote bases. */
  added: ReadonlyMap<Kustomization, Document[]>;
  /** Whether objects are missing of which nothing is known, so that a patch may be for one of them. */
  lacksObjects: boolean;
  /** Whether to keep the objects that others can name. */
  withNamed: boolean;
}

export class Staging {
  readonly files: Files = new Map();
  readonly gaps: Gap[] = [];
  /** The patches that are for network objects. */
  readonly networkPatches: { kind?: string; name?: string; text: string }[] = [];
  readonly #giving = new Set<Kustomization>();
  readonly #prunes: boolean;

  /** `reached` has each kustomization after those that it includes. */
  constructor(
    private readonly version: Version,
    reached: Kustomization[],
    private readonly options: StagingOptions,
  ) {
    // These read from any object.
    this.#prunes = !reached.some(({ value }) => value.replacements ?? value.vars ?? value.transformers);
    const values = reached.map((each) => this.#withResources(each));
    for (const [at, each] of reached.entries()) {
      if (!this.#isKept(each) && each !== reached.at(-1)) continue;
      const value = mapFiles(this.#withPatches(each, values[at]!), (file) => this.#copy(each, file));
      this.files.set(join(each.folder, 'kustomization.yaml'), JSON.stringify(value));
    }
  }

  #isKept(each: Kustomization): boolean {
    return !this.#prunes || this.#giving.has(each) || each.value.kind === 'Component';
  }

  #withResources(each: Kustomization): JsonObject {
    if (each.fault) throw each.fault;
    const { tree, kustomizations, signs } = this.version;
    const objects = this.options.added.get(each) ?? [];
    const keepsNamed = this.options.withNamed || !this.#prunes;
    const components = entriesOf(each, ['components']).flatMap((entry) => this.#include(each, entry, true));
    const value: JsonObject = {
      ...omit(each.value, 'bases', 'helmCharts', 'helmGlobals'),
      ...Object.fromEntries(PLUGIN_KEYS.map((key) => [key, this.#plugins(each, key)])),
      resources: [
        ...entriesOf(each, RESOURCE_KEYS).flatMap((entry) => this.#include(each, entry, false)),
        ...(objects.length > 0 ? [this.#copy(each, '.added.yaml', asYaml(objects.map((one) => one.value)))] : []),
      ],
      components,
      configMapGenerator: keepsNamed ? listAt(each.value, 'configMapGenerator') : signs.networkGenerators(each.value),
      // The files of a Secret are often kept out of git.
      secretGenerator: listAt(keepsNamed && each.value, 'secretGenerator').filter((generator) =>
        [...textsAt(generator, 'files'), ...textsAt(generator, 'envs')].every((file) =>
          tree.isFile(join(each.folder, file.replace(/^[^=]*=/, ''))),
        ),
      ),
    };
    const gives = (key: string) => (Array.isArray(value[key]) ? value[key].length > 0 : value[key] !== undefined);
    if (GIVING_KEYS.some(gives) || components.some((entry) => this.#giving.has(kustomizations.named(each, entry)!)))
      this.#giving.add(each);
    return value;
  }

  /** The entry as the copy names it, if it is kept. */
  #include(each: Kustomization, entry: string, isComponent: boolean): string[] {
    const { tree, signs, kustomizations } = this.version;
    const path = join(each.folder, entry);
    const included = kustomizations.named(each, entry);
    if (included) return this.#isKept(included) ? [relative(each.folder, included.folder)] : [];
    if (!isRemote(entry) && tree.isFile(path)) {
      const text = this.#prunes ? signs.neededIn(tree.text(path), this.options.withNamed) : tree.text(path);
      return text ? [this.#copy(each, entry, text)] : [];
    }
    if (tree.options.isExcluded?.(path)) this.options.lacksObjects = true;
    else if (!isRemote(entry)) this.#lack(each, entry, 'error', 'the repository has no such file or kustomization');
    else if (isComponent) this.#lack(each, entry, 'warning', 'a remote component is not fetched');
    return [];
  }

  #lack(each: Kustomization, entry: string, severity: Gap['severity'], cause: string): void {
    this.options.lacksObjects = true;
    const place = placeOfEntry(each, entry) ?? this.version.tree.shown(each.file);
    this.gaps.push(
      gapAt(place, { severity, cause, what: isInline(entry) ? 'an inline generator' : entry, content: entry }),
    );
  }

  /** A generator that is a program is left out. A transformer that is one stays, and kustomize refuses it. */
  #plugins(each: Kustomization, key: string): string[] {
    const { kustomizations } = this.version;
    return textsAt(each.value, key).flatMap((entry, at) => {
      const folder = kustomizations.named(each, entry);
      const files = folder
        ? kustomizations.reachedFrom(folder).flatMap((one) => kustomizations.filesOf(one))
        : [join(each.folder, entry)];
      const configs = isInline(entry)
        ? parseDocuments(this.version.tree.shown(each.file), entry)
        : files.flatMap((file) => this.version.documentsIn(file));
      if (key === 'generators' && configs.some(({ value }) => value.apiVersion !== 'builtin')) {
        this.#lack(each, entry, 'note', 'no plugin is run');
        return [];
      }
      const copies = configs.map(({ value }) => mapFiles(value, (file) => this.#copy(each, file)));
      return [this.#copy(each, `.${key}-${at}.yaml`, asYaml(copies))];
    });
  }

  /** A patch with no target fails if its object was left out, and one with a target does not. So it is given one. */
  #withPatches(each: Kustomization, value: JsonObject): JsonObject {
    const { tree, signs } = this.version;
    const merges = textsAt(value, 'patchesStrategicMerge').map((entry) => ({
      [isInline(entry) ? 'patch' : 'path']: entry,
    }));
    const patches = [...merges, ...listAt(value, 'patches')].flatMap((patch): Json[] => {
      const text = textAt(patch, 'patch') ?? tree.text(join(each.folder, textAt(patch, 'path') ?? ''));
      if (!isObject(patch)) return [patch];
      const parts = partsOf(text).flatMap((part) => ifYaml(() => parseDocuments('', part)));
      for (const target of patch.target ? [patch.target] : parts.map((part) => targetOf(part.value))) {
        const [kind, name] = [textAt(target, 'kind'), textAt(target, 'name')];
        if (signs.has(`kind: ${kind}\nname: ${name}`, 'network'))
          this.networkPatches.push({ kind, name: name?.match(/^[\w-]+$/)?.[0], text });
      }
      if (patch.target || parts.length === 0) return [patch];
      return parts.map((part) => ({
        ...omit(patch, 'path'),
        patch: part.text,
        target: this.options.lacksObjects || !signs.has(part.text, 'network') ? targetOf(part.value) : undefined,
      }));
    });
    return { ...omit(value, 'patchesStrategicMerge'), patches };
  }

  /** Flux lets a kustomization name a file above itself. The copy of every file is below it, so kustomize need not. */
  #copy({ folder }: Kustomization, file: string, content?: string): string {
    const { tree } = this.version;
    const name = `./${normalize(file).replaceAll('../', '_/')}`;
    const source = join(folder, file);
    if (content !== undefined || tree.isFile(source)) this.files.set(join(folder, name), content ?? tree.text(source));
    return name;
  }
}

const asYaml = (values: JsonObject[]) => values.map((value) => `---\n${JSON.stringify(value)}\n`).join('');

function targetOf(patch: JsonObject): JsonObject {
  const namespace = namespaceIn(patch);
  return { kind: patch.kind, name: escapeRegExp(nameIn(patch)), namespace: namespace && escapeRegExp(namespace) };
}
