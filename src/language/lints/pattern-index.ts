/** Finds the rules that are on, above or below a field without going through all of them. */
import type { Place } from '../program.js';
import type { Pattern } from '../types.js';

function append<T>(lists: Map<string, T[]>, pattern: Pattern, item: T): void {
  if (!lists.get(pattern.join())?.push(item)) lists.set(pattern.join(), [item]);
}

const prefixesOf = (pattern: Pattern) => pattern.map((_, length) => pattern.slice(0, length));

export class PatternIndex<T extends { place: Place }> {
  private readonly on = new Map<string, T[]>();
  private readonly below = new Map<string, T[]>();

  constructor(rules: readonly T[]) {
    for (const rule of rules) {
      append(this.on, rule.place.pattern, rule);
      for (const prefix of prefixesOf(rule.place.pattern)) append(this.below, prefix, rule);
    }
  }

  /** Those on the field itself come last. */
  above(pattern: Pattern): T[] {
    return [...prefixesOf(pattern), pattern].flatMap((prefix) => this.on.get(prefix.join()) ?? []);
  }

  overlapping(pattern: Pattern): T[] {
    return [...this.above(pattern), ...(this.below.get(pattern.join()) ?? [])];
  }
}
