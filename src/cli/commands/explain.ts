/** `netrule explain`: why, for a person. */
import { Option, type Command } from 'commander';
import type { Rules } from '../../engine/rules.js';
import { explain, explanationJson, forcingAdvice, waiverAdvice } from '../../report/explanation.js';
import { drawStory, fieldsNamed, storyOf, unknownField } from '../../report/field-story.js';
import type { Judgement } from '../../change/judge.js';
import { drawRuleStory, ruleStories } from '../../report/rule-story.js';
import { painter } from '../../report/snippet.js';
import { someJudgements } from '../../report/verdict.js';
import { loadRules } from '../../rulebook/load.js';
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
  field?: string;
  rule?: string;
}

export function define(command: Command): void {
  judgingCommand(command, 'say why a config is accepted or refused, and how to undo a refused change', 'text', 'json')
    .addOption(new Option('--field <path>', 'tell how one field got its value').conflicts('rule'))
    .option('--rule <id>', 'show one rule, and whether it held, failed or was skipped')
    .addOption(forceOption())
    .addHelpText(
      'after',
      examples(
        'netrule explain network.yaml --applied applied-cluster.yaml',
        'netrule explain --cluster',
        'netrule explain network.yaml --field mtu',
        'netrule explain network.yaml --rule ovn.overlay.portRange',
      ),
    )
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  const ruleAlone = options.rule !== undefined && files.length === 0 && !options.cluster;
  const { rules, judgements } = ruleAlone
    ? { rules: await loadRules({ extra: options.rules }), judgements: [] }
    : await judgeFiles(files, options);
  print(report(rules, judgements, options), stdout, options);
  finish(judgements.some(isRejected));
}

function report(rules: Rules, judgements: Judgement[], { format, field, rule }: Options): string {
  const style = { colour: stdout.colour, named: judgements.length > 1 };
  if (rule !== undefined) {
    const stories = ruleStories(rules, judgements, rule);
    if (format === 'json') return asJson(stories);
    return stories.map((story) => drawRuleStory(story, painter(style.colour))).join('\n\n');
  }
  if (field !== undefined) {
    const found = judgements.flatMap((each) => fieldsNamed(each, field).map((path) => [each, path] as const));
    const resources = judgements.map(({ target }) => target.resource);
    if (found.length === 0) throw new Error(unknownField(resources, field));
    if (format === 'json') return asJson(found.map(([each, path]) => storyOf(rules, each, path)));
    return found.map(([each, path]) => drawStory(rules, each, path, style)).join('\n\n');
  }
  if (format === 'json') return asJson(judgements.map((each) => explanationJson(rules, each)));
  const { shown, rest } = someJudgements(judgements);
  return [
    ...shown.map((each) => explain(rules, each, style)),
    ...rest,
    waiverAdvice(judgements),
    forcingAdvice(judgements),
  ]
    .filter(Boolean)
    .join('\n\n');
}
