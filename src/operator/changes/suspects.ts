/** Names the changes that may have caused an outage, most likely first. It is pure. */
import sortBy from 'lodash/sortBy.js';
import { MINUTE, SECOND } from '../../kube/time.js';
import type { Cause } from '../traffic/traffic.js';
import { type Entry, subjectOf } from './change-log.js';

export const LOOK_BACK_MS = 30 * MINUTE;
const JUST_BEFORE_MS = 2 * MINUTE;
/** A failure is timed by a node's clock, and a change by the operator's when it has seen it. */
const SLACK_MS = 3 * SECOND;

/** What speaks for a suspect, and by how much. */
const WEIGHTS = {
  /** Someone changed a setting that the rules know, or an image. */
  setting: 3,
  /** A rule objected to it. */
  objection: 4,
  /** Its fields are about what fails. */
  topic: 4,
  /** It happened on a node that fails. */
  node: 5,
  /** It took effect in the last two minutes. */
  justBefore: 3,
  /** It had waited for the restart that came just before. */
  awaited: 1,
  /** As far as is known, the edit takes effect only on a restart, and there has been none. */
  dormant: -4,
};

export interface Suspect {
  entry: Entry;
  /** The restart at which an edit took effect. */
  restart?: Entry;
}

const isSetting = ({ fields = [], kind, action }: Entry) =>
  kind !== 'Node' && (action === 'deleted' || fields.some(({ path }) => !path.startsWith('metadata.')));

const reverts = (later: Entry, { fields = [] }: Entry) =>
  fields.length > 0 &&
  fields.every(
    ({ path, from }) => from !== undefined && later.fields?.some((each) => each.path === path && each.to === from),
  );

/** An outage that began long before the newest one has other suspects. */
export function onsetOf(causes: Cause[]): number {
  const times = causes.map(({ since }) => since);
  return Math.min(...times.filter((since) => since > Math.max(...times) - MINUTE));
}

export function findSuspects(causes: Cause[], log: Entry[]): Suspect[] {
  const onset = onsetOf(causes);
  const current = causes.filter(({ since }) => since >= onset);
  const before = log.filter(({ at, kind }) => at <= onset + SLACK_MS && kind !== 'Traffic');
  const ageOf = ({ at, until = at }: Entry) => Math.max(0, onset - until);

  const scored = before.flatMap((entry, place) => {
    const later = before.slice(place + 1);
    const subject = subjectOf(entry);
    if (later.some((each) => subjectOf(each) === subject && reverts(each, entry))) return [];
    const uses = (each: Entry) => Boolean(each.uses?.includes(subject));
    const restarts = before.filter((each) => uses(each) && (each.until ?? each.at) >= entry.at - SLACK_MS);
    // A new pod template reaches every pod. Pods that were deleted may have been only some.
    const whole = restarts.findIndex(({ fields }) => fields);
    const restart = whole < 0 ? restarts.at(-1) : restarts[whole];
    const age = ageOf(restart ?? entry);
    // While an edit is refused, no new template is rolled out.
    if (age > LOOK_BACK_MS || (entry.refused && whole < 0)) return [];
    const reasons: Record<keyof typeof WEIGHTS, boolean> = {
      setting: entry.action === 'restarted' ? Boolean(entry.undo) : isSetting(entry),
      objection: Boolean(entry.rules?.length),
      topic: current.some(({ probe }) => entry.topics?.includes(probe)),
      node: entry.kind === 'Node' && current.some(({ nodes }) => nodes.includes(entry.name)),
      justBefore: age <= JUST_BEFORE_MS,
      awaited: age <= JUST_BEFORE_MS && restart !== undefined && restart === restarts[0],
      dormant: !restart && Boolean(entry.isMounted),
    };
    const score = Object.entries(WEIGHTS).reduce(
      (sum, [reason, weight]) => sum + (reasons[reason as keyof typeof WEIGHTS] ? weight : 0),
      0,
    );
    return [{ entry, restart, score, age }];
  });
  // Edits that took effect at the same restart stay in the order in which they were made.
  return sortBy(scored, [({ score }) => -score, 'age']).map(({ entry, restart }) => ({ entry, restart }));
}
