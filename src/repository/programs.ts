/** Runs kustomize and helm: a few at a time, each job once, and with no secret in their environment. */
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import once from 'lodash/once.js';
import pick from 'lodash/pick.js';
import pLimit from 'p-limit';
import { INPUT_LIMITS } from '../input/text.js';

export type Progress = (done: number, total: number) => void;
export type Files = Map<string, string | Buffer>;

/** Why something could not be expanded. It has a `cure` where the machine lacks something, and the files are not at fault. */
export class Unexpanded extends Error {
  constructor(
    cause: string,
    readonly cure?: string,
  ) {
    super(cause);
  }
}

export class MissingProgram extends Unexpanded {}

const TIMEOUT_SECONDS = 120;
const LONGEST_CAUSE = 400;

/** It lasts until the process ends, since a finding's place is looked up only when it is printed. */
const scratch = once(() => {
  const folder = mkdtempSync(join(tmpdir(), 'netrule-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
});

export function scratchFolder(files: Files = new Map()): string {
  const folder = mkdtempSync(`${scratch()}/`);
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export interface Call {
  program: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** The part of standard error that may be shown. */
  causeIn: (stderr: string) => string;
}

export class Programs {
  readonly #limit = pLimit(availableParallelism());
  readonly #jobs = new Map<string, Promise<string>>();
  #done = 0;

  constructor(private readonly progress?: Progress) {}

  /** Both versions, and many clusters, ask for the same job. */
  job(key: string, work: () => Promise<string>): Promise<string> {
    if (!this.#jobs.has(key))
      this.#jobs.set(
        key,
        this.#limit(work).finally(() => this.progress?.(++this.#done, this.#jobs.size)),
      );
    return this.#jobs.get(key)!;
  }
}

/** What the program prints, or undefined if it is not installed. */
export async function run({ program, args, env, causeIn }: Call): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(program, args, {
      // Version managers such as mise and asdf need HOME to find the program.
      env: { ...pick(process.env, 'PATH', 'HOME', 'TMPDIR'), KUBECONFIG: devNull, ...env },
      maxBuffer: INPUT_LIMITS.generatedBytes,
      timeout: TIMEOUT_SECONDS * 1000,
    });
    return stdout;
  } catch (error) {
    const { code, killed, stderr, message } = error as Error & { code?: unknown; killed?: boolean; stderr?: string };
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    const text = (stderr || message).replace(new RegExp(`${scratch()}/\\w+/?`, 'g'), '');
    const cause = killed ? `it did not finish in ${TIMEOUT_SECONDS} s` : causeIn(text);
    const short = cause.length > LONGEST_CAUSE ? `…${cause.slice(-LONGEST_CAUSE)}` : cause;
    throw new Unexpanded(`${program} ${args[0]} failed: ${short}`);
  }
}
