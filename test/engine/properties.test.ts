/** What must hold of the built-in rules for any config. Configs are crosses of the conformance cases. */
import test from 'ava';
import fc from 'fast-check';
import { Rules } from '../../src/engine/rules.js';
import { evaluate, loadRules, render } from '../../src/index.js';
import { programOf } from '../../src/language/compile.js';
import { readBuiltIn } from '../../src/rulebook/files.js';
import { clone, isObject, setPath } from '../../src/values/json.js';
import { CASES } from '../support/conformance.js';

const rules = await loadRules();
const RUNS = { seed: 1, numRuns: 2000 };

const leavesOf = (value, path = []) =>
  isObject(value) && Object.keys(value).length > 0
    ? Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]))
    : [[path, value]];

const inputs = fc.oneof(
  ...['Network', 'NetworkAddonsConfig'].map((resource) => {
    const cases = CASES.filter(({ config }) => rules.resourceOf(config)?.name === resource && isObject(config.spec));
    const leaves = cases.flatMap(({ config }) => leavesOf(config.spec)).filter(([path]) => path.length > 0);
    const graft = ([{ config, applied, facts }, grafts]) => {
      const spec = clone(config.spec);
      for (const [path, value] of grafts) setPath(spec, path, clone(value));
      return { config: { ...config, spec }, applied, facts };
    };
    return fc.tuple(fc.constantFrom(...cases), fc.array(fc.constantFrom(...leaves), { maxLength: 4 })).map(graft);
  }),
);

/** Runs the property on each input that a new cluster accepts. */
function forAccepted(t, property) {
  let accepted = 0;
  const run = ({ config, facts }) => {
    const decision = evaluate(rules, { config, facts });
    if (decision.verdict !== 'accepted') return;
    accepted++;
    property({ config, facts }, decision);
  };
  fc.assert(fc.property(inputs, run), RUNS);
  t.true(accepted > RUNS.numRuns / 4);
}

test('filling is idempotent', (t) =>
  forAccepted(t, ({ config, facts }, { expressed }) =>
    t.deepEqual(evaluate(rules, { config: { ...config, spec: expressed }, facts }).expressed, expressed),
  ));

test('a config that a new cluster accepts is accepted against its own record, and changes nothing', (t) =>
  forAccepted(t, (input, { expressed }) => {
    const again = evaluate(rules, { ...input, applied: expressed });
    t.is(again.verdict, 'accepted', again.findings[0]?.message);
    t.deepEqual(again.expressed, expressed);
  }));

test('no rule fails to evaluate', (t) => {
  const crashes = (input) => evaluate(rules, input).findings.filter(({ message }) => /be evaluated/.test(message));
  fc.assert(
    fc.property(inputs, (input) => void t.deepEqual(crashes(input), [])),
    RUNS,
  );
});

test('an observer changes no decision, whatever is wrong with the config, the record or the facts', (t) => {
  const junk = fc.constantFrom(null, '', 'x', -1, 1.5, true, [null], ['10.0.0.0/33'], { a: 1 });
  const damage = fc.array(fc.tuple(fc.nat(), junk), { maxLength: 2 });
  const damaged = (spec, blows) => {
    const [copy, leaves] = [clone(spec), leavesOf(spec).filter(([path]) => path.length > 0)];
    if (leaves.length > 0) for (const [at, value] of blows) setPath(copy, leaves[at % leaves.length][0], clone(value));
    return copy;
  };
  const flags = fc.record(
    { force: fc.boolean(), partial: fc.boolean(), stale: fc.constant(['hostMTU']), facts: fc.constant({}) },
    { requiredKeys: [] },
  );
  const verdicts = { accepted: 0, rejected: 0 };
  const evaluateBothWays = (input) => {
    const decision = evaluate(rules, input);
    t.deepEqual(
      evaluate(rules, input, () => {}),
      decision,
    );
    return decision;
  };
  const agree = ({ config, applied = config.spec, facts }, toConfig, toRecord, more) => {
    const input = { config: { ...config, spec: damaged(config.spec, toConfig) }, facts, ...more };
    verdicts[evaluateBothWays(input).verdict]++;
    verdicts[evaluateBothWays({ ...input, applied: damaged(applied, toRecord) }).verdict]++;
  };
  fc.assert(fc.property(inputs, damage, damage, flags, agree), RUNS);
  t.true(Math.min(verdicts.accepted, verdicts.rejected) > RUNS.numRuns / 4);
});

test('the order of files changes no decision and no object', (t) => {
  const files = readBuiltIn();
  const orders = [
    files.toReversed(),
    ...fc.sample(fc.shuffledSubarray(files, { minLength: files.length }), { seed: 1, numRuns: 2 }),
  ];
  for (const other of orders.map((order) => new Rules(programOf(order)))) {
    for (const [at, input] of fc.sample(inputs, { seed: 1, numRuns: 400 }).entries()) {
      const decision = evaluate(rules, input);
      t.deepEqual(evaluate(other, input), decision);
      if (at < 30 && decision.verdict === 'accepted' && !input.facts?.openshift)
        t.deepEqual(render(other, decision, {}), render(rules, decision, {}));
    }
  }
});
