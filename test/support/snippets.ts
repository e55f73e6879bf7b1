/**
 * Follows a page of the docs as a reader would, in a new folder, with the built `netrule` on the PATH.
 *
 * - A block marked `file=PATH` is written there, and one marked `append=PATH` is added to it after a blank line.
 * - In a `console` block, each `$ ` line is run by `sh`, and must print the lines below it. A line that is only `…`
 *   stands for any lines. A command must succeed, unless `$ echo $?` follows it.
 */
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { ExecutionContext } from 'ava';
import escapeRegExp from 'lodash/escapeRegExp.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';

const STATUS = 'echo $?';

export function blocksOf(page: string): { info: string; text: string }[] {
  const markdown = readFileSync(join(PACKAGE_ROOT, page), 'utf8');
  return [...markdown.matchAll(/^```(.*)\n([^]*?)^```$/gm)].map(([, info, text]) => ({ info: info!, text: text! }));
}

export function temporaryFolder(t: ExecutionContext, files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'netrule-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) write(join(folder, path), text);
  return folder;
}

function write(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** Returns the folder, for further assertions. */
export function runSnippets(t: ExecutionContext, page: string, more = { PATH: process.env.PATH }): string {
  const [cwd, bin] = [temporaryFolder(t), temporaryFolder(t)];
  write(join(bin, 'netrule'), '#!/bin/sh\nexec "$NODE" "$NETRULE" "$@"\n', 0o755);
  const env = {
    ...more,
    PATH: `${bin}${delimiter}${more.PATH}`,
    NODE: process.execPath,
    NETRULE: join(PACKAGE_ROOT, 'dist', 'netrule.js'),
  };
  for (const { info, text } of blocksOf(page)) {
    const [, verb, path = ''] = /\b(file|append)=(\S+)/.exec(info) ?? [];
    if (verb === 'file') write(join(cwd, path), text);
    if (verb === 'append') appendFileSync(join(cwd, path), `\n${text}`);
    if (info !== 'console') continue;
    const steps = text
      .split(/^\$ /m)
      .slice(1)
      .map((step) => step.trimEnd().split('\n'));
    for (const [at, [command = '', ...expected]] of steps.entries()) {
      if (command === STATUS) continue;
      const { stdout, status } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], { cwd, env, encoding: 'utf8' });
      const pattern = expected.map((line) => (line.trim() === '…' ? '(?:.*\n)*?' : `${escapeRegExp(line)}\n`)).join('');
      if (!new RegExp(`^${pattern}\\s*$`).test(stdout)) t.is(stdout.trimEnd(), expected.join('\n'), command);
      t.is(status, steps[at + 1]?.[0] === STATUS ? Number(steps[at + 1]![1]) : 0, `the status of: ${command}`);
    }
  }
  return cwd;
}
