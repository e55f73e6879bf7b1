/** `netrule resume`: ends a pause, or else confirms a wait that needs a person's answer. */
import type { Command } from 'commander';
import { printable } from '../../values/display.js';
import { contextOption, examples, resourceOption } from '../options.js';
import { stdout } from '../output.js';

export function define(command: Command): void {
  command
    .description('let a staged rollout go on, after a pause or a wait that you must confirm')
    .addOption(contextOption())
    .addOption(resourceOption())
    .addHelpText('after', examples('netrule resume'))
    .action(run);
}

async function run(options: { context?: string; resource: string }): Promise<void> {
  const [{ withCluster }, { CONFIRMED, PAUSED, readProgress }] = await Promise.all([
    import('../connection.js'),
    import('../../operator/rollout/progress.js'),
  ]);
  const said = await withCluster(options, async (client, { namespace }) => {
    const document = await readProgress(client, namespace, options.resource);
    const { asks, message } = document.content ?? {};
    // Ending a pause confirms nothing: whoever ends it may not have seen the wait.
    if (PAUSED in document.annotations) return document.annotate({ [PAUSED]: null }).then(() => 'resumed');
    if (!asks) return 'nothing is paused, or waits to be confirmed';
    return document.annotate({ [CONFIRMED]: asks }).then(() => `confirmed: ${message}`);
  });
  stdout.write(`${printable(said)}\n`);
}
