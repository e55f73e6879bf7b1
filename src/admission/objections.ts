/** Runs a resource's phases on a raw spec, as far as they can be run ahead of time. What remains are objections. */
import type { Decision } from '../engine/decision.js';
import { restore } from '../engine/evaluate.js';
import { Neighbours } from '../engine/neighbours.js';
import type { Rules } from '../engine/rules.js';
import { newMeter } from '../engine/values.js';
import type { Resource } from '../language/program.js';
import { ITEM, type Pattern } from '../language/types.js';
import { overlap, type Json, type JsonObject } from '../values/json.js';
import { assumptions } from './assumptions.js';
import { known, unknown, type Expression } from './cel.js';
import { fill } from './cel-fills.js';
import { isLetThrough } from './exceptions.js';
import { longListsIn, whyTooCostly } from './long-lists.js';
import { compares, plainWording, refuses, wording, type Judged } from './refusals.js';
import { and, canBe, not } from './logic.js';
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
  /** The last generation of the object that the record takes account of. An edit to a later one is compared with that. */
  judged?: number;
  /** Whether the object asks for a staged rollout. Only what is copied into it needs to be told. */
  staged?: boolean;
  /** For a guarded resource: the objects of the kinds that its rules read. */
  neighbours?: JsonObject[];
}

export interface Objection {
  rule: string;
  /** Whether it depends on what runs today. */
  compares?: boolean;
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

/** What the policy reads of the request. */
export interface Edit {
  raw: Shape;
  /** The stored spec, if that is to stand for what runs. */
  stored?: Shape;
  staged: Expression;
}

export function judgeOf(rules: Rules, resource: Resource, { raw, stored, staged }: Edit, situation: Situation): Judge {
  const { applied, force, volatile = [] } = situation;
  const { schema, fills, checks, policies } = resource;
  const restored = restore(rules, resource, applied ?? {}, situation.facts);
  const record = applied === undefined || applied === null ? undefined : restored;
  const { facts } = restored;
  const neighbours = situation.neighbours && new Neighbours(rules, situation.neighbours);
  const start = {
    rules,
    resource: resource.name,
    neighbours,
    schema,
    facts,
    volatile,
    meter: newMeter(),
    variables: {},
    cursors: {},
  };
  const express = (spec: Shape, previous: CelWorld | undefined) => {
    const given = read(spec, schema);
    const now = worldOf(given, { given: worldOf(given), previous });
    return fills.reduce<CelScope>(fill, { ...start, now, world: now });
  };
  const recorded = record && recordWorld(resource, applied as Json, record, volatile);
  const previous = stored ? asApplied(express(stored, recorded).now) : recorded;
  const scope = express(raw, previous);
  const waitsFor = assumptions(rules.program, resource, facts, record);
  const long = record ? longListsIn(resource, record.expressed) : [];
  const judging = [...checks, ...(previous && !force ? policies : [])];
  const objects = (rule: Judged) => and(refuses(rule, scope), not(isLetThrough(rule, resource, scope, staged)));
  return {
    scope,
    rules: judging.filter(({ kind, waiver }) => kind !== 'warn' && kind !== 'mutable' && !waiver),
    objection(rule, reason = waitsFor(rule) ?? whyTooCostly(rule, long)) {
      const when = reason ? unknown(reason) : withinBudget(scope, () => objects(rule));
      const words = canBe(when, true) ? withinBudget(scope, () => wording(rule, scope)) : when;
      return { rule: rule.id, compares: compares(rule), when, words, plain: plainWording(rule) };
    },
  };
}

const asApplied = ({ spec, given }: CelWorld): CelWorld =>
  worldOf(spec, { applied: true, given: worldOf(given!.spec, { applied: true }) });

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
  const gap = () => unknown('the applied record lacks a value that is worked out again on each pass');
  const spec = unsettled.reduce<Shape>((old, path) => replaced(old, schema, path, gap), known(record.expressed));
  return worldOf(spec, { applied: true, given: worldOf(read(known(applied), schema), { applied: true }) });
}
