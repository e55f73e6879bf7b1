/** `netrule admission`: the policies that the operator would publish, and the rules that they leave to it. */
import { type Command, Option } from 'commander';
import groupBy from 'lodash/groupBy.js';
import { compileResource, type Omission } from '../../admission/validations.js';
import { deletionPolicies } from '../../admission/deletion.js';
import { admitted, policiesOf, policyName, type Publication } from '../../admission/policy.js';
import { printable, printableJson } from '../../values/display.js';
import { Cluster, judgeCluster } from '../../change/cluster.js';
import { toManifestYaml } from '../../report/manifest-yaml.js';
import type { Resource } from '../../language/program.js';
import { installationOf } from '../../operator/runtime/installation.js';
import { loadRules } from '../../rulebook/load.js';
import { parseFacts } from '../../input/fact-flags.js';
import { readApplied } from '../cluster-inputs.js';
import { addJudgingOptions, print, type JudgingOptions } from '../judging.js';
import { examples, formatOption } from '../options.js';
import { stderr, stdout } from '../output.js';

interface Options extends JudgingOptions {
  mode: Publication['mode'];
  format: 'yaml' | 'json';
}

export function define(command: Command): void {
  addJudgingOptions(command.description('print the admission policies, and list the rules that they leave out'))
    .addOption(
      new Option('--mode <mode>', 'what the bindings do about a refusal').choices(['warn', 'deny']).default('warn'),
    )
    .addOption(formatOption('yaml', 'json'))
    .addHelpText('after', examples('netrule admission --applied applied.yaml --fact hostMTU=1500 --mode deny'))
    .action(run);
}

async function run({ mode, format, ...options }: Options): Promise<void> {
  // These load the cluster client, which `--help` can do without.
  const { publicationOf } = await import('../../operator/guard/admission-publisher.js');
  const { VOLATILE_FACTS } = await import('../../operator/guard/situations.js');
  const installation = installationOf(process.env);
  const rules = await loadRules({ extra: options.rules });
  const facts = parseFacts(rules, options.fact);
  const applied = await readApplied(rules, options.applied ?? []);
  const [records, earlier] = [applied.flatMap((each) => each.records), applied.flatMap((each) => each.configs)];
  const decisions = judgeCluster(new Cluster(rules), { objects: earlier, given: facts }).map(
    ({ decision }) => decision,
  );
  const appliedTo = (resource: Resource) => {
    if (resource.record === undefined) return undefined;
    const record = records.findLast((each) => each.resource === resource);
    return record?.spec ?? decisions.findLast((each) => each.resource === resource.name)?.expressed;
  };
  const situationOf = (resource: Resource) => ({ applied: appliedTo(resource), facts, volatile: VOLATILE_FACTS });

  const publication = publicationOf(mode, installation);
  const results = admitted(rules).map((resource) => ({ resource, ...compileResource(rules, resource, situationOf) }));
  const items = [
    ...results.flatMap((compiled) => policiesOf(compiled.resource, compiled, publication)),
    ...deletionPolicies(admitted(rules), publication),
  ].flatMap(({ policy, binding }) => [policy, binding]);
  stdout.write(
    format === 'json' ? `${printableJson({ apiVersion: 'v1', kind: 'List', items })}\n` : toManifestYaml(items),
  );
  for (const { resource, validations, omissions } of results) {
    const heading = `${policyName(resource, publication)}: ${validations.length} validations; left to the operator:`;
    print([heading, ...listOmissions(omissions)].map(printable).join('\n'), stderr);
  }
}

function listOmissions(omissions: Omission[]): string[] {
  const byReason = groupBy(omissions, ({ reason, partly }) => (partly ? `in part, since ${reason}` : reason));
  return Object.entries(byReason).map(([why, some]) => `  ${some.map(({ rule }) => rule).join(', ')}: ${why}`);
}
