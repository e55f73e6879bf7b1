/** Runs a folder's test cases through the real engine. */
import { readFileSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import type { Decision } from '../../engine/decision.js';
import { evaluate } from '../../engine/evaluate.js';
import { supplied } from '../../engine/outputs.js';
import type { Rules } from '../../engine/rules.js';
import { newMeter, same } from '../../engine/values.js';
import { checkCharacters, decode } from '../../input/text.js';
import type { Diagnostic } from '../../language/diagnostics.js';
import { identify } from '../../render/manifest.js';
import { renderDeploys, RenderError } from '../../render/render-deploys.js';
import { equal } from '../../values/edits.js';
import { getKey, getPath, parsePath, type Json, type JsonObject } from '../../values/json.js';
import { nearest } from '../../values/spelling.js';
import { listFiles } from '../files.js';
import type { Workspace } from '../workspace.js';
import type { RuleOutcomes } from './coverage.js';
import type { CaseEntry } from './document.js';
import { Manifests } from './manifests.js';
import { CASES_SUFFIX, readCases, type RuleCase, type Expected } from './read-cases.js';

const NOTHING_APPLIED = ', since the case has no `applied` and so changes nothing';

/** By a rule's outcome, why it did not fire. */
const WHY_IDLE: Record<string, string> = {
  held: 'its condition is true; a rule fires when its condition is false',
  when: 'its `when`, or that of its ruleset, is false',
  unchanged: '`applied` and `config` give its field the same value',
  'no parent': 'the object that holds its field is missing from `applied` or `config`',
  'bad input': 'a value that it reads is missing or invalid',
};

interface Results {
  cases: number;
  /** One for each case that failed. */
  failures: Diagnostic[];
  /** What the rules did in the cases that passed. */
  observed: RuleOutcomes;
}

/** Throws `BrokenRules` at a mistake in a case, before any is run. */
export function runCases(rules: Rules, { rulesFolder, base, own }: Workspace): Results {
  const open = (name: string) => {
    const path = resolve(base ?? '.', name);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const text = decode(name, readFileSync(path));
    checkCharacters(name, text);
    return { name: name.replaceAll(sep, '/'), text };
  };
  const cases = listFiles(rulesFolder)
    .filter((path) => path.endsWith(CASES_SUFFIX))
    .map((path) => join(base ? relative(base, rulesFolder) : rulesFolder, path))
    .flatMap((name) => readCases(rules, open(name)!, new Manifests(rules, base ?? '.'), open));

  const results: Results = { cases: cases.length, failures: [], observed: [] };
  for (const each of cases) {
    const observed: RuleOutcomes = [];
    const whyIdle = new Map<string, string>();
    const decision = evaluate(rules, each.input, (rule, outcome) => {
      observed.push([rule, outcome.status]);
      const isUnchanged = outcome.status === 'held' && 'kind' in rule && rule.kind === 'freeze';
      const why = WHY_IDLE[outcome.status === 'skipped' ? outcome.because : isUnchanged ? 'unchanged' : outcome.status];
      if (why) whyIdle.set(rule.id, `, since ${why}`);
    });
    const problems = differences(rules, each, { decision, observed, whyIdle }, own);
    if (problems.length > 0) results.failures.push(each.entry.failure(problems.join('; '), each.suspicion));
    else results.observed.push(...observed);
  }
  return results;
}

function differences(
  rules: Rules,
  expected: RuleCase,
  { decision, observed, whyIdle }: { decision: Decision; observed: RuleOutcomes; whyIdle: Map<string, string> },
  own: Workspace['own'],
): string[] {
  const { verdict = 'accepted', fires } = expected;
  const fired = decision.findings.filter(({ severity }) => severity !== 'note');
  const errored = observed.filter(([, status]) => status === 'errored').map(([{ id }]) => id);
  // Even without `fires`, a case fails if it has a misspelt field or a rule crashed.
  const stray = fired.filter(({ rule, severity, source }) => {
    if (errored.includes(rule)) return true;
    // A warning that a later release adds must not fail a site's cases.
    const isOthers = !rule.startsWith('schema.') && !own.some(({ name }) => name === source.file);
    if (severity === 'warning' && isOthers) return false;
    if (fires) return !fires.some(({ id }) => id === rule);
    return /^(schema|record)\./.test(rule) || (severity === 'error' && verdict === 'accepted');
  });
  const { config, applied, stored } = expected.input;
  const { checks = [], policies = [] } = (applied ?? stored) === undefined ? (rules.resourceOf(config) ?? {}) : {};
  const idle = [...checks, ...policies].filter(
    ({ reads, removal, site }) => reads.history && !removal && own.some(({ name }) => name === rules.locate(site).file),
  );
  const isChangeRule = (id: string) => idle.some((rule) => rule.id === id);
  const problems = stray.map(({ rule, message }) => `${rule} fired: ${message}`);
  for (const { id, says } of fires ?? []) {
    const messages = fired.filter(({ rule }) => rule === id).map(({ message }) => message);
    if (messages.length === 0)
      problems.push(`${id} did not fire${isChangeRule(id) ? NOTHING_APPLIED : (whyIdle.get(id) ?? '')}`);
    else if (!messages.some((message) => message.includes(says))) problems.push(`${id} said: ${messages.join('; ')}`);
  }
  if (expected.verdict && verdict !== decision.verdict) {
    let why = verdict === 'rejected' && !fires && idle.length > 0 ? NOTHING_APPLIED : '';
    if (verdict === 'rejected' && fired.some(({ rule }) => fires?.some(({ id }) => id === rule)))
      why = ', since a warning does not reject';
    const refusing = fired.filter(({ severity }) => severity === 'error').map(({ rule }) => rule);
    if (refusing.length > 0 && stray.length === 0)
      why = `, since ${[...new Set(refusing)].join(' and ')} gives an error`;
    problems.unshift(`it is ${decision.verdict}${why}`);
  }
  return [
    ...problems,
    ...unlike(expected.expressed, decision.expressed),
    ...(expected.supplied.length > 0 ? unlike(expected.supplied, supplied(rules, decision)) : []),
    ...(expected.rendered.length > 0 ? unlikeRendered(rules, decision, expected.rendered) : []),
  ];
}

function unlike(expected: Expected[], actual: JsonObject): string[] {
  return expected.flatMap(({ entry, path, type, value }) => {
    const found = getPath(actual, path);
    const [is, wanted] = [found, value].map((each) => JSON.stringify(each) ?? 'absent');
    return same(found, value, type, newMeter()) ? [] : `${entry.name} is ${is}, not ${wanted}`;
  });
}

function unlikeRendered(rules: Rules, decision: Decision, expected: CaseEntry[]): string[] {
  let objects: Map<string, JsonObject>;
  try {
    objects = new Map(renderDeploys(rules, decision, {}).map(({ object }) => [identify(object), object]));
  } catch (error) {
    if (error instanceof RenderError) return [error.message];
    throw error;
  }
  return expected.flatMap((entry) => {
    const object = objects.get(entry.name);
    if (entry.value === null) return object ? `${entry.name} is rendered` : [];
    if (!object) return `${entry.name} is not rendered${whatIsRendered(entry.name, [...objects.keys()])}`;
    return entry.entries.flatMap(({ name, value }) => {
      const found = parsePath(name).reduce(childOf, object);
      return equal(found, value)
        ? []
        : `${name} of ${entry.name} is ${JSON.stringify(found) ?? 'absent'}, not ${JSON.stringify(value)}`;
    });
  });
}

function whatIsRendered(wanted: string, names: string[]): string {
  if (names.length === 0) return ', nor is anything else: no `deploy` applies, so check its `when` against the config';
  const ownName = (name: string) => name.split(/[ /]/).at(-1);
  const near = nearest(wanted, names);
  const meant = near ? [near] : names.filter((name) => ownName(name) === ownName(wanted));
  return meant.length > 0 ? `, but ${meant.join(' and ')} ${meant.length > 1 ? 'are' : 'is'}` : '';
}

/** In a list, a word stands for the item of that name. */
const childOf = (parent: Json | undefined, key: string | number): Json | undefined =>
  Array.isArray(parent) && typeof key === 'string'
    ? parent.find((item) => getKey(item, 'name') === key)
    : getKey(parent, key);
