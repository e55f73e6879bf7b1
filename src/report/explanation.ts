/** A judgement as `explain` gives it: each finding with its values, the test that failed, and the way back. */
import groupBy from 'lodash/groupBy.js';
import type { Rules } from '../engine/rules.js';
import { getPath } from '../values/json.js';
import { accountOf, changesOf } from './account.js';
import { type Annotation, type Note } from './annotation.js';
import { equal } from '../values/edits.js';
import { visibleAt } from '../change/free-text.js';
import { belowSpec, errorsOf, type Judgement, type PartFinding } from '../change/judge.js';
import { originNow, valueBefore } from './origins.js';
import { partsOf, wordsOf } from './parts.js';
import { WAIVE_ANNOTATION } from '../change/waivers.js';
import { rulesNamed } from '../change/standing.js';
import { findPlan } from '../change/route-plan.js';
import { drawNotes, drawSnippet, painter } from './snippet.js';
import { plural, printable, showValue } from '../values/display.js';
import { trace, type Visit } from './trace.js';
import { findUndo, type Undo } from '../change/undo.js';
import { annotate, decisionJson, locateFinding, someFindings, verdictLine } from './verdict.js';

export interface Style {
  colour?: boolean;
  /** Whether the verdict says which config it is about. */
  named?: boolean;
}

const indexes = new WeakMap<Visit[], Record<string, Visit[]>>();

function visitsAt(visits: Visit[], finding: PartFinding): Visit[] {
  if (!indexes.has(visits))
    indexes.set(
      visits,
      groupBy(visits, ({ resource, rule, path }) => `${resource.name} ${rule.id} ${path}`),
    );
  return indexes.get(visits)![`${finding.resource} ${finding.rule} ${finding.path}`] ?? [];
}

/** The condition that a finding failed, and the values of its parts. */
function testOf(
  rules: Rules,
  visits: Visit[],
  finding: PartFinding,
): { condition: string; parts: string[] } | undefined {
  const visit = visitsAt(visits, finding).find(
    ({ rule, outcome }) =>
      outcome.status === 'waiting' ||
      (['failed', 'excused'].includes(outcome.status) && 'below' in rule === Boolean(finding.change)),
  );
  const condition = visit && 'condition' in visit.rule ? visit.rule.condition : undefined;
  if (!visit || !condition || finding.severity === 'note') return undefined;
  return { condition: wordsOf(rules, condition), parts: partsOf(rules, condition, visit.frame) };
}

export function explainFinding(rules: Rules, judgement: Judgement, visits: Visit[], finding: PartFinding): Annotation {
  const { target, decision } = judgement;
  const { value, previous, change, path, severity } = finding;
  const annotation = annotate(judgement, finding);
  const named = (name: string) => annotation.notes.filter(([each]) => each === name);
  const field = finding.resource === target.resource.name ? belowSpec(target.resource, finding) : undefined;
  const moved = field && severity !== 'note' && (change || (previous !== undefined && !equal(value, previous)));
  const before = moved ? valueBefore(rules, judgement, field, previous) : undefined;

  // The current value is printed separately, unless the underlined text already shows it.
  const { exact } = locateFinding(judgement, finding);
  const isPlain = exact && typeof value !== 'object' && !Object.hasOwn(decision.origins, path);
  const isKnown =
    field && 'value' in finding && equal(visibleAt(target.resource, field, getPath(decision.expressed, field)), value);
  const hasValues = severity !== 'note' && !isPlain && isKnown && (moved || (value !== undefined && !exact));
  const values: Note[] = hasValues ? [['now', `${showValue(value)} (${originNow(judgement, field)})`]] : [];
  if (hasValues && before) values.push(['was', before]);
  const test = testOf(rules, visits, finding);
  return {
    ...annotation,
    ...(!exact && severity === 'note' && { text: undefined }),
    label: before && !hasValues ? `was ${before}` : undefined,
    notes: [
      ...(exact ? [] : [['field', path] satisfies Note]),
      ...values,
      ...named('why'),
      ...(test ? [['needs', test.condition] satisfies Note] : []),
      ...(test?.parts.length ? [['but', ...test.parts] satisfies Note] : []),
      ...named('help'),
      ...named('rule'),
    ],
  };
}

function undoNotes({ commands, cautions }: Undo, errors: number): Note[] {
  const scope = errors > 1 ? [`this also undoes the ${errors > 2 ? 'errors' : 'error'} below`] : [];
  const remarks = [...scope, ...cautions];
  return [['undo', ...commands.map(({ command }) => command)], ...remarks.map((text): Note => ['note', text])];
}

export function explain(rules: Rules, judgement: Judgement, { colour, named = false }: Style = {}): string {
  const paint = painter(colour);
  const visits = trace(rules, judgement);
  const undo = findUndo(rules, judgement);
  const errors = errorsOf(judgement.decision);
  const { shown, rest } = someFindings(judgement);
  const blocks = shown.map((finding) => {
    const annotation = explainFinding(rules, judgement, visits, finding);
    if (undo && finding === errors[0]) annotation.notes.push(...undoNotes(undo, errors.length));
    else if (undo && finding.severity === 'error') annotation.notes.push(['undo', 'with the patch above']);
    return drawSnippet(annotation, { colour });
  });

  const account = errors.length === 0 ? drawNotes(accountOf(rules, judgement), '  ', paint) : [];
  const plan = errors.some(({ change }) => change) ? findPlan(rules, judgement) : undefined;
  const route = plan?.status === 'found' && `There is a safe route in ${plural(plan.steps.length, 'step')}`;
  return [
    [verdictLine(rules, judgement, paint, named), ...account].join('\n'),
    ...blocks,
    ...rest,
    ...(route ? [`${route}: run \`netrule plan\` with the same arguments.`] : []),
  ].join('\n\n');
}

const refusalsIn = (judgements: readonly Judgement[]) =>
  judgements.flatMap(({ target: { resource }, decision }) =>
    errorsOf(decision).flatMap((finding) => (finding.change ? { resource, finding } : [])),
  );

/** A guarded object has no record to delete, so a waiver is the only way past its rules. */
export function waiverAdvice(judgements: readonly Judgement[]): string | undefined {
  const waivable = refusalsIn(judgements).filter(
    ({ resource, finding }) =>
      resource.guarded && !rulesNamed(resource, finding).some((rule) => 'unwaivable' in rule && rule.unwaivable),
  );
  const ids = printable([...new Set(waivable.map(({ finding }) => finding.rule))].join(','));
  return ids ? `To make the change anyway, annotate the object with ${WAIVE_ANNOTATION}=${ids}.` : undefined;
}

/** Said once, however many changes were refused. */
export function forcingAdvice(judgements: readonly Judgement[]): string | undefined {
  const records = refusalsIn(judgements).flatMap(({ resource }) => resource.record ?? []);
  if (records.length === 0) return undefined;
  const names = printable([...new Set(records)].join(' or '));
  return [
    `To force a change, delete the ConfigMap ${names} in the operator's namespace.`,
    'That skips every check on changes once, and can take the network down until each node has been rebooted or rebuilt.',
  ].join('\n');
}

export function explanationJson(rules: Rules, judgement: Judgement): object {
  const visits = trace(rules, judgement);
  const decision = decisionJson(judgement);
  const findings = judgement.decision.findings.map((finding, at) => ({
    ...decision.findings[at],
    ...testOf(rules, visits, finding),
  }));
  const undo = findUndo(rules, judgement)?.commands;
  return { ...decision, findings, changes: changesOf(rules, judgement), undo };
}
