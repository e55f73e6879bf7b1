/** `netrule map`: what a cluster's network is made of. */
import type { Command } from 'commander';
import { mapMarkdown } from '../../report/map-markdown.js';
import { drawMaps, mapsJson } from '../../report/map-text.js';
import { mapOf } from '../../report/network-map.js';
import { painter } from '../../report/snippet.js';
import { printableJson } from '../../values/display.js';
import { judgeClusters, print, type JudgingOptions } from '../judging.js';
import { contextOption, examples, EXIT, formatOption, repeatable, rulesOption } from '../options.js';
import { stdout } from '../output.js';
import { addRepositoryOptions } from '../repository-options.js';

interface Options extends JudgingOptions {
  format: 'text' | 'json' | 'markdown';
}

export function define(command: Command): void {
  addRepositoryOptions(command.description('show a network’s providers, address ranges, MTUs and findings'))
    .argument('[path...]', 'files, folders or a repository; by default, the current folder')
    .option('--cluster', 'read the cluster through KUBECONFIG; nothing is written')
    .addOption(contextOption().implies({ cluster: true }))
    .addOption(repeatable('--fact <name=value>', 'something that is true of the cluster, such as hostMTU=9000'))
    .addOption(rulesOption())
    .addOption(formatOption('text', 'json', 'markdown'))
    .addHelpText('after', examples('netrule map', 'netrule map --cluster', 'netrule map clusters/ --format markdown'))
    .action(run);
}

async function run(paths: string[], options: Options): Promise<void> {
  const wanted = paths.length > 0 || options.cluster ? paths : ['.'];
  const { clusters, unjudged, skipped } = await judgeClusters(wanted, { ...options, partly: true });
  const survey = { maps: clusters.filter(({ failure }) => !failure).map(mapOf), unjudged, skipped };
  const formats = {
    text: () => drawMaps(survey, painter(stdout.colour)),
    json: () => printableJson(mapsJson(survey)),
    markdown: () => mapMarkdown(survey),
  };
  print(formats[options.format]());
  // The map shows findings, but they do not affect its exit status.
  if (unjudged.some(({ severity }) => severity === 'error')) process.exitCode = EXIT.failed;
}
