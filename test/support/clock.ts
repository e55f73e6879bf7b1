import { type Clock, systemClock } from '../../src/kube/time.js';

/** Runs like the real clock, so that backoffs pass by themselves, and can also jump ahead. */
export class TestClock implements Clock {
  #offset = 0;
  #timers = new Set<{ due: number; action: () => void; cancel: () => void }>();

  now() {
    return Date.now() + this.#offset;
  }

  after(ms: number, action: () => void) {
    const timer = { due: this.now() + ms, action, cancel: () => {} };
    this.#timers.add(timer);
    this.#arm(timer);
    return () => {
      timer.cancel();
      this.#timers.delete(timer);
    };
  }

  /** Timers that the jump passes fire before it returns. */
  advance(ms: number) {
    this.#offset += ms;
    for (const timer of [...this.#timers].sort((a, b) => a.due - b.due)) {
      timer.cancel();
      if (timer.due <= this.now()) this.#fire(timer);
      else if (this.#timers.has(timer)) this.#arm(timer);
    }
  }

  #arm(timer) {
    timer.cancel = systemClock.after(timer.due - this.now(), () => this.#fire(timer));
  }

  #fire(timer) {
    if (this.#timers.delete(timer)) timer.action();
  }
}
