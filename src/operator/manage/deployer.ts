/** Applies a resource's objects, writing only those that differ, and prunes those that it no longer has. */
import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import type { KubeClient } from '../../kube/client.js';
import { type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { pause, SECOND } from '../../kube/time.js';
import { versionOf } from '../../kube/shared-caches.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import { identify, type Manifest, phaseOf } from '../../render/manifest.js';
import { getPath } from '../../values/json.js';
import type { Context } from '../runtime/controller.js';
import { LiveObjects } from './live-objects.js';
import { besideController, hashAnnotation, isMarked, isSomeoneElses, isSomeoneElsesCrd } from './manifests.js';
import { idOf, isPermanent } from '../../change/prune.js';
import { ALL_CRDS } from '../facts/observed.js';
import {
  hasCode,
  isTransient,
  messageOf,
  NotServedError,
  unlessUnserved,
  WriteRefusedError,
} from '../../kube/errors.js';
import type { Profile } from './profiles.js';

const AT_ONCE = 8;
export const RETRY_OPTIONAL_MS = 10 * SECOND;

export interface Failure {
  id: string;
  message: string;
  /** Whether it may pass by itself. */
  passing: boolean;
}

export interface ApplyResult {
  /** Those that fail the pass. */
  failures: Failure[];
  /** Those of objects marked optional, which hold nothing up. */
  pending: Failure[];
  /** Whether another pass is due even if nothing is heard. */
  again: boolean;
}

/** Works through the items a few at a time, and returns those that failed. */
async function attemptEach<T>(
  items: T[],
  identity: (item: T) => string,
  work: (item: T) => Promise<unknown>,
): Promise<Failure[]> {
  const failures: Failure[] = [];
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) {
      try {
        await work(item);
      } catch (error) {
        if (error instanceof WriteRefusedError) throw error;
        const message = hasCode(error, 400, 403, 404, 422) ? (error.status.message ?? error.message) : messageOf(error);
        failures.push({ id: identity(item), message, passing: isTransient(error) || error instanceof NotServedError });
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return failures.sort((a, b) => (a.id < b.id ? -1 : 1));
}

export class Deployer {
  readonly #live: LiveObjects;
  readonly #crds: WatchCache<string>;
  /** Optional objects that failed lately, which are not tried on every pass. */
  readonly #resting = new Map<string, { hash: string | undefined; until: number; failure: Failure }>();
  #namespaces?: WatchCache<string>;

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
    private readonly key: string,
  ) {
    this.#live = new LiveObjects(context, key, hashAnnotation(profile));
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
    const defined = new Set(
      objects
        .filter(({ kind }) => kind === 'CustomResourceDefinition')
        .map((crd) => getPath(crd, ['spec', 'names', 'kind'])),
    );
    const write = (client: KubeClient) => (object: Manifest) => this.#write(client, object, defined.has(object.kind));

    const failures: Failure[] = [];
    for (const phase of Object.values(groupBy(needed, phaseOf)))
      failures.push(...(await attemptEach(phase, identify, write(this.context.client))));
    const late = await this.#applyOptional(
      optional,
      write(this.context.client.with({ attempts: 1, timeoutMs: 5 * SECOND })),
    );
    const ignored = new Set(optional.filter((object) => isMarked(object, 'ignoreErrors')).map(identify));
    for (const { id, message } of late)
      if (ignored.has(id)) this.context.log.debug({ id, error: message }, 'not applied yet');
    const caughtUp = await this.#live.catchUp();
    return { failures, pending: late.filter(({ id }) => !ignored.has(id)), again: !caughtUp || late.length > 0 };
  }

  #isSettled(object: Manifest): boolean {
    if (isMarked(object, 'createWait')) return true;
    const live = this.#live.get(object);
    // A CRD that is there without our label is someone else's.
    if (!live) return object.kind === 'CustomResourceDefinition' && this.#crds.get(object.metadata.name) !== undefined;
    return isMarked(object, 'createOnly') || isSomeoneElsesCrd(live) || this.#live.isCurrent(object);
  }

  async #write(client: KubeClient, object: Manifest, isOurKind: boolean): Promise<void> {
    const { fieldManager, predecessor } = this.profile;
    const known = this.#live.get(object);
    const mayBeOthers =
      object.kind === 'CustomResourceDefinition' || isMarked(object, 'createOnly') || isMarked(object, 'optional');
    // What has no label of ours is not in the watches, but may be there all the same.
    if (!known && (predecessor || mayBeOthers)) {
      const live = await unlessUnserved(client.get(refOf(object)));
      if (live && (isMarked(object, 'createOnly') || isSomeoneElsesCrd(live))) return;
      if (live && isMarked(object, 'optional') && isSomeoneElses(live, object)) {
        throw new Error('it already exists and is not netrule’s; delete it, or use another name');
      }
      if (live && !isPermanent(live)) await this.#inheritFields(live);
    }
    for (let attempt = 1; ; attempt++) {
      try {
        return this.#live.wrote(await client.apply(besideController(object, known), { fieldManager, force: true }));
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

  async #applyOptional(objects: Manifest[], write: (object: Manifest) => Promise<void>): Promise<Failure[]> {
    const now = this.context.clock.now();
    const hashOf = (object: Manifest) => object.metadata.annotations?.[hashAnnotation(this.profile)];
    const [resting, due] = partition(objects, (object) => {
      const rest = this.#resting.get(identify(object));
      return rest !== undefined && rest.until > now && rest.hash === hashOf(object);
    });
    const kept = resting.map((object) => [identify(object), this.#resting.get(identify(object))!] as const);
    // When a webhook is down each attempt takes seconds, so after one such failure the rest wait for the next round.
    let outage: Error | undefined;
    const failures = await attemptEach(due, identify, async (object) => {
      if (outage) throw outage;
      await write(object).catch((error: Error) => {
        if (isTransient(error)) outage = error;
        throw error;
      });
    });
    const hashes = new Map(due.map((object) => [identify(object), hashOf(object)]));
    this.#resting.clear();
    for (const [id, rest] of kept) this.#resting.set(id, rest);
    for (const failure of failures)
      this.#resting.set(failure.id, { hash: hashes.get(failure.id), until: now + RETRY_OPTIONAL_MS, failure });
    const all = [...this.#resting.values()].map(({ failure }) => failure).sort((a, b) => (a.id < b.id ? -1 : 1));
    this.#watchNamespaces(all.length > 0);
    return all;
  }

  /** A missing namespace is the usual cause, so a new one is a reason to try again at once. */
  #watchNamespaces(wanted: boolean): void {
    if (wanted) {
      this.#namespaces ??= this.context.watch(
        { apiVersion: 'v1', kind: 'Namespace', metadataOnly: true, transform: versionOf },
        () => {
          for (const rest of this.#resting.values()) rest.until = 0;
          return [this.key];
        },
      );
    } else if (this.#namespaces) {
      this.context.unwatch(this.#namespaces);
      this.#namespaces = undefined;
    }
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
        if (
          !ours ||
          !metadata.ownerReferences?.some(({ kind, name }) => kind === owner.kind && name === owner.metadata.name)
        )
          return;
        await client.delete(ref, { uid: metadata.uid });
        log.info({ id: idOf(ref) }, 'pruned');
      };
      failures.push(...(await attemptEach(phase, idOf, remove)));
    }
    return failures;
  }
}
