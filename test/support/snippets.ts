/**
 * Follows a page of the docs as a reader would, in a new folder, with the built `netrule`.
 *
 * - A block marked `file=PATH` is written there, and one marked `append=PATH` is added to it after a blank line.
 * - In a `console` block, each `$ ` line is run by `sh`, and must print the lines below it. A line that is only `…`
 *   stands for any lines, and `…` inside a line for any text.
 *   A command must succeed, unless `$ echo $?` follows it.
 */
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import escapeRegExp from 'lodash/escapeRegExp.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { folderWith, NETRULE, writeFiles } from './command.js';

const STATUS = 'echo $?';

export function blocksOf(page: string): { info: string; text: string }[] {
  const markdown = readFileSync(join(PACKAGE_ROOT, page), 'utf8');
  return [...markdown.matchAll(/^```(.*)\n([^]*?)^```$/gm)].map(([, info, text]) => ({ info: info!, text: text! }));
}

const NETRULE_FUNCTION = 'netrule() { "$NODE" "$NETRULE" "$@" $NETRULE_FLAGS; }';

/** Runs shell commands in which `netrule` is the built command, followed by any `NETRULE_FLAGS`. */
export const shell = (commands: string, cwd: string, env: NodeJS.ProcessEnv) =>
  spawnSync('sh', ['-c', `exec 2>&1; ${NETRULE_FUNCTION}; ${commands}`], {
    cwd,
    env: { ...env, NODE: process.execPath, NETRULE },
    encoding: 'utf8',
  });

const patternOf = (line: string) =>
  line.trim() === '…' ? '(?:.*\n)*?' : `${escapeRegExp(line).replaceAll('…', '.*')}\n`;

/** Returns the folder, for further assertions. */
export function runSnippets(
  t: ExecutionContext,
  page: string,
  env: NodeJS.ProcessEnv = { PATH: process.env.PATH },
  cwd = folderWith(t, {}),
): string {
  for (const { info, text } of blocksOf(page)) {
    const [, verb, path = ''] = /\b(file|append)=(\S+)/.exec(info) ?? [];
    if (verb === 'file') writeFiles(cwd, { [path]: text });
    if (verb === 'append') appendFileSync(join(cwd, path), `\n${text}`);
    if (info !== 'console') continue;
    const steps = text
      .split(/^\$ /m)
      .slice(1)
      .map((step) => step.trimEnd().split('\n'));
    for (const [at, [command = '', ...expected]] of steps.entries()) {
      if (command === STATUS) continue;
      const { stdout, status } = shell(command, cwd, env);
      const pattern = expected.map(patternOf).join('');
      if (!new RegExp(`^${pattern}\\s*$`).test(stdout)) t.is(stdout.trimEnd(), expected.join('\n'), command);
      t.is(status, steps[at + 1]?.[0] === STATUS ? Number(steps[at + 1]![1]) : 0, `the status of: ${command}`);
    }
  }
  return cwd;
}
