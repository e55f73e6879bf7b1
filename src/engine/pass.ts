/** What the phases of one evaluation share: how a rule is walked, skipped, and reported. */
import type { Check, Fill, Place, Policy, Reads, Resource, Rule, Term, Wording } from '../language/program.js';
import { ITEM } from '../language/types.js';
import { formatPath, getPath, overlap, startsWith, type Json, type JsonObject, type Path } from '../values/json.js';
import type { Finding, Observer, Origin, Outcome } from './decision.js';
import { inWorld, pathIn, pathOf, valueIn, type Frame, type Need } from './frame.js';
import type { Prepared, Rules } from './rules.js';
import { spend } from './values.js';

type Placed = Prepared<Fill | Check | Policy>;
type Read = Reads['fields'][number];

const BAD_INPUT: Outcome = { status: 'skipped', because: 'bad input' };

const touches = ({ how }: Read, path: Path, spoiled: Path) =>
  how === 'value' ? overlap(path, spoiled) : startsWith(path, spoiled);

export class Pass {
  readonly findings: Finding[] = [];
  readonly origins: Record<string, Origin> = {};
  readonly needs: Need[] = [];
  /** Fields whose values cannot be known. Rules that read them are skipped, which keeps one mistake to one finding. */
  readonly spoiled: Path[] = [];
  /** Fields that were filled from an assumed fact. */
  readonly guessed: { pattern: Path; needs: Need[] }[] = [];
  /** Rules that were skipped for a spoiled field. */
  readonly unchecked = new Set<string>();

  constructor(
    readonly rules: Rules,
    readonly resource: Resource,
    readonly frame: Frame,
    /** The pass that filled the applied record. */
    readonly record?: Pass,
    readonly observe?: Observer,
  ) {}

  /** Calls `visit` wherever the rule applies. With `comparing`, its block's conditions must hold of the record too. */
  run<P extends Placed>(prepared: P, visit: (pass: Pass, prepared: P) => Outcome, comparing = false): void {
    const { frame } = this;
    try {
      if (this.isSpoiled(prepared.rule, undefined)) this.skip(prepared.rule);
      else this.walk(prepared, 0, visit, comparing);
    } catch (error) {
      this.fault(prepared.rule, error);
    }
    if (frame.assumed.length > 0) this.noteNeeds(prepared.rule, frame.assumed.splice(0));
  }

  private walk<P extends Placed>(
    prepared: P,
    depth: number,
    visit: (pass: Pass, prepared: P) => Outcome,
    comparing: boolean,
  ): void {
    const { frame } = this;
    const { rule, steps } = prepared;
    for (let step = steps[depth]; step; step = steps[++depth]) {
      if (step.each) {
        const items = step.items(frame) as Json[] | JsonObject | undefined;
        if (items === undefined) return;
        const { each: list, keyField, cursor } = step;
        const base = pathOf(frame, list);
        for (const [key, item] of Array.isArray(items) ? items.entries() : Object.entries(items)) {
          spend(frame, 1);
          frame.cursors[cursor] = { list, keyField, key, item: item!, path: [...base, key] };
          if (item === null || this.isSpoiled(rule, cursor)) this.skip(rule, cursor);
          else this.walk(prepared, depth + 1, visit, comparing);
        }
        return;
      }
      const { when: condition, own } = step;
      const holds = (step.slot < 0 ? undefined : frame.world.cache[step.slot]) ?? step.test(frame);
      if (holds && (!comparing || own || this.heldBefore(rule, steps.slice(0, depth), step.test))) continue;
      return this.observe?.(rule, { status: 'skipped', because: 'when', condition, ofApplied: Boolean(holds) }, frame);
    }
    const before = frame.assumed.length;
    const outcome = visit(this, prepared);
    this.observe?.(rule, outcome, frame);
    if (frame.assumed.length > before) this.noteNeeds(rule, frame.assumed.splice(before));
  }

  private heldBefore(rule: Placed['rule'], outer: Placed['steps'], test: (frame: Frame) => unknown): boolean {
    const { frame } = this;
    const previous = frame.now.previous!;
    const inNewItem = outer.some(
      (step) => 'cursor' in step && !pathIn(frame, previous, { pattern: [], cursor: step.cursor }),
    );
    if (!inNewItem && inWorld(frame, previous, test)) return true;
    this.recordFails(rule, true);
    return false;
  }

  private isSpoiled(rule: Placed['rule'], cursor: number | undefined): boolean {
    if (this.spoiled.length === 0) return false;
    for (const read of rule.reads.fields) {
      if (read.world === 'previous' || read.place.cursor !== cursor) continue;
      const path = pathOf(this.frame, read.place);
      for (const spoiled of this.spoiled) if (touches(read, path, spoiled)) return true;
    }
    return false;
  }

