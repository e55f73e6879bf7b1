/** `netrule diff`: what a change does to the objects. */
import type { Command } from 'commander';
import { diffOf, drawDiff } from '../../report/object-diff.js';
import type { Judgement } from '../../change/judge.js';
import { painter } from '../../report/snippet.js';
import { decisionJson, listFindings, verdictLine } from '../../report/verdict.js';
import {
  asJson,
  finish,
  forceOption,
  isRejected,
  judgeFiles,
  judgingCommand,
  print,
  type JudgingOptions,
} from '../judging.js';
import { examples } from '../options.js';
import { stdout } from '../output.js';

interface Options extends JudgingOptions {
  format: 'text' | 'json';
}

export function define(command: Command): void {
  judgingCommand(command, 'list the objects that a change adds, changes or removes, and what restarts', 'text', 'json')
    .addOption(forceOption())
    .addHelpText(
      'after',
      examples(
        'git show main:network.yaml | netrule diff network.yaml --applied -',
        'netrule diff audit.yaml --cluster',
        'netrule diff --cluster --rules my-site',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const { rules, judgements, environment } = await judgeFiles(files, options);
  const running =
    options.cluster && options.rules
      ? (await (await import('../cluster.js')).readCluster({ context: options.context })).rules
      : rules;
  const paint = painter(stdout.colour);
  // A refused change is not rolled out, so it has no diff.
  const diffFor = (judgement: Judgement) =>
    isRejected(judgement) ? undefined : diffOf(rules, judgement, environment, running);
  const asData = (judgement: Judgement) => {
    const { verdict, resource, cluster, findings } = decisionJson(judgement);
    return { verdict, resource, cluster, findings, ...diffFor(judgement) };
  };
  const asText = (judgement: Judgement) => {
    const diff = diffFor(judgement);
    const verdict = [verdictLine(rules, judgement, paint, judgements.length > 1), ...listFindings(judgement, paint)];
    return `${verdict.join('\n')}\n\n${diff ? drawDiff(diff, paint) : 'no object will change'}`;
  };
  print(options.format === 'json' ? asJson(judgements.map(asData)) : judgements.map(asText).join('\n\n'));
  finish(judgements.some(isRejected));
}
