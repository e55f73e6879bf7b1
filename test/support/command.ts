/** Runs the built command on files of a test's own. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';

export const NETRULE = join(PACKAGE_ROOT, 'dist/netrule.js');

/** Each file is a text, or an object that is written as its extension says. */
export function writeFiles(folder: string, files: Record<string, unknown>): void {
  for (const [name, content] of Object.entries(files)) {
    const encode = name.endsWith('.json') ? (value: unknown) => JSON.stringify(value, null, 1) : stringify;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : encode(content));
  }
}

/** A folder that lasts as long as the test. */
export function folderWith(t: ExecutionContext, files: Record<string, unknown>): string {
  const folder = mkdtempSync(join(tmpdir(), 'netrule-files-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, files);
  return folder;
}

/** Only `env` is in its environment, so it finds no program and no kubeconfig of the user's. */
export const runNetrule = (cwd: string, args: string | string[], env = {}) =>
  spawnSync(process.execPath, [NETRULE, ...(Array.isArray(args) ? args : args.split(' '))], {
    ...{ cwd, encoding: 'utf8', maxBuffer: 2 ** 28, timeout: 120_000 },
    env: { KUBECONFIG: devNull, PATH: devNull, ...env },
  });
