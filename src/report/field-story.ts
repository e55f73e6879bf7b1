/** `explain --field`: how one field got its value, and how it may change. */
import { originOf } from '../engine/decision.js';
import type { Rules } from '../engine/rules.js';
import { covers } from '../language/lints/change-policy.js';
import type { Policy, Resource } from '../language/program.js';
import { fieldsOf, formatPattern, ITEM, patternOf, type Pattern } from '../language/types.js';
import { formatPath, getPath, overlap, parsePath, startsWith, type Json, type Path } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { type Note } from './annotation.js';
import { explainFinding, type Style } from './explanation.js';
import { declaredType } from '../engine/resources.js';
import { originNow, valueBefore } from './origins.js';
import { visibleAt } from '../change/free-text.js';
import { belowSpec, fieldName, type Judgement, restored } from '../change/judge.js';
import { formulaOf, partsOf, wordsOf } from './parts.js';
import { drawNotes, drawSnippet, painter } from './snippet.js';
import { locationOf, printable, showValue } from '../values/display.js';
import { trace, tryTerm, type Visit } from './trace.js';
import { findingsOf } from './verdict.js';

interface FieldStory {
  path: string;
  value?: Json;
  previous?: Json;
  /** One line: the value, and how it came about. */
  story: string;
  notes: Note[];
}

/** The fields that a path names: in full, by its last keys, or by its name in a source. Those with a value come first. */
export function fieldsNamed({ target, sources, decision }: Judgement, written: string): Path[] {
  const keys = parsePath(written);
  const wanted = keys[0] === 'spec' ? keys.slice(1) : keys;
  if (wanted.length === 0) return [];
  if (declaredType(target.resource, wanted)) return [wanted];
  const copy = sources.flatMap(({ resource }) => resource.copies).find(({ from }) => startsWith(wanted, from));
  if (copy) return [[...copy.to, ...wanted.slice(copy.from.length)]];

  const ending = wanted.map((key) => (typeof key === 'number' ? ITEM : key));
  const found = [...fieldsOf(target.resource.schema)]
    .filter(([pattern]) => ending.every((key, at) => key === pattern.at(at - ending.length)))
    .flatMap(([pattern]) => expand(decision.expressed, pattern.slice(0, -ending.length)))
    .map((start) => [...start, ...wanted]);
  const set = found.filter((field) => getPath(decision.expressed, field) !== undefined);
  return set.length > 0 ? set : found;
}

function expand(spec: Json, pattern: Path): Path[] {
  const at = pattern.indexOf(ITEM);
  if (at < 0) return [pattern];
  const items = getPath(spec, pattern.slice(0, at)) ?? [];
  const keys = Array.isArray(items) ? [...items.keys()] : Object.keys(items);
  return keys.flatMap((key) => expand(spec, pattern.with(at, key)));
}

export function unknownField(resources: readonly Resource[], written: string): string {
  const fields = resources.flatMap(({ schema }) => [...fieldsOf(schema)]);
  const name = nearest(
    String(parsePath(written).at(-1)),
    fields.map(([, field]) => field.name),
  );
  const [near] = fields.find(([, field]) => field.name === name) ?? [];
  return printable(`--field ${written}: there is no such field${near ? `; did you mean ${formatPattern(near)}?` : ''}`);
}

export function storyOf(rules: Rules, judgement: Judgement, field: Path): FieldStory {
  const { decision, target, applied } = judgement;
  const path = fieldName(judgement, field);
  const visits = trace(rules, judgement).filter(({ resource }) => resource === target.resource);
  const visibleIn = (spec: Json | undefined) => visibleAt(target.resource, field, getPath(spec, field));
  const [value, previous] = [visibleIn(decision.expressed), visibleIn(restored(rules, judgement)?.expressed)];
  const { from } = originOf(decision, path);
  const fill = visits.findLast((visit) => visit.path === path && visit.outcome.status === 'filled');
  const name = formatPath(field.slice(field.findLastIndex((key) => typeof key === 'string')));

  let story = `${name} ${showValue(value)}: ${originNow(judgement, field)}`;
  const notes: Note[] = [['field', path]];
  const pattern = patternOf(target.resource.schema, field);
  const [, declared] =
    [...fieldsOf(target.resource.schema)].find(([each]) => formatPattern(each) === formatPattern(pattern)) ?? [];
  if (declared?.doc) notes.push(['about', ...declared.doc.split('\n')]);
  if (fill && 'value' in fill.rule && from !== 'carried') {
    const term = fill.rule.value;
    // A `normalize` read its field before rewriting it, and that value is gone.
    const formula = from === 'normalized' ? wordsOf(rules, term) : formulaOf(rules, term, fill.frame);
    const how = term.op === 'value' ? ': omitted, so the default' : ` = ${formula}`;
    story = `${name} ${showValue(value)}${how}, by ${fill.rule.id}`;
    const parts = from === 'default' && formula === wordsOf(rules, term) ? partsOf(rules, term, fill.frame) : [];
    if (parts.length > 0) notes.push(['where', ...parts]);
    const written = visibleIn(fill.frame.now.given?.spec);
    if (written !== undefined) notes.push(['written', showValue(written)]);
  }
  if (fill) notes.push(['rule', locationOf(rules.locate(fill.rule.site))]);
  if (applied) notes.push(['was', valueBefore(rules, judgement, field, previous)]);
  const policies = target.resource.policies.flatMap((policy) => describePolicy(rules, policy, pattern, visits));
  if (policies.length > 0) notes.push(['change', ...policies]);
  return { path, value, previous, story, notes };
}

function describePolicy(rules: Rules, policy: Policy, pattern: Pattern, visits: Visit[]): string[] {
  const { kind, place, within, because, condition, id, site } = policy;
  const frame = visits[0]?.frame;
  if (!covers(policy, pattern) || !frame) return [];
  const isOff = within.some((each) => 'when' in each && !each.own && tryTerm(rules, each.when, frame)?.value === false);
  if (isOff && place.cursor === undefined) return [];
  const by = `(${id}, ${locationOf(rules.locate(site))})`;
  if (kind === 'mutable') return [`free ${by}`];
  const reason = because?.op === 'value' && typeof because.value === 'string' ? `, because ${because.value}` : '';
  return [`${condition ? `only if ${wordsOf(rules, condition)}` : 'never'}${reason} ${by}`];
}

export function drawStory(rules: Rules, judgement: Judgement, field: Path, { colour }: Style): string {
  const paint = painter(colour);
  const { story, notes } = storyOf(rules, judgement, field);
  const visits = trace(rules, judgement);
  const findings = findingsOf(judgement).filter((finding) => {
    const path = belowSpec(judgement.target.resource, finding);
    return finding.severity !== 'note' && path?.length && overlap(path, field);
  });
  return [
    [paint('strong', printable(story)), ...drawNotes(notes, '  ', paint)].join('\n'),
    ...findings.map((finding) => drawSnippet(explainFinding(rules, judgement, visits, finding), { colour })),
  ].join('\n\n');
}
