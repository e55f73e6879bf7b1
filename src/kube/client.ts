import { loadCredentials } from './credentials.js';
import { apiPath, Discovery } from './discovery.js';
import {
  AnswerTooLargeError,
  ApiError,
  hasCode,
  isConflict,
  NotServedError,
  type Status,
  WriteRefusedError,
} from './errors.js';
import { keyOf, type Kind, type KubeObject, type Ref, refOf } from './objects.js';
import { pause, SECOND } from './time.js';
import { type Request, retryDelay, Transport, type TransportOptions } from './transport.js';

/** Says why writing is not allowed now, or nothing if it is. It is asked before every attempt of every write. */
export type WriteGate = () => string | undefined;

export const READ_ONLY: WriteGate = () => 'this is a dry run';

/** What a view of the client adds to each of its requests. */
interface Limits extends Pick<Request, 'signal' | 'timeoutMs' | 'attempts'> {
  gate?: WriteGate;
}

export interface Selection extends Kind {
  /** All namespaces when omitted. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Has the server send nothing but `metadata`. */
  metadataOnly?: boolean;
  /** The most objects in one page. A page of large ones holds fewer. */
  pageSize?: number;
  /** Only objects with these keys count. The server cannot select so, and the others are dropped as they arrive. */
  keys?: readonly string[];
}

interface WriteOptions {
  fieldManager?: string;
  subresource?: string;
  /** The server checks the write and stores nothing. It is sent even while writes are not allowed. */
  dryRun?: boolean;
}

interface DeleteOptions {
  gracePeriodSeconds?: number;
  uid?: string;
  dryRun?: boolean;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

interface Page<T> {
  /** Null in an empty list of bare metadata. */
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

type Target = Kind & { namespace?: string; name?: string; subresource?: string };
type Call = Omit<Request, 'path' | 'resource'>;

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
};
const CONFLICT_ATTEMPTS = 6;
/** A page is held and parsed whole, so whoever can make large objects must not decide its size. */
const PAGE_BYTES = 4 * 1024 * 1024;

export async function connect(
  options: TransportOptions & { kubeconfig?: string; context?: string } = {},
): Promise<KubeClient> {
  const transport = new Transport(await loadCredentials(options.kubeconfig, options.context), options);
  return new KubeClient(transport, new Discovery(transport));
}

/** Any call throws NotServedError for a kind that the cluster lacks, and ApiError or ConnectionError when it fails. */
export class KubeClient {
  constructor(
    private readonly transport: Transport,
    readonly discovery: Discovery,
    private readonly limits: Limits = {},
  ) {}

  /** The address at which the API server is reached. */
  get server(): URL {
    return this.transport.server;
  }

  /** A view on the same connections. Its limits replace ours, except that no gate can be taken away. */
  with(limits: Limits): KubeClient {
    const gate = () => this.limits.gate?.() ?? limits.gate?.();
    return new KubeClient(this.transport, this.discovery, { ...this.limits, ...limits, gate });
  }

  /** Undefined only when the server says that this very object does not exist. */
  async get<T extends KubeObject = KubeObject>(ref: Ref): Promise<T | undefined> {
    return unlessMissing(ref, this.#json<T>(ref, { method: 'GET', verb: 'get' }));
  }

  async list<T extends KubeObject = KubeObject>(selection: Selection): Promise<T[]> {
    return (await this.snapshot(selection, (object: T) => object)).items;
  }

  /** One consistent list, read a page at a time. Only what `keep` returns outlives its page. */
  async snapshot<T extends KubeObject, Kept>(
    selection: Selection,
    keep: (object: T) => Kept,
  ): Promise<{ items: Kept[]; resourceVersion: string }> {
    let items: Kept[] = [];
    let next: string | undefined;
    let limit = selection.pageSize ?? 250;
    const counts = keyFilter(selection);
    for (let restarts = 0; ;) {
      try {
        const page = await this.#json<Page<T>>(collection(selection), {
          method: 'GET',
          verb: 'list',
          query: { ...selectors(selection), limit, continue: next },
          maxBytes: limit > 1 ? PAGE_BYTES : undefined,
          accept: selection.metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined,
        });
        for (const item of page.items ?? []) if (counts(item)) items.push(keep(withKind(item, selection)));
        next = page.metadata.continue;
        if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
      } catch (error) {
        if (error instanceof AnswerTooLargeError) {
          limit = Math.ceil(limit / 4);
          continue;
        }
        // The version that the earlier pages came from has been compacted away.
        if (!hasCode(error, 410) || ++restarts > 3) throw error;
        [items, next] = [[], undefined];
        await pause(retryDelay(error, restarts), this.limits.signal);
      }
    }
  }

