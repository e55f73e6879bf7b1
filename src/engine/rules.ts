/** Loaded rules: a checked program, whose resources are prepared when they are first used. */
import { isForeign, type Program, type Resource } from '../language/program.js';
import { positionAt, type Site } from '../language/source.js';
import { fieldOf, STATUS } from '../language/types.js';
import { getKey, getPath, isObject, parsePath, type JsonObject } from '../values/json.js';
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
    // The resource that matches an object most narrowly comes first. A pack's own resource wins over a built-in one.
    const rank = ({ guarded, singleton, namespace, markedBy }: Resource) =>
      guarded ? 4 - [singleton, namespace, markedBy].filter(Boolean).length : 0;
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

  /** The resource that a document is judged as, going by its content. */
  resourceOf(document: unknown): Resource | undefined {
    if (!isObject(document)) return undefined;
    if (document.kind !== undefined) return this.matching(document).find(({ readOnly }) => !readOnly);
    return this.program.resources.find(({ recognizedBy }) =>
      recognizedBy?.some((key) => getKey(document, key) !== undefined),
    );
  }

  /** The resources that are only read, and that the document is an object of. */
  readAs(document: JsonObject): Resource[] {
    return this.matching(document).filter(({ readOnly }) => readOnly);
  }

  private matching(document: JsonObject): Resource[] {
    const candidates = this.byKind.get(document.kind)?.get(document.apiVersion) ?? [];
    return candidates.filter((resource) => takes(resource, document));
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
function takes(resource: Resource, document: JsonObject): boolean {
  const { singleton, namespace, markedBy, bare } = resource;
  const { metadata } = document;
  if (!isForeign(resource) || bare) return true;
  if (markedBy && !isMarked(resource, document)) return false;
  if (singleton !== undefined && getKey(metadata, 'name') !== singleton) return false;
  return namespace === undefined || (getKey(metadata, 'namespace') || namespace) === namespace;
}

/** Whether the document has one of the resource's marks. */
export const isMarked = ({ markedBy = [] }: Resource, document: JsonObject): boolean =>
  markedBy.some((mark) => {
    const [path, wanted] = mark.split('=');
    const value = getPath(document, parsePath(path!));
    return wanted === undefined ? value !== undefined : value === wanted;
  });

/** All that rules can read of a document's fields: its spec, and its status if they declare any of that. */
export function fieldsIn(resource: Resource, document: unknown): unknown {
  const spec = specOf(resource, document) ?? {};
  return fieldOf(resource.schema, STATUS) && isObject(spec) ? { ...spec, [STATUS]: getKey(document, 'status') } : spec;
}

/** The part of a document that rules call `spec`. */
export const specOf = (resource: Resource, document: unknown): unknown =>
  resource.recognizedBy ? document : getKey(document, resource.root ?? 'spec');
