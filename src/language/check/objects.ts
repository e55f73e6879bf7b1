/** What the rules of a guarded resource can read beyond its fields: its metadata, its siblings, and other kinds. */
import { dottedName, type Expr, type Span } from '../../../grammar/tree.js';
import type { OBJECT_FORMS } from '../functions.js';
import type { Resource, Term } from '../program.js';
import { termsIn } from '../subterms.js';
import { readsOf } from '../reads.js';
import {
  ANY,
  BOOL,
  fieldOf,
  formatType,
  isAddresses,
  isStructured,
  isText,
  listOf,
  STATUS,
  STRING,
  type Field,
  type Type,
} from '../types.js';
import { misplaced } from './calls.js';
import { conform, infer } from './expressions.js';
import { checkInclusions } from './inclusions.js';
import { siteIn } from './blocks.js';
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
  const { guarded, readOnly } = scope.checker.resources.get(resource ?? '') ?? {};
  // For a shared definition, this is checked where the definition is used.
  const isShared = resource === undefined && word !== 'metadata' && word !== 'conflict';
  if (guarded || isShared || (word === 'metadata' ? readOnly : scope.inDetails && word !== 'conflict'))
    return undefined;
  const message = `only the rules of a guarded resource can read \`${word}\``;
  return misplaced(span, scope, message, 'use it in a ruleset for a resource that has `guarded: true`');
}

export const checkMetadata = (span: Span, scope: Scope): Checked =>
  unlessGuarded('metadata', span, scope) ??
  checked(scope, span, { op: 'metadata' }, METADATA, `metadata@${scope.world}`);

/** Whether a term reads only its own object. Only such a term can be evaluated for each other object of the kind. */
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

function resourceNamed(arg: Expr, scope: Scope): Resource | undefined {
  const { resources, reporter } = scope.checker;
  const name = dottedName(arg) ?? quote(scope, arg);
  if (resources.has(name)) return resources.get(name);
  const known = [...resources.keys()];
  reporter.unknown(
    'unknown-name',
    siteIn(scope, arg),
    'resource',
    name,
    known,
    `the resources are: ${known.join(', ')}`,
  );
  return undefined;
}

function objectType({ root = 'spec', schema }: Resource): Type {
  const status = fieldOf(schema, STATUS);
  return record(
    field('metadata', METADATA),
    field(root, schema),
    ...(status ? [field('status', status.type, true)] : []),
  );
}

type Form = (args: Expr[], span: Span, scope: Scope) => Checked;

const keyOf = (name: string, parts: string[], { world }: Scope) => `${name}(${parts.join()})@${world}`;

const ofResource =
  (op: 'others' | 'listed'): Form =>
  ([arg], span, scope) => {
    const resource = resourceNamed(arg!, scope);
    if (!resource) return faulty(scope, span);
    const type = op === 'others' ? listOf(objectType(resource)) : BOOL;
    return checked(scope, span, { op, resource: resource.name }, type, keyOf(op, [resource.name], scope));
  };

const optional = (arg: Expr, scope: Scope, type?: Type) => conform(infer(arg, scope, type), arg, scope, type, true);

const link =
  (by: 'name' | 'labels'): Form =>
  ([arg, target, namespace], span, scope) => {
    const resource = resourceNamed(arg!, scope);
    const args = [optional(target!, scope, by === 'name' ? STRING : undefined)];
    if (namespace) args.push(optional(namespace, scope, STRING));
    if (!resource) return faulty(scope, span);
    const { name, kind } = resource;
    const operation = {
      op: 'link',
      resource: name,
      kind,
      byName: by === 'name',
      args: args.map(({ term }) => term),
    } as const;
    const type = by === 'name' ? objectType(resource) : listOf(objectType(resource));
    const key = keyOf(by, [name, ...args.map((each) => each.key)], scope);
    return checked(scope, span, operation, type, key, { optional: by === 'name' });
  };

const broken: Form = ([arg], span, scope) => {
  const { term, type, key } = infer(arg!, scope);
  if (term.op === 'link')
    return checked(scope, span, { op: 'broken', of: term }, STRING, `broken(${key})`, { optional: true });
  if (type.kind === 'error') return faulty(scope, span);
  return misplaced(arg!, scope, '`broken` takes a link', 'write `named(…)` or `selected(…)` here');
};

/** Whether the values are addresses or texts, the two that can be claimed. Anything else is reported. */
export function claimedKind({ type }: Checked, span: Span, scope: Scope): 'addresses' | 'texts' | undefined {
  const item = type.kind === 'list' ? type.of : type;
  if (isText(item)) return isAddresses(item) ? 'addresses' : 'texts';
  const [message, advice] = [
    `${formatType(type)} cannot be claimed`,
    'give an address, a range or a string, or a list of them',
  ];
  if (item.kind !== 'error') scope.checker.reporter.report('type-mismatch', siteIn(scope, span), message, advice);
  return undefined;
}

const claims =
  (kind: 'addresses' | 'texts'): Form =>
  ([word, arg], span, scope) => {
    if (word!.kind !== 'name') return misplaced(word!, scope, 'a role is one word', 'write it as its `claim` does');
    const addresses = kind === 'addresses';
    const wanted = arg && infer(arg, scope);
    const given = wanted ? claimedKind(wanted, arg, scope) : kind;
    if (!given) return faulty(scope, span);
    if (given !== kind)
      return misplaced(
        arg!,
        scope,
        `these are not ${kind}`,
        'look up addresses with `claims`, and texts with `claimants`',
      );
    const operation = {
      op: 'claims',
      role: word!.name,
      addresses,
      args: wanted ? [wanted.term] : ([] as Term[]),
    } as const;
    const type = record(
      field('value', addresses ? { kind: 'iprange' } : STRING),
      ...['owner', 'kind', 'name'].map((name) => field(name, STRING)),
      field('namespace', STRING, true),
      field('sibling', BOOL),
      field('details', { kind: 'map', of: ANY }),
    );
    return checked(scope, span, operation, listOf(type), keyOf(kind, [word!.name, wanted?.key ?? ''], scope));
  };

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

const guardedOnly =
  (word: string, form: Form): Form =>
  (args, span, scope) =>
    unlessGuarded(word, span, scope) ?? form(args, span, scope);

/** Each form, and how many arguments it takes. */
export const OBJECT_CALLS: Record<(typeof OBJECT_FORMS)[number], { least: number; most?: number; check: Form }> = {
  others: { least: 1, check: guardedOnly('others', ofResource('others')) },
  listed: { least: 1, check: guardedOnly('listed', ofResource('listed')) },
  conflict: { least: 1, check: guardedOnly('conflict', ([arg], span, scope) => conflict(arg!, span, scope)) },
  claims: { least: 1, most: 2, check: guardedOnly('claims', claims('addresses')) },
  claimants: { least: 1, most: 2, check: guardedOnly('claimants', claims('texts')) },
  named: { least: 2, most: 3, check: guardedOnly('named', link('name')) },
  selected: { least: 2, most: 3, check: guardedOnly('selected', link('labels')) },
  broken: { least: 1, check: broken },
  inclusions: { least: 1, check: ([arg], span, scope) => checkInclusions(arg!, span, scope) },
};
