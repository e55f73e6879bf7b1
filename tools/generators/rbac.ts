/** The operator's rights: what its controllers ask for, what it takes to manage each rendered kind, and what it grants. */
import partition from 'lodash/partition.js';
import { allControllers, guardControllers } from '../../src/operator/controllers.js';
import { GUARD_NAME } from '../../src/operator/runtime/installation.js';
import { rightsFor } from '../../src/change/rights.js';
import { probeDecision } from '../../src/operator/facts/host-mtu.js';
import { runtimeRules } from '../../src/operator/runtime/run-controllers.js';
import { evaluate } from '../../src/engine/evaluate.js';
import type { Manifest } from '../../src/render/manifest.js';
import { renderDeploys } from '../../src/render/render-deploys.js';
import { mergeRules, type PolicyRule } from '../../src/values/rbac.js';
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

export const operatorRules = (samples: Manifest[]): PolicyRule[] =>
  mergeRules([
    ...runtimeRules(),
    ...allControllers(rules).flatMap((controller) => controller.rules),
    ...rightsFor(everyObject(samples)),
  ]);

/** The guard's rights. It needs its Lease, packs and baselines only in its own namespace. */
export function guardRules(): { cluster: PolicyRule[]; namespace: PolicyRule[] } {
  const [leases, others] = partition(runtimeRules(GUARD_NAME), ({ resources }) => resources.includes('leases'));
  return {
    cluster: mergeRules([...others, ...guardControllers(rules).flatMap((controller) => controller.rules)]),
    namespace: mergeRules([
      ...leases,
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
    ]),
  };
}
