/** Reads NAME.test.yaml. Every name in it is checked against the rules, so that no case passes by a typo. */
import { dirname, join } from 'node:path';
import type { Input } from '../../engine/decision.js';
import { readerOf } from '../../engine/read.js';
import { newReading } from '../../engine/reading.js';
import { fieldsIn, type Rules } from '../../engine/rules.js';
import type { Resource, Ruleset } from '../../language/program.js';
import type { Source } from '../../language/source.js';
import { fieldOf, isStructured, STATUS, type Type } from '../../language/types.js';
import { parseEmbedded } from '../../values/embedded.js';
import { clone, getPath, parsePath, setPath, type Json, type JsonObject, type Path } from '../../values/json.js';
import { CaseEntry } from './document.js';
import { encoded } from './encode.js';
import type { Manifests } from './manifests.js';
import { documentOf, neighboursIn, typoIn } from './objects.js';

export const CASES_SUFFIX = '.test.yaml';

export interface Expected {
  entry: CaseEntry;
  path: Path;
  type: Type;
  value?: Json;
}

export interface RuleCase {
  entry: CaseEntry;
  input: Input;
  /** A likely cause, for if it fails. */
  suspicion?: string;
  verdict?: string;
  /** Every rule that gives an error or a warning, each with words that its message holds. */
  fires?: { id: string; says: string }[];
  expressed: Expected[];
  supplied: Expected[];
  /** By object, the values at paths in it. An entry with no value says that the object is not rendered. */
  rendered: CaseEntry[];
}

export const FILE_KEYS = ['ruleset', 'extends', 'base', 'facts', 'cases'] as const;
export const CASE_KEYS = [
  'applied',
  'config',
  'removed',
  'metadata',
  'others',
  'othersBefore',
  'listed',
  'facts',
  'verdict',
  'fires',
  'expressed',
  'supplied',
  'rendered',
] as const;

const ENGINE_RULES = ['type', 'required', 'spelling', 'unknownField', 'alias', 'uniqueKey', 'fact']
  .map((kind) => `schema.${kind}`)
  .concat('record.invalid');

/** `open` reads the file of a name, or gives undefined if there is none. */
export function readCases(
  rules: Rules,
  source: Source,
  manifests: Manifests,
  open: (name: string) => Source | undefined,
): RuleCase[] {
  const root = CaseEntry.root(source);
  const file = root.fields(...FILE_KEYS);
  const name = file.extends && join(dirname(source.name), file.extends.text);
  const parent = name === undefined ? undefined : open(name);
  if (file.extends && !parent) throw file.extends.mistake(`there is no file ${name}`, 'give a path from this folder');
  const shared = parent ? CaseEntry.root(parent).fields('base', 'facts') : {};

  const reader = new CaseReader(rules, rulesetOf(rules, root, file.ruleset), manifests, file.base ?? shared.base);
  const base = reader.edited({}, shared.base, file.base);
  const facts = reader.facts({}, shared.facts, file.facts);
  if (!file.cases?.entries.length)
    throw (file.cases ?? root).mistake('this file has no cases', 'add one under `cases`');
  return file.cases.entries.map((entry) => reader.read(entry, base, facts));
}

/** The ruleset of the rule file beside the cases, unless they name another. */
function rulesetOf({ program }: Rules, root: CaseEntry, named: CaseEntry | undefined): Ruleset {
  const rulesets = program.rulesets.filter(({ resource }) => resource !== undefined);
  const beside = `${root.name.slice(0, -CASES_SUFFIX.length)}.rule`;
  const found = rulesets.find(({ name, source }) =>
    named ? name === named.text : program.sources[source]!.name === beside,
  );
  if (found) return found;
  const advice = 'write `ruleset: NAME`, with one that is `for` a resource';
  const known = rulesets.map(({ name }) => name);
  throw (
    named?.unknown('ruleset', known, advice, named.text) ??
    root.mistake(`${beside} holds no ruleset for a resource`, advice)
  );
}

