/** netrule as a library: load rules once, then evaluate and render as often as needed. */
import { judge, type Judgement } from './change/judge.js';
import { findPlan } from './change/route-plan.js';
import type { Decision, Input } from './engine/decision.js';
import { evaluate } from './engine/evaluate.js';
import { type Rules, specOf } from './engine/rules.js';
import type { Diagnostic } from './language/diagnostics.js';
import type { Manifest } from './render/manifest.js';
import { renderDeploys, type Environment } from './render/render-deploys.js';
import { type Diff, diffOf } from './report/object-diff.js';
import { planJson, type PlanJson } from './report/plan-report.js';
import type { Json, JsonObject } from './values/json.js';

export { originOf, type Decision, type Finding, type Input, type Origin } from './engine/decision.js';
export type { Rules } from './engine/rules.js';
export { BrokenRules, type Diagnostic } from './language/diagnostics.js';
export type { Manifest } from './render/manifest.js';
export { RenderError } from './render/render-deploys.js';
export { UnreadableRules } from './rulebook/files.js';
export { loadRules, type LoadOptions } from './rulebook/load.js';
export { evaluate, type Diff, type PlanJson };

/** The objects that an accepted decision stands for, in apply order. Images come from `environment`. */
export function render(rules: Rules, decision: Decision, environment: Environment = process.env): Manifest[] {
  return renderDeploys(rules, decision, environment).map(({ object }) => object);
}

/** What `netrule lint` finds in a folder, which is checked with the built-in rules and those in `extra`. */
export async function lint(folder: string, { extra }: { extra?: readonly string[] } = {}): Promise<Diagnostic[]> {
  const { lintWorkspace, openWorkspace } = await import('./rulebook/workspace.js');
  return lintWorkspace(openWorkspace(folder, extra)).diagnostics;
}

export type ChangeInput = Pick<Input, 'config' | 'applied' | 'facts' | 'force' | 'waive'>;

function judgementOf(rules: Rules, { config, applied, facts = {}, force, waive }: ChangeInput): Judgement {
  const resource = rules.resourceOf(config);
  if (!resource) throw new TypeError(evaluate(rules, { config }).findings[0]!.message);
  const { metadata = {} } = config as { metadata?: JsonObject };
  return judge(rules, {
    target: { resource, metadata, spec: (specOf(resource, config) ?? {}) as Json, layers: [] },
    sources: [],
    applied: applied === undefined ? undefined : { file: 'applied', spec: applied as JsonObject, forced: force },
    facts: {},
    given: facts as JsonObject,
    waive,
    showSecrets: true,
  });
}

/** What a change does to the rendered objects. Throws `RenderError` if it is refused. */
export function diff(rules: Rules, input: ChangeInput, environment: Environment = process.env): Diff {
  return diffOf(rules, judgementOf(rules, input), environment);
}

/** Safe steps towards a config, as `netrule plan --format json` prints them. */
export function plan(rules: Rules, input: ChangeInput): PlanJson {
  return planJson(rules, findPlan(rules, judgementOf(rules, input)));
}
