/** Valid files that the providers publish. They are read from beside the repository, and are not part of it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { runNetrule } from '../support/command.js';

const PUBLISHED = join(PACKAGE_ROOT, '../shared/guarded/published');

(existsSync(PUBLISHED) ? test : test.skip)('what the providers publish draws no finding', (t) => {
  const { status, stdout } = runNetrule(PUBLISHED, ['check', '.', '--strict']);
  t.is(status, 0, stdout);
  t.regex(stdout, /cilium-config/);
});
