import test from 'ava';
import { PROBED_AT, publishMtu } from '../../../src/agents/measure-mtu.js';
import { probeDecision } from '../../../src/operator/facts/host-mtu.js';
import { loadRules, render } from '../../../src/index.js';
import { connect } from '../../../src/kube/client.js';
import { CONFIG_MAP } from '../../../src/kube/objects.js';
import { createAccount } from '../../support/cluster.js';
import { admin, plane } from './scene.js';

test.serial('mtu: each probe overwrites the value and leaves a new stamp', async (t) => {
  const place = { namespace: 'probe', name: 'mtu' };
  const rules = await loadRules();
  const role = render(rules, probeDecision(rules, 'probe', {})).find(({ kind }) => kind === 'Role');
  const kubeconfig = await createAccount(plane, { namespace: 'probe', name: 'mtu-prober' }, role.rules);
  const prober = await connect({ kubeconfig });
  const probe = async (mtu) => {
    await publishMtu(prober, mtu, { ...place, retryMs: 500 });
    return admin.get({ ...CONFIG_MAP, ...place });
  };
  const first = await probe(1500);
  await admin.patch({ ...CONFIG_MAP, ...place }, { data: { mtu: '9000' } });
  const second = await probe(1500);
  t.deepEqual([first.data, second.data], [{ mtu: '1500' }, { mtu: '1500' }]);
  t.true(second.metadata.annotations[PROBED_AT] > first.metadata.annotations[PROBED_AT]);
  await t.throwsAsync(publishMtu(prober, 1500, { namespace: 'nowhere', name: 'mtu', retryMs: 1 }), { code: 404 });
});
