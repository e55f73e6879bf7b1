/** `netrule plan`: safe steps towards a config that is refused in one. */
import type { Command } from 'commander';
import { drawPlan, planJson } from '../../report/plan-report.js';
import { findPlan } from '../../change/route-plan.js';
import { painter } from '../../report/snippet.js';
import { asJson, finish, judgeFiles, judgingCommand, print, type JudgingOptions } from '../judging.js';
import { examples } from '../options.js';
import { stdout } from '../output.js';

interface Options extends JudgingOptions {
  format: 'text' | 'json';
}

export function define(command: Command): void {
  judgingCommand(command, 'print safe steps towards a config that is refused in one', 'text', 'json')
    .addHelpText(
      'after',
      examples(
        'netrule plan ipsec.yaml --cluster',
        'netrule plan network.yaml --applied applied-cluster.yaml --fact hostMTU=9000 --format json',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const { rules, judgements } = await judgeFiles(files, options);
  const plans = judgements.map((judgement) => findPlan(rules, judgement));
  const paint = painter(stdout.colour);
  print(
    options.format === 'json'
      ? asJson(plans.map((plan) => planJson(rules, plan)))
      : plans.map((plan) => drawPlan(rules, plan, paint, plans.length > 1)).join('\n\n'),
  );
  finish(plans.some(({ status }) => status === 'none'));
}
