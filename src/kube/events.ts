import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import type { KubeClient } from './client.js';
import { messageOf, WriteRefusedError } from './errors.js';
import { type Kind, type Metadata, timestamp } from './objects.js';
import type { Clock } from './time.js';

/** What an Event is about. A whole object will do. */
interface Subject extends Kind {
  metadata: Pick<Metadata, 'name' | 'namespace' | 'uid' | 'generation'>;
}

const REMEMBERED = 4096;
const LONGEST_MESSAGE = 1024;

/**
 * Records each Event once for each generation of its subject. An Event is named after its content, so this holds across
 * restarts too, and a pass that finds nothing new writes nothing. Recording never throws, and need not be awaited.
 */
export class EventRecorder {
  readonly #recorded = new Set<string>();

  constructor(
    private readonly client: KubeClient,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  normal(subject: Subject, reason: string, message: string): Promise<void> {
    return this.#record(subject, { type: 'Normal', reason, message });
  }

  warning(subject: Subject, reason: string, message: string): Promise<void> {
    return this.#record(subject, { type: 'Warning', reason, message });
  }

  async #record(subject: Subject, content: { type: string; reason: string; message: string }): Promise<void> {
    const { name, namespace, uid, generation } = subject.metadata;
    const involvedObject = { apiVersion: subject.apiVersion, kind: subject.kind, namespace, name, uid };
    const digest = createHash('sha256')
      .update(JSON.stringify([involvedObject, generation, content]))
      .digest('hex');
    if (this.#recorded.has(digest)) return;
    this.#recorded.add(digest);
    if (this.#recorded.size > REMEMBERED) this.#recorded.delete(this.#recorded.values().next().value!);

    const now = timestamp(this.clock.now());
    const metadata = {
      namespace: namespace ?? 'default',
      name: `${subject.kind.toLowerCase()}.${digest.slice(0, 24)}`,
    };
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata,
      involvedObject,
      ...content,
      message: content.message.slice(0, LONGEST_MESSAGE),
      source: { component: 'netrule' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    try {
      await this.client.update({ apiVersion: 'v1', kind: 'Event', ...metadata }, (live) => (live ? undefined : event));
    } catch (error) {
      this.#recorded.delete(digest);
      if (error instanceof WriteRefusedError) return;
      this.log.warn({ reason: content.reason, error: messageOf(error) }, 'could not record an event');
    }
  }
}
