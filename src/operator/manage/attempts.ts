/** Many writes, of which one that fails stops no other. */
import { hasCode, isTransient, messageOf, NotServedError, WriteRefusedError } from '../../kube/errors.js';

const AT_ONCE = 8;

export interface Failure {
  id: string;
  message: string;
  /** Whether it may pass by itself. */
  passing: boolean;
}

export const byId = (a: Failure, b: Failure): number => (a.id < b.id ? -1 : 1);

/** Works through the items a few at a time, and returns those that failed. */
export async function attemptEach<T>(
  items: T[],
  identity: (item: T) => string,
  work: (item: T) => Promise<unknown>,
): Promise<Failure[]> {
  const failures: Failure[] = [];
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) {
      try {
        await work(item);
      } catch (error) {
        if (error instanceof WriteRefusedError) throw error;
        const message = hasCode(error, 400, 403, 404, 422) ? (error.status.message ?? error.message) : messageOf(error);
        failures.push({ id: identity(item), message, passing: isTransient(error) || error instanceof NotServedError });
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return failures.sort(byId);
}
