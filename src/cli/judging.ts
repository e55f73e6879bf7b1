/** What the commands that judge configs share: their flags, and the way from flags to judgements. */
import { Option, type Command } from 'commander';
import { judgeCluster, type Cluster, type Proposal } from '../change/cluster.js';
import { fromFiles } from '../change/from-files.js';
import type { Judgement } from '../change/judge.js';
import { withoutUnknown, type Unjudged } from '../change/unjudged.js';
import { whyNotWaivable } from '../change/waivers.js';
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import { InputError } from '../input/text.js';
import type { Skipped } from '../input/units.js';
import type { Resource } from '../language/program.js';
import type { Environment } from '../render/render-deploys.js';
import type { ClusterResult } from '../report/markdown.js';
import { drawSkipped } from '../report/skipped.js';
import { painter } from '../report/snippet.js';
import { drawUnjudged } from '../report/unjudged.js';
import { loadRules } from '../rulebook/load.js';
import { printableJson } from '../values/display.js';
import { maskPasswords } from '../values/passwords.js';
import { readClusterInputs, type InputOptions } from './cluster-inputs.js';
import { contextOption, EXIT, formatOption, repeatable, rulesOption } from './options.js';
import { stderr, stdout, type Output } from './output.js';
import { addRepositoryOptions } from './repository-options.js';
import { listPaths } from './versions.js';

export interface JudgingOptions extends InputOptions {
  rules?: string[];
  cluster?: boolean;
  context?: string;
  force?: boolean;
  waive?: string[];
  showSecrets?: boolean;
}

export interface Judged {
  rules: Rules;
  clusters: (ClusterResult & { isOverlay: boolean; cluster: Cluster; proposal: Proposal })[];
  /** Those of all the clusters. */
  judgements: Judgement[];
  unjudged: Unjudged[];
  skipped: Skipped[];
  /** Where the images come from. */
  environment: Environment;
}

export const addJudgingOptions = (command: Command): Command =>
  command
    .addOption(repeatable('--applied <file>', 'the applied record, as its ConfigMap or JSON, or an earlier config'))
    .addOption(repeatable('--fact <name=value>', 'something that is true of the cluster, such as hostMTU=9000'))
    .addOption(rulesOption());

/** A command that judges files, and prints in one of `formats`. The first is the default. */
export const judgingCommand = (command: Command, description: string, ...formats: string[]): Command =>
  addRepositoryOptions(addJudgingOptions(command.description(description)))
    .addOption(repeatable('--waive <rule>', 'turn this rule’s refusal of the change into a warning'))
    .option('--facts <file>', 'a YAML map of facts, with those of each cluster under "clusters"')
    .addOption(
      new Option(
        '--against-git <ref>',
        'take the same paths at the merge base with this commit for what is applied',
      ).conflicts(['applied', 'cluster', 'context']),
    )
    .addOption(
      new Option(
        '--cluster',
        'read the live config, record, facts and site rules through KUBECONFIG; nothing is written',
      ).conflicts('applied'),
    )
    .addOption(contextOption().implies({ cluster: true }).conflicts('applied'))
    .addOption(showSecretsOption())
    .argument('[file...]', 'YAML or JSON files, folders, kustomizations or a must-gather; - is standard input')
    .addOption(formatOption(...formats));

export const showSecretsOption = (): Option =>
  new Option('--show-secrets', 'print patches and the expressed config with their free text, which can hold passwords');

export const forceOption = (): Option =>
  new Option('--force', 'preview the change as if it were forced by deleting the applied record');

