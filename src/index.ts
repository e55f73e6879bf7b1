/** netrule as a library: load rules once, then evaluate and render as often as needed. */
import type { Decision } from './engine/decision.js';
import type { Rules } from './engine/rules.js';
import type { Manifest } from './render/manifest.js';
import { renderDeploys, type Environment } from './render/render-deploys.js';

export { originOf, type Decision, type Finding, type Input, type Origin } from './engine/decision.js';
export { evaluate } from './engine/evaluate.js';
export type { Rules } from './engine/rules.js';
export { BrokenRules, type Diagnostic } from './language/diagnostics.js';
export type { Manifest } from './render/manifest.js';
export { RenderError } from './render/render-deploys.js';
export { UnreadableRules } from './rulebook/files.js';
export { loadRules, type LoadOptions } from './rulebook/load.js';

/** The objects that an accepted decision stands for, in apply order. Images come from `environment`. */
export function render(rules: Rules, decision: Decision, environment: Environment = process.env): Manifest[] {
  return renderDeploys(rules, decision, environment).map(({ object }) => object);
}
