/** A pack that is checked against the interface of the built-in rules gives what checking everything together gives. */
import test from 'ava';
import { Rules } from '../../src/engine/rules.js';
import { evaluate, render } from '../../src/index.js';
import { compile } from '../../src/language/compile.js';
import { ruleListsOf } from '../../src/language/program.js';
import { readExtra } from '../../src/rulebook/load.js';
import { readStored } from '../../src/rulebook/stored-program.js';
import { CASES } from '../support/conformance.js';

const OVN = `for Network
  at spec.defaultNetwork.ovnKubernetesConfig
  when spec.defaultNetwork.type == "OVNKubernetes"`;

const pack = (...texts) => texts.map((text, at) => ({ name: `${at}.rule`, text, origin: 'pack' }));

function checkBothWays(added) {
  const stored = readStored();
  if (!stored) throw new Error('the build is out of date');
  const files = [...stored.program.sources, ...added];
  const whole = compile(files);
  // A pack is not told of warnings that the built-in rules have by themselves.
  const diagnostics = whole.diagnostics.filter(
    ({ severity, file }) => severity === 'error' || !file.startsWith('rules/'),
  );
  return { whole: { ...whole, diagnostics }, apart: compile(files, stored) };
}

/** Definitions and variables are numbered in the order in which they are checked, so the rules' terms are left out. */
const summaryOf = ({ resources }) =>
  Object.fromEntries(
    resources.flatMap((resource) =>
      ruleListsOf(resource)
        .flat()
        .map(({ id, site, reads, fillsPast, waiver, unwaivable }) => [
          `${resource.name} ${id} ${site}`,
          JSON.parse(
            JSON.stringify({
              reads: {
                ...reads,
                facts: reads.facts.toSorted(),
                fields: reads.fields.map((read) => JSON.stringify(read)).sort(),
              },
              fillsPast,
              waiver,
              unwaivable,
            }),
          ),
        ]),
    ),
  );

test('providers, addons and changes to built-in rules give the same rules, decisions and objects', (t) => {
  const { whole, apart } = checkBothWays([
    ...readExtra(['examples/lldp', 'examples/routed', 'test/data/tiny-provider']),
    ...pack(
      `ruleset site ${OVN}
      field .zones: list<{name: string}> key name
      mutable .zones.*
      override .genevePort = 7000 because "the firewall"
      waive ovn.overlay.mtu because "we rebuild the nodes"
      forbid waiving ovn.overlay.genevePort because "the firewall"
      warn few: count(providers.types) < 4 message "the providers are {providers.types}"
      warn roomy: (provider.mtu ?? 0) > 1300 message "the MTU is small"
      include frr.peering`,
    ),
  ]);
  t.deepEqual([whole.diagnostics, apart.diagnostics], [[], []]);
  t.deepEqual(summaryOf(apart.program), summaryOf(whole.program));
  const [expected, actual] = [new Rules(whole.program), new Rules(apart.program)];
  const routed = CASES.slice(0, 20).map((input) =>
    JSON.parse(JSON.stringify(input).replace(/OVNKubernetes/g, 'routed')),
  );
  let rendered = 0;
  for (const [at, input] of [...CASES, ...routed].entries()) {
    const decision = evaluate(expected, input);
    t.deepEqual(evaluate(actual, input), decision, input.name);
    if (at % 3 > 0 || decision.verdict !== 'accepted' || input.facts?.openshift) continue;
    t.deepEqual(render(actual, decision, {}), render(expected, decision, {}), input.name);
    rendered++;
  }
  t.true(rendered > 30);
});

test('mistakes against the built-in rules give the same diagnostics', (t) => {
  const { whole, apart } = checkBothWays(
    pack(
      `ruleset a ${OVN}\ndefault .genevePort = 1`,
      `ruleset b ${OVN}\nfield .genevePort: int`,
      `ruleset c ${OVN}\nfield .extra: int`,
      `ruleset d for Network\nrequire x: spec.defaultNetwork.ovnKubernetesConfig.genevePort > 1 message "x"`,
      `ruleset e for Network\nrequire x: count(providers.typs) > 1 and naming.isObjectNam("a") message "x"`,
      `ruleset f for NetworkAddonsConfig\nrequire x: has(provider.mtu) message "x"`,
      `ruleset g for Network\nsupply platform = "None"\nfact hostMTU: int`,
      `ruleset h for Network\nfield spec.defaultNetwork.ovnKubernetesConfig.ipv4: object`,
      `ruleset i for Network\nfield spec.migration.mtu.machine: object\nmutable spec.migration.mtu.machine`,
      `ruleset j for Network\neach pool in spec.clusterNetwork {\n  include frr.peering\n}`,
    ),
  );
  t.true(whole.diagnostics.length >= 9);
  t.deepEqual(apart.diagnostics, whole.diagnostics);
});

test('a list with a key counts in an object that built-in rules compare', (t) => {
  const { whole, apart } = checkBothWays(
    pack(
      'ruleset a for Network\nfield spec.migration.mtu.zones: list<{name: string}> key name\nmutable spec.migration.mtu.zones.*',
    ),
  );
  const keyedIn = ({ resources }) => JSON.stringify(resources).match(/"name":"zones","type"/g).length;
  t.true(keyedIn(whole.program) > 1);
  t.is(keyedIn(apart.program), keyedIn(whole.program));
});

test('what a pack passes to built-in templates cannot depend on the applied record', (t) => {
  const { whole, apart } = checkBothWays(
    pack('ruleset a for Network\ninclude frr.peering when changed(spec.logLevel)'),
  );
  for (const { diagnostics } of [whole, apart]) t.regex(diagnostics[0].message, /cannot depend on `previous`/);
});

test('no built-in statement is checked again for a provider', (t) => {
  const stored = readStored();
  const { outline } = compile([...stored.program.sources, ...readExtra(['examples/routed'])], stored).draft.checker;
  t.deepEqual([...new Set(outline.statements.map(({ block }) => block.ruleset))], ['routed', 'routed.provider']);
});
