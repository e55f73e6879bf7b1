/** Applies the objects whose failure holds nothing up. However many keep failing, they cost a pass few requests. */
import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import { isTransient } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { SECOND } from '../../kube/time.js';
import { identify, type Manifest } from '../../render/manifest.js';
import type { Context } from '../runtime/controller.js';
import { WatchSet } from '../runtime/watch-set.js';
import { attemptEach, byId, type Failure } from './attempts.js';

export const RETRY_OPTIONAL_MS = 10 * SECOND;

/** A round of retries ends after this many have failed again. The others come first in the next round. */
const MOST_FAILED_RETRIES = 16;

const namespaceRef = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', name });
const isUsable = ({ metadata }: KubeObject) => !metadata.deletionTimestamp;

export class OptionalObjects {
  readonly #namespaces: WatchSet<boolean>;
  #failed = new Map<string, { hash: string | undefined; at: number; failure: Failure }>();
  #nextRound = 0;

  constructor(
    private readonly context: Context,
    key: string,
    private readonly hashAnnotation: string,
  ) {
    this.#namespaces = new WatchSet(context, { metadataOnly: true, transform: isUsable }, ({ current, previous }) =>
      (current ?? false) === (previous ?? false) ? [] : [key],
    );
  }

  /** Whether some failed for a reason that no watch will report as fixed, so that they need a timed retry. */
  get needsRetry(): boolean {
    return this.#failed.size > 0;
  }

  /** `rendered` are the namespaces that were applied just before, which a watch may not have seen yet. */
  async apply(due: Manifest[], rendered: Set<string>, write: (object: Manifest) => Promise<void>): Promise<Failure[]> {
    const awaited = ({ metadata: { namespace } }: Manifest) =>
      namespace && !rendered.has(namespace) ? [namespaceRef(namespace)] : [];
    const unknown = await this.#namespaces.follow(due.flatMap(awaited));
    const [waiting, ready] = partition(
      due,
      (object) => !unknown && awaited(object).some((ref) => !this.#namespaces.get(ref)),
    );
    const missing = waiting.map((object): Failure => {
      const [ref] = awaited(object);
      const state = this.#namespaces.get(ref!) === undefined ? 'not found' : 'is being deleted';
      return { id: identify(object), message: `namespace "${ref!.name}" ${state}`, passing: false };
    });
    return [...missing, ...(await this.#attempt(ready, write))].sort(byId);
  }

  async #attempt(objects: Manifest[], write: (object: Manifest) => Promise<void>): Promise<Failure[]> {
    const now = this.context.clock.now();
    const hashes = new Map(objects.map((each) => [identify(each), each.metadata.annotations?.[this.hashAnnotation]]));
    const failed = new Map([...this.#failed].filter(([id, { hash }]) => hashes.has(id) && hashes.get(id) === hash));
    const [old, fresh] = partition(objects, (object) => failed.has(identify(object)));
    const retries = now < this.#nextRound ? [] : sortBy(old, (object) => failed.get(identify(object))!.at);
    if (retries.length > 0 || old.length === 0) this.#nextRound = now + RETRY_OPTIONAL_MS;

    // When a webhook is down each attempt takes seconds, so after one such failure the rest wait for the next round.
    let outage: Error | undefined;
    let failedRetries = 0;
    const failures = await attemptEach([...fresh, ...retries], identify, async (object) => {
      const isRetry = failed.has(identify(object));
      if (isRetry && (outage || failedRetries >= MOST_FAILED_RETRIES)) return;
      if (outage) throw outage;
      failed.delete(identify(object));
      await write(object).catch((error: Error) => {
        if (isTransient(error)) outage = error;
        if (isRetry) failedRetries++;
        throw error;
      });
    });
    for (const failure of failures) failed.set(failure.id, { hash: hashes.get(failure.id), at: now, failure });
    this.#failed = failed;
    return [...failed.values()].map(({ failure }) => failure);
  }
}
