/** Records which other objects each object's rules looked up. After a change, only the affected objects are judged again. */
import type { Member } from '../engine/neighbour.js';
import { Neighbours, type Question } from '../engine/neighbours.js';
import type { Rules } from '../engine/rules.js';
import type { JsonObject } from '../values/json.js';
import type { PartFinding } from './judge.js';

/** If the facts and the look-ups' results are unchanged, an object's findings are unchanged too. */
export interface Asked {
  facts: JsonObject;
  questions: readonly Question[];
  /** What makes it invalid as it is stored. */
  faults: readonly PartFinding[];
}

/** Tells whether a change can alter any answer. Each of `sides` holds one version of the objects that change. */
export function affectedBy(rules: Rules, ...sides: Member[][]): (asked: Asked) => boolean {
  const changed = sides.filter(({ length }) => length > 0).map((members) => new Neighbours(rules, members));
  return ({ questions }) => questions.some((involves) => changed.some(involves));
}
