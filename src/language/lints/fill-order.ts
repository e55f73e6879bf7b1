/** Orders a resource's fills by what they read, and reports two writers of one field, and cycles. */
import { startsWith } from '../../values/json.js';
import { exclusive, keyOfPattern, present } from '../check/knowledge.js';
import type { Reporter } from '../diagnostics.js';
import type { Fill, Reads } from '../program.js';
import { formatPattern, ITEM, type Pattern } from '../types.js';
import { PatternIndex } from './pattern-index.js';

export function orderFills(fills: Fill[], reporter: Reporter): Fill[] {
  const index = new PatternIndex(fills);
  const near = (pattern: Pattern) => index.overlapping(pattern);
  for (const fill of fills) reportRival(fill, near(fill.place.pattern), reporter);

  const ordered = new Set<Fill>();
  const needs = (fill: Fill): Fill[] => {
    const fromReads = fill.reads.fields.flatMap((read) =>
      near(read.place.pattern).filter((writer) => affects(writer, read)),
    );
    // A value is filled before it is rewritten, an object before what lies in it, and an override before its target.
    const underneath = near(fill.place.pattern).filter(
      (other) =>
        other !== fill &&
        other.kind !== 'normalize' &&
        (fill.kind === 'normalize' ||
          other.place.pattern.length < fill.place.pattern.length ||
          (other.override && !fill.override && other.place.pattern.length === fill.place.pattern.length)),
    );
    return [...fromReads, ...underneath].filter((other) => other !== fill || fill.kind !== 'normalize');
  };

  // Depth first, with a stack of its own, since a chain of fills can be of any length.
  for (const first of fills) {
    const trail = ordered.has(first) ? [] : [{ fill: first, pending: needs(first) }];
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const next = top.pending.shift();
      const loop = trail.findIndex(({ fill }) => fill === next);
      if (!next) ordered.add(trail.pop()!.fill);
      else if (loop >= 0)
        reportCycle(
          trail.slice(loop).map(({ fill }) => fill),
          reporter,
        );
      else if (!ordered.has(next)) trail.push({ fill: next, pending: needs(next) });
    }
  }
  return [...ordered];
}

function affects(writer: Fill, { place, world, how }: Reads['fields'][number]): boolean {
  if (world !== 'now') return false;
  const written = writer.place.pattern;
  if (how === 'value' || startsWith(place.pattern, written)) return true;
  // A fill below an object creates it, unless it runs only where the object already is.
  const inItem = written.lastIndexOf(ITEM) >= place.pattern.length - 1 && written.includes(ITEM);
  return (
    how === 'has' &&
    writer.kind !== 'normalize' &&
    !inItem &&
    !writer.known.includes(present(keyOfPattern(place.pattern)))
  );
}

function reportRival(fill: Fill, others: Fill[], reporter: Reporter): void {
  const rival = others
    .slice(0, others.indexOf(fill))
    .find(
      (other) =>
        other.place.pattern.length === fill.place.pattern.length &&
        (other.kind === 'normalize') === (fill.kind === 'normalize') &&
        !other.override === !fill.override &&
        !exclusive(other.known, fill.known),
    );
  if (!rival) return;
  // Blame the one that was loaded later: a site's rule, not the built-in one.
  const [first, second] = [rival, fill].sort((a, b) => a.site[0] - b.site[0]) as [Fill, Fill];
  const message = `\`${formatPattern(fill.place.pattern)}\` is also written by the \`${first.kind}\` at ${reporter.where(first.site)}`;
  reporter.report(
    'two-writers',
    second.site,
    message,
    second.kind === 'normalize' || second.override || first.ruleset === second.ruleset
      ? 'remove one, or give them `when` conditions that exclude each other'
      : 'to replace that default, write `override PATH = VALUE because "…"`',
  );
}

function reportCycle(fills: Fill[], reporter: Reporter): void {
  const last = fills.reduce((latest, fill) => (fill.site[0] > latest.site[0] ? fill : latest));
  const chain = [...fills, fills[0]!].map(({ place }) => formatPattern(place.pattern)).join(' → ');
  reporter.report(
    'cycle',
    last.site,
    `these fields are filled from one another: ${chain}`,
    'read one of them with `given(…)`, which is there before any fill',
  );
}
