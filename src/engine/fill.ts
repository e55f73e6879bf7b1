/** The fill phase: `default`, `carry` and `normalize`. */
import type { Fill } from '../language/program.js';
import { getKey, overlap, setPath, type Json } from '../values/json.js';
import type { Origin, Outcome } from './decision.js';
import { pathOf, valueIn } from './frame.js';
import type { Pass } from './pass.js';
import type { Prepared } from './prepared.js';
import { newReading } from './reading.js';
import { asText, Fault, isPresent, plain, same } from './values.js';
import type { Task } from './walk.js';

const IDLE: Outcome = { status: 'idle' };
const FILLED: Outcome = { status: 'filled' };

export const FILLING: Task<Fill> = { visit: fill, compares: false };

function fill(pass: Pass, prepared: Prepared<Fill>): Outcome {
  const { frame, record } = pass;
  const { now } = frame;
  const { rule, type } = prepared;
  const { kind, place } = rule;
  if (pass.past && rule.fillsPast && rule.fillsPast !== pass.past) return IDLE;
  const current = valueIn(frame, now, place);
  if ((current === undefined) === (kind === 'normalize')) return IDLE;
  const path = pathOf(frame, place);
  if (pass.invalid.length > 0 && pass.invalid.some((invalid) => overlap(invalid, path)))
    return { status: 'skipped', because: 'bad input' };
  if (pass.recordFails(rule, false, kind === 'carry' ? place : undefined)) {
    pass.markInvalid(path);
    return { status: 'errored' };
  }

  const carried = kind === 'carry' ? valueIn(frame, now.previous, place) : undefined;
  const value = carried === undefined ? compute(pass, prepared) : plain(carried, frame)!;
  const guess = carried !== undefined && record?.guessed.find(({ pattern }) => pattern === place.pattern);
  if (guess) frame.assumed.push(...guess.needs);
  if (kind === 'normalize' && same(current, value, type, frame)) return IDLE;

  // An empty list is absent, but an item must keep its place.
  setPath(now.spec, path, isPresent(value) || typeof path.at(-1) === 'number' ? value : undefined);
  // The cache may hold the value that was just rewritten, or one that was worked out from it.
  if (kind === 'normalize') now.cache = [];
  if (!now.applied) {
    const from: Origin['from'] = kind === 'normalize' ? 'normalized' : carried === undefined ? 'default' : 'carried';
    pass.origins[pass.pathOf(prepared)] = { from, rule: rule.id };
  }
  if (carried !== undefined && prepared.isConstant) warnIfKept(pass, prepared, value);
  noteAssumptions(pass, prepared, carried !== undefined);
  return FILLED;
}

/** What a rule computes is read like input, so it is canonical, of the field's type, and shares nothing with the rule. */
function compute(pass: Pass, prepared: Prepared<Fill>): Json {
  const computed = pass.run(prepared.rule.value);
  const reading = newReading();
  const value = prepared.read(typeof computed === 'object' ? plain(computed, pass.frame) : computed, reading);
  const problem = reading.problems.find(({ kind }) => kind !== 'unknownField' && kind !== 'alias');
  if (problem || value === undefined)
    throw new Fault(`its value does not fit the field: ${problem?.message.replace(/^spec /, 'it ') ?? 'it is absent'}`);
  return value;
}

function warnIfKept(pass: Pass, prepared: Prepared<Fill>, kept: Json): void {
  const { frame } = pass;
  const { rule, type } = prepared;
  const standard = compute(pass, prepared);
  if (same(kept, standard, type, frame)) return;
  const name = rule.place.pattern.at(-1);
  const message = `${name} is omitted, and keeps its applied value ${asText(kept, frame)} in place of the default ${asText(standard, frame)}`;
  pass.report('warning', prepared, message, {
    help: `write ${name}: ${asText(kept, frame)}, so that the config says what the cluster runs`,
  });
}

function noteAssumptions(pass: Pass, prepared: Prepared<Fill>, carried: boolean): void {
  const { rule } = prepared;
  const needs = carried ? pass.frame.assumed : pass.assumptions(rule);
  if (needs.length === 0) return;
  // A change that depends on an assumed fact only warns. A pack must not be able to use that to bypass a rule.
  if (!rule.fillsPast) pass.guessed.push({ pattern: rule.place.pattern, needs: [...needs] });
  for (const name of new Set(needs.map(({ fact }) => fact))) {
    const assumed =
      getKey(pass.frame.facts, name) ?? pass.rules.program.facts.find((fact) => fact.name === name)?.fallback;
    pass.report(
      'note',
      prepared,
      `${rule.place.pattern.at(-1)} assumes that ${name} is ${asText(assumed, pass.frame)}`,
      {
        help: `give the fact ${name} to be sure`,
      },
    );
  }
}
