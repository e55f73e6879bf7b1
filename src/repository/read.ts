/** Reads folders, commits and charts: the two versions together, so that only what has changed is expanded. */
import { basename, dirname, join } from 'node:path';
import intersection from 'lodash/intersection.js';
import once from 'lodash/once.js';
import partition from 'lodash/partition.js';
import type { FactFile } from '../input/fact-flags.js';
import { EXTENSION, isFolder, isFolderFile, keyOf, type NamedFile } from '../input/paths.js';
import { InputError } from '../input/text.js';
import type { Gap, Skipped, Sorting, Unit } from '../input/units.js';

import { Fetcher } from './fetcher.js';
import { historyOf, remoteUrlsOf, type History } from './git.js';
import { chartAt, ChartStore } from './helm/chart-store.js';
import { openCommit, openWorkingTree, settingsOf, treeOf, type Opened } from './open.js';
import { Programs, type Progress } from './programs.js';
import { mayReachNetwork } from './reach.js';
import { NO_SETTINGS } from './settings.js';
import { isBelow } from './tree.js';
import { Version, type Tools } from './version.js';
import { VersionReader, type Given } from './version-reader.js';

export interface Side {
  paths: readonly string[];
  /** The files among the paths. Those of a commit are read here. */
  files: readonly NamedFile[];
}

export interface Request {
  now: Side;
  /** Paths, or a commit. */
  before?: Side | string;
  sorting: Sorting;
  chart?: string;
  charts?: string[];
  offline?: boolean;
  exclude?: string[];
  /** Whether clusters that a commit's change does not reach are left unexpanded. */
  onlyChanged?: boolean;
  progress?: Progress;
  onFetch: (source: string) => void;
}

export interface Read {
  units: Unit[];
  /** What belongs to no cluster, and could not be read. */
  gaps: Gap[];
}

export interface Reading {
  now: Read;
  before: Read;
  skipped: Skipped[];
  /** Those of netrule.yaml. */
  facts?: FactFile;
  /** The change is far from the network, so nothing was read. */
  isUnchanged?: boolean;
}

const NOTHING: Read = { units: [], gaps: [] };

function open({ now, before }: Request): { now: Opened; before?: Opened; history?: History } {
  const { history, ...opened } = openWorkingTree(
    now.paths,
    typeof before === 'string' ? (top) => historyOf(before, top) : undefined,
  );
  if (typeof before === 'string') return { now: opened, before: openCommit(opened, before, history!), history };
  if (!before) return { now: opened };
  const earlier = openWorkingTree(before.paths);
  // Two copies in one repository each have their own paths.
  const isCopy = earlier.options.top === opened.options.top && [now, before].every(({ paths }) => paths.some(isFolder));
  const home = (each: Opened) => (isCopy ? { ...each, home: each.base } : each);
  return { now: home(opened), before: home(earlier) };
}

const NO_MERGE_BASE =
  'the clone has no common ancestor with these, so what they gained since counts as undone; fetch more history';

function versionsOf(
  request: Request,
  opened: ReturnType<typeof open>,
  exclude: string[],
): [Version, Version | undefined] {
  const { rules, wanted } = request.sorting;
  const programs = new Programs(request.progress);
  const wasNamed = opened.before && ((source: string): boolean => before!.sources().has(source));
  const fetcher = new Fetcher(programs, { ...request, wasNamed });
  const guarded = rules.program.resources.flatMap(({ charts = [] }) => charts.map((url) => chartAt(url)));
  const charts = new ChartStore(fetcher, request.charts ?? [], guarded);
  const remoteUrls = once(() => remoteUrlsOf(opened.now.options.top));
  const tools: Tools = { wanted, programs, fetcher, charts, parsed: new Map(), remoteUrls };
  const versionOf = (each: Opened) => {
    const tree = treeOf(each, exclude);
    return new Version(tree, tree.resolve(each.base) ?? each.base, each.home, tools);
  };
  const [now, before] = [versionOf(opened.now), opened.before && versionOf(opened.before)];
  if (before) [now.other, before.other] = [before, now];
  return [now, before];
}

