/** The two ways past a rule that refuses a change: a waiver, and a staged rollout that takes a safe route. */
import { conditionsIn, type Resource, type Route } from '../language/program.js';
import { overlap } from '../values/json.js';
import { cel, FALSE, known, type Expression } from './cel.js';
import { and, or } from './logic.js';
import type { Objection } from './objections.js';
import { compares, fieldsRead, plainWording, type Judged } from './refusals.js';
import { ADDED_WAIVERS } from './request.js';
import { condition, type CelScope } from './terms.js';

const isWaivable = (rule: Judged) => rule.kind === 'freeze' || rule.kind === 'guard';

const isWaived = (rule: Judged) => (isWaivable(rule) ? cel`${known(rule.id)} in ${ADDED_WAIVERS}` : FALSE);

/** A route can get past a rule only by setting a field that the rule reads. No route makes an invalid value valid. */
function mayGetPast(rule: Judged, { steps }: Route): boolean {
  const sets = steps.flatMap((step) => step.sets);
  const isSet = fieldsRead(rule).some((field) => sets.some(({ pattern }) => overlap(field, pattern)));
  return isSet && (compares(rule) || rule.reads.facts.length > 0);
}

export function isLetThrough(rule: Judged, { routes }: Resource, scope: CelScope, staged: Expression): Expression {
  const applies = (route: Route) =>
    and(...[...conditionsIn(route.within), route.condition].map((term) => condition(term, scope)));
  const usable = scope.now.previous ? routes.filter((route) => mayGetPast(rule, route)) : [];
  return or(isWaived(rule), and(staged, or(...usable.map(applies))));
}

export const waiverNotices = ({ policies }: Resource): Objection[] =>
  policies.filter(isWaivable).map((rule) => {
    const plain = `this edit waives ${plainWording(rule)}`;
    return { rule: rule.id, when: isWaived(rule), words: known(plain), plain };
  });
