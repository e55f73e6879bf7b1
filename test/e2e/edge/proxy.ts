import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import test from 'ava';
import { TRUSTED_BUNDLE } from '../../../src/operator/openshift/ca-injector.js';
import { INSTALL_CONFIG, PROXY, proxyController, USER_BUNDLES } from '../../../src/operator/openshift/proxy/proxy.js';
import { MINUTE } from '../../../src/kube/time.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, encode, eventsAbout, file, foreignAuthority, plane, run } from '../trust/scene.js';
import { builtIn, faultsOf, installCrd, serve, setStatus, temporary } from './scene.js';

const KEY = 'ca-bundle.crt';
const PASSWORD = 'hunter2';
const [INFRASTRUCTURE, NETWORK] = ['Infrastructure', 'Network'].map((kind) => ({ ...PROXY, kind }));
const SYSTEM = foreignAuthority().cert;
const controller = proxyController(builtIn, { systemBundles: ['/nowhere', file(SYSTEM)], timeoutMs: 2000, pauseMs: 1 });

/** With no readiness endpoint, nothing connects to it. */
const httpProxy = `http://me:${PASSWORD}@proxy.invalid:3128`;

async function proxyScene(t, spec) {
  await installOpenCrd(admin, PROXY, { namespaced: false, plural: 'proxies' });
  await installOpenCrd(admin, INFRASTRUCTURE, { namespaced: false, status: false });
  await installCrd('NetworkConfig');
  for (const { namespace } of [TRUSTED_BUNDLE, USER_BUNDLES]) await createNamespace(admin, namespace);
  await temporary(t, INFRASTRUCTURE, { status: { apiServerInternalURI: 'https://api-int.invalid:6443' } });
  const pools = { clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }], serviceNetwork: ['172.30.0.0/16'] };
  await temporary(t, NETWORK, { spec: { networkType: 'OVNKubernetes', ...pools }, status: pools });
  await temporary(t, INSTALL_CONFIG, {
    data: { 'install-config': 'networking: {machineNetwork: [cidr: 10.0.0.0/16]}' },
  });
  await temporary(t, PROXY, { spec });
  t.teardown(() => admin.delete(TRUSTED_BUNDLE));
}

const trust = (t, name, pem) => temporary(t, { ...USER_BUNDLES, name }, { data: { [KEY]: pem } });
const bundle = async () => (await admin.get(TRUSTED_BUNDLE))?.data[KEY];
const bundleIs = (pem) => eventually(async () => (await bundle()) === pem);
const status = async () => (await admin.get(PROXY)).status;
const degraded = ({ health }, pattern) =>
  eventually(() => health.entries('Degraded').find(({ message }) => pattern.test(message)));

test.serial('proxy: waits for its API, publishes the status, follows its inputs and repairs', async (t) => {
  const running = await run(t, controller);
  t.deepEqual(faultsOf(running), []);
  await proxyScene(t, { httpProxy, noProxy: ' .example.com , 192.0.2.1' });
  const noProxy =
    '.cluster.local,.example.com,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,172.30.0.0/16,192.0.2.1,api-int.invalid,localhost';
  t.deepEqual(await eventually(status), { httpProxy, noProxy });
  t.is(await bundle(), SYSTEM);

  await setStatus(PROXY, { noProxy: '*', httpsProxy: 'http://stale.invalid' });
  await eventually(async () => (await status()).noProxy === noProxy);
  t.deepEqual(await status(), { httpProxy, noProxy });
  await admin.delete(TRUSTED_BUNDLE);
  await bundleIs(SYSTEM);
  await admin.patch(TRUSTED_BUNDLE, { data: { [KEY]: 'edited' } });
  await bundleIs(SYSTEM);

  await admin.patch(NETWORK, { status: { serviceNetwork: ['172.30.0.0/16', 'fd02::/112'] } });
  await eventually(async () => (await status()).noProxy.includes(',fd02::/112,'));
  await admin.patch(INFRASTRUCTURE, { status: { platformStatus: { type: 'AWS', aws: { region: 'eu-west-1' } } } });
  await eventually(async () => (await status()).noProxy.includes('.eu-west-1.compute.internal'));
  await admin.patch(PROXY, { spec: { httpProxy: '', noProxy: '' } });
  await eventually(async () => Object.keys((await status()) ?? {}).length === 0);
  t.deepEqual(await running.writesAfterRestart(), []);
});

test.serial('proxy: a bad spec leaves both outputs, quotes no password, and is forgotten once deleted', async (t) => {
  await proxyScene(t, { httpProxy });
  const running = await run(t, controller);
  const before = await status();
  await trust(t, 'extra', foreignAuthority().cert);
  const bad = `ftp://me:${PASSWORD}@proxy.invalid`;
  await admin.patch(PROXY, { spec: { httpProxy: bad, httpsProxy: bad, noProxy: bad, trustedCA: { name: 'extra' } } });
  const { reason, message } = await degraded(running, /httpProxy is not[^]*httpsProxy is not[^]*noProxy/);
  t.is(reason, 'InvalidProxyConfig');
  t.false(message.includes(PASSWORD));
  t.deepEqual([await status(), await bundle()], [before, SYSTEM]);
  await admin.delete(PROXY);
  await running.healthy();
  t.is(await bundle(), SYSTEM);
});

