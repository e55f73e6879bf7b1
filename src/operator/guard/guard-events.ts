/** The guard's Events. Each namespace has a share of its own, so a noisy one silences no other. */
import sortBy from 'lodash/sortBy.js';
import { identityOf } from '../../change/identity.js';
import type { Judgement, PartFinding } from '../../change/judge.js';
import { isFault } from '../../change/standing.js';
import type { KubeObject } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { describeCause, summarize } from '../../report/summary.js';
import type { Context } from '../runtime/controller.js';

/** A namespace gets this many Events of each reason in a window. `netrule status` lists every finding. */
const SHARE = 25;
const WINDOW_MS = 10 * MINUTE;
const AT_ONCE = 20;

interface Pending {
  object: KubeObject;
  reason: string;
  message: string;
  /** Its place in its namespace's share. */
  turn: number;
}

const reasonOf = ({ target }: Judgement, finding: PartFinding) =>
  isFault(target.resource, finding) ? 'GuardRefused' : finding.waived ? 'RuleWaived' : 'RuleWarning';

export class GuardEvents {
  /** By object, the messages of its last judgement. */
  readonly #said = new Map<string, string[]>();
  readonly #used = new Map<string, number>();
  #windowEnds = 0;
  #pending: Pending[] = [];

  constructor(private readonly context: Pick<Context, 'events' | 'clock'>) {}

  add(judgement: Judgement): void {
    const now = this.context.clock.now();
    if (now >= this.#windowEnds) [this.#windowEnds] = [now + WINDOW_MS, this.#used.clear()];
    const [identity, object] = [identityOf(judgement.object!), judgement.object!.value as KubeObject];
    const said = this.#said.get(identity) ?? [];
    const messages: string[] = [];
    for (const finding of judgement.decision.findings.filter(({ severity }) => severity !== 'note')) {
      const causes = finding.causes?.map((cause) => `; cause: ${describeCause(cause)}`) ?? [];
      const message = summarize({ ...finding, message: finding.message + causes.slice(0, 3).join('') });
      const reason = reasonOf(judgement, finding);
      const share = `${reason} ${object.metadata.namespace ?? object.kind}`;
      const turn = this.#used.get(share) ?? 0;
      if (!said.includes(finding.message) && turn >= SHARE) continue;
      messages.push(finding.message);
      if (said.includes(finding.message)) continue;
      this.#used.set(share, turn + 1);
      this.#pending.push({ object, reason, message, turn });
    }
    if (messages.length > 0 && !judgement.removed) this.#said.set(identity, messages);
    else this.#said.delete(identity);
  }

  /** Records some, each namespace's first before any other's second. Returns whether more are left. */
  async flush(): Promise<boolean> {
    this.#pending = sortBy(this.#pending, 'turn');
    const some = this.#pending.splice(0, AT_ONCE);
    await Promise.all(some.map(({ object, reason, message }) => this.context.events.warning(object, reason, message)));
    return this.#pending.length > 0;
  }
}
