/** The ValidatingAdmissionPolicy for a resource, and its binding. */
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { CompiledPolicy } from './validations.js';
import { recordHolder } from './copies.js';

export const MODES = ['warn', 'deny', 'off'] as const;
export type Mode = (typeof MODES)[number];

const apiVersion = 'admissionregistration.k8s.io/v1';
export const POLICY = { apiVersion, kind: 'ValidatingAdmissionPolicy' };
export const BINDING = { apiVersion, kind: 'ValidatingAdmissionPolicyBinding' };

/** Marks what netrule published. */
export const POLICY_LABEL = 'netrule.io/admission';

/** On an applied record, this lifts the policies that compare with it. It goes when the record is deleted. */
export const LIFT_ANNOTATION = 'netrule.io/admit-any-change';

export interface Publication {
  mode: Exclude<Mode, 'off'>;
  /** The operator's own writes always pass. Run from a kubeconfig, it is known only by its field manager. */
  operator: { user: string; fieldManager: string };
  /** The applied record, if it exists. With a version, the policy holds only while the record stays at it. */
  record?: { namespace: string; name: string; resourceVersion?: string };
}

export interface AdmissionObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; labels: Record<string, string> };
  spec: object;
  [field: string]: unknown;
}

interface Admission {
  policy: AdmissionObject;
  binding: AdmissionObject;
}

/** The objects of a cluster that lead to an applied record, each with the resource that holds that record. */
export const guarded = (rules: Rules): { resource: Resource; holder: Resource }[] =>
  rules.program.resources.flatMap((resource) => {
    const holder = resource.recognizedBy ? undefined : recordHolder(rules, resource);
    return holder ? [{ resource, holder }] : [];
  });

const policyName = ({ plural, group }: Resource): string => ['netrule', plural, group].filter(Boolean).join('.');

const quote = (text: string) => JSON.stringify(text);

function matchConditions({ operator, record }: Publication) {
  const isCurrent = record
    ? [
        'params != null',
        `!(${quote(LIFT_ANNOTATION)} in params.metadata.?annotations.orValue({}))`,
        ...(record.resourceVersion ? [`params.metadata.resourceVersion == ${quote(record.resourceVersion)}`] : []),
      ]
    : ['params == null'];
  return [
    { name: 'not-the-operator', expression: `request.userInfo.username != ${quote(operator.user)}` },
    {
      name: 'not-its-field-manager',
      expression: `dyn(request).?options.?fieldManager.orValue("") != ${quote(operator.fieldManager)}`,
    },
    {
      name: 'spec-changes',
      expression: 'oldObject == null || dyn(object).?spec.orValue(null) != dyn(oldObject).?spec.orValue(null)',
    },
    { name: 'record-is-current', expression: isCurrent.join(' && ') },
  ];
}

/** For a policy that objects to nothing. */
export const SILENT: CompiledPolicy = { variables: [], validations: [], omissions: [] };

/** Every field that the API server would default is written out, so what is stored equals what was sent. */
export function admissionOf(
  resource: Resource,
  { variables, validations }: CompiledPolicy,
  publication: Publication,
): Admission {
  const { mode, record } = publication;
  const name = policyName(resource);
  const metadata = { name, labels: { [POLICY_LABEL]: mode } };
  const resourceRule = {
    apiGroups: [resource.group],
    apiVersions: resource.versions,
    resources: [resource.plural],
    operations: ['CREATE', 'UPDATE'],
    scope: '*',
  };
  const policy = {
    failurePolicy: 'Ignore',
    // Named even with no record to read: an API server stops watching a kind that no policy names.
    paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
    matchConstraints: {
      matchPolicy: 'Equivalent',
      namespaceSelector: {},
      objectSelector: {},
      resourceRules: [resourceRule],
    },
    matchConditions: matchConditions(publication),
    ...(variables.length > 0 && { variables }),
    // A policy must have a validation.
    validations: validations.length > 0 ? validations : [{ expression: 'true' }],
  };
  const binding = {
    policyName: name,
    validationActions: [mode === 'deny' ? 'Deny' : 'Warn'],
    ...(record && { paramRef: { namespace: record.namespace, name: record.name, parameterNotFoundAction: 'Allow' } }),
  };
  return { policy: { ...POLICY, metadata, spec: policy }, binding: { ...BINDING, metadata, spec: binding } };
}
