import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  stdin?: string | Readable;
  timeoutMs?: number;
  /** What an error calls the program. */
  name?: string;
}

/** Runs a program and returns its output. If it fails, the error carries what it said. */
export async function runToEnd(
  program: string,
  args: readonly string[],
  { env, stdin = '', timeoutMs, name = basename(program) }: RunOptions = {},
): Promise<string> {
  // A process group of its own lets the deadline end its children too.
  const child = spawn(program, args, { env, detached: timeoutMs !== undefined });
  let outcome = 'failed';
  const giveUp = () => {
    outcome = `did not finish in ${timeoutMs! / 1000} s`;
    killGroup(child);
  };
  const deadline = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
  pipeline(typeof stdin === 'string' ? [stdin] : stdin, child.stdin).catch(() => {}); // It may exit without reading.
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).finally(
    () => clearTimeout(deadline),
  );
  if (child.exitCode !== 0) throw new Error(`${name} ${outcome}: ${(stderr || stdout).trim()}`);
  return stdout;
}

/** Kills a process that was spawned `detached`, with its children. */
export function killGroup(child: ChildProcess): void {
  try {
    process.kill(-child.pid!, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** A free loopback port from below the ephemeral range, where no outgoing connection takes it during a restart. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(15_000, 32_000);
    const probe = createServer();
    try {
      await once(probe.listen(port, '127.0.0.1'), 'listening');
      await once(probe.close(), 'close');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}

const cleanups = new Set<() => void>();
let hooked = false;

function cleanUp(): void {
  for (const cleanup of [...cleanups].reverse()) cleanup();
}

function onSignal(signal: NodeJS.Signals): void {
  // Another handler means an orderly shutdown, which still needs the servers and ends in `exit`.
  if (process.listenerCount(signal) > 1) return;
  cleanUp();
  process.off(signal, onSignal).kill(process.pid, signal);
}

/**
 * Makes sure that something is undone however this process ends: by `cleanup` on exit or a signal, and after SIGKILL
 * by a shell that runs `command` when its pipe from us closes. Returns a function that calls both off.
 */
export function guard(cleanup: () => void, command: string[]): () => void {
  if (!hooked) process.on('exit', cleanUp).on('SIGINT', onSignal).on('SIGTERM', onSignal).on('SIGHUP', onSignal);
  hooked = true;
  const reaper = spawn('/bin/sh', ['-c', 'read -r line; "$@"', 'sh', ...command], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  reaper.unref();
  (reaper.stdin as Socket).unref();
  const callOff = () => {
    cleanups.delete(run);
    reaper.kill('SIGKILL');
  };
  const run = () => {
    cleanup();
    callOff();
  };
  cleanups.add(run);
  return callOff;
}

/** A private folder that does not outlive this process. */
export function scratchFolder(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), 'netrule-'));
  const remove = () => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  const callOff = guard(remove, ['rm', '-rf', path]);
  return {
    path,
    remove() {
      remove();
      callOff();
    },
  };
}

/** A server that logs to a file and does not outlive this process. */
export class Daemon {
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;
  #running = true;

  constructor(
    private readonly program: string,
    args: readonly string[],
    private readonly logFile: string,
    env: NodeJS.ProcessEnv = {},
  ) {
    const log = openSync(logFile, 'a');
    // Detached, so that Ctrl-C reaches us alone and we choose the order of stopping.
    const child = (this.#child = spawn(program, args, { stdio: ['ignore', log, log], env, detached: true }));
    closeSync(log);
    child.unref();
    const callOff = child.pid ? guard(() => child.kill('SIGKILL'), ['kill', '-9', String(child.pid)]) : undefined;
    this.#ended = new Promise((resolve) => child.on('exit', resolve).on('error', resolve)).then(() => {
      this.#running = false;
      callOff?.();
    });
  }

  assertRunning(): void {
    if (!this.#running) throw this.failure('exited');
  }

  /** An error that ends with the last lines of the log. */
  failure(what: string): Error {
    const tail = readFileSync(this.logFile, 'utf8').trim().split('\n').slice(-8).join('\n');
    return new Error(`${basename(this.program)} ${what}:\n${tail}`);
  }

  /** SIGKILL, because after SIGTERM an API server holds its watches open for a minute. */
  async kill(): Promise<void> {
    this.#child.ref();
    this.#child.kill('SIGKILL');
    await this.#ended;
  }
}
