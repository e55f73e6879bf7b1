/** Judges a case again, and keeps each rule's outcome with a frame in which its terms can still be run. */
import type { Outcome } from '../engine/decision.js';
import { pathOf, type Frame } from '../engine/frame.js';
import { formatIn } from '../engine/prepared.js';
import type { Rules } from '../engine/rules.js';
import type { Value } from '../engine/values.js';
import { LIMITS } from '../language/limits.js';
import type { Check, Fill, Policy, Resource, Term } from '../language/program.js';
import { judge, type Case } from '../change/judge.js';

export interface Visit {
  resource: Resource;
  rule: Fill | Check | Policy;
  outcome: Outcome;
  /** The rule's field, as findings give it. Undefined where it stopped before it reached an item. */
  path?: string;
  frame: Frame;
}

export function trace(rules: Rules, subject: Case): Visit[] {
  const visits: Visit[] = [];
  judge(rules, subject, (resource) => (observed, outcome, live) => {
    const rule = observed as Visit['rule'];
    const { cursor } = rule.place;
    const isPlaced = cursor === undefined || live.cursors[cursor] !== undefined;
    const path = isPlaced ? formatIn(resource, pathOf(live, rule.place)) : undefined;
    visits.push({ resource, rule, outcome, path, frame: { ...live, cursors: [...live.cursors], assumed: [] } });
  });
  return visits;
}

/** A term's value, boxed; undefined if it has none, as when it stands behind a test that protects it. */
export function tryTerm(rules: Rules, term: Term, frame: Frame, world = frame.now): { value: Value } | undefined {
  frame.work = LIMITS.work;
  try {
    return { value: rules.terms.run(term, frame, world) };
  } catch {
    return undefined;
  }
}
