/** The configs that were applied last, and how each came about. */
import type { KubeClient } from '../../kube/client.js';
import { CONFIG_MAP_BYTES, type OwnerReference, timestamp } from '../../kube/objects.js';
import type { Resource } from '../../language/program.js';
import { type ChangedField, changedFields } from '../../report/changed-fields.js';
import { editsBetween, equal } from '../../values/edits.js';
import type { JsonObject, Path } from '../../values/json.js';
import type { Context } from '../runtime/controller.js';
import { packedSize } from '../runtime/packed.js';
import { StoredDocument } from './document.js';

const KEPT = 20;
const MOST_CHANGES = 50;

interface Circumstance {
  /** The field manager that wrote what changed. */
  manager?: string;
  forced?: boolean;
  waived?: string[];
  /** The title of the rollout's step. */
  step?: string;
  rollback?: boolean;
}

export interface Revision extends Circumstance {
  revision: number;
  time: string;
  changes: ChangedField[];
  /** Left out of the oldest ones, when they would not all fit. */
  spec?: JsonObject;
}

export const readHistory = (client: KubeClient, namespace: string, profile: string) =>
  StoredDocument.read<Revision[]>(client, namespace, `netrule-history-${profile}`);

export class History {
  #latest?: JsonObject;

  constructor(
    private readonly context: Context,
    private readonly profile: string,
  ) {}

  /** Adds a revision unless the last one has this spec, so one that a crash left out is added by the next pass. */
  async note(
    resource: Resource,
    spec: JsonObject,
    circumstanceOf: (changed: Path[]) => Circumstance,
    owner: OwnerReference,
  ): Promise<void> {
    if (equal(spec, this.#latest)) return;
    const { client, namespace, clock } = this.context;
    const document = await readHistory(client, namespace, this.profile);
    const last = document.content?.at(-1);
    if (!equal(last?.spec, spec)) {
      const changes = last?.spec ? changedFields(resource, last.spec, spec).slice(0, MOST_CHANGES) : [];
      const how = circumstanceOf(editsBetween(last?.spec, spec, ['spec']).map(({ path }) => path));
      const added = { revision: (last?.revision ?? 0) + 1, time: timestamp(clock.now()), ...how, changes, spec };
      const revisions: Revision[] = [...(document.content ?? []), added].slice(-KEPT);
      for (const each of revisions) if (packedSize(revisions) > 0.9 * CONFIG_MAP_BYTES) delete each.spec;
      await document.write(revisions, owner);
    }
    this.#latest = spec;
  }
}
