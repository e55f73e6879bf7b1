/** What must hold of every operand, as far as the objects alone can show it. */
import { spawnSync } from 'node:child_process';
import test from 'ava';
import uniqBy from 'lodash/uniqBy.js';
import { render } from '../../src/index.js';
import { identify } from '../../src/render/manifest.js';
import { groupOf } from '../../src/values/api-version.js';
import { renderDeploys } from '../../src/render/render-deploys.js';
import { findProgram } from '../../tools/control-plane/programs.js';
import {
  containersOf,
  liveWorkloads,
  objectsBelow,
  podOf,
  precedesNetwork,
  scriptsIn,
  workloadsIn,
} from '../support/operands.js';
import { decide, IMAGES, NOT_RENDERED, objectsOf, OPENSHIFT, rules, VARIANTS } from '../support/variants.js';

const shellcheck = await findProgram('shellcheck');
const OPTIONAL_GROUPS = [...OPENSHIFT.apis.map(groupOf), 'cert-manager.io'];

/** Deployments that issue a webhook's certificate, and the Secret that each writes. */
const ISSUERS = { 'kubemacpool-cert-manager': 'kubemacpool-service', 'nmstate-cert-manager': 'nmstate-webhook' };

/** What an object is, or has a controller make, in its namespace. */
function supplies({ kind, metadata: { name, annotations }, spec }, facts) {
  const served = facts?.openshift && annotations?.['service.beta.openshift.io/serving-cert-secret-name'];
  if (kind === 'OperatorPKI') return [`Secret ${name}-ca`, `ConfigMap ${name}-ca`, `Secret ${name}-cert`];
  if (kind === 'Certificate') return [`Secret ${spec.secretName}`];
  if (kind === 'Deployment' && name in ISSUERS) return [`Secret ${ISSUERS[name]}`];
  return served ? [`Secret ${served}`] : [`${kind} ${name}`];
}

/** An optional ConfigMap is the administrator's to make. An optional Secret is one that a container waits for. */
function* needs(pod) {
  if (pod.serviceAccountName && pod.serviceAccountName !== 'default') yield `ServiceAccount ${pod.serviceAccountName}`;
  for (const node of objectsBelow(pod)) {
    const configMap = node.configMap ?? node.configMapRef ?? node.configMapKeyRef;
    const secret = node.secret ?? node.secretRef ?? node.secretKeyRef;
    if (configMap && !configMap.optional) yield `ConfigMap ${configMap.name}`;
    if (secret) yield `Secret ${secret.secretName ?? secret.name}`;
  }
}

for (const variant of VARIANTS) {
  const { name, facts } = variant;

  test(`${name}: whatever a pod names has a supplier`, (t) => {
    const objects = objectsOf(variant);
    const missing = workloadsIn(objects).flatMap((workload) => {
      const neighbours = objects.filter(({ metadata }) => metadata.namespace === workload.metadata.namespace);
      const supplied = neighbours.flatMap((object) => supplies(object, facts));
      return [...needs(podOf(workload))].filter((need) => !supplied.includes(need));
    });
    t.deepEqual(missing, []);
  });

  test(`${name}: optional APIs are used only where they are served, and roles have no wildcards`, (t) => {
    const unserved = ({ apiVersion }) =>
      OPTIONAL_GROUPS.includes(groupOf(apiVersion)) && !facts?.apis?.includes(apiVersion);
    const wild = ({ kind, rules }) => kind.endsWith('Role') && JSON.stringify(rules ?? []).includes('*');
    const faulty = objectsOf(variant).filter((object) => unserved(object) || wild(object));
    t.deepEqual(faulty.map(identify), []);
  });

  test(`${name}: once it has rolled out, nothing changes`, (t) => {
    const objects = objectsOf({ ...variant, facts: { ...facts, release: '1.0.0', workloads: {} } });
    const workloads = liveWorkloads(objects, '1.0.0');
    t.deepEqual(objectsOf({ ...variant, facts: { ...facts, release: '1.0.0', workloads } }), objects);
  });
}

const everything = VARIANTS.flatMap((variant) => objectsOf(variant));

test('the variants reach every folder that is deployed', (t) => {
  const reached = VARIANTS.flatMap((variant) =>
    renderDeploys(rules, decide(variant), IMAGES).map(({ deploy }) => deploy.folder),
  );
  const folders = Object.keys(NOT_RENDERED).flatMap((name) => rules.resource(name).deploys.map(({ folder }) => folder));
  t.deepEqual(
    folders.filter((folder) => !reached.includes(folder)),
    [],
  );
});

test("what precedes the network is on the hosts' network, and knows the API server's address", (t) => {
  for (const workload of workloadsIn(everything).filter(precedesNetwork)) {
    const pod = podOf(workload);
    const env = containersOf(workload).flatMap((container) => container.env ?? []);
    const told = env.some(({ name, value }) => name === 'KUBERNETES_SERVICE_HOST' && value === 'api.invalid');
    t.true(pod.hostNetwork, identify(workload));
    t.true(told || !pod.serviceAccountName || pod.automountServiceAccountToken === false, identify(workload));
  }
});

test('on OpenShift, an image variable that is missing is an error that names it', (t) => {
  const onOpenShift = VARIANTS.filter(({ base, facts }) => base.kind === 'Network' && facts?.openshift);
  for (const variant of onOpenShift) {
    const used = JSON.stringify(objectsOf(variant));
    // The connectivity checks run the operator's own image unless they are given another.
    const names = Object.keys(IMAGES).filter(
      (name) => used.includes(IMAGES[name]) && !name.startsWith('NETWORK_CHECK_'),
    );
    for (const name of names) {
      t.throws(() => render(rules, decide(variant), { ...IMAGES, [name]: '' }), { message: new RegExp(` ${name} `) });
    }
  }
});

test('the kubelet finds nothing to expand in a script', (t) => {
  for (const workload of workloadsIn(everything)) {
    const names = containersOf(workload).flatMap(({ env = [] }) => env.map(({ name }) => `$(${name})`));
    for (const { text } of scriptsIn(workload)) {
      t.false(
        ['$$', ...names].some((expanded) => text.includes(expanded)),
        text,
      );
    }
  }
});

(shellcheck ? test : test.skip)('ShellCheck passes on every embedded script', (t) => {
  const scripts = everything.flatMap((object) => [...scriptsIn(object)].map((script) => ({ ...script, object })));
  for (const { shell, text, object } of uniqBy(scripts, 'text')) {
    const { status, stdout } = spawnSync(shellcheck, [`--shell=${shell}`, '-'], { input: text, encoding: 'utf8' });
    t.is(status, 0, `${identify(object)}\n${stdout}`);
  }
});

test("each of Network's namespaces denies pod traffic by default", (t) => {
  for (const variant of VARIANTS.filter(({ base }) => base.kind === 'Network')) {
    const objects = objectsOf(variant);
    const closed = objects.filter(({ kind, metadata }) => kind === 'NetworkPolicy' && metadata.name === 'default-deny');
    t.deepEqual(
      closed.map(({ metadata }) => metadata.namespace).sort(),
      objects.flatMap(({ kind, metadata }) => (kind === 'Namespace' ? [metadata.name] : [])).sort(),
      variant.name,
    );
  }
});
