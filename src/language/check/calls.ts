/** Calls: of the special forms, of built-in functions, and of the author's own `let` and `def`. */
import clamp from 'lodash/clamp.js';
import { RE2JS } from 're2js';
import { LOOPS, type Expr, type ExprOf, type Span } from '../../../grammar/tree.js';
import { isTextKind } from '../../values/scalars.js';
import { FUNCTIONS, OBJECT_FORMS, SPECIAL_FORMS, type Signature } from '../functions.js';
import { LIMITS } from '../limits.js';
import { termsIn } from '../subterms.js';
import { adviceOnName } from '../synonyms.js';
import { assignable, BOOL, ERROR, formatType, isStructured, isText, type Type } from '../types.js';
import { adviceOnText, conform, demand, infer, textLiteral } from './expressions.js';
import { APPLIED, inWorld, isFaulty, present } from './knowledge.js';
import { OBJECT_CALLS, unlessGuarded } from './objects.js';
import { siteIn, type Declared } from './blocks.js';
import { namedIn } from './paths.js';
import { checked, faulty, literalText, type Checked, type Scope } from './scope.js';

export function checkCall(expr: ExprOf<'call'>, scope: Scope): Checked {
  const { callee, args } = expr;
  const name = callee.text;
  const special = SPECIAL_FORMS.find((form) => form === name);
  if (special) return takes(1, args, name, expr, scope) ? FORMS[special](args[0]!, expr, scope) : faulty(scope, expr);
  const named = namedIn(name, scope);
  if (named?.kind === 'def') return referTo(named, args, expr, scope);
  const form = OBJECT_FORMS.find((each) => each === name);
  if (form) {
    const { least, most = least, check } = OBJECT_CALLS[form];
    return takes(clamp(args.length, least, most), args, name, expr, scope)
      ? check(args, expr, scope)
      : faulty(scope, expr);
  }
  if (Object.hasOwn(FUNCTIONS, name)) return builtIn(name as keyof typeof FUNCTIONS, expr, scope);

  const { reporter, outline } = scope.checker;
  const site = siteIn(scope, callee);
  if ((LOOPS as readonly string[]).includes(name)) {
    reporter.report('syntax', site, `\`${name}\` is a loop`, `write \`${name}(item in list: …)\``);
  } else {
    const defs = outline.functions.map((id) => id.replace(`${scope.block.prefix}.`, ''));
    reporter.unknown(
      'unknown-function',
      site,
      'function',
      name,
      [...SPECIAL_FORMS, ...OBJECT_FORMS, ...Object.keys(FUNCTIONS), ...defs],
      adviceOn(name),
    );
  }
  return faulty(scope, expr);
}

function adviceOn(name: string): string {
  const method = name.split('.').at(-1)!;
  const loop = method === 'exists' && method !== name ? 'any' : LOOPS.find((each) => each === method);
  if (loop) return `write \`${loop}(item in list: …)\`: values have no methods`;
  if (Object.hasOwn(FUNCTIONS, method)) return `write \`${method}(value, …)\`: values have no methods`;
  const meant = method !== name && adviceOnName(method, Object.keys(FUNCTIONS));
  return meant
    ? `values have no methods; ${meant}`
    : 'docs/language.md lists the functions, and `def` defines your own';
}

function takes(count: number, args: Expr[], name: string, span: Span, scope: Scope): boolean {
  if (args.length === count) return true;
  const message = `\`${name}\` takes ${count} argument${count === 1 ? '' : 's'}, not ${args.length}`;
  scope.checker.reporter.report('type-mismatch', siteIn(scope, span), message, `give it ${count}`);
  return false;
}

export function misplaced(span: Span, scope: Scope, message: string, advice: string): Checked {
  scope.checker.reporter.report('misplaced', siteIn(scope, span), message, advice);
  return faulty(scope, span);
}

const noPast = (span: Span, scope: Scope) =>
  misplaced(
    span,
    scope,
    'the applied record has no past of its own',
    'move this out of the enclosing `previous` or `given`',
  );

/** A variable has no earlier value, so `previous` or `changed` on it would silently find no change. */
function readsOnlyVariables({ term }: Checked): boolean {
  const operations = new Set(termsIn(term).map(({ op }) => op));
  return (
    operations.has('variable') &&
    !(['field', 'definition', 'metadata', 'others', 'claims', 'link'] as const).some((op) => operations.has(op))
  );
}

const variableHasNoPast = (span: Span, scope: Scope) =>
  misplaced(
    span,
    scope,
    'a loop variable or a parameter has no applied value',
    'name the field itself, with `each` if it is in a list',
  );

function warnIfQuoted(arg: Expr, scope: Scope): void {
  if (literalText(arg) === undefined) return;
  scope.checker.reporter.report(
    'no-effect',
    siteIn(scope, arg),
    'this is a text, and not a field',
    'write the path without quotes',
  );
}

