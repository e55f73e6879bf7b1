/** The second pass: resources, their fields, and the types that authors write. */
import type { Name, StatementOf, TypeExpr } from '../../../grammar/tree.js';
import { TEXT_TYPES } from '../../values/scalars.js';
import { nearest } from '../../values/spelling.js';
import type { Reporter } from '../diagnostics.js';
import { isForeign, type Resource } from '../program.js';
import type { Site } from '../source.js';
import {
  ERROR,
  fieldOf,
  fieldsOf,
  formatPattern,
  formatType,
  isStructured,
  ITEM,
  sourceOfView,
  STATUS,
} from '../types.js';
import type { Field, ObjectType, Type } from '../types.js';
import type { Checker } from './checker.js';
import { enumFromInclusions } from './inclusions.js';
import { adviceOnModifier, markForeign, modify } from './modifiers.js';
import { placeOf, siteIn, type Block, type Located } from './blocks.js';

export const TYPE_NAMES = ['bool', 'int', 'string', 'any', ...Object.keys(TEXT_TYPES), 'object', 'list', 'map'];

export function reportRepeats(names: Name[], source: number, reporter: Reporter): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name.text))
      reporter.report('duplicate', siteIn({ source }, name), `\`${name.text}\` is given twice`, 'remove one');
    seen.add(name.text);
  }
}

export function resolveType(written: TypeExpr, source: number, checker: Checker): Type {
  const { reporter, outline } = checker;
  if (written.kind === 'included')
    return enumFromInclusions({ text: written.from.text, site: siteIn({ source }, written.from) }, outline, reporter);
  if (written.kind === 'enum') {
    reportRepeats(written.values, source, reporter);
    if (written.values.length > 0) return { kind: 'enum', values: written.values.map(({ text }) => text) };
    reporter.report('missing-clause', siteIn({ source }, written), 'this enum has no values', 'write `enum("A", "B")`');
    return ERROR;
  }
  if (written.kind === 'record') {
    reportRepeats(
      written.fields.map(({ name }) => name),
      source,
      reporter,
    );
    const fields = written.fields.map(({ name, optional, type }) => ({
      name: name.text,
      optional,
      type: resolveType(type, source, checker),
    }));
    return { kind: 'object', fields };
  }
  const kind = written.name.text;
  const site = siteIn({ source }, written);
  const known = TYPE_NAMES;
  if (kind === 'enum') {
    reporter.report('missing-clause', site, 'this `enum` has no values', 'write `enum("A", "B")`');
  } else if (!known.includes(kind)) {
    reporter.unknown('unknown-name', site, 'type', kind, known, `the types are: ${known.join(', ')} and enum`);
  } else if (kind === 'list' || kind === 'map') {
    if (written.of) return { kind, of: resolveType(written.of, source, checker) };
    reporter.report(
      'type-mismatch',
      site,
      `\`${kind}\` needs the type of its items`,
      `write \`${kind}<string>\` or the like`,
    );
  } else if (written.of) reporter.report('type-mismatch', site, `\`${kind}\` has no items`, `write \`${kind}\` alone`);
  else return kind === 'object' ? { kind, fields: [] } : ({ kind } as Type);
  return ERROR;
}