class CaseReader {
  private readonly resource: Resource;
  private readonly factsType: Type;

  constructor(
    private readonly rules: Rules,
    private readonly ruleset: Ruleset,
    private readonly manifests: Manifests,
    private readonly base: CaseEntry | undefined,
  ) {
    this.resource = rules.resource(ruleset.resource!)!;
    this.factsType = { kind: 'object', fields: rules.program.facts.map((fact) => ({ ...fact, optional: true })) };
  }

  read(entry: CaseEntry, base: JsonObject, facts: JsonObject): RuleCase {
    const given = entry.fields(...CASE_KEYS);
    const { resource } = this;
    const spec = this.edited(base, given.config);
    const verdict =
      given.verdict &&
      (typeof given.verdict.value === 'string' ? given.verdict.value : JSON.stringify(given.verdict.value));
    if (verdict !== undefined && verdict !== 'accepted' && verdict !== 'rejected')
      throw given.verdict!.unknown('verdict', ['accepted', 'rejected'], 'write `accepted` or `rejected`', verdict);
    const expected = {
      verdict,
      fires: given.fires?.names.map((each) => ({ id: this.ruleId(each), says: each.value === null ? '' : each.text })),
      expressed: (given.expressed?.entries ?? []).map((each) =>
        this.expected(each, this.pathOf(each), resource.schema),
      ),
      supplied: (given.supplied?.entries ?? []).map((each) =>
        this.expected(each, parsePath(each.name), this.factsType),
      ),
      rendered: given.rendered?.entries ?? [],
    };
    if (!verdict && !expected.fires && [expected.expressed, expected.supplied, expected.rendered].flat().length === 0)
      throw entry.mistake(
        'this case asserts nothing',
        'give it `verdict`, `fires`, `expressed`, `supplied` or `rendered`',
      );
    const manifest = [given.config, this.base].find((each) => each?.namesFiles);
    const metadata = given.metadata?.value ?? (manifest && this.manifests.objectOf(resource, manifest).metadata);
    const typo = typoIn(spec, resource.schema);
    const suspicion = typo && `\`${typo.key}\` is not declared: did you mean \`${typo.meant}\`?`;
    const input = {
      config: resource.recognizedBy ? spec : documentOf(resource, spec, metadata),
      applied: given.applied && encoded(this.edited(base, given.applied), resource.schema),
      removed: given.removed?.value === true,
      resource,
      neighbours: neighboursIn(this.rules, this.manifests, given),
      facts: this.facts(facts, given.facts),
    };
    return { entry, input, suspicion, ...expected };
  }

  /** A copy, with each path set to its value. Null removes. The object in a named file takes the place of it all. */
  edited(spec: JsonObject, ...edits: (CaseEntry | undefined)[]): JsonObject {
    const { resource } = this;
    const at = edits.findLastIndex((each) => each?.namesFiles);
    const copy = clone(
      at < 0 ? spec : (fieldsIn(resource, this.manifests.objectOf(resource, edits[at]!)) as JsonObject),
    );
    for (const entry of edits.slice(at + 1).flatMap((each) => each?.entries ?? [])) {
      const path = this.pathOf(entry);
      this.typeAt(entry, path, resource.schema);
      // The path may lead into a document that is written inside a string.
      for (const above of path.map((_, length) => path.slice(0, length))) {
        const text = getPath(copy, above);
        if (typeof text === 'string' && isStructured(this.typeAt(entry, above, resource.schema)))
          setPath(copy, above, parseEmbedded('yaml', text).value);
      }
      if (path.length === 0)
        throw entry.mistake(
          'this is the whole config',
          `name its fields one by one, as \`${entry.name}.FIELD: VALUE\``,
        );
      if (path.some((key, at) => typeof key === 'number' && getPath(copy, path.slice(0, at + 1)) === undefined))
        throw entry.mistake('the list has no such item', 'give the whole list');
      if (typeof path.at(-1) === 'number' && entry.value === null)
        throw entry.mistake('an item cannot be removed', 'give the whole list');
      if (entry.isBlank && getPath(copy, path) === undefined)
        throw entry.mistake(`\`${entry.name}\` has no value`, 'give it one; an empty object is `{}`');
      setPath(copy, path, entry.value ?? undefined);
    }
    return copy;
  }

