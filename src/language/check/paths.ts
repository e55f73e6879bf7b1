/** Names and paths: what each refers to, and whether it is sure to be there. */
import { adviceOnKey } from '../../../grammar/habits.js';
import { dottedName, type ExprOf, type Name, type Span } from '../../../grammar/tree.js';
import { nearest } from '../../values/spelling.js';
import { FUNCTIONS, SPECIAL_FORMS } from '../functions.js';
import type { Operation, Place } from '../program.js';
import {
  ANY,
  fieldOf,
  fieldsOf,
  formatPattern,
  formatType,
  INT,
  ITEM,
  NEVER,
  STATUS,
  STRING,
  typeAt,
  type Type,
} from '../types.js';
import { adviceOnBareName } from './advice.js';
import { referTo } from './calls.js';
import { demand, infer } from './expressions.js';
import { keyOfPattern } from './knowledge.js';
import { checkMetadata } from './objects.js';
import { lookUp, siteIn, type Block } from './blocks.js';
import { checked, faulty, literalText, quote, type Checked, type Scope } from './scope.js';

export function checkPath(expr: ExprOf<'name' | 'here' | 'member'>, scope: Scope): Checked {
  if (expr.kind === 'here') return here(expr, scope);
  const dotted = dottedName(expr);
  const root = dotted?.split('.')[0];
  if (expr.kind === 'name') return local(expr.name, expr, scope) ?? unknownName(expr.name, expr, scope);
  const { qualified } = scope.checker.outline;
  const named = dotted && root && !isBound(root, scope) && qualified.get(dotted);
  if (named) return referTo(named, [], expr, scope);
  if (dotted && root && !isBound(root, scope) && !namedIn(root, scope)) {
    if (dotted === `facts.${expr.name.text}`) return fact(expr.name, expr, scope);
    if (dotted === `images.${expr.name.text}`) return image(expr.name, expr, scope);
    const reachesFurther = dotted.split('.').some((_, at, words) => qualified.has(words.slice(0, at).join('.')));
    if (!reachesFurther && !['facts', 'images', 'metadata'].includes(root) && !isStatus(root, scope))
      return unknownName(dotted, expr, scope);
  }
  return member(infer(expr.of, scope), expr.name, expr, scope);
}

const cursorOf = (name: string, block: Block) =>
  lookUp(block, ({ each }) => (each && (each.item.text === name || each.key?.text === name) ? each : undefined));

/** A `let` or `def` that needs no qualifier: the block's own, or one from a mixin that its ruleset includes. */
export const namedIn = (name: string, { block, checker }: Scope) =>
  lookUp(block, ({ names }) => names.get(name)) ??
  checker.outline.qualified.get(name.includes('.') ? name : `${block.prefix}.${name}`);

const isBound = (name: string, scope: Scope) =>
  name === scope.block.root || scope.variables.has(name) || Boolean(cursorOf(name, scope.block));

const isStatus = (name: string, { checker, block }: Scope) => name === 'status' && checker.typeAt(block, [STATUS]);

function local(name: string, span: Span, scope: Scope): Checked | undefined {
  const bound = scope.variables.get(name);
  if (bound) return checked(scope, span, bound.term, bound.type, bound.key, bound);
  if (name === scope.block.root) return atPlace({ pattern: [] }, span, scope);
  if (name === 'null') return checked(scope, span, { op: 'value' }, NEVER, 'null', { optional: true });
  const each = cursorOf(name, scope.block);
  if (each?.item.text === name) return atPlace(each.place, span, scope);
  if (each) {
    const list = scope.checker.typeAt(scope.block, each.place.pattern.slice(0, -1));
    return checked(
      scope,
      span,
      { op: 'cursorKey', cursor: each.place.cursor! },
      list?.kind === 'map' ? STRING : INT,
      `key(${keyOfPattern(each.place.pattern)})`,
    );
  }
  const named = namedIn(name, scope);
  if (named) return referTo(named, [], span, scope);
  if (isStatus(name, scope))
    return member(atPlace({ pattern: [] }, span, scope), { ...span, text: STATUS }, span, scope);
  return name === 'metadata' ? checkMetadata(span, scope) : undefined;
}

