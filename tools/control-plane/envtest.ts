import { createHash } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Env } from './cache.js';
import { runToEnd } from './processes.js';

const INDEX = 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';

interface Index {
  releases?: Record<string, Record<string, { hash: string; selfLink: string } | undefined>>;
}

export function envtestPlatform(): string {
  return `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
}

/** Puts etcd, kube-apiserver and kubectl of the newest envtest release of a minor version into `folder`/bin. */
export async function downloadEnvtest(minor: string, folder: string, env: Env): Promise<void> {
  const indexUrl = env.NETRULE_ENVTEST_INDEX || INDEX;
  const index = parse((await download(indexUrl)).toString()) as Index | null;
  const release = Object.entries(index?.releases ?? {})
    .filter(([version]) => version.startsWith(`v${minor}.`) && !version.includes('-'))
    .sort(([a], [b]) => b.localeCompare(a, 'en', { numeric: true }))
    .map(([version, files]) => files[`envtest-${version}-${envtestPlatform()}.tar.gz`])
    .find(Boolean);
  if (!release) throw new Error(`${indexUrl} lists no release of Kubernetes ${minor} for ${envtestPlatform()}`);

  const bytes = await download(release.selfLink);
  if (createHash('sha512').update(bytes).digest('hex') !== release.hash) {
    throw new Error(`${release.selfLink} does not match its SHA-512 checksum`);
  }
  const [bin, archive] = [join(folder, 'bin'), join(folder, 'envtest.tar.gz')];
  await mkdir(bin, { recursive: true });
  await writeFile(archive, bytes);
  await runToEnd('tar', ['-xzf', archive, '-C', bin, '--strip-components=2']);
  await rm(archive);
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(300_000) }).catch((cause: unknown) => {
    throw new Error(`cannot reach ${url}`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
