/** `netrule pause`: holds a staged rollout after the batch that it is in. */
import type { Command } from 'commander';
import { contextOption, examples, resourceOption } from '../options.js';
import { stdout } from '../output.js';

export function define(command: Command): void {
  command
    .description('hold staged rollouts, after the nodes that they have begun with')
    .addOption(contextOption())
    .addOption(resourceOption())
    .addHelpText('after', examples('netrule pause'))
    .action(async (options: { context?: string; resource: string }) => {
      const [{ withCluster }, { PAUSED, readProgress }] = await Promise.all([
        import('../connection.js'),
        import('../../operator/rollout/progress.js'),
      ]);
      await withCluster(options, async (client, { namespace }) =>
        (await readProgress(client, namespace, options.resource)).annotate({ [PAUSED]: 'true' }),
      );
      stdout.write('paused: no further node is changed until netrule resume. A rollback still goes on.\n');
    });
}
