/** `netrule check`: the verdict. It starts often, so it loads nothing that explains, renders or connects. */
import type { Command } from 'commander';
import { toGithub, toSarif } from '../../report/formats.js';
import { annotate, decisionJson, findingsOf } from '../../report/verdict.js';
import { version } from '../../rulebook/version.js';
import {
  asJson,
  finish,
  isRejected,
  judgeFiles,
  judgingCommand,
  print,
  verdictsOf,
  type JudgingOptions,
} from '../judging.js';
import { examples } from '../options.js';
import { stdout } from '../output.js';

interface Options extends JudgingOptions {
  format: 'text' | 'json' | 'sarif' | 'github';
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
  )
    .option('--strict', 'fail on warnings too')
    .addHelpText(
      'after',
      examples(
        'netrule check install-config.yaml manifests/',
        'git show main:network.yaml | netrule check network.yaml --applied - --strict',
        'netrule check network.yaml --fact hostMTU=9000 --format json',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const { rules, judgements } = await judgeFiles(files, options);
  const annotations = () => judgements.flatMap((each) => findingsOf(each).map((finding) => annotate(each, finding)));
  const formats = {
    text: () => verdictsOf(rules, judgements, stdout),
    json: () => asJson(judgements.map(decisionJson)),
    sarif: () => toSarif(annotations(), version()),
    github: () => toGithub(annotations()),
  };
  print(formats[options.format]());
  const warned = judgements.some(({ decision }) => decision.findings.some(({ severity }) => severity === 'warning'));
  finish(judgements.some(isRejected) || (warned && options.strict === true));
}
