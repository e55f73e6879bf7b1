/** When a `require`, `freeze` or `guard` refuses a config, and in what words. */
import { parentOf } from '../engine/prepared.js';
import { conditionsIn, type Check, type Enclosure, type Place, type Policy, type Term } from '../language/program.js';
import { ITEM, typeAt, type Pattern } from '../language/types.js';
import { ABSENT, FALSE, known, TRUE, unknown, type Expression, type Known } from './cel.js';
import { and, either, equal, not } from './logic.js';
import { same } from './same.js';
import { collectPresent, isPresent, itemAt, some, visitingMap, whole, type Shape, type ItemVisitor } from './shapes.js';
import { concatenate, condition, itemIn, text, valueAt, type CelScope } from './terms.js';

export type Judged = Check | Policy;

/** Whether a rule depends on what runs today. */
export const compares = ({ kind, reads }: Judged): boolean => reads.history || (kind !== 'require' && kind !== 'warn');

export const fieldsRead = ({ reads, place, kind }: Judged): Pattern[] =>
  [...reads.fields.map((read) => read.place), ...(kind === 'require' ? [] : [place])].map(({ pattern }) => pattern);

const inRecord = (scope: CelScope): CelScope => ({ ...scope, world: scope.now.previous! });
const loopsOf = (within: Enclosure[]) => within.filter((step) => 'each' in step);

/** Runs `leaf` in the innermost `each`, and gathers its results on the way out. */
function walk(
  scope: CelScope,
  [step, ...inner]: Extract<Enclosure, { each: Place }>[],
  gather: (items: Shape, visit: ItemVisitor) => Expression,
  leaf: (scope: CelScope) => Expression,
): Expression {
  if (!step) return leaf(scope);
  const list = step.each;
  const visit: ItemVisitor = (item, key) =>
    walk({ ...scope, cursors: { ...scope.cursors, [step.cursor]: { list, key, item } } }, inner, gather, leaf);
  const items = valueAt(scope, list);
  return typeAt(scope.schema, list.pattern)?.kind === 'map'
    ? gather(...visitingMap(items, visit))
    : gather(items, visit);
}

/** Stops at the first that is known to be false, as the engine does: the later ones may count on it. */
function allHold(tests: (() => Expression)[]): Expression {
  const results: Expression[] = [];
  for (const test of tests) {
    const result = test();
    if (result.is === 'known' && !result.value) return FALSE;
    results.push(result);
  }
  return and(...results);
}

const holding = (terms: Term[], scope: CelScope) => terms.map((term) => () => condition(term, scope));

const fails = (rule: Judged, scope: CelScope) =>
  allHold([
    ...holding(conditionsIn(rule.within), scope),
    () => (rule.condition ? not(condition(rule.condition, scope)) : TRUE),
  ]);

const isOldItem = ({ within }: Judged, scope: CelScope) =>
  and(...loopsOf(within).map(({ cursor }) => isPresent(itemIn(inRecord(scope), cursor))));

const isUnchanged = (place: Place, scope: CelScope) =>
  same(valueAt(scope, place), valueAt(inRecord(scope), place), typeAt(scope.schema, place.pattern));

function isThere(place: Place, scope: CelScope): Expression {
  return isPresent(valueAt(scope, place), typeAt(scope.schema, place.pattern)?.kind);
}

/** Whether the engine may excuse this `require`, because the applied record fails it too. */
function isExcusable(rule: Judged, scope: CelScope): boolean {
  const { previous } = scope.now;
  if (rule.kind !== 'require' || !previous || rule.reads.history || rule.reads.facts.length > 0) return false;
  const record = { ...scope, now: previous, world: previous };
  const failed = walk(record, loopsOf(rule.within), some, (inner) => fails(rule, inner));
  return failed.is !== 'known' || Boolean(failed.value);
}

function isExcused(rule: Judged, scope: CelScope): Expression {
  const unchanged = rule.reads.fields.map(({ place, how }) => {
    if (how === 'items') return TRUE;
    return how === 'has' ? equal(isThere(place, scope), isThere(place, inRecord(scope))) : isUnchanged(place, scope);
  });
  return and(...unchanged, isOldItem(rule, scope), fails(rule, inRecord(scope)));
}

function isUnsafe(rule: Judged, scope: CelScope): Expression {
  const record = inRecord(scope);
  const shared = rule.within.flatMap((step) => ('when' in step && !step.own ? [step.when] : []));
  const parent = parentOf(rule.place, scope.schema);
  return allHold([
    () => isOldItem(rule, scope),
    ...holding(shared, record),
    () => isThere(parent, record),
    () => isThere(parent, scope),
    () => not(isUnchanged(rule.place, scope)),
    () => fails(rule, scope),
  ]);
}

function refusesHere(rule: Judged, outer: CelScope): (scope: CelScope) => Expression {
  if (rule.kind !== 'require' && rule.kind !== 'warn') return (scope) => isUnsafe(rule, scope);
  const excusable = isExcusable(rule, outer);
  return (scope) => and(fails(rule, scope), excusable ? not(isExcused(rule, scope)) : TRUE);
}

export function refuses(rule: Judged, scope: CelScope): Expression {
  return walk(scope, loopsOf(rule.within), some, refusesHere(rule, scope));
}

/** The rule's id and its own words. `say` compiles one piece of a sentence; what CEL cannot say becomes an ellipsis. */
function sentence(rule: Judged, say: (part: Term) => Expression): Expression {
  const pieces = (term: Term) => (term.op === 'text' ? term.parts : [term]).map(say);
  const words = (term: Term) => pieces(term).map((piece) => (piece.is === 'unknown' ? known('…') : piece));
  const name = rule.place.pattern.findLast((key) => key !== ITEM) ?? 'spec';
  const help = rule.help ? pieces(rule.help) : [];
  const canHelp =
    help.length > 0 && help.every((piece) => piece.is !== 'unknown' && !('gaps' in piece && piece.gaps.size));
  return concatenate([
    known(`${rule.id}: `),
    ...(rule.message ? words(rule.message) : [known(`${name} cannot change on a running cluster`)]),
    ...(rule.because ? [known(': '), ...words(rule.because)] : []),
    ...(canHelp ? [known('; '), ...help] : []),
  ]);
}

/** The message for the first item that the rule refuses. */
export function wording(rule: Judged, scope: CelScope): Expression {
  const loops = loopsOf(rule.within);
  const say = (inner: CelScope) => sentence(rule, (part) => text(part, inner));
  if (loops.length === 0) return say(scope);
  const test = refusesHere(rule, scope);
  const first = (items: Shape, visit: ItemVisitor) => whole(itemAt(collectPresent(items, visit), known(0)));
  return walk(scope, loops, first, (inner) => either(test(inner), say(inner), ABSENT));
}

/** The message with no value in it, for when the API server cannot work one out. */
export function plainWording(rule: Judged): string {
  const said = sentence(rule, (part) =>
    part.op === 'value' && typeof part.value === 'string' ? known(part.value) : unknown('it is a value'),
  );
  return (said as Known).value as string;
}
