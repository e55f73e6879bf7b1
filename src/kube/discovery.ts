import { hasCode } from './errors.js';
import { groupOf, type Kind } from './objects.js';
import type { Transport } from './transport.js';

export interface ApiResource extends Kind {
  plural: string;
  namespaced: boolean;
}

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

export function apiPath(apiVersion: string): string {
  return groupOf(apiVersion) ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

/** Maps kinds to URLs. Only what is served is remembered, so a new CRD is seen by the next question about it. */
export class Discovery {
  readonly #served = new Map<string, ApiResource[]>();
  readonly #pending = new Map<string, Promise<ApiResource[]>>();

  constructor(private readonly transport: Transport) {}

  /** Undefined means that the server said it has no such kind. When it could not say, this throws. */
  async find(kind: Kind): Promise<ApiResource | undefined> {
    return named(this.#served.get(kind.apiVersion), kind) ?? this.refresh(kind);
  }

  /** As `find`, but always asks the server. */
  async refresh(kind: Kind): Promise<ApiResource | undefined> {
    return named(await this.#load(kind.apiVersion), kind);
  }

  /** The kind behind a group and plural, as `relatedObjects` and RBAC name it. */
  async findByPlural(group: string, plural: string): Promise<ApiResource | undefined> {
    const found = group ? await this.#get<{ versions: { groupVersion: string }[] }>(`/apis/${group}`) : undefined;
    const apiVersions = group ? (found?.versions.map(({ groupVersion }) => groupVersion) ?? []) : ['v1'];
    for (const apiVersion of apiVersions) {
      const resource = (await this.#load(apiVersion)).find((each) => each.plural === plural);
      if (resource) return resource;
    }
    return undefined;
  }

  #load(apiVersion: string): Promise<ApiResource[]> {
    let pending = this.#pending.get(apiVersion);
    if (!pending) {
      pending = this.#loadConfirmed(apiVersion).finally(() => this.#pending.delete(apiVersion));
      this.#pending.set(apiVersion, pending);
    }
    return pending;
  }

  async #loadConfirmed(apiVersion: string): Promise<ApiResource[]> {
    let resources = await this.#ask(apiVersion);
    if (this.#served.get(apiVersion)?.some((known) => !named(resources, known))) {
      // A server that is starting may not have loaded its CRDs. So a kind counts as gone only if the server is ready.
      await this.transport.text({ method: 'GET', path: '/readyz', accept: '*/*', verb: 'get', resource: 'readyz' });
      resources = await this.#ask(apiVersion);
    }
    this.#served.set(apiVersion, resources);
    return resources;
  }

  async #ask(apiVersion: string): Promise<ApiResource[]> {
    const list = await this.#get<ResourceList>(apiPath(apiVersion));
    return (list ? list.resources : [])
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced }));
  }

  async #get<T>(path: string): Promise<T | undefined> {
    try {
      return await this.transport.json<T>({ method: 'GET', path, verb: 'get', resource: 'discovery' });
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }
}

function named(resources: ApiResource[] | undefined, { kind }: Kind): ApiResource | undefined {
  return resources?.find((resource) => resource.kind === kind);
}
