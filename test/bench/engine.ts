import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Rules } from '../../src/engine/rules.js';
import * as source from '../../src/index.js';
import { programOf } from '../../src/language/compile.js';
import { findProgram } from '../../tools/control-plane/programs.js';
import { NETRULE } from '../../tools/local-cluster.js';
import { CASES } from '../support/conformance.js';
import { medians, repeat, report, timed } from './measure.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The built library, which is what users run. */
export const library = await import(here('../../dist/index.js'));

/** Microseconds for one evaluation, as the mean over all the inputs in turn for about that long. */
export function evaluationTime(rules, inputs, { seconds = 1, engine = library } = {}) {
  const started = performance.now();
  let count = 0;
  for (; performance.now() - started < 1000 * seconds; count += inputs.length)
    for (const input of inputs) engine.evaluate(rules, input);
  return (1000 * (performance.now() - started)) / count;
}

/** `opa bench` too gives the mean over about a second. */
function opaTime(opa) {
  const args = ['bench', '--format=json', '--metrics=false', '-d', here('policy.rego'), '-i', here('input.json')];
  const { T: nanoseconds, N: runs } = JSON.parse(
    execFileSync(opa, [...args, 'data.main.result'], { encoding: 'utf8' }),
  );
  return nanoseconds / runs / 1000;
}

/** The six checks of policy.rego, as rules with nothing built in, and its input. The build exports no way to load those. */
function sixChecks() {
  const rules = new Rules(programOf([{ name: 'peer.rule', text: readFileSync(here('peer.rule'), 'utf8') }]));
  const { previous, proposed, hostMTU } = JSON.parse(readFileSync(here('input.json'), 'utf8'));
  const config = { apiVersion: 'bench.example/v1', kind: 'Network', spec: proposed };
  const input = { config, applied: previous, facts: { hostMTU } };
  const refusals = source.evaluate(rules, input).findings.map(({ rule }) => rule);
  assert.deepEqual(refusals, ['peer.genevePort', 'peer.widens']);
  return { rules, input };
}

export async function run() {
  const rules = await library.loadRules();
  const program = await findProgram('opa');
  const six = sixChecks();
  evaluationTime(rules, CASES, { seconds: 3 });
  // In turn, so that a slow spell of the machine falls on all alike.
  const [opa, peer, all] = medians(
    await repeat(7, () => [
      program && opaTime(program),
      evaluationTime(six.rules, [six.input], { engine: source }),
      evaluationTime(rules, CASES),
    ]),
  );
  const against = opa
    ? { baseline: { name: 'OPA', value: opa }, most: opa / 3 }
    : { note: 'opa was not found, so there is no baseline' };
  report('warm evaluate, six checks', peer, 'µs', against);
  report('warm evaluate, the whole rulebook', all, 'µs');

  // An empty environment, since NODE_EXTRA_CA_CERTS slows every start of node and would flatter the ratio.
  const start = (args) => timed(() => assert.notEqual(spawnSync(process.execPath, args, { env: {} }).status, 2));
  const check = [NETRULE, 'check', 'manifests/samples/network.yaml'];
  const [bare, plain, withPack] = medians(
    await repeat(21, async () => [
      await start(['-e', '0']),
      await start(check),
      await start([...check, '--rules', 'examples/site']),
    ]),
  );
  report('cold netrule check', plain, 'ms', { baseline: { name: 'node -e 0', value: bare }, most: 4 * bare });
  report('the same, with a pack', withPack, 'ms', { baseline: { name: 'no pack', value: plain }, most: 2 * plain });
}
