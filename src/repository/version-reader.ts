/** Reads the paths of one version into units: its dumps, its clusters, its loose files, and the files that are named. */
import { basename, dirname } from 'node:path/posix';
import once from 'lodash/once.js';
import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { configsIn } from '../input/configs.js';
import type { Document } from '../input/documents.js';
import { EXTENSION, isFolderFile, keyOf, type NamedFile } from '../input/paths.js';
import { INPUT_LIMITS, InputError } from '../input/text.js';
import { unitOf, type Gap, type Skipped, type Sorting, type Unit } from '../input/units.js';
import { unitOfValues, type ValuesFor } from './bare-values.js';
import { dumpsAmong, readDump } from './dumps.js';
import { hashOf, nameIn } from './fields.js';
import { gapFrom, joined } from './gaps.js';
import { groupsOf, type Group } from './grouping.js';
import { expandedUnit, joinedUnits, LooseFiles } from './loose-files.js';
import { PartFinder, type Part } from './parts.js';
import type { Settings } from './settings.js';
import { isBelow } from './tree.js';
import type { Version } from './version.js';

export interface Given {
  /** A kustomization or a Chart.yaml among them stands for itself alone. */
  folders: readonly string[];
  files: readonly NamedFile[];
}

export class VersionReader {
  /** What belongs to no cluster, and could not be read. */
  readonly gaps: Gap[] = [];
  readonly skipped: Skipped[] = [];
  #parts: Part[] = [];
  #others: Unit[] = [];

  constructor(
    readonly version: Version,
    private readonly sorting: Sorting,
    private readonly settings: Settings,
  ) {}

  /** Does all but render the clusters' charts and build their overlays. With `values`, the named files are a chart's values. */
  async find({ folders, files: named }: Given, values?: ValuesFor): Promise<void> {
    const { version, sorting } = this;
    const { tree } = version;
    let files = [...new Set(folders.flatMap((path) => (isFolderFile(path) ? [path] : tree.filesIn(path))))];
    for (const link of tree.deadLinks)
      if (EXTENSION.test(link))
        this.skipped.push({ what: tree.shown(link), why: 'these links lead nowhere, or out of the repository' });
    for (const dump of dumpsAmong(files)) {
      const [own, rest] = partition(files, (file) => isBelow(dump, file));
      const { documents, others } = readDump(own, version);
      this.#others.push(
        unitOf({ type: 'dump', path: tree.shown(dump), key: keyOf(version.base, dump) }, documents, {
          ...sorting,
          bareRecords: false,
        }),
      );
      if (others > 0)
        this.skipped.push({ what: `${others} in ${tree.shown(dump)}`, why: 'files of other kinds, and logs' });
      files = rest;
    }
    if (files.filter((file) => EXTENSION.test(file)).length > INPUT_LIMITS.files)
      throw new InputError(tree.shown(version.base), `it holds more than the limit of ${INPUT_LIMITS.files} files`);

    const isAsked = (path: string) => folders.some((each) => isBelow(isFolderFile(each) ? dirname(each) : each, path));
    const clusters = this.settings.clusters.map((each) => (each.paths.some(isAsked) ? each : { ...each, paths: [] }));
    this.#parts = await new PartFinder(sorting, version, { ...this.settings, clusters }).partsAmong(files);
    const loose = new LooseFiles(
      version,
      { ...sorting, bareRecords: sorting.bareRecords && this.#others.length === 0 },
      this.#hasDeclared(),
    );
    const units = await (values
      ? unitOfValues(values, named, version, sorting)
      : Promise.all(named.map((file) => expandedUnit('argument', file, version, sorting))));
    this.#others.push(...(await loose.read(files)), ...units);
    this.gaps.push(...loose.gaps);
    this.skipped.push(...loose.skipped);
  }

