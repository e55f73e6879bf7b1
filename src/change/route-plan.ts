/** Safe steps towards a config that is refused in one, or that leaves a migration open, as patches that the engine has accepted in turn. */
import uniq from 'lodash/uniq.js';
import type { Rules } from '../engine/rules.js';
import { getPath, type JsonObject } from '../values/json.js';
import { editsBetween, equal, type Edit } from '../values/edits.js';
import { visibleAt } from './free-text.js';
import { type Case, errorsOf, fieldName, judge, type Judgement, type Part, restored } from './judge.js';
import { isForCluster, patched, patchesFor, writtenSpec, type Patch } from './patches.js';
import { RouteSearch, type Hop } from './routes.js';
import { showValue } from '../values/display.js';
import { waivedIn } from './waivers.js';
import { withoutDefaults } from './written.js';

export interface PlanStep extends Pick<Hop, 'route' | 'title' | 'expects'> {
  patches: Patch[];
  /** What to wait for before the next step. */
  waits: string[];
}

const DRAINED = 'every pod to have been recreated: drain or reboot each node';

export type Plan = {
  /** Facts that were not given, and the values that the plan takes for them. */
  assumed: JsonObject;
  /** The config in one step, judged on those values. */
  direct: Judgement;
  /** What to wait for before anything is changed. */
  waits: string[];
  /** The resource asks for a staged rollout, so the operator takes the steps by itself. */
  staged: boolean;
} & (
  | { status: 'unneeded' }
  | { status: 'none'; reasons: string[] }
  /** `departures` are the fields that end up other than the config has them. */
  | { status: 'found'; steps: PlanStep[]; departures: string[] }
);

export function findPlan(rules: Rules, judgement: Judgement): Plan {
  // A guard that waits for a fact refuses nothing, which would make a change that needs a route look safe.
  const guesses = rules.program.facts.filter(({ name, assumed }) => assumed && judgement.known[name] === undefined);
  const facts = Object.fromEntries(guesses.map(({ name, fallback }) => [name, fallback]));
  const again = judge(rules, { ...judgement, facts: { ...facts, ...judgement.facts } });
  const isStricter = judgement.decision.verdict === 'accepted' && again.decision.verdict === 'rejected';
  const direct = isStricter ? again : { ...again, decision: judgement.decision };
  const used = (names: string[]) => Object.fromEntries(Object.entries(facts).filter(([name]) => names.includes(name)));
  const needed = judgement.decision.needs.map(({ fact }) => fact);
  const common = { assumed: used(needed), direct, waits: [], staged: judgement.steps !== undefined };
  const none = (...reasons: string[]): Plan => ({ ...common, status: 'none', reasons });

  const { applied, target, decision, known } = direct;
  const isAccepted = decision.verdict === 'accepted';
  if (isAccepted && (!applied || applied.forced || target.resource.routes.length === 0))
    return { ...common, status: 'unneeded' };
  if (errorsOf(decision).some(({ change }) => !change) || !applied)
    return none('the config is invalid by itself, and no order of steps fixes that');

  const search = new RouteSearch(rules, target.resource);
  const [desired, state] = [writtenSpec(direct), { applied: applied.spec, facts: known, waive: waivedIn(decision) }];
  const hops = (isAccepted && search.remaining(desired, state)) || search.find(desired, state);
  const waits = hops?.[0]!.before.map(({ text }) => text) ?? [];
  const isPlain = ({ drain, after, expressed }: Hop) =>
    !drain && after.length === 0 && equal(expressed, decision.expressed);
  if (isAccepted && (!hops || hops.every(isPlain))) return { ...common, waits, status: 'unneeded' };
  if (!hops) {
    const tried = search.deadEnds.map(({ route, cause }) => `the route ${route} does not get there: ${cause}`);
    return tried.length > 0
      ? none(...tried)
      : none(
          `the rules declare no route past ${[...new Set(errorsOf(decision).map(({ rule }) => rule))].join(' and ')}`,
        );
  }

  const steps = stepsFor(rules, direct, hops);
  if (!steps) return none('a route was found, but the other objects that were given do not accept its steps');
  if (!steps.every(({ patches }) => patches.every(isForCluster)))
    return none('a route was found, but it changes a file that is read only at installation; give the live objects');
  const routes = target.resource.routes.filter(({ id }) => hops.some(({ route }) => route === id));
  const read = [...routes.flatMap(({ reads }) => reads.facts), ...hops.flatMap(({ expects }) => Object.keys(expects))];
  const departures = editsBetween(decision.expressed, hops.at(-1)!.expressed).map(({ path, value }) => {
    const [end, wanted] = [value, getPath(decision.expressed, path)].map((each) =>
      showValue(visibleAt(target.resource, path, each)),
    );
    return `${fieldName(direct, path)} ends as ${end}, not ${wanted}`;
  });
  return { ...common, waits, assumed: used([...needed, ...read]), status: 'found', steps, departures };
}

/** The first patch must work from any start: the cluster may hold the refused edit, or not, or another one. */
function stepsFor(rules: Rules, judgement: Judgement, hops: Hop[]): PlanStep[] | undefined {
  const { applied, target, sources, known } = judgement;
  const edited = writtenSpec(judgement);
  const untouched = applied!.written ?? withoutDefaults(rules, target.resource, applied!.spec, known);
  const asLive = (part: Part) => ({ ...part, spec: part.live ?? part.spec });
  const live = judge(rules, { ...judgement, target: asLive(target), sources: sources.map(asLive) });
  const starts = [judgement, live, patched(judgement, patchesFor(judgement, editsBetween(edited, untouched)))];

  const first = hops[0]!;
  const before = restored(rules, judgement)!.expressed;
  const certain = [edited, writtenSpec(live)].flatMap((spec) => editsBetween(spec, first.spec));
  const forward = editsBetween(untouched, first.spec);
  const matters = ({ path }: Edit) => !equal(getPath(before, path), getPath(first.expressed, path));
  return [forward.filter(matters), forward]
    .map((more) =>
      hops.map(({ route, title, drain, after, expects, spec }, at): PlanStep => {
        const gates = [...after, ...(hops[at + 1]?.before ?? [])];
        const waits = uniq([...(drain ? [DRAINED] : []), ...gates.map(({ text }) => text)]);
        const edits = at === 0 ? [...certain, ...more] : editsBetween(hops[at - 1]!.spec, spec);
        return { route, title, waits, expects, patches: patchesFor(judgement, edits) };
      }),
    )
    .find((steps) => starts.every((start) => replays(rules, start, steps, hops)));
}

/** Whether the patches, applied to the objects in turn, are each accepted and give the configs that the route meant. */
function replays(rules: Rules, start: Case, steps: PlanStep[], hops: Hop[]): boolean {
  let subject = start;
  return steps.every(({ patches, expects }, at) => {
    subject = { ...patched(subject, patches), given: { ...subject.given, ...hops[at]!.assumes } };
    const { verdict, expressed } = judge(rules, subject).decision;
    subject = {
      ...subject,
      applied: { ...subject.applied!, spec: expressed },
      given: { ...subject.given, ...expects },
    };
    return verdict === 'accepted' && equal(expressed, hops[at]!.expressed);
  });
}
