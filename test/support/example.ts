/** A repository like the one in which the README's reader stands. */
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { chart, HELM } from './chart.js';
import { writeFiles } from './command.js';

/** Commits examples/cluster in `folder`. Returns the variables with which `shell` finds helm and the stand-in chart. */
export function commitExample(folder: string): NodeJS.ProcessEnv {
  const charts = join(folder, '.charts');
  const env = {
    PATH: `${dirname(HELM!)}${delimiter}${process.env.PATH}`,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    NETRULE_FLAGS: `--offline --charts ${charts}`,
  };
  cpSync(join(PACKAGE_ROOT, 'examples/cluster'), join(folder, 'examples/cluster'), { recursive: true });
  const commit = '-c user.name=Test -c user.email=test@example.com commit --message=Start';
  for (const args of ['init', 'add .', commit, 'update-ref refs/remotes/origin/main HEAD'])
    execFileSync('git', args.split(' '), { cwd: folder, env, stdio: 'pipe' });
  writeFiles(join(charts, 'cilium-1.19.6'), chart('1.19.6'));
  return env;
}