  #hasDeclared(): boolean {
    return this.#parts.some(({ isDeclared }) => isDeclared);
  }

  #groups(other?: VersionReader): Group[] {
    return groupsOf(this.#parts, other ? other.#parts : [], this.version);
  }

  /** Loose files can belong to any cluster, so a change to one counts for all. */
  #signatureOf({ name, path, parts }: Group): string {
    return JSON.stringify([
      name ?? this.version.fromBase(path),
      parts.map(({ signature }) => signature).sort(),
      this.#looseSignature(),
    ]);
  }

  readonly #looseSignature = once(() =>
    hashOf(
      this.#others.map((unit) => [
        unit.objects,
        unit.records,
        this.#isNodeConfig(unit) && unit.configs.map(({ value }) => value),
      ]),
    ),
  );

  /** A node's own config is applied by other tools, to a cluster that Flux or Argo CD fills. */
  #isNodeConfig({ type, configs }: Unit): boolean {
    return (
      type === 'file' && configs.length > 0 && configs.every(({ resource }) => resource.standalone ?? resource.bare)
    );
  }

  async units(other: VersionReader | undefined, onlyChanged: boolean): Promise<Unit[]> {
    const unchanged = new Set(
      other && onlyChanged ? other.#groups(this).map((group) => other.#signatureOf(group)) : [],
    );
    const groups = this.#groups(other);
    const built = await Promise.all(
      groups.map((group) => this.#unitOf(group, unchanged.has(this.#signatureOf(group)))),
    );
    const loose = this.#others.filter((unit) => {
      const at = groups.indexOf(this.#ownerOf(unit, groups)!);
      if (at >= 0) built[at] = joinedUnits(built[at]!, unit);
      return at < 0;
    });
    return [...loose, ...built];
  }

  /** The cluster that a loose file is for: the one that netrule.yaml says, or that its path names, or the only one. */
  #ownerOf(unit: Unit, groups: Group[]): Group | undefined {
    const file = this.version.tree.pathShownAs(unit.path);
    if (file === undefined || unit.type !== 'file') return undefined;
    const named = this.settings.clusters.find(({ paths }) => paths.some((path) => isBelow(path, file)));
    if (named) return groups.find(({ name }) => name === named.name);
    if (!this.#isNodeConfig(unit)) return undefined;
    const declared = groups.filter(({ parts }) => parts[0]!.isDeclared);
    return declared.length === 1
      ? declared[0]
      : declared.find(({ name, path }) => file.split('/').includes(name ?? basename(path)));
  }

  async #unitOf({ name, path, parts }: Group, isUnchanged: boolean): Promise<Unit> {
    const { version, sorting } = this;
    const head = {
      type: 'overlay',
      path: name ?? version.tree.shown(path),
      key: name ? [name] : keyOf(version.base, path),
    } as const;
    if (isUnchanged) return { ...unitOf(head, [], sorting), isUnchanged };
    const { documents, gaps } = joined(await Promise.all(parts.map((part) => part.load())));
    // A file that no declared cluster uses may be a leftover, or may be filled in by another tool.
    const isLeftOver = this.#hasDeclared() && !parts[0]!.isDeclared;
    // Builds end in any order, and two of them can hold one object.
    const distinct = uniqBy(
      sortBy(
        documents,
        ({ file }) => file,
        ({ value }) => nameIn(value),
      ),
      ({ value }) => hashOf(value),
    );
    const isReadable = (document: Document) => {
      try {
        return configsIn(sorting.rules, [document]);
      } catch (error) {
        gaps.push(
          gapFrom(error, document.file, {
            severity: 'error',
            what: nameIn(document.value),
            content: hashOf(document.value),
          }),
        );
        return false;
      }
    };
    const readable = distinct.filter(isReadable).map((each) => (isLeftOver ? { ...each, hasVariables: true } : each));
    const softened = (gap: Gap): Gap =>
      isLeftOver && gap.severity === 'error' && !version.other ? { ...gap, severity: 'warning' } : gap;
    return { ...unitOf(head, readable, { ...sorting, bareRecords: false }), gaps: gaps.map(softened) };
  }
}