function unknownName(name: string, span: Span, scope: Scope): Checked {
  const { reporter, outline } = scope.checker;
  const known = [scope.block.root, ...scope.variables.keys(), ...outline.qualified.keys()];
  lookUp(scope.block, ({ names, each }) => void known.push(...names.keys(), ...(each ? [each.item.text] : [])));
  const [root = name] = name.split('.');
  const { text, name: file, origin } = reporter.sources[scope.source]!;
  // The rest of a key with a dash, which is reported at its start.
  if (/\.\w[\w-]*[-/]$/.test(text.slice(Math.max(0, span.start - 100), span.start)) && reporter.errors > 0)
    return faulty(scope, span);
  const at = scope.block.at && scope.checker.typeAt(scope.block, scope.block.at.place.pattern);
  const nearRoot = nearest(root, [...known, 'facts', 'images', 'true', 'false', 'null']);
  let advice = `a field starts with \`${scope.block.root}\` or a dot, and a fact with \`facts\``;
  if (nearRoot && nearRoot !== root) advice = `did you mean \`${nearRoot}${name.slice(root.length)}\`?`;
  advice = adviceOnBareName(root, scope) ?? advice;
  if (text.slice(0, span.start).endsWith('-- ')) advice = 'a comment starts with `#`';
  if (at && fieldOf(at, root)) advice = `did you mean \`.${name}\`?`;
  const { includedAt } = scope;
  const isOthers = includedAt && reporter.sources[includedAt[0]]!.origin !== origin;
  if (includedAt && (isOthers || !(nearRoot ?? nearest(name, known) ?? (at && fieldOf(at, root))))) {
    const help = `add \`$with: { ${root}: … }\` beside this \`$include\``;
    reporter.report(
      'unknown-name',
      includedAt,
      `${file} uses \`${root}\`, which is not given`,
      help,
      `${includedAt.join()} ${root}`,
    );
  } else reporter.unknown('unknown-name', siteIn(scope, span), 'name', name, known, advice);
  return faulty(scope, span);
}

function here(span: Span, scope: Scope): Checked {
  const { at } = scope.block;
  if (at) return atPlace(at.place, span, scope);
  scope.checker.reporter.report(
    'misplaced',
    siteIn(scope, span),
    'a path starts with a dot, but the ruleset has no `at`',
    'start it with `spec`, or add `at PATH` to the ruleset',
    `${scope.block.ruleset} at`,
  );
  return faulty(scope, span);
}

/** A place that an `at` or an `each` named. If it is no field, that was reported where it was written. */
function atPlace({ pattern, cursor }: Place, span: Span, scope: Scope): Checked {
  const { block, checker, world } = scope;
  if (!block.resource) {
    checker.reporter.report(
      'misplaced',
      siteIn(scope, span),
      'this ruleset is for no resource, so it has no fields',
      'add `for RESOURCE` after its name',
      `${block.ruleset} for`,
    );
    return faulty(scope, span);
  }
  const start = pattern.slice(0, pattern.lastIndexOf(ITEM) + 1);
  const type = checker.typeAt(block, start);
  if (!type || !checker.typeAt(block, pattern)) return faulty(scope, span);
  // A new list item has no counterpart in the applied record.
  const more = { origin: { pattern: start, world }, optional: start.length > 0 && world === 'previous' };
  let value = checked(
    scope,
    span,
    { op: 'field', place: { pattern: start, cursor } },
    type,
    keyOfPattern(start, world),
    more,
  );
  for (const text of pattern.slice(start.length)) value = step(value, { ...span, text }, span, scope);
  return value;
}

/** Reports the fact if it is not declared. */
export function factNamed(name: Name, scope: Scope) {
  const { facts, reporter } = scope.checker;
  const advice = `declare it: \`fact ${name.text}: TYPE\``;
  if (!facts.has(name.text))
    reporter.unknown('unknown-fact', siteIn(scope, name), 'fact', name.text, [...facts.keys()], advice);
  return facts.get(name.text);
}

function fact(name: Name, span: Span, scope: Scope): Checked {
  const found = factNamed(name, scope);
  if (!found) return faulty(scope, span);
  const optional = !found.hasFallback && found.type.kind !== 'list';
  return checked(scope, span, { op: 'fact', name: name.text }, found.type, `facts.${name.text}`, { optional });
}

function image(name: Name, span: Span, scope: Scope): Checked {
  const { reporter } = scope.checker;
  const known = scope.checker.imagesOf(scope.block);
  const site = siteIn(scope, name);
  if (!scope.inTemplate)
    reporter.report('misplaced', site, 'only templates can read `images`', 'a verdict must not depend on an image');
  else if (!known.has(name.text))
    reporter.unknown('unknown-image', site, 'image', name.text, [...known], `declare it: \`image ${name.text} = "…"\``);
  else return checked(scope, span, { op: 'image', name: name.text }, STRING, `images.${name.text}`);
  return faulty(scope, span);
}

/** A step that is written in brackets: a field, or the item of a list that has this key. */
function step(of: Checked, name: Name, span: Span, scope: Scope): Checked {
  const { type, term } = of;
  if (type.kind !== 'list' || type.key === undefined) return member(of, name, span, scope);
  const text = (value: string) => checked(scope, name, { op: 'value', value }, STRING, '').term;
  let operation: Operation = { op: 'call', name: 'itemByKey', args: [term, text(type.key), text(name.text)] };
  if (term.op === 'field') {
    const { pattern, cursor, keyed } = term.place;
    operation = {
      op: 'field',
      place: { pattern: [...pattern, name.text], cursor, keyed: { ...keyed, [pattern.length]: type.key } },
    };
  }
  return checked(scope, span, operation, type.of, `${of.key}.${name.text}`, {
    optional: true,
    ifPresent: of.ifPresent,
  });
}

