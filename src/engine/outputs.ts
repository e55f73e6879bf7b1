/** What follows from a decision besides its objects: the facts that it supplies and the fields that it copies. */
import type { Copy, Resource, Rule } from '../language/program.js';
import { clone, getPath, setKey, setPath, type JsonObject } from '../values/json.js';
import type { Decision } from './decision.js';
import { newFrame, newWorld, type Frame } from './frame.js';
import type { Rules } from './rules.js';
import { plain } from './values.js';

/** A frame on a decision's expressed config, in which whatever does not look at the past can run. */
export function resume(rules: Rules, decision: Decision): { resource: Resource; frame: Frame } {
  const resource = rules.resource(decision.resource);
  if (!resource) throw new Error(`these rules have no resource named ${JSON.stringify(decision.resource)}`);
  return { resource, frame: newFrame(newWorld(decision.expressed), decision.facts) };
}

/** Whether a rule that is in no `each` applies. */
export function applies(rules: Rules, { within }: Rule, frame: Frame): boolean {
  return within.every((enclosure) => 'when' in enclosure && rules.terms.run(enclosure.when, frame));
}

/** The values of a decision's `supply` statements, by fact. A rejected one supplies nothing, or if asked, what it can. */
export function supplied(rules: Rules, decision: Decision, { evenIfRejected = false } = {}): JsonObject {
  const facts: JsonObject = {};
  const rejected = decision.verdict !== 'accepted';
  if (rejected && !evenIfRejected) return facts;
  const { resource, frame } = resume(rules, decision);
  for (const supply of resource.supplies) {
    try {
      const value = applies(rules, supply, frame) ? plain(rules.terms.run(supply.value, frame), frame) : undefined;
      if (value !== undefined) setKey(facts, supply.name, value);
    } catch (error) {
      if (!rejected) throw error;
    }
  }
  return facts;
}

/** `spec`, with the fields that a decision copies to `target` overwritten. A field that the source lacks is left alone. */
export function copyInto(
  rules: Rules,
  decision: Decision,
  target: string,
  spec: JsonObject,
): { spec: JsonObject; copies: Copy[] } {
  const { resource, frame } = resume(rules, decision);
  const copies = resource.copies.filter(
    (copy) =>
      copy.resource === target && getPath(decision.expressed, copy.from) !== undefined && applies(rules, copy, frame),
  );
  const merged = clone(spec);
  for (const { from, to } of copies) setPath(merged, to, clone(getPath(decision.expressed, from)));
  return { spec: merged, copies };
}
