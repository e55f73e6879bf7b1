/** The steps that the operator takes by itself towards a config. */
import { evaluate, restore } from '../engine/evaluate.js';
import { supplied } from '../engine/outputs.js';
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { equal } from '../values/edits.js';
import { getPath, type JsonObject } from '../values/json.js';
import { checkGate, type Gate, type RouteState, waitOf } from './gates.js';
import { errorsOf, type Judgement, targetDecision, withFindings } from './judge.js';
import { writtenSpec } from './patches.js';
import { RouteSearch } from './routes.js';
import { waivedIn } from './waivers.js';
import { documentOf } from './written.js';

/** On a managed resource: `staged` lets the operator follow a route to a config that is refused in one step. */
export const ROLLOUT_ANNOTATION = 'netrule.io/rollout';

export interface Step {
  title: string;
  spec: JsonObject;
  drain: boolean;
  before: Gate[];
  after: Gate[];
  /** It takes back a step that reached only some nodes. The two configs already run side by side, so no change is judged. */
  undoes?: boolean;
  /** It ends a way back, and so applies the objects that ran before the rollout. */
  restores?: boolean;
}

/** The spec, filled as it would be on top of `state`, whether or not that change is safe. */
export const expressedOn = (rules: Rules, resource: Resource, spec: JsonObject, state: RouteState): JsonObject =>
  evaluate(rules, { config: documentOf(resource, spec), ...state }).expressed;

/** Empty if the spec is applied already. Undefined if no route ends where the spec would then stay. */
export function stepsTo(rules: Rules, resource: Resource, spec: JsonObject, state: RouteState): Step[] | undefined {
  const hops = new RouteSearch(rules, resource).find(spec, state);
  const end = hops?.at(-1)!.expressed;
  if (!hops || !equal(end, expressedOn(rules, resource, spec, { ...state, applied: end! }))) return undefined;
  if (hops.length === 1 && equal(end, restore(rules, resource, state.applied, state.facts).expressed)) return [];
  return hops.map(({ title, spec, drain, before, after }) => ({ title, spec, drain, before, after }));
}

/** The fact of this name that a recorded config supplies. */
export const suppliedBy = (rules: Rules, resource: Resource, applied: JsonObject, facts: JsonObject, name: string) =>
  supplied(rules, restore(rules, resource, applied, facts))[name];

/** The change that a judgement makes to a running config, if it makes one. */
function routeStateOf(judgement: Judgement): RouteState | undefined {
  const { applied, known, decision } = judgement;
  const { verdict, expressed } = targetDecision(judgement);
  if (!applied || applied.forced || (verdict === 'accepted' && equal(expressed, applied.spec))) return undefined;
  return { applied: applied.spec, facts: known, waive: waivedIn(decision) };
}

/**
 * The gates that hold an accepted edit back. Only waits with an `until` count, because nobody is there to confirm the
 * others.
 */
export function gatesBefore(rules: Rules, judgement: Judgement): Gate[] {
  const { resource } = judgement.target;
  const state =
    resource.routes.length > 0 && targetDecision(judgement).verdict === 'accepted' && routeStateOf(judgement);
  const [step] = (state && stepsTo(rules, resource, writtenSpec(judgement), state)) || [];
  return step?.before.filter((gate) => waitOf(resource, gate)?.until) ?? [];
}

/** Says how the operator would carry the change out: in steps if the resource asks for that, or once a gate opens. */
export function withStaging(rules: Rules, judgement: Judgement): Judgement {
  const { target, decision, merged, known } = judgement;
  const state = target.resource.routes.length > 0 && routeStateOf(judgement);
  if (!state || errorsOf(decision).some(({ change }) => !change)) return judgement;
  if (getPath(target.metadata, ['annotations', ROLLOUT_ANNOTATION]) !== 'staged') {
    const gates = gatesBefore(rules, judgement).map((gate) => checkGate(rules, target.resource, gate, known));
    return { ...judgement, gate: gates.find(({ until }) => !until?.open)?.text };
  }
  const steps = stepsTo(rules, target.resource, merged as JsonObject, state);
  if (!steps?.length || (decision.verdict === 'accepted' && steps.every(isPlain))) return judgement;
  // A route answers the target's own refusals, and not those of a source.
  const rest = decision.findings.filter(
    ({ severity, resource }) => severity !== 'error' || resource !== target.resource.name,
  );
  const staged = withFindings(judgement, rest);
  return staged.decision.verdict === 'accepted' ? { ...staged, steps } : judgement;
}

/** Whether a step only applies its config. */
export const isPlain = ({ drain, before, after }: Step): boolean => !drain && before.length + after.length === 0;
