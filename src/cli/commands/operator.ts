import { type Command, InvalidArgumentError, Option } from 'commander';
import { MODES, type Mode } from '../../admission/policy.js';
import type { ListenAddress } from '../../operator/runtime/listeners.js';
import { contextOption, examples } from '../options.js';
import { parseListenAddress } from '../serving.js';

export interface OperatorFlags {
  dryRun?: boolean;
  guardOnly?: boolean;
  context?: string;
  healthAddress?: ListenAddress;
  metricsAddress?: ListenAddress;
  scrapeAddress?: ListenAddress;
  scrapeTokenFile: string;
  leaseSeconds?: number;
  requestSeconds?: number;
  apiServerFile?: string;
  admission: Mode;
  webhookUrl?: ListenAddress;
  webhookService?: string;
  logLevel: string;
}

function parseSeconds(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Write a whole number of seconds.');
  return Number(text);
}

/** A pod's IPv6 address comes without brackets. */
function parseWebhookUrl(text: string): ListenAddress {
  const [, address] = /^https:\/\/([^/*]+:\d+)\/?$/.exec(text) ?? [];
  const parsed = address === undefined ? undefined : parseListenAddress(address);
  if (!parsed || ['0.0.0.0', '::'].includes(parsed.host!))
    throw new InvalidArgumentError('Write https://HOST:PORT, with an address that the API server can reach.');
  return parsed;
}

export function define(command: Command): void {
  command
    .description('run the controllers, from KUBECONFIG or in the pod')
    .option('--dry-run', 'print what would change on the cluster, and write nothing')
    .addOption(new Option('--guard-only', 'deploy nothing, and only guard what others deploy').conflicts('dryRun'))
    .addOption(contextOption())
    .option(
      '--health-address <[host:]port>',
      'serve /healthz and /readyz; on loopback unless a host is given',
      parseListenAddress,
    )
    .option('--metrics-address <[host:]port>', 'serve /metrics; on loopback unless a host is given', parseListenAddress)
    .option('--scrape-address <[host:]port>', 'serve /metrics only to requests with a bearer token', parseListenAddress)
    .option('--scrape-token-file <file>', 'the file that holds that token', '/var/run/netrule/metrics/token')
    .option('--lease-seconds <seconds>', 'how long a standby waits for a silent leader', parseSeconds)
    .option('--request-seconds <seconds>', 'the deadline of one request to the API server', parseSeconds)
    .option(
      '--api-server-file <file>',
      'in a pod: a file of KUBERNETES_SERVICE_HOST= and _PORT= lines that names the real API server',
    )
    .addOption(
      new Option('--admission <mode>', 'what the API server does about an edit that the rules refuse')
        .choices(MODES)
        .env('NETRULE_ADMISSION')
        .default('warn'),
    )
    .option('--webhook-url <https://host:port>', 'serve admission there, and register that address', parseWebhookUrl)
    .option('--webhook-service <name>', 'in a pod: have the API server call the webhook through this Service')
    .addOption(
      new Option('--log-level <level>', 'how much to log')
        .choices(['error', 'warn', 'info', 'debug', 'trace'])
        .default('info'),
    )
    .addHelpText('after', examples('KUBECONFIG=./kubeconfig netrule operator', 'netrule operator --dry-run'))
    .action(async (flags: OperatorFlags) => (await import('../operator-run.js')).runOperator(flags));
}
