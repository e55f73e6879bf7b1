/** What the commands that run in a pod until they are stopped share. */
import { InvalidArgumentError, Option } from 'commander';
import type { ListenAddress } from '../operator/runtime/listeners.js';

const LOOPBACK = '127.0.0.1';

/** To Node an empty host is every address, of whichever IP families the machine has. */
export function parseListenAddress(text: string): ListenAddress {
  const [, host, port] = /^(?:\[?([^[\]]*)\]?:)?(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535) throw new InvalidArgumentError('Write PORT, HOST:PORT or *:PORT.');
  return { host: host === '*' ? '' : host || LOOPBACK, port: Number(port) };
}

export const listenOption = (what: string, port: number): Option =>
  new Option('--listen <[host:]port>', `serve ${what}; on loopback unless a host is given, or * for all`)
    .argParser(parseListenAddress)
    .default({ host: LOOPBACK, port }, String(port));

export const untilStopped = (): Promise<void> =>
  new Promise((resolve) => process.once('SIGTERM', () => resolve()).once('SIGINT', () => resolve()));
