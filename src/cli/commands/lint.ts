/** `netrule lint`: checks rules and templates, with no cluster and no input. */
import type { Command } from 'commander';
import { annotateDiagnostic, drawDiagnostics } from '../../report/rule-diagnostics.js';
import { toGithub, toSarif } from '../../report/formats.js';
import { plural, printableJson } from '../../values/display.js';
import { programOf } from '../../language/compile.js';
import type { Diagnostic } from '../../language/diagnostics.js';
import { checkUpgrade } from '../../language/lints/upgrade.js';
import { version } from '../../rulebook/version.js';
import { lintWorkspace, openWorkspace } from '../../rulebook/workspace.js';
import { examples, EXIT, formatOption, rulesOption } from '../options.js';
import { stdout } from '../output.js';

const FORMATS = {
  text(diagnostics, files) {
    const found = ['error', 'warning'].flatMap((kind) => {
      const { length } = diagnostics.filter(({ severity }) => severity === kind);
      return length > 0 ? plural(length, kind) : [];
    });
    return drawDiagnostics(diagnostics, stdout.colour) + (found.join(', ') || `clean: ${plural(files, 'file')}`);
  },
  json: (diagnostics) => printableJson(diagnostics),
  sarif: (diagnostics) => toSarif(diagnostics.map(annotateDiagnostic), version()),
  github: (diagnostics) => toGithub(diagnostics.map(annotateDiagnostic)),
} satisfies Record<string, (diagnostics: Diagnostic[], files: number) => string>;

interface Options {
  rules?: string[];
  against?: string;
  format: keyof typeof FORMATS;
}

function lint(folder: string | undefined, { rules, against, format }: Options): void {
  const workspace = openWorkspace(folder, rules);
  const before = against === undefined ? undefined : openWorkspace(against, rules);
  const old = before && programOf(before.files, before.stored);
  const { program, diagnostics } = lintWorkspace(workspace);
  if (old && program) diagnostics.push(...checkUpgrade(old, program));
  const output = FORMATS[format](diagnostics, workspace.own.length);
  if (output) stdout.write(`${output}\n`);
  process.exitCode = diagnostics.length > 0 ? EXIT.findings : EXIT.ok;
}

export function define(command: Command): void {
  command
    .description('find mistakes in rule files and templates')
    .argument('[dir]', 'a folder of rules, checked together with the built-in ones')
    .addOption(rulesOption())
    .option('--against <dir>', 'an older version: also report what the upgrade would do to running clusters')
    .addOption(formatOption(...Object.keys(FORMATS)))
    .addHelpText('after', examples('netrule lint my-site', 'netrule lint my-site --against my-site-v1 --format github'))
    .action(lint);
}
