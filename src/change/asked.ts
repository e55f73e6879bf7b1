/** What each object's rules asked about other objects, so that a change has only those judged again that it can affect. */
import type { Member } from '../engine/neighbour.js';
import { Neighbours, type Question } from '../engine/neighbours.js';
import type { Rules } from '../engine/rules.js';
import type { JsonObject } from '../values/json.js';
import type { PartFinding } from './judge.js';

/** With the same facts and the same answers, an object's rules ask the same and find the same. */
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
