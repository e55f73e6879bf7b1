/** Watches objects by name, since anyone may put a label on one of their own. */
import groupBy from 'lodash/groupBy.js';
import isEqual from 'lodash/isEqual.js';
import uniq from 'lodash/uniq.js';
import type { Selection } from '../../kube/client.js';
import { keyOf, type KubeObject, type Ref } from '../../kube/objects.js';
import type { WatchCache, WatchSpec } from '../../kube/watch-cache.js';
import type { Context, Trigger } from './controller.js';

/** Each watch takes a connection, so a kind that is spread wider has one watch for the whole cluster. */
const MOST_NAMESPACES = 12;

const scopeOf = ({ apiVersion, kind }: Selection, namespace?: string) => `${apiVersion} ${kind} ${namespace ?? ''}`;

/** The narrowest selections that cover these objects: one for each kind and namespace. */
export function selectionsOf(refs: readonly Ref[]): Selection[] {
  return Object.values(groupBy(refs, (ref) => scopeOf(ref))).flatMap((ofKind) => {
    const groups = Object.values(groupBy(ofKind, 'namespace'));
    const spread = groups.length > MOST_NAMESPACES;
    return (spread ? [ofKind] : groups).map((group) => {
      const { apiVersion, kind, namespace, name } = group[0]!;
      const keys = uniq(group.map(keyOf)).sort();
      const only = keys.length === 1 ? { fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` } : { keys };
      return { apiVersion, kind, namespace: spread ? undefined : namespace, ...only };
    });
  });
}

export class WatchSet<Kept = KubeObject> {
  #watches = new Map<string, { selection: Selection; cache: WatchCache<Kept> }>();

  constructor(
    private readonly context: Context,
    private readonly options: Pick<WatchSpec<KubeObject, Kept>, 'labelSelector' | 'metadataOnly' | 'transform'>,
    private readonly trigger: Trigger<Kept>,
  ) {}

  /**
   * Watches exactly these objects. Returns once they have been listed, or with the reason why some could not be, and
   * so only seem absent. Calls must not overlap.
   */
  async follow(refs: readonly Ref[]): Promise<string | undefined> {
    const before = this.#watches;
    const watches = selectionsOf(refs).map((selection) => {
      const old = before.get(scopeOf(selection, selection.namespace));
      if (old && isEqual(old.selection, selection)) return old;
      return { selection, cache: this.context.watch({ ...selection, ...this.options }, this.trigger) };
    });
    const failures = await Promise.all(watches.map(({ cache }) => cache.firstAnswer()));
    // Only now, so that no change falls between an old watch and the one that replaces it.
    this.#watches = new Map(watches.map((watch) => [scopeOf(watch.selection, watch.selection.namespace), watch]));
    for (const old of before.values()) if (!watches.includes(old)) this.context.unwatch(old.cache);
    return failures.find(Boolean);
  }

  get(ref: Ref): Kept | undefined {
    const watch = this.#watches.get(scopeOf(ref, ref.namespace)) ?? this.#watches.get(scopeOf(ref));
    return watch?.cache.get(keyOf(ref));
  }

  values(): Kept[] {
    return [...this.#watches.values()].flatMap(({ cache }) => cache.values());
  }
}
