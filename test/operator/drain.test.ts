import test from 'ava';
import { drainVerdict } from '../../src/operator/rollout/drain.js';

const AUTOSCALER = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const scratch = { volumes: [{ name: 'tmp', emptyDir: {} }] };

function verdictOn({ owner = 'ReplicaSet', annotations, spec, phase = 'Running', nodeMark }) {
  const ownerReferences = owner ? [{ kind: owner, controller: true }] : [];
  const pod = {
    metadata: { namespace: 'shop', name: 'a', annotations, ownerReferences },
    spec: { ...spec },
    status: { phase },
  };
  const { kind, why } = drainVerdict(pod, false, nodeMark);
  return why ?? kind;
}

for (const [what, pod, expected] of [
  ['a replica', {}, /^evict$/],
  ['a pod on the host’s network', { spec: { hostNetwork: true } }, /^ignore$/],
  ['a Job that has finished', { owner: 'Job', phase: 'Succeeded' }, /^ignore$/],
  ['a static pod', { owner: 'Node' }, /^static$/],
  ['a Job that runs', { owner: 'Job' }, /^pod shop\/a belongs to a Job.*kubectl annotate pod -n shop a /],
  ['a pod with no controller', { owner: null }, /no controller/],
  ['emptyDir data', { spec: scratch }, /emptyDir volume "tmp"/],
  ['emptyDir data that its owner gives up', { spec: scratch, annotations: { [AUTOSCALER]: 'true' } }, /^evict$/],
  [
    'a volume that is listed as safe',
    { spec: scratch, annotations: { [`${AUTOSCALER}-local-volumes`]: 'a, tmp' } },
    /^evict$/,
  ],
  ['the autoscaler’s mark', { annotations: { [AUTOSCALER]: 'false' } }, /marked with cluster-autoscaler/],
  ['Karpenter’s mark', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } }, /marked with karpenter/],
  ['a mark on the node', { nodeMark: 'karpenter.sh/do-not-disrupt' }, /on a node that is marked/],
  ['a mark, with consent', { annotations: { [AUTOSCALER]: 'false', 'netrule.io/safe-to-evict': 'true' } }, /^evict$/],
])
  test(`what a drain does with ${what}`, (t) => t.regex(verdictOn(pod), expected));
