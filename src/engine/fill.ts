/** The fill phase: `default`, `carry` and `normalize`. */
import { getKey, overlap, setPath, type Json } from '../values/json.js';
import type { Origin, Outcome } from './decision.js';
import { newCache, pathOf, valueIn } from './frame.js';
import type { Pass } from './pass.js';
import { newReading } from './read.js';
import type { PreparedFill } from './rules.js';
import { asText, Fault, isPresent, plain, same } from './values.js';

const IDLE: Outcome = { status: 'idle' };
const FILLED: Outcome = { status: 'filled' };

export function fill(pass: Pass, prepared: PreparedFill): Outcome {
  const { frame, record } = pass;
  const { rule, type } = prepared;
  const current = prepared.current(frame);
  if ((current === undefined) === (rule.kind === 'normalize')) return IDLE;
  const path = pathOf(frame, rule.place);
  if (pass.spoiled.length > 0 && pass.spoiled.some((spoiled) => overlap(spoiled, path)))
    return { status: 'skipped', because: 'bad input' };
  if (pass.recordFails(rule, false, rule.kind === 'carry' ? rule.place : undefined)) {
    pass.spoiled.push(path);
    return { status: 'errored' };
  }

  const carried = rule.kind === 'carry' ? valueIn(frame, frame.now.previous, rule.place) : undefined;
  const value = carried === undefined ? compute(pass, prepared) : plain(carried, frame)!;
  if (carried !== undefined)
    frame.assumed.push(...(record?.guessed.find(({ pattern }) => pattern === rule.place.pattern)?.needs ?? []));
  if (rule.kind === 'normalize' && same(current, value, type, frame)) return IDLE;

  setPath(frame.now.spec, path, isPresent(value) ? value : undefined);
  // A definition may have read the value that was just rewritten.
  if (rule.kind === 'normalize') frame.now.cache = newCache();
  if (!frame.now.applied) {
    const from: Origin['from'] =
      rule.kind === 'normalize' ? 'normalized' : carried === undefined ? 'default' : 'carried';
    pass.origins[rule.place.cursor === undefined ? (prepared.path ??= pass.format(path)) : pass.format(path)] = {
      from,
      rule: rule.id,
    };
  }
  if (carried !== undefined && prepared.isConstant()) warnIfKept(pass, prepared, value);
  noteAssumptions(pass, prepared, carried !== undefined);
  return FILLED;
}

/** What a rule computes is read like input, so it is canonical, of the field's type, and shares nothing with the rule. */
function compute({ frame }: Pass, { body, read }: PreparedFill): Json {
  const computed = body(frame);
  const reading = newReading();
  const value = read(typeof computed === 'object' ? plain(computed, frame) : computed, reading);
  const problem = reading.problems.find(({ kind }) => kind !== 'unknownField' && kind !== 'alias');
  if (problem || value === undefined)
    throw new Fault(`its value does not fit the field: ${problem?.message.replace(/^spec /, 'it ') ?? 'it is absent'}`);
  return value;
}

function warnIfKept(pass: Pass, prepared: PreparedFill, kept: Json): void {
  const { frame } = pass;
  const { rule, type } = prepared;
  const standard = compute(pass, prepared);
  if (same(kept, standard, type, frame)) return;
  const name = rule.place.pattern.at(-1);
  const message = `${name} is omitted, and keeps its applied value ${asText(kept, frame)} in place of the default ${asText(standard, frame)}`;
  pass.report('warning', rule, message, {
    help: `write ${name}: ${asText(kept, frame)}, so that the config says what the cluster runs`,
  });
}

function noteAssumptions(pass: Pass, { rule }: PreparedFill, carried: boolean): void {
  const needs = carried ? pass.frame.assumed : pass.assumptions(rule);
  if (needs.length === 0) return;
  pass.guessed.push({ pattern: rule.place.pattern, needs: [...needs] });
  for (const name of new Set(needs.map(({ fact }) => fact))) {
    const assumed =
      getKey(pass.frame.facts, name) ?? pass.rules.program.facts.find((fact) => fact.name === name)?.fallback;
    pass.report('note', rule, `${rule.place.pattern.at(-1)} assumes that ${name} is ${asText(assumed, pass.frame)}`, {
      help: `give the fact ${name} to be sure`,
    });
  }
}
