/** `netrule render`: the objects that the operator would apply. */
import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { printableJson } from '../../values/display.js';
import { InputError } from '../../input/text.js';
import { objectsOf, toManifestYaml } from '../../report/manifest-yaml.js';
import { painter } from '../../report/snippet.js';
import { drawVerdicts } from '../../report/verdict.js';
import {
  finish,
  forceOption,
  isRejected,
  judgeFiles,
  judgingCommand,
  print,
  severalClusters,
  type JudgingOptions,
} from '../judging.js';
import { examples, repeatable } from '../options.js';
import { stderr, stdout } from '../output.js';

interface Options extends JudgingOptions {
  config?: string[];
  out?: string;
  format: 'yaml' | 'json';
}

export function define(command: Command): void {
  judgingCommand(command, 'print the objects that the operator would apply', 'yaml', 'json')
    .addOption(repeatable('--config <file>', 'the same as a file argument'))
    .option('--out <file>', 'write to this file, and not to standard output')
    .addOption(forceOption())
    .addHelpText(
      'after',
      examples(
        'netrule render --config network.yaml --out objects.yaml',
        'OVN_IMAGE=registry.example/ovn:1.1 netrule render --config network.yaml --fact hostMTU=9000',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const paths = [...(options.config ?? []), ...files];
  const { rules, clusters, judgements, environment } = await judgeFiles(paths, options);
  // The objects of several overlays would be applied to one cluster.
  const overlays = clusters.filter(({ isOverlay }) => isOverlay);
  if (overlays.length > 1) throw severalClusters(paths, overlays);
  const remarked = judgements.filter(({ decision }) => decision.findings.length > 0);
  print(drawVerdicts(rules, remarked, painter(stderr.colour)), stderr);
  if (judgements.some(isRejected)) return finish(true);

  const items = judgements.flatMap((judgement) => objectsOf(rules, judgement, environment));
  const text =
    options.format === 'json' ? `${printableJson({ apiVersion: 'v1', kind: 'List', items })}\n` : toManifestYaml(items);
  if (options.out === undefined || options.out === '-') stdout.write(text);
  else write(options.out, text);
}

function write(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new InputError(file, `it cannot be written (${(error as NodeJS.ErrnoException).code})`);
  }
}
