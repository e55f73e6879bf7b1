import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { findProgram } from '../../tools/control-plane/programs.js';
import { NETRULE } from '../../tools/local-cluster.js';
import { CASES } from '../support/conformance.js';
import { medians, repeat, report, timed } from './measure.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The built library, which is what users run. */
export const library = await import(here('../../dist/index.js'));

/** Microseconds for one evaluation, as the mean over all the inputs in turn for about that long. */
export function evaluationTime(rules, inputs, { seconds = 1 } = {}) {
  const started = performance.now();
  let count = 0;
  for (; performance.now() - started < 1000 * seconds; count += inputs.length)
    for (const input of inputs) library.evaluate(rules, input);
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

export async function run() {
  const rules = await library.loadRules();
  const program = await findProgram('opa');
  const changes = CASES.filter(({ config, applied }) => applied && config.kind === 'Network');
  evaluationTime(rules, CASES, { seconds: 5 });
  // In turn, so that a slow spell of the machine falls on all alike.
  const [opa, all, changed] = medians(
    await repeat(11, () => [program && opaTime(program), evaluationTime(rules, CASES), evaluationTime(rules, changes)]),
  );
  const against = opa
    ? { baseline: { name: 'OPA', value: opa }, most: opa / 3 }
    : { note: 'opa was not found, so there is no baseline' };
  report('warm evaluate, all conformance cases', all, 'µs', against);
  report('warm evaluate, changes to a Network only', changed, 'µs', against);

  // An empty environment, since NODE_EXTRA_CA_CERTS slows every start of node and would flatter the ratio.
  const start = (args) => timed(() => execFileSync(process.execPath, args, { env: {} }));
  const pairs = await repeat(31, async () => [
    await start(['-e', '0']),
    await start([NETRULE, 'check', 'manifests/samples/network.yaml']),
  ]);
  const [bare, check] = medians(pairs);
  report('cold netrule check', check, 'ms', { baseline: { name: 'node -e 0', value: bare }, most: 2.5 * bare });
}