const FORMS: Record<(typeof SPECIAL_FORMS)[number], (arg: Expr, span: Span, scope: Scope) => Checked> = {
  has(arg, span, scope) {
    warnIfQuoted(arg, scope);
    const of = infer(arg, scope);
    const key = present(of.key);
    // `has(given(path))` asks only whether the field is there, and the term says so to whoever lists its reads.
    if (of.term.op !== 'given')
      return checked(scope, span, { op: 'has', of: of.term }, BOOL, key, { ifTrue: of.ifPresent });
    const inner = checked(scope, span, { op: 'has', of: of.term.of }, BOOL, key).term;
    return checked(scope, span, { op: 'given', of: inner }, BOOL, key, { ifTrue: of.ifPresent });
  },
  previous(arg, span, scope) {
    warnIfQuoted(arg, scope);
    if (scope.world !== 'now') return noPast(span, scope);
    const of = infer(arg, { ...scope, world: 'previous' });
    if (readsOnlyVariables(of)) return variableHasNoPast(arg, scope);
    const applied = scope.known.has(APPLIED);
    const more = { ...of, optional: of.optional || !applied, ifPresent: [...of.ifPresent, APPLIED] };
    return checked(scope, span, { op: 'previous', of: of.term }, of.type, of.key, more);
  },
  changed(arg, span, scope) {
    warnIfQuoted(arg, scope);
    if (scope.world !== 'now') return noPast(span, scope);
    const of = infer(arg, scope);
    if (readsOnlyVariables(of)) return variableHasNoPast(arg, scope);
    const key = `changed(${of.key})`;
    return checked(scope, span, { op: 'changed', of: of.term, by: comparedBy(of.type) }, BOOL, key, {
      ifTrue: [key, APPLIED],
    });
  },
  given(arg, span, scope) {
    if (scope.world !== 'now') return noPast(span, scope);
    const of = infer(arg, { ...scope, world: 'given' });
    if (of.type.kind === 'error') return of;
    if (of.term.op !== 'field')
      return misplaced(arg, scope, '`given` takes the path of a field', 'apply it to each field that you need');
    return checked(scope, span, { op: 'given', of: of.term }, of.type, of.key, of);
  },
  fresh(arg, span, scope) {
    const of = infer(arg, scope);
    if (of.type.kind === 'error') return of;
    if (of.term.op === 'fact' && scope.checker.facts.get(of.term.name)?.assumed) {
      return checked(scope, span, { ...of.term, fresh: true }, of.type, `fresh(${of.key})`);
    }
    return misplaced(
      arg,
      scope,
      '`fresh` takes a fact that is measured',
      'give it a fact that is declared with `assume`',
    );
  },
};

export const comparedBy = (type: Type): Type | undefined => (isStructured(type) ? type : undefined);

/** Other languages give these names to functions on other types. */
function adviceOnArgument(name: string, first: Type): string | undefined {
  const hasItems = 'of' in first;
  if (['size', 'length'].includes(name) && hasItems) return 'count items with `count(…)`';
  if (['size', 'count'].includes(name) && isText(first)) return 'measure a text with `length(…)`';
  if (['contains', 'includes'].includes(name) && hasItems) return 'write `ITEM in LIST`';
  return name === 'contains' && first.kind === 'string' ? 'for texts, write `includes(TEXT, PART)`' : undefined;
}

