import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { DEBOUNCE_MS } from '../../../src/operator/runtime/health.js';
import { runControllers, runtimeRules } from '../../../src/operator/runtime/run-controllers.js';
import { loadRules } from '../../../src/index.js';
import { SECRET } from '../../../src/kube/objects.js';
import { startControlPlane } from '../../../tools/control-plane/index.js';
import { TestClock } from '../../support/clock.js';
import { createAccount, testLog as log } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';

// Here, since AVA takes no test that is declared after a later wait.
export const rules = await loadRules();
export const plane = await startControlPlane();
export const { admin } = plane;
test.after.always(() => plane.stop());

export const RELEASE = '1.2.3';

/** Runs one controller, as an account that has only the rules that it declares. */
export async function run(t, controller, clock = new TestClock()) {
  const account = { namespace: 'operator', name: controller.name };
  const kubeconfig = await createAccount(plane, account, [...runtimeRules(), ...controller.rules]);
  const running = await runControllers({
    controllers: [controller],
    kubeconfig,
    clock,
    log,
    release: RELEASE,
    lease: false,
  });
  t.teardown(() => running.stop());
  await running.started;
  const { health } = running;
  return {
    ...running,
    clock,
    /** Waits for a failure, checks that it is debounced, and returns it as it is shown two minutes later. */
    async debouncedFailure() {
      await eventually(() => health.pending().length > 0);
      t.deepEqual(health.entries('Degraded'), []);
      clock.advance(DEBOUNCE_MS);
      return health.entries('Degraded')[0];
    },
    healthy: () => eventually(() => health.entries('Degraded').length + health.pending().length === 0),
    /** Stops it and starts it again, and returns what the new one wrote in its first passes. */
    async writesAfterRestart() {
      await running.stop();
      const again = await run(t, controller, clock);
      await again.stop();
      const { values } = await again.metrics.requests.get();
      return values.map(({ labels }) => labels).filter(({ verb }) => !['get', 'list', 'watch'].includes(verb));
    },
  };
}

export async function eventsAbout(namespace, name) {
  return admin.list({ apiVersion: 'v1', kind: 'Event', namespace, fieldSelector: `involvedObject.name=${name}` });
}

export const encode = (text) => Buffer.from(text).toString('base64');
export const decode = (base64) => Buffer.from(base64, 'base64').toString();

let files = 0;

export function file(content = '') {
  const path = join(plane.folder, `file-${++files}`);
  writeFileSync(path, content);
  return path;
}

export function openssl(...args) {
  return execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' });
}

/** Whether OpenSSL accepts the first certificate of `cert` at that time, trusting nothing but `bundle`. */
export function verifies(cert, bundle, at, ...flags) {
  const trust = ['-no-CApath', '-CAfile', file(bundle), '-attime', String(Math.ceil(at / 1000))];
  try {
    return openssl('verify', ...trust, ...flags, file(cert)).includes(': OK');
  } catch (error) {
    if (/verification failed/.test(error.stderr)) return false;
    throw error;
  }
}

/** A CA that OpenSSL made. By default its key is elliptic, in SEC1 form after a block of parameters. */
export function foreignAuthority({ days = 365, keygen = ['ecparam', '-genkey', '-name', 'prime256v1'] } = {}) {
  const [keyFile, [command, ...flags]] = [file(), keygen];
  openssl(command, '-out', keyFile, ...flags);
  const subject = ['-subj', `/O=Elsewhere/CN=foreign-${files}`];
  const cert = openssl('req', '-x509', '-key', keyFile, ...subject, '-days', String(days));
  return { cert, key: readFileSync(keyFile, 'utf8') };
}

export function tlsSecret(namespace, name, { cert, key }) {
  const data = { 'tls.crt': encode(cert), 'tls.key': encode(key) };
  return { ...SECRET, metadata: { namespace, name }, type: 'kubernetes.io/tls', data };
}
