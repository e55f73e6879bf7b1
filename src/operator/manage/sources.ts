/** The writes to and for a resource's sources: copying their fields down, and publishing status back up. */
import isEqual from 'lodash/isEqual.js';
import omit from 'lodash/omit.js';
import pickBy from 'lodash/pickBy.js';
import uniq from 'lodash/uniq.js';
import type { Judgement } from '../../change/judge.js';
import { newReading } from '../../engine/reading.js';
import type { Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import { type KubeObject, lastManagers, refOf } from '../../kube/objects.js';
import { fieldsOf } from '../../language/types.js';
import { kubectlName } from '../../report/summary.js';
import { editsBetween } from '../../values/edits.js';
import { formatPath, getKey, getPath, isObject, type JsonObject, type Path, setPath } from '../../values/json.js';
import type { Context } from '../runtime/controller.js';
import { singletonRef, specIn, type Stored } from './stored.js';

export const FIELD_MANAGER = 'cluster-network-operator/clusterconfig';

/** The fields of the live object that differ in meaning from its sources', as a merge patch of its spec. */
export function pendingCopies(
  rules: Rules,
  { profile }: Stored,
  { target, copies, merged }: Judgement,
): JsonObject | undefined {
  const live = rules.prepare(target.resource).read(target.spec, newReading());
  const differing = copies.filter(({ copy: { to } }) => !isEqual(getPath(live, to), getPath(merged, to)));
  const patch: JsonObject = pickBy(profile.copiedWith, (_, key) => !getKey(target.spec, key));
  for (const { copy } of differing) setPath(patch, copy.to, getPath(merged, copy.to));
  return differing.length > 0 ? patch : undefined;
}

/** Returns the resource as it then is. */
export async function copyDown(
  { client, events, log }: Context,
  rules: Rules,
  stored: Stored,
  judgement: Judgement,
): Promise<KubeObject | undefined> {
  const { object } = stored;
  const spec = pendingCopies(rules, stored, judgement);
  if (!spec) return object;
  const options = { fieldManager: FIELD_MANAGER };
  const { name, ...kind } = singletonRef(judgement.target.resource);
  if (!object) return client.create({ ...kind, metadata: { name }, spec }, options);
  const { resourceVersion } = object.metadata;
  const patched = await client.patch(refOf(object), { metadata: { resourceVersion }, spec }, options);
  const paths = editsBetween(specIn(object), specIn(patched), ['spec']).map(({ path }) => path);
  const fields = paths.map(formatPath);
  const from = judgement.sources.map(({ resource }) => kubectlName(resource)).join(', ');
  const lastEditedBy = lastManagers(object, paths).filter((manager) => manager !== FIELD_MANAGER);
  log.info({ fields, from, lastEditedBy }, 'copied down');
  const undone = lastEditedBy.length > 0 ? `; the value here had been written by ${lastEditedBy.join(' or ')}` : '';
  const message = `${fields.join(', ')} set from ${from}, which is the object to edit${undone}`;
  void events.normal(patched, 'CopiedDown', message);
  return patched;
}

/** Who wrote these fields. For one that was copied down, that is whoever edited its source. */
export function editorOf(object: KubeObject, { sources }: Stored, fields: readonly Path[]): string | undefined {
  const editors = lastManagers(object, fields).flatMap((manager) =>
    manager === FIELD_MANAGER ? sources.flatMap((source) => lastManagers(source, [['spec']])) : [manager],
  );
  return uniq(editors).join(' or ') || undefined;
}

/** Replaces the fields of status that the supplied fact declares, and no others. The spec keeps its owners. */
export async function publishStatus(
  client: KubeClient,
  rules: Rules,
  { profile, sources }: Stored,
  supplies: JsonObject,
): Promise<void> {
  const fact = rules.program.facts.find(({ name }) => name === profile.facts.sourceStatus);
  const wanted = fact && supplies[fact.name];
  if (!fact || !isObject(wanted)) return;
  const ours = [...fieldsOf(fact.type)].map(([[name]]) => name!);
  for (const source of sources) {
    const status = { ...omit(isObject(source.status) ? source.status : {}, ours), ...wanted };
    if (!isEqual(status, source.status)) await client.replace({ ...source, status }, { fieldManager: FIELD_MANAGER });
  }
}
