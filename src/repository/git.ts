/** `--against-git`: the files of an earlier commit, in a temporary folder. The repository is not changed. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { printable } from '../values/display.js';
import type { Disk } from '../input/config-files.js';

/** The whole tree is copied, since an overlay may use a base from anywhere in it. `folder` is any in the repository. */
export async function withCommit<T>(ref: string, folder: string, use: (disk: Disk) => Promise<T>): Promise<T> {
  const refuse = (cause: string) => new Error(printable(`--against-git ${ref}: ${cause}`));
  function git(cwd: string, args: string[], { env = {}, otherwise = '' } = {}): string {
    const { error, status, stdout, stderr } = spawnSync('git', args, {
      cwd,
      env: { ...process.env, ...env },
      encoding: 'utf8',
    });
    if (error) throw refuse(`git cannot be run: ${error.message}`);
    if (status !== 0) throw refuse(stderr.trim().split('\n')[0] || otherwise);
    return stdout.replace(/\n$/, '');
  }
  const top = git(folder, ['rev-parse', '--show-toplevel']);
  const prefix = git(folder, ['rev-parse', '--show-prefix']);
  const tree = git(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{tree}`], {
    otherwise: 'the repository has no such commit; in a shallow clone, fetch it first',
  });

  const scratch = mkdtempSync(join(tmpdir(), 'netrule-git-'));
  try {
    // `git archive` would leave out what is marked export-ignore.
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    git(top, ['read-tree', tree], { env });
    git(top, ['checkout-index', '--all', `--prefix=${join(scratch, 'tree')}/`], { env });
    const inRepository = (path: string) => join(prefix, relative(folder, path));
    return await use({
      real: (path) => join(scratch, 'tree', inRepository(path)),
      shown: (path) => `${ref}:${inRepository(path)}`,
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
