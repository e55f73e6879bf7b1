/** What the rules of a guarded resource can read beyond its fields: its metadata, its siblings, and other kinds. */
import { dottedName, type Expr, type Span } from '../../../grammar/tree.js';
import type { OBJECT_FORMS } from '../functions.js';
import { termsIn, type Term } from '../program.js';
import { readsOf } from '../reads.js';
import { formatType, isAddresses, isStructured, listOf, STRING, type Field, type Type } from '../types.js';
import { misplaced } from './calls.js';
import { infer } from './expressions.js';
import { checkInclusions } from './inclusions.js';
import { siteIn } from './outline.js';
import { checked, faulty, quote, type Checked, type Scope } from './scope.js';

const field = (name: string, type: Type, optional = false): Field => ({ name, type, optional });
const record = (...fields: Field[]): Type => ({ kind: 'object', fields });
const TEXTS: Type = { kind: 'map', of: STRING };
const METADATA = record(
  field('name', STRING),
  field('namespace', STRING, true),
  field('labels', TEXTS),
  field('annotations', TEXTS),
);

export function unlessGuarded(word: string, span: Span, scope: Scope): Checked | undefined {
  const { resource } = scope.block;
  // A shared definition is checked for this where it is used.
  if (resource === undefined ? word === 'others' : scope.checker.resources.get(resource)?.guarded) return undefined;
  const message = `only the rules of a guarded resource can read \`${word}\``;
  return misplaced(span, scope, message, 'use it in a ruleset for a resource that has `guarded: true`');
}

export const checkMetadata = (span: Span, scope: Scope): Checked =>
  unlessGuarded('metadata', span, scope) ??
  checked(scope, span, { op: 'metadata' }, METADATA, `metadata@${scope.world}`);

/** Whether a term has a value for an object by itself, as it must to be worked out for each sibling. */
function isOfOneObject(term: Term, { checker }: Scope): boolean {
  const { history, facts, objects, fields } = readsOf(checker.definitions, [term]);
  const terms = termsIn(term);
  const bound = terms.flatMap((each) => (each.op === 'loop' ? [each.loop.item, each.loop.key] : []));
  const isFree = (each: Term) => each.op === 'cursorKey' || (each.op === 'variable' && !bound.includes(each.slot));
  return (
    !history &&
    !objects &&
    facts.length === 0 &&
    fields.every(({ place }) => place.cursor === undefined) &&
    !terms.some(isFree)
  );
}

function others(arg: Expr, span: Span, scope: Scope): Checked {
  const { resources, reporter } = scope.checker;
  const name = dottedName(arg) ?? quote(scope, arg);
  const resource = resources.get(name);
  if (!resource?.guarded) {
    const known = [...resources.values()].filter(({ guarded }) => guarded).map((each) => each.name);
    reporter.unknown(
      'unknown-name',
      siteIn(scope, arg),
      'guarded resource',
      name,
      known,
      `the guarded resources are: ${known.join(', ')}`,
    );
    return faulty(scope, span);
  }
  const type = listOf(record(field('metadata', METADATA), field(resource.root ?? 'spec', resource.schema)));
  return checked(scope, span, { op: 'others', resource: name }, type, `others(${name})@${scope.world}`);
}

function conflict(arg: Expr, span: Span, scope: Scope): Checked {
  const of = infer(arg, scope);
  const item = of.type.kind === 'list' ? of.type.of : of.type;
  if (item.kind === 'error') return faulty(scope, span);
  if (isStructured(item)) {
    const message = `\`conflict\` does not take ${formatType(of.type)}`;
    scope.checker.reporter.report(
      'type-mismatch',
      siteIn(scope, arg),
      message,
      'give it a single value, or a list of them',
    );
    return faulty(scope, span);
  }
  if (!isOfOneObject(of.term, scope))
    return misplaced(
      arg,
      scope,
      '`conflict` works this out for every sibling, so it can read only fields and `metadata`',
      'give it the whole list in place of an item, and no facts or earlier values',
    );
  const type = record(field('name', STRING), field('value', item), field('own', item));
  const operation = {
    op: 'conflict',
    resource: scope.block.resource!,
    of: of.term,
    addresses: isAddresses(item),
  } as const;
  return checked(scope, span, operation, type, `conflict(${of.key})`, { optional: true });
}

export const OBJECT_CALLS: Record<(typeof OBJECT_FORMS)[number], (arg: Expr, span: Span, scope: Scope) => Checked> = {
  others: (arg, span, scope) => unlessGuarded('others', span, scope) ?? others(arg, span, scope),
  conflict: (arg, span, scope) => unlessGuarded('conflict', span, scope) ?? conflict(arg, span, scope),
  inclusions: checkInclusions,
};
