import { setImmediate, setTimeout as delay } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export type Cancel = () => void;

/** The time that controllers see. Deadlines on the wire and the lease always follow the real one. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  after(ms: number, action: () => void): Cancel;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, action) {
    let timer: NodeJS.Timeout;
    const arm = (left: number) => {
      timer =
        left > LONGEST_TIMER
          ? setTimeout(arm, LONGEST_TIMER, left - LONGEST_TIMER)
          : setTimeout(action, Math.max(0, left));
    };
    arm(ms);
    return () => clearTimeout(timer);
  },
};

export interface Backoff {
  firstMs: number;
  maxMs: number;
}

/** Doubles with each failure. The second half is random, so that clients that failed together do not retry together. */
export function backoffDelay({ firstMs, maxMs }: Backoff, failures: number): number {
  const ceiling = Math.min(maxMs, firstMs * 2 ** (failures - 1));
  return (ceiling * (1 + Math.random())) / 2;
}

/** Waits, and returns early and quietly when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await delay(Math.max(0, ms), undefined, { signal }).catch(() => {});
}

/** Lets timers and answers through. Awaiting a promise does not, so a long run of work would starve the Lease. */
export const giveWay = (): Promise<void> => setImmediate();

/** A pause that another task can cut short. A wake-up between two waits ends the next wait at once. */
export class Alarm {
  #rung = new AbortController();

  ring(): void {
    this.#rung.abort();
  }

  /** Returns whether it was rung. */
  async wait(ms: number): Promise<boolean> {
    await pause(ms, this.#rung.signal);
    const rung = this.#rung.signal.aborted;
    if (rung) this.#rung = new AbortController();
    return rung;
  }
}
