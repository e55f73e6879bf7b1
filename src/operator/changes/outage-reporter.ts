/** Tells of an outage and its end: in the log, an Event, the conditions and a metric for the alert. */
import type { KubeObject } from '../../kube/objects.js';
import { SECOND } from '../../kube/time.js';
import { type Context, DONE, type PassResult } from '../runtime/controller.js';
import type { Cause, TrafficState } from '../traffic/traffic.js';
import type { LogKeeper } from './log-keeper.js';
import { describeOutage, describeSuspect, NO_SUSPECT, openOutage, withOnset } from './outage.js';
import { findSuspects, onsetOf } from './suspects.js';

export const TRAFFIC_FAILING = 'TrafficFailing';

/** Agents notice the start and end of a fault at different moments, so a state is reported only after it lasts this long. */
const STEADY_MS = { start: SECOND, end: 2 * SECOND, change: 10 * SECOND };
const LONGEST_EVENT = 1024;

/** Whole lines only, since half a command is worse than none. */
function fitting(lines: string[]): string {
  const text = lines.join('\n');
  return text.length <= LONGEST_EVENT || lines.length === 1 ? text : fitting(lines.slice(0, -1));
}

export class OutageReporter {
  /** The causes that were last reported, and the current ones, as text. */
  #told?: string;
  #standing = { text: '', since: 0 };
  #nodes: string[] = [];

  constructor(
    private readonly context: Context,
    private readonly log: Pick<LogKeeper, 'entries' | 'add'>,
    private readonly subject: () => KubeObject,
    /** Whether any pod can read the metrics, which then hold no field's value. */
    private readonly isMetricOpen: boolean,
  ) {}

  report({ state, causes, silent, failures }: TrafficState): PassResult {
    const { clock, events, health } = this.context;
    const open = openOutage(this.log.entries);
    const text = causes.map((cause) => cause.text).join('; ');
    if (text !== this.#standing.text) this.#standing = { text, since: clock.now() };
    // Silence is no recovery.
    const isUnsure = this.#told === undefined || silent.some(({ node }) => this.#nodes.includes(node));
    if (!text && (!open || (state === 'uncertain' && isUnsure))) return DONE;
    if (text !== this.#told) {
      const afterMs = this.#standing.since + STEADY_MS[!text ? 'end' : this.#told ? 'change' : 'start'] - clock.now();
      if (afterMs > 0) return { kind: 'requeue', afterMs };
    }
    const isNews = text !== this.#told;
    [this.#told, this.#nodes] = [text, failures.map(({ node }) => node)];
    if (text) {
      this.#failing(withOnset(causes, this.log.entries), isNews);
      return DONE;
    }
    health.clear('traffic', 'outage');
    this.#gauge().reset();
    if (state === 'unchecked') return DONE;
    const seconds = Math.round((this.#standing.since - open!.at) / SECOND);
    const name = `the outage lasted ${seconds} s (${open!.name})`;
    this.log.add({ at: this.#standing.since, kind: 'Traffic', name, action: 'recovered' });
    void events.normal(this.subject(), 'TrafficRestored', `traffic passes again; ${name}`);
    return DONE;
  }

  #failing(causes: Cause[], isNews: boolean): void {
    const { events, health } = this.context;
    const log = this.log.entries;
    const suspects = findSuspects(causes, log);
    const lines = describeOutage(causes, suspects);
    health.report('traffic', 'outage', { condition: 'Degraded', reason: TRAFFIC_FAILING, message: lines.join('\n') });
    const newest = causes.find(({ since }) => since === onsetOf(causes))!;
    const top = suspects[0] ? describeSuspect(suspects[0]) : [NO_SUSPECT];
    const suspect = this.isMetricOpen ? top[0]! : top.join('; ');
    this.#gauge().reset();
    this.#gauge().set({ cause: newest.text, suspect }, Math.floor(newest.since / SECOND));
    if (!isNews) return;
    if (openOutage(log)?.name !== newest.text)
      this.log.add({ at: newest.since, kind: 'Traffic', name: newest.text, action: 'failed' });
    void events.warning(this.subject(), TRAFFIC_FAILING, fitting(lines));
  }

  #gauge() {
    const help = 'When the outage began, while there is one. The labels say what fails and name the top suspect.';
    return this.context.metrics.gauge('netrule_traffic_outage_start_seconds', help, ['cause', 'suspect']);
  }
}
