/** Applies a resource's objects, writing only those that differ, and prunes those that it no longer has. */
import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import { idOf, isPermanent } from '../../change/prune.js';
import type { Drift } from '../../kube/applier.js';
import type { KubeClient } from '../../kube/client.js';
import { NotServedError, unlessUnserved } from '../../kube/errors.js';
import { type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { pause, SECOND } from '../../kube/time.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import { identify, type Manifest, phaseOf } from '../../render/manifest.js';
import { getPath } from '../../values/json.js';
import { ALL_CRDS } from '../facts/observed.js';
import type { Context } from '../runtime/controller.js';
import { attemptEach, type Failure } from './attempts.js';
import { isKeeper } from './keeper.js';
import { LiveObjects } from './live-objects.js';
import { besideController, hashAnnotation, isMarked, isSomeoneElses, isSomeoneElsesCrd } from './manifests.js';
import { OptionalObjects } from './optional-objects.js';
import type { Profile } from './profiles.js';

export interface Repair extends Drift {
  id: string;
}

export interface ApplyResult {
  /** Those that fail the pass. */
  failures: Failure[];
  /** Those of objects marked optional, which hold nothing up. */
  pending: Failure[];
  /** The edits and deletions by others that were undone. */
  repairs: Repair[];
  /** Whether another pass is due even if nothing is heard. */
  again: boolean;
}

export class Deployer {
  readonly #live: LiveObjects;
  readonly #optional: OptionalObjects;
  readonly #crds: WatchCache<string>;

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
    key: string,
  ) {
    this.#live = new LiveObjects(context, key, hashAnnotation(profile));
    this.#optional = new OptionalObjects(context, key, hashAnnotation(profile));
    this.#crds = context.watch(ALL_CRDS, key);
  }

  /** One failure does not stop the rest. */
  async apply(objects: Manifest[]): Promise<ApplyResult> {
    await this.#live.follow(objects);
    const due = objects.filter((object) => !this.#isSettled(object));
    const [optional, needed] = partition(
      due,
      (object) => isMarked(object, 'optional') || isMarked(object, 'ignoreErrors'),
    );
    const ofKind = (kind: string) => objects.filter((object) => object.kind === kind);
    const defined = new Set(ofKind('CustomResourceDefinition').map((crd) => getPath(crd, ['spec', 'names', 'kind'])));
    const repairs: Repair[] = [];
    const write = (client: KubeClient) => async (object: Manifest) => {
      const drift = await this.#write(client, object, defined.has(object.kind));
      if (drift) repairs.push({ id: identify(object), ...drift });
    };

    const failures: Failure[] = [];
    for (const phase of Object.values(groupBy(needed, phaseOf)))
      failures.push(...(await attemptEach(phase, identify, write(this.context.client))));
    const late = await this.#optional.apply(
      optional,
      new Set(ofKind('Namespace').map(({ metadata }) => metadata.name)),
      write(this.context.client.with({ attempts: 1, timeoutMs: 5 * SECOND })),
    );
    const ignored = new Set(optional.filter((object) => isMarked(object, 'ignoreErrors')).map(identify));
    for (const { id, message } of late)
      if (ignored.has(id)) this.context.log.debug({ id, error: message }, 'not applied yet');
    const again = !(await this.#live.catchUp()) || this.#optional.needsRetry;
    return { failures, pending: late.filter(({ id }) => !ignored.has(id)), repairs, again };
  }

  #isSettled(object: Manifest): boolean {
    if (isMarked(object, 'createWait')) return true;
    const live = this.#live.get(object);
    // A CRD that is there without our label is someone else's.
    if (!live) return object.kind === 'CustomResourceDefinition' && this.#crds.get(object.metadata.name) !== undefined;
    return isMarked(object, 'createOnly') || isSomeoneElsesCrd(live) || this.#live.isCurrent(object);
  }

  /** Returns what it undid of someone else's doing. */
  async #write(client: KubeClient, object: Manifest, isOurKind: boolean): Promise<Drift | undefined> {
    const watched = this.#live.get(object);
    const mayBeTheirs =
      this.profile.predecessor ||
      object.kind === 'CustomResourceDefinition' ||
      isMarked(object, 'createOnly') ||
      isMarked(object, 'optional');
    // The watches miss an object without netrule's label, but it may still exist.
    const live =
      watched ??
      (mayBeTheirs || this.#live.wasLost(object) ? await unlessUnserved(client.get(refOf(object))) : undefined);
    if (live && (isMarked(object, 'createOnly') || isSomeoneElsesCrd(live))) return undefined;
    const isApplied = watched?.metadata.annotations?.[hashAnnotation(this.profile)] !== undefined;
    if (live && isMarked(object, 'optional') && !isApplied && isSomeoneElses(live, object))
      throw new Error('it already exists and is not netrule’s; delete it, or use another name');
    if (live && !watched && !isPermanent(live)) await this.#inheritFields(live);

    const stored = await this.#send(client, besideController(object, watched), isOurKind);
    const drift = this.#live.wrote(live, object, stored);
    if (!drift && stored.metadata.resourceVersion !== live?.metadata.resourceVersion)
      this.context.log.info({ id: identify(object) }, 'applied');
    return drift;
  }

  async #send(client: KubeClient, object: KubeObject, isOurKind: boolean): Promise<KubeObject> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await client.apply(object, { fieldManager: this.profile.fieldManager, force: true });
      } catch (error) {
        // A CRD that has just been made takes a moment to be served.
        if (!(error instanceof NotServedError) || !isOurKind || attempt === 10) throw error;
        await pause(10 * 1.6 ** attempt, this.context.signal);
      }
    }
  }

  async #inheritFields(live: KubeObject): Promise<void> {
    const { fieldManager, predecessor } = this.profile;
    const { managedFields = [], resourceVersion } = live.metadata;
    const theirs = managedFields.find(
      ({ manager, operation, subresource }) => manager === predecessor && operation === 'Update' && !subresource,
    );
    if (!theirs) return;
    const others = managedFields.filter((entry) => entry !== theirs && entry.manager !== fieldManager);
    const metadata = {
      resourceVersion,
      managedFields: [...others, { ...theirs, manager: fieldManager, operation: 'Apply' }],
    };
    await this.context.client.patch(refOf(live), { metadata });
  }

  /** Deletes each that is still ours. Whatever has been replaced, or taken over by the other resource, is left alone. */
  async prune(refs: Ref[], owner: KubeObject): Promise<Failure[]> {
    const { client, log } = this.context;
    const failures: Failure[] = [];
    const phases = Object.values(
      groupBy(
        refs.filter((ref) => !isPermanent(ref)),
        phaseOf,
      ),
    );
    for (const phase of phases.reverse()) {
      const remove = async (ref: Ref) => {
        const { metadata } = (await unlessUnserved(client.get(ref))) ?? {};
        const ours = metadata?.annotations?.[hashAnnotation(this.profile)] !== undefined;
        const owners = metadata?.ownerReferences ?? [];
        const isOwned = owners.some(({ kind, name }) => kind === owner.kind && name === owner.metadata.name);
        // An object that outlived an earlier resource of this name has only its second owner left.
        if (!ours || !(isOwned || (owners.length > 0 && owners.every(isKeeper)))) return;
        await client.delete(ref, { uid: metadata.uid });
        log.info({ id: idOf(ref) }, 'pruned');
      };
      failures.push(...(await attemptEach(phase, idOf, remove)));
    }
    return failures;
  }
}
