/** From the files and flags of a command to the inputs of each cluster that they describe. */
import { resolve } from 'node:path';
import partition from 'lodash/partition.js';
import { holdsState, pairClusters, withBareFilesPaired, type ClusterUnits } from '../change/clusters.js';
import type { Files, Versions } from '../change/from-files.js';
import { gapsIn, judgeGaps, judgeUnruled, unruledIn, type Unjudged } from '../change/unjudged.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import { parseFacts, readFactFile, type FactFile } from '../input/fact-flags.js';
import { isNamed } from '../input/paths.js';
import { InputError } from '../input/text.js';
import type { Gap, Skipped, Unit } from '../input/units.js';
import { listSkipped } from '../report/skipped.js';
import type { Read } from '../repository/read.js';
import { equal } from '../values/edits.js';
import type { JsonObject } from '../values/json.js';
import { listPaths, readVersions, type VersionOptions } from './versions.js';

export interface InputOptions extends VersionOptions {
  /** Makes do with what can be read, even if that holds no config, and lists the rest. */
  partly?: boolean;
  fact?: string[];
  facts?: string;
}

export interface ClusterInputs {
  /** Given for an overlay or a chart, and wherever there are several. */
  name?: string;
  isOverlay: boolean;
  inputs: Versions;
  /** Why it cannot be judged. */
  failure?: string;
}

export interface AllInputs {
  /** With `onlyChanged`, none if the change reaches no cluster. */
  clusters: ClusterInputs[];
  /** The errors and warnings about what was not judged. */
  unjudged: Unjudged[];
  skipped: Skipped[];
  hasEarlier: boolean;
}

export async function readClusterInputs(
  rules: Rules,
  paths: readonly string[],
  options: InputOptions,
): Promise<AllInputs> {
  const isGit = options.againstGit !== undefined;
  const given = parseFacts(rules, options.fact);
  const named = options.facts === undefined ? undefined : readFactFile(rules, options.facts);
  const { now, before, skipped, facts, isUnchanged } = await readVersions(rules, paths, options);
  const hasEarlier = before.units.some(holdsState);
  const isCompared = hasEarlier || isGit;
  const paired = pairClusters(now.units, before.units);
  // The change may have removed every object of the only cluster.
  const isEmptied = paired.clusters.length === 0 && paired.gone.length === 1 && isWhole(paired.gone[0]!, isGit);
  const [all, gone] = isEmptied ? [paired.gone, []] : [paired.clusters, paired.gone];
  const changed = all.filter((cluster) => !cluster.now.some((unit) => unit.isUnchanged));
  if (paths.length === 0) changed.push({ path: '.', now: [], before: [] });

  const factFiles = [facts, named].flatMap((file) => file ?? []);
  const judged = (gaps: Gap[], earlier: Gap[], isNeeded?: boolean) => {
    const result = judgeGaps(gaps, isCompared ? earlier : undefined, isNeeded);
    skipped.push(...result.skipped);
    return result.unjudged;
  };
  const found = changed.map((cluster) => {
    const isOverlay = cluster.now.some(({ type }) => type === 'overlay');
    const isRendered = cluster.now.some(({ configs }) => configs.some(({ hasVariables }) => hasVariables));
    const name = isOverlay || isRendered || all.length > 1 ? cluster.path : undefined;
    const earlier = withBareFilesPaired(cluster.before, cluster.now);
    const inputs = {
      now: filesOf(cluster.now),
      before: filesOf(earlier),
      whole: isWhole(cluster, isGit),
      given: { ...factsFor(cluster, factFiles), ...given },
    };
    const unjudged = [
      ...judged(
        gapsIn(cluster.now, earlier),
        gapsIn(earlier, cluster.now),
        !equal(valuesIn(cluster.now), valuesIn(cluster.before)),
      ),
      ...(isCompared ? judgeUnruled(cluster.now, cluster.before, inputs.whole) : []),
    ].map((each) => ({ ...each, cluster: name }));
    return {
      name,
      isOverlay,
      inputs,
      unjudged,
      failure: unjudged.find(({ severity }) => severity === 'error')?.message,
    };
  });
  const placed = new Set([...all, ...gone].flatMap((cluster) => [...cluster.now, ...cluster.before]));
  const otherGaps = ({ units, gaps }: Read) => [
    ...gaps,
    ...units.flatMap((unit) => (placed.has(unit) ? [] : unit.gaps)),
  ];
  const unjudged = [
    ...found.flatMap((each) => each.unjudged),
    ...judged(otherGaps(now), otherGaps(before)),
    ...(isGit ? gone.map(removal) : []),
  ];
  if (!isUnchanged) skipped.push(...whatIsLeftOut(now.units, all, isGit ? [] : gone, isCompared, factFiles));

  if (options.partly) skipped.push(...unruledIn(now.units));

  const isJudged = ({ inputs, failure }: ClusterInputs) =>
    failure !== undefined ||
    [inputs.now.configs, inputs.now.dumped, inputs.whole ? inputs.before?.configs : []].some((each) => each?.length);
  const clusters = paths.length === 0 ? found : found.filter(isJudged);
  if (clusters.length + unjudged.length === 0 && !(isGit && options.onlyChanged) && !(isCompared && all.length > 0))
    throw noConfigIn(rules, paths, skipped);
  return { clusters, unjudged, skipped, hasEarlier };
}

