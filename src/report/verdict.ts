/** A judgement as `check` gives it: the verdict, and each finding at its place in the user's files. */
import countBy from 'lodash/countBy.js';
import sortBy from 'lodash/sortBy.js';
import { headline } from '../engine/decision.js';
import type { Rules } from '../engine/rules.js';
import { getPath, parsePath, type Path } from '../values/json.js';
import { type Annotation, type Note } from './annotation.js';
import type { Config } from '../input/configs.js';
import { isVisible, maskedSpec } from '../change/free-text.js';
import { nameOf, specPathOf } from '../engine/resources.js';
import { findEntry, quoteLine, spanOf, type LineSpan } from '../input/positions.js';
import {
  belowSpec,
  errorsOf,
  outcomeOf,
  ownerOf,
  type Judgement,
  type Part,
  type PartFinding,
} from '../change/judge.js';
import type { Paint } from './snippet.js';
import { describeCause, MOST_LISTED } from './summary.js';
import { locationOf, plural, printable, showValue } from '../values/display.js';

interface Location extends Partial<LineSpan> {
  file: string;
  /** Whether the field itself is written there, and not only something above it. */
  exact: boolean;
  /** The line, as far as it may be shown. */
  quote?: () => string;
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
  // A bare file has no `spec` of its own, so its text cannot be searched for the path.
  const isWritten = layer.resource.bare ? getPath(layer.value, path) !== undefined : deepest === path.length;
  return { ...placeIn(layer, path, markKey), exact: isWritten };
}

/** The lines of a kustomization's build are in no file, so it points at a source, or at the kustomization as a whole. */
function placeIn(layer: Config, field: Path, markKey: boolean): Omit<Location, 'exact'> {
  const written = layer.writtenAt ? layer.writtenAt(field) : { document: layer, path: field };
  if (!written) return { file: layer.file };
  const { document, path } = written;
  const quote = () => quoteLine(document, path, markKey, (each, text) => isVisible(layer.resource, each, text));
  return { file: document.file, ...spanOf(document, path, markKey), quote: path === field ? quote : undefined };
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
  const { file, line, column, endColumn, quote } = locateFinding(judgement, finding);
  const notes: [string, string | undefined][] = [
    ['cluster', judgement.cluster],
    ['why', reason],
    ['help', help],
    ['rule', locationOf(source)],
  ];
  return {
    ...{ severity, code, message: headline(finding), file, line, column, endColumn, text: quote?.() },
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
    [findings.filter(({ severity, standing }) => severity === 'warning' && !standing).length, 'warning'],
    [findings.filter(({ standing }) => standing).length, 'standing finding'],
    [judgement.steps?.length ?? 0, 'step'],
  ];
  const tally = counts.filter(([count]) => count > 0).map(([count, noun]) => plural(count, noun));
  const which = named || judgement.cluster ? ` (${titleOf(rules, judgement)})` : '';
  const word = errors.length > 0 ? paint('error', verdict) : paint('good', outcomeOf(judgement));
  return `${word}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}${which}`;
}

export function titleOf(rules: Rules, judgement: Judgement): string {
  const { cluster, target } = judgement;
  const { resource, metadata } = target;
  const name =
    resource.guarded &&
    !resource.singleton &&
    [metadata.namespace, metadata.name].filter((part) => typeof part === 'string').join('/');
  const [kind, files] = [`${nameOf(rules, resource)}${name ? ` ${name}` : ''}`, filesOf(judgement)];
  return printable(
    cluster === undefined || files.includes(cluster) ? `${kind}, from ${files.join(', ')}` : `${kind}, of ${cluster}`,
  );
}

/** Up to this many findings or configs are all shown. */
const MOST_SHOWN = 50;
const SEE_ALL = '; --format json lists them all';

/** Of many findings, the first few of each rule, and a line that counts the rest of it. */
export function someFindings(judgement: Judgement): { shown: PartFinding[]; rest: string[] } {
  const findings = findingsOf(judgement);
  if (findings.length <= MOST_SHOWN) return { shown: findings, rest: [] };
  const counts = new Map<string, number>();
  const shown = findings.filter(({ severity, rule }) => {
    const label = `${severity}[${rule}]`;
    return counts.set(label, (counts.get(label) ?? 0) + 1).get(label)! <= MOST_LISTED;
  });
  const cut = [...counts].filter(([, count]) => count > MOST_LISTED);
  return { shown, rest: cut.map(([label, count]) => `and ${count - MOST_LISTED} more of ${label}${SEE_ALL}`) };
}

