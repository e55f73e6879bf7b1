/** The phases that decide: `require` and `warn` on the config, then `freeze` and `guard` on the change. */
import type { Check, Policy } from '../language/program.js';
import { ITEM, typeAt } from '../language/types.js';
import type { Outcome } from './decision.js';
import { inWorld, pathIn, pathOf, valueIn } from './frame.js';
import type { Pass } from './pass.js';
import type { Prepared, PreparedPolicy } from './rules.js';
import { same } from './values.js';

const HELD: Outcome = { status: 'held' };
const FAILED: Outcome = { status: 'failed' };
const ERRORED: Outcome = { status: 'errored' };
const UNCHANGED: Outcome = { status: 'skipped', because: 'unchanged' };

export function check(pass: Pass, prepared: Prepared<Check>): Outcome {
  const { rule } = prepared;
  if (rule.reads.history && pass.recordFails(rule)) return ERRORED;
  if (prepared.body(pass.frame)) return HELD;
  if (pass.assumptions(rule).length > 0) return waiting(pass, rule);
  const excused = rule.kind === 'require' && failsAlready(pass, prepared);
  const help = excused
    ? { help: 'the applied config has this fault too, so it blocks nothing; mend it when you can' }
    : {};
  pass.reportFailure(rule.kind === 'warn' || excused ? 'warning' : 'error', rule, '', help);
  return excused ? { status: 'excused' } : FAILED;
}

/** Nothing is rejected on an assumption. The decision's `needs` make the operator measure first. */
function waiting(pass: Pass, rule: Check | Policy): Outcome {
  const facts = [...new Set(pass.frame.assumed.map(({ fact }) => fact))].join(' and ');
  if (rule.kind !== 'warn') {
    const message = `${rule.id} was not decided: it needs ${facts}, and would fail on the assumed value`;
    pass.report('warning', rule, message, {
      help: `give the fact ${facts}; the operator measures it before it changes anything`,
    });
  }
  return { status: 'waiting' };
}

/** Whether the applied record fails this `require` too, on the same values, so that a stricter rule stops no running cluster. */
function failsAlready(pass: Pass, { rule, steps, body }: Prepared<Check>): boolean {
  const { frame, record, resource } = pass;
  const { previous } = frame.now;
  if (!previous || !record || rule.reads.history || rule.reads.facts.length > 0) return false;
  const unchanged = rule.reads.fields.every(({ place, how }) => {
    if (how === 'items') return true;
    const [now, before] = [valueIn(frame, frame.now, place), valueIn(frame, previous, place)];
    return how === 'has'
      ? (now === undefined) === (before === undefined)
      : same(now, before, typeAt(resource.schema, place.pattern), frame);
  });
  const isOld = steps.every(
    (step) => !('cursor' in step) || pathIn(frame, previous, { pattern: [ITEM], cursor: step.cursor }),
  );
  return (
    unchanged &&
    isOld &&
    inWorld(frame, previous, () => steps.every((step) => step.each ?? step.test(frame)) && !body(frame))
  );
}

export function checkChange(pass: Pass, prepared: PreparedPolicy): Outcome {
  const { frame } = pass;
  const { rule, parent, current, type } = prepared;
  const previous = frame.now.previous!;
  if (parent(frame) === undefined) return { status: 'skipped', because: 'no parent' };
  if (pass.recordFails(rule, true)) return ERRORED;
  if (inWorld(frame, previous, parent) === undefined) return { status: 'skipped', because: 'no parent' };
  if (same(current(frame), inWorld(frame, previous, current), type, frame))
    return rule.kind === 'freeze' ? HELD : UNCHANGED;
  if (prepared.body(frame)) return HELD;
  if (pass.assumptions(rule).length > 0) return waiting(pass, rule);

  // A value that is invalid is refused once, for being invalid.
  const path = pass.format(pathOf(frame, rule.place));
  if (!pass.findings.some((finding) => finding.severity === 'error' && !finding.change && finding.path === path)) {
    const name = rule.place.pattern.findLast((key) => key !== ITEM) ?? 'spec';
    pass.reportFailure('error', rule, `${name} cannot change on a running cluster`, { change: true });
  }
  return FAILED;
}