  /** One watch request. It returns when the server ends it, and throws if that has not happened soon after `seconds`. */
  async watch<T extends KubeObject>(
    selection: Selection,
    { resourceVersion, seconds }: { resourceVersion: string; seconds: number },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const request = await this.#request(collection(selection), {
      method: 'GET',
      verb: 'watch',
      query: {
        ...selectors(selection),
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion,
        timeoutSeconds: seconds,
      },
      accept: selection.metadataOnly ? metadataAs('PartialObjectMetadata') : undefined,
      timeoutMs: (seconds + Math.min(seconds, 10)) * SECOND,
    });
    const counts = keyFilter(selection);
    await this.transport.stream<WatchEvent<T> | { type: 'ERROR'; object: Status }>(request, (event) => {
      if (event.type === 'ERROR') throw new ApiError(`watch ${request.path}`, event.object.code ?? 500, event.object);
      onEvent({ type: counts(event.object) ? event.type : 'BOOKMARK', object: withKind(event.object, selection) });
    });
  }

  /** The end of a pod's log, which the API server fetches from the kubelet. */
  async log(pod: Ref, query: { tailLines: number; sinceSeconds?: number; limitBytes?: number }): Promise<string> {
    const request = await this.#request({ ...pod, subresource: 'log' }, { method: 'GET', verb: 'get', query });
    return this.transport.text(request);
  }

  /** If an answer is lost on the way, the retry meets its own object and throws a conflict. */
  async create<T extends KubeObject>(object: T, options: WriteOptions = {}): Promise<T> {
    const { apiVersion, kind, namespace, name } = refOf(object);
    const target = { apiVersion, kind, namespace };
    // Under a generated name a retry would make a second object.
    return this.#write(
      target,
      { method: 'POST', verb: 'create', body: object, ...(!name && { attempts: 1 }) },
      options,
    );
  }

  /** Sends a request object to a subresource, such as a service account's `token`. */
  async post<T extends KubeObject>(ref: Ref, subresource: string, body: object): Promise<T> {
    return this.#write(ref, { method: 'POST', verb: 'create', body }, { subresource });
  }

  /** The object's `resourceVersion` is the precondition. */
  async replace<T extends KubeObject>(object: T, options: WriteOptions = {}): Promise<T> {
    return this.#write(objectTarget(object), { method: 'PUT', verb: 'update', body: object }, options);
  }

  /** Never creates. A `metadata.resourceVersion` in the patch is a precondition. */
  async patch<T extends KubeObject = KubeObject>(
    ref: Ref,
    patch: object,
    options: WriteOptions & { type?: keyof typeof PATCH_TYPES } = {},
  ): Promise<T> {
    const contentType = PATCH_TYPES[options.type ?? 'merge'];
    return this.#write(ref, { method: 'PATCH', verb: 'patch', body: patch, contentType }, options);
  }

  /** Server-side apply. */
  async apply<T extends KubeObject>(
    object: T,
    options: WriteOptions & { fieldManager: string; force?: boolean },
  ): Promise<T> {
    const call = { body: object, contentType: 'application/apply-patch+yaml', query: { force: options.force } };
    return this.#write(objectTarget(object), { method: 'PATCH', verb: 'apply', ...call }, options);
  }

  /**
   * Reads, decides and writes with a precondition, and starts over on a conflict. `change` gets the live object, if
   * any, and returns what should be stored, or undefined to write nothing. Returns the object as it then stands.
   */
  async update<T extends KubeObject = KubeObject>(
    ref: Ref,
    change: (live: T | undefined) => T | undefined | Promise<T | undefined>,
    options: WriteOptions = {},
  ): Promise<T | undefined> {
    for (let attempt = 1; ; attempt++) {
      const live = await this.get<T>(ref);
      const wanted = await change(live);
      if (!wanted) return live;
      const object = { ...wanted, metadata: { ...wanted.metadata, resourceVersion: live?.metadata.resourceVersion } };
      try {
        return await (live ? this.replace(object, options) : this.create(object, options));
      } catch (error) {
        if (!isConflict(error) || attempt === CONFLICT_ATTEMPTS) throw error;
        await pause(retryDelay(error, attempt, { firstMs: 10, maxMs: SECOND }), this.limits.signal);
      }
    }
  }

  /** Returns whether the object was there. A failed precondition throws a conflict. */
  async delete(ref: Ref, { uid, dryRun, gracePeriodSeconds }: DeleteOptions = {}): Promise<boolean> {
    const body = {
      preconditions: { uid },
      propagationPolicy: 'Background',
      gracePeriodSeconds,
      ...(dryRun && { dryRun: ['All'] }),
    };
    const call: Call = { method: 'DELETE', verb: 'delete', body, beforeSend: () => this.#checkGate(dryRun) };
    return (await unlessMissing(ref, this.#json({ ...ref, name: ref.name ?? '' }, call))) !== undefined;
  }

  /** Closes the connections, which all views share. */
  close(): void {
    this.transport.close();
  }

  #write<T>(target: Target, call: Call, { fieldManager, subresource, dryRun }: WriteOptions): Promise<T> {
    const query = {
      ...call.query,
      fieldManager,
      dryRun: dryRun ? 'All' : undefined,
      fieldValidation: 'Strict',
    };
    return this.#json({ ...target, subresource }, { ...call, query, beforeSend: () => this.#checkGate(dryRun) });
  }

  #checkGate(dryRun: boolean | undefined): void {
    const refusal = dryRun ? undefined : this.limits.gate?.();
    if (refusal !== undefined) throw new WriteRefusedError(`not writing: ${refusal}`);
  }

  async #json<T>(target: Target, call: Call): Promise<T> {
    try {
      return await this.transport.json<T>(await this.#request(target, call));
    } catch (error) {
      const unknownUrl = hasCode(error, 404) && !error.status.details?.name;
      if (unknownUrl && !(await this.discovery.refresh(target))) throw new NotServedError(target);
      throw error;
    }
  }

  async #request(target: Target, call: Call): Promise<Request> {
    const resource = await this.discovery.find(target);
    if (!resource) throw new NotServedError(target);
    const { name, namespace, subresource } = target;
    if (resource.namespaced && !namespace && call.verb !== 'list' && call.verb !== 'watch') {
      throw new Error(`a ${target.kind} needs a namespace`);
    }
    const segments = [
      ...(resource.namespaced && namespace ? ['namespaces', namespace] : []),
      resource.plural,
      ...(name === undefined ? [] : [name]),
      ...(subresource ? [subresource] : []),
    ];
    const { signal, timeoutMs, attempts } = this.limits;
    const path = [apiPath(target.apiVersion), ...segments.map(encodeSegment)].join('/');
    return { signal, timeoutMs, attempts, ...call, path, resource: resource.plural };
  }
}

