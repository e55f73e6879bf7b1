/** `netrule lsp`: the language server. */
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { examples, rulesOption } from '../options.js';

export function define(command: Command): void {
  command
    .description('run the language server, for an editor')
    .option('--stdio', 'talk over standard input and output, which is the only way')
    // The protocol's library reads this one from the command line itself.
    .option('--clientProcessId <id>', 'end when this process has ended')
    .addOption(rulesOption())
    .addHelpText('after', examples('netrule lsp --stdio'))
    .action(async ({ rules = [] }: { rules?: string[] }) => {
      const [{ default: node }, { serve }] = await Promise.all([
        import('vscode-languageserver/node.js'),
        import('../../lsp/server.js'),
      ]);
      serve(
        node.createConnection(process.stdin, process.stdout),
        rules.map((folder) => resolve(folder)),
      );
    });
}
