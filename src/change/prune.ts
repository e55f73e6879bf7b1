/** What may be deleted once it is no longer rendered. The operator, its dry run and `diff` all go by this. */
import partition from 'lodash/partition.js';
import { identify, type Manifest } from '../render/manifest.js';

interface ObjectName {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
}

export const idOf = ({ name, namespace, ...kind }: ObjectName): string =>
  identify({ ...kind, metadata: { name, namespace } });

/** Deleting one of these deletes other people's objects with it, so they get no owner and are never pruned. */
export const isPermanent = ({ kind }: { kind: string }): boolean =>
  kind === 'CustomResourceDefinition' || kind === 'Namespace';

const givesAccess = ({ apiVersion, kind }: ObjectName) => apiVersion.startsWith('rbac.') || kind === 'ServiceAccount';

/**
 * Sorts what was applied and is no longer rendered into what is `deleted`, and what is `left` in place for good.
 * Until an upgrade has rolled out, old pods need their roles and accounts, so those are in neither list.
 */
export function unrendered<T extends ObjectName>(
  inventory: readonly T[],
  rendered: readonly Manifest[],
  { upgrading = false } = {},
): { deleted: T[]; left: T[] } {
  const wanted = new Set(rendered.map(identify));
  const unwanted = inventory.filter((each) => !wanted.has(idOf(each)) && !(upgrading && givesAccess(each)));
  const [left, deleted] = partition(unwanted, isPermanent);
  return { deleted, left };
}
