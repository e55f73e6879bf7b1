/** What the phases share while they work on one config: what they have found, and how they report it. */
import type { Place, Reads, Resource, Rule, Term, Wording } from '../language/program.js';
import { overlap, startsWith, type Path } from '../values/json.js';
import { SLOW_COST } from './cost.js';
import type { Finding, Observer, Origin } from './decision.js';
import { pathIn, pathOf, valueIn, type Frame, type Need } from './frame.js';
import { formatIn, type Placed, type Prepared } from './prepared.js';
import type { Rules } from './rules.js';
import { spend, type Value } from './values.js';

export interface Circumstances {
  /** Set for what the config is compared with: a record of what was applied, or a config as it was written. */
  past?: 'recorded' | 'written';
  /** The pass that filled the applied record. */
  record?: Pass;
  observe?: Observer;
  waive?: readonly string[];
}

/** Whether a read, which is at `path` for now, depends on the invalid field. */
export const touches = ({ how }: Reads['fields'][number], path: Path, invalid: Path): boolean =>
  how === 'value' ? overlap(path, invalid) : startsWith(path, invalid);

export class Pass {
  readonly findings: Finding[] = [];
  readonly origins: Record<string, Origin> = {};
  readonly needs: Need[] = [];
  /** Fields whose values cannot be known. */
  readonly invalid: Path[] = [];
  /** Fields that were filled from an assumed fact. */
  readonly guessed: { pattern: Path; needs: Need[] }[] = [];
  /** Rules that were skipped for an invalid field, once for each time. */
  readonly unchecked: string[] = [];

  readonly past: Circumstances['past'];
  readonly record: Pass | undefined;
  readonly observe: Observer | undefined;
  readonly waive: readonly string[];

  constructor(
    readonly rules: Rules,
    readonly resource: Resource,
    readonly frame: Frame,
    { past, record, observe, waive = [] }: Circumstances,
  ) {
    this.past = past;
    this.record = record;
    this.observe = observe;
    this.waive = waive;
  }

  run(term: Term, world = this.frame.now): Value {
    return this.rules.terms.run(term, this.frame, world);
  }

  markInvalid(path: Path): void {
    this.invalid.push(path);
  }

  /**
   * Whether the rule needs a part of the applied record that could not be read, which rejects. A guarded object is
   * its own record, so there the rule is only skipped: otherwise no edit could correct the value.
   */
  recordFails(rule: Placed, allReads = false, also?: Place): boolean {
    const { record, frame } = this;
    if (!record || record.invalid.length === 0) return false;
    // Whatever looks back from an item needs the applied list too, to find the item's match.
    const looksBack = also !== undefined || rule.reads.history;
    const reads = rule.reads.fields.filter(
      ({ world, how }) => allReads || world === 'previous' || (looksBack && how === 'items'),
    );
    if (also) reads.push({ place: also, world: 'previous', how: 'value' });
    const invalid = record.invalid.find((each) =>
      reads.some((read) => {
        const path =
          (read.place.cursor ?? -1) < frame.cursors.length ? pathIn(frame, record.frame.now, read.place) : undefined;
        return path !== undefined && touches(read, path, each);
      }),
    );
    if (!invalid) return false;
    if (this.resource.guarded) return true;
    const cause = record.findings.find(({ severity }) => severity === 'error');
    const path = this.format(invalid);
    if (!this.findings.some((finding) => finding.rule === 'record.invalid')) {
      const message = `the applied record cannot be compared with: ${cause?.message ?? `${path} is unreadable`}`;
      this.findings.push({
        severity: 'error',
        rule: 'record.invalid',
        path,
        message,
        help: 'fix the record',
        source: this.rules.locate(rule.site),
      });
    }
    return true;
  }

  reportFault(rule: Placed, error: unknown): void {
    const { frame } = this;
    const cause = error instanceof Error ? error.message : String(error);
    const path = rule.place.cursor === undefined || frame.cursors[rule.place.cursor] ? pathOf(frame, rule.place) : [];
    // Once the limit on steps is reached, every later rule fails too, so only the first is reported.
    if (frame.work >= 0 || !this.findings.some(({ message }) => message.endsWith(cause))) {
      const message = `rule ${rule.id} could not be evaluated: ${cause}`;
      const help = 'nothing is accepted while a rule cannot be evaluated; fix the rule, or shrink its input';
      this.findings.push({
        severity: 'error',
        rule: rule.id,
        path: this.format(path),
        message,
        help,
        source: this.rules.locate(rule.site),
      });
    }
  }

  /** Takes the frame's assumptions, from that index on, into the decision. A warning waits for nothing. */
  noteNeeds(rule: Placed, from: number): void {
    if (this.frame.assumed.length <= from) return;
    const needs = this.frame.assumed.splice(from);
    if (rule.kind === 'warn') return;
    for (const need of needs) {
      if (!this.needs.some(({ fact, fresh }) => fact === need.fact && fresh === need.fresh)) this.needs.push(need);
    }
  }

  /** The assumed facts that the rule's result rests on here, directly or through a field. */
  assumptions({ reads }: Rule): Need[] {
    const { frame, record } = this;
    if (this.guessed.length > 0 || record?.guessed.length) {
      for (const { place, world, how } of reads.fields) {
        const guesses = world === 'now' ? this.guessed : world === 'previous' ? (record?.guessed ?? []) : [];
        for (const { pattern, needs } of guesses)
          if (how === 'value' && overlap(pattern, place.pattern)) frame.assumed.push(...needs);
      }
    }
    return frame.assumed;
  }

  format(path: Path): string {
    return formatIn(this.resource, path);
  }

  /** The path of the rule's field, in the items that the frame is at. */
  pathOf({ rule, path }: Prepared): string {
    return rule.place.cursor === undefined && !rule.place.keyed ? path : this.format(pathOf(this.frame, rule.place));
  }

  report(severity: Finding['severity'], prepared: Prepared, message: string, more?: Partial<Finding>): void {
    const { frame } = this;
    const { rule } = prepared;
    const path = this.pathOf(prepared);
    spend(frame, SLOW_COST);
    const finding: Finding = { severity, rule: rule.id, path, message, source: this.rules.locate(rule.site) };
    if (rule.place.pattern.length > 0) {
      finding.value = valueIn(frame, frame.now, rule.place);
      finding.previous = valueIn(frame, frame.now.previous, rule.place);
    }
    this.findings.push(Object.assign(finding, more));
  }

  /** Reports in the rule's own words. */
  reportFailure(
    severity: Finding['severity'],
    prepared: Prepared<Placed & Wording>,
    fallback: string,
    more?: Partial<Finding>,
  ): void {
    const { rule } = prepared;
    const say = (term?: Term) => term && (this.run(term) as string);
    const reason = say(rule.because);
    const message = `${say(rule.message) ?? fallback}${reason ? `: ${reason}` : ''}`;
    this.report(severity, prepared, message, Object.assign({ reason, help: say(rule.help) }, more));
  }
}