function member(of: Checked, name: Name, span: Span, scope: Scope): Checked {
  const { type } = of;
  if (type.kind === 'error') return faulty(scope, span);
  const key = `${of.key}.${name.text}`;
  const index = checked(scope, name, { op: 'value', value: name.text }, STRING, '').term;
  if (type.kind === 'map' || type.kind === 'any') {
    const item = type.kind === 'map' ? type.of : ANY;
    return checked(scope, span, { op: 'index', of: of.term, index }, item, key, {
      optional: item.kind !== 'list',
      ifPresent: of.ifPresent,
    });
  }
  const field = fieldOf(type, name.text);
  if (!field) return unknownField(of, name, span, scope);

  const origin = of.origin && { ...of.origin, pattern: [...of.origin.pattern, name.text] };
  const optional =
    field.type.kind !== 'list' &&
    (of.optional || field.optional) &&
    !(origin && scope.checker.isFilled(origin, key, scope));
  const operation =
    of.term.op === 'field'
      ? ({ op: 'field', place: { ...of.term.place, pattern: [...of.term.place.pattern, name.text] } } as const)
      : ({ op: 'index', of: of.term, index } as const);
  return checked(scope, span, operation, field.type, key, { optional, origin, ifPresent: of.ifPresent });
}

function unknownField({ type, origin }: Checked, name: Name, span: Span, scope: Scope): Checked {
  const known = type.kind === 'object' ? type.fields.map((field) => field.name) : [];
  const schema = origin && scope.checker.typeAt(scope.block, []);
  const elsewhere = schema && [...fieldsOf(schema)].find(([, field]) => field.name === name.text)?.[0];
  let advice =
    known.length > 0
      ? `declare it with \`field\`, or use one of: ${known.join(', ')}`
      : `${formatType(type)} has no fields`;
  if (type.kind === 'object' && known.length === 0) advice = 'declare it with `field PATH: TYPE`';
  if (type.kind === 'list') advice = 'a list has no fields; use `count(…)`, or a loop such as `all(item in list: …)`';
  if (type.kind === 'string')
    advice = 'a string has no fields; write a key that holds dots as `["a.b"]`, and a function as `name(value)`';
  if (known.length === 0 && [...Object.keys(FUNCTIONS), ...SPECIAL_FORMS].includes(name.text) && type.kind !== 'list')
    advice = `${formatType(type)} has no fields; use the value itself, or the function \`${name.text}(value)\``;
  if (name.text === 'Values') advice = 'leave out `.Values`: a field starts with `spec` or a dot';
  if (elsewhere && type.kind !== 'list' && typeAt(schema, elsewhere))
    advice = `did you mean \`${formatPattern(elsewhere, scope.block.root)}\`?`;
  const ofKey = adviceOnKey(scope.checker.reporter.sources[scope.source]!.text, name.end);
  scope.checker.reporter.unknown(
    'unknown-field',
    siteIn(scope, name),
    'field',
    name.text,
    ofKey ? [] : known,
    ofKey ?? advice,
    scope.block.ruleset,
  );
  return faulty(scope, span);
}

export function checkIndex(expr: ExprOf<'index'>, scope: Scope): Checked {
  const of = infer(expr.of, scope);
  const text = literalText(expr.index);
  if (text !== undefined && (of.type.kind !== 'list' || of.type.key !== undefined))
    return step(of, { start: expr.index.start, end: expr.index.end, text }, expr, scope);
  const { type } = of;
  if (type.kind === 'error') return faulty(scope, expr);
  if (!('of' in type) && type.kind !== 'any') {
    const message = `\`${quote(scope, expr.of)}\` is ${formatType(type)}, which has no items`;
    scope.checker.reporter.report('type-mismatch', siteIn(scope, expr.of), message, 'only a list or a map takes `[…]`');
    return faulty(scope, expr);
  }
  const index = demand(expr.index, scope, type.kind === 'any' ? undefined : type.kind === 'list' ? INT : STRING);
  const item: Type = 'of' in type ? type.of : ANY;
  const origin = of.origin && { ...of.origin, pattern: [...of.origin.pattern, ITEM] };
  const more = { optional: item.kind !== 'list', origin, ifPresent: of.ifPresent };
  return checked(scope, expr, { op: 'index', of: of.term, index: index.term }, item, `${of.key}[${index.key}]`, more);
}
