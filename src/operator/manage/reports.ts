/** How a pass tells people what happened: on the health board, as Events, in the log and in metrics. */
import type { Judgement, PartFinding } from '../../change/judge.js';
import type { KubeObject } from '../../kube/objects.js';
import { backoffDelay, type Cancel, SECOND } from '../../kube/time.js';
import { type ChangedField, describeChangedField } from '../../report/changed-fields.js';
import { describeFinding, listSome, MOST_LISTED } from '../../report/summary.js';
import type { Context, PassResult } from '../runtime/controller.js';
import type { HealthSource, Report } from '../runtime/health.js';
import type { Failure } from './attempts.js';
import type { Repair } from './deployer.js';
import type { Profile } from './profiles.js';

export const listFailures = (failures: Failure[]): string =>
  listSome(failures.map(({ id, message }) => `${id}: ${message}`));

function describeRepair({ id, deleted, editedBy, fields }: Repair): string {
  const by = editedBy.length > 0 ? ` by ${editedBy.join(', ')}` : '';
  const what = fields.length > 0 ? `: ${listSome(fields)}` : '';
  return `${id} was ${deleted ? 'deleted' : 'edited'}${by}, and is put back${what}`;
}

export class Reports {
  /** What has been said of the present generation, which later passes do not repeat. */
  #said = { generation: '', lines: new Set<string>() };
  #wake?: Cancel;
  #failedEnforcements = 0;

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
  ) {
    context.signal.addEventListener('abort', () => this.#wake?.());
  }

  #degrade(source: HealthSource, key: string, fault: Omit<Report, 'condition'> | undefined): void {
    if (fault) this.context.health.report(source, key, { condition: 'Degraded', ...fault });
    else this.context.health.clear(source, key);
  }

  packs(fault: string | undefined, object: KubeObject | undefined): void {
    const reason = 'InvalidRulePack';
    this.#degrade(this.profile.source, 'packs', fault === undefined ? undefined : { reason, message: fault });
    if (fault !== undefined && object) void this.context.events.warning(object, reason, fault);
  }

  lifted(packs: { name: string; rules: string[] }[], owner: KubeObject): void {
    for (const { name, rules } of packs) {
      this.context.log.warn({ pack: name, rules }, 'rules lifted');
      const message = `the rule pack ${name} was removed or changed, so these rules no longer apply:\n${listSome(rules)}`;
      void this.context.events.warning(owner, 'RulesLifted', message);
    }
  }

  /** `objects` are the judgement's sources, in its order. */
  sources(objects: KubeObject[], judgement: Judgement): void {
    if (!this.profile.sourceFault) return;
    const { source, reason } = this.profile.sourceFault;
    const decisions = judgement.sources.map((part) => judgement.decisions.get(part)!);
    const errors = objects.flatMap((object, at) =>
      decisions[at]!.findings.slice(0, MOST_LISTED).flatMap((finding) => {
        const line = describeFinding(judgement, finding);
        // Its generation moves with its status too, which is no reason to repeat an Event.
        const subject = { ...object, metadata: { ...object.metadata, generation: undefined } };
        void this.context.events.warning(subject, finding.severity === 'error' ? reason : 'RuleWarning', line);
        return finding.severity === 'error' ? [line] : [];
      }),
    );
    const invalid = decisions.some(({ verdict }) => verdict === 'rejected');
    this.#degrade(source, 'cluster', invalid ? { reason, message: listSome(errors) } : undefined);
  }

  findings(findings: PartFinding[], owner: KubeObject, judgement: Judgement): void {
    const { events, log, metrics } = this.context;
    const generation = `${owner.metadata.uid} ${owner.metadata.generation}`;
    if (this.#said.generation !== generation) this.#said = { generation, lines: new Set() };
    const worst = (['error', 'warning'] as const).flatMap((severity) =>
      findings.filter((finding) => finding.severity === severity),
    );
    for (const finding of worst.slice(0, MOST_LISTED)) {
      const line = describeFinding(judgement, finding);
      if (this.#said.lines.has(line)) continue;
      this.#said.lines.add(line);
      const refused = finding.severity === 'error';
      if (refused) metrics.refusals.inc({ rule: finding.rule });
      log.warn(
        { rule: finding.rule, path: finding.path, detail: finding.message },
        refused ? 'config refused' : 'config warning',
      );
      void events.warning(owner, refused ? 'ConfigRefused' : finding.waived ? 'RuleWaived' : 'RuleWarning', line);
    }
  }

  refusal({ reason, message, debounced }: PassResult & { kind: 'refused' }, key: string): void {
    this.#degrade(this.profile.source, key, { reason, message, debounced });
  }

  /** A refusal ends as soon as its cause does. A failure to apply goes on, so that its debounce can run out. */
  noRefusal(key: string): void {
    const { health } = this.context;
    const { source } = this.profile;
    if (health.entries('Degraded').some((entry) => entry.source === source && entry.key === key && !entry.debounced))
      health.clear(source, key);
  }

  /** A pass has begun, so the timer that would have asked for one is not needed. */
  stopRetrying(): void {
    this.#wake?.();
  }

  /** A refused config is not retried, but the enforcement of the last one is, so that has a timer of its own. */
  enforcement(outcome: PassResult, owner: KubeObject, atLatestMs: number, key: string): void {
    const { context } = this;
    this.#failedEnforcements = outcome.kind === 'failed' ? this.#failedEnforcements + 1 : 0;
    if (outcome.kind === 'failed') {
      const what = 'could not enforce the last applied config';
      context.log.warn({ detail: outcome.message }, what);
      void context.events.warning(owner, 'NotEnforced', `${what}: ${outcome.message}`);
    }
    const backoff =
      this.#failedEnforcements > 0
        ? backoffDelay({ firstMs: 100, maxMs: 30 * SECOND }, this.#failedEnforcements)
        : Infinity;
    const afterMs = Math.min(atLatestMs, backoff, outcome.kind === 'requeue' ? outcome.afterMs : Infinity);
    if (!context.signal.aborted) this.#wake = context.clock.after(afterMs, () => context.enqueue(key));
  }

  /** `changes` is undefined for a cluster's first config. */
  accepted(owner: KubeObject, forced: boolean, changes: ChangedField[] | undefined): void {
    const { events, log } = this.context;
    const changed = changes && listSome(changes.map(describeChangedField));
    log.info({ generation: owner.metadata.generation, forced, changed }, 'config accepted');
    const what = changed ? `: ${changed}` : '';
    if (forced) {
      const message = `the applied record was deleted, so this config was accepted without judging the change${what}`;
      void events.warning(owner, 'ChangeForced', message);
    } else
      void events.normal(owner, 'Modified', `the ${changes ? '' : 'first '}config was accepted and recorded${what}`);
  }

  /** It is Progressing until the change is finished. */
  openChange(message: string | undefined): void {
    const { health } = this.context;
    const { rolloutSource } = this.profile;
    if (message)
      health.report(rolloutSource, 'unfinished change', { condition: 'Progressing', reason: 'MigrationOpen', message });
    else health.clear(rolloutSource, 'unfinished change');
  }

  repairs(repairs: Repair[], owner: KubeObject): void {
    const { events, log, metrics } = this.context;
    metrics.repairs.inc({ resource: this.profile.resource }, repairs.length);
    for (const repair of repairs) log.warn(repair, 'repaired');
    for (const repair of repairs.slice(0, MOST_LISTED)) void events.warning(owner, 'Repaired', describeRepair(repair));
  }

  pending(failures: Failure[], owner: KubeObject | undefined): void {
    const reason = 'ObjectNotApplied';
    const message = listFailures(failures);
    const debounced = failures.every(({ passing }) => passing);
    this.#degrade(
      this.profile.source,
      'optional objects',
      failures.length > 0 ? { reason, message, debounced } : undefined,
    );
    if (owner && !debounced) void this.context.events.warning(owner, reason, message);
  }

  leftovers(ids: string[], owner: KubeObject): void {
    if (ids.length === 0) return;
    this.context.log.info({ objects: ids }, 'took over; these are left running, and are not managed');
    void this.context.events.normal(owner, 'TookOver', `left running, and not managed: ${listSome(ids)}`);
  }
}
