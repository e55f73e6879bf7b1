/** Answers the API server's questions by asking the judge. */
import { type Answer, answerOf, newsOf, type Write } from '../../admission/answer.js';
import type { Publication } from '../../admission/policy.js';
import { PROBE, PROBE_ANSWER } from '../../admission/webhook.js';
import { type Cluster, judgeCluster } from '../../change/cluster.js';
import { identityOf, isStray, type KnownObject, metadataOf, specIn } from '../../change/identity.js';
import { listedWaivers } from '../../change/waivers.js';
import type { Rules } from '../../engine/rules.js';
import type { KubeObject } from '../../kube/objects.js';
import { pause, SECOND } from '../../kube/time.js';
import { equal } from '../../values/edits.js';
import type { JsonObject } from '../../values/json.js';
import type { LiveCluster } from '../cluster/live-cluster.js';
import { trimmed } from '../cluster/objects.js';
import { MEASURED_FACTS } from '../facts/host-mtu.js';
import { isSuspended } from '../guard/publication.js';
import type { Context } from '../runtime/controller.js';

export interface Request {
  uid: string;
  dryRun?: boolean;
  userInfo: { username: string };
  object: KubeObject | null;
  oldObject: KubeObject | null;
}

/** How long a request waits for the watches to show the version that it replaces. The API server waits 2 s in all. */
const CATCH_UP_MS = SECOND;

/** How long a write is remembered. One that the watches have not shown by then has probably failed. */
const MEMORY_MS = 5 * SECOND;

/** It empties a namespace whose deletion is already decided. Only protection may hold it up. */
const NAMESPACE_CONTROLLER = 'system:serviceaccount:kube-system:namespace-controller';

const PASS: Answer = { warnings: [] };

export const unjudged = (why: string): Answer => ({ warnings: [`netrule judges this only once it is stored: ${why}`] });

/** An object as the cluster would keep it, if the rules are about it. */
function knownIn(rules: Rules, object: KubeObject): KnownObject | undefined {
  const resource = rules.resourceOf(object);
  return resource && (resource.guarded ? trimmed(resource, object) : { resource, value: object as JsonObject });
}

/** What a verdict depends on. The cluster does not follow the labels of a managed object. */
function contentOf(object: KnownObject) {
  const metadata = metadataOf(object);
  return [specIn(object), (object.resource.guarded && metadata.labels) || {}, listedWaivers(metadata)];
}

function shows({ stored }: Cluster, { object, removed }: Write): boolean {
  const found = stored.get(identityOf(object));
  return found ? !removed && equal(contentOf(found), contentOf(object)) : removed;
}

export class Reviewer {
  /** By identity, the writes that were admitted and that the watches do not show yet. */
  readonly #recent = new Map<string, Write & { until: number }>();

  constructor(
    private readonly context: Context,
    private readonly live: LiveCluster,
    private readonly publication: Publication,
    private readonly rulesHeldBy: (policy: string) => string[],
  ) {
    live.subscribe(() => this.#forget(), context.signal);
  }

  async review(request: Request): Promise<Answer> {
    if (request.dryRun && request.object?.metadata.name === PROBE) return { denial: PROBE_ANSWER, warnings: [] };
    const { rules, unlisted } = this.live.current()!;
    const [now, was] = [request.object, request.oldObject].map((each) => each && knownIn(rules, each));
    const object = now ?? was;
    if (!object || isSuspended(this.live, object.resource)) return PASS;
    if (unlisted.includes(object.resource.name))
      return { warnings: ['netrule may not list this kind, so it cannot judge it'] };

    this.#forget();
    const last = this.#recent.get(identityOf(object));
    const expected = was ? { object: was, removed: false } : last?.removed && last;
    if (expected && !isStray(object) && !(await this.#catchUp(expected)))
      return unjudged('it has not seen the stored version yet');
    // The client is about to be told that the object exists, and its next write may depend on it.
    if (!request.oldObject && object.resource.guarded && this.live.current()!.stored.has(identityOf(object)))
      return PASS;
    return this.#judge({ object, removed: !now }, request);
  }

  /** Nothing here waits, so of two writes that come together the second sees the first. */
  #judge(write: Write, { dryRun, userInfo }: Request): Answer {
    const cluster = this.live.current()!;
    const identity = identityOf(write.object);
    const others = [...this.#recent.values()].filter(({ object }) => identityOf(object) !== identity);
    const objectsOf = (isRemoved: boolean) =>
      [write, ...others].flatMap(({ object, removed }) => (removed === isRemoved ? object : []));
    const judgements = judgeCluster(cluster, {
      objects: objectsOf(false),
      removed: objectsOf(true),
      stale: MEASURED_FACTS,
    });
    const mode = userInfo.username === NAMESPACE_CONTROLLER ? 'warn' : this.publication.mode;
    const news = newsOf(cluster, judgements, write, others);
    const answer = answerOf(news, write, { ...this.publication, mode }, this.rulesHeldBy);
    if (!answer.denial && !dryRun)
      this.#recent.set(identity, { ...write, until: this.context.clock.now() + MEMORY_MS });
    return answer;
  }

  #forget(): void {
    const [cluster, now] = [this.live.current()!, this.context.clock.now()];
    for (const [identity, write] of this.#recent) {
      const isOfOldRules = cluster.rules.resource(write.object.resource.name) !== write.object.resource;
      if (write.until <= now || isOfOldRules || shows(cluster, write)) this.#recent.delete(identity);
    }
  }

  async #catchUp(expected: Write): Promise<boolean> {
    const isShown = () => shows(this.live.current()!, expected);
    if (isShown()) return true;
    const shown = new AbortController();
    this.live.subscribe(() => isShown() && shown.abort(), shown.signal);
    await pause(CATCH_UP_MS, shown.signal);
    shown.abort();
    return isShown();
  }
}
