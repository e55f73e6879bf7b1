import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../src/kube/errors.js';
import { type RunOptions, runToEnd } from '../control-plane/processes.js';
import { endFirstProcess, FIRST_PROCESS, makeLabFolder } from './namespaces.js';

/** A program with its arguments, or a line for bash. */
export type Command = readonly string[] | string;

type Namespace = 'mount' | 'net' | 'pid' | 'uts' | 'ipc';

interface MachineRunOptions extends Pick<RunOptions, 'stdin' | 'timeoutMs'> {
  /** A namespace in which the command stays outside the lab. */
  outside?: Namespace;
}

const NAMESPACES: Namespace[] = ['mount', 'net', 'pid', 'uts', 'ipc'];
const ENV = [
  'env',
  '-i',
  'HOME=/root',
  'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/kubernetes',
];
const TIMEOUT_MS = 240_000;

const words = (command: Command) =>
  typeof command === 'string' ? ['bash', '-euo', 'pipefail', '-c', command] : command;

/** Leaves a command running with its output in PREFIX.log. PREFIX.exit appears if it fails. */
function inBackground(prefix: string, command: readonly string[]): string[] {
  const script = 'exec </dev/null >>"$0.log" 2>&1; rm -f "$0.exit"; { "$@" || touch "$0.exit"; } &';
  return ['setsid', 'bash', '-c', script, prefix, ...command];
}

/**
 * A host inside the lab, with a root file system and processes of its own. `/lab` is a folder that all machines share.
 * Its state is in the lab's folder, so any process can take it up.
 */
export class Machine {
  constructor(
    readonly name: string,
    protected readonly folder: string,
  ) {}

  get isRunning(): boolean {
    return existsSync(this.#idFile(this.name));
  }

  /** The id of its first process, as seen from outside the lab. */
  get processId(): number {
    if (!this.isRunning) throw new Error(`${this.name} is not running`);
    return Number(readFileSync(this.#idFile(this.name), 'utf8'));
  }

  /** Runs a command as the machine's root, and returns its output. Throws with its complaint if it fails. */
  run(command: Command, { outside, ...options }: MachineRunOptions = {}): Promise<string> {
    const name = `${typeof command === 'string' ? command : command.join(' ')} on ${this.name}`;
    return runToEnd('nsenter', this.nsenterArgs(command, outside), { name, timeoutMs: TIMEOUT_MS, ...options });
  }

  /** The arguments with which `nsenter` runs a command here. */
  nsenterArgs(command: Command, outside?: Namespace): string[] {
    const namespaces = NAMESPACES.filter((each) => each !== outside).map((each) => `--${each}`);
    return [`--target=${this.processId}`, '--user', ...namespaces, '--root', '--wd', ...ENV, ...words(command)];
  }

  async writeFile(path: string, content: NonNullable<RunOptions['stdin']>, mode = '644'): Promise<void> {
    await this.run(['sh', '-ec', 'mkdir -p "${1%/*}"; cat >"$1"; chmod "$2" "$1"', 'sh', path, mode], {
      stdin: content,
    });
  }

  /** Starts a program that runs until the machine stops. Its output is `log(name)`. */
  async startService(name: string, command: Command, outside?: Namespace): Promise<void> {
    await this.run(inBackground(`/lab/logs/${this.name}.${name}`, words(command)), { outside });
  }

  log(service: string): string {
    const file = join(this.#logs, `${this.name}.${service}.log`);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }

  logTail(service: string): string {
    return `${service} on ${this.name}:\n${this.log(service).trim().split('\n').slice(-10).join('\n')}`;
  }

  /** Throws, with its log, if a service has failed. */
  assertServicesRun(): void {
    const [failed] = this.#exitFiles();
    if (failed) throw new Error(`a service has exited. ${this.logTail(failed.split('.')[1]!)}`);
  }

  /** Waits until `probe` gives something truthy. An error shows the log of the service that it was waiting for. */
  waitFor(service: string, probe: () => unknown): Promise<void> {
    return this.#poll(service, probe, () => this.assertServicesRun());
  }

  async #poll(service: string, probe: () => unknown, check: () => void): Promise<void> {
    const deadline = performance.now() + TIMEOUT_MS;
    let problem = '';
    while (performance.now() < deadline) {
      check();
      try {
        if (await probe()) return;
      } catch (error) {
        problem = ` (${messageOf(error)})`;
      }
      await delay(200);
    }
    throw new Error(`not ready after ${TIMEOUT_MS / 1000} s${problem}: ${this.logTail(service)}`);
  }

  /** With `network: 'lab'` it uses the network namespace of the lab itself. */
  async boot(network: 'own' | 'lab'): Promise<void> {
    makeLabFolder(this.folder, 'machines', this.name);
    for (const file of this.#exitFiles()) rmSync(join(this.#logs, file));
    const lab = readFileSync(this.#idFile(FIRST_PROCESS), 'utf8');
    const namespaces = NAMESPACES.filter((each) => each !== 'net' || network === 'own').map((each) => `--${each}`);
    const boot = ['unshare', ...namespaces, '--fork', 'bash', '/mnt/boot.sh', this.name];
    const enter = [`--target=${lab}`, '--user', '--mount', '--net', '--pid', ...ENV];
    await runToEnd('nsenter', [...enter, ...inBackground(`/mnt/shared/logs/${this.name}.boot`, boot)], {
      timeoutMs: TIMEOUT_MS,
    });
    await this.waitFor('boot', () => this.processId > 0);
  }

  /** Like pulling the plug: its files stay, and nothing else does. */
  protected async powerOff(): Promise<void> {
    const id = this.processId;
    rmSync(this.#idFile(this.name));
    endFirstProcess(id);
    await this.#poll(
      'boot',
      () => this.#exitFiles().includes(`${this.name}.boot.exit`),
      () => {},
    );
  }

  get #logs(): string {
    return join(this.folder, 'shared', 'logs');
  }

  #exitFiles(): string[] {
    return readdirSync(this.#logs).filter((file) => file.startsWith(`${this.name}.`) && file.endsWith('.exit'));
  }

  #idFile(name: string): string {
    return join(this.folder, 'shared', 'running', name);
  }
}