async function unlessMissing<T>(ref: Ref, answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (hasCode(error, 404) && error.status.reason === 'NotFound' && error.status.details?.name === ref.name)
      return undefined;
    throw error;
  }
}

/** These would address the parent, and turn the deletion of an object into that of its collection or namespace. */
function encodeSegment(segment: string): string {
  if (/^\.{0,2}$|\//.test(segment)) throw new Error(`${JSON.stringify(segment)} is not the name of an object`);
  return encodeURIComponent(segment);
}

function objectTarget(object: KubeObject): Target {
  return { ...refOf(object), name: object.metadata.name ?? '' };
}

function collection({ apiVersion, kind, namespace }: Selection): Target {
  return { apiVersion, kind, namespace };
}

function selectors({ labelSelector, fieldSelector }: Selection) {
  return { labelSelector, fieldSelector };
}

function keyFilter({ keys }: Selection): (object: KubeObject) => boolean {
  const wanted = keys && new Set(keys);
  return ({ metadata }) => wanted?.has(keyOf(metadata)) ?? true;
}

function metadataAs(kind: string): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1`;
}

/** Items of a list have no kind, and bare metadata has the wrong one. */
function withKind<T extends KubeObject>(object: T, { apiVersion, kind }: Kind): T {
  return Object.assign(object, { apiVersion, kind });
}