  private skip(rule: Placed['rule'], cursor?: number): void {
    this.observe?.(rule, BAD_INPUT, this.frame);
    if ('value' in rule) this.spoilTarget(rule, cursor);
    else this.unchecked.add(rule.id);
  }

  /** `reached` is the innermost `each` that is at an item. The fill's field is spoiled in every item below that. */
  private spoilTarget({ kind, place }: Fill, reached = -1): void {
    const { frame } = this;
    const cursor = frame.cursors[Math.min(reached, place.cursor ?? -1)];
    const start = cursor?.path ?? [];
    const targets = place.pattern.slice(start.length).reduce<Path[]>(
      (paths, name) =>
        paths.flatMap((path) => {
          if (name !== ITEM) return [[...path, name]];
          const items = getPath(frame.now.spec, path) ?? [];
          return (Array.isArray(items) ? [...items.keys()] : Object.keys(items)).map((key) => [...path, key]);
        }),
      [start],
    );
    for (const target of targets)
      if (kind === 'normalize' || getPath(frame.now.spec, target) === undefined) this.spoiled.push(target);
  }

  /** Rejects if the rule needs a part of the applied record that could not be read. */
  recordFails(rule: Placed['rule'], allReads = false, also?: Place): boolean {
    const { record, frame } = this;
    if (!record || record.spoiled.length === 0) return false;
    // Whatever looks back from an item needs the applied list too, to find the item's match.
    const looksBack = also !== undefined || rule.reads.history;
    const reads = rule.reads.fields.filter(
      ({ world, how }) => allReads || world === 'previous' || (looksBack && how === 'items'),
    );
    if (also) reads.push({ place: also, world: 'previous', how: 'value' });
    const spoiled = record.spoiled.find((each) =>
      reads.some((read) => {
        const path =
          (read.place.cursor ?? -1) < frame.cursors.length ? pathIn(frame, record.frame.now, read.place) : undefined;
        return path !== undefined && touches(read, path, each);
      }),
    );
    if (!spoiled) return false;
    const cause = record.findings.find(({ severity }) => severity === 'error');
    const path = this.format(spoiled);
    if (!this.findings.some((finding) => finding.rule === 'record.invalid')) {
      const message = `the applied record cannot be compared with: ${cause?.message ?? `${path} is unreadable`}`;
      this.findings.push({
        severity: 'error',
        rule: 'record.invalid',
        path,
        message,
        help: 'mend the record',
        source: this.rules.locate(rule.site),
      });
    }
    return true;
  }

  private fault(rule: Placed['rule'], error: unknown): void {
    const { frame } = this;
    const cause = error instanceof Error ? error.message : String(error);
    const path = rule.place.cursor === undefined || frame.cursors[rule.place.cursor] ? pathOf(frame, rule.place) : [];
    // Once the work is spent every later rule fails too, and only the first is to blame.
    if (frame.work >= 0 || !this.findings.some(({ message }) => message.endsWith(cause))) {
      const message = `rule ${rule.id} could not be evaluated: ${cause}`;
      const help = 'nothing is accepted while a rule cannot be evaluated; mend the rule, or shrink its input';
      this.findings.push({
        severity: 'error',
        rule: rule.id,
        path: this.format(path),
        message,
        help,
        source: this.rules.locate(rule.site),
      });
    }
    if ('value' in rule) this.spoilTarget(rule);
    this.observe?.(rule, { status: 'errored' }, frame);
  }

  private noteNeeds(rule: Placed['rule'], needs: Need[]): void {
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
    return formatPath(this.resource.recognizedBy ? path : ['spec', ...path]);
  }

  report(severity: Finding['severity'], rule: Placed['rule'], message: string, more: Partial<Finding> = {}): void {
    const { frame } = this;
    const path = this.format(pathOf(frame, rule.place));
    const values = rule.place.pattern.length > 0 && {
      value: valueIn(frame, frame.now, rule.place),
      previous: valueIn(frame, frame.now.previous, rule.place),
    };
    this.findings.push({
      severity,
      rule: rule.id,
      path,
      message,
      source: this.rules.locate(rule.site),
      ...values,
      ...more,
    });
  }

  /** Reports in the rule's own words. */
  reportFailure(
    severity: Finding['severity'],
    rule: Placed['rule'] & Wording,
    fallback: string,
    more: Partial<Finding> = {},
  ): void {
    const say = (term?: Term) => term && (this.rules.terms.compile(term)(this.frame) as string);
    const reason = say(rule.because);
    const message = `${say(rule.message) ?? fallback}${reason ? `: ${reason}` : ''}`;
    this.report(severity, rule, message, { reason, help: say(rule.help), ...more });
  }
}
