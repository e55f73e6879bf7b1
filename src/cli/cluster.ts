/** `--cluster`: the live configs, records, facts and rule packs, read as the operator reads them. Nothing is written. */
import { stringify } from 'yaml';
import { factsOf, readObserved } from '../operator/facts/observed.js';
import { PROFILES } from '../operator/manage/profiles.js';
import { installationOf } from '../operator/runtime/installation.js';
import { loadWithPacks, readStored, type Snapshot, snapshotOf } from '../operator/manage/stored.js';
import type { Rules } from '../engine/rules.js';
import { printable } from '../values/display.js';
import { type AppliedRecord, type Config } from '../input/configs.js';
import { nameOf } from '../engine/resources.js';
import { parseDocuments } from '../input/documents.js';
import type { Inputs } from '../change/group.js';
import { connect, READ_ONLY } from '../kube/client.js';
import { keyOf, type KubeObject } from '../kube/objects.js';

export async function readCluster(extra?: readonly string[]): Promise<{ rules: Rules } & Omit<Inputs, 'configs'>> {
  const connection = await connect();
  try {
    const client = connection.with({ gate: READ_ONLY, attempts: 2 });
    const installation = installationOf(process.env);
    const observations = await Promise.all(PROFILES.map((profile) => readObserved(client, profile, installation)));
    const rules = await loadWithPacks(observations[0]!.packs, extra);
    const snapshots = await Promise.all(
      PROFILES.map(async (profile, at) => {
        const stored = await readStored(client, rules, profile, installation);
        return snapshotOf(rules, profile, stored, factsOf(observations[at]!, installation, client.server));
      }),
    );
    const objects = snapshots.flatMap(({ object, sources }) => [object ?? [], ...sources.map((each) => each.object)]);
    return {
      rules,
      live: objects.flat().map((object) => configOf(rules, object)),
      records: snapshots.flatMap(recordOf),
      observed: Object.fromEntries(snapshots.map(({ resource, facts }) => [resource.name, facts])),
    };
  } finally {
    connection.close();
  }
}

/** A live object is written out and read back, so that a finding has a line to underline. */
function configOf(rules: Rules, { apiVersion, kind, metadata: { name }, spec }: KubeObject): Config {
  const object = { apiVersion, kind, metadata: { name }, spec };
  const resource = rules.resourceOf(object)!;
  const file = `${nameOf(rules, resource).toLowerCase()}/${name}`;
  return { ...parseDocuments(file, stringify(object, { version: '1.1', lineWidth: 0 }))[0]!, resource };
}

function recordOf({ resource, records, facts }: Snapshot): AppliedRecord[] {
  const fault = records.stateFault ?? records.recordFault;
  if (fault) throw new Error(printable(fault));
  const { previous: spec, forced, recordRef } = records;
  return spec ? [{ resource, file: `ConfigMap ${keyOf(recordRef)}`, spec, facts, forced }] : [];
}
