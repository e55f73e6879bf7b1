/**
 * The ValidatingAdmissionPolicy for a resource, and its binding. It takes no parameters: a ConfigMap as one makes
 * the API server watch all ConfigMaps, and it cannot start that watch a second time.
 */
import groupBy from 'lodash/groupBy.js';
import uniqBy from 'lodash/uniqBy.js';
import kebabCase from 'lodash/kebabCase.js';
import { apiVersionsOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { groupOf } from '../values/api-version.js';
import { quote, validationOf, variablesFor, type UsedWaivers, type Validation } from './cel.js';
import type { Hold } from './floor.js';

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
  /** The resources, by name, whose object is protected from deletion once it has been applied. */
  vital?: string[];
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

export interface MatchCondition {
  name: string;
  expression: string;
}

interface PolicyParts {
  name: string;
  mode: Publication['mode'];
  operations: string[];
  resourceRules: ResourceRule[];
  matchConditions: MatchCondition[];
  variables?: { name: string; expression: string }[];
  validations: Validation[];
}

/** The resource whose applied record decides about this one: itself, or the one that it is copied into. */
export function recordHolder(rules: Rules, resource: Resource): Resource | undefined {
  const targets = resource.copies.flatMap((copy) => rules.resource(copy.resource) ?? []);
  return [resource, ...targets].find(({ record }) => record !== undefined);
}

/** The cluster's own controllers write Nodes, Services and workloads, and must never wait for netrule. */
const isNeverDelayed = ({ group, kind }: Resource) =>
  group ? ['apps', 'batch'].includes(group) : kind !== 'ConfigMap';

/** The resources that admission judges: those that are guarded, or lead to an applied record. */
export const admitted = (rules: Rules): Resource[] =>
  rules.program.resources.filter(
    (resource) =>
      !resource.recognizedBy &&
      !resource.bare &&
      !isNeverDelayed(resource) &&
      (resource.guarded || recordHolder(rules, resource)),
  );

/** Several guarded resources can be of one kind. */
export const policyName = (
  { plural, group, guarded, name: own }: Resource,
  { name }: Pick<Publication, 'name'>,
): string => (guarded ? [name, kebabCase(own)] : [name, plural, group]).filter(Boolean).join('.');

export const resourceRulesOf = (resource: Resource): ResourceRule[] =>
  Object.entries(groupBy(apiVersionsOf(resource), groupOf)).map(([group, versions]) => ({
    apiGroups: [group],
    apiVersions: versions.map((each) => each.split('/').at(-1)!),
    resources: [resource.plural],
  }));

export const uniqueRules = <R extends ResourceRule>(all: R[]): R[] => uniqBy(all, (rule) => JSON.stringify(rule));

/** The objects of one plural that count: the one of this name, or all. */
export interface Selection {
  plural: string;
  name?: string;
}

export const selectionOf = ({ plural, guarded, singleton }: Resource): Selection => ({
  plural,
  name: guarded ? singleton : undefined,
});

/** Rules cannot name the objects, since a request that deletes a collection has no name. `metadata` is the object's. */
export function isSelected(selections: Selection[], metadata: string): MatchCondition {
  const tests = Object.entries(groupBy(selections, 'plural')).map(([plural, some]) => {
    const names = some.flatMap(({ name }) => name ?? []);
    const isNamed = names.length === some.length ? ` && ${metadata}.name in ${quote([...new Set(names)])}` : '';
    return `request.resource.resource == ${quote(plural)}${isNamed}`;
  });
  return { name: 'of-the-network', expression: tests.join(' || ') };
}

export function notTheOperator({ operator }: Publication): MatchCondition[] {
  if (!operator) return [];
  const manager = 'dyn(request).?options.?fieldManager.orValue("")';
  const isOperator = `request.userInfo.username in ${quote(operator.users)} || ${manager} in ${quote(operator.fieldManagers)}`;
  return [{ name: 'not-the-operator', expression: `!(${isOperator})` }];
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
    ...(variables && { variables }),
    validations,
  };
  const binding = { policyName: name, validationActions: [mode === 'deny' ? 'Deny' : 'Warn'] };
  return { policy: { ...POLICY, metadata, spec: policy }, binding: { ...BINDING, metadata, spec: binding } };
}

/** What the policy of one resource is made of. */
export interface ResourceFloor {
  resource: Resource;
  holds: Hold[];
  /** The namespace of the one object whose baseline the holds are for. */
  namespace?: string;
  /** The uids of the objects that it must leave alone, since the next edit may be a repair or an undo. */
  except?: string[];
  used: UsedWaivers;
}

export function policyOf(floor: ResourceFloor, publication: Publication): Admission {
  const { resource, holds, namespace, except, used } = floor;
  const { singleton, root = 'spec' } = resource;
  const conditions = {
    'in-its-namespace': namespace && `request.namespace == ${quote(namespace)}`,
    'not-at-fault': except?.length && `!(oldObject.metadata.uid in ${quote(except)})`,
  };
  return admissionOf({
    name: policyName(resource, publication),
    mode: publication.mode,
    operations: ['UPDATE'],
    resourceRules: resourceRulesOf(resource).map((rule) => ({
      ...rule,
      ...(singleton && { resourceNames: [singleton] }),
    })),
    matchConditions: [
      ...notTheOperator(publication),
      ...Object.entries(conditions).flatMap(([name, expression]) => (expression ? [{ name, expression }] : [])),
    ],
    validations: holds.map((hold) => validationOf(hold, used)),
    variables: variablesFor([root], used),
  });
}

/** The ids of the rules that a published policy holds, with which its messages start. */
export function rulesHeldIn(spec: unknown): string[] {
  const { validations = [] } = (spec ?? {}) as { validations?: Partial<Validation>[] };
  return validations.flatMap(({ message = '' }) => /^([\w.-]+): /.exec(message)?.[1] ?? []);
}
