/** Puts the causes of an outage and its suspects into words. */
import { timestamp } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { listSome } from '../../report/summary.js';
import type { Cause } from '../traffic/traffic.js';
import { describeEntry, describeField, type Entry, subjectOf } from './change-log.js';
import { LOOK_BACK_MS, type Suspect } from './suspects.js';

export const MOST_SUSPECTS = 5;
const MOST_FIELDS = 3;

export const NO_SUSPECT = `netrule saw no change that took effect in the ${LOOK_BACK_MS / MINUTE} minutes before`;

/** The outage that the log has not seen end. */
export const openOutage = (log: Entry[]): Entry | undefined =>
  [log.findLast(({ kind }) => kind === 'Traffic')].find((entry) => entry?.action === 'failed');

/** An agent that restarts forgets when its failure began, and the log does not. */
export function withOnset(causes: Cause[], log: Entry[]): Cause[] {
  const open = openOutage(log);
  return causes.map((cause) =>
    cause.text === open?.name ? { ...cause, since: Math.min(cause.since, open.at) } : cause,
  );
}

export function describeSuspect({ entry, restart }: Suspect): string[] {
  const { fields = [], undo, action } = entry;
  const more = fields.length - MOST_FIELDS;
  const isHidden = action === 'edited' && fields.some(({ from }) => from === undefined);
  return [
    describeEntry(entry),
    ...fields.slice(0, MOST_FIELDS).map(describeField),
    ...(more > 0 ? [`and ${more} more fields`] : []),
    ...(restart ? [`took effect when ${subjectOf(restart)} restarted pods, at ${timestamp(restart.at)}`] : []),
    ...(undo ? [`undo: ${undo}${restart && entry.isMounted ? ` && ${restartCommand(restart)}` : ''}`] : []),
    ...(isHidden ? ['no undo is known for free text, since netrule does not keep it'] : []),
  ];
}

function restartCommand({ kind, name: key }: Entry): string {
  const [namespace, name] = key.split('/');
  return `kubectl rollout restart ${kind.toLowerCase()}/${name} -n ${namespace}`;
}

export function describeOutage(causes: Cause[], suspects: Suspect[]): string[] {
  const list = suspects
    .slice(0, MOST_SUSPECTS)
    .flatMap((suspect, at) =>
      describeSuspect(suspect).map((line, row) => (row ? `     ${line}` : `  ${at + 1}. ${line}`)),
    );
  return [
    ...listSome(causes.map(({ since, text }) => `since ${timestamp(since)}, ${text}`)).split('\n'),
    ...(list.length > 0 ? ['suspects, most likely first:', ...list] : [`no suspects: ${NO_SUSPECT}`]),
  ];
}
