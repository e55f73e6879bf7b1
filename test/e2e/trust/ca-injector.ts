import test from 'ava';
import { caInjectorController, INJECT_LABEL, TRUSTED_BUNDLE } from '../../../src/operator/openshift/ca-injector.js';
import { CONFIG_MAP } from '../../../src/kube/objects.js';
import { createNamespace } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, eventsAbout, foreignAuthority, run } from './scene.js';

const [KEY, COMPONENT] = ['ca-bundle.crt', 'openshift.io/owning-component'];
let namespaces = 0;

async function injectorScene(t) {
  const namespace = await createNamespace(admin, `inject-${++namespaces}`);
  await createNamespace(admin, TRUSTED_BUNDLE.namespace);
  t.teardown(() => admin.delete(TRUSTED_BUNDLE));
  const ref = (name) => ({ ...CONFIG_MAP, namespace, name });
  const source = {
    namespace: TRUSTED_BUNDLE.namespace,
    name: TRUSTED_BUNDLE.name,
    annotations: { [COMPONENT]: 'Networking' },
  };
  return {
    namespace,
    ref,
    async publish(bundle = foreignAuthority().cert) {
      await admin.apply({ ...CONFIG_MAP, metadata: source, data: { [KEY]: bundle } }, { fieldManager: 'test' });
      return bundle;
    },
    target: (name, { label = 'true', annotations, ...rest } = {}) =>
      admin.create({
        ...CONFIG_MAP,
        metadata: { namespace, name, labels: { [INJECT_LABEL]: label }, annotations },
        ...rest,
      }),
    holding: (name, bundle) => eventually(() => admin.get(ref(name)).then((map) => map.data[KEY] === bundle && map)),
  };
}

test.serial('ca-injector: fills, updates and repairs its targets, and nothing else', async (t) => {
  const { ref, publish, target, holding } = await injectorScene(t);
  await target('plain', { data: { own: 'kept' } });
  await target('claimed', { annotations: { [COMPONENT]: 'Console' } });
  const bystander = await target('bystander', { label: 'True' });
  const { health, writesAfterRestart } = await run(t, caInjectorController);
  t.deepEqual([...health.pending(), ...health.entries('Degraded')], [], 'a missing source is no fault');

  const first = await publish();
  t.like(await holding('plain', first), {
    data: { own: 'kept' },
    metadata: { annotations: { [COMPONENT]: 'Networking' } },
  });
  t.is((await holding('claimed', first)).metadata.annotations[COMPONENT], 'Console');
  await admin.patch(ref('plain'), { data: { [KEY]: 'edited' } });
  await holding('plain', first);

  await admin.patch(ref('claimed'), { metadata: { labels: null } });
  await holding('plain', await publish());
  t.deepEqual(await writesAfterRestart(), []);
  await holding('claimed', first);
  t.deepEqual(await admin.get(ref('bystander')), bystander);
});

test.serial('ca-injector: spreads no bundle that is empty, damaged or holds a key', async (t) => {
  const { ref, publish, target, holding } = await injectorScene(t);
  await target('app');
  const good = await publish();
  const { health, healthy } = await run(t, caInjectorController);
  const before = await holding('app', good);
  const { cert, key } = foreignAuthority();
  for (const bad of ['', cert + key, cert + cert.replace(/\n.{8}/, '\nAAAAAAAA')]) {
    await publish(bad);
    t.is((await eventually(() => health.entries('Degraded')[0])).reason, 'InvalidInjectorConfig');
    await admin.delete(TRUSTED_BUNDLE);
    await healthy();
  }
  t.deepEqual(await admin.get(ref('app')), before);
});

test.serial('ca-injector: immutable targets get an event, and neither starve others nor degrade', async (t) => {
  const { namespace, publish, target, holding } = await injectorScene(t);
  const names = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}-${index}`);
  await Promise.all(names('frozen', 10).map((name) => target(name, { immutable: true })));
  await Promise.all(names('open', 40).map((name) => target(name)));
  const bundle = await publish();
  const { health, writesAfterRestart } = await run(t, caInjectorController);
  for (const name of names('open', 40)) await holding(name, bundle);
  const [event] = await eventsAbout(namespace, 'frozen-0');
  t.like(event, { type: 'Warning', reason: 'CABundleNotInjected' });
  t.regex(event.message, /immutable/);
  t.deepEqual([...health.pending(), ...health.entries('Degraded')], []);
  t.deepEqual(await writesAfterRestart(), []);
});
