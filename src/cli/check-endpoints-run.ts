import { pino } from 'pino';
import { EndpointChecker } from '../agents/connectivity/endpoint-checker.js';
import { listen } from '../operator/runtime/listeners.js';
import { connect } from '../kube/client.js';
import { systemClock as clock } from '../kube/time.js';
import { loadRules } from '../rulebook/load.js';
import type { CheckerFlags } from './commands/check-endpoints.js';
import { untilStopped } from './serving.js';

export async function run({ pod: name, namespace, interval, listen: address }: CheckerFlags): Promise<void> {
  const stopped = untilStopped();
  const [log, rules, client] = [pino(), await loadRules(), await connect()];
  const checker = new EndpointChecker({ client, rules, pod: { namespace, name }, clock, log, intervalMs: interval });
  const { registry } = checker;
  try {
    const listener = await listen(address, {
      '/metrics': async () => ({ status: 200, body: await registry.metrics(), contentType: registry.contentType }),
    });
    log.info({ pod: name, metrics: `${listener.url}/metrics` }, 'checking');
    await stopped;
    listener.close();
  } finally {
    await checker.stop();
    client.close();
  }
}
