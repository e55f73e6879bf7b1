/** RBAC rules, as a ClusterRole holds them. */
import groupBy from 'lodash/groupBy.js';

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

/** One rule for each set of resources that share their group, names and verbs. */
export function mergeRules(all: PolicyRule[]): PolicyRule[] {
  const grants = all.flatMap(({ apiGroups, resources, resourceNames, verbs }) =>
    apiGroups.flatMap((group) =>
      resources.flatMap((resource) => verbs.map((verb) => ({ group, resource, resourceNames, verb }))),
    ),
  );
  const broad = new Set(
    grants
      .filter(({ resourceNames }) => !resourceNames)
      .map(({ group, resource, verb }) => `${group} ${resource} ${verb}`),
  );
  const needed = grants.filter(
    ({ group, resource, verb, resourceNames }) => !resourceNames || !broad.has(`${group} ${resource} ${verb}`),
  );
  const perResource = Object.values(
    groupBy(needed, ({ group, resource, resourceNames }) => [group, resource, resourceNames].join()),
  ).map((same) => ({
    ...same[0]!,
    verbs: [...new Set(same.map(({ verb }) => verb))].sort(),
  }));
  return Object.entries(
    groupBy(
      perResource,
      ({ group, resourceNames, verbs }) => `${group} ${resourceNames?.join() ?? ''} ${verbs.join()}`,
    ),
  )
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, same]) => {
      const { group, resourceNames, verbs } = same[0]!;
      return {
        apiGroups: [group],
        resources: same.map(({ resource }) => resource).sort(),
        ...(resourceNames && { resourceNames }),
        verbs,
      };
    });
}

/** A role, and its binding to netrule's ServiceAccount in this namespace. */
export function granted(name: string, namespace: string, kind: 'Role' | 'ClusterRole', rules: PolicyRule[]): object[] {
  const apiGroup = 'rbac.authorization.k8s.io';
  const head = { apiVersion: `${apiGroup}/v1`, metadata: kind === 'Role' ? { name, namespace } : { name } };
  const subjects = [{ kind: 'ServiceAccount', name: 'netrule', namespace }];
  return [
    { ...head, kind, rules },
    { ...head, kind: `${kind}Binding`, roleRef: { apiGroup, kind, name }, subjects },
  ];
}
