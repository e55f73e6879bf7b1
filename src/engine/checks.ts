/** The phases that decide: `require` and `warn` on the config, then `freeze` and `guard` on the change. */
import type { Check, Justified, Policy } from '../language/program.js';
import { ITEM, typeAt } from '../language/types.js';
import { locationOf } from '../values/display.js';
import type { Finding, Outcome } from './decision.js';
import { pathIn, valueIn } from './frame.js';
import type { Pass } from './pass.js';
import { Each, type Prepared } from './prepared.js';
import { same } from './values.js';
import type { Task } from './walk.js';

const HELD: Outcome = { status: 'held' };
const FAILED: Outcome = { status: 'failed' };
const ERRORED: Outcome = { status: 'errored' };
const BAD_INPUT: Outcome = { status: 'skipped', because: 'bad input' };
const NO_PARENT: Outcome = { status: 'skipped', because: 'no parent' };
const UNCHANGED: Outcome = { status: 'skipped', because: 'unchanged' };

export const CHECKING: Task<Check> = { visit: check, compares: false };
export const COMPARING: Task<Policy> = { visit: checkChange, compares: true };
export const REMOVING: Task<Check | Policy> = { visit: checkRemoval, compares: false };

const uncompared = ({ resource }: Pass) => (resource.guarded ? BAD_INPUT : ERRORED);

function check(pass: Pass, prepared: Prepared<Check>): Outcome {
  const { rule } = prepared;
  if (rule.reads.history && pass.recordFails(rule)) return uncompared(pass);
  if (pass.run(rule.condition)) return HELD;
  if (pass.assumptions(rule).length > 0) return waiting(pass, prepared);
  if (rule.waiver) {
    pass.reportFailure('note', prepared, '', { help: waivedBy(pass, rule.waiver) });
    return FAILED;
  }
  const standing = failsAlready(pass, prepared);
  const excused = standing && rule.kind === 'require';
  pass.reportFailure(rule.kind === 'warn' || excused ? 'warning' : 'error', prepared, '', standing ? { standing } : {});
  return excused ? { status: 'excused' } : FAILED;
}

function checkRemoval(pass: Pass, prepared: Prepared<Check | Policy>): Outcome {
  const { rule } = prepared;
  if (pass.run(rule.condition!)) return HELD;
  if (pass.assumptions(rule).length > 0) return waiting(pass, prepared);
  pass.reportFailure(rule.kind === 'warn' ? 'warning' : 'error', prepared, '', {
    change: true,
    ...waiverOf(pass, rule),
  });
  return FAILED;
}

/** Nothing is rejected on an assumption. The decision's `needs` make the operator measure first. */
function waiting(pass: Pass, prepared: Prepared<Check | Policy>): Outcome {
  const { rule } = prepared;
  const facts = [...new Set(pass.frame.assumed.map(({ fact }) => fact))].join(' and ');
  if (rule.kind !== 'warn') {
    const message = `${rule.id} was not decided: it needs ${facts}, and would fail on the assumed value`;
    pass.report('warning', prepared, message, {
      help: `give the fact ${facts}; the operator measures it before it changes anything`,
    });
  }
  return { status: 'waiting' };
}

/** Whether the applied record fails this rule too, on the same values, so that a stricter rule stops no running cluster. */
function failsAlready(pass: Pass, { rule, steps }: Prepared<Check>): boolean {
  const { frame, record, resource } = pass;
  const { previous } = frame.now;
  if (!previous || !record || rule.reads.history || rule.reads.facts.length > 0) return false;
  if (rule.kind === 'warn' && record.invalid.length > 0) return false;
  const unchanged = rule.reads.fields.every(({ place, how }) => {
    if (how === 'items') return true;
    const [now, before] = [valueIn(frame, frame.now, place), valueIn(frame, previous, place)];
    return how === 'has'
      ? (now === undefined) === (before === undefined)
      : same(now, before, typeAt(resource.schema, place.pattern), frame);
  });
  const isOld = steps.every(
    (step) => !(step instanceof Each) || pathIn(frame, previous, { pattern: [ITEM], cursor: step.cursor }),
  );
  const applied = () => steps.every((step) => step instanceof Each || pass.run(step.when, previous));
  return unchanged && isOld && applied() && !pass.run(rule.condition, previous);
}

function checkChange(pass: Pass, prepared: Prepared<Policy>): Outcome {
  const { frame } = pass;
  const { rule, type, parent } = prepared;
  const [now, previous] = [frame.now, frame.now.previous!];
  if (valueIn(frame, now, parent) === undefined) return NO_PARENT;
  if (pass.recordFails(rule, true)) return uncompared(pass);
  if (valueIn(frame, previous, parent) === undefined) return NO_PARENT;
  if (same(valueIn(frame, now, rule.place), valueIn(frame, previous, rule.place), type, frame))
    return rule.kind === 'freeze' ? HELD : UNCHANGED;
  if (rule.condition && pass.run(rule.condition)) return HELD;
  if (pass.assumptions(rule).length > 0) return waiting(pass, prepared);

  // A value that is invalid is refused once, for being invalid.
  const path = pass.pathOf(prepared);
  if (!pass.findings.some((finding) => finding.severity === 'error' && !finding.change && finding.path === path)) {
    const name = rule.place.pattern.findLast((key) => key !== ITEM) ?? 'spec';
    const waiver = waiverOf(pass, rule);
    pass.reportFailure('error', prepared, `${name} cannot change on a running cluster`, { change: true, ...waiver });
  }
  return FAILED;
}

const waivedBy = ({ rules }: Pass, { site, reason }: Justified) =>
  `waived at ${locationOf(rules.locate(site))}, because ${reason}`;

function waiverOf(
  pass: Pass,
  { id, unwaivable, waiver }: Pick<Policy, 'id' | 'unwaivable' | 'waiver'>,
): Partial<Finding> {
  if (!waiver && !pass.waive.includes(id)) return {};
  if (!unwaivable) return { severity: 'warning', waived: true, ...(waiver && { help: waivedBy(pass, waiver) }) };
  return { help: `${id} cannot be waived: ${unwaivable.reason} (${locationOf(pass.rules.locate(unwaivable.site))})` };
}
