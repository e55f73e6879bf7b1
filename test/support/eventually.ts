import { setTimeout as delay } from 'node:timers/promises';

/**
 * Polls until `probe` returns something truthy, and returns that. A probe that throws is tried again too, so
 * `node:assert` may be used inside one that then returns true. The deadline only ends a test that has already failed.
 */
export async function eventually<T>(probe: () => T | Promise<T>, { timeoutMs = 60_000, intervalMs = 25 } = {}) {
  const timedOut = new Error(`never came true: ${probe}`);
  const deadline = performance.now() + timeoutMs;
  for (let wait = intervalMs; performance.now() < deadline; wait = Math.min(wait * 1.2, 10 * intervalMs)) {
    try {
      const result = await probe();
      if (result) return result as NonNullable<T>;
      timedOut.cause = undefined;
    } catch (error) {
      timedOut.cause = error;
    }
    await delay(wait);
  }
  throw timedOut;
}