export async function readRepository(request: Request): Promise<Reading> {
  const { sorting, chart } = request;
  const opened = open(request);
  const { history } = opened;
  const settings = settingsOf(sorting.rules, opened.now);
  const earlierSettings = opened.before && settingsOf(sorting.rules, opened.before, true);
  // A pull request cannot hide a change by excluding it.
  const excluded = history ? intersection(settings?.exclude, earlierSettings?.exclude) : (settings?.exclude ?? []);
  const [version, earlier] = versionsOf(request, opened, [...(request.exclude ?? []), ...excluded]);

  const given = pathsIn(request.now, opened.now, version, history && version);
  if (chart !== undefined && given.files.length === 0) throw new Error('--chart needs a file of values');
  const unreadable = history ? submoduleGaps(history, given.folders, version) : [];
  const skipped = history?.isMergeBase === false ? [{ what: request.before as string, why: NO_MERGE_BASE }] : [];
  const onlyChanged = history !== undefined && request.onlyChanged === true && given.files.length === 0;
  const reaches = (file: string) => [version, earlier!].some((each) => mayReachNetwork(file, each, sorting));
  if (onlyChanged && !history.changed.some(reaches))
    return { now: { units: [], gaps: unreadable }, before: NOTHING, skipped, isUnchanged: true };

  const values = chart === undefined ? undefined : { chart, inTree: history && opened.now.pathOf(chart) };
  const reader = new VersionReader(version, sorting, settings ?? NO_SETTINGS);
  const earlierSorting = { ...sorting, bareRecords: !history, skipped: undefined };
  const earlierReader =
    earlier && new VersionReader(earlier, earlierSorting, earlierSettings ?? settings ?? NO_SETTINGS);
  const earlierSide = typeof request.before === 'object' ? request.before : request.now;
  await Promise.all([
    reader.find(given, values),
    earlierReader?.find(pathsIn(earlierSide, opened.before!, earlier!, history && version), values),
  ]);
  const [units, earlierUnits = []] = await Promise.all([
    reader.units(earlierReader, onlyChanged),
    earlierReader?.units(reader, onlyChanged),
  ]);
  return {
    now: { units, gaps: [...unreadable, ...reader.gaps] },
    before: { units: earlierUnits, gaps: earlierReader?.gaps ?? [] },
    skipped: [...skipped, ...reader.skipped],
    facts: settings?.facts,
  };
}

/** `working` is given under git, where named files are read from the tree, and the earlier version may lack a path. */
function pathsIn({ paths, files }: Side, { pathOf }: Opened, version: Version, working?: Version): Given {
  const { tree } = version;
  function found(given: string): string[] {
    const path = pathOf(given);
    // A link that is new stands for what it leads to.
    const resolved = tree.resolve(path) ?? tree.resolve(working?.tree.resolve(path) ?? path);
    if (resolved !== undefined)
      return [tree.isFile(path) ? join(tree.resolve(dirname(path))!, basename(path)) : resolved];
    if (tree.options.isExcluded?.(path) || (working && working !== version)) return [];
    throw new InputError(given, 'the repository has no such file or folder');
  }
  const all = [...new Set(paths)].filter((given) => working ?? isFolder(given)).flatMap(found);
  const [named, folders] = partition(all, (path) => tree.isFile(path) && !isFolderFile(path));
  const read = (path: string): NamedFile => ({
    path: tree.shown(path),
    key: keyOf(version.base, path.replace(EXTENSION, '')),
    documents: version.documentsIn(path),
  });
  return { folders, files: working ? named.map(read) : files };
}

/** Nothing is known of what a submodule holds, so one counts if it is below the paths or a file names it. */
function submoduleGaps({ unreadable }: History, asked: readonly string[], version: Version): Gap[] {
  const { tree } = version;
  const counts = (path: string) =>
    asked.some((folder) => isBelow(folder, path)) ||
    version.yamlFiles().some((file) => tree.text(file).includes(basename(path)));
  return unreadable
    .filter((path) => !tree.options.isExcluded?.(path) && counts(path))
    .map((path) => ({
      ...{ severity: 'error', what: `the submodule ${path}`, content: path, file: tree.shown(path) },
      cause: 'one of its two commits is not at hand',
      cure: 'run git submodule update --init with its whole history, or pass --exclude if it holds nothing for the network',
    }));
}
