/** Finds a declared field that the real kind does not have, or has with another type. */
import type { Block } from '../../language/check/blocks.js';
import { siteIn } from '../../language/check/blocks.js';
import type { Reporter } from '../../language/diagnostics.js';
import type { Resource } from '../../language/program.js';
import type { Site } from '../../language/source.js';
import {
  fieldOf,
  fieldsOf,
  STATUS,
  formatPattern,
  formatType,
  isText,
  ITEM,
  type Field,
  type Pattern,
  type Type,
} from '../../language/types.js';
import { startsWith } from '../../values/json.js';
import { nearest } from '../../values/spelling.js';
import type { ApiSchema } from '../api-kinds.js';

const OWN_KEYS = ['apiVersion', 'kind', 'metadata'];
const API_TYPES: Partial<Record<Type['kind'], string>> = {
  bool: 'boolean',
  int: 'integer',
  list: 'array',
  map: 'object',
  object: 'object',
};
const ADVICE: Record<string, string> = {
  boolean: 'declare it as `bool`',
  integer: 'declare it as `int`',
  array: 'declare it as `list<…>`, and reach the fields of its items with `each`',
  object: 'declare it as `object` or `map<…>`',
};

export class FieldPathLint {
  constructor(
    private readonly resource: Resource,
    /** Those of the rulesets that are linted. */
    private readonly blocks: Block[],
    private readonly reporter: Reporter,
  ) {}

  /** A field need only be in one of the versions. */
  check(versions: ApiSchema[]): void {
    const { kind, root = 'spec', schema, site } = this.resource;
    const partsAt = (key: string) => versions.flatMap((version) => memberOf(version, key) ?? []);
    const fields = schema.fields.filter(({ name }) => name !== STATUS);
    const status = fieldOf(schema, STATUS);
    if (status && partsAt('status').length > 0) this.below(status.type, partsAt('status'), [STATUS], site);
    if (fields.length === 0 || versions.length === 0) return;
    if (partsAt(root).length > 0) return this.below({ ...schema, fields }, partsAt(root), [], site);
    const keys = Object.keys(versions[0]!.properties!).filter((key) => !OWN_KEYS.includes(key));
    const meant = nearest(root, keys) ?? keys.find((key) => key === 'data');
    const advice = meant
      ? `write \`root: "${meant}"\`, and start paths with \`${meant}\``
      : `it has: ${keys.join(', ')}`;
    this.reporter.report('bad-resource', site, `${kind} has no \`${root}\``, advice);
  }

  private below(type: Type, real: ApiSchema[], pattern: Pattern, site: Site): void {
    if ('of' in type)
      return this.value({ name: ITEM, type: type.of, optional: false }, real.map(itemsOf), [...pattern, ITEM], site);
    if (type.kind !== 'object') return;
    for (const field of type.fields) {
      const at = [...pattern, field.name];
      const found = real.flatMap((each) => memberOf(each, field.name) ?? []);
      const place = this.siteOf(field, at) ?? site;
      if (found.length > 0) this.value(field, found, at, place);
      else this.unknown(field.name, real[0]!, pattern, place);
    }
  }

  private value({ type, encoding }: Field, real: ApiSchema[], pattern: Pattern, site: Site): void {
    const wanted = encoding || isText(type) ? 'string' : API_TYPES[type.kind];
    const fitting = real.filter((each) => !wanted || !each.type || each.type.replace('number', 'integer') === wanted);
    if (fitting.length > 0 && type.kind === 'enum' && !type.ignoreCase)
      return this.values(type.values, fitting, pattern, site);
    if (fitting.length > 0) return encoding ? undefined : this.below(type, fitting, pattern, site);
    const actual = real[0]!.type!;
    const inString =
      type.kind === 'int' || type.kind === 'bool'
        ? '`as text`'
        : type.kind === 'list'
          ? '`separated by ","` or `as json`'
          : '`as json` or `as yaml`';
    this.reporter.report(
      'bad-resource',
      site,
      `${this.resource.kind} has ${/^[aeiou]/.test(actual) ? 'an' : 'a'} ${actual} at \`${this.format(pattern)}\`, and this makes it ${formatType(type)}`,
      ADVICE[actual] ?? `declare it as \`string\`, or add ${inString} to read the value that the string holds`,
    );
  }

  private values(declared: readonly string[], real: ApiSchema[], pattern: Pattern, site: Site): void {
    if (!real.every((each) => each.enum)) return;
    const allowed = [...new Set(real.flatMap((each) => each.enum!.map(String)))];
    const stray = declared.find((value) => !allowed.includes(value));
    if (stray === undefined) return;
    const message = `${this.resource.kind} never has "${stray}" at \`${this.format(pattern)}\``;
    this.reporter.report('bad-resource', site, message, `its values are: ${allowed.join(', ')}`);
  }

  private unknown(name: string, parent: ApiSchema, pattern: Pattern, site: Site): void {
    const known = Object.keys(parent.properties ?? {});
    const meant = nearest(name, known);
    const deeper = meant ? undefined : pathTo(name, parent);
    let advice = `the fields there are: ${known.join(', ')}`;
    if (meant ?? deeper) advice = `did you mean \`${meant ?? this.format([...pattern, ...deeper!])}\`?`;
    this.reporter.report(
      'bad-resource',
      site,
      `${this.resource.kind} has no field \`${this.format([...pattern, name])}\``,
      advice,
    );
  }

  /** An object with no statement of its own was named by an `at`, or by a field below it. */
  private siteOf(field: Field, pattern: Pattern): Site | undefined {
    if (field.site) return field.site;
    const { at } = this.blocks.find((block) => block.at && startsWith(block.at.place.pattern, pattern)) ?? {};
    return at ? siteIn(at.in, at.written) : [...fieldsOf(field.type)].find(([, { site }]) => site)?.[1].site;
  }

  private format(pattern: Pattern): string {
    return formatPattern(pattern, this.resource.root);
  }
}

const itemsOf = ({ items, additionalProperties: entry }: ApiSchema): ApiSchema =>
  items ?? (typeof entry === 'object' ? entry : {});

function memberOf(schema: ApiSchema, name: string): ApiSchema | undefined {
  const { properties } = schema;
  if (properties && Object.hasOwn(properties, name)) return properties[name];
  return !properties || schema.additionalProperties || schema['x-kubernetes-preserve-unknown-fields']
    ? itemsOf(schema)
    : undefined;
}

/** Where a field of this name lies, a step or two further down. */
function pathTo(name: string, { properties = {} }: ApiSchema, steps = 2): Pattern | undefined {
  if (Object.hasOwn(properties, name)) return [name];
  for (const [key, child] of steps > 0 ? Object.entries(properties) : []) {
    const path = pathTo(name, child, steps - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}
