/** `netrule check`: the verdict. It starts often, so it loads nothing that explains, renders or connects. */
import type { Command } from 'commander';
import partition from 'lodash/partition.js';
import { failsStrictly } from '../../change/standing.js';
import { toGithub, toSarif } from '../../report/formats.js';
import { drawSkipped } from '../../report/skipped.js';
import { painter } from '../../report/snippet.js';
import { annotateUnjudged, drawUnjudged, unjudgedJson } from '../../report/unjudged.js';
import { annotate, decisionJson, drawCheck, findingsOf } from '../../report/verdict.js';
import { version } from '../../rulebook/version.js';
import {
  asJson,
  finish,
  forceOption,
  isRejected,
  judgeClusters,
  judgingCommand,
  print,
  type JudgingOptions,
} from '../judging.js';
import { examples, EXIT } from '../options.js';
import { stderr, stdout } from '../output.js';
import { fromRepositoryTop } from '../repository-options.js';

interface Options extends JudgingOptions {
  format: 'text' | 'json' | 'sarif' | 'github' | 'markdown';
  strict?: boolean;
}

export function define(command: Command): void {
  judgingCommand(
    command,
    'say whether a config, or a change to one, would be accepted',
    'text',
    'json',
    'sarif',
    'github',
    'markdown',
  )
    .option('--strict', 'fail on warnings too')
    .addOption(forceOption())
    .addHelpText(
      'after',
      examples(
        'netrule check install-config.yaml manifests/',
        'netrule check clusters/ --against-git origin/main --format markdown',
        'git show main:network.yaml | netrule check network.yaml --applied - --strict',
        'netrule check network.yaml --fact hostMTU=9000 --format json',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const { format, strict } = options;
  const judged = await judgeClusters(files, { ...options, onlyChanged: true });
  const { rules, judgements, unjudged, skipped } = judged;
  const [failures, warnings] = partition(unjudged, ({ severity }) => severity === 'error');
  const annotations = () =>
    fromRepositoryTop(
      [
        ...unjudged.map(annotateUnjudged),
        ...judgements.flatMap((each) => findingsOf(each).map((finding) => annotate(each, finding))),
      ],
      options.againstGit,
    );
  const notJudged = drawSkipped([
    ...failures.map(({ cluster, file }) => ({ what: cluster ?? file, why: 'these could not be built' })),
    ...skipped,
  ]);
  const paint = painter(stdout.colour);
  const verdicts = () =>
    judgements.length + unjudged.length > 0
      ? drawCheck(rules, judgements, paint, unjudged.length > 0)
      : 'nothing changes for the network';
  const formats = {
    text: () => [verdicts(), drawUnjudged(warnings, paint), notJudged].filter(Boolean).join('\n\n'),
    json: () => asJson([...judgements.map(decisionJson), ...unjudged.map(unjudgedJson)]),
    sarif: () => toSarif(annotations(), version()),
    github: () => toGithub(annotations()),
    markdown: async () => (await import('../../report/markdown.js')).toMarkdown(judged),
  };
  print(await formats[format]());
  if (format !== 'text' && format !== 'markdown') print(notJudged, stderr);
  print(drawUnjudged(failures, painter(stderr.colour)), stderr);

  const warned = warnings.length > 0 || judgements.some(({ decision }) => decision.findings.some(failsStrictly));
  if (failures.length > 0) process.exitCode = EXIT.failed;
  else finish(judgements.some(isRejected) || (warned && strict === true));
}