const removal = ({ path }: ClusterUnits): Unjudged => ({
  ...{ severity: 'warning', code: 'input.unpaired', file: path },
  message: 'this cluster is only in the earlier version, and its removal was not judged',
});

const isFor = ({ path }: ClusterUnits, [name]: FactFile['clusters'][number]) => isNamed(resolve(path), name);

const factsFor = (cluster: ClusterUnits, files: FactFile[]): JsonObject =>
  files
    .flatMap(({ common, clusters }) => [
      common,
      ...clusters.filter((entry) => isFor(cluster, entry)).map(([, own]) => own),
    ])
    .reduce((all, more) => ({ ...all, ...more }), {});

function whatIsLeftOut(
  units: Unit[],
  clusters: ClusterUnits[],
  gone: ClusterUnits[],
  isCompared: boolean,
  factFiles: FactFile[],
): Skipped[] {
  const note = (why: string, list: { path: string }[]) => list.map(({ path }) => ({ what: path, why }));
  const placed = new Set(clusters.flatMap(({ now }) => now));
  const isStray = (unit: Unit) => !placed.has(unit) && unit.type !== 'overlay' && unit.records.length > 0;
  const isNew = ({ now, before }: ClusterUnits) =>
    isCompared && !before.some(holdsState) && now.some(({ configs }) => configs.length > 0);
  return [
    ...note('these belong to no cluster', units.filter(isStray)),
    ...note('changes, since these have no earlier version and count as new', clusters.filter(isNew)),
    ...note('changes, since these dumps hold no applied record', clusters.filter(lacksRecord)),
    ...note('these clusters are only in the earlier version', gone),
    ...factFiles.flatMap(({ file, clusters: entries }) =>
      entries
        .filter((entry) => !clusters.some((cluster) => isFor(cluster, entry)))
        .map(([what]) => ({ what, why: `${file} has facts for these clusters, which are not in the input` })),
    ),
  ];
}

function noConfigIn(rules: Rules, paths: readonly string[], skipped: Skipped[]): InputError {
  const kinds = rules.program.resources
    .filter(({ group }) => group !== 'netrule.io')
    .map((resource) => nameOf(rules, resource));
  const unused = skipped.filter(({ why }) => why.includes('no kustomization uses')).map(({ what }) => what);
  const causes =
    unused.length > 0
      ? [`no overlay uses ${unused.slice(0, 5).join(', ')}`]
      : [...listSkipped(skipped), `the kinds are ${kinds.join(', ')}`];
  return new InputError(listPaths(paths), ['found no config', ...causes].join('; '));
}

const valuesIn = (units: Unit[]) =>
  units.flatMap(({ configs, objects }) => [...configs.map(({ value }) => value), ...objects]);

const isDump = ({ type }: Unit) => type === 'dump';

const lacksRecord = ({ now, before }: ClusterUnits) =>
  now.every(isDump) && now.length > 0 && before.length === 0 && now.every(({ records }) => records.length === 0);

function filesOf(units: Unit[]): Files {
  const [dumped, configs] = partition(units, isDump).map((some) => some.flatMap((unit) => unit.configs));
  const [records, objects] = [units.flatMap((unit) => unit.records), units.flatMap((unit) => unit.objects)];
  return { configs, dumped, records, objects };
}

/** A file that is named with --applied may hold a whole cluster, of which only a part is being changed. */
const isWhole = ({ now, before }: ClusterUnits, isSameFiles: boolean) =>
  isSameFiles || [...now, ...before].every(({ type }) => type !== 'argument');
