/** What the commands that judge configs share: their flags, and the way from flags to judgements. */
import { Option, type Command } from 'commander';
import type { Rules } from '../engine/rules.js';
import { printableJson } from '../values/display.js';
import { configsIn, recordsIn } from '../input/configs.js';
import { nameOf } from '../engine/resources.js';
import { InputError } from '../input/text.js';
import type { Judgement } from '../change/judge.js';
import { judgeAll, type Inputs } from '../change/group.js';
import { maskPasswords } from '../values/passwords.js';
import { painter } from '../report/snippet.js';
import { listFindings, verdictLine } from '../report/verdict.js';
import { loadRules } from '../rulebook/load.js';
import { displayName, readDocuments } from '../input/config-files.js';
import { parseFacts } from '../input/fact-flags.js';
import { EXIT, formatOption, repeatable, rulesOption } from './options.js';
import { stderr, stdout, type Output } from './output.js';

export interface JudgingOptions {
  applied?: string[];
  rules?: string[];
  fact?: string[];
  cluster?: boolean;
}

export const addJudgingOptions = (command: Command): Command =>
  command
    .addOption(repeatable('--applied <file>', 'the applied record, as its ConfigMap or JSON, or an earlier config'))
    .addOption(repeatable('--fact <name=value>', 'something that is true of the cluster, such as hostMTU=9000'))
    .addOption(rulesOption());

/** A command that judges files, and prints in one of `formats`. The first is the default. */
export const judgingCommand = (command: Command, description: string, ...formats: string[]): Command =>
  addJudgingOptions(command.description(description))
    .addOption(
      new Option(
        '--cluster',
        'read the live config, record, facts and site rules through KUBECONFIG; nothing is written',
      ).conflicts('applied'),
    )
    .argument('[file...]', 'YAML or JSON files, or folders of them; - is standard input')
    .addOption(formatOption(...formats));

export async function judgeFiles(
  files: readonly string[],
  options: JudgingOptions,
): Promise<{ rules: Rules; judgements: Judgement[] }> {
  const { applied = [], cluster } = options;
  if (files.length === 0 && !cluster) throw new Error('name a file or a folder, - for standard input, or --cluster');
  if ([...files, ...applied].filter((path) => path === '-').length > 1)
    throw new Error('standard input (-) can be read only once');

  const { rules, ...world } = cluster
    ? await (await import('./cluster.js')).readCluster(options.rules)
    : { rules: await loadRules({ extra: options.rules }) };
  const given = parseFacts(rules, options.fact);
  const configs = [];
  for (const path of new Set(files)) configs.push(...configsIn(rules, await readDocuments(rules, path, true)));
  if (configs.length === 0 && files.length > 0) {
    const kinds = rules.program.resources.map((resource) => nameOf(rules, resource));
    throw new InputError(files.map(displayName).join(', '), `found no config; the kinds are ${kinds.join(', ')}`);
  }

  const judgements = judgeAll(rules, { configs, given, ...(await readApplied(rules, applied)), ...world });
  if (judgements.length === 0) throw new Error('the cluster holds no config; name a file to check against it');
  if (applied.length > 0 && !judgements.some((judgement) => judgement.applied)) {
    const wanted = nameOf(rules, judgements[0]!.target.resource);
    throw new InputError(applied.map(displayName).join(', '), `this is no record or earlier version of ${wanted}`);
  }
  return { rules, judgements };
}

export async function readApplied(rules: Rules, paths: readonly string[]) {
  const found: Required<Pick<Inputs, 'records' | 'earlier'>> = { records: [], earlier: [] };
  for (const path of paths) {
    const documents = await readDocuments(rules, path, false);
    const records = documents.flatMap((document) => recordsIn(rules, document));
    const earlier = configsIn(rules, documents);
    if (records.length + earlier.length === 0)
      throw new InputError(displayName(path), 'found no applied record or earlier config');
    found.records.push(...records);
    found.earlier.push(...earlier);
  }
  return found;
}

export const isRejected = ({ decision }: Judgement): boolean => decision.verdict === 'rejected';

/** Every report leaves through here, so that none shows a password. */
export function print(text: string, output: Output = stdout): void {
  if (text) output.write(`${maskPasswords(text)}\n`);
  if (text.match(/kubectl patch .*/g)?.some((command) => maskPasswords(command) !== command))
    stderr.write('warning: a patch shows *** for a password; put the password back before you run it\n');
}

/** One config's result by itself, and several as an array. */
export const asJson = (results: object[]): string => printableJson(results.length === 1 ? results[0] : results);

export function verdictsOf(rules: Rules, judgements: Judgement[], output: Output): string {
  const paint = painter(output.colour);
  return judgements
    .map((each) => [verdictLine(rules, each, paint, judgements.length > 1), ...listFindings(each, paint)].join('\n'))
    .join('\n\n');
}

export function finish(failed: boolean): void {
  process.exitCode = failed ? EXIT.findings : EXIT.ok;
}
