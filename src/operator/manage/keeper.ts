/**
 * Keeps a running network from the garbage collector. That deletes an object only when all its owners have gone, so each
 * gets a second owner that cannot be deleted. No admission policy could do this: uninstalling deletes those too.
 */
import { PROTECT_ANNOTATION } from '../../admission/deletion.js';
import type { KubeClient } from '../../kube/client.js';
import type { KubeObject, OwnerReference } from '../../kube/objects.js';
import type { Profile } from './profiles.js';

const KEEPER = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system' };

export const isKeeper = ({ kind, name }: OwnerReference): boolean => kind === KEEPER.kind && name === KEEPER.name;

export class Keeper {
  #uid?: string;

  constructor(
    private readonly client: KubeClient,
    private readonly profile: Profile,
  ) {}

  /** Undefined if this resource's objects are to be deleted with it. */
  async of({ metadata }: KubeObject): Promise<OwnerReference | undefined> {
    if (!this.profile.outlivesDeletion || metadata.annotations?.[PROTECT_ANNOTATION] === 'false') return undefined;
    this.#uid ??= (await this.client.get(KEEPER))?.metadata.uid;
    return this.#uid === undefined ? undefined : { ...KEEPER, uid: this.#uid };
  }
}
