/** The objects of a case: the one that is judged, and the cluster around it. */
import type { Input } from '../../engine/decision.js';
import type { Member } from '../../engine/neighbour.js';
import { Neighbours } from '../../engine/neighbours.js';
import { newReading } from '../../engine/reading.js';
import { apiVersionOf, fieldsIn, type Rules } from '../../engine/rules.js';
import type { Resource } from '../../language/program.js';
import { fieldOf, STATUS, type Type } from '../../language/types.js';
import { isObject, type Json, type JsonObject } from '../../values/json.js';
import { nearest } from '../../values/spelling.js';
import type { CaseEntry } from './document.js';
import { encoded } from './encode.js';
import type { Manifests } from './manifests.js';

export function documentOf(resource: Resource, fields: JsonObject, metadata?: Json): JsonObject {
  const { [STATUS]: status, ...spec } = encoded(fields, resource.schema) as JsonObject;
  return {
    apiVersion: apiVersionOf(resource),
    kind: resource.kind,
    metadata: { name: resource.singleton, ...(isObject(metadata) && metadata) },
    [resource.root ?? 'spec']: spec,
    status,
  };
}

/** The engine ignores unknown fields in another program's object. In a test case, a misspelt field must be reported. */
export function typoIn(value: Json | undefined, type: Type): { key: string; meant: string } | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const names = type.kind === 'object' ? type.fields.map(({ name }) => name) : [];
  for (const [key, child] of Object.entries(value)) {
    const inner = 'of' in type ? type.of : fieldOf(type, key)?.type;
    const meant = inner ? undefined : nearest(key, names);
    // Names that differ only by a digit (ipv4, ipv6) are not typos.
    if (meant && meant.replace(/\d/g, '') !== key.replace(/\d/g, '')) return { key, meant };
    const below = inner && typoIn(child, inner);
    if (below) return below;
  }
  return undefined;
}

type Cluster = Partial<Record<'others' | 'othersBefore' | 'listed', CaseEntry>>;

export function neighboursIn(
  rules: Rules,
  manifests: Manifests,
  { others, othersBefore, listed }: Cluster,
): Input['neighbours'] {
  const sight = { whole: true, listed: listed?.names.map((entry) => resourceOf(rules, entry).name) };
  const clusterOf = (kinds?: CaseEntry) => {
    if (kinds?.namesFiles) return new Neighbours(rules, manifests.membersIn(kinds), sight);
    const members = kinds?.entries.flatMap((kind) =>
      kind.entries.map((entry) => memberOf(rules, resourceOf(rules, kind), entry)),
    );
    return new Neighbours(rules, members ?? [], sight);
  };
  const now = clusterOf(others);
  return { now, before: othersBefore ? clusterOf(othersBefore) : now };
}

function resourceOf(rules: Rules, entry: CaseEntry): Resource {
  const resource = rules.resource(entry.name);
  if (resource) return resource;
  const names = rules.program.resources.map(({ name }) => name);
  throw entry.unknown('resource', names, `they are: ${names.join(', ')}`);
}

/** The entry's key is a name or `NAMESPACE/NAME`. Its value is a spec, or has some of `metadata`, `spec` and `status`. */
function memberOf(rules: Rules, resource: Resource, entry: CaseEntry): Member {
  const { root = 'spec', singleton } = resource;
  const [name, namespace] = entry.name.split('/').reverse();
  if (singleton !== undefined && name !== singleton)
    throw entry.mistake(`this is no ${resource.name}`, `name it ${singleton}`);
  const isWhole = entry.entries.every((each) => ['metadata', root, 'status'].includes(each.name));
  const parts = (isWhole ? entry.value : { [root]: entry.value }) as Record<string, JsonObject | undefined>;
  const fields = { ...parts[root], [STATUS]: parts.status };
  const typo = typoIn(fields, resource.schema);
  if (typo) throw entry.unknown('field', [typo.meant], '', typo.key);
  const value = documentOf(resource, fields, { name, namespace, ...parts.metadata });
  const reading = newReading();
  rules.prepare(resource).read(fieldsIn(resource, value), reading);
  if (reading.problems[0]) throw entry.mistake(reading.problems[0].message, 'correct the value');
  return { resource, value };
}
