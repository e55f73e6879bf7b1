/** `--cluster`: the live objects, baselines, facts and rule packs. Nothing is written. */
import isEmpty from 'lodash/isEmpty.js';

import pick from 'lodash/pick.js';
import pickBy from 'lodash/pickBy.js';
import { stringify } from 'yaml';
import { type KnownObject, metadataOf } from '../change/identity.js';
import { ROLLOUT_ANNOTATION } from '../change/staging.js';
import { WAIVE_ANNOTATION } from '../change/waivers.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import type { Config } from '../input/configs.js';
import { parseDocuments } from '../input/documents.js';
import { type KubeClient, READ_ONLY } from '../kube/client.js';
import { keyOf, type Metadata } from '../kube/objects.js';
import { readCluster as readOnce, type Reading } from '../operator/cluster/read-cluster.js';
import { missingPacks } from '../operator/manage/pack-keeper.js';
import { judgeStored } from '../operator/manage/stored.js';
import type { Installation } from '../operator/runtime/installation.js';
import type { Environment } from '../render/render-deploys.js';
import { printable } from '../values/display.js';
import { withCluster } from './connection.js';

export interface Snapshot extends Omit<Reading, 'managed'> {
  environment: Environment;
}

interface ClusterOptions {
  context?: string;
  rules?: readonly string[];
}

export const readCluster = (options: ClusterOptions): Promise<Snapshot> =>
  withCluster(options, (client, installation) => readState(client, installation, options.rules));

export async function readState(
  connection: KubeClient,
  installation: Installation,
  extra?: readonly string[],
): Promise<Snapshot> {
  const client = connection.with({ gate: READ_ONLY, attempts: 2 });
  const { rules, state, managed, forbidden } = await readOnce(client, installation, extra);
  const [fault] = managed.flatMap(({ stored: { records } }) => records.stateFault ?? records.recordFault ?? []);
  if (fault) throw new Error(printable(fault));

  const [missing] = managed.flatMap(({ stored }) => missingPacks(rules, stored));
  if (missing) throw new Error(printable(`the cluster's config needs the rule pack ${missing}, which is missing`));

  // A file can change the facts that a resource supplies. The record was applied with the live resource's facts.
  const records = state.records?.map((record) => {
    const { stored, facts } = managed.find((each) => each.stored.profile.resource === record.resource.name)!;
    return { ...record, facts: judgeStored(rules, stored, facts).known };
  });
  const live = state.live?.map((object) => (object.resource.readOnly ? object : configOf(rules, object)));
  return { rules, forbidden, environment: installation.env, state: { ...state, live, records } };
}

/** A live object is written out and read back, so that a finding has a line to underline. */
function configOf(rules: Rules, object: KnownObject): Config {
  const { resource, value } = object;
  const { name, namespace, labels, annotations } = metadataOf(object) as unknown as Metadata;
  const { root = 'spec', kind, guarded } = resource;
  const metadata = guarded
    ? { name, namespace, labels, annotations }
    : { name, annotations: pick(annotations, [WAIVE_ANNOTATION, ROLLOUT_ANNOTATION]) };
  const shown = {
    apiVersion: value.apiVersion,
    kind,
    metadata: pickBy(metadata, (each) => !isEmpty(each)),
    [root]: value[root],
  };
  const file = guarded
    ? `${kind.toLowerCase()}/${keyOf({ namespace, name })}`
    : `${nameOf(rules, resource).toLowerCase()}/${name}`;
  return {
    ...parseDocuments(file, stringify(shown, { version: '1.1', lineWidth: 0 }))[0]!,
    resource,
    value: guarded ? value : shown,
  };
}
