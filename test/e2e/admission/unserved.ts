import test from 'ava';
import { pino } from 'pino';
import { eventually } from '../../support/eventually.js';
import { NETWORK, RECORD, startCluster } from '../../support/operator.js';
import { rules } from './scene.js';

const WITHOUT_THE_API = [
  '--disable-admission-plugins=ValidatingAdmissionPolicy',
  ...['policies', 'policybindings'].map(
    (kind) => `--runtime-config=admissionregistration.k8s.io/v1/validatingadmission${kind}=false`,
  ),
];

test.serial('on a cluster without the API the operator carries on, and says so once', async (t) => {
  const cluster = await startCluster({ apiServerFlags: WITHOUT_THE_API });
  t.teardown(() => cluster.stop());
  const lines: string[] = [];
  const log = pino({ level: 'info' }, { write: (line) => void lines.push(line) });
  await cluster.startOperator({ rules, log, options: { admission: 'deny' } });
  const { name, ...kind } = NETWORK;
  const spec = {
    clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
    serviceNetwork: ['172.30.0.0/16'],
    defaultNetwork: { type: 'Other' },
  };
  await cluster.admin.create({ ...kind, metadata: { name }, spec });
  await cluster.exists(RECORD);
  await cluster.edit(NETWORK, { logLevel: 'Debug' });
  await eventually(async () => (await cluster.applied()).logLevel === 'Debug');
  t.is(lines.filter((line) => /has no ValidatingAdmissionPolicy API/.test(line)).length, 1);
});
