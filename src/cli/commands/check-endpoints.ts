import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ListenAddress } from '../../operator/runtime/listeners.js';
import { parseDuration } from '../../values/duration.js';
import { examples } from '../options.js';
import { listenOption } from '../serving.js';

export interface CheckerFlags {
  pod: string;
  namespace: string;
  interval?: number;
  listen: ListenAddress;
}

export function define(command: Command): void {
  const required = (flags: string, description: string, variable: string) =>
    new Option(flags, description).env(variable).makeOptionMandatory();
  command
    .description('run the connectivity checks that name this pod')
    .addOption(required('--pod <name>', 'the sourcePod of the checks to run', 'POD_NAME'))
    .addOption(required('--namespace <name>', 'the namespace of the checks', 'POD_NAMESPACE'))
    .option('--interval <duration>', 'the time between two probes of one target (default: 1m)', parseInterval)
    .addOption(listenOption('/metrics', 17698))
    .addHelpText('after', examples('netrule check-endpoints --pod laptop --namespace openshift-network-diagnostics'))
    // Loaded late, so that `netrule --help` does not wait for the cluster client.
    .action(async (flags: CheckerFlags) => (await import('../check-endpoints-run.js')).run(flags));
}

function parseInterval(text: string): number {
  const ms = Number((parseDuration(text) ?? 0n) / 1_000_000n);
  if (ms < 100) throw new InvalidArgumentError('Write a duration of at least 100ms, such as 30s.');
  return ms;
}
