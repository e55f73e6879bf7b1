/** Follows the rules' routes from the applied config to a refused one. Every step is judged against the one before. */
import type { Decision, Finding } from '../engine/decision.js';
import { evaluate } from '../engine/evaluate.js';
import type { Frame, World } from '../engine/frame.js';
import type { Rules } from '../engine/rules.js';
import { Fault, isPresent, plain } from '../engine/values.js';
import type { Enclosure, Resource, Route, Term } from '../language/program.js';
import { clone, getPath, setPath, type JsonObject, type Path } from '../values/json.js';
import { equal } from '../values/edits.js';
import { errorsOf } from './judge.js';
import { documentOf } from './written.js';

/** How many routes may lie one inside the other, and how many configs one search may judge. */
const DEPTH = 3;
const EVALUATIONS = 500;

export interface RouteState {
  applied: JsonObject;
  facts: JsonObject;
}

interface Proposal {
  route: string;
  title: string;
  spec: JsonObject;
  /** The fields that the step itself sets. */
  sets: Path[];
  waits: string[];
  /** The facts that hold once the waits are over. */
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

export class RouteSearch {
  readonly deadEnds: DeadEnd[] = [];
  private budget = EVALUATIONS;

  constructor(
    private readonly rules: Rules,
    private readonly resource: Resource,
  ) {}

  /** The fewest steps that reach a refused spec, or as near to it as a route says is safe. */
  find(spec: JsonObject, state: RouteState, inside: Route[] = []): Hop[] | undefined {
    const { frame } = this.judge(spec, state);
    if (!frame || inside.length >= DEPTH) return undefined;
    const found = this.resource.routes
      .filter((route) => !inside.includes(route))
      .flatMap((route) => {
        const outcome = this.budget > 0 ? this.follow(route, spec, frame, state, inside) : undefined;
        if (typeof outcome === 'string' && inside.length === 0) this.deadEnds.push({ route: route.id, cause: outcome });
        return Array.isArray(outcome) ? [outcome] : [];
      });
    return found.sort((a, b) => a.length - b.length)[0];
  }

  private judge(spec: JsonObject, state: RouteState): { decision: Decision; frame?: Frame } {
    this.budget--;
    let frame: Frame | undefined;
    const input = { config: documentOf(this.resource, spec), ...state };
    const decision = evaluate(this.rules, input, (_rule, _outcome, live) => void (frame = live));
    return { decision, frame };
  }

  /** The route's steps; or why they fail; or nothing, if the route is not for this change. */
  private follow(
    route: Route,
    spec: JsonObject,
    frame: Frame,
    start: RouteState,
    inside: Route[],
  ): Hop[] | string | undefined {
    let proposals: Proposal[];
    try {
      if (!this.isFor(route, frame)) return undefined;
      proposals = this.propose(route, spec, frame);
    } catch (error) {
      if (error instanceof Fault) return `it could not be evaluated: ${error.message}`;
      throw error;
    }

    const hops: Hop[] = [];
    let state = start;
    for (const proposal of proposals) {
      const { decision } = this.judge(proposal.spec, state);
      const taken =
        decision.verdict === 'accepted'
          ? [{ ...proposal, expressed: decision.expressed }]
          : this.detour(proposal, state, [...inside, route]);
      if (!taken) return `its step "${proposal.title}" is refused: ${describe(errorsOf(decision))}`;
      for (const hop of taken) {
        // A detour may already have done what this step is for.
        if (hops.length === 0 || !equal(hop.expressed, state.applied)) hops.push(hop);
        state = { applied: hop.expressed, facts: { ...state.facts, ...hop.expects } };
      }
    }
    return hops;
  }

  /** Reaches a refused step by another route. The step of that route which first does this one's work stands for both. */
  private detour(
    { spec, sets, title, waits, expects }: Proposal,
    state: RouteState,
    inside: Route[],
  ): Hop[] | undefined {
    const hops = this.find(spec, state, inside);
    if (!hops) return undefined;
    const at = hops.findIndex((hop) => sets.every((path) => equal(getPath(hop.spec, path), getPath(spec, path))));
    const hop = hops.at(at)!;
    return hops.with(at, {
      ...hop,
      title: `${title}; ${hop.title}`,
      waits: [...new Set([...waits, ...hop.waits])],
      expects: { ...hop.expects, ...expects },
    });
  }

  /** Like a change policy, a route is for configs that meet its block's conditions both before and after. */
  private isFor({ within, condition }: Route, frame: Frame): boolean {
    const holds = (term: Term, world?: World) => this.rules.terms.run(term, frame, world);
    const isMet = (each: Enclosure) =>
      'when' in each && holds(each.when) && (each.own || holds(each.when, frame.now.previous));
    return within.every(isMet) && Boolean(holds(condition));
  }

  private propose({ id, steps }: Route, desired: JsonObject, frame: Frame): Proposal[] {
    const run = (term: Term) => plain(this.rules.terms.run(term, frame), frame);
    return steps.map(({ title, sets, waits, expects }) => {
      const spec = clone(desired);
      for (const { pattern, value } of sets) setPath(spec, pattern, [run(value)].find(isPresent));
      return {
        route: id,
        title: run(title) as string,
        spec,
        sets: sets.map(({ pattern }) => pattern),
        waits: waits.map(({ text }) => run(text) as string),
        expects: Object.fromEntries(expects.map(({ name, value }) => [name, run(value)])),
      };
    });
  }
}

const describe = (errors: Finding[]) => errors.map(({ rule, message }) => `${message} [${rule}]`).join('; ');
