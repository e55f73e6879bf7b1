/** Loaded rules: a checked program, whose resources are prepared when they are first used. */
import type { Program, Resource } from '../language/program.js';
import { positionAt, type Site } from '../language/source.js';
import { getKey, isObject, type JsonObject } from '../values/json.js';
import { Interpreter } from './interpreter.js';
import { phasesOf, type Phases } from './phases.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';

export class Rules {
  readonly terms: Interpreter;
  private readonly prepared = new Map<Resource, Phases>();
  private readonly lines = new Map<Site, number>();
  /** By kind, and then by API version. */
  private readonly byKind = new Map<unknown, Map<unknown, Resource[]>>();
  private factsReader?: Reader;

  constructor(readonly program: Program) {
    this.terms = new Interpreter(program);
    // The narrowest claim on an object comes first, and a kind that a pack declares for itself stays its own.
    const rank = ({ guarded, singleton, namespace }: Resource) =>
      guarded ? 3 - Number(!!singleton) - Number(!!namespace) : 0;
    for (const resource of program.resources
      .filter(({ recognizedBy }) => !recognizedBy)
      .sort((a, b) => rank(a) - rank(b))) {
      const versions = this.byKind.get(resource.kind) ?? new Map<unknown, Resource[]>();
      for (const apiVersion of apiVersionsOf(resource))
        versions.set(apiVersion, [...(versions.get(apiVersion) ?? []), resource]);
      this.byKind.set(resource.kind, versions);
    }
  }

  resource(name: string): Resource | undefined {
    return this.program.resources.find((resource) => resource.name === name);
  }

  /** The resource that a document is, going by its content. */
  resourceOf(document: unknown): Resource | undefined {
    if (!isObject(document)) return undefined;
    const { kind, apiVersion } = document;
    if (kind !== undefined)
      return this.byKind
        .get(kind)
        ?.get(apiVersion)
        ?.find((resource) => claims(resource, document));
    return this.program.resources.find(({ recognizedBy }) =>
      recognizedBy?.some((key) => getKey(document, key) !== undefined),
    );
  }

  locate(site: Site): { file: string; line: number } {
    const source = this.program.sources[site[0]]!;
    if (!this.lines.has(site)) this.lines.set(site, positionAt(source.text, site[1]).line);
    return { file: source.name, line: this.lines.get(site)! };
  }

  /** The author's own text. */
  textAt([source, start, end]: Site): string {
    return this.program.sources[source]!.text.slice(start, end);
  }

  get readFacts(): Reader {
    const fields = () => this.program.facts.map(({ name, type, site }) => ({ name, type, site, optional: true }));
    return (this.factsReader ??= readerOf({ kind: 'object', fields: fields(), open: true }));
  }

  prepare(resource: Resource): Phases {
    let prepared = this.prepared.get(resource);
    if (!prepared) this.prepared.set(resource, (prepared = phasesOf(resource, this.program)));
    return prepared;
  }
}

export const apiVersionOf = (
  { group, versions }: Pick<Resource, 'group' | 'versions'>,
  version = versions[0]!,
): string => (group ? `${group}/${version}` : version);

export const apiVersionsOf = (resource: Resource): string[] => [
  ...resource.versions.map((version) => apiVersionOf(resource, version)),
  ...(resource.alsoServedAs ?? []),
];

/** Among the objects of its kind, a guarded resource takes only those that it names. A file may leave its namespace out. */
function claims({ guarded, singleton, namespace }: Resource, { metadata }: JsonObject): boolean {
  if (!guarded) return true;
  if (singleton !== undefined && getKey(metadata, 'name') !== singleton) return false;
  return namespace === undefined || (getKey(metadata, 'namespace') || namespace) === namespace;
}

/** The part of a document that rules call `spec`. */
export const specOf = (resource: Resource, document: unknown): unknown =>
  resource.recognizedBy ? document : getKey(document, resource.root ?? 'spec');