  facts(facts: JsonObject, ...edits: (CaseEntry | undefined)[]): JsonObject {
    const copy = clone(facts);
    for (const entry of edits.flatMap((each) => each?.entries ?? [])) {
      const { path, value } = this.expected(entry, [entry.name], this.factsType);
      setPath(copy, path, value);
    }
    return copy;
  }

  private pathOf(entry: CaseEntry): Path {
    const { name } = entry;
    const [first, ...rest] = parsePath(name);
    if (name.startsWith('.') && this.ruleset.at) return [...this.ruleset.at, ...parsePath(name)];
    if (first === 'status' && !name.startsWith('.')) return [STATUS, ...rest];
    if (first === (this.resource.root ?? 'spec') && !name.startsWith('.')) return rest;
    if (first === 'apiVersion' || first === 'kind')
      throw entry.mistake(
        'a case sets paths, and holds no manifest',
        'write `spec.FIELD: VALUE`, or give the path of a manifest’s file',
      );
    if (CASE_KEYS.some((key) => key === first))
      throw entry.mistake(`\`${first}\` is a key of its own`, 'put it beside `config`, in the case');
    throw entry.mistake(
      `\`${name}\` is not a path`,
      `start it with \`${this.resource.root ?? 'spec'}.\`${this.ruleset.at ? ', or with a dot' : ''}`,
    );
  }

  private typeAt(entry: CaseEntry, path: Path, root: Type): Type {
    let type = root;
    for (const key of path) {
      if (type.kind === 'any') break;
      const isItem = type.kind === (typeof key === 'number' ? 'list' : 'map');
      const next = isItem && 'of' in type ? type.of : fieldOf(type, String(key))?.type;
      if (!next && type.kind === 'list')
        throw entry.mistake(`a list has no field \`${key}\``, `give the whole list, as \`[{ ${key}: VALUE }]\``);
      if (!next) {
        const known = type.kind === 'object' ? type.fields.map(({ name }) => name) : [];
        const what = type === this.factsType ? 'fact' : 'field';
        throw entry.unknown(what, known, `the ${what}s here are: ${known.join(', ') || 'none'}`, String(key));
      }
      type = next;
    }
    return type;
  }

  /** Read as the engine reads it, so that values compare by meaning. */
  private expected(entry: CaseEntry, path: Path, root: Type): Expected {
    const type = this.typeAt(entry, path, root);
    const reading = { ...newReading(), path: [...path] };
    const value = entry.value === null ? undefined : readerOf(type)(entry.value, reading);
    const [problem] = reading.problems;
    if (problem) throw entry.mistake(problem.message, problem.help ?? 'fix the value');
    return { entry, path, type, value };
  }

  private ruleId(entry: CaseEntry): string {
    const { fills, checks, policies } = this.resource;
    const ids = [...fills, ...checks, ...policies.filter(({ kind }) => kind !== 'mutable')].map(({ id }) => id);
    const prefix = `${this.ruleset.name}.`;
    const id = [prefix + entry.name, entry.name].find((each) => ids.includes(each) || ENGINE_RULES.includes(each));
    if (id) return id;
    const own = ids.filter((each) => each.startsWith(prefix)).map((each) => each.slice(prefix.length));
    throw entry.unknown(
      'rule',
      [...own, ...ids, ...ENGINE_RULES],
      `name a rule; this ruleset has: ${[...new Set(own)].join(', ')}`,
    );
  }
}
