/** Runs a resource's phases on a raw spec, as far as they can be run ahead of time. What remains are objections. */
import type { Decision } from '../engine/decision.js';
import { restore } from '../engine/evaluate.js';
import type { Rules } from '../engine/rules.js';
import { newMeter } from '../engine/values.js';
import type { Resource } from '../language/program.js';
import { ITEM, type Pattern } from '../language/types.js';
import { overlap, type Json } from '../values/json.js';
import { assumptions } from './assumptions.js';
import { known, unknown, type Expression } from './cel.js';
import { fill } from './cel-fills.js';
import { plainWording, refuses, wording, type Judged } from './refusals.js';
import { canBe } from './logic.js';
import { read } from './cel-read.js';
import { replaced, type Shape } from './shapes.js';
import { withinBudget, worldOf, type CelScope, type CelWorld } from './terms.js';

/** What the engine will be told, besides the config, when it judges the next change to a resource. */
export interface Situation {
  /** The bare spec from the applied record. */
  applied?: unknown;
  force?: boolean;
  facts?: Record<string, unknown>;
  /** Facts that will have another value by then. */
  volatile?: readonly string[];
  /** The fields that another resource overwrites with `copy`, and their values. */
  overwritten?: { path: Pattern; value: Json }[];
}

export interface Objection {
  rule: string;
  when: Expression;
  words: Expression;
  /** The words without any value in them. */
  plain: string;
}

interface Judge {
  /** The scope of the filled config. */
  scope: CelScope;
  /** The rules that can refuse it. */
  rules: Judged[];
  /** With a reason, the rule is left to the engine. */
  objection: (rule: Judged, reason?: string) => Objection;
}

export function judgeOf(rules: Rules, resource: Resource, raw: Shape, situation: Situation): Judge {
  const { applied, force, volatile = [] } = situation;
  const { schema, fills, checks, policies } = resource;
  const restored = restore(rules, resource, applied ?? {}, situation.facts);
  const record = applied === undefined || applied === null ? undefined : restored;
  const previous = record && recordWorld(resource, applied as Json, record, volatile);
  const given = read(raw, schema);
  const now = worldOf(given, { given: worldOf(given), previous });
  const { facts } = restored;
  const start = { rules, schema, facts, volatile, meter: newMeter(), variables: {}, cursors: {} };
  const scope = fills.reduce<CelScope>(fill, { ...start, now, world: now });
  const waitsFor = assumptions(rules.program, resource, facts, record);
  const judging = [...checks, ...(record && !force ? policies : [])];
  return {
    scope,
    rules: judging.filter(({ kind }) => kind !== 'warn' && kind !== 'mutable'),
    objection(rule, reason = waitsFor(rule)) {
      const when = reason ? unknown(reason) : withinBudget(scope, () => refuses(rule, scope));
      const words = canBe(when, true) ? withinBudget(scope, () => wording(rule, scope)) : when;
      return { rule: rule.id, when, words, plain: plainWording(rule) };
    },
  };
}

/** The record as the engine fills it, except for what it fills from a volatile fact. */
function recordWorld(
  { schema, fills }: Resource,
  applied: Json,
  record: Decision,
  volatile: readonly string[],
): CelWorld {
  const used = new Set(Object.values(record.origins).map(({ rule }) => rule));
  const unsettled: Pattern[] = [];
  for (const { id, reads, place } of fills) {
    const follows = reads.fields.some((field) => unsettled.some((path) => overlap(path, field.place.pattern)));
    if (used.has(id) && (follows || reads.facts.some((name) => volatile.includes(name))))
      unsettled.push(place.cursor === undefined ? place.pattern : place.pattern.slice(0, place.pattern.indexOf(ITEM)));
  }
  const gap = () => unknown('the applied record lacks a value that is worked out anew on each pass');
  const spec = unsettled.reduce<Shape>((old, path) => replaced(old, schema, path, gap), known(record.expressed));
  return worldOf(spec, { applied: true, given: worldOf(read(known(applied), schema), { applied: true }) });
}
