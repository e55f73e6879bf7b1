/** Keeps a rollout's progress, and beside it what the way back needs even if that is deleted. */
import isEqual from 'lodash/isEqual.js';
import type { OwnerReference } from '../../kube/objects.js';
import type { Manifest } from '../../render/manifest.js';
import type { Context } from '../runtime/controller.js';
import { StoredDocument } from './document.js';
import { isActive, isMilestone, type Progress, readProgress, resumedFrom } from './progress.js';

interface LastGood {
  /** The objects that ran before the rollout. */
  objects?: Manifest[];
  milestone: Progress;
}

/** For one pass. */
export class RolloutStore {
  /** Undefined if this resource has had no rollout. */
  progress?: Progress;
  lastGood?: Manifest[];
  #second?: StoredDocument<LastGood>;

  private constructor(
    private readonly context: Context,
    private readonly profile: string,
    private readonly owner: OwnerReference,
    private readonly first: StoredDocument<Progress>,
  ) {}

  static async read(context: Context, profile: string, owner: OwnerReference): Promise<RolloutStore> {
    const first = await readProgress(context.client, context.namespace, profile);
    const store = new RolloutStore(context, profile, owner, first);
    store.progress = first.content?.owner === owner.uid ? first.content : undefined;
    if (store.progress?.state === 'done') return store;
    const { content } = await store.#readSecond();
    if (content?.milestone.owner !== owner.uid) return store;
    store.progress ??= resumedFrom(content.milestone);
    store.lastGood = content.objects;
    return store;
  }

  get annotations(): Record<string, string> {
    return this.first.annotations;
  }

  async write(progress: Progress): Promise<void> {
    const plain = JSON.parse(JSON.stringify(progress)) as Progress;
    if (isMilestone(this.progress, plain)) {
      const objects = plain.state === 'done' ? undefined : this.lastGood;
      await (await this.#readSecond()).write({ objects, milestone: plain }, this.owner);
    }
    if (!isEqual(plain, this.first.content))
      await this.first.write(plain, this.owner, { state: plain.state, message: isActive(plain) ? plain.message : '' });
    this.progress = plain;
  }

  async #readSecond(): Promise<StoredDocument<LastGood>> {
    const { client, namespace } = this.context;
    return (this.#second ??= await StoredDocument.read(client, namespace, `netrule-last-good-${this.profile}`));
  }
}
