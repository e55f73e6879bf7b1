/** A judgement as `check` gives it: the verdict, and each finding at its place in the user's files. */
import { headline } from '../engine/decision.js';
import type { Rules } from '../engine/rules.js';
import { parsePath, type Path } from '../values/json.js';
import { type Annotation, type Note } from './annotation.js';
import { spanIn } from '../input/configs.js';
import { nameOf, specPathOf } from '../engine/resources.js';
import { findEntry, type LineSpan } from '../input/positions.js';
import { belowSpec, errorsOf, ownerOf, type Judgement, type Part, type PartFinding } from '../change/judge.js';
import type { Paint } from './snippet.js';
import { locationOf, plural, printable, showValue } from '../values/display.js';

interface Location extends Partial<LineSpan> {
  file: string;
  /** Whether the field itself is written there, and not only something above it. */
  exact: boolean;
}

const ABOUT_THE_KEY = /^(schema\.(spelling|unknownField|alias|fragment)|input\.misplaced)$/;

export const filesOf = ({ target, sources }: Judgement): string[] => [
  ...new Set([target, ...sources].flatMap(({ layers }) => layers.map(({ file }) => file))),
];

/** Where a path, from the top of an object, is written. The last layer that has most of it wins. */
function locate(judgement: Judgement, { layers }: Part, path: Path, markKey = false): Location {
  const depths = layers.map((layer) => findEntry(layer, path).depth);
  const deepest = Math.max(...depths);
  const layer = layers[depths.lastIndexOf(deepest)];
  if (!layer) return { file: filesOf(judgement)[0]!, exact: false };
  return { file: layer.file, ...spanIn(layer, path, markKey), exact: deepest === path.length };
}

/** Where a field of the merged config is written. */
export function locateField(judgement: Judgement, field: Path, markKey = false): Location {
  const { part, path } = ownerOf(judgement, field);
  return locate(judgement, part, [...specPathOf(part.resource), ...path], markKey);
}

export function locateFinding(judgement: Judgement, finding: PartFinding): Location {
  const { target, sources } = judgement;
  const part = sources.find(({ resource }) => resource.name === finding.resource) ?? target;
  const field = part === target && finding.rule !== 'input.overridden' && belowSpec(target.resource, finding);
  const markKey = ABOUT_THE_KEY.test(finding.rule);
  return field ? locateField(judgement, field, markKey) : locate(judgement, part, parsePath(finding.path), markKey);
}

export function annotate(judgement: Judgement, finding: PartFinding): Annotation {
  const { severity, rule: code, reason, help, source, change, previous } = finding;
  const { file, line, column, endColumn, text } = locateFinding(judgement, finding);
  const notes: [string, string | undefined][] = [
    ['why', reason],
    ['help', help],
    ['rule', locationOf(source)],
  ];
  return {
    ...{ severity, code, message: headline(finding), file, line, column, endColumn, text },
    label: change ? `was ${showValue(previous)}` : undefined,
    notes: notes.filter((note): note is [string, string] => note[1] !== undefined) satisfies Note[],
  };
}

const RANKS = { error: 0, warning: 1, note: 2 };

export const findingsOf = ({ decision }: Judgement): PartFinding[] =>
  decision.findings.toSorted((a, b) => RANKS[a.severity] - RANKS[b.severity]);

/** `rejected: 1 unsafe change, 2 warnings`. Among several configs, it also says which. */
export function verdictLine(rules: Rules, judgement: Judgement, paint: Paint, named: boolean): string {
  const { verdict, findings } = judgement.decision;
  const errors = errorsOf({ findings });
  const unsafe = errors.filter(({ change }) => change).length;
  const counts: [number, string][] = [
    [unsafe, 'unsafe change'],
    [errors.length - unsafe, 'error'],
    [findings.filter(({ severity }) => severity === 'warning').length, 'warning'],
  ];
  const tally = counts.filter(([count]) => count > 0).map(([count, noun]) => plural(count, noun));
  const which = named ? ` (${titleOf(rules, judgement)})` : '';
  return `${paint(errors.length > 0 ? 'error' : 'good', verdict)}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}${which}`;
}

export const titleOf = (rules: Rules, judgement: Judgement): string =>
  printable(`${nameOf(rules, judgement.target.resource)}, from ${filesOf(judgement).join(', ')}`);

/** One line for each finding, in the form that editors follow, and its help below. */
export function listFindings(judgement: Judgement, paint: Paint): string[] {
  return findingsOf(judgement).flatMap((finding) => {
    const { severity, rule, path, message, help, change, value, previous } = finding;
    const values = change ? `, from ${showValue(previous)} to ${showValue(value)}` : '';
    const where = printable(locationOf(locateFinding(judgement, finding)));
    return [
      `${where}: ${paint(severity, `${severity}[${rule}]`)}: ${printable(message)}`,
      printable(`  field: ${path}${values}`),
      ...(help ? [printable(`  help:  ${help}`)] : []),
    ];
  });
}

/** The decision, with each finding's place in the user's files. */
export function decisionJson(judgement: Judgement): Record<string, unknown> & { findings: object[] } {
  const { verdict, findings, expressed, resource, origins, needs } = judgement.decision;
  const placed = findings.map((finding) => {
    const { file, line, column, endColumn } = locateFinding(judgement, finding);
    return { ...finding, location: { file, line, column, endColumn } };
  });
  return { verdict, findings: placed, expressed, resource, files: filesOf(judgement), origins, needs };
}
