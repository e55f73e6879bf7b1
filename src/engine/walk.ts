/** Takes each rule of a phase through its conditions and loops, to wherever it applies. */
import type { Fill, Term } from '../language/program.js';
import { ITEM } from '../language/types.js';
import { getPath, type Path } from '../values/json.js';
import type { Outcome } from './decision.js';
import { pathIn, pathOf, pathTo, valueIn } from './frame.js';
import { touches, type Pass } from './pass.js';
import { Each, type Placed, type Prepared } from './prepared.js';
import type { Collection } from './values.js';

/** What a phase does with a rule wherever it applies. */
export interface Task<R extends Placed> {
  visit: (pass: Pass, prepared: Prepared<R>) => Outcome;
  /** Whether the conditions of the rule's blocks must hold of the applied record too. */
  compares: boolean;
}

const BAD_INPUT: Outcome = { status: 'skipped', because: 'bad input' };

export function runPhase<R extends Placed>(pass: Pass, phase: readonly Prepared<R>[], task: Task<R>): void {
  for (const prepared of phase) runRule(pass, prepared, task);
}

function runRule<R extends Placed>(pass: Pass, prepared: Prepared<R>, task: Task<R>): void {
  const { frame } = pass;
  const { rule } = prepared;
  frame.cursors = [];
  try {
    if (readsInvalid(pass, rule)) skip(pass, rule);
    else walk(pass, prepared, task, 0);
  } catch (error) {
    pass.reportFault(rule, error);
    if ('value' in rule) markTargetInvalid(pass, rule);
    pass.observe?.(rule, { status: 'errored' }, frame);
  }
  pass.noteNeeds(rule, 0);
}

function walk<R extends Placed>(pass: Pass, prepared: Prepared<R>, task: Task<R>, depth: number): void {
  const { frame } = pass;
  const { rule, steps } = prepared;
  for (let step = steps[depth]; step; step = steps[++depth]) {
    if (step instanceof Each) {
      const items = (valueIn(frame, frame.now, step.list) ?? []) as Collection;
      for (const key of Array.isArray(items) ? items.keys() : Object.keys(items)) {
        const isBad =
          (step.enter(frame, items, key) === null && !step.takesNull) || readsInvalid(pass, rule, step.cursor);
        if (isBad) skip(pass, rule, step.cursor);
        else walk(pass, prepared, task, depth + 1);
      }
      return;
    }
    const { when: condition, own } = step;
    const holds = Boolean(pass.run(condition));
    if (holds && (!task.compares || own || heldBefore(pass, prepared, depth, condition))) continue;
    return pass.observe?.(rule, { status: 'skipped', because: 'when', condition, ofApplied: holds }, frame);
  }
  const assumptions = frame.assumed.length;
  const outcome = task.visit(pass, prepared);
  pass.observe?.(rule, outcome, frame);
  pass.noteNeeds(rule, assumptions);
}

function heldBefore(pass: Pass, { rule, steps }: Prepared, depth: number, condition: Term): boolean {
  const { frame } = pass;
  const previous = frame.now.previous!;
  const inNewItem = steps
    .slice(0, depth)
    .some((step) => step instanceof Each && !pathIn(frame, previous, { pattern: [], cursor: step.cursor }));
  if (!inNewItem && pass.run(condition, previous)) return true;
  pass.recordFails(rule, true);
  return false;
}

/** Whether the rule reads an invalid field: of the item that an `each` is at, or without `cursor`, outside any. */
function readsInvalid({ frame, invalid }: Pass, rule: Placed, cursor?: number): boolean {
  if (invalid.length === 0) return false;
  return rule.reads.fields.some((read) => {
    if (read.world === 'previous' || read.place.cursor !== cursor) return false;
    const path = pathOf(frame, read.place);
    return invalid.some((each) => touches(read, path, each));
  });
}

function skip(pass: Pass, rule: Placed, cursor?: number): void {
  pass.observe?.(rule, BAD_INPUT, pass.frame);
  if ('value' in rule) markTargetInvalid(pass, rule, cursor);
  else pass.unchecked.push(rule.id);
}

/** `reached` is the innermost `each` that is at an item. The fill's field is invalid in every item below that. */
function markTargetInvalid(pass: Pass, { kind, place }: Fill, reached = -1): void {
  const { frame } = pass;
  const { pattern } = place;
  const markBelow = (path: Path): void => {
    const nextItem = pattern.indexOf(ITEM, path.length);
    const target = [...path, ...pattern.slice(path.length, nextItem < 0 ? undefined : nextItem)];
    const value = getPath(frame.now.spec, target);
    if (nextItem >= 0)
      for (const key of Array.isArray(value) ? value.keys() : Object.keys(value ?? {})) markBelow([...target, key]);
    else if (kind === 'normalize' || value === undefined) pass.markInvalid(target);
  };
  const cursor = Math.min(reached, place.cursor ?? -1);
  markBelow(cursor < 0 ? [] : pathTo(frame, cursor));
}