/** An overlay that cannot be built is among the `clusters`, with its `failure`. */
export async function judgeClusters(files: readonly string[], options: JudgingOptions): Promise<Judged> {
  const { applied = [], againstGit, cluster, force } = options;
  const paths = files.length === 0 && againstGit !== undefined ? ['.'] : files;
  if (paths.length === 0 && !cluster) throw new Error('name a file or a folder, - for standard input, or --cluster');
  if ([...paths, ...applied].filter((path) => path === '-').length > 1)
    throw new Error('standard input (-) can be read only once');
  if (againstGit !== undefined && paths.includes('-')) throw new Error('--against-git needs paths, and - has none');

  const { rules, environment, state, forbidden } = cluster
    ? await (await import('./cluster.js')).readCluster(options)
    : { rules: await loadRules({ extra: options.rules }), environment: process.env, state: undefined, forbidden: [] };
  const waive = options.waive?.flatMap((ids) => ids.split(','));
  const [idle] = waive?.flatMap((id) => whyNotWaivable(rules.program.resources, id) ?? []) ?? [];
  if (idle) throw new Error(`--waive: ${idle}`);
  const { clusters: read, unjudged, skipped, hasEarlier } = await readClusterInputs(rules, paths, options);
  skipped.push(...forbidden.map((what) => ({ what, why: 'you may not read these' })));
  const needsAll = paths.length === 0 && !options.partly;
  if (forbidden.length > 0 && needsAll)
    throw new Error(`the cluster cannot be judged as a whole: you may not read ${forbidden.join(', ')}`);
  if (cluster && read.filter(({ isOverlay }) => isOverlay).length > 1) throw severalClusters(paths, read);

  const clusters = read.map(({ name, isOverlay, inputs, failure }) => {
    const { cluster, proposal } = fromFiles(rules, inputs, state);
    const judged = failure ? [] : judgeCluster(cluster, { ...proposal, force, waive });
    const judgements = judged.map((each) => ({
      ...withoutUnknown(each),
      cluster: name,
      showSecrets: options.showSecrets,
    }));
    return { name, isOverlay, failure, judgements, cluster, proposal };
  });
  const judgements = clusters.flatMap((each) => each.judgements);
  if (judgements.length === 0 && needsAll)
    throw new Error('the cluster holds no config; name a file to check against it');
  if (judgements.length > 0 && unjudged.length === 0) {
    // An object with no earlier version is expected if others of its kind have one, or if a whole cluster is judged.
    const kinds = new Set(
      read
        .flatMap(({ inputs }) => [...(inputs.before?.configs ?? []), ...(inputs.before?.dumped ?? [])])
        .map(({ resource }) => resource),
    );
    if (
      applied.length > 0 &&
      hasEarlier &&
      !judgements.some((each) => each.applied ?? (kinds.has(each.target.resource) || isAmongGuarded(each, kinds)))
    ) {
      const wanted = nameOf(rules, judgements[0]!.target.resource);
      throw new InputError(listPaths(applied), `this is no record or earlier version of ${wanted}`);
    }
  }
  return { rules, clusters, judgements, unjudged, skipped, environment };
}

const isAmongGuarded = ({ target }: Judgement, kinds: Set<Resource>) =>
  target.resource.guarded === true && [...kinds].some(({ guarded }) => guarded);

/** For a command that needs all of its input. What is not judged is named on standard error. */
export async function judgeFiles(files: readonly string[], options: JudgingOptions): Promise<Judged> {
  const judged = await judgeClusters(files, options);
  print(drawUnjudged(judged.unjudged, painter(stderr.colour)), stderr);
  if (judged.judgements.length === 0 || judged.unjudged.some(({ severity }) => severity === 'error'))
    throw new Error('not all of the input could be judged');
  print(drawSkipped(judged.skipped), stderr);
  return judged;
}

export const severalClusters = (paths: readonly string[], clusters: { name?: string }[]): Error =>
  new InputError(
    listPaths(paths),
    `this holds ${clusters.length} clusters; name one of them, such as ${clusters[0]!.name}`,
  );

export const isRejected = ({ decision }: Judgement): boolean => decision.verdict === 'rejected';

/** Every report leaves through here, so that none shows the password of a URL unless the user has asked for that. */
export function print(text: string, output: Output = stdout, { showSecrets = false } = {}): void {
  if (text) output.write(`${showSecrets ? text : maskPasswords(text)}\n`);
}

/** One config's result by itself, and several as an array. */
export const asJson = (results: object[]): string => printableJson(results.length === 1 ? results[0] : results);

export function finish(failed: boolean): void {
  process.exitCode = failed ? EXIT.findings : EXIT.ok;
}
