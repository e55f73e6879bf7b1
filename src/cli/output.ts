/** Standard output and error. */
import { printable } from '../values/display.js';
import { EXIT } from './options.js';

export interface Output {
  colour: boolean;
  write(text: string): void;
}

function outputTo(stream: NodeJS.WriteStream): Output {
  stream.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    // A reader that stops early, such as `head`, is no fault of ours.
    if (code === 'EPIPE') return;
    if (stream !== process.stderr) process.stderr.write(`error: ${message}\n`);
    process.exit(EXIT.failed);
  });
  return { colour: stream.isTTY && !process.env.NO_COLOR, write: (text) => void stream.write(text) };
}

export const stdout = outputTo(process.stdout);
export const stderr = outputTo(process.stderr);

/** Counts on one line of a terminal, and clears it at the end. Elsewhere it writes nothing. */
export const showProgress =
  (what: string) =>
  (done: number, total: number): void => {
    if (process.stderr.isTTY) stderr.write(`\r\x1b[K${done < total ? `${printable(what)}: ${done} of ${total}` : ''}`);
  };
