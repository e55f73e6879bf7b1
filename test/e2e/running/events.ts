/** What the operator says of what happens: Events, log lines and gauges. */
import test from 'ava';
import { MINUTE } from '../../../src/kube/time.js';
import { NETWORK, NETWORK_CONFIG, OVN_CONFIG, OVN_NODE } from '../../support/operator.js';
import { admin, clock, cluster, event, eventsIn, idlePass, logged, scraped } from './scene.js';

const editOvn = (ovnKubernetesConfig) => cluster.edit(NETWORK, { defaultNetwork: { ovnKubernetesConfig } });
const repairs = (since) => logged.slice(since).filter(({ msg }) => msg === 'repaired');

test.serial('events: a crashing container is named with its node, in an Event and then in Degraded', async (t) => {
  const pod = { apiVersion: 'v1', kind: 'Pod', namespace: OVN_NODE.namespace, name: 'ovnkube-node-a' };
  const { apiVersion, kind, ...metadata } = { ...pod, labels: { app: 'ovnkube-node' } };
  const spec = { nodeName: 'worker-7', terminationGracePeriodSeconds: 0, containers: [{ name: 'nbdb', image: 'x' }] };
  await admin.create({ apiVersion, kind, metadata, spec });
  const container = {
    ...{ name: 'nbdb', image: 'x', imageID: '', ready: false, restartCount: 9 },
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 137, reason: 'OOMKilled', message: 'password=hunter2' } },
  };
  await admin.patch(pod, { status: { containerStatuses: [container] } }, { subresource: 'status' });
  await cluster.rollOut(OVN_NODE, { numberAvailable: 2, numberUnavailable: 1 });

  const message =
    'DaemonSet "/openshift-ovn-kubernetes/ovnkube-node" pod ovnkube-node-a is in CrashLoopBackOff: container nbdb on node worker-7 (exit code 137, OOMKilled)';
  t.like(await event('CrashLoopBackOff', /nbdb/), { type: 'Warning', message, involvedObject: { kind: 'Network' } });
  clock.advance(2 * MINUTE);
  t.like(await cluster.condition(NETWORK, 'Degraded', 'True'), { reason: 'CrashLoopBackOff', message });
  await scraped('netrule_condition{resource="Network",condition="Degraded"} 1');
  await scraped('netrule_controller_faults{source="workloads",reason="CrashLoopBackOff"} 1');
  await scraped('netrule_config_refused{resource="Network"} 0');

  await admin.delete(pod);
  await cluster.rollOut(OVN_NODE);
  await scraped('netrule_condition{resource="Network",condition="Degraded"} 0');
});

test.serial('events: a repair names the object, the fields and who had edited them, but no value', async (t) => {
  const since = logged.length;
  const { containers } = (await admin.get(OVN_NODE)).spec.template.spec;
  const target = ['-n', OVN_NODE.namespace, `daemonset/${OVN_NODE.name}`];
  await cluster.kubectl(['annotate', ...target, 'note=not a field of netrule', '--field-manager=bystander']);
  await cluster.kubectl(['set', 'image', ...target, `${containers[1].name}=registry.example/hotfix`]);
  const { message } = await event('Repaired', /ovnkube-node/);
  t.is(
    message,
    'DaemonSet.apps openshift-ovn-kubernetes/ovnkube-node was edited by kubectl-set, and is put back: spec.template.spec.containers[1].image',
  );
  t.like(repairs(since), [{ editedBy: ['kubectl-set'], fields: ['spec.template.spec.containers[1].image'] }]);

  await admin.delete(OVN_CONFIG);
  await event('Repaired', /^ConfigMap openshift-ovn-kubernetes\/ovnkube-config was deleted, and is put back$/);
  await admin.patch(OVN_CONFIG, { metadata: { labels: { 'netrule.io/managed': null } } });
  await event('Repaired', /ovnkube-config was edited, and is put back: metadata.labels/);

  await editOvn({ policyAuditConfig: { rateLimit: 31 } });
  await cluster.rollOutAll();
  await idlePass();
  t.is(repairs(since).length, 3, 'an edit of the config is no repair');
  t.notRegex(JSON.stringify(logged), /hotfix/);
});

test.serial('events: a direct edit that Network.config overwrites is reported', async (t) => {
  const { serviceNetwork } = (await admin.get(NETWORK)).spec;
  await admin.patch(NETWORK, { spec: { serviceNetwork: ['172.31.0.0/16'] } }, { fieldManager: 'hasty' });
  await event('CopiedDown', /spec.serviceNetwork.*network.config cluster.*hasty/);
  t.deepEqual((await admin.get(NETWORK_CONFIG)).spec.serviceNetwork, serviceNetwork);
});

test.serial('events: an accepted edit says what changed, and holds no secret', async (t) => {
  await editOvn({ policyAuditConfig: { rateLimit: 41 } });
  await editOvn({ policyAuditConfig: { rateLimit: 42 } });
  await event('Modified', /: spec.defaultNetwork.ovnKubernetesConfig.policyAuditConfig.rateLimit: 41 -> 42$/);

  const network = (token) => ({ name: 'raw', type: 'Raw', rawCNIConfig: JSON.stringify({ type: 'bridge', token }) });
  await cluster.edit(NETWORK, { additionalNetworks: [network('hunter2')] });
  await event('Modified', /additionalNetworks\[0\].rawCNIConfig: unset -> \(hidden\)/);
  await cluster.edit(NETWORK, { additionalNetworks: [network('hunter3')] });
  await event('Modified', /: spec.additionalNetworks\[0\].rawCNIConfig changed$/);
  await cluster.edit(NETWORK, { additionalNetworks: null });
  t.notRegex(JSON.stringify([await eventsIn('default', 'Modified'), logged]), /hunter/);
});

test.serial('events: a gauge is 1 for as long as an edit is refused', async (t) => {
  await editOvn({ genevePort: 6082 });
  await scraped('netrule_config_refused{resource="Network"} 1');
  await scraped('netrule_config_refused{resource="NetworkAddonsConfig"} 0');
  await editOvn({ genevePort: null });
  t.true(await scraped('netrule_config_refused{resource="Network"} 0'));
});
