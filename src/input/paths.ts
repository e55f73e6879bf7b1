/** From the paths that a command is given to what they hold: files, kustomize overlays and dumps. */
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import uniqBy from 'lodash/uniqBy.js';
import type { Rules } from '../engine/rules.js';
import { listFiles } from '../rulebook/files.js';
import { getPath, type JsonObject } from '../values/json.js';
import { reading, readStdin, readText, type Disk } from './config-files.js';
import { configsIn, recordsIn, type AppliedRecord, type Config } from './configs.js';
import { parseDocuments, type Document } from './documents.js';
import { dumpsAmong, isWantedInDump } from '../repository/dumps.js';
import { foldersOfKustomizations, isKustomizationFile, Kustomizations } from '../repository/kustomize/kustomizations.js';
import type { Progress } from '../repository/kustomize/program.js';
import { withSources } from '../repository/kustomize/origins.js';
import { INPUT_LIMITS, InputError } from './text.js';
import { Wanted, type WantedKind } from './wanted.js';

/** What was read as one. */
export interface Unit {
  /** An `argument` is a file that was named itself, and a `file` one that was found in a folder. */
  type: 'argument' | 'file' | 'overlay' | 'dump';
  path: string;
  /** Its path below the folder that was given, without an extension. Two versions are paired by it. */
  key: string[];
  configs: Config[];
  records: AppliedRecord[];
  /** The objects that give facts. */
  objects: JsonObject[];
  /** Why an overlay could not be built. */
  failure?: string;
}

/** Something that was given, and not judged. */
export interface Skipped {
  what: string;
  why: string;
}

export interface ReadOptions {
  rules: Rules;
  disk: Disk;
  /** The folder that keys start from. */
  base: string;
  factKinds: readonly WantedKind[];
  isFactObject: (object: JsonObject) => boolean;
  /** Whether a document with no kind can be an applied record. */
  bareRecords?: boolean;
  progress?: Progress;
}

const EXTENSION = /\.(ya?ml|json)$/i;
const OTHER_KINDS = 'no rule is for these kinds';

const isBelow = (folder: string, path: string) => relative(folder, path).split(sep)[0] !== '..';
const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** The deepest folder that holds all the folders among the paths, or else all the files. */
export function baseOf(paths: readonly string[]): string {
  const named = paths.map((path) => (isKustomizationFile(path) ? dirname(path) : path));
  const folders = named.some(isFolder) ? named.filter(isFolder) : named.map((path) => dirname(path));
  let base = resolve(folders[0] ?? '.');
  while (!folders.every((folder) => isBelow(base, folder))) base = dirname(base);
  return base;
}

export async function readPaths(
  paths: readonly string[],
  options: ReadOptions,
): Promise<{ units: Unit[]; skipped: Skipped[] }> {
  const reader = new PathReader(options);
  for (const path of new Set(paths)) await reader.read(path);
  await reader.buildOverlays();
  return reader;
}

class PathReader {
  readonly units: Unit[] = [];
  readonly skipped: Skipped[] = [];
  readonly #overlays = new Set<string>();
  readonly #kustomizations: Kustomizations;
  readonly #wanted: Wanted;

  constructor(private readonly options: ReadOptions) {
    this.#kustomizations = new Kustomizations(options.disk);
    this.#wanted = new Wanted(options.rules, options.factKinds);
  }

  async read(path: string): Promise<void> {
    const { disk, bareRecords } = this.options;
    if (path !== '-' && isFolder(disk.real(path))) return this.#readFolder(path);
    const text = path === '-' ? await readStdin() : readText(disk, path);
    if (isKustomizationFile(path)) this.#overlays.add(join(dirname(path), '.'));
    else this.#add('argument', path, parseDocuments(disk.shown(path), text), bareRecords);
  }

