/** Reads the files, folders and standard input that a command is given. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Rules } from '../engine/rules.js';
import { mayHoldConfig } from './configs.js';
import { parseDocuments, type Document } from './documents.js';
import { decode, INPUT_LIMITS, InputError } from './text.js';
import { listFiles } from '../rulebook/files.js';

const STDIN = '<stdin>';
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'there is no permission to read it',
};

export const displayName = (path: string): string => (path === '-' ? STDIN : path);

/** `lenient` passes over a folder's files that cannot hold a config, without parsing them. */
export async function readDocuments(rules: Rules, path: string, lenient: boolean): Promise<Document[]> {
  try {
    if (path === '-') return parseDocuments(STDIN, decode(STDIN, await readStdin()));
    if (!statSync(path).isDirectory()) return parseDocuments(path, decode(path, readBytes(path)));
    const files = listFiles(path).filter((name) => /\.(ya?ml|json)$/i.test(name));
    if (files.length > INPUT_LIMITS.files)
      throw new InputError(path, `it holds more than the limit of ${INPUT_LIMITS.files} files`);
    return files.flatMap((name) => {
      const file = join(path, name);
      const text = decode(file, readBytes(file));
      return lenient && !mayHoldConfig(rules, text) ? [] : parseDocuments(file, text);
    });
  } catch (error) {
    const { code, path: file = displayName(path), message } = error as NodeJS.ErrnoException;
    throw code === undefined ? error : new InputError(file, CAUSES[code] ?? message);
  }
}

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

async function readStdin(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) > INPUT_LIMITS.bytes) break;
  }
  return Buffer.concat(chunks);
}
