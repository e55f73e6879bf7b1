/** One adapter for each upstream operator: the names and habits that other components expect of it. The pipeline knows none. */
import pick from 'lodash/pick.js';
import type { KubeObject } from '../../kube/objects.js';
import { type Manifest, WORKLOADS } from '../../render/manifest.js';
import { setPath, type JsonObject } from '../../values/json.js';
import type { HealthSource } from '../runtime/health.js';
import { operandNamespace, type Installation } from '../runtime/installation.js';

export const RELEASE_ANNOTATION = 'release.openshift.io/version';
export const STATUS_LABEL = 'networkoperator.openshift.io/generates-operator-status';
const ADDONS_VERSION_LABEL = 'networkaddonsoperator.network.kubevirt.io/version';

export const CLUSTER_OPERATOR = { apiVersion: 'config.openshift.io/v1', kind: 'ClusterOperator', name: 'network' };

export interface RelatedObject {
  group: string;
  resource: string;
  namespace?: string;
  name: string;
}

export interface Profile {
  /** The controller's name. */
  name: string;
  /** The resource's name in the rules. */
  resource: string;
  /** Resources whose `supply` statements give it facts, besides those that copy into it. */
  consults: string[];
  source: HealthSource;
  rolloutSource: HealthSource;
  fieldManager: string;
  /** Upstream's manager, where that wrote by update. Its fields become ours, so that those we do not set are removed. */
  predecessor?: string;
  /** The label on all that upstream deployed, where it keeps no list of that. */
  upstreamLabel?: string;
  /** Where the applied record may be. A new one goes in the first. */
  recordNamespaces(installation: Installation): string[];
  /** Whether what it set up stays when it is deleted, as pods keep their addresses. A new one is then judged as an edit. */
  outlivesDeletion: boolean;
  /** Whether its changes go node by node without being asked to. */
  stagesByDefault: boolean;
  /** Whether the spec tells the operator to leave its objects alone. */
  isUnmanaged?(spec: JsonObject): boolean;
  /** What is added to the spec, where it is missing, whenever a source is copied into it. */
  copiedWith?: JsonObject;
  /** The facts by which its rules talk to the operator. */
  facts: {
    /** Rules read the status of its source from this, and supply what that should be. */
    sourceStatus?: string;
    logLevel?: string;
    /** Its default names the workloads that are watched although they are not in the inventory. */
    upstreamWorkloads?: string;
    rolloutNote: string;
    /** Says that a change has begun and is not finished. */
    openChange?: string;
    podMtu?: string;
  };
  /** Where its sources' faults are reported, if it has sources. */
  sourceFault?: { source: HealthSource; reason: string };
  reasons: Record<'invalid' | 'unsafe' | 'record' | 'render' | 'apply' | 'prune', string>;
  /** Adds the labels and annotations that upstream puts on what it deploys. */
  label(object: Manifest, owner: KubeObject, installation: Installation): void;
}

export const addonsVersion = ({ env, release }: Installation): string => env.OPERATOR_VERSION || release;

export const NETWORK: Profile = {
  name: 'network',
  resource: 'Network',
  consults: [],
  source: 'operatorConfig',
  rolloutSource: 'rollout',
  fieldManager: 'cluster-network-operator/operconfig',
  recordNamespaces: ({ namespace }) => [namespace],
  outlivesDeletion: true,
  stagesByDefault: true,
  isUnmanaged: (spec) => spec.managementState === 'Unmanaged',
  copiedWith: { managementState: 'Managed' },
  facts: {
    sourceStatus: 'networkStatus',
    logLevel: 'operatorLog',
    upstreamWorkloads: 'upstreamWorkloads',
    rolloutNote: 'rolloutNote',
    openChange: 'openChange',
    podMtu: 'podMTU',
  },
  sourceFault: { source: 'clusterConfig', reason: 'InvalidClusterConfig' },
  reasons: {
    invalid: 'InvalidOperatorConfig',
    unsafe: 'InvalidOperatorConfig',
    record: 'InvalidAppliedRecord',
    render: 'RenderError',
    apply: 'ApplyOperatorConfig',
    prune: 'ApplyOperatorConfig',
  },
  label({ kind, metadata }, _, { release }) {
    if (!WORKLOADS.includes(kind)) return;
    metadata.labels = { [STATUS_LABEL]: 'stand-alone', ...metadata.labels };
    metadata.annotations = { ...metadata.annotations, [RELEASE_ANNOTATION]: release };
  },
};

export const ADDONS: Profile = {
  name: 'addons',
  resource: 'NetworkAddonsConfig',
  consults: ['Network'],
  source: 'addons',
  rolloutSource: 'addons',
  fieldManager: 'netrule/addons',
  predecessor: 'cluster-network-addons-operator',
  upstreamLabel: ADDONS_VERSION_LABEL,
  recordNamespaces: (installation) => [...new Set([installation.namespace, operandNamespace(installation)])],
  outlivesDeletion: false,
  stagesByDefault: false,
  facts: { rolloutNote: 'rolloutNote' },
  reasons: {
    invalid: 'FailedToValidate',
    unsafe: 'FailedToGetPreviousConfigSpec',
    record: 'FailedToGetPreviousConfigSpec',
    render: 'FailedToRender',
    apply: 'FailedToApply',
    prune: 'FailedToDeleteObjects',
  },
  label(object, owner, installation) {
    const { kind, metadata } = object;
    if (kind === 'Namespace' || kind === 'CustomResourceDefinition') return;
    const labels = {
      'app.kubernetes.io/component': 'network',
      ...pick(
        owner.metadata.labels,
        ['component', 'part-of', 'version'].map((name) => `app.kubernetes.io/${name}`),
      ),
      'app.kubernetes.io/managed-by': 'cnao-operator',
      'prometheus.cnao.io': String(metadata.labels?.['control-plane'] !== 'mac-controller-manager'),
    };
    const label = addonsVersion(installation)
      .replace(/[^\w.-]+/g, '_')
      .slice(0, 63)
      .replace(/^[_.-]+|[_.-]+$/g, '');
    metadata.labels = { ...metadata.labels, ...labels, [ADDONS_VERSION_LABEL]: label };
    if (!WORKLOADS.includes(kind)) return;
    metadata.annotations = { ...metadata.annotations, [RELEASE_ANNOTATION]: installation.release };
    const { matchLabels = {} } = (object.spec as { selector?: { matchLabels?: object } } | undefined)?.selector ?? {};
    for (const [name, value] of Object.entries(labels)) {
      if (!(name in matchLabels)) setPath(object, ['spec', 'template', 'metadata', 'labels', name], value);
    }
  },
};

export const PROFILES = [NETWORK, ADDONS];
export const OUR_MANAGERS = PROFILES.map(({ fieldManager }) => fieldManager);