  #readFolder(folder: string): void {
    const { disk } = this.options;
    const listed = reading(disk.shown(folder), () => listFiles(disk.real(folder)));
    const dumps = dumpsAmong(listed).map((dump) => join(folder, dump, '.'));
    let files = listed.map((name) => join(folder, name));
    for (const dump of dumps) {
      this.#readDump(
        dump,
        files.filter((file) => isBelow(dump, file)),
      );
      files = files.filter((file) => !isBelow(dump, file));
    }
    if (files.filter((file) => EXTENSION.test(file)).length > INPUT_LIMITS.files)
      throw new InputError(disk.shown(folder), `it holds more than the limit of ${INPUT_LIMITS.files} files`);

    const all = this.#kustomizations;
    const folders = foldersOfKustomizations(files);
    const overlays = all.overlaysAmong(folders);
    overlays.forEach((overlay) => this.#overlays.add(overlay));
    const reached = new Set(overlays.flatMap((overlay) => all.reachedFrom(overlay)));
    const used = new Set([...reached].flatMap((each) => [all.in(each).file, ...all.in(each).files]));
    const managed = new Set(folders);
    const isManaged = (path: string): boolean =>
      managed.has(path) || (path !== dirname(path) && isBelow(folder, dirname(path)) && isManaged(dirname(path)));

    const first = this.units.length;
    const unknown: string[] = [];
    for (const file of files.filter((each) => !used.has(each))) {
      const documents = EXTENSION.test(file) ? this.#wantedIn(file) : undefined;
      if (isKustomizationFile(file)) this.#skip(file, 'no overlay uses these kustomizations');
      else if (!EXTENSION.test(file)) this.#skip(file, 'only .yaml, .yml and .json files are read');
      else if (!documents) unknown.push(file);
      else this.#add('file', file, isManaged(file) ? this.#withoutManifests(file, documents) : documents);
    }
    // Any file of settings looks somewhat like a bare record, so one counts only where there is no config.
    const holdsConfig =
      folders.length + dumps.length > 0 || this.units.slice(first).some(({ configs }) => configs.length > 0);
    for (const file of unknown) {
      if (!this.options.bareRecords || holdsConfig) this.#skip(file, 'these files hold no kind that a rule is for');
      else this.#add('file', file, parseDocuments(disk.shown(file), readText(disk, file)), true);
    }
  }

  /** Beside a kustomization, a manifest that it does not name never reaches a cluster. */
  #withoutManifests(file: string, documents: Document[]): Document[] {
    const kept = documents.filter(({ value }) => value.kind === undefined || !this.options.rules.resourceOf(value));
    if (kept.length < documents.length) this.#skip(file, 'no kustomization uses these files');
    return kept;
  }

  /** Undefined if nothing in the file can matter. It then need not be YAML, or within the limits. */
  #wantedIn(file: string): Document[] | undefined {
    const { disk } = this.options;
    const [real, shown] = [disk.real(file), disk.shown(file)];
    const { size } = reading(shown, () => statSync(real));
    if (size > INPUT_LIMITS.bytes && size <= INPUT_LIMITS.generatedBytes) {
      const text = reading(shown, () => readFileSync(real, 'utf8'));
      return this.#wanted.isIn(text) ? this.#pickFrom(shown, text) : undefined;
    }
    const text = readText(disk, file);
    return this.#wanted.isIn(text) ? parseDocuments(shown, text) : undefined;
  }

  #pickFrom(file: string, text: string): Document[] {
    const { documents, others } = this.#wanted.pickFrom(file, text);
    for (const other of others) this.#skipKind(/^(?:- | {2})?kind: (.*)/m.exec(other)?.[1], file);
    return documents;
  }

  #readDump(dump: string, files: string[]): void {
    const chosen = files.filter((file) => isWantedInDump(this.#wanted, file));
    const documents = chosen.flatMap((file) => this.#wantedIn(file) ?? []);
    // Each image that gathered can hold a copy of one object.
    const identity = ({ value }: Document) =>
      JSON.stringify([
        value.apiVersion,
        value.kind,
        getPath(value, ['metadata', 'namespace']),
        getPath(value, ['metadata', 'name']),
      ]);
    this.#add('dump', dump, uniqBy(documents, identity));
    const others = files.length - chosen.length;
    if (others > 0)
      this.skipped.push({
        what: `${others} in ${this.options.disk.shown(dump)}`,
        why: 'files of other kinds, and logs',
      });
  }

  async buildOverlays(): Promise<void> {
    if (this.#overlays.size === 0) return;
    const { disk, progress } = this.options;
    const overlays = [...this.#overlays];
    const builds = await (
      await import('../repository/kustomize/program.js')
    ).buildAll(
      overlays.map((each) => disk.real(each)),
      progress,
    );
    for (const [at, build] of builds.entries()) {
      const overlay = overlays[at]!;
      if ('failure' in build) {
        this.#add('overlay', overlay, []).failure = `${disk.shown(overlay)}: ${build.failure}`;
        continue;
      }
      const file = disk.shown(this.#kustomizations.in(overlay).file);
      const documents = this.#pickFrom(`the build of ${file}`, build.output);
      this.#add(
        'overlay',
        overlay,
        withSources(
          this.#kustomizations,
          overlay,
          documents.map((each) => ({ ...each, file })),
        ),
      );
    }
  }

  #add(type: Unit['type'], path: string, documents: Document[], bareRecords = false): Unit {
    const { rules, base, disk, isFactObject } = this.options;
    const below = relative(base, type === 'overlay' || type === 'dump' ? path : path.replace(EXTENSION, ''));
    const unit: Unit = { type, path, key: below.split(sep).filter(Boolean), configs: [], records: [], objects: [] };
    for (const document of documents) {
      const [configs, records] = [configsIn(rules, [document]), recordsIn(rules, document, bareRecords)];
      unit.configs.push(...configs);
      unit.records.push(...records);
      if (isFactObject(document.value)) unit.objects.push(document.value);
      else if (configs.length + records.length === 0) this.#skipObject(document.value, disk.shown(path));
    }
    if (type === 'argument' && documents.length === 0) this.#skip(path, 'these files hold no object');
    this.units.push(unit);
    return unit;
  }

  #skip(path: string, why: string): void {
    this.skipped.push({ what: this.options.disk.shown(path), why });
  }

  /** Rules that are for one name only would have missed a renamed object, so it is named. */
  #skipObject(object: JsonObject, file: string): void {
    const name = getPath(object, ['metadata', 'name']);
    const known = this.options.rules.program.resources.find(({ kind, singleton }) => singleton && kind === object.kind);
    if (!known?.guarded || typeof name !== 'string') return this.#skipKind(object.kind, file);
    this.skipped.push({ what: `${known.kind} ${name}`, why: 'no rule is for objects of these names' });
  }

  #skipKind(kind: unknown, file: string): void {
    const hasKind = typeof kind === 'string' && /^\w{1,63}$/.test(kind);
    this.skipped.push(
      hasKind ? { what: kind, why: OTHER_KINDS } : { what: file, why: 'these files have a document with no kind' },
    );
  }
}
