/** Standard output and error. */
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
