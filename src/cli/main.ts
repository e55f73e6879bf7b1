/** The command line. Each command's file exports `define`, and is loaded only when it is needed. */
import { Command, CommanderError } from 'commander';
import { drawDiagnostics } from '../report/rule-diagnostics.js';
import { BrokenRules } from '../language/diagnostics.js';
import { version } from '../rulebook/version.js';
import { EXIT } from './options.js';
import { stderr, stdout } from './output.js';

type Load = () => Promise<{ define: (command: Command) => void }>;

const COMMANDS: Record<string, Load> = {
  check: () => import('./commands/check.js'),
  explain: () => import('./commands/explain.js'),
  diff: () => import('./commands/diff.js'),
  plan: () => import('./commands/plan.js'),
  render: () => import('./commands/render.js'),
  admission: () => import('./commands/admission.js'),
  status: () => import('./commands/status.js'),
  history: () => import('./commands/history.js'),
  pause: () => import('./commands/pause.js'),
  resume: () => import('./commands/resume.js'),
  lint: () => import('./commands/lint.js'),
  fmt: () => import('./commands/fmt.js'),
  test: () => import('./commands/test.js'),
  pack: () => import('./commands/pack.js'),
  lsp: () => import('./commands/lsp.js'),
  operator: () => import('./commands/operator.js'),
  'probe-mtu': () => import('./commands/probe-mtu.js'),
  'probe-node': () => import('./commands/probe-node.js'),
  'check-endpoints': () => import('./commands/check-endpoints.js'),
  'check-target': () => import('./commands/check-target.js'),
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
