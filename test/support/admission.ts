/** What the tests of admission share. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { admissionOf, BINDING, POLICY_LABEL } from '../../src/admission/policy.js';
import { readAdmission } from '../../src/cli/admission-status.js';
import { CONFIG_MAP, refOf } from '../../src/kube/objects.js';
import { eventually } from './eventually.js';

export const POOL = { apiVersion: 'crd.projectcalico.org/v1', kind: 'IPPool' };
export const pool = (name, spec, annotations?) => ({ ...POOL, metadata: { name, annotations }, spec });
export const cilium = (data) => ({
  ...CONFIG_MAP,
  metadata: { namespace: 'kube-system', name: 'cilium-config' },
  data,
});

/** What an administrator sees. */
export const QUIET = { ok: true, stderr: '' };

/** Stores 1,000 pools and 5,000 nodes, in ranges that no case uses. */
export async function crowd(client) {
  const pools = Array.from({ length: 1000 }, (_, at) => pool(`crowd-${at}`, { cidr: `fd77:${at + 1}::/64` }));
  const nodes = Array.from({ length: 5000 }, (_, at) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: `crowd-${at}` },
    status: { addresses: [{ type: 'InternalIP', address: `198.18.${at >> 8}.${at & 255}` }] },
  }));
  const limit = pLimit(16);
  await Promise.all([...pools, ...nodes].map((object) => limit(() => client.create(object))));
}

let markers = 0;

export function admissionOn({ admin, folder, kubeconfig, kubectlPath }) {
  /** Why the API server would not store this object, or nothing if it would. */
  async function denialOf(object, options = { dryRun: true }) {
    const live = object.metadata.resourceVersion ? object : await admin.get(refOf(object));
    const sent = { ...object, metadata: { ...object.metadata, resourceVersion: live?.metadata.resourceVersion } };
    return (live ? admin.replace(sent, options) : admin.create(sent, options)).then(
      () => '',
      ({ message }) => message,
    );
  }

  /** The API server loads policies in batches, so once a new one is in force, those stored before it are too. */
  async function policiesInForce() {
    const name = `marker-${markers++}`;
    const { policy, binding } = admissionOf({
      name,
      mode: 'deny',
      operations: ['CREATE'],
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], resourceNames: [name] }],
      matchConditions: [],
      validations: [{ expression: 'false' }],
    });
    for (const object of [policy, binding]) await admin.create(object);
    await eventually(() => denialOf({ ...CONFIG_MAP, metadata: { namespace: 'default', name } }));
    for (const object of [binding, policy]) await admin.delete(refOf(object));
  }

  /** Waits until the webhook answers and the policies are in force, in this mode and with this rule. */
  async function inForce(mode, rule?) {
    await eventually(async () => {
      const status = await readAdmission(admin, 'default');
      const isOn = status.webhook === 'answers' && status.protection && (!rule || status.floor.includes(rule));
      const bindings = await admin.list({ ...BINDING, labelSelector: `${POLICY_LABEL}!=${mode}` });
      return (
        isOn &&
        status.mode === mode &&
        bindings.every(({ metadata }) => !/^netrule(-guard)?\.(?!protection|deletion)/.test(metadata.name))
      );
    });
    await policiesInForce();
  }

  const kubectl = (...args: string[]): Promise<{ ok: boolean; stderr: string }> =>
    promisify(execFile)(kubectlPath, args, { env: { HOME: folder, KUBECONFIG: kubeconfig } }).then(
      ({ stderr }) => ({ ok: true, stderr }),
      ({ stderr }) => ({ ok: false, stderr }),
    );

  return { denialOf, policiesInForce, inForce, kubectl };
}
