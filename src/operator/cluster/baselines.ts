/** The baselines of guarded objects, stored in one ConfigMap for each resource so that they outlast a restart. */
import kebabCase from 'lodash/kebabCase.js';
import omit from 'lodash/omit.js';
import { visibleSpec, withFreeText } from '../../change/free-text.js';
import { identityOf, type KnownObject, metadataOf } from '../../change/identity.js';
import { type Baseline, withWaivers } from '../../change/settle.js';
import { listedWaivers } from '../../change/waivers.js';
import { apiVersionOf, fieldsIn, type Rules } from '../../engine/rules.js';
import { CONFIG_MAP, type ConfigMap } from '../../kube/objects.js';
import type { Resource } from '../../language/program.js';
import { STATUS } from '../../language/types.js';
import { equal } from '../../values/edits.js';
import type { Json, JsonObject } from '../../values/json.js';
import { contentIn, packedContent } from '../runtime/packed.js';

const LABEL = 'netrule.io/baseline';

/** One object's baseline as it is stored: only what the rules declare, and no free text. */
export interface Entry extends JsonObject {
  name: string;
  namespace?: string;
  /** Absent for a new object that has never been accepted. */
  accepted?: { labels?: JsonObject; waivers: string[]; fields: JsonObject };
  removedAt?: number;
}

export interface StoredBaselines {
  resource: string;
  entries: Entry[];
}

export const baselineName = ({ name }: Pick<Resource, 'name'>): string => `netrule-baseline-${kebabCase(name)}`;

/** One that cannot be read counts as absent, and is written again. */
function storedIn(object: ConfigMap): StoredBaselines {
  try {
    return { resource: object.metadata.labels![LABEL]!, entries: contentIn<Entry[]>(object) ?? [] };
  } catch {
    return { resource: '', entries: [] };
  }
}

export const baselinesIn = (namespace: string) => ({
  ...CONFIG_MAP,
  namespace,
  labelSelector: LABEL,
  transform: storedIn,
});

export const baselineObject = (namespace: string, resource: Resource, entries: Entry[]): ConfigMap => ({
  ...CONFIG_MAP,
  metadata: { namespace, name: baselineName(resource), labels: { [LABEL]: resource.name } },
  ...packedContent(entries),
});

const versions = new WeakMap<KnownObject, NonNullable<Entry['accepted']>>();

function versionOf(object: KnownObject): NonNullable<Entry['accepted']> {
  if (!versions.has(object)) {
    const metadata = metadataOf(object);
    const fields = visibleSpec(object.resource, fieldsIn(object.resource, object.value) as Json) as JsonObject;
    versions.set(object, { labels: metadata.labels as JsonObject, waivers: listedWaivers(metadata), fields });
  }
  return versions.get(object)!;
}

/** `object` is any version of it. */
export function entryOf(object: KnownObject, { accepted, removedAt }: Baseline): Entry {
  const { name, namespace } = metadataOf(object) as Pick<Entry, 'name' | 'namespace'>;
  return { name, namespace, accepted: accepted && versionOf(accepted), removedAt };
}

/** The stored baselines that differ from the objects. Those of a kind that could not be listed say nothing. */
export function restoreBaselines(
  rules: Rules,
  stored: readonly StoredBaselines[],
  objects: ReadonlyMap<string, KnownObject>,
  listed: ReadonlySet<string>,
): Map<string, Baseline> {
  const baselines = new Map<string, Baseline>();
  for (const { resource: kind, entries } of stored) {
    const resource = rules.resource(kind);
    if (!resource || !listed.has(kind)) continue;
    for (const { name, namespace, accepted, removedAt } of entries) {
      const bare = {
        resource,
        value: { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata: { name, namespace } },
      };
      const current = objects.get(identityOf(bare));
      if (current ? accepted && equal(accepted, versionOf(current)) : !accepted) continue;
      baselines.set(identityOf(bare), { accepted: accepted && restore(current ?? bare, accepted), removedAt });
    }
  }
  return baselines;
}

function restore(current: KnownObject, { labels, waivers, fields }: NonNullable<Entry['accepted']>): KnownObject {
  const { resource, value } = current;
  const metadata = withWaivers({ ...omit(metadataOf(current), 'labels'), labels }, waivers);
  const restored = withFreeText(resource.schema, fields, fieldsIn(resource, value) as Json);
  const { [STATUS]: status, ...spec } = restored as JsonObject;
  return { resource, value: { ...value, metadata, [resource.root ?? 'spec']: spec, status } };
}