/** One line for each finding, in the form that editors follow, and its help below. */
export function listFindings(judgement: Judgement, paint: Paint): string[] {
  const { shown, rest } = someFindings(judgement);
  const lines = shown.flatMap((finding) => {
    const { severity, rule, path, message, help, change, value, previous, standing, causes = [] } = finding;
    const values = change ? `, from ${showValue(previous)} to ${showValue(value)}` : '';
    const where = printable(locationOf(locateFinding(judgement, finding)));
    return [
      `${where}: ${paint(severity, `${severity}[${rule}]`)}: ${standing ? '(standing) ' : ''}${printable(message)}`,
      printable(`  field: ${path}${values}`),
      ...causes.map((cause) => printable(`  cause: ${describeCause(cause)}`)),
      ...(help ? [printable(`  help:  ${help}`)] : []),
    ];
  });
  const steps = judgement.steps?.map(({ title }, at) => printable(`  step ${at + 1}: ${title}`)) ?? [];
  const gate = judgement.gate === undefined ? [] : [printable(`  the operator first waits for ${judgement.gate}`)];
  return [...steps, ...gate, ...lines, ...rest];
}

/** The verdicts with their findings. Of many configs, only the first that have findings are listed, and all are counted. */
export function drawVerdicts(
  rules: Rules,
  judgements: readonly Judgement[],
  paint: Paint,
  named = judgements.length > 1,
): string {
  const { shown, rest } = someJudgements(judgements);
  const blocks = shown.map((each) => [verdictLine(rules, each, paint, named), ...listFindings(each, paint)].join('\n'));
  return [...blocks, ...rest].join('\n\n');
}

/** `judged 4 objects: ConfigMap cilium-config, IPPool (3)`. */
function scopeLine(rules: Rules, judgements: readonly Judgement[]): string {
  const kinds = Object.entries(countBy(judgements, ({ target }) => nameOf(rules, target.resource)));
  const clusters = new Set(judgements.map(({ cluster }) => cluster)).size;
  const where = clusters > 1 ? ` in ${clusters} clusters` : '';
  const names = kinds.map(([name, count]) => (count > 1 ? `${name} (${count})` : name)).join(', ');
  return `judged ${plural(judgements.length, 'object')}${where}: ${names}`;
}

/** `check`'s report. A guarded object with no finding is only counted, since a cluster has many. */
export function drawCheck(rules: Rules, judgements: readonly Judgement[], paint: Paint, isPartial: boolean): string {
  const [only, second] = judgements;
  if (!only) return '';
  if (!second && only.decision.findings.length > 0) return drawVerdicts(rules, judgements, paint);
  const listed = judgements.filter(({ target, decision }) => !target.resource.guarded || decision.findings.length > 0);
  const overall = isPartial ? paint('warning', 'partly judged') : paint('good', 'accepted');
  const verdicts = drawVerdicts(rules, listed, paint, second !== undefined) || overall;
  return `${verdicts}\n${verdicts.includes('\n') ? '\n' : ''}${scopeLine(rules, judgements)}`;
}

export function someJudgements(judgements: readonly Judgement[]): { shown: readonly Judgement[]; rest: string[] } {
  if (judgements.length <= MOST_SHOWN) return { shown: judgements, rest: [] };
  const remarked = judgements.filter(({ decision }) => decision.findings.length > 0);
  const ranked = sortBy(remarked, (each) => RANKS[findingsOf(each)[0]!.severity]);
  const { accepted = 0, rejected = 0 } = countBy(judgements, ({ decision }) => decision.verdict);
  const hidden = remarked.length - MOST_SHOWN;
  const more = hidden > 0 ? `; the findings of ${hidden} are not shown${SEE_ALL}` : '';
  return {
    shown: ranked.slice(0, MOST_SHOWN),
    rest: [`${plural(judgements.length, 'config')}: ${rejected} rejected, ${accepted} accepted${more}`],
  };
}

/** The decision, with each finding's place in the user's files. */
export function decisionJson(judgement: Judgement): Record<string, unknown> & { findings: object[] } {
  const { verdict, findings, expressed, resource, origins, needs } = judgement.decision;
  const placed = findings.map((finding) => {
    const { file, line, column, endColumn } = locateFinding(judgement, finding);
    return { ...finding, causes: finding.causes?.map(describeCause), location: { file, line, column, endColumn } };
  });
  return {
    verdict,
    outcome: outcomeOf(judgement),
    steps: judgement.steps?.map(({ title }) => title),
    gate: judgement.gate,
    findings: placed,
    expressed: judgement.showSecrets ? expressed : maskedSpec(judgement.target.resource, expressed),
    resource,
    cluster: judgement.cluster,
    files: filesOf(judgement),
    origins,
    needs,
  };
}
