import test from 'ava';
import { Rules } from '../../src/engine/rules.js';
import { evaluate, loadRules, render } from '../../src/index.js';
import { lintRules } from '../../src/rulebook/load.js';
import { readBuiltInBase } from '../../src/rulebook/stored-program.js';
import { CASES } from '../support/conformance.js';

const extra = ['examples/lldp', 'test/data/tiny-provider'];

test('a pack that is checked on top of the stored rules gives what checking everything gives', async (t) => {
  t.truthy(readBuiltInBase(), 'the build is out of date');
  const [incremental, whole] = [await loadRules({ extra }), new Rules((await lintRules({ extra })).program)];
  t.true(incremental.program.definitions.length > whole.program.definitions.length, 'nothing was reused');
  let rendered = 0;
  for (const [at, input] of CASES.entries()) {
    const decision = evaluate(whole, input);
    t.deepEqual(evaluate(incremental, input), decision, input.name);
    if (at % 3 > 0 || decision.verdict !== 'accepted' || input.facts?.openshift) continue;
    t.deepEqual(render(incremental, decision, {}), render(whole, decision, {}), input.name);
    rendered++;
  }
  t.true(rendered > 30);
});
