/** What the config controllers have settled, for the controllers that build on it: status and the rest. */
import isEqual from 'lodash/isEqual.js';
import type { Rules } from '../../engine/rules.js';
import type { Ref } from '../../kube/objects.js';
import type { Cancel } from '../../kube/time.js';
import { PackLoader } from '../facts/packs.js';

export interface AppliedState {
  record: Ref;
  /** The generation that status may now speak of. */
  judged?: number;
  /** Undefined until a config has been rendered. */
  deployed?: Deployed;
}

export interface Deployed {
  /** The generation whose objects were all applied, if the latest pass got that far. */
  generation?: number;
  objects: Ref[];
  /** The workloads that status follows, by id. */
  workloads: string[];
  containers: { parentKind: string; parentName: string; name: string; image: string }[];
  /** What the rules have to say about the rollout. */
  note?: string;
}

export class AppliedStateStore {
  readonly packs: PackLoader;
  readonly #states = new Map<string, AppliedState>();
  readonly #listeners = new Set<() => void>();

  constructor(readonly builtIn: Rules) {
    this.packs = new PackLoader(builtIn);
  }

  /** The newest rules that loaded, packs included. */
  get rules(): Rules {
    return this.packs.rules;
  }

  /** Undefined until the resource's controller has made its first pass. */
  get(resource: string): AppliedState | undefined {
    return this.#states.get(resource);
  }

  set(resource: string, state: AppliedState): void {
    const old = this.#states.get(resource);
    this.#states.set(resource, state);
    if (!isEqual(old, state)) for (const listener of this.#listeners) listener();
  }

  /** Whether one of the resources renders this object. */
  deploys(ref: Ref): boolean {
    return [...this.#states.values()].some(({ deployed }) => deployed?.objects.some((each) => isEqual(each, ref)));
  }

  /** A new leader knows nothing yet of what happened while it stood by. */
  forget(resource: string): void {
    this.#states.delete(resource);
  }

  /** The listener hears of each change until it is cancelled, or `signal` aborts. */
  subscribe(listener: () => void, signal?: AbortSignal): Cancel {
    const cancel = () => void this.#listeners.delete(listener);
    this.#listeners.add(listener);
    signal?.addEventListener('abort', cancel);
    return cancel;
  }
}
