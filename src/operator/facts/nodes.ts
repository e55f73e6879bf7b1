/** The fact `nodes`, as the operator itself reads it. */
import type { JsonObject } from '../../values/json.js';

export interface NodeFact extends JsonObject {
  name: string;
  ready: boolean;
  unschedulable: boolean;
  bootID?: string;
}

/** In the order of their names. */
export const nodesIn = (facts: JsonObject): NodeFact[] => (facts.nodes ?? []) as NodeFact[];
