/** Judges guarded objects as they are stored, for what admission did not or could not stop. It reports, and writes nothing else. */
import countBy from 'lodash/countBy.js';
import { Cluster, judgeCluster } from '../../change/cluster.js';
import type { Judgement as GuardedJudgement } from '../../change/judge.js';
import { rightsToWatch } from '../../change/rights.js';
import type { Finding } from '../../engine/decision.js';
import type { Rules } from '../../engine/rules.js';
import { refOf } from '../../kube/objects.js';
import { summarize } from '../../report/summary.js';
import type { AppliedStateStore } from '../manage/applied-state.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import { type Guarded, guardedIn, GuardedWatches } from './guarded-objects.js';

const KEY = 'objects';
const MOST_EVENTS = 50;
const MOST_JUDGED = 2000;

export function guardController(states: AppliedStateStore): Controller {
  return {
    name: 'guard',
    rules: guardedIn(states.builtIn).flatMap(rightsToWatch),
    setup(context) {
      const guard = new Guard(context, states);
      let { rules } = states;
      states.subscribe(() => rules !== (rules = states.rules) && context.enqueue(KEY), context.signal);
      context.enqueue(KEY);
      return () => guard.pass();
    },
  };
}

interface Standing {
  judged: Guarded;
  /** The last version that was accepted, with which the next is compared. It lives in memory only. */
  accepted?: Guarded;
  resource: string;
  isRefused: boolean;
}

class Guard {
  readonly #watches: GuardedWatches;
  /** By uid. */
  #standings = new Map<string, Standing>();
  #rules?: Rules;

  constructor(
    private readonly context: Context,
    private readonly states: AppliedStateStore,
  ) {
    this.#watches = new GuardedWatches(context, KEY);
  }

  async pass(): Promise<PassResult> {
    const { rules } = this.states;
    const resources = guardedIn(rules);
    const objects = (await this.#watches.of(resources)).filter((object) => rules.resourceOf(object)?.guarded);
    const before = this.#standings;
    const standingOf = (object: Guarded) => before.get(object.metadata.uid!);
    const kept = objects.flatMap((object) => standingOf(object) ?? []);
    this.#standings = new Map(kept.map((each) => [each.judged.metadata.uid!, each]));
    if (rules !== this.#rules) for (const each of kept) each.judged = { ...each.judged };
    this.#rules = rules;

    // A refusal can end with a change to another object, so those are judged again too.
    const changed = objects.filter((object) => standingOf(object)?.judged !== object);
    const refused = objects.filter((object) => standingOf(object)?.judged === object && standingOf(object)!.isRefused);
    const proposed = [...changed.slice(0, MOST_JUDGED), ...refused];
    const isProposed = new Set(proposed);
    const running = objects.flatMap((object) =>
      isProposed.has(object) ? (standingOf(object)?.accepted ?? []) : object,
    );
    const known = (value: Guarded) => ({ resource: rules.resourceOf(value)!, value });
    const cluster = new Cluster(rules, { live: running.map(known), facts: this.states.facts });
    const judgements = proposed.length > 0 ? judgeCluster(cluster, { objects: proposed.map(known) }) : [];
    // What netrule deploys was judged as a part of its own resource.
    const isOthers = ({ object, decision }: GuardedJudgement) =>
      decision.findings.length > 0 && !this.states.deploys(refOf(object!.value as Guarded));
    const reported = new Set(judgements.filter(isOthers));
    for (const judgement of judgements) this.#note(judgement, reported.has(judgement));
    this.#report([...reported], rules);
    return changed.length > MOST_JUDGED ? { kind: 'requeue', afterMs: 1 } : DONE;
  }

  #note(judgement: GuardedJudgement, isReported: boolean): void {
    const object = judgement.object!.value as Guarded;
    const uid = object.metadata.uid!;
    const isAccepted = judgement.decision.verdict === 'accepted';
    const accepted = isAccepted ? object : this.#standings.get(uid)?.accepted;
    const isRefused = !isAccepted && isReported;
    this.#standings.set(uid, { judged: object, accepted, resource: judgement.target.resource.name, isRefused });
  }

  #report(judgements: GuardedJudgement[], rules: Rules): void {
    const { events, metrics } = this.context;
    const reasonOf = ({ severity, waived }: Finding) =>
      severity === 'error' ? 'GuardRefused' : waived ? 'RuleWaived' : 'RuleWarning';
    const findings = (['error', 'warning'] as const).flatMap((severity) =>
      judgements.flatMap(({ object, decision }) =>
        decision.findings.filter((finding) => finding.severity === severity).map((finding) => ({ object, finding })),
      ),
    );
    for (const { object, finding } of findings.slice(0, MOST_EVENTS))
      void events.warning(
        object!.value as Guarded,
        reasonOf(finding),
        summarize({ ...finding, value: undefined, previous: undefined, change: false }),
      );
    const counts = countBy(
      [...this.#standings.values()].filter(({ isRefused }) => isRefused),
      'resource',
    );
    const gauge = metrics.gauge('netrule_guarded_refused', 'Stored objects that the rules refuse.', ['resource']);
    for (const { name: resource } of guardedIn(rules)) gauge.set({ resource }, counts[resource] ?? 0);
  }
}
