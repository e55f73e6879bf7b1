/** Real programs take what the templates give them. */
import { spawnSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import uniq from 'lodash/uniq.js';
import { parse } from 'yaml';
import { pkiController } from '../../../src/operator/openshift/pki/pki.js';
import { runControllers } from '../../../src/operator/runtime/run-controllers.js';
import { signerController } from '../../../src/operator/openshift/signer/signer.js';
import { runToEnd } from '../../../tools/control-plane/processes.js';
import { findControlPlane, findProgram } from '../../../tools/control-plane/programs.js';
import { TestClock } from '../../support/clock.js';
import { testLog as log } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { containerOf, named } from '../../support/operands.js';
import { rules } from '../../support/variants.js';
import { admin, apply, plane, RENDERED } from './scene.js';

const kubeProxy = await findProgram('kube-proxy');

/** Has kube-proxy load and validate a config, and print it instead of running. It only logs a field that it does not know. */
function readProxyConfig(text) {
  const [input, output] = ['in', 'out'].map((name) => join(plane.folder, `proxy-${name}.yaml`));
  writeFileSync(input, text);
  const { status, stderr } = spawnSync(kubeProxy, [`--config=${input}`, `--write-config-to=${output}`], {
    encoding: 'utf8',
    env: {},
  });
  if (status !== 0 || /lenient|strict decoding/.test(stderr)) throw new Error(stderr);
  return parse(readFileSync(output, 'utf8'));
}

(kubeProxy ? test.serial : test.serial.skip)('kube-proxy reads every rendered config strictly', (t) => {
  const texts = RENDERED.flatMap(({ objects }) =>
    objects.flatMap(({ data }) => data?.['kube-proxy-config.yaml'] ?? []),
  );
  // Two modes exist only in OpenShiftSDN's own build of the proxy.
  const standard = texts.map((text) => text.replace(/^mode: (unidling\+iptables|disabled)$/m, 'mode: iptables'));
  for (const text of uniq(standard)) {
    const { mode, bindAddress, healthzBindAddress, metricsBindAddress } = parse(text);
    t.like(readProxyConfig(text), { mode, bindAddress, healthzBindAddress, metricsBindAddress });
  }
  t.throws(() => readProxyConfig(`${standard[0]}misspelt: 1\n`), { message: /misspelt/ });
});

test.serial("the IPsec pod's own script and account get a certificate from the signer, once", async (t) => {
  const { objects } = RENDERED.find(({ name }) => name === 'OVN with IPsec');
  const pod = named(objects, 'DaemonSet', 'ovn-ipsec-containerized');
  const { namespace } = pod.metadata;
  const needed = ['ServiceAccount', 'ClusterRole', 'ClusterRoleBinding', 'OperatorPKI'];
  for (const object of objects)
    if (needed.includes(object.kind) && /ovn|signer/.test(object.metadata.name)) await apply(object);

  const controllers = [
    pkiController(
      () => rules,
      () => true,
    ),
    signerController,
  ];
  const { kubeconfig } = plane;
  const running = await runControllers({
    controllers,
    kubeconfig,
    clock: new TestClock(),
    log,
    release: '1.0.0',
    lease: false,
  });
  t.teardown(() => running.stop());
  const { data } = await eventually(() =>
    admin.get({ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: 'signer-ca' }),
  );

  const id = '0b7e7d0c-3c1f-4a5e-9d41-5d6f6f1c2a10';
  const folder = mkdtempSync(join(plane.folder, 'node-'));
  const bundle = join(folder, 'bundle.crt');
  writeFileSync(bundle, data['ca-bundle.crt']);
  writeFileSync(join(folder, 'ovs-vsctl'), `#!/bin/sh\necho '"${id}"'\n`, { mode: 0o755 });
  const env = {
    PATH: [folder, dirname((await findControlPlane()).kubectl), process.env.PATH].join(':'),
    HOME: folder,
    KUBECONFIG: await plane.kubeconfigFor({
      serviceAccount: { namespace, name: pod.spec.template.spec.serviceAccountName },
    }),
    K8S_NODE: 'worker-1.example.com',
  };
  const start = async () => {
    await runToEnd('bash', [...containerOf(pod, 'ovn-keys').command.slice(1), folder, bundle], { env });
    return new X509Certificate(readFileSync(join(folder, 'ipsec-cert.pem')));
  };

  const first = await start();
  t.is(first.subjectAltName, `DNS:${id}`);
  t.true(first.verify(new X509Certificate(data['ca-bundle.crt']).publicKey));
  t.is((await start()).serialNumber, first.serialNumber);

  writeFileSync(join(folder, 'ipsec-privkey.pem'), 'damaged');
  t.not((await start()).serialNumber, first.serialNumber);
});
