/** Checks a `route` statement: its condition, its steps and their waits. */
import type { Action, Expr, StatementOf } from '../../../grammar/tree.js';
import type { Place, Route, RouteStep, Rule, Term, Wait, Waiting } from '../program.js';
import { BOOL, STRING } from '../types.js';
import { conform, demand, infer } from './expressions.js';
import { siteIn } from './blocks.js';
import { factNamed } from './paths.js';
import { knowing, type Checked, type Scope } from './scope.js';

/** Resolves the field that a step writes, or reports why it cannot be written. */
type Written = (path: Expr) => (Checked & { place: Place }) | undefined;

export function checkRoute(statement: StatementOf<'route'>, outer: Scope, written: Written): Omit<Route, keyof Rule> {
  const condition = demand(statement.condition, outer, BOOL);
  const scope = knowing(outer, condition.ifTrue);
  for (const { kind, start } of statement.before.filter(({ kind }) => kind !== 'wait' && kind !== 'expect')) {
    const site = siteIn(scope, { start, end: start + kind.length });
    scope.checker.reporter.report('misplaced', site, `\`${kind}\` belongs to a step`, 'move it below a `step`');
  }
  return {
    condition: condition.term,
    before: waitingIn(statement.before, scope),
    steps: statement.steps.map(({ title, actions }) => ({
      title: demand(title, scope, STRING).term,
      sets: actions.flatMap((action) => editOf(action, scope, written)),
      drain: actions.some(({ kind }) => kind === 'drain'),
      ...waitingIn(actions, scope),
    })),
  };
}

function editOf(action: Action, scope: Scope, written: Written): RouteStep['sets'] {
  if (action.kind !== 'set' && action.kind !== 'unset') return [];
  const target = written(action.path);
  const value: Term =
    action.kind === 'set'
      ? conform(infer(action.value, scope, target?.type), action.value, scope, target?.type, true).term
      : { op: 'value', site: siteIn(scope, action), type: 'never' };
  return target ? [{ pattern: target.place.pattern, value }] : [];
}

function waitingIn(actions: Action[], scope: Scope): Waiting {
  return {
    waits: actions.flatMap((action) => (action.kind === 'wait' ? [waitOf(action, scope)] : [])),
    expects: actions.flatMap((action) =>
      action.kind === 'expect'
        ? [{ name: action.name.text, value: demand(action.value, scope, factNamed(action.name, scope)?.type).term }]
        : [],
    ),
  };
}

function waitOf({ value, when, until }: Action & { kind: 'wait' }, outer: Scope): Wait {
  const applies = when && demand(when, outer, BOOL);
  const scope = knowing(outer, applies?.ifTrue ?? []);
  return {
    text: demand(value, scope, STRING).term,
    when: applies?.term,
    until: until && {
      condition: demand(until.condition, scope, BOOL).term,
      deadline: demand(until.deadline, scope, { kind: 'duration' }).term,
    },
  };
}
