/** `netrule probe-node`: what a rollout runs on a host, to learn its MTU. */
import { existsSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { examples } from '../options.js';
import { stdout } from '../output.js';

const TERMINATION_LOG = '/dev/termination-log';

export function define(command: Command): void {
  command
    .description('measure this host’s MTU for a rollout; the operator runs this in pods')
    .addHelpText('after', examples('netrule probe-node'))
    .action(run);
}

async function run(): Promise<void> {
  const { measureHostMtu } = await import('../../agents/measure-mtu.js');
  const report = JSON.stringify({ mtu: await measureHostMtu() });
  stdout.write(`${report}\n`);
  if (existsSync(TERMINATION_LOG)) writeFileSync(TERMINATION_LOG, report);
}
