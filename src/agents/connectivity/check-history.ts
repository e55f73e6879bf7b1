/** Folds results into a check's status. Every list is bounded, so results can pile up here for any length of time. */
import { mergeConditions } from '../../kube/conditions.js';
import { formatDuration } from '../../values/duration.js';
import type { CheckStatus, LogEntry, Outage } from '../../operator/openshift/connectivity/check-api.js';

const KEPT = { entries: 10, outages: 20, outageLogs: 5 };

export interface Transition {
  reason: 'ConnectivityOutageDetected' | 'ConnectivityRestored';
  message: string;
}

/** `entries` are those of one probe. Only the last decides, so a name that resolves does not end an outage. */
export function record(status: CheckStatus, entries: LogEntry[]): { status: CheckStatus; transition?: Transition } {
  const verdict = entries.at(-1)!;
  const newest = (success: boolean, earlier: LogEntry[] | undefined) =>
    [...entries.filter((entry) => entry.success === success).reverse(), ...(earlier ?? [])].slice(0, KEPT.entries);

  const all = status.outages ?? [];
  const open = all[0] && !all[0].end ? all[0] : undefined;
  const latest = open ? extend(open, verdict) : verdict.success ? undefined : begin(verdict);
  const outages = latest ? [latest, ...all.slice(open ? 1 : 0)].slice(0, KEPT.outages) : all;

  const { success, message } = verdict;
  const reachable = success
    ? ({ type: 'Reachable', status: 'True', reason: 'TCPConnectSuccess', message } as const)
    : ({ type: 'Reachable', status: 'False', reason: verdict.reason, message } as const);
  const { conditions } = mergeConditions(status.conditions, [reachable], Date.parse(verdict.time));

  const next = {
    successes: newest(true, status.successes),
    failures: newest(false, status.failures),
    outages,
    conditions,
  };
  if (!latest || (open && !success)) return { status: next };
  const reason = success ? 'ConnectivityRestored' : 'ConnectivityOutageDetected';
  return { status: next, transition: { reason, message: `${latest.message}: ${message}` } };
}

function begin(failure: LogEntry): Outage {
  const message = `Connectivity outage detected at ${failure.time}`;
  return { start: failure.time, message, startLogs: [failure], endLogs: [failure] };
}

function extend(outage: Outage, entry: LogEntry): Outage {
  const endLogs = [entry, ...(outage.endLogs ?? [])].slice(0, KEPT.outageLogs);
  if (entry.success) {
    const lasted = Math.max(0, Date.parse(entry.time) - Date.parse(outage.start)) || 0;
    const message = `Connectivity restored at ${entry.time}, after ${formatDuration(BigInt(lasted) * 1_000_000n)}`;
    return { ...outage, end: entry.time, message, endLogs };
  }
  const startLogs = outage.startLogs ?? [];
  const isNews = startLogs.length < KEPT.outageLogs && startLogs[0]?.message !== entry.message;
  return { ...outage, startLogs: isNews ? [entry, ...startLogs] : startLogs, endLogs };
}
