/** The README's picture: what its commands print on a terminal, as SVG. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import chunk from 'lodash/chunk.js';
import escape from 'lodash/escape.js';
import { HELM } from '../../test/support/chart.js';
import { commitExample } from '../../test/support/example.js';
import { blocksOf, shell } from '../../test/support/snippets.js';

const COLUMNS = 104;
const [CHARACTER, LINE, MARGIN] = [8.5, 21, 18];
const AS_TERMINAL = '--import=data:text/javascript,process.stdout.isTTY=true';

/** By the number in an ANSI escape. */
const STYLES: Record<string, string> = {
  1: 'font-weight="bold"',
  31: 'fill="#ff7b72"',
  32: 'fill="#7ee787"',
  33: 'fill="#e3b341"',
  34: 'fill="#79c0ff"',
  36: 'fill="#76e3ea"',
};

type Word = { text: string; style: string };

function wordsOf(line: string): Word[] {
  return chunk(
    `0m${line}`.split('\x1b[').flatMap((part) => part.split(/m(.*)/, 2)),
    2,
  ).flatMap(([codes, text]) => {
    const style = codes!.split(';').flatMap((code) => STYLES[code] ?? []);
    return (text!.match(/ *\S+| +/g) ?? []).map((word) => ({ text: word, style: style.join(' ') }));
  });
}

function wrap(words: Word[]): Word[][] {
  const rows: Word[][] = [[]];
  for (const word of words) {
    if ([...rows.at(-1)!, word].map(({ text }) => text).join('').length > COLUMNS)
      rows.push([{ text: ' ', style: '' }]);
    rows.at(-1)!.push(word);
  }
  return rows;
}

function draw(lines: string[]): string {
  const rows = lines.flatMap((line) => wrap(wordsOf(line)));
  const [width, height] = [COLUMNS * CHARACTER + 2 * MARGIN, rows.length * LINE + 2 * MARGIN];
  const span = ({ text, style }: Word) => (style ? `<tspan ${style}>${escape(text)}</tspan>` : escape(text));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    '<rect width="100%" height="100%" rx="8" fill="#161b22"/>',
    '<g font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" fill="#e6edf3">',
    ...rows.map(
      (row, at) =>
        `<text x="${MARGIN}" y="${MARGIN + (at + 0.75) * LINE}" xml:space="preserve">${row.map(span).join('')}</text>`,
    ),
    '</g>',
    '</svg>\n',
  ].join('\n');
}

export function picture(): Record<string, string> {
  if (!HELM) {
    console.error('docs/refusal.svg is skipped: helm is missing');
    return {};
  }
  const commands = blocksOf('README.md').find(({ info }) => info === 'sh pictured')!.text;
  const folder = mkdtempSync(join(tmpdir(), 'netrule-picture-'));
  try {
    const { stdout, status } = shell(commands, folder, { ...commitExample(folder), NODE_OPTIONS: AS_TERMINAL });
    if (status !== 1) throw new Error(`the README's edit is not refused:\n${stdout}`);
    // The closing summary counts the stand-in chart's objects, which are fewer than the real chart's.
    return { 'docs/refusal.svg': draw(stdout.split('\n\n')[0]!.split('\n')) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
