/** Reads one file, or standard input. */
import { closeSync, openSync, readSync } from 'node:fs';
import { decode, INPUT_LIMITS, InputError } from './text.js';

export const shownPath = (path: string): string => (path === '-' ? '<stdin>' : path);

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'there is no permission to read it',
  EISDIR: 'it is a folder, and a file is needed',
};

/** Turns what the file system refuses into a message about the path. */
export function reading<T>(shown: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code, path = shown, message } = error as NodeJS.ErrnoException;
    throw code === undefined ? error : new InputError(path, CAUSES[code] ?? message);
  }
}

export const readText = (path: string): string => reading(path, () => decode(path, readBytes(path)));

/** Reads just past the limit and no further, since a pipe or a device need have no end. */
function readBytes(path: string): Uint8Array {
  const buffer = Buffer.allocUnsafe(INPUT_LIMITS.bytes + 1);
  const descriptor = openSync(path, 'r');
  try {
    let length = 0;
    for (let read = -1; read !== 0 && length < buffer.length; length += read)
      read = readSync(descriptor, buffer, length, buffer.length - length, null);
    return buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) > INPUT_LIMITS.bytes) break;
  }
  return decode(shownPath('-'), Buffer.concat(chunks));
}
