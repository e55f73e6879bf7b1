/** `netrule status`: what is wrong, and what to do. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { painter } from '../../report/snippet.js';
import { print } from '../judging.js';
import { contextOption, examples, EXIT, formatOption } from '../options.js';
import { stdout } from '../output.js';
import { printableJson } from '../../values/display.js';

const EVERY_MS = 2000;
const EXITS = { healthy: EXIT.ok, unchecked: EXIT.ok, failing: EXIT.findings, unknown: EXIT.failed, progressing: 3 };

interface Options {
  context?: string;
  format: 'text' | 'json';
  watch?: boolean;
}

export function define(command: Command): void {
  command
    .description('show what is wrong with the cluster’s network, and what to do; exits 3 while it is progressing')
    .addOption(contextOption())
    .addOption(formatOption('text', 'json'))
    .option('--watch', 'print it again whenever it changes, until interrupted')
    .addHelpText('after', examples('netrule status --watch'))
    .action(run);
}

async function run(options: Options): Promise<void> {
  const [{ withCluster }, { drawStatus, readStatus }] = await Promise.all([
    import('../connection.js'),
    import('../status.js'),
  ]);
  await withCluster(options, async (client, installation) => {
    for (let last = ''; ; await delay(EVERY_MS)) {
      const status = await readStatus(client, installation);
      const text = options.format === 'json' ? printableJson(status) : drawStatus(status, painter(stdout.colour));
      if (text !== last) print(last && options.format === 'text' ? `\n${text}` : text);
      last = text;
      process.exitCode = EXITS[status.state];
      if (!options.watch) return;
    }
  });
}
