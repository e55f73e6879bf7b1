import test from 'ava';
import { NotServedError } from '../../../src/kube/errors.js';
import { EventRecorder } from '../../../src/kube/events.js';
import { CONFIG_MAP, refOf } from '../../../src/kube/objects.js';
import { systemClock } from '../../../src/kube/time.js';
import { installOpenCrd, testLog as log } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, plane, scene } from './scene.js';

const isWatch = (request) => request.watch && request.path.endsWith('/configmaps');

test.serial('cache: selects, transforms, is shared, and tells only of real changes', async (t) => {
  const { caches, proxy, namespace, map, ref } = await scene(t);
  await admin.create(map('in', { v: '1' }, { pick: 'me' }));
  await admin.create(map('out', { v: '1' }));
  const spec = { ...CONFIG_MAP, namespace, labelSelector: 'pick=me', transform: (object) => object.data.v };
  const [first, second] = [caches.acquire(spec), caches.acquire({ ...spec })];
  const bare = caches.acquire({ ...CONFIG_MAP, namespace, name: 'out', metadataOnly: true });
  t.is(first.cache, second.cache);
  const seen = [];
  first.cache.subscribe(() => t.log(JSON.parse('a broken listener')));
  first.cache.subscribe(({ previous, current }) => seen.push(`${previous}>${current}`));
  await Promise.all([first.cache.synced, bare.cache.synced]);
  t.like(bare.cache.values(), [
    { kind: 'ConfigMap', metadata: { name: 'out', managedFields: undefined }, data: undefined },
  ]);

  second.release();
  await admin.patch(ref('in'), { data: { other: 'x' } });
  await admin.patch(ref('in'), { data: { v: 'é'.repeat(200_000) } });
  await admin.patch(ref('in'), { metadata: { labels: { pick: null } } });
  await eventually(() => seen.length === 3);
  t.deepEqual(
    seen.map((each) => each.replace(/é{200000}/, 'long')),
    ['undefined>1', '1>long', 'long>undefined'],
  );

  first.release();
  bare.release();
  await eventually(() => proxy.openWatches() === 1); // That on CRDs.
});

test.serial('cache: catches up after 410, a cut, a stall and a server restart, and is never emptied', async (t) => {
  const { caches, proxy, namespace, map, ref } = await scene(t, { watchSeconds: 1 });
  await admin.create(map('steady'));
  const { cache } = caches.acquire({ ...CONFIG_MAP, namespace });
  const gone = [];
  cache.subscribe(({ key, current }) => current || gone.push(key));
  const upsets = {
    expired: () => [proxy.inject({ kind: 'status', code: 410 }, { times: 2, when: isWatch }), proxy.stallWatches()],
    cut: () => [proxy.inject({ kind: 'status', code: 500 }, { times: 3 }), proxy.dropWatches()],
    stalled: () => proxy.stallWatches(),
    restarted: () => plane.restartApiServer(() => eventually(() => cache.failure)),
  };
  for (const [name, upset] of Object.entries(upsets)) {
    await admin.create(map(`before-${name}`));
    await eventually(() => cache.get(`${namespace}/before-${name}`) && proxy.openWatches() >= 2);
    await upset();
    await admin.delete(ref(`before-${name}`));
    await admin.create(map(name));
    await eventually(() => cache.get(`${namespace}/${name}`));
  }
  t.deepEqual(
    gone,
    Object.keys(upsets).map((name) => `${namespace}/before-${name}`),
  );
  t.is(cache.failure, undefined);
});

test.serial('cache: waits for an absent API, and follows its CRD in and out', async (t) => {
  const { caches, client, namespace } = await scene(t);
  const kind = { apiVersion: 'later.test/v1', kind: 'Widget' };
  const { cache } = caches.acquire(kind);
  await cache.synced;
  t.like(cache, { served: false, failure: undefined });

  const crd = await installOpenCrd(admin, kind);
  const widget = await admin.create({ ...kind, metadata: { namespace, name: 'w' } });
  await client.patch(refOf(widget), { status: { seen: true } }, { subresource: 'status' });
  await eventually(() => cache.get(`${namespace}/w`)?.status?.seen);
  await admin.delete(crd);
  await eventually(() => !cache.served);
  t.deepEqual(cache.keys(), []);
  await t.throwsAsync(client.get(refOf(widget)), { instanceOf: NotServedError });
});

test.serial('events: each is written once for a generation, even across a restart', async (t) => {
  const { client, proxy, namespace, map } = await scene(t);
  const subject = await admin.create(map('a'));
  for (const recorder of [new EventRecorder(client, systemClock, log), new EventRecorder(client, systemClock, log)]) {
    await Promise.all([recorder.warning(subject, 'Odd', 'one'), recorder.warning(subject, 'Odd', 'one')]);
    await recorder.normal({ ...subject, metadata: { ...subject.metadata, generation: 2 } }, 'Fine', 'two');
  }
  t.is(proxy.requests.filter(({ method }) => method !== 'GET').length, 2);
  t.regex(await plane.kubectl(['describe', '-n', namespace, 'configmap', 'a']), /Warning +Odd .* netrule +one/);
});
