import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import tls from 'node:tls';
import test from 'ava';
import { CHECK } from '../../../src/operator/openshift/connectivity/check-api.js';
import { EndpointChecker } from '../../../src/agents/connectivity/endpoint-checker.js';
import { NAMESPACE } from '../../../src/operator/openshift/connectivity/survey.js';
import { connect } from '../../../src/kube/client.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { systemClock } from '../../../src/kube/time.js';
import { testLog as log } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { network, objectsOf, rules } from '../../support/variants.js';
import { apply, installCrd, serve, temporary } from '../edge/scene.js';
import { admin, eventsAbout, foreignAuthority, plane, tlsSecret } from '../trust/scene.js';

let namespaces = 0;

/** A namespace of its own, whose checks lead only to loopback, with the account and Role that netrule renders. */
async function checkerScene(t) {
  const namespace = `checker-${++namespaces}`;
  await installCrd('PodNetworkConnectivityCheck');
  const rendered = JSON.stringify(objectsOf({ base: network('OVNKubernetes') })).replaceAll(NAMESPACE, namespace);
  for (const object of JSON.parse(rendered)) {
    if ((object.metadata.namespace ?? object.metadata.name) === namespace) await apply(object);
  }
  const kubeconfig = await plane.kubeconfigFor({ serviceAccount: { namespace, name: 'network-diagnostics' } });
  return {
    namespace,
    kubeconfig,
    ask: (target, targetEndpoint, spec = {}) =>
      temporary(
        t,
        { ...CHECK, namespace, name: `a-to-${target}` },
        { spec: { sourcePod: 'me', targetEndpoint, ...spec } },
      ),
    async start(options = {}, wrap = (client) => client) {
      const client = await connect({ kubeconfig });
      const pod = { namespace, name: 'me' };
      const checker = new EndpointChecker({
        client: wrap(client),
        rules,
        pod,
        clock: systemClock,
        log,
        intervalMs: 50,
        ...options,
      });
      t.teardown(() => checker.stop().then(() => client.close()));
      return checker;
    },
  };
}

