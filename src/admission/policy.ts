/**
 * The ValidatingAdmissionPolicies for a resource, and their bindings. They take no parameters: a ConfigMap as one makes
 * the API server watch all ConfigMaps, and it cannot start that watch a second time.
 */
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { CompiledPolicy, Validations } from './validations.js';
import { recordHolder } from './copies.js';

export const MODES = ['warn', 'deny', 'off'] as const;
export type Mode = (typeof MODES)[number];

const apiVersion = 'admissionregistration.k8s.io/v1';
export const POLICY = { apiVersion, kind: 'ValidatingAdmissionPolicy' };
export const BINDING = { apiVersion, kind: 'ValidatingAdmissionPolicyBinding' };

/** Marks what netrule published. */
export const POLICY_LABEL = 'netrule.io/admission';

/** On an applied record, this has the operator lift the policies that compare with it. */
export const LIFT_ANNOTATION = 'netrule.io/admit-any-change';

export interface Publication {
  mode: Exclude<Mode, 'off'>;
  /** The name of the installation, with which each policy's name starts. */
  name: string;
  /** The operator's own writes always pass. Run from a kubeconfig, it is known only by its field manager. */
  operator?: { user: string; fieldManager: string };
}

export interface AdmissionObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; labels: Record<string, string> };
  spec: object;
  [field: string]: unknown;
}

export interface Admission {
  policy: AdmissionObject;
  binding: AdmissionObject;
}

export interface ResourceRule {
  apiGroups: string[];
  apiVersions: string[];
  resources: string[];
  resourceNames?: string[];
}

interface PolicyParts extends Validations {
  name: string;
  mode: Publication['mode'];
  operations: string[];
  resourceRules: ResourceRule[];
  matchConditions: { name: string; expression: string }[];
}

/** The resources that get a policy: those that lead to an applied record. */
export const admitted = (rules: Rules): Resource[] =>
  rules.program.resources.filter((resource) => !resource.recognizedBy && recordHolder(rules, resource));

export const policyName = ({ plural, group }: Resource, { name }: Pick<Publication, 'name'>): string =>
  [name, plural, group].filter(Boolean).join('.');

export const quote = (text: string): string => JSON.stringify(text);

export const resourceRulesOf = ({ group, versions, plural }: Resource): ResourceRule[] => [
  { apiGroups: [group], apiVersions: versions, resources: [plural] },
];

export const notTheOperator = ({ operator }: Publication): PolicyParts['matchConditions'] =>
  operator ? [{ name: 'not-the-operator', expression: `request.userInfo.username != ${quote(operator.user)}` }] : [];

function matchConditionsOf(publication: Publication) {
  const { operator } = publication;
  const manager = 'dyn(request).?options.?fieldManager.orValue("")';
  return [
    ...notTheOperator(publication),
    ...(operator
      ? [{ name: 'not-its-field-manager', expression: `${manager} != ${quote(operator.fieldManager)}` }]
      : []),
    {
      name: 'spec-changes',
      expression: 'oldObject == null || dyn(object).?spec.orValue(null) != dyn(oldObject).?spec.orValue(null)',
    },
  ];
}

/** Every field that the API server would default is written out, so what is stored equals what was sent. */
export function admissionOf(parts: PolicyParts): Admission {
  const { name, mode, operations, resourceRules, matchConditions, variables, validations } = parts;
  const metadata = { name, labels: { [POLICY_LABEL]: mode } };
  const policy = {
    failurePolicy: 'Ignore',
    matchConstraints: {
      matchPolicy: 'Equivalent',
      namespaceSelector: {},
      objectSelector: {},
      resourceRules: resourceRules.map((rule) => ({ ...rule, operations, scope: '*' })),
    },
    ...(matchConditions.length > 0 && { matchConditions }),
    ...(variables.length > 0 && { variables }),
    // A policy must have a validation.
    validations: validations.length > 0 ? validations : [{ expression: 'true' }],
  };
  const binding = { policyName: name, validationActions: [mode === 'deny' ? 'Deny' : 'Warn'] };
  return { policy: { ...POLICY, metadata, spec: policy }, binding: { ...BINDING, metadata, spec: binding } };
}

/** The policy that refuses, and the one that only ever warns. */
export function policiesOf(resource: Resource, compiled: CompiledPolicy, publication: Publication): Admission[] {
  const name = policyName(resource, publication);
  const common = {
    operations: ['CREATE', 'UPDATE'],
    resourceRules: resourceRulesOf(resource),
    matchConditions: matchConditionsOf(publication),
  };
  return [
    admissionOf({ ...common, ...compiled, name, mode: publication.mode }),
    admissionOf({ ...common, ...compiled.warnings, name: `${name}.warnings`, mode: 'warn' }),
  ];
}
