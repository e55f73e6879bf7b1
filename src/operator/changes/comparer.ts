/** Finds what has changed among some objects since it last looked, or since an earlier leader saved the log. */
import type { Ref } from '../../kube/objects.js';
import { equal } from '../../values/edits.js';
import type { Path } from '../../values/json.js';
import type { Entry, StoredLog, Version } from './change-log.js';

/** Of one source, at one time. */
const MOST_FOUND = 50;
/** A source with more objects is not compared across a restart. */
const MOST_STORED = 500;

/** What happened to one object. `paths` are the fields whose manager to look up. */
export type Happening = Omit<Entry, 'at' | 'kind' | 'name'> & { paths?: Path[] };

export type Found = Happening & Pick<Entry, 'kind' | 'name'> & { ref?: Ref; wasMissed: boolean };

/** Objects of one sort. An item keeps its identity for as long as it is unchanged. */
export interface Source<T> {
  name: string;
  /** By subject, as the log names them. */
  items: Map<string, T>;
  versionOf(item: T): Version;
  refOf(item: T): Ref;
  /** `was` is undefined where only the stored version is known. */
  compare(now: T, version: Version, was: T | undefined): Happening[];
  /** Whether one that was not there before has only now been created. By default it has. */
  isNew?(item: T): boolean;
}

export class Comparer {
  /** Whether `seen` has changed since this was last cleared. */
  isDirty = false;
  readonly #last = new Map<string, Map<string, unknown>>();

  /** A source stays in `seen` as it was stored until it can be read. */
  constructor(readonly seen: StoredLog['seen']) {}

  knows(source: string, subject: string): boolean {
    return this.#last.get(source)?.has(subject) ?? subject in (this.seen[source] ?? {});
  }

  compare<T>(source: Source<T>): Found[] {
    const { name, items } = source;
    const [last, stored] = [this.#last.get(name) as Map<string, T> | undefined, this.seen[name]];
    const changed = new Set([...items.keys()].filter((subject) => last?.get(subject) !== items.get(subject)));
    const gone = [...(last?.keys() ?? Object.keys(stored ?? {}))].filter((subject) => !items.has(subject));
    this.#last.set(name, items);
    if (last && changed.size + gone.length === 0) return [];
    this.#store(source, changed);
    if (!last && !stored) return [];

    const happenedTo = (subject: string): Happening[] => {
      const [now, was] = [items.get(subject), last?.get(subject)];
      const version = was ? source.versionOf(was) : !last && stored![subject];
      if (!now) return [{ action: 'deleted' }];
      if (version) return source.compare(now, version, was);
      return (source.isNew?.(now) ?? true) ? [{ action: 'created', paths: [[]] }] : [];
    };
    const found: Found[] = [];
    for (const subject of [...changed, ...gone]) {
      if (found.length >= MOST_FOUND) break;
      const [kind, key] = subject.split(' ') as [string, string];
      const ref = items.has(subject) ? source.refOf(items.get(subject)!) : undefined;
      found.push(...happenedTo(subject).map((each) => ({ kind, name: key, ref, wasMissed: !last, ...each })));
    }
    return found;
  }

  #store<T>(source: Source<T>, changed: Set<string>): void {
    const { name, items } = source;
    const stored = this.seen[name];
    const entry = ([subject, item]: [string, T]) =>
      [subject, (!changed.has(subject) && stored?.[subject]) || source.versionOf(item)] as const;
    const versions = items.size > MOST_STORED ? undefined : Object.fromEntries([...items].map(entry));
    this.isDirty ||= !equal(stored, versions);
    if (versions) this.seen[name] = versions;
    else delete this.seen[name];
  }
}
