/** A plan for people, and for programs. */
import pick from 'lodash/pick.js';
import { documentOf } from '../change/written.js';
import type { JsonObject } from '../values/json.js';
import type { Rules } from '../engine/rules.js';
import { cautionsFor, commandFor, patched } from '../change/patches.js';
import type { Plan } from '../change/route-plan.js';
import type { Paint } from './snippet.js';
import { plural, printable, showValue } from '../values/display.js';
import { decisionJson, listFindings, titleOf } from './verdict.js';

export function drawPlan(rules: Rules, plan: Plan, paint: Paint, named: boolean): string {
  const { direct, assumed } = plan;
  const which = named ? ` (${titleOf(rules, direct)})` : '';
  const assumptions = Object.entries(assumed).map(([name, value]) =>
    printable(`This assumes that ${name} is ${showValue(value)}; if it is not, give --fact ${name}=VALUE.`),
  );
  const first = plan.waits.map((wait) => printable(`First wait for ${wait}`));
  if (plan.status === 'unneeded') {
    const why = direct.applied ? 'the change is accepted in one step' : 'the config is accepted on a new cluster';
    const hint = direct.applied ? [] : ['To plan a change to a running one, give --applied or --cluster.'];
    return [`${paint('good', 'no plan is needed')}: ${why}${which}`, ...hint, ...assumptions, ...first].join('\n');
  }
  if (plan.status === 'none') {
    const reasons = plan.reasons.map((reason) => `  ${printable(reason)}`);
    return [
      `${paint('error', 'no safe route')}${which}`,
      ...reasons,
      ...assumptions,
      '',
      ...listFindings(direct, paint),
    ].join('\n');
  }

  const { steps, departures } = plan;
  const how = plan.staged
    ? 'which the operator takes by itself once the config is applied'
    : 'each checked against the one before';
  const heading = `${paint('good', `a safe route in ${plural(steps.length, 'step')}`)}, ${how}`;
  const blocks = steps.map(({ title, patches, waits }, at) => [
    paint('strong', printable(`${at + 1}. ${title}`)),
    ...(plan.staged ? [] : patches).map((patch) => `   ${commandFor(rules, direct, patch).command}`),
    ...waits.map((wait) => printable(`   wait for ${wait}`)),
  ]);
  const cautions = cautionsFor(
    rules,
    direct,
    steps.flatMap(({ patches }) => patches),
  );
  const notes = [...departures.map((text) => `${text}; keep your file in step`), ...cautions];
  return [[`${heading}${which}`, ...assumptions], first, ...blocks, notes.map((note) => printable(`note: ${note}`))]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export type PlanJson = ReturnType<typeof planJson>;

export function planJson(rules: Rules, plan: Plan) {
  const { status, assumed, direct, waits } = plan;
  const { resource, findings } = decisionJson(direct);
  const steps = plan.status === 'found' ? plan.steps : [];
  return {
    status,
    staged: plan.staged,
    resource,
    assumed,
    waits,
    steps: steps.map((step) => ({ ...step, patches: step.patches.map((patch) => commandFor(rules, direct, patch)) })),
    ...(plan.status === 'found' && { departures: plan.departures }),
    ...(plan.status === 'none' && { reasons: plan.reasons }),
    findings,
  };
}

/** For each step, the whole objects that it changes in any step, as they then stand. */
export function manifestsOfPlan(plan: Plan & { status: 'found' }): JsonObject[][] {
  const touched = new Set(plan.steps.flatMap(({ patches }) => patches.map(({ resource }) => resource)));
  let subject = plan.direct;
  return plan.steps.map(({ patches }) => {
    subject = patched(subject, patches);
    return [...subject.sources, subject.target]
      .filter(({ resource }) => touched.has(resource))
      .map(({ resource, spec, metadata }) => {
        const kept = { name: resource.singleton, ...pick(metadata, 'labels', 'annotations') };
        return documentOf(resource, spec, kept) as JsonObject;
      });
  });
}
