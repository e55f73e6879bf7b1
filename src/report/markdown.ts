/** `check` for a pull request: a row for each cluster, and the findings below. Users' text stands only in code. */
import sortBy from 'lodash/sortBy.js';
import type { Judgement } from '../change/judge.js';
import type { Rules } from '../engine/rules.js';
import type { Skipped } from '../input/paths.js';
import { plural, printable } from '../values/display.js';
import { parsePath } from '../values/json.js';
import { changesOf, describeChange } from './account.js';
import { listSkipped } from './skipped.js';
import { painter } from './snippet.js';
import { listSome } from './summary.js';
import { drawVerdicts, filesOf } from './verdict.js';

export interface ClusterResult {
  name?: string;
  judgements: Judgement[];
  /** Why it could not be judged. */
  failure?: string;
}

/** GitHub takes a comment of at most 65,536 characters. */
const ROOM = 60_000;
const MOST_FIELDS = 3;

const ticksAround = (text: string, least: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

function code(text: string): string {
  const ticks = ticksAround(text, 1);
  const gap = ticks.length > 1 ? ' ' : '';
  return `${ticks}${gap}${printable(text)}${gap}${ticks}`;
}

const block = (text: string) => `${ticksAround(text, 3)}text\n${text}\n${ticksAround(text, 3)}`;

function summarize(rules: Rules, { name, judgements, failure }: ClusterResult) {
  const findings = judgements.flatMap(({ decision }) => decision.findings);
  const count = (severity: string) => findings.filter((finding) => finding.severity === severity).length;
  const [errors, warnings] = [count('error'), count('warning')];
  const changes = judgements.flatMap((judgement) => changesOf(rules, judgement));
  const fields = [
    ...new Set(changes.map(({ path }) => parsePath(path).findLast((key) => typeof key === 'string') ?? path)),
  ];
  const more = fields.length > MOST_FIELDS ? [`and ${fields.length - MOST_FIELDS} more`] : [];
  const unchanged = judgements.some(({ applied }) => applied) ? 'none' : 'not compared';
  const verdict = failure ? 'not judged' : errors > 0 ? 'rejected' : 'accepted';
  const title = code(name ?? [...new Set(judgements.flatMap(filesOf))].slice(0, MOST_FIELDS).join(', '));
  const cells = [
    title,
    verdict === 'accepted' ? verdict : `**${verdict}**`,
    ...(failure
      ? ['', '', '']
      : [errors, warnings, [...fields.slice(0, MOST_FIELDS).map(code), ...more].join(', ') || unchanged]),
  ];
  const details = () => {
    const changed =
      changes.length > 0
        ? `\n\nchanged:\n${listSome(changes.map((change) => `  ${printable(describeChange(change))}`))}`
        : '';
    return failure ? printable(failure) : drawVerdicts(rules, judgements, painter(), judgements.length > 1) + changed;
  };
  return {
    verdict,
    rank: [failure, errors, warnings, changes.length, true].findIndex(Boolean),
    row: `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`,
    section: failure || findings.length + changes.length > 0 ? () => `#### ${title}\n\n${block(details())}` : undefined,
  };
}

export function toMarkdown(rules: Rules, clusters: readonly ClusterResult[], skipped: readonly Skipped[]): string {
  const summaries = sortBy(
    clusters.map((cluster) => summarize(rules, cluster)),
    ({ rank }) => rank,
  );
  const tally = ['not judged', 'rejected', 'accepted'].flatMap((verdict) => {
    const { length } = summaries.filter((each) => each.verdict === verdict);
    return length > 0 ? [`${plural(length, 'cluster')} ${verdict}`] : [];
  });
  const table = [
    '| Cluster | Verdict | Errors | Warnings | Changed fields |',
    '| --- | --- | --: | --: | --- |',
    ...summaries.map(({ row }) => row),
  ];
  const parts = [`### netrule: ${tally.join(', ')}`, table.join('\n')];
  const ending = skipped.length > 0 ? [`#### Not judged\n\n${block(listSkipped(skipped).join('\n'))}`] : [];

  let room = ROOM - [...parts, ...ending].join().length;
  const sections = summaries.flatMap(({ section }) => section ?? []);
  for (const [at, section] of sections.entries()) {
    const text = section();
    if ((room -= text.length) < 0) {
      parts.push(
        `There is no room for the details of ${plural(sections.length - at, 'more cluster')}; \`--format json\` has them.`,
      );
      break;
    }
    parts.push(text);
  }
  return [...parts, ...ending].join('\n\n');
}
