import type { Kind } from './objects.js';

/** The server's account of a failure. */
export interface Status {
  code?: number;
  reason?: string;
  message?: string;
  details?: { name?: string; kind?: string; causes?: { reason?: string; message?: string }[] };
}

/** The server answered, and the answer was no. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    request: string,
    readonly code: number,
    readonly status: Status,
    readonly retryAfterMs?: number,
  ) {
    super(`${request}: ${status.message || status.reason || 'refused'} (${code})`);
  }
}

/** No whole answer came. A write that ends so may or may not have been stored. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
}

/** The answer grew past the request's `maxBytes`, and was dropped. */
export class AnswerTooLargeError extends Error {
  override readonly name = 'AnswerTooLargeError';
}

/** The server is well and has no such kind, usually because its CRD is not installed. */
export class NotServedError extends Error {
  override readonly name = 'NotServedError';

  constructor({ apiVersion, kind }: Kind) {
    super(`the cluster does not serve ${kind} in ${apiVersion}`);
  }
}

/** The write gate was shut, and nothing was sent. */
export class WriteRefusedError extends Error {
  override readonly name = 'WriteRefusedError';
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** A failed precondition, or a name that is taken. Read again, then decide again. */
export function isConflict(error: unknown): boolean {
  return hasCode(error, 409);
}

/** The server's own words, if it refused or failed this very request. A conflict is only a reason to read again. */
export function refusalIn(error: unknown): string | undefined {
  return error instanceof ApiError && !isConflict(error) ? (error.status.message ?? error.message) : undefined;
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (error instanceof ConnectionError) return true;
  // An apply that does not fit the schema is answered with 500, although it is the sender's fault.
  if (hasCode(error, 500)) return !/failed to create typed patch object|not declared in schema/.test(error.message);
  return hasCode(error, 408, 429, 502, 503, 504);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}

/** Whether the work was cut short and is simply to be tried again: by a stop, another writer, or the loss of the lease. */
export function isInterruption(error: unknown, signal: AbortSignal): boolean {
  return signal.aborted || isConflict(error) || error instanceof WriteRefusedError;
}

/** Where a kind is not served, there is no object of it. */
export async function unlessUnserved<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof NotServedError) return undefined;
    throw error;
  }
}
