/** Reads what a command is to judge, and its earlier version. Only folders, commits and charts load src/repository. */
import { holdsState } from '../change/clusters.js';
import { FACT_KINDS, isFactObject } from '../change/object-facts.js';
import type { Rules } from '../engine/rules.js';
import { shownPath } from '../input/config-files.js';
import { expandingKindOf } from '../input/expanding-kinds.js';
import { isFolder, readFiles } from '../input/paths.js';
import { InputError } from '../input/text.js';
import { unitOf, type Skipped, type Sorting, type Unit } from '../input/units.js';
import { Wanted } from '../input/wanted.js';
import type { Reading, Side } from '../repository/read.js';
import { printable } from '../values/display.js';
import { maskPasswords } from '../values/passwords.js';
import { showProgress, stderr } from './output.js';
import type { RepositoryOptions } from './repository-options.js';

export interface VersionOptions extends RepositoryOptions {
  applied?: string[];
  againstGit?: string;
  /** Under git, leaves out the clusters that the change does not reach. */
  onlyChanged?: boolean;
}

export const listPaths = (paths: readonly string[]): string => paths.map(shownPath).join(', ');

const needsExpanding = ({ paths, files }: Side) =>
  paths.some(isFolder) || files.some(({ documents }) => documents.some(({ value }) => expandingKindOf(value)));

async function read(
  rules: Rules,
  paths: readonly string[],
  options: VersionOptions,
  bareRecords = false,
): Promise<Reading> {
  const { applied = [], againstGit, chart } = options;
  const skipped: Skipped[] = [];
  const sorting: Sorting = { rules, wanted: new Wanted(rules, FACT_KINDS), isFactObject, skipped, bareRecords };
  const now = { paths, files: againstGit === undefined ? await readFiles(paths) : [] };
  const earlier = { paths: applied, files: await readFiles(applied) };
  if ((againstGit ?? chart) === undefined && ![now, earlier].some(needsExpanding)) {
    const plain = ({ files }: Side, how: Sorting) => ({
      units: files.map(({ documents, ...head }) => unitOf({ ...head, type: 'argument' }, documents, how)),
      gaps: [],
    });
    return {
      now: plain(now, sorting),
      before: plain(earlier, { ...sorting, bareRecords: true, skipped: undefined }),
      skipped,
    };
  }
  const { readRepository } = await import('../repository/read.js');
  const reading = await readRepository({
    ...{ ...options, now, sorting },
    before: againstGit ?? (applied.length > 0 ? earlier : undefined),
    progress: showProgress('building overlays and charts'),
    onFetch: (source) => stderr.write(`${maskPasswords(printable(`fetched ${source}`))}\n`),
  });
  return { ...reading, skipped: [...skipped, ...reading.skipped] };
}

/** A pipe from a command that failed is empty, and must not pass for a new cluster. */
function requireApplied(units: Unit[], paths: readonly string[]): void {
  const useful = units.filter((unit) => holdsState(unit) || unit.objects.length > 0);
  const empty = units.filter((unit) => unit.type === 'argument' && !useful.includes(unit)).map(({ path }) => path);
  if (empty.length > 0 || (paths.length > 0 && useful.length === 0))
    throw new InputError(listPaths(empty.length > 0 ? empty : paths), 'found no applied record or earlier config');
}

export async function readVersions(rules: Rules, paths: readonly string[], options: VersionOptions): Promise<Reading> {
  const reading = await read(rules, paths, options);
  if (options.applied) requireApplied(reading.before.units, options.applied);
  return reading;
}

export async function readApplied(rules: Rules, paths: readonly string[]): Promise<Unit[]> {
  const { units } = (await read(rules, paths, {}, true)).now;
  requireApplied(units, paths);
  return units;
}
