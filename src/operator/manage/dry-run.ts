/** What the operator would do to a cluster, worked out by the same plan and by the API server's own dry runs. */
import isEqual from 'lodash/isEqual.js';
import { idOf, unrendered } from '../../change/prune.js';
import { contentOf } from '../../kube/applier.js';
import type { KubeClient } from '../../kube/client.js';
import { keyOf, type KubeObject, refOf } from '../../kube/objects.js';
import { identify, type Manifest, nodesRebootedBy, WORKLOADS } from '../../render/manifest.js';
import { describeFinding, kubectlName } from '../../report/summary.js';
import { printable } from '../../values/display.js';
import { getPath } from '../../values/json.js';
import { MEASURED_FACTS } from '../facts/host-mtu.js';
import { Keeper } from './keeper.js';
import { findLeftovers } from './leftovers.js';
import { besideController, isMarked, isSomeoneElses, isSomeoneElsesCrd } from './manifests.js';
import { messageOf, unlessUnserved } from '../../kube/errors.js';
import { missingPacks } from './pack-keeper.js';
import { type PassInputs, planPass } from './target.js';
import { type Profile } from './profiles.js';
import type { Installation } from '../runtime/installation.js';
import { judgeStored, readManaged, singletonRef, specIn } from './stored.js';
import { pendingCopies } from './sources.js';

interface Preview {
  text: string;
  /** Whether every config is accepted, and every object would be too. */
  ok: boolean;
}

export async function previewChanges(client: KubeClient, installation: Installation): Promise<Preview> {
  const { rules, resources } = await readManaged(client, installation);
  const previews = await Promise.all(
    resources.map(({ stored, facts }) =>
      preview(client, { rules, installation, stored, judgement: judgeStored(rules, stored, facts) }),
    ),
  );
  return {
    text: `${previews.map(({ text }) => text).join('\n\n')}\n\nNothing was written.\n`,
    ok: previews.every(({ ok }) => ok),
  };
}

const line = (action: string, subject: string) => `  ${action.padEnd(8)}${subject}`;

async function preview(client: KubeClient, inputs: Omit<PassInputs, 'owner' | 'stale'>): Promise<Preview> {
  const { rules, stored, judgement } = inputs;
  const { profile, records } = stored;
  const { resource } = judgement.target;
  const title = kubectlName(resource);
  const sources = judgement.sources.map((part) => judgement.decisions.get(part)!);
  const ofSources = sources.flatMap(({ findings }) =>
    findings.map((each) => line(each.severity, describeFinding(judgement, each))),
  );
  const sourcesOk = sources.every(({ verdict }) => verdict === 'accepted');
  if (!stored.object && judgement.copies.length === 0)
    return { text: [`${title}: does not exist, so there is nothing to do`, ...ofSources].join('\n'), ok: sourcesOk };
  const { name, ...kind } = singletonRef(resource);
  const config = stored.object ?? { ...kind, metadata: { name } };
  if (profile.isUnmanaged?.(specIn(config)))
    return { text: `${title}: is Unmanaged, so there is nothing to do`, ok: true };
  const missing = missingPacks(rules, stored);
  if (missing.length > 0)
    return { text: `${title}: needs the missing rule pack ${missing.join(', ')}, so nothing is changed`, ok: false };

  const keeper = await new Keeper(client, profile).of(config);
  const { verdict, findings, target } = planPass({ ...inputs, owner: config, keeper, stale: MEASURED_FACTS });
  const why =
    verdict.kind === 'refused'
      ? `\n${verdict.message}`
      : verdict.kind === 'held'
        ? ` until ${verdict.facts.join(', ')} has been measured`
        : '';
  const lines = [`${title}: ${verdict.kind}${why}`, ...ofSources];
  const accepted = sourcesOk && verdict.kind !== 'refused';
  for (const finding of findings)
    if (finding.severity === 'warning') lines.push(line('warning', describeFinding(judgement, finding)));
  if (pendingCopies(rules, stored, judgement))
    lines.push(
      line('copy', `the fields of ${judgement.sources.map((source) => kubectlName(source.resource)).join(', ')}`),
    );
  if (!target) return { text: lines.join('\n'), ok: accepted };

  const { decision, objects } = target;
  if ((verdict.kind === 'accepted' || target.amendsRecord) && !isEqual(records.applied, decision.expressed))
    lines.push(line('record', `ConfigMap ${keyOf(records.recordRef)}`));
  const changes: [string, string][] = [];
  for (const object of objects) changes.push(await changeTo(client, profile, object));
  const pruned = target.incomplete ? [] : unrendered(records.state.inventory, objects).deleted;
  const deletions: string[] = [];
  for (const ref of pruned)
    deletions.push(line('delete', withReboots(idOf(ref), await unlessUnserved(client.get(ref)))));
  const leftovers = records.inherited
    ? await findLeftovers(client, profile, inputs.installation, objects, [records.recordRef, refOf(config)])
    : records.state.leftovers;
  lines.push(
    ...changes.filter(([action]) => action !== 'same').map((change) => line(...change)),
    ...deletions,
    ...leftovers.map((id) => line('leave', `${id} (upstream's; left running, and not managed)`)),
    `  ${changes.filter(([action]) => action === 'same').length} objects are already as they should be`,
  );
  return { text: lines.join('\n'), ok: accepted && changes.every(([action]) => action !== 'fail') };
}

function withReboots(id: string, object: KubeObject | undefined): string {
  const nodes = object && nodesRebootedBy(object);
  return nodes ? `${id} (reboots ${printable(nodes)})` : id;
}

async function changeTo(
  client: KubeClient,
  { fieldManager }: Profile,
  object: Manifest,
): Promise<[action: string, subject: string]> {
  const id = identify(object);
  const live = await unlessUnserved(client.get(refOf(object)));
  const isCreateOnly = live && isMarked(object, 'createOnly');
  if (isMarked(object, 'createWait') || (isCreateOnly && WORKLOADS.includes(object.kind)))
    return ['hold', `${id} (until its turn in the rollout)`];
  if (!live) return ['create', withReboots(id, object)];
  if (isMarked(object, 'optional') && isSomeoneElses(live, object))
    return ['fail', `${id}: it already exists and is not netrule’s`];
  if (isSomeoneElsesCrd(live)) return ['keep', `${id} (its own schema stays)`];
  if (isCreateOnly) return ['same', id];
  try {
    const result = await client.apply(besideController(object, live), { fieldManager, force: true, dryRun: true });
    if (isEqual(contentOf(result), contentOf(live))) return ['same', id];
    const restarts =
      WORKLOADS.includes(object.kind) &&
      !isEqual(...([result, live].map((each) => getPath(each, ['spec', 'template'])) as [unknown, unknown]));
    return ['update', restarts ? `${id} (its pods restart)` : withReboots(id, object)];
  } catch (error) {
    return ['fail', `${id}: ${messageOf(error)}`];
  }
}
