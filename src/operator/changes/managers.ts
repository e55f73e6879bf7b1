import { hasCode } from '../../kube/errors.js';
import type { KubeClient } from '../../kube/client.js';
import { lastManagers, type Ref } from '../../kube/objects.js';
import { getPath, type Path } from '../../values/json.js';

/**
 * Who last wrote these fields, and when, if that was after `since`. Kubernetes keeps no manager for a field that was
 * removed or lies inside a string or a list, so then it is the manager of the nearest field above.
 */
export async function managerOf(
  client: KubeClient,
  { name, ...kind }: Ref,
  paths: Path[],
  since: number,
): Promise<{ manager: string; at: number } | undefined> {
  // A list, because the guard may not get the objects that it watches.
  const selection = { ...kind, fieldSelector: `metadata.name=${name}`, metadataOnly: true };
  const [object] = await client.list(selection).catch((error: unknown) => {
    if (hasCode(error, 400, 403, 404)) return [];
    throw error;
  });
  const managedFields = (object?.metadata.managedFields ?? []).filter(
    ({ time = '', subresource }) => Date.parse(time) >= since && !subresource,
  );
  const isOwned = (path: Path) =>
    managedFields.some(({ fieldsV1 }) =>
      getPath(
        fieldsV1,
        path.map((key) => `f:${key}`),
      ),
    );
  const nearest = (path: Path): Path => (path.length <= 1 || isOwned(path) ? path : nearest(path.slice(0, -1)));
  const managers = object ? lastManagers({ ...object, metadata: { name, managedFields } }, paths.map(nearest)) : [];
  const time = managedFields.find(({ manager }) => manager === managers[0])?.time;
  return time === undefined ? undefined : { manager: managers.join(' or '), at: Date.parse(time) };
}
