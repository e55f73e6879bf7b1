import { type Cancel, type Clock, MINUTE, SECOND } from '../../kube/time.js';

const MOST_EVENTS = 30;
const WINDOW_MS = 30 * SECOND;
const PAUSE_MS = 30 * MINUTE;

/** Keeps a cluster-wide outage from flooding the API server with Events. */
export class EventBrake {
  #recent: number[] = [];
  #held = 0;
  #cancelPause: Cancel | undefined;

  /** `summarize` hears, when a pause ends, how many Events it held back. */
  constructor(
    private readonly clock: Clock,
    private readonly summarize: (held: number) => void,
  ) {}

  /** Whether one more Event may be sent now. */
  allows(): boolean {
    if (!this.#cancelPause) {
      const now = this.clock.now();
      this.#recent = [...this.#recent.filter((time) => now - time < WINDOW_MS), now];
      if (this.#recent.length <= MOST_EVENTS) return true;
      this.#cancelPause = this.clock.after(PAUSE_MS, () => this.#resume());
    }
    this.#held++;
    return false;
  }

  stop(): void {
    this.#cancelPause?.();
  }

  #resume(): void {
    this.summarize(this.#held);
    [this.#held, this.#cancelPause] = [0, undefined];
  }
}
