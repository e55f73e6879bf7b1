/** The state in which terms run. */
import { LIMITS } from '../language/limits.js';
import type { Place } from '../language/program.js';
import { ITEM } from '../language/types.js';
import { getKey, getPath, type Json, type JsonObject, type Path } from '../values/json.js';
import type { Metadata } from './express.js';
import type { Neighbours } from './neighbours.js';
import type { Meter, Value } from './values.js';

/** One version of the config. */
export interface World {
  spec: JsonObject;
  /** The values of definitions once they are known, with null for absent. */
  cache: Value[];
  /** The same config before any fill. */
  given?: World;
  previous?: World;
  /** Whether it is the applied record, whose items may stand in another order. */
  applied: boolean;
  /** Of a guarded object. */
  resource?: string;
  metadata?: Metadata;
  /** The cluster's objects at the time of this version. */
  neighbours?: Neighbours;
}

/** The item that an `each` is at. */
export interface Cursor {
  list: Place;
  /** The field by which the list's items are matched, if it has one. */
  keyField?: string;
  key: string | number;
  item: Json;
}

export interface Frame extends Meter {
  /** The config being judged. */
  now: World;
  /** The interpreter's variables, by slot. */
  variables: Value[];
  cursors: Cursor[];
  facts: JsonObject;
  /** Facts that were measured before this change was made. */
  stale: readonly string[];
  /** Grows whenever a term reads a fact's assumption in place of the fact. */
  assumed: Need[];
  image?: (name: string) => string;
}

/** A fact that the verdict waits for. */
export interface Need {
  fact: string;
  /** Whether it must be measured after the change was made. */
  fresh: boolean;
}

export function newWorld(spec: JsonObject, more: Partial<Omit<World, 'spec' | 'cache'>> = {}): World {
  const { applied = false, given, previous, resource, metadata, neighbours } = more;
  return { spec, cache: [], applied, given, previous, resource, metadata, neighbours };
}

export function newFrame(now: World, facts: JsonObject, stale: readonly string[] = []): Frame {
  return {
    now,
    variables: [],
    cursors: [],
    facts,
    stale,
    assumed: [],
    work: LIMITS.work,
    image: undefined,
  };
}

/** The part of a place's pattern that lies below its item. */
export const belowItem = ({ pattern }: Place): Path => pattern.slice(pattern.lastIndexOf(ITEM) + 1);

/** A place's path below `spec`, with the indexes of the items that the frame is at. */
export function pathOf(frame: Frame, place: Place, world = frame.now): Path {
  const path = place.cursor === undefined ? place.pattern : [...pathTo(frame, place.cursor), ...belowItem(place)];
  return withIndexes(path, place, world);
}

/** Puts the index of each item that the place names by its key. The key stays where there is no such item. */
function withIndexes(path: Path, { keyed }: Place, { spec }: World): Path {
  if (!keyed) return path;
  return path.reduce<Path>((above, key, at) => {
    const items = keyed[at] === undefined ? undefined : getPath(spec, above);
    const index = Array.isArray(items) ? items.findIndex((item) => getKey(item, keyed[at]!) === key) : -1;
    return [...above, index < 0 ? key : index];
  }, []);
}

/** The path of the item that an `each` is at. */
export function pathTo(frame: Frame, cursor: number): Path {
  const { list, key } = frame.cursors[cursor]!;
  return [...pathOf(frame, list), key];
}

const indexes = new WeakMap<Json[], Map<Json | undefined, number>>();

/** The same for another world, where an item is found by its key, and may be missing. */
export function pathIn(frame: Frame, world: World, place: Place): Path | undefined {
  if (place.cursor === undefined || world.applied === frame.now.applied) return pathOf(frame, place, world);
  const { list, keyField, key, item } = frame.cursors[place.cursor]!;
  const listPath = pathIn(frame, world, list);
  const items = listPath && getPath(world.spec, listPath);
  let match: string | number | undefined = key;
  if (keyField !== undefined && Array.isArray(items)) {
    if (!indexes.has(items)) indexes.set(items, new Map(items.map((other, at) => [getKey(other, keyField), at])));
    match = indexes.get(items)!.get(getKey(item, keyField));
  }
  return listPath && match !== undefined && getKey(items, match) !== undefined
    ? withIndexes([...listPath, match, ...belowItem(place)], place, world)
    : undefined;
}

export function valueIn(frame: Frame, world: World | undefined, place: Place): Json | undefined {
  const path = world && pathIn(frame, world, place);
  return path && (getPath(world.spec, path) ?? undefined);
}
