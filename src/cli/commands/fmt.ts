/** `netrule fmt`: gives rule files the one layout. */
import { isUtf8 } from 'node:buffer';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { printable } from '../../values/display.js';
import { drawDiagnostics } from '../../report/rule-diagnostics.js';
import { format } from '../../language/format/format-file.js';
import { openWorkspace } from '../../rulebook/workspace.js';
import { examples, EXIT } from '../options.js';
import { stderr, stdout } from '../output.js';

function rewrite(path: string, text: string): void {
  // Bytes that could not be decoded would be lost.
  if (!isUtf8(readFileSync(path))) throw new Error(`${path} is not UTF-8, so it was left as it is`);
  writeFileSync(path, text);
}

function fmt(folder: string | undefined, { check }: { check?: boolean }): void {
  const { own, base = '.' } = openWorkspace(folder);
  let status: number = EXIT.ok;
  for (const file of own.filter(({ template }) => template === undefined)) {
    const { text, diagnostics } = format(file);
    if (diagnostics) {
      stderr.write(drawDiagnostics(diagnostics, stderr.colour));
      status = EXIT.failed;
    } else if (text !== file.text) {
      if (check) status = Math.max(status, EXIT.findings);
      else rewrite(resolve(base, file.name), text);
      stdout.write(`${check ? 'not formatted:' : 'formatted'} ${printable(file.name)}\n`);
    }
  }
  process.exitCode = status;
}

export function define(command: Command): void {
  command
    .description('lay rule files out in the one standard way')
    .argument('[dir]', 'a folder of rules; without it, the built-in ones')
    .option('--check', 'write nothing, and list the files that would change')
    .addHelpText('after', examples('netrule fmt my-site', 'netrule fmt my-site --check'))
    .action(fmt);
}
