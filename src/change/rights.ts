/** The rights that it takes to apply, watch and prune objects. */
import { apiVersionsOf } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { Manifest } from '../render/manifest.js';
import { groupOf, guessPlural } from '../values/api-version.js';
import { getPath } from '../values/json.js';
import type { PolicyRule } from '../values/rbac.js';
import { isPermanent } from './prune.js';

function pluralOf(kind: string, objects: Manifest[]): string {
  const crd = objects.find((object) => getPath(object, ['spec', 'names', 'kind']) === kind);
  return crd ? (getPath(crd, ['spec', 'names', 'plural']) as string) : guessPlural(kind);
}

export function rightsFor(objects: Manifest[]): PolicyRule[] {
  const managing = [...new Map(objects.map((object) => [`${object.apiVersion} ${object.kind}`, object])).values()].map(
    (object) => ({
      apiGroups: [groupOf(object.apiVersion)],
      resources: [pluralOf(object.kind, objects)],
      verbs: ['get', 'list', 'watch', 'create', 'patch', ...(isPermanent(object) ? [] : ['delete'])],
    }),
  );
  // Kubernetes lets an account grant only the rights that it holds. Holding them is narrower than `escalate`.
  const roles = objects.filter(({ kind }) => kind === 'Role' || kind === 'ClusterRole');
  const granted = roles.flatMap((role) => (role.rules ?? []) as unknown as PolicyRule[]);
  const binding = objects
    .flatMap(({ roleRef }) => (roleRef ? [roleRef as { kind: string; name: string }] : []))
    .filter(({ kind, name }) => !roles.some((role) => role.kind === kind && role.metadata.name === name))
    .map(({ kind, name }) => ({
      apiGroups: ['rbac.authorization.k8s.io'],
      resources: [`${kind.toLowerCase()}s`],
      resourceNames: [name],
      verbs: ['bind'],
    }));
  return [...managing, ...granted, ...binding];
}

/** A guarded kind is only ever read, and one that has a fixed name only by that name. */
export const rightsToWatch = (resource: Resource): PolicyRule[] => [
  {
    apiGroups: [...new Set(apiVersionsOf(resource).map(groupOf))],
    resources: [resource.plural],
    verbs: ['list', 'watch'],
    ...(resource.singleton && { resourceNames: [resource.singleton] }),
  },
];
