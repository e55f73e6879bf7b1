/** Follows the rules' routes from the applied config to a wanted one. Every step is judged against the one before. */
import uniqBy from 'lodash/uniqBy.js';
import type { Finding } from '../engine/decision.js';
import type { Frame, World } from '../engine/frame.js';
import type { Rules } from '../engine/rules.js';
import { Fault, isPresent, plain } from '../engine/values.js';
import type { Enclosure, Resource, Route, Term, Waiting } from '../language/program.js';
import { equal } from '../values/edits.js';
import { clone, getPath, setPath, type JsonObject, type Path } from '../values/json.js';
import { frameOf, gatesAt, type Gate, type RouteState } from './gates.js';
import { errorsOf } from './judge.js';

/** How many routes may lie one inside the other, and how many configs one search may judge. */
const DEPTH = 3;
const EVALUATIONS = 500;

interface Proposal {
  route: string;
  title: string;
  spec: JsonObject;
  /** The fields that the step itself sets. */
  sets: Path[];
  /** Whether running pods must be recreated to take it up. */
  drain: boolean;
  before: Gate[];
  after: Gate[];
  /** The facts that hold once the waits before it are over, and once those after it are. */
  assumes: JsonObject;
  expects: JsonObject;
}

export interface Hop extends Proposal {
  expressed: JsonObject;
}

/** Why a route that applied did not get there. */
interface DeadEnd {
  route: string;
  cause: string;
}

const startsWithWait = ({ before }: Route) => before.waits.length > 0;

export class RouteSearch {
  readonly deadEnds: DeadEnd[] = [];
  private budget = EVALUATIONS;

  constructor(
    private readonly rules: Rules,
    private readonly resource: Resource,
  ) {}

  /** One step if the spec is accepted. Else the fewest that reach it, or come as near as a route says is safe. */
  find(spec: JsonObject, state: RouteState): Hop[] | undefined {
    const step = { route: '', title: 'apply the change', spec, sets: [], drain: false, before: [], after: [] };
    const direct = this.take({ ...step, assumes: {}, expects: {} }, state);
    return Array.isArray(direct) ? this.shortest(this.resource.routes, spec, state, []) : [direct];
  }

  /** For a spec that is accepted: the steps that lead on from it, as they do from one that holds an open migration. */
  remaining(spec: JsonObject, state: RouteState): Hop[] | undefined {
    const leadsOn = (route: Route) => startsWithWait(route) && route.steps.some(({ sets }) => sets.length > 0);
    return this.shortest(this.resource.routes.filter(leadsOn), spec, state, []);
  }

  private shortest(routes: Route[], spec: JsonObject, state: RouteState, inside: Route[]): Hop[] | undefined {
    const { frame } = this.judge(spec, state);
    if (!frame || inside.length >= DEPTH) return undefined;
    const found = routes.flatMap((route) => {
      const outcome =
        this.budget > 0 && !inside.includes(route) ? this.follow(route, spec, frame, state, inside) : undefined;
      if (typeof outcome === 'string' && inside.length === 0) this.deadEnds.push({ route: route.id, cause: outcome });
      return Array.isArray(outcome) ? [outcome] : [];
    });
    return found.sort((a, b) => a.length - b.length)[0];
  }

  private judge(spec: JsonObject, state: RouteState) {
    this.budget--;
    return frameOf(this.rules, this.resource, spec, state);
  }

  /** The route's steps; or why they fail; or nothing, if the route is not for this change. */
  private follow(
    route: Route,
    spec: JsonObject,
    frame: Frame,
    start: RouteState,
    inside: Route[],
  ): Hop[] | string | undefined {
    const hops: Hop[] = [];
    let state = start;
    try {
      if (!this.isFor(route, frame)) return undefined;
      for (const proposal of this.propose(route, spec, frame, start)) {
        const direct = this.take(proposal, state);
        // A route of one plain step adds only waits, which another route's steps get anyway.
        const mayDetour = route.steps.length > 1 || proposal.sets.length > 0;
        const taken = !Array.isArray(direct) ? [direct] : mayDetour && this.detour(proposal, state, [...inside, route]);
        if (!taken)
          return mayDetour ? `its step "${proposal.title}" is refused: ${describe(direct as Finding[])}` : undefined;
        for (const hop of taken) {
          // A detour may already have done what this step is for.
          if (hops.length === 0 || !equal(hop.expressed, state.applied)) hops.push(hop);
          state = { ...state, applied: hop.expressed, facts: { ...state.facts, ...hop.assumes, ...hop.expects } };
        }
      }
    } catch (error) {
      if (error instanceof Fault) return `it could not be evaluated: ${error.message}`;
      throw error;
    }
    return hops;
  }

