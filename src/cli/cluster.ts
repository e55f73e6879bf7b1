/** `--cluster`: the live configs, records, facts and rule packs, read as the operator reads them. Nothing is written. */
import { stringify } from 'yaml';
import type { Inputs } from '../change/group.js';
import { metadataOf, type KnownObject } from '../change/identity.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import type { Config } from '../input/configs.js';
import { parseDocuments } from '../input/documents.js';
import { READ_ONLY } from '../kube/client.js';
import { exists, inputsOf, judgeStored, readManaged } from '../operator/manage/stored.js';
import type { Environment } from '../render/render-deploys.js';
import { printable } from '../values/display.js';
import { withCluster } from './connection.js';

type ClusterState = { rules: Rules; environment: Environment } & Omit<Inputs, 'configs'>;

export function readCluster(options: { context?: string; rules?: readonly string[] }): Promise<ClusterState> {
  return withCluster(options, async (connection, installation) => {
    const client = connection.with({ gate: READ_ONLY, attempts: 2 });
    const { rules, resources } = await readManaged(client, installation, options.rules);
    const [fault] = resources.flatMap(({ stored: { records } }) => records.stateFault ?? records.recordFault ?? []);
    if (fault) throw new Error(printable(fault));

    const { records, observed } = inputsOf(rules, resources);
    const { live } = inputsOf(
      rules,
      resources.filter(({ stored }) => exists(stored)),
    );
    // A file may change what a source supplies, and the record was applied with what the live one does.
    const appliedWith = new Map(
      resources.map(({ stored, facts }) => [stored.profile.resource, judgeStored(rules, stored, facts).known]),
    );
    return {
      rules,
      observed,
      environment: installation.env,
      live: live.map((object) => configOf(rules, object)),
      records: records.map((record) => ({ ...record, facts: appliedWith.get(record.resource.name) })),
    };
  });
}

/** A live object is written out and read back, so that a finding has a line to underline. */
function configOf(rules: Rules, object: KnownObject): Config {
  const { resource, value } = object;
  const { name } = metadataOf(object) as { name: string };
  const shown = { apiVersion: value.apiVersion, kind: value.kind, metadata: { name }, spec: value.spec };
  const file = `${nameOf(rules, resource).toLowerCase()}/${name}`;
  return { ...parseDocuments(file, stringify(shown, { version: '1.1', lineWidth: 0 }))[0]!, resource };
}
