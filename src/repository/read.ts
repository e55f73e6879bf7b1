/** Reads folders, commits and charts: the two versions together, so that only what has changed is expanded. */
import { basename, dirname } from 'node:path';
import intersection from 'lodash/intersection.js';
import once from 'lodash/once.js';
import type { FactFile } from '../input/fact-flags.js';
import { EXTENSION, isFolder, isFolderFile, keyOf, type NamedFile } from '../input/paths.js';
import { InputError } from '../input/text.js';
import type { Gap, Skipped, Sorting, Unit } from '../input/units.js';
import { unitOfValues } from './bare-values.js';
import { Fetcher } from './fetcher.js';
import { historyOf, remoteUrlsOf, type History } from './git.js';
import { chartAt, ChartStore } from './helm/chart-store.js';
import { openCommit, openWorkingTree, settingsOf, treeOf, type Opened } from './open.js';
import { Programs, type Progress } from './programs.js';
import { mayReachNetwork } from './reach.js';
import { NO_SETTINGS } from './settings.js';
import { isBelow } from './tree.js';
import { Version, type Tools } from './version.js';
import { VersionReader } from './version-reader.js';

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

export async function readRepository(request: Request): Promise<Reading> {
  const { sorting, chart } = request;
  const { rules, wanted } = sorting;
  const opened = open(request);
  const { history } = opened;
  const settings = settingsOf(rules, opened.now);
  const earlierSettings = opened.before && settingsOf(rules, opened.before, true);
  // A pull request cannot hide a change by excluding it.
  const excluded = history ? intersection(settings?.exclude, earlierSettings?.exclude) : (settings?.exclude ?? []);
  const exclude = [...(request.exclude ?? []), ...excluded];

  const programs = new Programs(request.progress);
  const wasNamed = opened.before && ((source: string): boolean => earlier!.sources().has(source));
  const fetcher = new Fetcher(programs, { ...request, wasNamed });
  const guarded = rules.program.resources.flatMap(({ charts = [] }) => charts.map((url) => chartAt(url)));
  const charts = new ChartStore(fetcher, request.charts ?? [], guarded);
  const remoteUrls = once(() => remoteUrlsOf(opened.now.options.top));
  const tools: Tools = { wanted, programs, fetcher, charts, parsed: new Map(), remoteUrls };
  const versionOf = (each: Opened) => {
    const tree = treeOf(each, exclude);
    return new Version(tree, tree.resolve(each.base) ?? each.base, each.home, tools);
  };
  const [version, earlier] = [versionOf(opened.now), opened.before && versionOf(opened.before)];
  if (earlier) [version.other, earlier.other] = [earlier, version];

  const asked = request.now.paths.map(opened.now.pathOf);
  const unreadable = history ? submoduleGaps(history, asked, version) : [];
  const skipped: Skipped[] =
    history?.isMergeBase === false ? [{ what: request.before as string, why: NO_MERGE_BASE }] : [];
  const onlyChanged = history !== undefined && request.onlyChanged === true && request.now.paths.every(isFolder);
  const changed = history?.changed ?? [];
  if (onlyChanged && !changed.some((file) => [version, earlier!].some((each) => mayReachNetwork(file, each, sorting))))
    return { now: { units: [], gaps: unreadable }, before: NOTHING, skipped, isUnchanged: true };

  const sides = [
    { opened: opened.now, version, side: request.now, sorting, settings },
    ...(earlier
      ? [
          {
            opened: opened.before!,
            version: earlier,
            side: history ? request.now : (request.before as Side),
            sorting: { ...sorting, bareRecords: !history, skipped: undefined },
            settings: earlierSettings ?? settings,
          },
        ]
      : []),
  ].map((each) => {
    const given = pathsIn(each.side, each.opened, each.version, history && version);
    return { ...each, ...given, reader: new VersionReader(each.version, each.sorting, each.settings ?? NO_SETTINGS) };
  });
  await Promise.all(sides.map(({ reader, folders, files }) => reader.find(folders, chart ? [] : files)));
  const [now, before = NOTHING] = await Promise.all(
    sides.map(async ({ reader, files, ...side }, at): Promise<Read> => {
      const values = chart
        ? await unitOfValues(chart, history && opened.now.pathOf(chart), files, side.version, side.sorting)
        : [];
      return { units: [...values, ...(await reader.units(sides[1 - at]?.reader, onlyChanged))], gaps: reader.gaps };
    }),
  );
  return {
    now: { units: now!.units, gaps: [...unreadable, ...now!.gaps] },
    before,
    skipped: [...skipped, ...sides[0]!.reader.skipped],
    facts: settings?.facts,
  };
}

const NO_MERGE_BASE =
  'the clone has no common ancestor with these, so what they gained since counts as undone; fetch more history';

/** `working` is given under git, where named files are read from the tree, and the earlier version may lack a path. */
function pathsIn({ paths, files }: Side, { pathOf }: Opened, version: Version, working?: Version) {
  const { tree } = version;
  const found = [...new Set(paths)]
    .filter((given) => working ?? isFolder(given))
    .flatMap((given) => {
      const path = pathOf(given);
      // A link that is new stands for what it leads to.
      const resolved = tree.resolve(path) ?? tree.resolve(working?.tree.resolve(path) ?? path);
      if (resolved === undefined && (working ?? version) === version && !tree.options.isExcluded?.(path))
        throw new InputError(given, 'the repository has no such file or folder');
      return resolved === undefined
        ? []
        : [
            isFolderFile(path) || tree.isFile(resolved)
              ? `${tree.resolve(dirname(path)) ?? dirname(resolved)}/${basename(path)}`.replace(/^\.\//, '')
              : resolved,
          ];
    });
  const isNamedFile = (path: string) => tree.isFile(path) && !isFolderFile(path);
  const read = (path: string): NamedFile => ({
    path: tree.shown(path),
    key: keyOf(version.base, path.replace(EXTENSION, '')),
    documents: version.documentsIn(path),
  });
  return {
    folders: found.filter((path) => !isNamedFile(path)),
    files: working ? found.filter(isNamedFile).map(read) : files,
  };
}

/** Nothing is known of what a submodule holds, so one counts if it is below the paths or a file names it. */
function submoduleGaps({ unreadable }: History, asked: string[], version: Version): Gap[] {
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
