/** The policies on deletion: one denies it for a protected object in either mode, and one warns about any other. */
import type { Resource } from '../language/program.js';
import { admissionOf, notTheOperator, quote, resourceRulesOf, type Admission, type Publication } from './policy.js';

export const PROTECT_ANNOTATION = 'netrule.io/protect';

const IS_PROTECTED = `dyn(oldObject).metadata.?annotations[?${quote(PROTECT_ANNOTATION)}].orValue("") == "true"`;
const ADVICE = `To have deletion denied, annotate it with ${PROTECT_ANNOTATION}=true`;

const definitionName = ({ plural, group }: Resource) => `${plural}.${group}`;

function warningsFor(resource: Resource) {
  const { kind, group, plural, singleton, namespace, record, guarded } = resource;
  if (record === undefined && !guarded) return [];
  const isIt = [
    `request.resource.group == ${quote(group)}`,
    `request.resource.resource == ${quote(plural)}`,
    ...(singleton ? [`oldObject.metadata.name == ${quote(singleton)}`] : []),
    ...(namespace ? [`request.namespace == ${quote(namespace)}`] : []),
    ...(guarded ? [] : ['dyn(request).?options.?propagationPolicy.orValue("") != "Orphan"']),
  ];
  if (guarded)
    return [
      { expression: `!(${isIt.join(' && ')})`, message: `the running network may depend on this ${kind}. ${ADVICE}` },
    ];
  const effect = 'all that is deployed for it, which running pods depend on';
  return [
    { expression: `!(${isIt.join(' && ')})`, message: `deleting this ${kind} also deletes ${effect}. ${ADVICE}` },
    {
      expression: `oldObject.metadata.name != ${quote(definitionName(resource))}`,
      message: `deleting this CRD also deletes the ${kind} and ${effect}. ${ADVICE}`,
    },
  ];
}

export function deletionPolicies(resources: Resource[], publication: Publication): Admission[] {
  // The objects of a deleted CRD go without passing admission.
  const definitions = {
    apiGroups: ['apiextensions.k8s.io'],
    apiVersions: ['v1'],
    resources: ['customresourcedefinitions'],
    resourceNames: [...new Set(resources.filter(({ group }) => group).map(definitionName))],
  };
  const common = {
    operations: ['DELETE'],
    resourceRules: [...resources.flatMap(resourceRulesOf), definitions],
    matchConditions: notTheOperator(publication),
    variables: [],
  };
  const message = `it is protected from deletion. To delete it, first remove the annotation ${PROTECT_ANNOTATION}`;
  return [
    admissionOf({
      ...common,
      name: `${publication.name}.protection`,
      mode: 'deny',
      validations: [{ expression: `!(${IS_PROTECTED})`, message }],
    }),
    admissionOf({
      ...common,
      name: `${publication.name}.deletion`,
      mode: 'warn',
      matchConditions: [...common.matchConditions, { name: 'not-protected', expression: `!(${IS_PROTECTED})` }],
      validations: resources.flatMap(warningsFor),
    }),
  ];
}
