/** Finds a constant default that a `require` on its own field would refuse. */
import { newFrame, newWorld } from '../../engine/frame.js';
import type { Rules } from '../../engine/rules.js';
import type { Reporter } from '../../language/diagnostics.js';
import { conditionsIn, type Check, type Fill, type Resource } from '../../language/program.js';
import { readsOf } from '../../language/reads.js';
import { ITEM } from '../../language/types.js';
import { setPath, startsWith, type Json, type JsonObject } from '../../values/json.js';

export function checkDefaults(rules: Rules, { fills, checks }: Resource, reporter: Reporter): void {
  for (const fill of fills.filter(({ kind, place }) => kind !== 'normalize' && !place.pattern.includes(ITEM))) {
    const refusing = checks.find((check) => check.kind === 'require' && !check.waiver && refuses(rules, check, fill));
    if (!refusing) continue;
    const advice = `change the default, or the rule at ${reporter.where(refusing.site)}`;
    reporter.report('bad-default', fill.value.site, `this default fails ${refusing.id}`, advice);
  }
}

function refuses(rules: Rules, check: Check, { place, value, within }: Fill): boolean {
  if (check.place.pattern.join() !== place.pattern.join()) return false;
  // A condition that the fill has too holds wherever the default is used.
  const shared = new Set(conditionsIn(within).map(({ site }) => site.join()));
  const conditions = conditionsIn(check.within).filter(({ site }) => !shared.has(site.join()));
  const { definitions } = rules.program;
  const reads = readsOf(definitions, [value, check.condition, ...conditions]);
  const readsOthers = reads.fields.some((read) => !startsWith(read.place.pattern, place.pattern));
  if (readsOthers || reads.history || reads.facts.length > 0 || reads.objects || reads.metadata) return false;
  try {
    const spec: JsonObject = {};
    setPath(spec, place.pattern, rules.terms.run(value, newFrame(newWorld({}), {})) as Json);
    const frame = newFrame(newWorld(spec), {});
    return conditions.every((each) => rules.terms.run(each, frame)) && !rules.terms.run(check.condition, frame);
  } catch {
    return false;
  }
}
