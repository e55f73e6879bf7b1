import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { BINDING, POLICY, POLICY_LABEL } from '../../../src/admission/policy.js';
import { PACKAGE_ROOT } from '../../../src/rulebook/files.js';
import { findProgram } from '../../../tools/control-plane/programs.js';
import { eventually } from '../../support/eventually.js';
import { NETWORK, OVN_NODE, RECORD, startCluster } from '../../support/operator.js';
import { rules } from './scene.js';

/** The commands in the manual's section on uninstalling, as arguments for kubectl. */
function documentedCommands(): string[][] {
  const [section] = /^## Uninstalling.*?^## /ms.exec(readFileSync(join(PACKAGE_ROOT, 'docs/install.md'), 'utf8'))!;
  return [...section.matchAll(/^kubectl (.*)/gm)].map(([, line]) =>
    line.split(' ').map((word) => (word.startsWith('manifests') ? join(PACKAGE_ROOT, word) : word)),
  );
}

((await findProgram('kube-controller-manager')) ? test.serial : test.serial.skip)(
  'the documented uninstall removes the policies and leaves the network running',
  async (t) => {
    const cluster = await startCluster({ controllerManager: true });
    t.teardown(() => cluster.stop());
    const { admin } = cluster;
    await cluster.startOperator({ rules, options: { admission: 'warn' } });
    await cluster.kubectl(['apply', '-f', join(PACKAGE_ROOT, 'manifests/samples/network.yaml')]);
    const { metadata } = await cluster.exists(OVN_NODE);
    await cluster.exists({ ...BINDING, name: 'netrule.protection' });
    // The operator runs in this process, so deleting its Deployment does not stop it.
    await cluster.stopOperator();

    const commands = documentedCommands();
    t.is(commands.length, 3);
    for (const command of commands) await cluster.kubectl(command);
    // The policies that limit each node to itself belong to the network, and stay with it.
    const published = (kind) => admin.list({ ...kind, labelSelector: POLICY_LABEL });
    await eventually(async () => (await published(POLICY)).length + (await published(BINDING)).length === 0);
    t.falsy(await admin.get(NETWORK));
    const left = await admin.get(OVN_NODE);
    t.is(left.metadata.uid, metadata.uid);
    t.deepEqual(
      left.metadata.ownerReferences.map(({ name }) => name),
      ['kube-system'],
    );
    t.truthy(await admin.get(RECORD));
  },
);
