/** Railroad diagrams of the grammar that the parser really runs, as one SVG file. */
import escape from 'lodash/escape.js';
import { RuleParser } from '../../grammar/rule-parser.js';

/** Chevrotain's serialized grammar. */
interface Production {
  type: string;
  name?: string;
  label?: string;
  definition?: Production[];
}

/** A piece of track that enters on the left and leaves on the right at one height, with so much above and below. */
interface Track {
  width: number;
  up: number;
  down: number;
  draw: (x: number, y: number) => string;
}

const RADIUS = 10;
const GAP = 10;
const HALF_BOX = 11;
const CHARACTER = 7.8;
const MARGIN = 20;

/** Tokens whose labels are worded for error messages, and would mislead here. */
const TOKENS: Record<string, string> = {
  OpenQuote: '`"`',
  CloseQuote: '`"`',
  RawString: "'raw text'",
  Member: '.name',
  Word: 'any word',
  Comparison: '`==` or `!=` or `<` or `<=` or `>` or `>=`',
};

const STYLE = [
  'svg { background: #fff; font: 13px ui-monospace, Menlo, Consolas, monospace }',
  'path, rect { fill: none; stroke: #444; stroke-width: 1.4 }',
  'text { fill: #111; text-anchor: middle }',
  '.literal { fill: #dff3e2 } .token { fill: #fdf2d0 } .rule { fill: #e0ebfa }',
  '.title { font-weight: bold; text-anchor: start }',
].join('\n');

const path = (x: number, y: number, moves: string) => `<path d="M${x} ${y}${moves}"/>`;
const arc = (dx: number, dy: number, clockwise: boolean) =>
  `a${RADIUS} ${RADIUS} 0 0 ${Number(clockwise)} ${dx * RADIUS} ${dy * RADIUS}`;

function box(kind: 'literal' | 'token' | 'rule', text: string): Track {
  const width = 2 * Math.ceil((text.length * CHARACTER) / 2) + 2 * GAP;
  const draw = (x: number, y: number) => {
    const corner = kind === 'rule' ? 0 : HALF_BOX;
    const frame = `<rect class="${kind}" x="${x}" y="${y - HALF_BOX}" width="${width}" height="${2 * HALF_BOX}" rx="${corner}"/>`;
    const shape = `${frame}<text x="${x + width / 2}" y="${y + 4}">${escape(text)}</text>`;
    return kind === 'rule' ? `<a href="#${text}">${shape}</a>` : shape;
  };
  return { width, up: HALF_BOX, down: HALF_BOX, draw };
}

function sequence(parts: Track[]): Track {
  const widthOf = (some: Track[]) => some.reduce((sum, { width }) => sum + width + GAP, 0);
  return {
    width: Math.max(0, widthOf(parts) - GAP),
    up: Math.max(0, ...parts.map(({ up }) => up)),
    down: Math.max(0, ...parts.map(({ down }) => down)),
    draw: (x, y) =>
      parts
        .map((part, at) => {
          const left = x + widthOf(parts.slice(0, at));
          return (at > 0 ? path(left - GAP, y, `h${GAP}`) : '') + part.draw(left, y);
        })
        .join(''),
  };
}

/** The first lies on the main line, and the others below it. */
function choice(options: Track[]): Track {
  if (options.length === 1) return options[0]!;
  const inner = Math.max(...options.map(({ width }) => width));
  const drops = [0];
  for (const [at, { up }] of options.slice(1).entries())
    drops.push(drops[at]! + Math.max(2 * RADIUS, options[at]!.down + GAP + up));
  const branch = (option: Track, drop: number, x: number, y: number) => {
    const straight = drop - 2 * RADIUS;
    const enter = drop ? `${arc(1, 1, true)}v${straight}${arc(1, 1, false)}` : `h${2 * RADIUS}`;
    const leave = drop ? `${arc(1, -1, false)}v${-straight}${arc(1, -1, true)}` : `h${2 * RADIUS}`;
    const left = x + 2 * RADIUS;
    return (
      path(x, y, enter) +
      option.draw(left, y + drop) +
      path(left + option.width, y + drop, `h${inner - option.width}${leave}`)
    );
  };
  return {
    width: inner + 4 * RADIUS,
    up: options[0]!.up,
    down: drops.at(-1)! + options.at(-1)!.down,
    draw: (x, y) => options.map((option, at) => branch(option, drops[at]!, x, y)).join(''),
  };
}

function repeated(body: Track): Track {
  const drop = Math.max(2 * RADIUS, body.down + GAP);
  const straight = drop - 2 * RADIUS;
  const back = `${arc(1, 1, true)}v${straight}${arc(-1, 1, true)}h${-body.width}${arc(-1, -1, true)}v${-straight}${arc(1, -1, true)}`;
  return {
    width: body.width + 2 * RADIUS,
    up: body.up,
    down: drop,
    draw(x, y) {
      const right = x + RADIUS + body.width;
      return path(x, y, `h${RADIUS}`) + body.draw(x + RADIUS, y) + path(right, y, `h${RADIUS}`) + path(right, y, back);
    },
  };
}

function trackOf({ type, name = '', label = name, definition = [] }: Production): Track {
  if (type === 'NonTerminal') return box('rule', name);
  if (type === 'Terminal') {
    const text = TOKENS[name] ?? label;
    const literals = [...text.matchAll(/`(.+?)`/g)].map(([, literal]) => box('literal', literal!));
    return literals.length > 0 ? choice(literals) : box('token', text.replace(/^a /, ''));
  }
  const parts = definition.map(trackOf);
  if (type === 'Alternation') return choice(parts);
  const body = type.startsWith('Repetition') ? repeated(sequence(parts)) : sequence(parts);
  return type === 'Option' || type === 'Repetition' ? choice([sequence([]), body]) : body;
}

/** From the whole file downwards, each rule after the one that first uses it. */
function inReadingOrder(rules: Production[]): Production[] {
  const ordered = new Set<Production>();
  const visit = ({ type, name, definition = [] }: Production): void => {
    if (type !== 'NonTerminal') return definition.forEach(visit);
    const rule = rules.find((each) => each.name === name)!;
    if (ordered.has(rule)) return;
    ordered.add(rule);
    visit(rule);
  };
  visit({ type: 'NonTerminal', name: 'file' });
  return [...ordered];
}

export function railroad(): Record<string, string> {
  let [width, y] = [0, MARGIN];
  const diagrams = inReadingOrder(new RuleParser().getSerializedGastProductions()).map((rule) => {
    const track = trackOf(rule);
    const title = `<text class="title" x="${MARGIN}" y="${y + HALF_BOX}">${rule.name}</text>`;
    const line = y + 2 * MARGIN + track.up;
    const ends = path(MARGIN, line, `m0 -7v14m0 -7h${GAP}`) + path(MARGIN + GAP + track.width, line, `h${GAP}m0 -7v14`);
    [width, y] = [Math.max(width, track.width + 2 * (MARGIN + GAP)), line + track.down + MARGIN];
    return `<g id="${rule.name}">${title}${ends}${track.draw(MARGIN + GAP, line)}</g>`;
  });
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${y}" viewBox="0 0 ${width} ${y}">`,
    '<!-- Generated by `npm run generate` from the parser. -->',
    '<title>The grammar of netrule’s rule files</title>',
    `<style>\n${STYLE}\n</style>`,
    ...diagrams,
    '</svg>\n',
  ];
  return { 'grammar/railroad.svg': svg.join('\n') };
}
