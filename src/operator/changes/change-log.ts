/** One bounded log of all that can affect the network, kept in a ConfigMap. It holds no free text. */
import countBy from 'lodash/countBy.js';
import maxBy from 'lodash/maxBy.js';
import type { KubeClient } from '../../kube/client.js';
import { CONFIG_MAP, CONFIG_MAP_BYTES, type ConfigMap, timestamp } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { printable } from '../../values/display.js';
import type { Json, JsonObject } from '../../values/json.js';
import { contentIn, packedSize } from '../runtime/packed.js';
import type { Probe } from '../traffic/traffic.js';

export const LOG_NAME = 'netrule-changes';
const MOST_ENTRIES = 300;
const MOST_BYTES = CONFIG_MAP_BYTES / 2;
/** A workload's pods that restart within this time of each other are one entry. */
const ONE_RESTART_MS = 10 * MINUTE;

/** The values are as they are shown. Both are absent where the field holds free text. */
export interface FieldChange {
  path: string;
  from?: string;
  to?: string;
}

export interface Entry {
  at: number;
  /** Such as ConfigMap or Node. An outage and its end have the kind Traffic, and their cause for a name. */
  kind: string;
  /** With its namespace, if it has one. */
  name: string;
  action: 'created' | 'edited' | 'deleted' | 'restarted' | 'rebooted' | 'failed' | 'recovered';
  manager?: string;
  fields?: FieldChange[];
  undo?: string;
  /** The rules that objected to it. */
  rules?: string[];
  /** The operator refused it, so it has not reached the nodes. */
  refused?: boolean;
  /** The probes that the changed fields are about, by their names and descriptions in the rule files. */
  topics?: Probe[];
  /** Whether a workload mounts it, and so may read it only when its pods start. */
  isMounted?: boolean;
  /** Of a workload: the objects that its pods take their settings from, and when the last of them restarted. */
  uses?: string[];
  until?: number;
}

/** An object as it was last seen, so that a change made while netrule was down is found too. */
export interface Version extends JsonObject {
  labels?: JsonObject;
  fields: Json;
}

export interface StoredLog {
  savedAt: number;
  entries: Entry[];
  /** By source, then by object. A source with too many objects is left out. */
  seen: Record<string, Record<string, Version>>;
}

export const subjectOf = ({ kind, name }: Pick<Entry, 'kind' | 'name'>): string => `${kind} ${name}`;

/** One that cannot be read counts as empty. */
export async function readLog(client: KubeClient, namespace: string): Promise<StoredLog> {
  const stored = await client.get<ConfigMap>({ ...CONFIG_MAP, namespace, name: LOG_NAME });
  try {
    const log = contentIn<StoredLog>(stored);
    if (Array.isArray(log?.entries) && log.seen) return log;
  } catch {
    // The next change writes it again.
  }
  return { savedAt: 0, entries: [], seen: {} };
}

/** Keeps the log in the order of time, and an outage's entries in the order in which they were told. */
export function withEntry(entries: Entry[], entry: Entry): Entry[] {
  const last = entries.findLastIndex((each) => subjectOf(each) === subjectOf(entry));
  const earlier = entries[last];
  const goesOn =
    entry.action === 'restarted' &&
    !entry.fields &&
    earlier?.action === 'restarted' &&
    entry.at - (earlier.until ?? earlier.at) < ONE_RESTART_MS &&
    // A restart that follows an edit or an outage is news.
    entries.slice(last).every(({ kind, action }) => kind === 'Node' || action === 'restarted');
  if (goesOn) return entries.with(last, { ...earlier, until: entry.at });
  const isBefore = ({ at, kind }: Entry) => at <= entry.at || (kind === 'Traffic' && entry.kind === kind);
  return entries.toSpliced(entries.findLastIndex(isBefore) + 1, 0, entry);
}

/** The busiest kind loses its oldest entries, so that a noisy one cannot push out the one edit that matters. */
function keepAtMost(entries: Entry[], most: number): Entry[] {
  const kept = [...entries];
  const counts = countBy(kept, 'kind');
  while (kept.length > most) {
    const busiest = maxBy(Object.keys(counts), (kind) => counts[kind])!;
    kept.splice(
      kept.findIndex(({ kind }) => kind === busiest),
      1,
    );
    counts[busiest]!--;
  }
  return kept;
}

export function bounded(log: StoredLog): StoredLog {
  const kept = { ...log, entries: keepAtMost(log.entries, MOST_ENTRIES), seen: { ...log.seen } };
  while (packedSize(kept) > MOST_BYTES) {
    const largest = maxBy(Object.keys(kept.seen), (source) => packedSize(kept.seen[source]));
    if (largest !== undefined) delete kept.seen[largest];
    else kept.entries = keepAtMost(kept.entries, kept.entries.length >> 1);
  }
  return kept;
}

export const describeField = ({ path, from, to }: FieldChange): string =>
  printable(from === undefined ? `${path} changed` : `${path}: ${from} -> ${to}`);

export function describeEntry(entry: Entry): string {
  const { at, kind, name, action, manager, rules = [], refused } = entry;
  const what =
    kind === 'Traffic'
      ? `traffic ${action}: ${name}`
      : `${subjectOf(entry)} ${action === 'restarted' ? 'restarted pods' : action}${manager ? ` by ${manager}` : ''}`;
  const objection = rules.length > 0 ? ` (${refused ? 'refused by' : 'against'} ${rules.join(', ')})` : '';
  return printable(`${timestamp(at)}  ${what}${objection}`);
}

export function drawLog(entries: Entry[]): string {
  const lines = entries.flatMap((entry) => {
    const details = [...(entry.fields ?? []).map(describeField), ...(entry.undo ? [`undo: ${entry.undo}`] : [])];
    return [describeEntry(entry), ...details.map((line) => `    ${printable(line)}`)];
  });
  return lines.join('\n') || 'none has been seen';
}
