import test from 'ava';
import { runCases } from '../../src/rulebook/cases/run-cases.js';
import { rulesOf } from '../support/rules.js';
import { folderWith } from '../support/command.js';

const rules = rulesOf(`ruleset a for Widget at spec.o
field .wait: duration field .list: list<int> mutable .*
default .wait = 1m
warn short: .wait < 1h message "{.wait} is long"
require sane: 1 / int(.wait) >= 0 message "x"`);

function run(t, body) {
  const base = folderWith(t, { 'a.test.yaml': `cases:\n  one: { ${body} }` });
  return runCases(rules, { rulesFolder: base, base, files: [], own: rules.program.sources }).failures.map(
    ({ message }) => message,
  );
}

const MISTAKES = {
  'verdcit: accepted': 'unknown key `verdcit`',
  'verdict: accept': 'unknown verdict `accept`',
  'config: { .wait: 1s }': 'this case asserts nothing',
  'expressed: {}': 'this case asserts nothing',
  'config: { .wiat: 1s }, fires: []': 'unknown field `wiat`',
  'config: { wait: 1s }, fires: []': '`wait` is not a path',
  'config: { ".list[0]": 1 }, fires: []': 'the list has no such item',
  'config: { .list: [1], ".list[0]": null }, fires: []': 'an item cannot be removed',
  'applied: null, fires: []': '`applied` takes keys and values',
  'facts: { sise: 1 }, fires: []': 'unknown fact `sise`',
  'facts: { size: big }, fires: []': 'size must be a whole number, not "big"',
  'expressed: { .wiat: null }': 'unknown field `wiat`',
  'config: *nothing, fires: []': 'no anchor is named `nothing`',
};

for (const [body, message] of Object.entries(MISTAKES))
  test(`refuses ${body}`, (t) =>
    t.like(t.throws(() => run(t, body)).diagnostics, [{ message, file: 'a.test.yaml', line: 2 }]));

const OUTCOMES = {
  'expressed: { .wait: 60s, .list: null }': [],
  'expressed: { .wait: 61s }': ['.wait is "1m", not "1m1s"'],
  'fires: short': ['a.short did not fire, since its condition is true; a rule fires when its condition is false'],
  'config: { .wait: 2h }, verdict: accepted': [],
  'config: { .wait: 2h }, fires: []': ['a.short fired: 2h is long'],
  'config: { .wait: 2h }, fires: { short: 3h }': ['a.short said: 2h is long'],
  'config: { .: { wiat: 1s } }, verdict: rejected': ['schema.spelling fired: unknown field "wiat"; did you mean wait?'],
  'config: { .wait: 0s }, fires: sane': ['a.sane fired: rule a.sane could not be evaluated: it divides by zero'],
};

for (const [body, failures] of Object.entries(OUTCOMES))
  test(`runs ${body}`, (t) => t.deepEqual(run(t, body), failures));
