/** `netrule check`: the verdict. It starts often, so it loads nothing that explains, renders or connects. */
import type { Command } from 'commander';
import type { Annotation } from '../../report/annotation.js';
import { failsStrictly } from '../../change/standing.js';
import { toGithub, toSarif } from '../../report/formats.js';
import { drawSkipped } from '../../report/skipped.js';
import { painter } from '../../report/snippet.js';
import { annotate, decisionJson, drawVerdicts, findingsOf } from '../../report/verdict.js';
import { version } from '../../rulebook/version.js';
import { printable } from '../../values/display.js';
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
  const { rules, clusters, judgements, skipped } = await judgeClusters(files, options);
  const unbuilt = clusters.flatMap(({ name = '', failure }) => (failure ? [{ name, failure }] : []));
  const annotations = (): Annotation[] => [
    ...unbuilt.map(({ name, failure }): Annotation => ({
      severity: 'error',
      code: 'input.unbuilt',
      message: failure,
      file: name,
      notes: [],
    })),
    ...judgements.flatMap((each) => findingsOf(each).map((finding) => annotate(each, finding))),
  ];
  const notJudged = drawSkipped([
    ...unbuilt.map(({ name }) => ({ what: name, why: 'these overlays could not be built' })),
    ...skipped,
  ]);
  const formats = {
    text: () => [drawVerdicts(rules, judgements, painter(stdout.colour)), notJudged].filter(Boolean).join('\n\n'),
    json: () =>
      asJson([
        ...judgements.map(decisionJson),
        ...unbuilt.map(({ name, failure }) => ({ verdict: 'not judged', findings: [], cluster: name, error: failure })),
      ]),
    sarif: () => toSarif(annotations(), version()),
    github: () => toGithub(annotations()),
    markdown: async () => (await import('../../report/markdown.js')).toMarkdown(rules, clusters, skipped),
  };
  print(await formats[format]());
  if (format !== 'text' && format !== 'markdown') print(notJudged, stderr);
  for (const { failure } of unbuilt) print(`error: ${printable(failure)}`, stderr);

  const warned = judgements.some(({ decision }) => decision.findings.some(failsStrictly));
  if (unbuilt.length > 0) process.exitCode = EXIT.failed;
  else finish(judgements.some(isRejected) || (warned && strict === true));
}
