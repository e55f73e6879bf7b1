/** `--cluster`: the live configs, records, facts and rule packs, read as the operator reads them. Nothing is written. */
import isEmpty from 'lodash/isEmpty.js';
import pick from 'lodash/pick.js';
import pickBy from 'lodash/pickBy.js';
import { stringify } from 'yaml';
import type { ClusterState } from '../change/cluster.js';
import { metadataOf, type KnownObject } from '../change/identity.js';
import { ROLLOUT_ANNOTATION } from '../change/staging.js';
import { WAIVE_ANNOTATION } from '../change/waivers.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import type { Config } from '../input/configs.js';
import { parseDocuments } from '../input/documents.js';
import { type KubeClient, READ_ONLY } from '../kube/client.js';
import { keyOf, type Metadata } from '../kube/objects.js';
import { readGuarded } from '../operator/guard/guarded-objects.js';
import { missingPacks } from '../operator/manage/pack-keeper.js';
import { exists, stateOf, judgeStored, readManaged } from '../operator/manage/stored.js';
import type { Installation } from '../operator/runtime/installation.js';
import type { Environment } from '../render/render-deploys.js';
import { printable } from '../values/display.js';
import { withCluster } from './connection.js';
import { stderr } from './output.js';

export interface Snapshot {
  rules: Rules;
  environment: Environment;
  state: ClusterState;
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
  const { rules, resources } = await readManaged(client, installation, extra);
  const [fault] = resources.flatMap(({ stored: { records } }) => records.stateFault ?? records.recordFault ?? []);
  if (fault) throw new Error(printable(fault));

  const [missing] = resources.flatMap(({ stored }) => missingPacks(rules, stored));
  if (missing) throw new Error(printable(`the cluster's config needs the rule pack ${missing}, which is missing`));

  const guarded = await readGuarded(client, rules);
  for (const resource of guarded.forbidden) stderr.write(`not judged: you may not list ${nameOf(rules, resource)}\n`);
  const others = guarded.objects.map((value) => ({ resource: rules.resourceOf(value)!, value }));
  const { records, ownFacts } = stateOf(rules, resources);
  const { live } = stateOf(
    rules,
    resources.filter(({ stored }) => exists(stored)),
  );
  // A file may change what a source supplies, and the record was applied with what the live one does.
  const appliedWith = new Map(
    resources.map(({ stored, facts }) => [stored.profile.resource, judgeStored(rules, stored, facts).known]),
  );
  const state = {
    ownFacts,
    facts: resources[0]!.facts,
    live: [...live, ...others].map((object) => configOf(rules, object)),
    records: records.map((record) => ({ ...record, facts: appliedWith.get(record.resource.name) })),
  };
  return { rules, environment: installation.env, state };
}

/** A live object is written out and read back, so that a finding has a line to underline. */
function configOf(rules: Rules, object: KnownObject): Config {
  const { resource, value } = object;
  const { name, namespace, labels, annotations } = metadataOf(object) as Pick<
    Metadata,
    'name' | 'namespace' | 'labels' | 'annotations'
  >;
  const { root = 'spec', guarded, kind } = resource;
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
  return { ...parseDocuments(file, stringify(shown, { version: '1.1', lineWidth: 0 }))[0]!, resource };
}
