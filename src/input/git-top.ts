import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git repository that an absolute path is in. */
export function gitTopOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitTopOf(dirname(folder));
}
