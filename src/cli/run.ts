/** Runs a command, and turns whatever it throws into a message and an exit code. */
import { Command, CommanderError } from 'commander';
import { drawDiagnostics } from '../report/rule-diagnostics.js';
import { BrokenRules } from '../language/diagnostics.js';
import { version } from '../rulebook/version.js';
import { EXIT } from './options.js';
import { stderr, stdout } from './output.js';

export type Load = () => Promise<{ define: (command: Command) => void }>;

export async function run(commands: Record<string, Load>, args: string[]): Promise<void> {
  const program = new Command('netrule')
    .description('Installs and guards a cluster’s networking, by rules.')
    .version(version())
    .showHelpAfterError('(add --help for usage)')
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .exitOverride();
  try {
    const [first = ''] = args;
    for (const name of Object.hasOwn(commands, first) ? [first] : Object.keys(commands)) {
      (await commands[name]!()).define(program.command(name));
    }
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof BrokenRules) {
      const errors = error.diagnostics.filter(({ severity }) => severity === 'error');
      stderr.write(drawDiagnostics(errors, stderr.colour));
    } else if (!(error instanceof CommanderError))
      stderr.write(`error: ${error instanceof Error ? error.message : String(error)}\n`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.failed;
  }
}
