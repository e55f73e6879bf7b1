/** Nodes and the endpoints on them, grouped by the short name that stands for a node in a check's name. */
import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import groupBy from 'lodash/groupBy.js';
import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';

const LONGEST_LABEL = 63;

export interface Endpoint {
  node: string;
  family: string;
  address: string;
  port: number;
  leaving: boolean;
}

export interface LabelledEndpoint {
  label: string;
  address: string;
  port: number;
}

const groupOf = (node: string) =>
  isIP(node) ? node.replace(/[.:]/g, '-').replace(/-$/, '-0') : node.split('.')[0]!.slice(0, LONGEST_LABEL);

/** Values under two keys. An outer key goes with its last value. */
class Table<T> extends Map<string, Map<string, T>> {
  put(outer: string, inner: string, value: T | undefined): void {
    const row = this.get(outer) ?? new Map<string, T>();
    if (value === undefined) row.delete(inner);
    else row.set(inner, value);
    if (row.size > 0) this.set(outer, row);
    else this.delete(outer);
  }

  row(outer: string): T[] {
    return [...(this.get(outer)?.values() ?? [])];
  }
}

/** A change costs as much as the Node or the EndpointSlice that changed, however large the cluster is. */
export class NodeIndex {
  /** The groups that have changed since their reader last took them out. */
  readonly changed = new Set<string>();
  readonly #nodes = new Table<string>();
  /** For each Service: by group, then by slice. */
  readonly #endpoints: Map<string, Table<Endpoint[]>>;

  constructor(services: string[]) {
    this.#endpoints = new Map(services.map((service) => [service, new Table()]));
  }

  setNode(name: string, exists: boolean): void {
    this.#nodes.put(groupOf(name), name, exists ? name : undefined);
    this.changed.add(groupOf(name));
  }

  setSlice(service: string, slice: string, before: Endpoint[] = [], after: Endpoint[] = []): void {
    const [old, next] = [before, after].map(
      (each) => new Map(Object.entries(groupBy(each, ({ node }) => groupOf(node)))),
    );
    for (const group of new Set([...old!.keys(), ...next!.keys()])) {
      if (isEqual(old!.get(group), next!.get(group))) continue;
      this.#endpoints.get(service)!.put(group, slice, next!.get(group));
      this.changed.add(group);
    }
  }

  markAllChanged(): void {
    for (const table of this.#endpoints.values()) for (const group of table.keys()) this.changed.add(group);
  }

  /** Nodes whose short names are the same get a digest of the whole name. */
  labelOf(node: string): string {
    const group = groupOf(node);
    const endpoints = [...this.#endpoints.values()].flatMap((table) => table.row(group).flat());
    const isAlone = [...this.#nodes.row(group), ...endpoints.map((each) => each.node)].every((name) => name === node);
    return isAlone ? group : `${group}-${createHash('sha256').update(node).digest('hex').slice(0, 8)}`;
  }

  /** Some group that has an endpoint of the Service, if one has. */
  anyGroup(service: string): string | undefined {
    return this.#endpoints.get(service)!.keys().next().value;
  }

  /** One for each node and IP family. A pod that is leaving gives way to its successor. */
  endpoints(service: string, group: string | undefined): LabelledEndpoint[] {
    const all = group === undefined ? [] : this.#endpoints.get(service)!.row(group).flat();
    const chosen = uniqBy(sortBy(all, ['leaving', 'address']), ({ node, family }) => `${node} ${family}`);
    return chosen.map(({ node, address, port }) => ({ label: this.labelOf(node), address, port }));
  }
}
