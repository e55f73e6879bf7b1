/** What the operator would do to a cluster, worked out by the same plan and by the API server's own dry runs. */
import isEqual from 'lodash/isEqual.js';
import omit from 'lodash/omit.js';
import type { KubeClient } from '../../kube/client.js';
import { keyOf, type KubeObject, refOf } from '../../kube/objects.js';
import { identify, type Manifest, WORKLOADS } from '../../render/manifest.js';
import { getPath } from '../../values/json.js';
import { findLeftovers } from './leftovers.js';
import { idOf, isMarked, isPermanent, isSomeoneElses, MANAGED_LABEL } from './manifests.js';
import { messageOf, unlessUnserved } from '../../kube/errors.js';
import { missingPacks } from './pack-keeper.js';
import { planPass } from './target.js';
import { type Profile, PROFILES } from './profiles.js';
import type { Installation } from '../runtime/installation.js';
import { readSnapshot } from './stored.js';
import { describeFinding, pendingCopies, titleOf } from './sources.js';

interface Preview {
  text: string;
  /** Whether every config is accepted, and every object would be too. */
  ok: boolean;
}

export async function previewChanges(client: KubeClient, installation: Installation): Promise<Preview> {
  const previews = await Promise.all(PROFILES.map((profile) => preview(client, profile, installation)));
  return {
    text: `${previews.map(({ text }) => text).join('\n\n')}\n\nNothing was written.\n`,
    ok: previews.every(({ ok }) => ok),
  };
}

const line = (action: string, subject: string) => `  ${action.padEnd(8)}${subject}`;

async function preview(client: KubeClient, profile: Profile, installation: Installation): Promise<Preview> {
  const snapshot = await readSnapshot(client, profile, installation);
  const { rules, resource, config, records, sources } = snapshot;
  const title = titleOf(resource);
  const ofSources = sources.flatMap(({ resource: source, decision }) =>
    decision.findings.map((finding) => line(finding.severity, describeFinding(finding, source, []))),
  );
  const sourcesOk = sources.every(({ decision }) => decision.verdict === 'accepted');
  if (!config)
    return { text: [`${title}: does not exist, so there is nothing to do`, ...ofSources].join('\n'), ok: sourcesOk };
  if (config.spec.managementState === 'Unmanaged')
    return { text: `${title}: is Unmanaged, so there is nothing to do`, ok: true };
  const missing = missingPacks(rules, snapshot);
  if (missing.length > 0)
    return { text: `${title}: needs the missing rule pack ${missing.join(', ')}, so nothing is changed`, ok: false };

  const { verdict, findings, target } = planPass({
    rules,
    profile,
    installation,
    snapshot,
    owner: config,
    measuredSince: false,
  });
  const why =
    verdict.kind === 'refused'
      ? `\n${verdict.message}`
      : verdict.kind === 'held'
        ? ` until ${verdict.facts.join(', ')} has been measured`
        : '';
  const lines = [`${title}: ${verdict.kind}${why}`, ...ofSources];
  const accepted = sourcesOk && verdict.kind !== 'refused';
  for (const finding of findings)
    if (finding.severity === 'warning') lines.push(line('warning', describeFinding(finding, resource, sources)));
  if (pendingCopies(rules, snapshot))
    lines.push(line('copy', `the fields of ${sources.map((source) => titleOf(source.resource)).join(', ')}`));
  if (!target) return { text: lines.join('\n'), ok: accepted };

  const { decision, objects } = target;
  if ((verdict.kind === 'accepted' || target.amendsRecord) && !isEqual(records.applied, decision.expressed))
    lines.push(line('record', `ConfigMap ${keyOf(records.recordRef)}`));
  const changes: [string, string][] = [];
  for (const object of objects) changes.push(await changeTo(client, profile, object));
  const wanted = new Set(objects.map(identify));
  const pruned = records.state.inventory.filter(
    (ref) => !target.incomplete && !wanted.has(idOf(ref)) && !isPermanent(ref),
  );
  const leftovers = records.inherited
    ? await findLeftovers(client, profile, objects, [records.recordRef, refOf(config)])
    : records.state.leftovers;
  lines.push(
    ...changes.filter(([action]) => action !== 'same').map((change) => line(...change)),
    ...pruned.map((ref) => line('delete', idOf(ref))),
    ...leftovers.map((id) => line('leave', `${id} (upstream's; left running, and not managed)`)),
    `  ${changes.filter(([action]) => action === 'same').length} objects are already as they should be`,
  );
  return { text: lines.join('\n'), ok: accepted && changes.every(([action]) => action !== 'fail') };
}

const content = (object: KubeObject) =>
  omit(object, ['status', 'metadata.managedFields', 'metadata.resourceVersion', 'metadata.generation']);

async function changeTo(
  client: KubeClient,
  { fieldManager }: Profile,
  object: Manifest,
): Promise<[action: string, subject: string]> {
  const id = identify(object);
  const live = await unlessUnserved(client.get(refOf(object)));
  if (isMarked(object, 'createWait') || (live && isMarked(object, 'createOnly')))
    return ['hold', `${id} (until its turn in the rollout)`];
  if (!live) return ['create', id];
  if (isMarked(object, 'optional') && isSomeoneElses(live, object))
    return ['fail', `${id}: it already exists and is not netrule’s`];
  if (object.kind === 'CustomResourceDefinition' && !live.metadata.labels?.[MANAGED_LABEL])
    return ['keep', `${id} (its own schema stays)`];
  try {
    const result = await client.apply<KubeObject>(object, { fieldManager, force: true, dryRun: true });
    if (isEqual(content(result), content(live))) return ['same', id];
    const restarts =
      WORKLOADS.includes(object.kind) &&
      !isEqual(...([result, live].map((each) => getPath(each, ['spec', 'template'])) as [unknown, unknown]));
    return ['update', restarts ? `${id} (its pods restart)` : id];
  } catch (error) {
    return ['fail', `${id}: ${messageOf(error)}`];
  }
}
