/** Builds kustomizations with the kustomize or kubectl on the PATH. */
import { execFile } from 'node:child_process';
import { availableParallelism, devNull } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { INPUT_LIMITS } from '../../input/text.js';

const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/** Plugins and Helm run programs that the repository chooses. Spelt out, so that no default of the user's turns them on. */
const NO_PLUGINS = ['--enable-alpha-plugins=false', '--enable-helm=false'];

const TIMEOUT_SECONDS = 120;
const LONGEST_CAUSE = 400;

export type Build = { output: string } | { failure: string };
export type Progress = (built: number, total: number) => void;

export async function buildAll(folders: readonly string[], progress?: Progress): Promise<Build[]> {
  const builders = [...BUILDERS];
  const builds: Build[] = [];
  let [next, built] = [0, 0];
  async function work(): Promise<void> {
    for (let at = next++; at < folders.length; at = next++) {
      builds[at] = await build(folders[at]!, builders);
      progress?.(++built, folders.length);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return builds;
}

/** Takes out of `builders` each that is not installed. */
async function build(folder: string, builders: (typeof BUILDERS)[number][]): Promise<Build> {
  const [builder] = builders;
  if (!builder)
    throw new Error(
      'the input holds a kustomization, and neither kustomize nor kubectl is on the PATH; install one of them',
    );
  const [program, verb] = builder;
  try {
    // An absolute path cannot be taken for a flag or a URL.
    const { stdout } = await promisify(execFile)(program, [verb, resolve(folder), ...NO_PLUGINS], {
      env: { ...process.env, KUBECONFIG: devNull, GIT_TERMINAL_PROMPT: '0' },
      maxBuffer: INPUT_LIMITS.generatedBytes,
      timeout: TIMEOUT_SECONDS * 1000,
    });
    return { output: stdout };
  } catch (error) {
    const { code, killed, stderr, message } = error as Error & { code?: unknown; killed?: boolean; stderr?: string };
    if (code !== 'ENOENT' && code !== 'ENOTDIR') {
      const cause = killed ? `it did not finish in ${TIMEOUT_SECONDS} s` : causeIn(stderr || message);
      return { failure: `${program} ${verb} failed: ${cause}` };
    }
    if (builders[0] === builder) builders.shift();
    return build(folder, builders);
  }
}

/** kustomize quotes whole patches, objects and literals between brackets, and those can hold secrets. */
function causeIn(stderr: string): string {
  const text = stderr
    .replace(/^(# Warning:|Warning:).*$/gm, '')
    .trim()
    .replace(/^(error: |E\d{4} .*? err=(<\s*|"))/i, '')
    .replace(/(?<![\w.])(map)?\[(?!no\w+\])[^]*|\{[^]*|\n[^]*/, '…');
  return text.length > LONGEST_CAUSE ? `…${text.slice(-LONGEST_CAUSE)}` : text;
}
