/** `netrule history`: the changes to the network, the configs that were applied last, and the way back to one. */
import type { Command } from 'commander';
import { Cluster } from '../../change/cluster.js';
import { judge } from '../../change/judge.js';
import { commandFor, patched, patchesFor } from '../../change/patches.js';
import { findPlan } from '../../change/route-plan.js';
import type { Revision } from '../../operator/rollout/history.js';
import { describeChangedField } from '../../report/changed-fields.js';
import { drawPlan, planJson } from '../../report/plan-report.js';
import { painter } from '../../report/snippet.js';
import { printable, printableJson } from '../../values/display.js';
import { editsBetween } from '../../values/edits.js';
import type { Snapshot } from '../cluster.js';
import { finish, print, showSecretsOption } from '../judging.js';
import { contextOption, examples, formatOption, resourceOption } from '../options.js';
import { stdout } from '../output.js';

interface Options {
  context?: string;
  resource: string;
  format: 'text' | 'json';
  to?: string;
  changes?: boolean;
  showSecrets?: boolean;
}

export function define(command: Command): void {
  command
    .description('list the changes that can affect the network, and the last 20 configs that were applied')
    .addOption(contextOption())
    .addOption(resourceOption())
    .addOption(formatOption('text', 'json'))
    .option('--changes', 'list only the changes; without it, JSON has only the configs')
    .option('--to <revision>', 'print the safe way back to this one')
    .addOption(showSecretsOption())
    .addHelpText('after', examples('netrule history', 'netrule history --to 7'))
    .action(run);
}

async function run(options: Options): Promise<void> {
  const [{ withCluster }, { readState }, { readHistory }, { PROFILES }] = await Promise.all([
    import('../connection.js'),
    import('../cluster.js'),
    import('../../operator/rollout/history.js'),
    import('../../operator/manage/profiles.js'),
  ]);
  const { readEitherLog } = await import('../traffic-status.js');
  const { drawLog } = await import('../../operator/changes/change-log.js');
  await withCluster(options, async (client, installation) => {
    const log = await readEitherLog(client, installation);
    if (options.changes) return print(options.format === 'json' ? printableJson(log) : drawLog(log));
    const { content: revisions = [] } = await readHistory(client, installation.namespace, options.resource);
    // A spec can hold free text, which the list of changes hides.
    if (options.to === undefined)
      return print(
        options.format === 'json'
          ? printableJson(revisions.map((each) => ({ ...each, spec: undefined })))
          : [`Changes:\n${drawLog(log)}`, ...drawHistory(revisions)].join('\n\n'),
      );
    const { spec } = revisions.find(({ revision }) => String(revision) === options.to) ?? {};
    if (!spec)
      throw new Error(
        `the config of revision ${printable(options.to)} is not kept; netrule history lists those that are`,
      );
    const { resource } = PROFILES.find(({ name }) => name === options.resource)!;
    printWayTo(spec, resource, await readState(client, installation), options);
  });
}

/** The guard applies no config. */
function drawHistory(revisions: Revision[]): string[] {
  const blocks = revisions.map(({ revision, time, manager, forced, waived = [], step, rollback, changes }) => {
    const marks = [
      forced && 'forced',
      waived.length > 0 && `waived ${waived.join(', ')}`,
      rollback && 'rollback',
      step && `step: ${step}`,
    ];
    const head = [revision, time, manager ?? 'unknown', ...marks].filter(Boolean).join('  ');
    return [printable(head), ...changes.map((change) => `    ${describeChangedField(change)}`)].join('\n');
  });
  return blocks.length > 0 ? [['Applied configs:', ...blocks].join('\n')] : [];
}

function printWayTo(
  spec: NonNullable<Revision['spec']>,
  resource: string,
  { rules, state }: Snapshot,
  { format, showSecrets }: Options,
): void {
  const found = new Cluster(rules, state).managed.judgements.find(({ target }) => target.resource.name === resource);
  if (!found) throw new Error(`the cluster has no ${resource}`);
  const live = { ...found, showSecrets };
  const patches = patchesFor(live, editsBetween(live.decision.expressed, spec));
  const plan = findPlan(rules, judge(rules, patched(live, patches)));
  const direct = plan.status === 'unneeded' ? patches.map((patch) => commandFor(rules, live, patch)) : [];
  print(
    format === 'json'
      ? printableJson({ ...planJson(rules, plan), patches: direct })
      : [drawPlan(rules, plan, painter(stdout.colour), false), ...direct.map(({ command }) => command)].join('\n'),
    stdout,
    { showSecrets },
  );
  finish(plan.status === 'none');
}
