/** The body of `netrule operator`, apart from its flags so that `--help` does not load the cluster client. */
import { setFlagsFromString } from 'node:v8';
import { pino, destination } from 'pino';
import { allControllers, guardControllers } from '../operator/controllers.js';
import { previewChanges } from '../operator/manage/dry-run.js';
import { GUARD_NAME, installationOf } from '../operator/runtime/installation.js';
import { runControllers } from '../operator/runtime/run-controllers.js';
import { READ_ONLY } from '../kube/client.js';
import { useRealApiServer } from '../kube/real-address.js';
import { SECOND } from '../kube/time.js';
import { loadRules } from '../rulebook/load.js';
import type { OperatorFlags } from './commands/operator.js';
import { withCluster } from './connection.js';
import { EXIT } from './options.js';
import { stdout } from './output.js';

export async function runOperator(flags: OperatorFlags): Promise<void> {
  const { env } = process;
  useRealApiServer(env, flags.apiServerFile);
  if (flags.dryRun) return dryRun(flags);
  if (flags.context !== undefined) throw new Error('--context works only with --dry-run');
  // Left alone, V8 lets the heap of a machine with much memory grow to several times what is in use.
  for (const flag of ['--optimize-for-size', '--semi-space-growth-factor=1']) setFlagsFromString(flag);
  const log = pino({ level: flags.logLevel }, destination({ sync: true }));
  const controllers = (flags.guardOnly ? guardControllers : allControllers)(await loadRules(), {
    admission: flags.admission,
    webhookAddress: flags.webhookUrl,
    webhookService: flags.webhookService,
    onLogLevel: (level) => (log.level = level ?? flags.logLevel),
  });
  const { requestSeconds } = flags;
  const running = await runControllers({
    ...installationOf(flags.guardOnly ? { OPERATOR_NAMESPACE: GUARD_NAME, ...env } : env),
    controllers,
    log,
    lease: {
      ...(flags.guardOnly && { name: GUARD_NAME }),
      ...(flags.leaseSeconds && { durationSeconds: flags.leaseSeconds }),
    },
    timeouts: requestSeconds ? { requestMs: requestSeconds * SECOND, watchSeconds: 2 * requestSeconds } : {},
    healthAddress: flags.healthAddress,
    metricsAddress: flags.metricsAddress,
    scrapeAddress: flags.scrapeAddress && { ...flags.scrapeAddress, tokenFile: flags.scrapeTokenFile },
    handleSignals: true,
  });
  log.info({ health: running.healthUrl, metrics: running.metricsUrl, scrape: running.scrapeUrl }, 'netrule is running');
  await running.stopped;
}

async function dryRun(flags: OperatorFlags): Promise<void> {
  const { text, ok } = await withCluster(flags, (client, installation) =>
    previewChanges(client.with({ gate: READ_ONLY }), installation),
  );
  stdout.write(text);
  process.exitCode = ok ? EXIT.ok : EXIT.findings;
}
