/** Sorts what was read into clusters, and pairs each with its earlier version. docs/gitops.md gives the rules. */
import differenceBy from 'lodash/differenceBy.js';
import groupBy from 'lodash/groupBy.js';
import intersection from 'lodash/intersection.js';
import minBy from 'lodash/minBy.js';
import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import type { Config } from '../input/configs.js';
import { isNamed } from '../input/paths.js';
import type { Unit } from '../input/units.js';
import { editsBetween } from '../values/edits.js';
import { getKey, type Json } from '../values/json.js';
import { identityOf } from './identity.js';
import { rivalsAmong } from './rivals.js';

export interface ClusterUnits {
  /** The overlay, dump, folder or file that is its own. */
  path: string;
  now: Unit[];
  before: Unit[];
}

interface Branch {
  key: string[];
  path: string;
  units: Unit[];
}

const isBuilt = ({ type }: Unit) => type === 'overlay' || type === 'dump';
const holdsConfig = ({ configs, unruled, gaps, isUnchanged = false }: Unit) =>
  configs.length + unruled.length > 0 || gaps.some(({ severity }) => severity !== 'note') || isUnchanged;
export const holdsState = (unit: Unit): boolean => holdsConfig(unit) || unit.records.length > 0;

/** `gone` are the earlier clusters that nothing was paired with. */
export function pairClusters(now: Unit[], before: Unit[]): { clusters: ClusterUnits[]; gone: ClusterUnits[] } {
  const sorter = new Sorter(now, before);
  const order = new Map([...now, ...before].map((unit, at) => [unit, at]));
  const all = sorter.sort().map(({ key, path, units }) => {
    const sorted = sortBy(units, (unit) => order.get(unit));
    const [earlier, later] = partition(sorted, (unit) => sorter.isEarlier(unit));
    return { name: key.join('/'), path, now: later, before: earlier };
  });
  const [clusters, rest] = partition(
    all,
    (each) => each.now.some(holdsConfig) || (each.now.some(isBuilt) && each.before.some(holdsConfig)),
  );
  const unpaired = clusters.filter((each) => !each.before.some(holdsState));
  const left = rest.filter((each) => each.before.some(holdsState));

  // One earlier cluster stands for all, unless it is an overlay that has become several.
  const [only, second] = left;
  const servesAll =
    only && !second && unpaired.length === clusters.length && (clusters.length === 1 || !only.before.some(isBuilt));
  const gone = new Set(left);
  for (const cluster of unpaired) {
    const earlier = servesAll
      ? only
      : sortBy(left, ({ name }) => -name.length).find(({ name }) =>
          [cluster.path, cluster.path.replace(/\/[^/]*$/, '')].some((path) => isNamed(path, name)),
        );
    if (!earlier) continue;
    cluster.before = [...new Set([...cluster.before, ...earlier.before])];
    gone.delete(earlier);
  }
  // A folder that moved is the same cluster, so it goes with the earlier one that has most of its objects.
  // If one cluster is checked against many earlier ones, it is not treated as a moved folder.
  const moves = unpaired
    .filter((cluster) => !cluster.before.some(holdsState) && clusters.length >= gone.size)
    .flatMap((cluster) =>
      [...gone].map((earlier) => ({ cluster, earlier, likeness: likenessOf(cluster.now, earlier.before) })),
    );
  for (const { cluster, earlier, likeness } of sortBy(moves, (move) => -move.likeness))
    if (likeness > 0 && !cluster.before.some(holdsState) && gone.delete(earlier))
      cluster.before.push(...earlier.before);
  // If there is only one cluster, all nodes and records belong to it.
  if (clusters.length === 1) {
    const [cluster] = clusters as [(typeof clusters)[number]];
    const strays = rest.filter((each) => !left.includes(each));
    cluster.now = [...new Set([...cluster.now, ...strays.flatMap((each) => each.now)])];
    cluster.before = [...new Set([...cluster.before, ...strays.flatMap((each) => each.before)])];
  }
  return { clusters, gone: [...gone] };
}

/** How many objects, and how many of their values, two versions share. */
function likenessOf(now: Unit[], before: Unit[]): number {
  const traitsOf = (units: Unit[]) =>
    units
      .flatMap(({ configs }) => configs)
      .flatMap((config) => editsBetween({}, config.value).map((edit) => identityOf(config) + JSON.stringify(edit)));
  return intersection(traitsOf(now), traitsOf(before)).length;
}

/** Rival files of unrelated guarded objects are a collection, where nothing says which of them the other files go with. */
function isCollection(rivals: Unit[]): boolean {
  const objects = rivals.map(({ configs }) => configs.filter(({ resource }) => resource.guarded).map(identityOf));
  return objects.length > 0 && objects.every((own) => own.length > 0) && intersection(...objects).length === 0;
}

/** Divides both versions into clusters in the same way. Two clusters that differ in one version may be equal in the other. */
class Sorter {
  readonly #units: Unit[];
  readonly #earlier: Set<Unit>;
  /** Files that were named one by one are taken together, unless each has its other version. */
  readonly #layered: Set<Unit>;

