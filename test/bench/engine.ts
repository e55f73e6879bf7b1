import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { findProgram } from '../../tools/control-plane/programs.js';
import { NETRULE } from '../../tools/local-cluster.js';
import { CASES } from '../support/conformance.js';
import { median, repeat, report, timed } from './measure.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The built library, which is what users run. */
export const library = await import(here('../../dist/index.js'));

/** Microseconds for one evaluation, over all the inputs in turn. */
export async function evaluationTime(rules, inputs, rounds = 41) {
  const pass = () => timed(() => inputs.forEach((input) => library.evaluate(rules, input)));
  await repeat(rounds, pass);
  return (1000 * median(await repeat(rounds, pass))) / inputs.length;
}

async function opaTime() {
  const opa = await findProgram('opa');
  if (!opa) return undefined;
  const args = [
    'bench',
    '--format=json',
    '--metrics=false',
    '-d',
    here('policy.rego'),
    '-i',
    here('input.json'),
    'data.main.result',
  ];
  const once = () => {
    const { T: nanoseconds, N: runs } = JSON.parse(execFileSync(opa, args, { encoding: 'utf8' }));
    return nanoseconds / runs / 1000;
  };
  return median(await repeat(3, once));
}

export async function run() {
  const rules = await library.loadRules();
  const opa = await opaTime();
  const against = opa
    ? { baseline: { name: 'OPA', value: opa }, most: opa / 3 }
    : { note: 'opa was not found, so there is no baseline' };
  report('warm evaluate, all conformance cases', await evaluationTime(rules, CASES), 'µs', against);
  const changes = CASES.filter(({ config, applied }) => applied && config.kind === 'Network');
  report('warm evaluate, changes to a Network only', await evaluationTime(rules, changes), 'µs', against);

  // An empty environment, since NODE_EXTRA_CA_CERTS slows every start of node and would flatter the ratio.
  const start = (args) => timed(() => execFileSync(process.execPath, args, { env: {} }));
  const pairs = await repeat(31, async () => [
    await start(['-e', '0']),
    await start([NETRULE, 'check', 'manifests/samples/network.yaml']),
  ]);
  const [bare, check] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  report('cold netrule check', check, 'ms', { baseline: { name: 'node -e 0', value: bare }, most: 2.5 * bare });
}
