/** No Prometheus Operator runs here, so the test turns its two objects into a real Prometheus's configuration. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { SECRET } from '../../../src/kube/objects.js';
import { Daemon, freePort } from '../../../tools/control-plane/processes.js';
import { ACCOUNT } from '../../../tools/local-cluster.js';
import { installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { NETWORK } from '../../support/operator.js';
import { admin, cluster, faults, operator, programs, tokenFile } from './scene.js';

const { namespace } = ACCOUNT;
const RULE = { apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', namespace, name: 'netrule' };
const MONITOR = { ...RULE, kind: 'ServiceMonitor', name: 'netrule-metrics' };

/** Serves the APIs, and then does as the kubelet would: puts the Secret's token in its file. */
async function monitoringScene() {
  for (const kind of [RULE, MONITOR]) await installOpenCrd(admin, kind);
  const [rule, monitor] = await Promise.all([RULE, MONITOR].map(cluster.exists));
  const { name, key } = monitor.spec.endpoints[0].authorization.credentials;
  writeFileSync(tokenFile, Buffer.from((await admin.get({ ...SECRET, namespace, name })).data[key], 'base64'));
  return { rule, monitor };
}

const statusWith = async (token) =>
  (await fetch(`${operator.scrapeUrl}/metrics`, { headers: token ? { Authorization: `Bearer ${token}` } : {} })).status;

test.serial('monitoring: the ServiceMonitor leads to the pod’s port, which answers only to its token', async (t) => {
  t.is(await statusWith(' '), 401, 'before there is a token');
  const { rule, monitor } = await monitoringScene();
  const deployment = await admin.get({ apiVersion: 'apps/v1', kind: 'Deployment', namespace, name: 'netrule' });
  const { metadata, spec } = deployment.spec.template;
  const [endpoint] = monitor.spec.endpoints;
  const labelSelector = Object.entries(monitor.spec.selector.matchLabels)
    .map((pair) => pair.join('='))
    .join();
  const [service] = await admin.list({ apiVersion: 'v1', kind: 'Service', namespace, labelSelector });
  t.like(metadata.labels, service.spec.selector);
  const { targetPort } = service.spec.ports.find(({ name }) => name === endpoint.port);
  const [{ ports, args, volumeMounts }] = spec.containers;
  t.true(args.includes(`--scrape-address=*:${ports.find(({ name }) => name === targetPort).containerPort}`));
  const volume = spec.volumes.find(({ secret }) => secret?.secretName === endpoint.authorization.credentials.name);
  t.is(volumeMounts.find(({ name }) => name === volume.name).mountPath, '/var/run/netrule/metrics');
  t.is(rule.metadata.ownerReferences[0].uid, deployment.metadata.uid);

  const token = readFileSync(tokenFile, 'utf8');
  t.deepEqual(await Promise.all([undefined, 'wrong', token].map(statusWith)), [401, 401, 200]);

  await admin.patch(RULE, { spec: { groups: [] } });
  await eventually(async () => (await admin.get(RULE)).spec.groups.length > 0);
  t.deepEqual(faults(), []);
});

(programs ? test.serial : test.serial.skip)('monitoring: Prometheus scrapes, and alerts on a refusal', async (t) => {
  const { rule } = await monitoringScene();
  const file = (name, content) => {
    writeFileSync(join(cluster.folder, name), JSON.stringify(content));
    return join(cluster.folder, name);
  };
  const targets = [{ targets: [new URL(operator.scrapeUrl).host], labels: { namespace } }];
  const config = file('prometheus.yaml', {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [file('alerts.yaml', rule.spec)],
    scrape_configs: [{ job_name: 'netrule', authorization: { credentials_file: tokenFile }, static_configs: targets }],
  });
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    `--config.file=${config}`,
    `--web.listen-address=${address}`,
    `--storage.tsdb.path=${cluster.folder}/tsdb`,
  ];
  const prometheus = new Daemon(programs.prometheus, flags, join(cluster.folder, 'prometheus.log'));
  t.teardown(() => prometheus.kill());

  const editPort = (genevePort) => cluster.edit(NETWORK, { defaultNetwork: { ovnKubernetesConfig: { genevePort } } });
  await editPort(6082);
  t.teardown(() => editPort(null));
  const pending = await eventually(async () => {
    const { alerts } = (await (await fetch(`http://${address}/api/v1/alerts`)).json()).data;
    const names = alerts.map(({ labels }) => labels.alertname);
    return !names.includes('NetruleDown') && alerts[names.indexOf('NetruleConfigRefused')];
  });
  t.like(pending, {
    labels: { namespace, resource: 'Network' },
    annotations: { summary: 'An edit of Network is refused.' },
  });
});
