import sortBy from 'lodash/sortBy.js';
import { type Cancel, type Clock, MINUTE } from '../../kube/time.js';

/** Highest priority first: a condition shows the reason of the first source that has one. */
const HEALTH_SOURCES = [
  'runtime',
  'clusterConfig',
  'operatorConfig',
  'rollout',
  'proxy',
  'caInjector',
  'pki',
  'egressRouter',
  'workloads',
  'traffic',
  'signer',
  'connectivity',
  'monitoring',
  'addons',
] as const;

export type HealthSource = (typeof HEALTH_SOURCES)[number];

export interface Report {
  condition: 'Degraded' | 'Progressing';
  reason: string;
  message: string;
  /** Shown only once the key has been failing for two minutes. */
  debounced?: boolean;
}

export interface HealthEntry extends Report {
  source: HealthSource;
  key: string;
}

interface Slot {
  entry: HealthEntry;
  /** When this key entered its condition, whatever the reasons since. */
  since: number;
  shown: boolean;
  cancel?: Cancel;
}

export const DEBOUNCE_MS = 2 * MINUTE;

/** What each controller says of itself: at most one entry for each source and key. */
export class HealthBoard {
  readonly #slots = new Map<string, Slot>();
  readonly #starting = new Set<string>();
  readonly #listeners = new Set<() => void>();
  #closed = false;

  constructor(private readonly clock: Clock) {}

  report(source: HealthSource, key: string, report: Report): void {
    if (this.#closed) return;
    const id = `${source} ${key}`;
    const old = this.#slots.get(id);
    old?.cancel?.();
    const continued = old?.entry.condition === report.condition ? old : undefined;
    const since = continued?.since ?? this.clock.now();
    const wait = report.debounced && !continued?.shown ? since + DEBOUNCE_MS - this.clock.now() : 0;
    const slot: Slot = { entry: { source, key, ...report }, since, shown: wait <= 0 };
    this.#slots.set(id, slot);
    if (!slot.shown) {
      slot.cancel = this.clock.after(wait, () => {
        slot.shown = true;
        this.#notify();
      });
    }
    const same =
      continued?.shown && continued.entry.reason === report.reason && continued.entry.message === report.message;
    if (!same && (slot.shown || old?.shown)) this.#notify();
  }

  /** On success the entry is removed, and the next failure starts a new debounce. */
  clear(source: HealthSource, key: string): void {
    const id = `${source} ${key}`;
    const slot = this.#slots.get(id);
    slot?.cancel?.();
    this.#slots.delete(id);
    if (slot?.shown) this.#notify();
  }

  /** What is to be shown, most important first: by source, then what was not debounced, then by key. */
  entries(condition: Report['condition']): HealthEntry[] {
    return this.#select((slot) => slot.shown && slot.entry.condition === condition);
  }

  /** Failures that are still within their debounce. */
  pending(): HealthEntry[] {
    return this.#select((slot) => !slot.shown);
  }

  /** Controllers that have yet to finish their first passes. Until then, their health is unknown. */
  starting(): string[] {
    return [...this.#starting];
  }

  setStarting(controller: string, starting: boolean): void {
    if (starting) this.#starting.add(controller);
    else if (this.#starting.delete(controller)) this.#notify();
  }

  /** The listener hears when `entries` changes or `starting` shrinks. */
  subscribe(listener: () => void): Cancel {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  open(): void {
    this.#closed = false;
  }

  /** Forgets all entries and listeners when the controllers stop, and ignores reports from passes that are still ending. */
  close(): void {
    this.#closed = true;
    for (const slot of this.#slots.values()) slot.cancel?.();
    this.#slots.clear();
    this.#starting.clear();
    this.#listeners.clear();
  }

  #select(wanted: (slot: Slot) => boolean): HealthEntry[] {
    return sortBy(
      [...this.#slots.values()].filter(wanted).map((slot) => slot.entry),
      [(entry) => HEALTH_SOURCES.indexOf(entry.source), (entry) => Boolean(entry.debounced), (entry) => entry.key],
    );
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
