/** `check` for a pull request: what changes for each cluster's network, and what to do. Users' text stands only in code. */
import groupBy from 'lodash/groupBy.js';
import sortBy from 'lodash/sortBy.js';
import { HIDDEN, visibleSpec } from '../change/free-text.js';
import { outcomeOf, restored, type Judgement } from '../change/judge.js';
import type { Unjudged } from '../change/unjudged.js';
import { nameOf } from '../engine/resources.js';
import { specOf, type Rules } from '../engine/rules.js';
import type { Skipped } from '../input/units.js';
import { locationOf, plural, printable } from '../values/display.js';
import { editsBetween } from '../values/edits.js';
import { parsePath, type Json } from '../values/json.js';
import { changedFields, describeChangedField } from './changed-fields.js';
import { listSkipped } from './skipped.js';
import { filesOf, findingsOf, locateFinding } from './verdict.js';

export interface ClusterResult {
  name?: string;
  judgements: Judgement[];
  /** Why it could not be judged. */
  failure?: string;
}

interface Results {
  rules: Rules;
  clusters: readonly ClusterResult[];
  unjudged: readonly Unjudged[];
  skipped: readonly Skipped[];
}

type Remark = Omit<Unjudged, 'cluster' | 'severity'> & { severity: string };

/** From the worst. */
const VERDICTS = ['not judged', 'rejected', 'held', 'partly judged', 'staged', 'accepted'] as const;

/** GitHub takes a comment of at most 65,536 characters. */
const ROOM = 60_000;
const MOST_ITEMS = 8;
const LONGEST_TEXT = 600;

const ticksAround = (text: string, least: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

export function code(text: string): string {
  const short = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  const ticks = ticksAround(short, 1);
  const gap = ticks.length > 1 ? ' ' : '';
  return `${ticks}${gap}${printable(short)}${gap}${ticks}`;
}

export const block = (text: string): string => `${ticksAround(text, 3)}text\n${text}\n${ticksAround(text, 3)}`;

const some = (items: string[]) =>
  items.length > MOST_ITEMS ? [...items.slice(0, MOST_ITEMS), `and ${items.length - MOST_ITEMS} more`] : items;

const bullets = (items: string[]) =>
  some(items)
    .map((item) => `- ${item}`)
    .join('\n');

/** A field that no rule declares is named too, without its value. */
function changeOf(rules: Rules, judgement: Judgement, isCompared: boolean): string[] {
  const { target, applied, decision, removed } = judgement;
  const { resource, metadata } = target;
  const name = resource.singleton === undefined && typeof metadata.name === 'string' ? ` ${metadata.name}` : '';
  const title = code(`${nameOf(rules, resource)}${name}`);
  if (removed || !applied) return isCompared ? [`${title} is ${removed ? 'removed' : 'added'}`] : [];
  const [before, after] = applied.object
    ? [specOf(resource, applied.object.value) as Json, target.spec]
    : [restored(rules, judgement)?.expressed, decision.expressed];
  const fields = changedFields(resource, visibleSpec(resource, before), visibleSpec(resource, after)).filter(
    ({ path }) => !path.includes(HIDDEN),
  );
  const shown = new Set(fields.map(({ path }) => parsePath(path)[1]));
  const others = editsBetween(before, after).flatMap(({ path: [key] }) =>
    key === undefined || shown.has(key) ? [] : key,
  );
  const described = [
    ...fields.map((field) => describeChangedField(field).replace(/^spec\.?/, '')),
    ...[...new Set(others)].map((key) => `${key} changed`),
  ].map(code);
  return described.length > 0 ? [`${title}: ${some(described).join(', ')}`] : [];
}

function describe({ severity, code: rule, message, help, ...place }: Remark): string {
  const lines = [
    `**${severity}** at ${code(locationOf(place))} (${code(rule)})`,
    code(message),
    help && `What to do: ${code(help)}`,
  ];
  return lines.filter(Boolean).join('\\\n  ');
}

function summarize(rules: Rules, { name, judgements }: ClusterResult, unjudged: readonly Unjudged[]) {
  const findings = judgements.flatMap((each) => findingsOf(each).map((finding) => ({ each, finding })));
  const fresh = findings.filter(({ finding }) => finding.severity !== 'note' && !finding.standing);
  const remarks = sortBy(
    [
      ...fresh.map(({ each, finding }): Remark => {
        const { file, line } = locateFinding(each, finding);
        return { ...finding, code: finding.rule, file, line };
      }),
      ...unjudged,
    ],
    ({ severity }) => severity !== 'error',
  );
  const isCompared = judgements.some(({ applied }) => applied);
  const changes = judgements.flatMap((each) => changeOf(rules, each, isCompared));
  const outcomes: string[] = [
    ...judgements.map((each) => outcomeOf(each).replace('refused', 'rejected')),
    ...unjudged.map(({ severity }) => (severity === 'error' ? 'not judged' : 'partly judged')),
  ];
  const verdict = VERDICTS.find((each) => outcomes.includes(each)) ?? 'accepted';
  const files = [...new Set(judgements.flatMap(filesOf))].slice(0, 3).join(', ');
  const standing = findings.filter(({ finding }) => finding.standing).length;
  const parts = [
    `#### ${(name ?? files) ? code(name ?? files) : 'Other files'}: ${verdict}`,
    bullets(changes),
    !isCompared && judgements.length > 0 && 'It has no earlier version, so it was judged as a new cluster.',
    remarks.length > 0 && `Findings:\n\n${bullets(remarks.map(describe))}`,
    standing > 0 && `The earlier version has ${plural(standing, 'other finding')} too, which this change may ignore.`,
  ];
  return {
    verdict,
    isQuiet: isCompared && changes.length + remarks.length === 0,
    text: parts.filter(Boolean).join('\n\n'),
  };
}

export function toMarkdown({ rules, clusters, unjudged, skipped }: Results): string {
  const byCluster = groupBy(unjudged, ({ cluster }) => `/${cluster ?? ''}`);
  const names = new Set(clusters.map(({ name }) => `/${name ?? ''}`));
  const others = Object.keys(byCluster).filter((key) => !names.has(key));
  const summaries = [...clusters, ...others.map((key) => ({ name: key.slice(1) || undefined, judgements: [] }))]
    .map((cluster) => summarize(rules, cluster, byCluster[`/${cluster.name ?? ''}`] ?? []))
    .filter(({ isQuiet }) => !isQuiet);
  if (summaries.length === 0) return 'netrule: nothing changes for the network.';

  const sorted = sortBy(summaries, ({ verdict }) => VERDICTS.indexOf(verdict));
  const tally = Object.entries(groupBy(sorted, ({ verdict }) => verdict)).map(
    ([verdict, { length }]) => `${length} ${verdict}`,
  );
  const parts = [`### netrule: ${tally.join(', ')}`];
  const ending =
    skipped.length > 0
      ? [`<details><summary>Not judged</summary>\n\n${block(some(listSkipped(skipped)).join('\n'))}\n\n</details>`]
      : [];
  let room = ROOM - ending.join().length;
  const fitting = sorted.filter(({ text }) => (room -= text.length) > 0);
  const rest = sorted.length - fitting.length;
  if (rest > 0) ending.unshift(`There is no room for ${plural(rest, 'more cluster')}; \`--format json\` has them.`);
  return [...parts, ...fitting.map(({ text }) => text), ...ending].join('\n\n');
}
