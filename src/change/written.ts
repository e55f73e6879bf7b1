/** Works back from an applied record to a spec that someone could have written. */
import { evaluate } from '../engine/evaluate.js';
import { pathOf } from '../engine/frame.js';
import { apiVersionOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { clone, getPath, isObject, setPath, type Json, type JsonObject, type Path } from '../values/json.js';
import { equal } from '../values/edits.js';

/** A whole resource around a spec. */
export function documentOf(resource: Resource, spec: Json | undefined, metadata: JsonObject = {}): Json {
  if (!resource.recognizedBy)
    return { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata, [resource.root ?? 'spec']: spec };
  return { [resource.recognizedBy[0]!]: null, ...(isObject(spec) && spec) };
}

/**
 * The record without the values that the rules would fill in anyway. Left in, they would count as the user's own:
 * they would outlive the setting that they followed from, and be blamed for what a fragment changes beside them.
 */
export function withoutDefaults(rules: Rules, resource: Resource, applied: JsonObject, facts: JsonObject): JsonObject {
  const filled: Path[] = [];
  const inputOf = (spec: JsonObject) => ({ config: documentOf(resource, spec), applied, facts });
  const { expressed } = evaluate(rules, inputOf(applied), (rule, { status }, frame) => {
    const fill = resource.fills.find((each) => each === rule);
    if (fill && fill.kind !== 'normalize' && (status === 'idle' || status === 'filled'))
      filled.push(pathOf(frame, fill.place));
  });
  let spec = expressed;
  let findings = evaluate(rules, inputOf(spec)).findings.length;
  for (const path of filled.reverse()) {
    const smaller = without(spec, path);
    const decision = evaluate(rules, inputOf(smaller));
    if (equal(decision.expressed, expressed) && decision.findings.length <= findings)
      [spec, findings] = [smaller, decision.findings.length];
  }
  return spec;
}

/** Removes a field, and each object that this leaves empty. */
export function without(spec: JsonObject, path: Path): JsonObject {
  const smaller = clone(spec);
  for (let at = path; typeof at.at(-1) === 'string'; at = at.slice(0, -1)) {
    setPath(smaller, at, undefined);
    if (!equal(getPath(smaller, at.slice(0, -1)), {})) break;
  }
  return smaller;
}