/** Builds a resource's schema. Fields are added shallowest first, so that a parent's own statement decides its type. */
export function declareFields(resource: Resource, statements: Located<StatementOf<'field'>>[], checker: Checker): void {
  const { reporter } = checker;
  const placed = statements.map((located) => ({
    ...located,
    pattern: placeOf(located.statement.path, located.block)?.pattern ?? [],
  }));
  const keyed: [Type & { kind: 'list' }, Site][] = [];
  for (const { statement, block, doc, pattern } of placed.sort((a, b) => a.pattern.length - b.pattern.length)) {
    const site = siteIn(block, statement.path);
    const name = pattern.at(-1);
    if (name === undefined || name === ITEM || name === STATUS || (pattern[0] === STATUS && !isForeign(resource))) {
      reporter.report(
        'misplaced',
        site,
        'this is not a field',
        'name one below `spec`, below an item of `each`, or with a dot under `at`',
        block.at ? undefined : `${block.ruleset} at`,
      );
      continue;
    }
    const { at } = block;
    const parent = reach(resource.schema, pattern.slice(0, -1), (slip, meant) => {
      const where = at?.place.pattern.includes(slip) ? siteIn(at.in, at.written) : site;
      reporter.report('unknown-field', where, `unknown field \`${slip}\``, `did you mean \`${meant}\`?`);
    });
    if (parent?.kind === 'error') continue;
    if (parent?.kind !== 'object') {
      const message = `\`${formatPattern(pattern.slice(0, -1), block.root)}\` is not an object, so it has no fields`;
      reporter.report(
        'type-mismatch',
        site,
        message,
        'declare an object as `object`, and a list of them as `list<object>` with `each`',
      );
      continue;
    }
    const spellings = [name, ...statement.modifiers.flatMap((each) => (each.word === 'alias' ? each.name!.text : []))];
    const earlier = parent.fields.find((other) =>
      spellings.some((each) => each === other.name || each === other.alias),
    );
    const type = resolveType(statement.type, block.source, checker);
    // An earlier module may have declared fields below this object, without declaring the object itself.
    const isImplied =
      earlier?.name === name && !earlier.site && [...fieldsOf(earlier.type)].some(([, { site }]) => site);
    if (isImplied && earlier.type.kind === 'object' && type.kind === 'object') {
      type.fields.push(...earlier.type.fields);
      type.views = earlier.type.views;
      parent.fields.splice(parent.fields.indexOf(earlier), 1);
    } else if (earlier) {
      reporter.report(
        'duplicate',
        site,
        `\`${formatPattern([...pattern.slice(0, -1), earlier.name], block.root)}\` is already declared${earlier.name === name ? '' : ', and an alias clashes with it'}`,
        `remove this, or the one at ${reporter.where(earlier.site ?? resource.site)}`,
      );
      continue;
    }
    const field: Field = { name, type, optional: true, doc, site };
    for (const modifier of statement.modifiers) {
      const words = modifier.word === 'as' ? `as ${modifier.name!.text}` : modifier.word;
      const message = `\`${words}\` does not fit ${formatType(field.type)}`;
      if (!modify(field, modifier))
        reporter.report('misplaced', siteIn(block, modifier), message, adviceOnModifier(modifier));
      else if (field.encoding && !isForeign(resource))
        reporter.report(
          'misplaced',
          siteIn(block, modifier),
          `only a guarded resource has fields with \`${words}\``,
          'declare a string, and read it with `at json(…)`, `split` or `int`',
        );
      else if (modifier.word === 'key' && field.type.kind === 'list')
        keyed.push([field.type, siteIn(block, modifier.name!)]);
    }
    // A config file is written by hand, and its reader takes a list in either form.
    if (resource.bare && field.encoding?.format === 'separated') field.encoding.orList = true;
    parent.fields.push(field);
  }
  for (const [{ of, key = '' }, site] of keyed) {
    const field = fieldOf(of, key);
    const known = of.kind === 'object' ? of.fields.map(({ name }) => name) : [];
    if (of.kind === 'error') continue;
    if (!field) reporter.unknown('unknown-field', site, 'field', key, known, 'a key is a field of the list’s items');
    else if (field.optional || isStructured(field.type)) {
      reporter.report(
        'type-mismatch',
        site,
        `\`${key}\` cannot be a key`,
        'a key is a single value, declared `required`',
      );
    }
  }
}

/** Adds each view in which nothing is declared, since rules can still read it, and marks what other programs own. */
export function completeSchema({ name, schema, guarded, readOnly }: Resource, blocks: Block[]): void {
  for (const { resource, at } of blocks)
    if (resource === name && at?.written.kind === 'call') reach(schema, at.place.pattern, () => undefined);
  markForeign(schema, isForeign({ guarded, readOnly }));
}

/** Finds the declared object that this name probably misspells. Names that differ only by a digit (ipv4, ipv6) are not typos. */
function meantObject({ fields }: ObjectType, name: string): string | undefined {
  const letters = (word: string) => word.replace(/\d/g, '');
  const objects = fields.filter((field) => field.site && field.type.kind === 'object');
  return nearest(
    name,
    objects.map((field) => field.name).filter((other) => letters(other) !== letters(name)),
  );
}

/** The fields inside a misspelt `each` are lost, so errors about the items of the intended list are suppressed. */
function markMeantInvalid(parent: ObjectType, name: string): Type {
  const meant = fieldOf(
    parent,
    nearest(
      name,
      parent.fields.map((field) => field.name),
    ) ?? name,
  )?.type;
  if (meant && 'of' in meant) meant.of = ERROR;
  return ERROR;
}

/** The type at a pattern, with an object made for each step that has no statement of its own. */
function reach(
  root: Type,
  pattern: readonly string[],
  misspelt: (slip: string, meant: string) => void,
): Type | undefined {
  let type = root;
  for (const [at, name] of pattern.entries()) {
    if (type.kind === 'error') break;
    // An `each` over what is not a list reports that itself.
    if (name === ITEM) type = 'of' in type ? type.of : ERROR;
    else if (type.kind !== 'object') return undefined;
    else if (pattern[at + 1] === ITEM) type = fieldOf(type, name)?.type ?? markMeantInvalid(type, name);
    else {
      const source = sourceOfView(name);
      if (source !== undefined && !fieldOf(type, name)) {
        const view: Field = {
          name,
          source,
          type: { kind: 'object', fields: [] },
          optional: true,
          encoding: { format: 'json' },
        };
        (type.views ??= []).push(view);
      } else if (!fieldOf(type, name)) {
        const meant = meantObject(type, name);
        if (meant) misspelt(name, meant);
        type.fields.push({ name, type: meant ? ERROR : { kind: 'object', fields: [] }, optional: true });
      }
      type = fieldOf(type, name)!.type;
    }
  }
  return type;
}
