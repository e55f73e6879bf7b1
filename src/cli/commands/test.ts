/** `netrule test`: runs the cases that stand beside rule files. */
import type { Command } from 'commander';
import { Rules } from '../../engine/rules.js';
import { drawDiagnostics } from '../../report/rule-diagnostics.js';
import { programOf } from '../../language/compile.js';
import { coverageOf } from '../../rulebook/cases/coverage.js';
import { CASES_SUFFIX } from '../../rulebook/cases/read-cases.js';
import { runCases } from '../../rulebook/cases/run-cases.js';
import { misplacedIn, openWorkspace } from '../../rulebook/workspace.js';
import { examples, EXIT, rulesOption } from '../options.js';
import { stdout } from '../output.js';

function test(folder: string | undefined, options: { rules?: string[]; coverage?: boolean }): void {
  const workspace = openWorkspace(folder, options.rules);
  const program = programOf(workspace.files, workspace.stored);
  const { cases, failures, observed } = runCases(new Rules(program), workspace);
  // A file of cases under another name would pass by never being run.
  const misplaced = misplacedIn(workspace);
  if (cases + misplaced.length === 0 && !options.coverage)
    throw new Error(`${workspace.rulesFolder} holds no ${CASES_SUFFIX} file`);

  const coverage = options.coverage && coverageOf(program, observed, new Set(workspace.own.map(({ name }) => name)));
  const found = [...misplaced, ...failures, ...(coverage ? coverage.gaps : [])];
  const summary = [`${cases - failures.length} of ${cases} cases passed`];
  if (coverage) summary.push(`${coverage.statements - coverage.gaps.length} of ${coverage.statements} rules covered`);
  stdout.write(`${drawDiagnostics(found, stdout.colour)}${summary.join(', ')}\n`);
  process.exitCode = found.length > 0 ? EXIT.findings : EXIT.ok;
}

export function define(command: Command): void {
  command
    .description(`run the cases in NAME${CASES_SUFFIX} files`)
    .argument('[dir]', 'a folder of rules and cases; without it, the built-in ones')
    .addOption(rulesOption())
    .option('--coverage', 'also fail on a rule that no case made both hold and fail, and on a fill that none used')
    .addHelpText('after', examples('netrule test my-site', 'netrule test my-site --coverage'))
    .action(test);
}