  /** The step, joined with each route that starts with a wait and has the same first step. Or the errors that refuse it. */
  private take(proposal: Proposal, start: RouteState): Hop | Finding[] {
    const state = { ...start, facts: { ...start.facts, ...proposal.assumes } };
    const { decision, frame } = this.judge(proposal.spec, state);
    if (decision.verdict === 'rejected') return errorsOf(decision);
    const alike = this.resource.routes
      .filter((route) => frame && startsWithWait(route) && this.isFor(route, frame))
      .map((route) => this.propose(route, proposal.spec, frame!, state)[0]!)
      .filter(({ spec }) => equal(spec, proposal.spec));
    const [first] = alike;
    const name = proposal.route === '' && first && { route: first.route, title: first.title };
    return { ...alike.reduce(joined, proposal), ...name, expressed: decision.expressed };
  }

  /** Reaches a refused step by another route. The step of that route which first does this one's work stands for both. */
  private detour(proposal: Proposal, state: RouteState, inside: Route[]): Hop[] | undefined {
    const { spec, sets, title, before, assumes } = proposal;
    const hops = this.shortest(this.resource.routes, spec, { ...state, facts: { ...state.facts, ...assumes } }, inside);
    if (!hops) return undefined;
    const at = hops.findIndex((hop) => sets.every((path) => equal(getPath(hop.spec, path), getPath(spec, path))));
    const hop = hops.at(at)!;
    const both = hops.with(at, { ...joined(hop, { ...proposal, before: [] }), title: `${title}; ${hop.title}` });
    return both.with(0, { ...both[0]!, before: [...before, ...both[0]!.before] });
  }

  /** Like a change policy, a route is for configs that meet its block's conditions both before and after. */
  private isFor({ within, condition }: Route, frame: Frame): boolean {
    const holds = (term: Term, world?: World) => this.rules.terms.run(term, frame, world);
    const isMet = (each: Enclosure) =>
      'when' in each && holds(each.when) && (each.own || holds(each.when, frame.now.previous));
    return within.every(isMet) && Boolean(holds(condition));
  }

  private propose(route: Route, wanted: JsonObject, frame: Frame, { applied }: RouteState): Proposal[] {
    const run = (term: Term) => plain(this.rules.terms.run(term, frame), frame);
    const factsOf = ({ expects }: Waiting) => Object.fromEntries(expects.map(({ name, value }) => [name, run(value)]));
    const gates = (step: number) => gatesAt(this.rules, route, step, frame, { spec: wanted, applied });
    return route.steps.map((step, at) => {
      const spec = clone(wanted);
      for (const { pattern, value } of step.sets) setPath(spec, pattern, [run(value)].find(isPresent));
      return {
        route: route.id,
        title: run(step.title) as string,
        spec,
        sets: step.sets.map(({ pattern }) => pattern),
        drain: step.drain,
        before: at === 0 ? gates(-1) : [],
        after: gates(at),
        assumes: at === 0 ? factsOf(route.before) : {},
        expects: factsOf(step),
      };
    });
  }
}

const joined = <P extends Proposal>(own: P, other: Proposal): P => ({
  ...own,
  drain: own.drain || other.drain,
  before: uniqBy([...own.before, ...other.before], 'text'),
  after: uniqBy([...other.after, ...own.after], 'text'),
  assumes: { ...other.assumes, ...own.assumes },
  expects: { ...own.expects, ...other.expects },
});

const describe = (errors: Finding[]) => errors.map(({ rule, message }) => `${message} [${rule}]`).join('; ');
