/** The command line. Each command's file exports `define`, and is loaded only when it is needed. */
import { Command, CommanderError } from 'commander';
import { drawDiagnostics } from '../explain/diagnostics.js';
import { BrokenRules } from '../language/diagnostics.js';
import { version } from '../rulebook/version.js';
import { EXIT } from './options.js';
import { stderr, stdout } from './output.js';

type Load = () => Promise<{ define: (command: Command) => void }>;

const COMMANDS: Record<string, Load> = {
  check: () => import('./check.js'),
  explain: () => import('./explain.js'),
  diff: () => import('./diff.js'),
  plan: () => import('./plan.js'),
  render: () => import('./render.js'),
  admission: () => import('./admission.js'),
  lint: () => import('./lint.js'),
  fmt: () => import('./fmt.js'),
  test: () => import('./test.js'),
  pack: () => import('./pack.js'),
  operator: () => import('./operator.js'),
  'probe-mtu': () => import('./probe-mtu.js'),
  'check-endpoints': () => import('./check-endpoints.js'),
  'check-target': () => import('./check-target.js'),
};

export async function main(args: string[]): Promise<void> {
  const program = new Command('netrule')
    .description('Installs and guards a cluster’s networking, by rules.')
    .version(version())
    .showHelpAfterError('(add --help for usage)')
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .exitOverride();
  try {
    const [first = ''] = args;
    for (const name of Object.hasOwn(COMMANDS, first) ? [first] : Object.keys(COMMANDS)) {
      (await COMMANDS[name]!()).define(program.command(name));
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
