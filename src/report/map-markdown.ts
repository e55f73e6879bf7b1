/** `netrule map` as Markdown, with a Mermaid diagram. Users' text stands only in code, or escaped in a label. */
import { addressesOf, contains } from '../values/address.js';
import { findingsIn, fullnessOf, ownersOf, tablesOf, unseenIn, type Survey, type Table } from './map-text.js';
import { block, code } from './markdown.js';
import type { MappedRange, NetworkMap } from './network-map.js';
import { painter } from './snippet.js';

/** A larger diagram cannot be read. */
const MOST_DRAWN = 30;

const row = (cells: string[]) => `| ${cells.join(' | ')} |`;

function tableOf({ title, heads, rows, notes }: Table): string[] {
  const cells = rows.map((each) => each.map((cell) => cell && code(cell).replaceAll('|', '\\|')));
  const lines = [heads, heads.map(() => '---'), ...cells].map(row);
  return [`### ${title}`, ...(rows.length > 0 ? [lines.join('\n')] : []), ...notes];
}

const label = (...lines: string[]) => {
  const escaped = lines
    .filter(Boolean)
    .map((line) => line.replace(/[^\w ,./:^-]/gu, (letter) => `#${letter.codePointAt(0)};`));
  return `["${escaped.join('<br>')}"]`;
};

const holds = (outer: MappedRange, inner: MappedRange) =>
  inner.ranges.every((part) => outer.ranges.some((whole) => contains(addressesOf(whole), addressesOf(part))));

/** Each owner points at its ranges, a range at those inside it, and each MTU at those of the next layer. */
function diagramOf({ ranges: all, mtus: allMtus }: NetworkMap): string[] {
  const [ranges, mtus] = [all.slice(0, MOST_DRAWN), allMtus.slice(0, MOST_DRAWN)];
  const owners = [...new Set(ranges.map(ownersOf))];
  const layers = [...new Set(mtus.map(({ layer }) => layer))];
  const lines = [
    ...owners.map((owner, at) => `owner${at}(${label(owner)})`),
    ...ranges.flatMap((range, at) => {
      // They are in the order of their addresses, so the last that holds it is the narrowest.
      const outer = ranges.slice(0, at).findLastIndex((other) => holds(other, range));
      return [
        `owner${owners.indexOf(ownersOf(range))} --> range${at}${label(range.role, ...range.ranges, fullnessOf(range))}`,
        ...(outer < 0 ? [] : [`range${outer} -. holds .-> range${at}`]),
      ];
    }),
    ...layers.map((layer, at) => {
      const sizes = mtus.filter((each) => each.layer === layer).map(({ what = '', mtu }) => `${what} ${mtu}`.trim());
      return `${at > 0 ? `mtu${at - 1} --> ` : ''}mtu${at}${label(`MTU: ${layer}`, ...sizes)}`;
    }),
  ];
  return lines.length > 0
    ? [['```mermaid', 'flowchart LR', ...lines.map((line) => `  ${line}`), '```'].join('\n')]
    : [];
}

export function mapMarkdown(survey: Survey): string {
  const plain = painter();
  const parts = survey.maps.flatMap((map) => {
    const findings = findingsIn(map, plain);
    return [
      `## The network${map.name === undefined ? '' : ` of ${code(map.name)}`}`,
      ...diagramOf(map),
      ...tablesOf(map).flatMap(tableOf),
      '### Findings',
      findings.length > 0 ? block(findings.join('\n')) : 'none',
    ];
  });
  const unseen = unseenIn(survey, plain);
  return [...parts, ...(unseen.length > 0 ? ['## Not seen', block(unseen.join('\n'))] : [])].join('\n\n');
}
