/** Installs the dependencies unless they are current, and builds. Plain JavaScript, since it runs before anything is installed. */
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';

const STAMP = 'node_modules/.netrule-lock';

function npm(...args) {
  const { status } = spawnSync('npm', args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
// `prepare` runs after an install too, and must not then install again.
const isCurrent = process.argv.includes('--keep-installed')
  ? existsSync('node_modules/tsx')
  : existsSync(STAMP) && readFileSync(STAMP, 'utf8') === lock;
if (!isCurrent) {
  // npm hands its own flags on, such as those of `install --global` and `pack --dry-run`.
  npm(
    'ci',
    '--global=false',
    '--location=project',
    '--prefix=.',
    '--dry-run=false',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  );
  writeFileSync(STAMP, lock);
}
npm('run', '--silent', 'build');