  constructor(now: Unit[], before: Unit[]) {
    const unmatched = (units: Unit[], others: Unit[]) => {
      const keys = new Set(others.map(({ key }) => key.join('/')));
      return units.filter(({ type, key }) => type === 'argument' && !keys.has(key.join('/')));
    };
    this.#units = [...now, ...before].filter((unit) => holdsState(unit) || unit.objects.length > 0 || isBuilt(unit));
    this.#earlier = new Set(before);
    this.#layered = new Set([...unmatched(now, before), ...unmatched(before, now)]);
  }

  isEarlier(unit: Unit): boolean {
    return this.#earlier.has(unit);
  }

  sort(): Branch[] {
    const leading = [...this.#leadersAmong(this.#units)];
    const taken = new Set(leading.flatMap(({ key }) => key.map((_, at) => key.slice(0, at + 1).join('/'))));
    const [named, rest] = partition(this.#units, ({ type, key }) => type === 'argument' && !taken.has(key.join('/')));
    return this.#share(named, this.#divide(rest, []), []);
  }

  /** The units that each stand for a cluster. */
  #leadersAmong(units: Unit[]): Set<Unit> {
    const [built, files] = partition(units, isBuilt);
    const [before, now] = partition(files, (unit) => this.isEarlier(unit));
    const earlier = before.filter((unit) => !this.#layered.has(unit));
    return new Set([...built, ...rivalsAmong(now, this.#layered), ...rivalsAmong(earlier, this.#layered)]);
  }

  /** The units all lie at or below `key`. */
  #divide(units: Unit[], key: string[]): Branch[] {
    const depth = key.length;
    const leaders = this.#leadersAmong(units);
    if ([...leaders].every((unit) => unit.key.length === depth)) return [this.#branch(key, units)];

    const [here, below] = partition(units, (unit) => unit.key.length === depth);
    const [loose, children] = partition(Object.values(groupBy(below, (unit) => `/${unit.key[depth]}`)), (child) =>
      child.every((unit) => unit.key.length === depth + 1 && !leaders.has(unit)),
    );
    // Nothing is laid over an overlay.
    const hasBuilt = units.some(isBuilt);
    const standsApart = hasBuilt || isCollection([...leaders].filter((unit) => unit.key.length === depth + 1));
    const [own, common] = partition(loose.flat(), (unit) => standsApart && holdsConfig(unit));
    const branches = children.flatMap((child) => this.#divide(child, child[0]!.key.slice(0, depth + 1)));
    return this.#share(common, [this.#branch(key, [...here, ...own]), ...branches], key);
  }

  /** Gives units to each cluster that exists in their version. Where none does, they make one at `key`: the first branch. */
  #share(units: Unit[], branches: Branch[], key: string[]): Branch[] {
    const [states, facts] = partition(units, holdsState);
    const homeless = partition(states, (unit) => this.isEarlier(unit)).flatMap((side) => {
      const isOfSide = (unit: Unit) => holdsState(unit) && this.isEarlier(unit) === this.isEarlier(side[0]!);
      const existing = side.length > 0 ? branches.filter((branch) => branch.units.some(isOfSide)) : [];
      for (const branch of existing) branch.units.push(...side);
      return existing.length > 0 ? [] : side;
    });
    if (homeless.length > 0) branches[0] = this.#branch(key, [...branches[0]!.units, ...homeless]);
    for (const branch of branches) branch.units.push(...facts);
    return branches;
  }

  #branch(key: string[], units: Unit[]): Branch {
    const [before, now] = partition(units.filter(holdsState), (unit) => this.isEarlier(unit));
    const own = now.length > 0 ? now : before;
    const lead = own.find(isBuilt) ?? own[0];
    const climb = lead && !isBuilt(lead) && (own.length > 1 || key.length > 0) ? lead.key.length - key.length : 0;
    const path = lead?.path
      .split('/')
      .slice(0, -climb || undefined)
      .join('/');
    return { key, path: path || '.', units };
  }
}

/** A config file is named by its path. One that was moved, or is given under another name, takes its new name. */
export function withBareFilesPaired(before: Unit[], now: Unit[]): Unit[] {
  const bareIn = (units: Unit[]) => units.flatMap(({ configs }) => configs).filter(({ resource }) => resource.bare);
  const added = differenceBy(bareIn(now), bareIn(before), identityOf);
  const names = new Map<Config, Json | undefined>();
  for (const gone of differenceBy(bareIn(before), bareIn(now), identityOf)) {
    const isAlike = ({ resource, value }: Config) =>
      resource === gone.resource &&
      ['kind', 'name'].every((key) => getKey(value.spec, key) === getKey(gone.value.spec, key));
    const heir = minBy(added.filter(isAlike), ({ value }) => editsBetween(gone.value.spec, value.spec).length);
    if (heir) names.set(gone, added.splice(added.indexOf(heir), 1)[0]!.value.metadata);
  }
  const renamed = (config: Config) =>
    names.has(config) ? { ...config, value: { ...config.value, metadata: names.get(config) } } : config;
  return before.map((unit) => ({ ...unit, configs: unit.configs.map(renamed) }));
}
