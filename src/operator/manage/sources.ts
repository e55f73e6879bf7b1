/** The writes to and for a resource's sources: copying their fields down, and publishing status back up. */
import isEqual from 'lodash/isEqual.js';
import omit from 'lodash/omit.js';
import type { Finding } from '../../engine/decision.js';
import { newReading } from '../../engine/reading.js';
import type { Rules } from '../../engine/rules.js';
import { summarize } from '../../report/summary.js';
import type { KubeClient } from '../../kube/client.js';
import { type KubeObject, refOf } from '../../kube/objects.js';
import type { Resource } from '../../language/program.js';
import { fieldsOf } from '../../language/types.js';
import {
  formatPath,
  getPath,
  isObject,
  type Json,
  type JsonObject,
  parsePath,
  setPath,
  startsWith,
} from '../../values/json.js';
import { type Snapshot, type Source, specIn } from './stored.js';

export const FIELD_MANAGER = 'cluster-network-operator/clusterconfig';

/** `network.config cluster`, as kubectl takes it. */
export const titleOf = ({ kind, group, singleton }: Resource): string =>
  `${kind.toLowerCase()}.${group.split('.')[0]} ${singleton}`;

/** The fields of the live object that differ in meaning from its sources', as a merge patch of its spec. */
export function pendingCopies(rules: Rules, { resource, object, config, sources }: Snapshot): JsonObject | undefined {
  const live = rules.prepare(resource).read(specIn(object), newReading());
  const differing = sources
    .flatMap(({ copies }) => copies)
    .filter(({ to }) => !isEqual(getPath(live, to), getPath(config?.spec, to)));
  const patch: JsonObject = specIn(object).managementState ? {} : { managementState: 'Managed' };
  for (const { to } of differing) setPath(patch, to, getPath(config?.spec, to));
  return differing.length > 0 ? patch : undefined;
}

/** Returns the guarded resource as it then stands. */
export async function copyDown(client: KubeClient, rules: Rules, snapshot: Snapshot): Promise<KubeObject | undefined> {
  const { object, config } = snapshot;
  const spec = pendingCopies(rules, snapshot);
  if (!spec || !config) return object;
  const options = { fieldManager: FIELD_MANAGER };
  if (!object) return client.create({ ...config, spec }, options);
  return client.patch(refOf(object), { metadata: { resourceVersion: object.metadata.resourceVersion }, spec }, options);
}

/** A finding in one line that names the object to edit: for a copied field, that is the source. */
export function describeFinding(finding: Finding, resource: Resource, sources: Source[]): string {
  const path = parsePath(finding.path).slice(1);
  for (const source of sources) {
    const copy = source.copies.find(({ to }) => startsWith(path, to));
    if (copy)
      return `${titleOf(source.resource)}: ${summarize({ ...finding, path: formatPath(['spec', ...copy.from, ...path.slice(copy.to.length)]) })}`;
  }
  return `${titleOf(resource)}: ${summarize(finding)}`;
}

/** Replaces the fields of status that the fact `networkStatus` declares, and no others. The spec keeps its owners. */
export async function publishStatus(
  client: KubeClient,
  rules: Rules,
  { object }: Source,
  wanted: Json | undefined,
): Promise<void> {
  const fact = rules.program.facts.find(({ name }) => name === 'networkStatus');
  if (!fact || !isObject(wanted)) return;
  const ours = [...fieldsOf(fact.type)].map(([[name]]) => name!);
  const status = { ...omit(isObject(object.status) ? object.status : {}, ours), ...wanted };
  if (!isEqual(status, object.status)) await client.replace({ ...object, status }, { fieldManager: FIELD_MANAGER });
}