test.serial('proxy: merges only certificates, even from a source named like the output', async (t) => {
  const { cert, key } = foreignAuthority();
  await proxyScene(t, { trustedCA: { name: TRUSTED_BUNDLE.name } });
  const source = await trust(t, TRUSTED_BUNDLE.name, key + cert);
  const running = await run(t, controller);
  t.is(await bundle(), `${cert}\n${SYSTEM}`);
  t.like(await eventsAbout('default', 'cluster'), [{ reason: 'TrustBundleFiltered' }]);

  await admin.patch(source, { data: { [KEY]: cert + cert.replace(/\n.{8}/, '\nAAAAAAAA') } });
  t.is((await running.debouncedFailure()).reason, 'TrustBundleValidationFailure');
  await admin.delete(source);
  await degraded(running, /openshift-config\/trusted-ca-bundle does not exist/);
  t.is(await bundle(), `${cert}\n${SYSTEM}`);

  const next = foreignAuthority().cert;
  await trust(t, TRUSTED_BUNDLE.name, next);
  await bundleIs(`${next}\n${SYSTEM}`);
  await running.healthy();
});

test.serial('proxy: writes the bundle even when the status cannot be derived', async (t) => {
  await proxyScene(t, { httpProxy });
  await admin.patch(INSTALL_CONFIG, { data: { 'install-config': `pullSecret: [${PASSWORD}` } });
  const running = await run(t, controller);
  const { reason, message } = await running.debouncedFailure();
  t.deepEqual([reason, await status(), await bundle()], ['StatusError', undefined, SYSTEM]);
  t.regex(message, /no readable install-config$/);
  await admin.patch(INSTALL_CONFIG, { data: { 'install-config': 'baseDomain: invalid' } });
  await eventually(status);
});

const TLS = { cert: readFileSync(plane.tls.certFile, 'utf8'), key: readFileSync(plane.tls.keyFile) };

/** A proxy that wants a password, and leads only to the given loopback ports. */
function forwardProxy(server, ports) {
  const admits = ({ headers }, port) =>
    headers['proxy-authorization'] === `Basic ${encode(`me:${PASSWORD}@`)}` && ports.includes(Number(port));
  return server
    .on('request', (request, response) => {
      const { port, pathname: path } = new URL(request.url);
      if (!admits(request, port)) return response.writeHead(407).end();
      http
        .get({ host: '127.0.0.1', port, path }, (answer) => response.writeHead(answer.resume().statusCode).end())
        .on('error', () => response.destroy());
    })
    .on('connect', (request, socket) => {
      const port = request.url.split(':')[1];
      if (!admits(request, port)) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(Number(port), '127.0.0.1').on('error', () => {})).pipe(socket);
    });
}

test.serial('proxy: is published only once its readiness endpoints answer through it', async (t) => {
  const site = { status: 503, visits: 0 };
  const answer = (_, response) => site.status && response.writeHead((site.visits++, site.status)).end();
  const ports = [await serve(t, http.createServer(answer)), await serve(t, https.createServer(TLS, answer))];
  const plain = await serve(t, forwardProxy(http.createServer(), ports));
  const secure = await serve(t, forwardProxy(https.createServer(TLS), ports));
  const readinessEndpoints = [`http://127.0.0.1:${ports[0]}/up?token=${PASSWORD}`, `https://127.0.0.1:${ports[1]}/up`];
  await proxyScene(t, { httpProxy: `http://me:${PASSWORD}@127.0.0.1:${plain}`, readinessEndpoints });
  const running = await run(t, controller);
  const refusal = async (pattern) => {
    const { reason, message } = await degraded(running, pattern);
    t.deepEqual([reason, message.includes(PASSWORD)], ['InvalidProxyConfig', false]);
    t.deepEqual([await status(), await bundle()], [undefined, undefined]);
  };
  await refusal(/the answer was 407\n.*the proxy answered 407/);

  await admin.patch(PROXY, { spec: { httpProxy: `http://me:${PASSWORD}%40@127.0.0.1:${plain}` } });
  await refusal(/the answer was 503\n.*certificate/);
  t.is(site.visits, 3);

  site.status = 0;
  await trust(t, 'site', TLS.cert);
  const httpsProxy = `https://me:${PASSWORD}%40@127.0.0.1:${secure}`;
  await admin.patch(PROXY, { spec: { httpsProxy, trustedCA: { name: 'site' } } });
  await refusal(new RegExp(`no answer within 2 s\\n.*through https://127.0.0.1:${secure}: no answer within 2 s`));

  site.status = 302;
  running.clock.advance(MINUTE);
  t.like(await eventually(status), { httpsProxy });
  await running.healthy();
  const { visits } = site;
  await admin.delete(TRUSTED_BUNDLE);
  await eventually(bundle);
  t.is(site.visits, visits, 'probes that have passed are not repeated');
});
