/** Prometheus and promtool. They come from Debian, since conda-forge's package has no promtool. */
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { cached, installInCache } from '../../tools/control-plane/cache.js';
import { runToEnd } from '../../tools/control-plane/processes.js';

/** Unpacks the packages into the cache, with package lists of its own, so it needs no root and installs nothing. */
async function unpack(root) {
  await mkdir(join(root, 'lists', 'partial'), { recursive: true });
  const apt = `cd "$0" && apt-get -o "Dir::State::Lists=$0/lists" -o "Dir::Cache=$0" "$@"`;
  await runToEnd('sh', ['-c', apt, root, 'update']);
  // Newer releases have promtool in a package of its own.
  await runToEnd('sh', ['-c', apt, root, 'download', '?or(?exact-name(prometheus),?exact-name(promtool))']);
  for (const file of await readdir(root))
    if (file.endsWith('.deb')) await runToEnd('dpkg-deb', ['-x', join(root, file), root]);
}

/** From PATH, else Debian. Undefined when they cannot be had, so that a test can skip. */
export async function findPrometheus() {
  const inFolder = async (folder) => {
    const programs = { prometheus: join(folder, 'prometheus'), promtool: join(folder, 'promtool') };
    for (const program of Object.values(programs)) await runToEnd(program, ['--version']);
    return programs;
  };
  try {
    return await inFolder('').catch(async () => {
      const root = cached('prometheus', process.env) ?? (await installInCache('prometheus', process.env, unpack));
      return inFolder(join(root, 'usr', 'bin'));
    });
  } catch (error) {
    console.error(`prometheus and promtool are not available: ${error.message}`);
    return undefined;
  }
}
