/** The operator refuses a config that it cannot render, so no command may call one accepted. */
import type { Rules } from '../engine/rules.js';
import { renderDeploys, RenderError } from '../render/render-deploys.js';
import { isFragment, type Judgement, type PartFinding, withFindings } from './judge.js';

/** Tests show that the built-in templates render whatever the built-in rules accept, so those alone are not tried. */
export function withRenderFaults(rules: Rules, judgement: Judgement): Judgement {
  const { decision, merged, target } = judgement;
  const { resource } = target;
  const hasAdded = rules.program.sources.at(-1)?.origin !== undefined;
  if (!hasAdded || decision.verdict === 'rejected' || isFragment(resource, merged)) return judgement;
  try {
    // Which images are set is a matter of the operator's settings, and not of the config.
    renderDeploys(rules, decision, Object.fromEntries(resource.images.map(({ name }) => [name, 'image'])));
    return judgement;
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const finding: PartFinding = {
      severity: 'error',
      rule: 'render.failed',
      path: 'spec',
      message: `the config cannot be rendered: ${error.message}`,
      help: 'fix that template, or stop deploying it',
      source: error.source ?? rules.locate(resource.site),
      resource: resource.name,
    };
    return withFindings(judgement, [...decision.findings, finding]);
  }
}