/** Runs a command that serves until it is stopped, and waits for its first line. */
async function netrule(t, args, env) {
  const child = spawn(process.execPath, ['dist/netrule.js', ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const stop = async () => (child.kill(), (await exited)[0]);
  t.teardown(stop);
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (line === undefined) throw new Error(`netrule ${args[0]} did not start`);
  return { line, stop };
}

const reachable = (check, reason) =>
  eventually(async () => {
    const { status } = await admin.get(check);
    return findCondition(status.conditions, 'Reachable').reason === reason && status;
  });

async function probes({ registry }, reason) {
  const [{ values }] = await registry.getMetricsAsJSON();
  return values.find(({ labels }) => labels.reason === reason)?.value ?? 0;
}

test.serial('checker: the commands record an outage and its end when the target stops and returns', async (t) => {
  const { namespace, kubeconfig, ask } = await checkerScene(t);
  const target = await netrule(t, ['check-target', '--listen=0'], { K8S_NODE_NAME: 'b' });
  const [, port] = /port (\d+) of 127\.0\.0\.1$/.exec(target.line);
  t.is(await (await fetch(`http://127.0.0.1:${port}/`)).text(), '127.0.0.1 reached 127.0.0.1 on node b\n');

  const check = await ask('b', `127.0.0.1:${port}`);
  const others = await ask('others', `127.0.0.1:${port}`, { sourcePod: 'another' });
  const env = { KUBECONFIG: kubeconfig, POD_NAME: 'me', POD_NAMESPACE: namespace };
  const source = await netrule(t, ['check-endpoints', '--listen=0', '--interval=100ms'], env);
  t.like((await reachable(check, 'TCPConnectSuccess')).successes, [
    { reason: 'TCPConnect', message: `b: connected to 127.0.0.1:${port}` },
  ]);

  t.is(await target.stop(), 0);
  const [open] = (await reachable(check, 'TCPConnectError')).outages;
  t.is(open.end, undefined);
  await netrule(t, ['check-target', `--listen=${port}`], {});
  const { outages } = await reachable(check, 'TCPConnectSuccess');
  t.is(outages.length, 1);
  t.like(outages[0], { start: open.start, endLogs: [{ success: true }, { success: false }] });
  t.true(outages[0].end >= open.start);

  const { metrics } = JSON.parse(source.line);
  t.regex(metrics, /^http:\/\/127\.0\.0\.1:/);
  await eventually(async () => /reason="TCPConnect"} \d\d/.test(await (await fetch(metrics)).text()));
  t.is(await source.stop(), 0);
  t.is((await admin.get(check)).status.successes.length, 10, 'what was not yet written is flushed on stop');
  t.is((await admin.get(others)).status, undefined);
  const events = (await eventsAbout(namespace, check.name)).map(({ type, reason }) => `${type} ${reason}`);
  t.deepEqual(events.sort(), ['Normal ConnectivityRestored', 'Warning ConnectivityOutageDetected']);
});

test.serial('checker: keeps an outage that came and went while it could not write', async (t) => {
  const { ask, start } = await checkerScene(t);
  const server = createServer((socket) => socket.destroy());
  const port = await serve(t, server);
  const check = await ask('b', `127.0.0.1:${port}`);
  let refusal;
  const checker = await start({}, (client) => client.with({ gate: () => refusal }));
  await reachable(check, 'TCPConnectSuccess');

  refusal = 'cut off';
  await once(server.close(), 'close');
  await eventually(() => probes(checker, 'TCPConnectError'));
  const before = await probes(checker, 'TCPConnect');
  await serve(t, server, port);
  await eventually(async () => (await probes(checker, 'TCPConnect')) > before);
  t.deepEqual((await admin.get(check)).status.outages, []);
  refusal = undefined;
  t.truthy(await eventually(async () => (await admin.get(check)).status.outages[0].end));

  await admin.patch(check, { status: null }, { subresource: 'status' });
  t.is((await reachable(check, 'TCPConnectSuccess')).outages.length, 1, 'a wiped status is put back');
  await admin.delete(check);
  await eventually(async () => (await probes(checker, 'TCPConnect')) === 0);
});

test.serial('checker: names, client certificates, silent targets and bad checks', async (t) => {
  const { namespace, ask, start } = await checkerScene(t);
  const identity = { cert: readFileSync(plane.tls.certFile), key: readFileSync(plane.tls.keyFile) };
  let offered;
  const secure = tls.createServer({ ...identity, requestCert: true, rejectUnauthorized: false }, (socket) => {
    offered ??= socket.on('error', () => {}).getPeerCertificate().subject?.O;
  });
  await admin.create(tlsSecret(namespace, 'client', foreignAuthority()));
  const [securePort, silentPort] = [await serve(t, secure), await serve(t, createServer())];
  const named = await ask('named', `known.invalid:${securePort}`, { tlsClientCert: { name: 'client' } });
  const unknown = await ask('unknown', `unknown.invalid:${securePort}`);
  const silent = await ask('silent', `127.0.0.1:${silentPort}`, { tlsClientCert: { name: 'missing' } });
  const bad = await ask('bad', '127.0.0.1:70000');
  await start({
    timeoutMs: 2000,
    async resolve(host) {
      if (host !== 'known.invalid') throw Object.assign(new Error(), { code: 'ENOTFOUND' });
      return [{ address: '127.0.0.1', family: 4 }];
    },
  });

  t.like((await reachable(named, 'TCPConnectSuccess')).successes, [{ reason: 'TCPConnect' }, { reason: 'DNSResolve' }]);
  t.is(await eventually(() => offered), 'Elsewhere');
  t.like((await reachable(unknown, 'DNSError')).failures, [
    { message: 'unknown: cannot resolve unknown.invalid: ENOTFOUND' },
  ]);
  await reachable(silent, 'TCPConnectSuccess');
  t.regex((await reachable(bad, 'InvalidCheck')).conditions[0].message, /not a host and a port/);
  await admin.patch(bad, { spec: { targetEndpoint: `127.0.0.1:${securePort}` } });
  await reachable(bad, 'TCPConnectSuccess');
});
