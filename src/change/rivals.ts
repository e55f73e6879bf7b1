/** Finds the files that cannot describe the same cluster. */
import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import { specOf } from '../engine/rules.js';
import type { Unit } from '../input/units.js';
import { editsBetween } from '../values/edits.js';
import { formatPath, type Json } from '../values/json.js';
import { identityOf } from './identity.js';
import { isFragment } from './judge.js';

interface Version {
  unit: Unit;
  object: string;
  /** Undefined for a whole object. */
  fragment?: Json;
}

function versionsIn(unit: Unit): Version[] {
  const configs = unit.configs.map((config) => {
    const { resource, value } = config;
    const spec = (specOf(resource, value) ?? {}) as Json;
    // A file that is no object, such as install-config, carries the name of its cluster.
    const object = resource.recognizedBy ? resource.name : identityOf(config);
    return { unit, object, fragment: isFragment(resource, spec) ? spec : undefined };
  });
  return [...configs, ...unit.records.map(({ resource }) => ({ unit, object: `the record of ${resource.name}` }))];
}

/** The units that hold one object whole, or fragments of it that disagree. The fragments in `layered` may. */
export function rivalsAmong(units: readonly Unit[], layered: ReadonlySet<Unit>): Unit[] {
  return Object.values(groupBy(units.flatMap(versionsIn), ({ object }) => object)).flatMap((versions) => {
    const [wholes, rest] = partition(versions, ({ fragment }) => fragment === undefined);
    const fragments = rest.filter(({ unit }) => !layered.has(unit));
    const isRepeated = wholes.some(({ unit }) => unit !== wholes[0]!.unit);
    return [...(isRepeated ? wholes : []), ...(disagree(fragments) ? fragments : [])].map(({ unit }) => unit);
  });
}

/** Whether two units give one field different values. */
function disagree(fragments: Version[]): boolean {
  const first = new Map<string, { unit: Unit; text: string }>();
  return fragments.some(({ unit, fragment }) =>
    editsBetween({}, fragment).some(({ path, value }) => {
      const [field, text] = [formatPath(path), JSON.stringify(value)];
      const other = first.get(field) ?? first.set(field, { unit, text }).get(field)!;
      return other.unit !== unit && other.text !== text;
    }),
  );
}
