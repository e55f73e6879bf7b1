/** A route's waits. One with an `until` is a gate, which the facts open. */
import type { Decision } from '../engine/decision.js';
import { evaluate } from '../engine/evaluate.js';
import type { Frame } from '../engine/frame.js';
import type { Rules } from '../engine/rules.js';
import type { Resource, Route } from '../language/program.js';
import { parseDuration } from '../values/duration.js';
import type { JsonObject } from '../values/json.js';
import { documentOf } from './written.js';

/** Where a change starts from. */
export interface RouteState {
  applied: JsonObject;
  facts: JsonObject;
  waive?: readonly string[];
}

/** One `wait`, as it was planned. It is plain JSON, so that a rollout can store it. */
export interface Gate {
  text: string;
  route: string;
  /** The step that it follows, or -1 if it comes before the first, and its place among the waits there. */
  at: [step: number, wait: number];
  /** The change that its expressions see. */
  change: { spec: JsonObject; applied: JsonObject };
}

export interface GateState {
  text: string;
  /** Undefined where only a person can tell that the wait is over. */
  until?: { open: boolean; withinMs: number };
}

/** Judges a change, and keeps the frame, in which a route's expressions can run. */
export function frameOf(
  rules: Rules,
  resource: Resource,
  spec: JsonObject,
  state: RouteState,
): { decision: Decision; frame?: Frame } {
  let frame: Frame | undefined;
  const input = { config: documentOf(resource, spec), ...state };
  const decision = evaluate(rules, input, (_rule, _outcome, live) => void (frame = live));
  return { decision, frame };
}

const waitsAt = (route: Route | undefined, step: number) =>
  (step < 0 ? route?.before : route?.steps[step])?.waits ?? [];

export function gatesAt(rules: Rules, route: Route, step: number, frame: Frame, change: Gate['change']): Gate[] {
  return waitsAt(route, step).flatMap(({ text, when }, index): Gate[] =>
    !when || rules.terms.run(when, frame)
      ? [{ text: rules.terms.run(text, frame) as string, route: route.id, at: [step, index], change }]
      : [],
  );
}

/** The `wait` in today's rules, if they still have it. */
export const waitOf = ({ routes }: Resource, { route, at: [step, index] }: Gate) =>
  waitsAt(
    routes.find(({ id }) => id === route),
    step,
  )[index];

export function checkGate(rules: Rules, resource: Resource, gate: Gate, facts: JsonObject): GateState {
  const wait = waitOf(resource, gate);
  const { spec, applied } = gate.change;
  const frame = wait?.until && frameOf(rules, resource, spec, { applied, facts }).frame;
  if (!frame) return { text: gate.text };
  const [text, open, within] = [wait.text, wait.until!.condition, wait.until!.deadline].map((term) =>
    rules.terms.run(term, frame),
  );
  return {
    text: text as string,
    until: { open: Boolean(open), withinMs: Number(parseDuration(within as string)! / 1_000_000n) },
  };
}
