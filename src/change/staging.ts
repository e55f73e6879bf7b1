/** The steps that the operator takes by itself towards a config. */
import { evaluate, restore } from '../engine/evaluate.js';
import { supplied } from '../engine/outputs.js';
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { equal } from '../values/edits.js';
import type { JsonObject } from '../values/json.js';
import type { Gate, RouteState } from './gates.js';
import { RouteSearch } from './routes.js';
import { documentOf } from './written.js';

export interface Step {
  title: string;
  spec: JsonObject;
  drain: boolean;
  before: Gate[];
  after: Gate[];
  /** It takes back a step that reached only some nodes. The two configs already run side by side, so no change is judged. */
  undoes?: boolean;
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
