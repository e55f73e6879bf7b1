/** The policies on deletion: one denies it for a protected object in either mode, and one warns about any other. */
import uniqBy from 'lodash/uniqBy.js';
import type { Resource } from '../language/program.js';
import { annotationsOf, quote, textsOf, valueAt, type Validation } from './cel.js';
import {
  admissionOf,
  isSelected,
  selectionOf,
  notTheOperator,
  resourceRulesOf,
  uniqueRules,
  type Admission,
  type Publication,
} from './policy.js';

export const PROTECT_ANNOTATION = 'netrule.io/protect';

export interface Deletable {
  resource: Resource;
  /** Whether its object is protected without asking, because the pod network runs from it. */
  vital?: boolean;
  /** Whether one of its objects is protected. The objects of a deleted CRD go without passing admission. */
  shielded?: boolean;
}

const DEFINITIONS = 'customresourcedefinitions';
const METADATA = 'oldObject.metadata';
const ANNOTATIONS = annotationsOf('oldObject');
const ASKED = valueAt(ANNOTATIONS, [PROTECT_ANNOTATION]);
const IS_PACKED = `${textsOf(ANNOTATIONS, PROTECT_ANNOTATION)}.contains(${quote(`"${PROTECT_ANNOTATION}":"true"`)})`;
const IS_PROTECTED = `(${ASKED} == "true" || ${ASKED} == "" && ${IS_PACKED})`;
const NOT_RELEASED = `${ASKED} != "false"`;
const CASCADES = 'dyn(request).?options.?propagationPolicy.orValue("") != "Orphan"';
const RELEASE = `To delete it, first annotate it with ${PROTECT_ANNOTATION}=false`;
const ADVICE = `To have deletion denied, annotate it with ${PROTECT_ANNOTATION}=true`;

const definitionOf = ({ plural, group }: Resource) => `${plural}.${group}`;
const isDefinitionOf = (resource: Resource) =>
  `request.resource.resource == "${DEFINITIONS}" && ${METADATA}.name == ${quote(definitionOf(resource))}`;
const isTheOne = ({ group, plural, singleton, namespace }: Resource) =>
  [
    `request.resource.group == ${quote(group)}`,
    `request.resource.resource == ${quote(plural)}`,
    `${METADATA}.name == ${quote(singleton ?? '')}`,
    ...(namespace ? [`${METADATA}.namespace == ${quote(namespace)}`] : []),
  ].join(' && ');

const objection = (conditions: string[], message: string): Validation => ({
  expression: `!(${conditions.join(' && ')})`,
  message,
});

function denialsFor({ resource, vital, shielded }: Deletable): Validation[] {
  const { kind, group } = resource;
  const running = `this ${kind} is protected from deletion, because the pod network runs from it`;
  const holding = `this CRD is protected from deletion, because a protected ${kind} would go with it`;
  return [
    ...(vital ? [objection([isTheOne(resource), CASCADES, NOT_RELEASED], `${running}. ${RELEASE}`)] : []),
    ...(shielded && group ? [objection([isDefinitionOf(resource), NOT_RELEASED], `${holding}. ${RELEASE}`)] : []),
  ];
}

/** Whether one of many objects may go depends on the others, so that is left to the engine. */
function warningsFor({ resource }: Deletable): Validation[] {
  const { kind, group, singleton, record, guarded } = resource;
  if (record === undefined && !guarded) return [];
  const deployed = 'all that is deployed for it, which running pods depend on';
  const ofObject = guarded
    ? objection([isTheOne(resource)], `the running network may depend on this ${kind}. ${ADVICE}`)
    : objection([isTheOne(resource), CASCADES], `deleting this ${kind} also deletes ${deployed}. ${ADVICE}`);
  const lost = guarded ? `every ${kind}, which the running network may depend on` : `the ${kind} and ${deployed}`;
  return [
    ...(singleton ? [ofObject] : []),
    ...(group ? [objection([isDefinitionOf(resource)], `deleting this CRD also deletes ${lost}. ${ADVICE}`)] : []),
  ];
}

export function deletionPolicies(deletables: Deletable[], publication: Publication): Admission[] {
  if (deletables.length === 0) return [];
  const resources = deletables.map(({ resource }) => resource);
  const definitions = { apiGroups: ['apiextensions.k8s.io'], apiVersions: ['v1'], resources: [DEFINITIONS] };
  const ofDefinitions = resources
    .filter(({ group }) => group)
    .map((each) => ({ plural: DEFINITIONS, name: definitionOf(each) }));
  const common = {
    operations: ['DELETE'],
    resourceRules: uniqueRules([...resources.flatMap(resourceRulesOf), definitions]),
    matchConditions: [
      isSelected([...resources.map(selectionOf), ...ofDefinitions], METADATA),
      ...notTheOperator(publication),
    ],
  };
  // The message names the object, because the conditions of a Terminating namespace show nothing else.
  const subject = `request.kind.kind + " " + (has(${METADATA}.namespace) ? ${METADATA}.namespace + "/" : "") + ${METADATA}.name`;
  const protection = ` is protected from deletion. ${RELEASE}`;
  const ofProtected = {
    ...objection([IS_PROTECTED], `it${protection}`),
    messageExpression: `${subject} + ${quote(protection)}`,
  };
  return [
    admissionOf({
      ...common,
      name: `${publication.name}.protection`,
      mode: 'deny',
      validations: [ofProtected, ...deletables.flatMap(denialsFor)],
    }),
    admissionOf({
      ...common,
      name: `${publication.name}.deletion`,
      mode: 'warn',
      matchConditions: [...common.matchConditions, { name: 'not-protected', expression: `!${IS_PROTECTED}` }],
      validations: uniqBy(deletables.flatMap(warningsFor), 'expression'),
    }),
  ].filter(({ policy }) => (policy.spec as { validations: unknown[] }).validations.length > 0);
}
