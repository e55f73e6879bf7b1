/** `netrule plan`: safe steps towards a config that is refused in one. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { toManifestYaml } from '../../report/manifest-yaml.js';
import { drawPlan, manifestsOfPlan, planJson } from '../../report/plan-report.js';
import { findPlan, type Plan } from '../../change/route-plan.js';
import { painter } from '../../report/snippet.js';
import { asJson, finish, judgeFiles, judgingCommand, print, type JudgingOptions } from '../judging.js';
import { examples } from '../options.js';
import { stderr, stdout } from '../output.js';

interface Options extends JudgingOptions {
  format: 'text' | 'json';
  write?: string;
}

export function define(command: Command): void {
  judgingCommand(command, 'print safe steps towards a config that is refused in one', 'text', 'json')
    .option('--write <dir>', 'also write a whole manifest for each step, as step-1.yaml and so on')
    .addHelpText(
      'after',
      examples(
        'netrule plan ipsec.yaml --cluster',
        'netrule plan --cluster --write steps/',
        'netrule plan network.yaml --applied applied-cluster.yaml --fact hostMTU=9000 --format json',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const { rules, judgements } = await judgeFiles(files, options);
  const plans = judgements.map((judgement) => findPlan(rules, judgement));
  if (options.write !== undefined) writeSteps(plans, options.write);
  const paint = painter(stdout.colour);
  print(
    options.format === 'json'
      ? asJson(plans.map((plan) => planJson(rules, plan)))
      : plans.map((plan) => drawPlan(rules, plan, paint, plans.length > 1)).join('\n\n'),
    stdout,
    options,
  );
  finish(plans.some(({ status }) => status === 'none'));
}

function writeSteps(plans: Plan[], folder: string): void {
  const found = plans.filter((plan) => plan.status === 'found');
  if (found.length > 1) throw new Error(`--write takes one plan, and there are ${found.length}; name one config`);
  const steps = found
    .flatMap(manifestsOfPlan)
    .map((objects, at) => ({ file: join(folder, `step-${at + 1}.yaml`), objects }));
  const taken = steps.find(({ file }) => existsSync(file));
  if (taken) throw new Error(`${taken.file} exists already; name another folder`);
  for (const { file, objects } of steps) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, toManifestYaml(objects));
    stderr.write(`wrote ${file}\n`);
  }
}
