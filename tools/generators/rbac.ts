/** The operator's rights: what its controllers ask for, what it takes to manage each rendered kind, and what it grants. */
import groupBy from 'lodash/groupBy.js';
import { allControllers } from '../../src/operator/controllers.js';
import { isPermanent } from '../../src/change/prune.js';
import { probeDecision } from '../../src/operator/facts/host-mtu.js';
import type { PolicyRule } from '../../src/operator/runtime/controller.js';
import { RUNTIME_RULES } from '../../src/operator/runtime/run-controllers.js';
import { evaluate } from '../../src/engine/evaluate.js';
import type { Manifest } from '../../src/render/manifest.js';
import { renderDeploys } from '../../src/render/render-deploys.js';
import { groupOf } from '../../src/values/api-version.js';
import { getPath } from '../../src/values/json.js';
import { configOf, IMAGES, OPENSHIFT, rules, type Variant, VARIANTS } from '../../test/support/variants.js';

/** Every object of every variant and sample, on both kinds of cluster. It is an error for a component to be in none. */
function everyObject(samples: Manifest[]): Manifest[] {
  const decisions = [...VARIANTS, ...samples.map((base): Variant => ({ name: 'sample', base }))].flatMap((variant) =>
    [{}, OPENSHIFT].map((facts) =>
      evaluate(rules, { config: configOf(variant), facts: { ...facts, ...variant.facts } }),
    ),
  );
  const rendered = [...decisions, probeDecision(rules, 'any', {})]
    .filter(({ verdict }) => verdict === 'accepted')
    .flatMap((decision) => renderDeploys(rules, decision, IMAGES));
  const folders = new Set(rendered.map(({ deploy }) => deploy.folder));
  const missed = rules.program.resources
    .flatMap(({ record, deploys }) => (record ? deploys : []))
    .find(({ folder }) => !folders.has(folder));
  if (missed) throw new Error(`no config in test/support/variants/ deploys ${missed.folder}, so its RBAC is unknown`);
  return rendered.map(({ object }) => object);
}

function pluralOf(kind: string, objects: Manifest[]): string {
  const crd = objects.find((object) => getPath(object, ['spec', 'names', 'kind']) === kind);
  if (crd) return getPath(crd, ['spec', 'names', 'plural']) as string;
  const name = kind.toLowerCase();
  return name.endsWith('s') ? name : `${name.replace(/y$/, 'ie')}s`;
}

/** One rule for each set of resources that share their group, names and verbs. */
function merged(all: PolicyRule[]): PolicyRule[] {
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

export function operatorRules(samples: Manifest[]): PolicyRule[] {
  const objects = everyObject(samples);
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
  return merged([
    ...RUNTIME_RULES,
    ...allControllers(rules).flatMap((controller) => controller.rules),
    ...managing,
    ...granted,
    ...binding,
  ]);
}
