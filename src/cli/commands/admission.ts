/** `netrule admission`: the policies that the operator would publish, and the rules that they leave to it. */
import { type Command, Option } from 'commander';
import groupBy from 'lodash/groupBy.js';
import { policiesFor, resourceFloor } from '../../admission/cluster-floor.js';
import { admitted, policyName, type Publication } from '../../admission/policy.js';
import { printable, printableJson } from '../../values/display.js';
import { Cluster, judgeCluster } from '../../change/cluster.js';
import { toManifestYaml } from '../../report/manifest-yaml.js';
import { installationOf } from '../../operator/runtime/installation.js';
import { loadRules } from '../../rulebook/load.js';
import { parseFacts } from '../../input/fact-flags.js';
import { readApplied } from '../versions.js';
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
  const { publicationOf } = await import('../../operator/guard/publication.js');
  const installation = installationOf(process.env);
  const rules = await loadRules({ extra: options.rules });
  const facts = parseFacts(rules, options.fact);
  const applied = await readApplied(rules, options.applied ?? []);
  const [records, earlier] = [applied.flatMap((each) => each.records), applied.flatMap((each) => each.configs)];
  // Given an earlier config, use the record that the operator would have written for it.
  const implied = judgeCluster(new Cluster(rules), { objects: earlier, given: facts })
    .filter(({ target }) => target.resource.record !== undefined)
    .map(({ target, decision }) => ({ resource: target.resource, file: '', spec: decision.expressed }));
  const cluster = new Cluster(rules, { live: earlier, records: [...implied, ...records], facts });

  const publication = publicationOf(mode, installation);
  const items = policiesFor(cluster, { publication }).flatMap(({ policy, binding }) => [policy, binding]);
  stdout.write(
    format === 'json' ? `${printableJson({ apiVersion: 'v1', kind: 'List', items })}\n` : toManifestYaml(items),
  );
  for (const { resource, holds, omissions } of admitted(rules).map((each) => resourceFloor(cluster, each))) {
    const held = holds.map(({ rule }) => rule.id).join(', ') || 'no rule';
    const left = Object.entries(groupBy(omissions, 'reason')).map(
      ([reason, some]) => `  left to the webhook, since ${reason}: ${some.map(({ rule }) => rule).join(', ')}`,
    );
    if (holds.length + left.length > 0)
      print([`${policyName(resource, publication)} holds ${held}`, ...left].map(printable).join('\n'), stderr);
  }
}
