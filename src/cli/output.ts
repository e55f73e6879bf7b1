/** Standard output and error. They are written directly, since setting up Node's streams takes longer than a check. */
import { fstatSync, writeSync } from 'node:fs';
import { EXIT } from './options.js';

export class Output {
  /** Node's stream, which takes over once the descriptor would block. */
  private stream?: NodeJS.WriteStream;

  constructor(private readonly descriptor: 1 | 2) {}

  get colour(): boolean {
    return !process.env.NO_COLOR && fstatSync(this.descriptor).isCharacterDevice() && this.nodeStream().isTTY;
  }

  write(text: string): void {
    let rest = Buffer.from(text);
    try {
      while (!this.stream && rest.length > 0) rest = rest.subarray(writeSync(this.descriptor, rest));
    } catch (error) {
      if (isReaderGone(error)) return;
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      this.stream = this.nodeStream().on('error', (later) =>
        process.exit(isReaderGone(later) ? undefined : EXIT.failed),
      );
    }
    this.stream?.write(rest);
  }

  private nodeStream(): NodeJS.WriteStream {
    return this.descriptor === 1 ? process.stdout : process.stderr;
  }
}

/** A reader that stops early, such as `head`, is no fault of ours. */
const isReaderGone = (error: unknown) => (error as NodeJS.ErrnoException).code === 'EPIPE';

export const stdout = new Output(1);
export const stderr = new Output(2);
