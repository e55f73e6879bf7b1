/** From the files and flags of a command to the inputs of each cluster that they describe. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import partition from 'lodash/partition.js';
import { holdsState, isNamed, pairClusters, type ClusterUnits } from '../change/clusters.js';
import type { Files, Versions } from '../change/from-files.js';
import { FACT_KINDS, isFactObject } from '../change/object-facts.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import { WORKING_TREE, type Disk } from '../input/config-files.js';
import { parseFacts, readFactFile } from '../input/fact-flags.js';
import { baseOf, readPaths, type ReadOptions, type Skipped, type Unit } from '../input/paths.js';
import { InputError } from '../input/text.js';
import { listSkipped } from '../report/skipped.js';
import type { JsonObject } from '../values/json.js';
import { showProgress } from './output.js';

export interface InputOptions {
  applied?: string[];
  againstGit?: string;
  fact?: string[];
  facts?: string;
}

export interface ClusterInputs {
  /** Given for an overlay, and wherever there are several. */
  name?: string;
  isOverlay: boolean;
  inputs: Versions;
  /** Why it cannot be judged. */
  failure?: string;
  /** The earlier clusters that are gone, if this one is new: it may be one of them under another name. */
  mayReplace: string[];
}

export const listPaths = (paths: readonly string[]): string => paths.map((path) => WORKING_TREE.shown(path)).join(', ');

const read = (rules: Rules, paths: readonly string[], more: Partial<ReadOptions> = {}) =>
  readPaths(paths, {
    rules,
    disk: WORKING_TREE,
    base: baseOf(paths),
    factKinds: FACT_KINDS,
    isFactObject,
    progress: showProgress('building overlays'),
    ...more,
  });

export async function readApplied(rules: Rules, paths: readonly string[]): Promise<Unit[]> {
  const { units } = await read(rules, paths, { bareRecords: true });
  const useful = units.filter((unit) => holdsState(unit) || unit.objects.length > 0);
  // A pipe from a command that failed is empty, and must not pass for a new cluster.
  const empty = units.filter((unit) => unit.type === 'argument' && !useful.includes(unit)).map(({ path }) => path);
  if (empty.length > 0 || (paths.length > 0 && useful.length === 0))
    throw new InputError(listPaths(empty.length > 0 ? empty : paths), 'found no applied record or earlier config');
  return useful;
}

async function readCommit(rules: Rules, ref: string, paths: readonly string[]): Promise<Unit[]> {
  const base = baseOf(paths);
  const progress = showProgress(`building overlays at ${ref}`);
  const readFrom = (disk: Disk) =>
    read(
      rules,
      paths.filter((path) => existsSync(disk.real(path))),
      { disk, base, progress },
    );
  return (await (await import('../repository/git.js')).withCommit(ref, base, readFrom)).units;
}

export async function readClusterInputs(
  rules: Rules,
  paths: readonly string[],
  { applied = [], againstGit, fact, facts }: InputOptions,
): Promise<{ clusters: ClusterInputs[]; skipped: Skipped[]; hasEarlier: boolean }> {
  const given = parseFacts(rules, fact);
  const factFile = facts === undefined ? undefined : readFactFile(rules, facts);
  const { units, skipped } = await read(rules, paths);
  const before =
    againstGit === undefined ? await readApplied(rules, applied) : await readCommit(rules, againstGit, paths);
  const { clusters, gone } = pairClusters(units, before);
  if (clusters.length === 0 && paths.length > 0) {
    const kinds = rules.program.resources
      .filter(({ group }) => group !== 'netrule.io')
      .map((resource) => nameOf(rules, resource));
    const unused = skipped.filter(({ why }) => why.includes('kustomization')).map(({ what }) => what);
    const causes =
      unused.length > 0
        ? [`no overlay uses ${unused.slice(0, 5).join(', ')}`]
        : [...listSkipped(skipped), `the kinds are ${kinds.join(', ')}`];
    throw new InputError(listPaths(paths), ['found no config', ...causes].join('; '));
  }
  if (clusters.length === 0) clusters.push({ path: '.', now: [], before: [] });

  const hasEarlier = before.some(holdsState);
  const isNew = (cluster: ClusterUnits) => (hasEarlier || againstGit !== undefined) && !cluster.before.some(holdsState);
  const note = (why: string, names: string[]) => names.forEach((what) => skipped.push({ what, why }));
  const placed = new Set(clusters.flatMap(({ now }) => now));
  const pathsOf = (list: { path: string }[]) => list.map(({ path }) => path);
  const unplaced = units.filter((unit) => !placed.has(unit));
  note('these overlays hold no config', pathsOf(unplaced.filter(({ type }) => type === 'overlay')));
  note(
    'these belong to no cluster',
    pathsOf(unplaced.filter((unit) => unit.type !== 'overlay' && unit.objects.length + unit.records.length > 0)),
  );
  note('changes, since these have no earlier version and count as new', pathsOf(clusters.filter(isNew)));
  note('changes, since these dumps hold no applied record', pathsOf(clusters.filter(lacksRecord)));
  note('these clusters are only in the earlier version', pathsOf(gone));
  const factsFor = ({ path }: ClusterUnits) =>
    factFile?.clusters.filter(([name]) => isNamed(resolve(path), name)) ?? [];
  const used = new Set(clusters.flatMap(factsFor));
  note(
    `${facts} has facts for these clusters, which are not in the input`,
    factFile?.clusters.filter((entry) => !used.has(entry)).map(([name]) => name) ?? [],
  );

  return {
    skipped,
    hasEarlier,
    clusters: clusters.map((cluster) => {
      const isOverlay = cluster.now.some(({ type }) => type === 'overlay');
      const own = factsFor(cluster).reduce<JsonObject>((all, [, more]) => ({ ...all, ...more }), {});
      return {
        name: isOverlay || clusters.length > 1 ? WORKING_TREE.shown(cluster.path) : undefined,
        isOverlay,
        inputs: { ...versionsOf(cluster, againstGit !== undefined), given: { ...factFile?.common, ...own, ...given } },
        failure: [...cluster.now, ...cluster.before].find(({ failure }) => failure)?.failure,
        mayReplace: isNew(cluster) ? pathsOf(gone) : [],
      };
    }),
  };
}

const isDump = ({ type }: Unit) => type === 'dump';

const lacksRecord = ({ now, before }: ClusterUnits) =>
  now.every(isDump) && now.length > 0 && before.length === 0 && now.every(({ records }) => records.length === 0);

function filesOf(units: Unit[]): Files {
  const [dumped, configs] = partition(units, isDump).map((some) => some.flatMap((unit) => unit.configs));
  const [records, objects] = [units.flatMap((unit) => unit.records), units.flatMap((unit) => unit.objects)];
  return { configs, dumped, records, objects };
}

/** A file that is named with --applied may hold a whole cluster, of which only a part is being changed. */
const versionsOf = ({ now, before }: ClusterUnits, isSameFiles: boolean): Versions => ({
  now: filesOf(now),
  before: filesOf(before),
  whole: isSameFiles || [...now, ...before].every(({ type }) => type !== 'argument'),
});