function builtIn(name: keyof typeof FUNCTIONS, expr: ExprOf<'call'>, scope: Scope): Checked {
  const signatures: Signature[] = FUNCTIONS[name];
  if (!takes(signatures[0]!.parameters.length, expr.args, name, expr, scope)) return faulty(scope, expr);
  const text = literalText(expr.args[0]!);
  if (isTextKind(name) && text !== undefined) return textLiteral(name, text, expr.args[0]!, scope);

  // Converting an absent value gives an absent value, so the argument needs no `has`.
  const lenient =
    name === 'list' ||
    name === 'selects' ||
    signatures.some(
      ({ optional, parameters }) => optional && parameters.length === 1 && parameters[0]!.kind !== 'list',
    );
  // Once an argument fits no signature, the later literals are not read as addresses, which would hide that cause.
  let fits = true;
  const args = expr.args.map((arg, at) => {
    const wanted = signatures.map(({ parameters }) => parameters[at]!);
    const bareAddress = literalText(arg)?.includes('/') === false;
    const hint =
      (literalText(arg)?.includes('-') && wanted.find(({ kind }) => kind === 'iprange')) ||
      (bareAddress && name !== 'int' && wanted.find(({ kind }) => kind === 'ip')) ||
      (name === 'int' || name === 'iprange' ? undefined : wanted[0]);
    const isHelpful = fits && !(hint?.kind === 'list' && hint.of.kind === 'any');
    const value = infer(arg, scope, isHelpful ? hint : undefined);
    fits &&= wanted.some((type) => assignable(value.type, type));
    return conform(value, arg, scope, undefined, lenient || !fits);
  });
  if (args.some(({ type }) => type.kind === 'error')) return faulty(scope, expr);
  const signatureFor = (given: Checked[]) =>
    signatures.find(({ parameters }) => parameters.every((type, at) => assignable(given[at]!.type, type)));
  const signature = signatureFor(args);
  if (!signature) {
    const forms = signatures.map(({ parameters }) => `${name}(${parameters.map(formatType).join(', ')})`);
    const message = `\`${name}\` does not take ${args.map(({ type }) => formatType(type)).join(' and ')}`;
    const advice = signatureFor([...args].reverse())
      ? `swap the arguments: it is ${forms.join(' or ')}`
      : (adviceOnArgument(name, args[0]!.type) ??
        args.map((arg, at) => adviceOnText(arg, signatures[0]!.parameters[at]!)).find(Boolean) ??
        `it is ${forms.join(' or ')}`);
    scope.checker.reporter.report('type-mismatch', siteIn(scope, expr), message, advice);
    return faulty(scope, expr);
  }
  if (name === 'matches' || name === 'find') checkPattern(expr.args[1]!, scope);
  const [{ type: from }] = args as [Checked];
  if (isTextKind(name) && from.kind !== 'any' && !isText(from)) {
    const message = `this is always absent, since \`${name}\` reads a text and is given ${formatType(from)}`;
    const advice = 'give it a text; to count from an address, write `address + 1`';
    scope.checker.reporter.report('no-effect', siteIn(scope, expr), message, advice);
  }

  const { returns } = signature;
  const type = typeof returns === 'function' ? (returns(args.map((arg) => arg.type)) ?? ERROR) : returns;
  // An absent selector selects everything.
  const optional =
    type.kind !== 'list' && name !== 'selects' && (Boolean(signature.optional) || args.some((arg) => arg.optional));
  const terms = args.map(({ term }) => term);
  const operation = name === 'int' && !signature.optional ? 'rank' : (signature.becomes ?? name);
  return checked(
    scope,
    expr,
    { op: 'call', name: operation, args: terms },
    type,
    `${name}(${args.map(({ key }) => key).join()})`,
    { optional },
  );
}

function checkPattern(expr: Expr, scope: Scope): void {
  const { reporter } = scope.checker;
  const site = siteIn(scope, expr);
  const text = literalText(expr);
  if (text === undefined)
    return reporter.report('misplaced', site, 'a pattern must be written out', 'put it here, in single quotes');
  if (text.length > LIMITS.pattern)
    return reporter.report(
      'limit',
      site,
      `this pattern is longer than ${LIMITS.pattern} characters`,
      'split it into several',
    );
  try {
    RE2JS.compile(text);
  } catch (error) {
    reporter.report(
      'bad-literal',
      site,
      (error as Error).message,
      'patterns use RE2’s syntax, which has no back-references and no look-around',
    );
  }
}

/** A use of a `let`, or a call of a `def`. */
export function referTo(named: Declared, written: Expr[], span: Span, scope: Scope): Checked {
  const { checker, world } = scope;
  const defined = checker.define(named, siteIn(scope, span));
  if (!defined || !takes(defined.parameters.length, written, named.id, span, scope)) return faulty(scope, span);
  const { index, value, conditions } = defined;
  if (named.block.resource !== scope.block.resource && defined.readsFields) {
    return misplaced(
      span,
      scope,
      `\`${named.id}\` reads the fields of ${named.block.resource}`,
      'pass it between resources with `supply` and a fact',
    );
  }
  const refused = defined.readsObjects && unlessGuarded('others', span, scope);
  if (refused) return refused;
  const args = defined.parameters.map(({ type, optional }, at) =>
    optional
      ? conform(infer(written[at]!, scope, type), written[at]!, scope, type, true)
      : demand(written[at]!, scope, type),
  );
  const operation = { op: 'definition', index, args: args.map(({ term }) => term) } as const;
  // Outside its ruleset's `when`, a `let` or `def` has no value.
  const applies = conditions.every((claim) => scope.known.has(inWorld(claim, world)) || isFaulty(claim));
  if (named.kind === 'def' || !applies) {
    const key = `${named.id}(${args.map((arg) => arg.key).join()})@${world}`;
    return checked(scope, span, operation, value.type, key, { optional: value.optional || !applies });
  }
  const move = (claims: readonly string[]) => claims.map((claim) => inWorld(claim, world));
  const origin =
    value.origin &&
    (world === 'now' ? value.origin : value.origin.world === 'now' ? { ...value.origin, world } : undefined);
  const more = {
    optional: value.optional,
    origin,
    ifTrue: move(value.ifTrue),
    ifFalse: move(value.ifFalse),
    ifPresent: move(value.ifPresent),
  };
  return checked(scope, span, operation, value.type, inWorld(value.key, world), more);
}
