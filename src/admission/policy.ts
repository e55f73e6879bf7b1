/**
 * The ValidatingAdmissionPolicies for a resource, and their bindings. They take no parameters: a ConfigMap as one makes
 * the API server watch all ConfigMaps, and it cannot start that watch a second time.
 */
import groupBy from 'lodash/groupBy.js';
import kebabCase from 'lodash/kebabCase.js';
import { apiVersionsOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { groupOf } from '../values/api-version.js';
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
  /** The operator's own writes always pass. Run from a kubeconfig, it is known only by its field managers. */
  operator?: { users: string[]; fieldManagers: string[] };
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

/** The resources that get a policy: those that are guarded, or lead to an applied record. */
export const admitted = (rules: Rules): Resource[] =>
  rules.program.resources.filter(
    (resource) => resource.guarded || (!resource.recognizedBy && recordHolder(rules, resource)),
  );

/** Several guarded resources can be of one kind. */
export const policyName = (
  { plural, group, guarded, name: own }: Resource,
  { name }: Pick<Publication, 'name'>,
): string => (guarded ? [name, kebabCase(own)] : [name, plural, group]).filter(Boolean).join('.');

export const quote = (text: string): string => JSON.stringify(text);

/** A guarded object that has a fixed name is matched by it, so that no other of its kind is slowed. */
export const resourceRulesOf = (resource: Resource): ResourceRule[] =>
  Object.entries(groupBy(apiVersionsOf(resource), groupOf)).map(([group, versions]) => ({
    apiGroups: [group],
    apiVersions: versions.map((each) => each.split('/').at(-1)!),
    resources: [resource.plural],
    ...(resource.guarded && resource.singleton && { resourceNames: [resource.singleton] }),
  }));

export const notTheOperator = ({ operator }: Publication): PolicyParts['matchConditions'] =>
  operator
    ? [{ name: 'not-the-operator', expression: `!(request.userInfo.username in ${JSON.stringify(operator.users)})` }]
    : [];

function matchConditionsOf({ root = 'spec', namespace }: Resource, publication: Publication) {
  const { fieldManagers = [] } = publication.operator ?? {};
  const manager = 'dyn(request).?options.?fieldManager.orValue("")';
  const specOf = (object: string) => `dyn(${object})[?${quote(root)}].orValue(dyn(null))`;
  return [
    ...notTheOperator(publication),
    ...(fieldManagers.length > 0
      ? [{ name: 'not-its-field-manager', expression: `!(${manager} in ${JSON.stringify(fieldManagers)})` }]
      : []),
    ...(namespace ? [{ name: 'in-its-namespace', expression: `request.namespace == ${quote(namespace)}` }] : []),
    { name: 'spec-changes', expression: `oldObject == null || ${specOf('object')} != ${specOf('oldObject')}` },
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
    matchConditions: matchConditionsOf(resource, publication),
  };
  return [
    admissionOf({ ...common, ...compiled, name, mode: publication.mode }),
    admissionOf({ ...common, ...compiled.warnings, name: `${name}.warnings`, mode: 'warn' }),
  ];
}
