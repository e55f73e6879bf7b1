/** `explain --rule`: a rule's text, and what became of it on a config. */
import type { Rules } from '../engine/rules.js';
import type { Resource, Rule } from '../language/program.js';
import { nearest } from '../values/spelling.js';
import { type Note } from './annotation.js';
import { locationOf, printable } from '../values/display.js';
import type { Judgement } from '../change/judge.js';
import { partsOf, wordsOf } from './parts.js';
import { drawNotes, type Paint } from './snippet.js';
import { trace, type Visit } from './trace.js';

interface RuleOutcome {
  status: string;
  path?: string;
  why: string;
  parts: string[];
}

interface RuleStory {
  rule: string;
  source?: { file: string; line: number };
  text?: string;
  outcomes: RuleOutcome[];
}

const rulesOf = ({ fills, checks, policies, routes }: Resource): Rule[] => [
  ...fills,
  ...checks,
  ...policies,
  ...routes,
];

const SKIPS = {
  'bad input': 'a field that it reads is missing or invalid',
  'new cluster': 'it judges changes, and no applied config was given',
  forced: 'the change is forced',
  unchanged: 'its field did not change',
  'no parent': 'the object that holds its field is absent, now or in the applied config',
};

const RESULTS = {
  held: 'the config meets it',
  failed: 'the config does not meet it',
  excused: 'it fails, but the applied config fails it in the same way, so it only warns',
  waiting: 'it would fail on an assumed fact, so it is not decided',
  errored: 'it could not be evaluated',
  filled: 'it set the field',
  idle: 'it had nothing to do: the field is given, or is already as it should be',
};

/** A fill and a guard on one field can share an id, so there may be several. A finding of the reader has none. */
export function ruleStories(rules: Rules, judgements: readonly Judgement[], id: string): RuleStory[] {
  const all = rules.program.resources.flatMap((resource) => rulesOf(resource).map((rule) => ({ resource, rule })));
  const visits = judgements.flatMap((judgement) => trace(rules, judgement));
  const findings = judgements.flatMap(({ decision }) => decision.findings).filter(({ rule }) => rule === id);
  const judged = judgements.flatMap(({ target, sources }) => [target, ...sources].map(({ resource }) => resource));
  const stories = all
    .filter(({ rule }) => rule.id === id)
    .map(({ resource, rule }): RuleStory => {
      const outcomes = visits.filter((visit) => visit.rule === rule).map((visit) => outcomeOf(rules, visit));
      if (outcomes.length === 0 && judgements.length > 0)
        outcomes.push({ status: 'skipped', why: whyUnvisited(rule, resource, judged), parts: [] });
      return { rule: id, source: rules.locate(rule.site), text: rules.textAt(rule.site), outcomes };
    });
  if (stories.length > 0) return stories;
  if (findings.length > 0)
    return [
      {
        rule: id,
        outcomes: findings.map(({ path, message }) => ({ status: 'failed', path, why: message, parts: [] })),
      },
    ];

  const ids = all.map(({ rule }) => rule.id);
  const near = nearest(id, ids) ?? ids.find((each) => each.endsWith(`.${id}`) || each.startsWith(`${id}.`));
  throw new Error(printable(`--rule ${id}: there is no such rule${near ? `; did you mean ${near}?` : ''}`));
}

function whyUnvisited(rule: Rule, resource: Resource, judged: Resource[]): string {
  if (!judged.includes(resource)) return `it is for ${resource.name}, and none was given`;
  if ('steps' in rule) return 'only `netrule plan` follows a route';
  return 'kind' in rule && rule.kind === 'mutable' ? 'it allows every change' : 'its list has no items';
}

function outcomeOf(rules: Rules, { rule, outcome, path, frame }: Visit): RuleOutcome {
  const { status } = outcome;
  if (outcome.status === 'skipped') {
    if (outcome.because !== 'when') return { status, path, why: SKIPS[outcome.because], parts: [] };
    const { condition, ofApplied } = outcome;
    const why = `it applies when ${wordsOf(rules, condition)}${ofApplied ? ', which the applied config must meet too' : ''}`;
    const world = ofApplied ? frame.now.previous! : frame.now;
    return { status, path, why, parts: partsOf(rules, condition, frame, world) };
  }
  const condition = 'condition' in rule ? rule.condition : undefined;
  const frozen = rule.kind === 'freeze' && { held: 'the field did not change', failed: 'the field changed' };
  const why = { ...RESULTS, ...frozen }[outcome.status];
  return { status, path, why, parts: condition ? partsOf(rules, condition, frame) : [] };
}

export function drawRuleStory({ rule, source, text, outcomes }: RuleStory, paint: Paint): string {
  const notes = outcomes.map(({ status, path, why, parts }): Note => {
    return [status, path ? `${why} (${path})` : why, ...parts];
  });
  return [
    `${paint('strong', rule)} (${source ? printable(locationOf(source)) : 'part of reading a config'})`,
    ...(text?.split('\n') ?? []).map((line) => `  ${paint('frame', '│')} ${printable(line)}`),
    ...drawNotes(notes, '  ', paint),
  ].join('\n');
}
