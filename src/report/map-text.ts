/** `netrule map` for a terminal, and as JSON. Its tables and lists serve for Markdown too. */
import uniq from 'lodash/uniq.js';
import { withFindings, type Judgement } from '../change/judge.js';
import type { Unjudged } from '../change/unjudged.js';
import type { Skipped } from '../input/units.js';
import { locationOf, printable } from '../values/display.js';
import type { MappedRange, NetworkMap, Owned } from './network-map.js';
import { listSkipped } from './skipped.js';
import type { Paint } from './snippet.js';
import { drawUnjudged, unjudgedJson } from './unjudged.js';
import { decisionJson, listFindings, locateFinding, someJudgements } from './verdict.js';

export interface Survey {
  maps: NetworkMap[];
  unjudged: Unjudged[];
  skipped: Skipped[];
}

export interface Table {
  title: string;
  heads: string[];
  rows: string[][];
  /** What stands below the rows. */
  notes: string[];
}

const MOST_ROWS = 50;

export const ownersOf = ({ owners: [first, ...rest] }: Owned): string =>
  rest.length > 0 ? `${first} and ${rest.length} more` : first!;

const originOf = (owned: Owned) => [ownersOf(owned), `${owned.isDefault ? 'default; ' : ''}${owned.source ?? ''}`];

export function fullnessOf({ room }: MappedRange): string {
  if (!room) return '';
  // A count too large for a number comes as its digits.
  const capacity =
    typeof room.capacity === 'number'
      ? room.capacity.toLocaleString('en')
      : `2^${Math.round(Math.log2(Number(room.capacity)))}`;
  const used = `${room.used.toLocaleString('en')} of`;
  return `${room.isExact ? used : room.used > 0 ? `at least ${used}` : 'room for'} ${capacity} ${room.unit}`;
}

function table(title: string, heads: string[], rows: string[][], notes: string[] = []): Table {
  const cut = rows.length > MOST_ROWS ? [`and ${rows.length - MOST_ROWS} more; --format json lists them all`] : [];
  const shown = rows.slice(0, MOST_ROWS);
  const isFilled = (_: string, at: number) => shown.some((row) => row[at]);
  return {
    title,
    heads: [...heads, 'Owner', 'Source'].filter(isFilled),
    rows: shown.map((row) => row.map(printable).filter(isFilled)),
    notes: [...(rows.length === 0 ? ['none found'] : cut), ...notes],
  };
}

export function tablesOf({ providers, ranges, held, mtus }: NetworkMap): Table[] {
  const counts = Object.entries(held).map(([role, count]) => `${role} ${count}`);
  return [
    table(
      'Providers',
      ['Provider', 'Version'],
      providers.map((each) => [each.name, each.version ?? 'unknown', ...originOf(each)]),
    ),
    table(
      'Addresses',
      ['Range', 'Role', 'Use'],
      ranges.map((each) => [each.ranges.join(', '), each.role, fullnessOf(each), ...originOf(each)]),
      counts.length > 0 ? [`also held: ${counts.join(', ')}`] : [],
    ),
    table(
      'MTUs',
      ['Layer', 'MTU', 'Of'],
      mtus.map((each) => [each.layer, String(each.mtu), each.what ?? '', ...originOf(each)]),
    ),
  ];
}

export function findingsIn({ judgements }: NetworkMap, paint: Paint): string[] {
  const faults = judgements.map((each) =>
    withFindings(
      each,
      each.decision.findings.filter(({ severity }) => severity !== 'note'),
    ),
  );
  const { shown, rest } = someJudgements(faults.filter(({ decision }) => decision.findings.length > 0));
  return [...shown.flatMap((judgement) => listFindings(judgement, paint)), ...rest];
}

/** A note says what netrule could not know. */
const notesOf = (judgement: Judgement) =>
  judgement.decision.findings
    .filter(({ severity }) => severity === 'note')
    .map((note) =>
      printable(`${locationOf({ ...locateFinding(judgement, note), column: undefined })}: ${note.message}`),
    );

/** What was not seen, in any of the clusters. */
export function unseenIn({ maps, unjudged, skipped }: Survey, paint: Paint): string[] {
  const missing = uniq(maps.flatMap((map) => map.missing));
  return [
    ...(unjudged.length > 0 ? drawUnjudged(unjudged, paint).split('\n') : []),
    ...(missing.length > 0
      ? [`rules also read these kinds, of which the files have none (--cluster reads them): ${missing.join(', ')}`]
      : []),
    ...uniq(maps.flatMap(({ judgements }) => judgements.flatMap(notesOf))).slice(0, MOST_ROWS),
    ...listSkipped(skipped, MOST_ROWS),
  ];
}

function aligned({ heads, rows }: Table): string[] {
  const lines = rows.length > 0 ? [heads.map((head) => head.toUpperCase()), ...rows] : [];
  const widths = heads.map((_, at) => Math.max(...lines.map((line) => line[at]!.length)));
  return lines.map((line) =>
    line
      .map((cell, at) => cell.padEnd(widths[at]!))
      .join('  ')
      .trimEnd(),
  );
}

export function drawMaps(survey: Survey, paint: Paint): string {
  const section = (title: string, lines: string[]) =>
    [paint('strong', title), ...lines.map((line) => `  ${line}`)].join('\n');
  const sections = survey.maps.flatMap((map) => {
    const findings = findingsIn(map, paint);
    return [
      ...(map.name === undefined ? [] : [paint('strong', `== ${printable(map.name)} ==`)]),
      ...tablesOf(map).map((each) => section(each.title, [...aligned(each), ...each.notes])),
      section('Findings', findings.length > 0 ? findings : ['none']),
    ];
  });
  const unseen = unseenIn(survey, paint);
  return [...sections, ...(unseen.length > 0 ? [section('Not seen', unseen)] : [])].join('\n\n');
}

export const mapsJson = ({ maps, unjudged, skipped }: Survey): object => ({
  clusters: maps.map(({ judgements, ...map }) => ({
    ...map,
    findings: judgements.flatMap((judgement) => decisionJson(judgement).findings),
  })),
  unjudged: unjudged.map(unjudgedJson),
  skipped,
});
